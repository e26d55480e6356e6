// An adventure's places, as rooms joined by their exits, each with the things and the people that are in it.

import { FAINT, WHITE, drawGlyph } from "./glyphs.js";
import { ALERT_COLOUR } from "./objects.js";
import { FONT_FAMILY } from "./painter.js";
import { inWords } from "./rulebook.js";
import { NO_SIDE_COLOUR } from "./sides.js";

/** @import {Overlay} from "./map-view.js" */
/** @import {Header, Position, Scene, Thing} from "./types.js" */
/** @import {Viewport} from "./viewport.js" */
/** @typedef {{name: string, at: number, column: number, row: number}} Room `at` is its `x` in the world. */
/** @typedef {{id: string, name: string, from: Room, to: Room}} Way */

/** The layout, in the units of the drawing. */
const CELL = { width: 270, height: 190 };
const ROOM = { width: 186, height: 136, padding: 11, lineHeight: 18, maxListed: 5 };
const MAX_FIT_SCALE = 1.4;
/** Text is left out where it would be too small to read. */
const MIN_SCALE_FOR_TEXT = 0.35;
const COLOURS = { room: "#242b37", occupied: "#313c4d", border: "#3d4758" };
/** @type {Map<string, [number, number]>} */
const COMPASS = new Map([
  ["north", [0, -1]],
  ["south", [0, 1]],
  ["east", [1, 0]],
  ["west", [-1, 0]],
  ["northeast", [1, -1]],
  ["northwest", [-1, -1]],
  ["southeast", [1, 1]],
  ["southwest", [-1, 1]],
]);

export class PlacesView {
  /**
   * @param {Viewport} viewport
   * @param {Header} header
   */
  constructor(viewport, header) {
    this.viewport = viewport;
    this.names = new Map(header.objects.map(({ id, name }) => [id, name]));
    /** @type {Map<number, Room>} */
    this.rooms = new Map(
      (header.places ?? []).map(([, name, at]) => [Math.round(at), { name, at, column: 0, row: 0 }]),
    );
    /** @type {Way[]} */
    this.ways = [];
    for (const { id, from, to } of header.exits ?? []) {
      const [start, end] = [from, to].map(([x]) => this.roomAt({ x }));
      if (start && end) this.ways.push({ id, name: this.names.get(id) ?? "", from: start, to: end });
    }
    this.size = layOut([...this.rooms.values()], this.ways);
  }

  /** @param {{x: number}} position Places lie along the `x` axis, and all that is in one is at one point. */
  roomAt({ x }) {
    return this.rooms.get(Math.round(x));
  }

  /**
   * @param {Scene} scene
   * @param {Overlay} overlay
   */
  draw(scene, { chosen = [], mark }) {
    const { viewport, size } = this;
    const { context } = viewport;
    const { scale } = viewport.begin(size.columns * CELL.width, size.rows * CELL.height, MAX_FIT_SCALE);
    context.scale(scale, scale);
    context.setLineDash([]);
    const states = new Map(scene.things.map((thing) => [thing.id, thing.state]));
    for (const { from, to } of this.ways) strokeLine(context, centreOf(from), centreOf(to), COLOURS.border, 3);
    const things = Map.groupBy(scene.things, (thing) => (thing.kind === "exit" ? undefined : this.roomAt(thing)));
    const bodies = Map.groupBy(scene.bodies, (body) => this.roomAt(body));
    for (const room of this.rooms.values()) {
      if (!viewport.shows(centreOf(room), CELL.width * scale)) continue;
      const isMarked = mark !== undefined && this.roomAt(mark) === room;
      this.drawRoom(room, bodies.has(room), isMarked);
      if (scale >= MIN_SCALE_FOR_TEXT) this.drawContents(room, things.get(room) ?? [], bodies.get(room) ?? [], chosen);
    }
    if (scale >= MIN_SCALE_FOR_TEXT) for (const way of this.ways) drawExit(context, way, states.get(way.id) === "shut");
  }

  /**
   * @param {Room} room
   * @param {boolean} isOccupied
   * @param {boolean} isMarked
   */
  drawRoom(room, isOccupied, isMarked) {
    const { context } = this.viewport;
    const { x, y } = centreOf(room);
    context.beginPath();
    context.roundRect(x - ROOM.width / 2, y - ROOM.height / 2, ROOM.width, ROOM.height, 10);
    context.fillStyle = isOccupied ? COLOURS.occupied : COLOURS.room;
    context.strokeStyle = isMarked ? WHITE : COLOURS.border;
    context.lineWidth = 1.5;
    context.fill();
    context.stroke();
  }

  /**
   * Writes a room's name, what lies there, and who is there with what they carry.
   * @param {Room} room
   * @param {Thing[]} things
   * @param {Scene["bodies"]} bodies
   * @param {string[]} chosen
   */
  drawContents(room, things, bodies, chosen) {
    const { viewport } = this;
    const { context } = viewport;
    const describe = (/** @type {Thing} */ { id, state }) =>
      (this.names.get(id) ?? id) + (["home", "carried", "dropped"].includes(state) ? "" : `: ${inWords(state)}`);
    /** @type {{text: string, colour: string, body?: Scene["bodies"][0], isIndented?: boolean}[]} */
    const lines = [];
    for (const body of bodies) {
      lines.push({ text: body.name, colour: chosen.includes(body.name) ? WHITE : body.look.colour, body });
      for (const thing of things.filter(({ carrier }) => carrier === body.name)) {
        lines.push({ text: describe(thing), colour: FAINT, isIndented: true });
      }
    }
    for (const thing of things) if (!thing.carrier) lines.push({ text: describe(thing), colour: NO_SIDE_COLOUR });
    const { maxListed } = ROOM;
    if (lines.length > maxListed)
      lines.splice(maxListed - 1, Infinity, { text: `and ${lines.length - maxListed + 1} more`, colour: FAINT });

    const { x, y } = centreOf(room);
    const left = x - ROOM.width / 2 + ROOM.padding;
    const width = ROOM.width - 2 * ROOM.padding;
    let baseline = y - ROOM.height / 2 + ROOM.padding + 12;
    context.textAlign = "left";
    context.font = `600 14px ${FONT_FAMILY}`;
    context.fillStyle = WHITE;
    context.fillText(room.name, left, baseline, width);
    context.font = `13px ${FONT_FAMILY}`;
    baseline += 3;
    for (const { text, colour, body, isIndented } of lines) {
      baseline += ROOM.lineHeight;
      const indent = body || isIndented ? 16 : 0;
      if (body) {
        drawGlyph(context, body.look, left + 5, baseline - 4, 5);
        viewport.targets.push({ id: `agent:${body.name}`, x: left + indent, y: baseline - 4 });
      }
      context.fillStyle = colour;
      context.fillText(text, left + indent, baseline, width - indent);
    }
  }
}

/** @param {Room} room */
function centreOf({ column, row }) {
  return { x: (column + 0.5) * CELL.width, y: (row + 0.5) * CELL.height };
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Position} from
 * @param {Position} to
 * @param {string} colour
 * @param {number} width
 */
function strokeLine(context, from, to, colour, width) {
  context.beginPath();
  context.moveTo(from.x, from.y);
  context.lineTo(to.x, to.y);
  context.strokeStyle = colour;
  context.lineWidth = width;
  context.stroke();
}

/**
 * Names an exit where it leaves its room, and bars it if it is shut.
 * @param {CanvasRenderingContext2D} context
 * @param {Way} way
 * @param {boolean} isShut
 */
function drawExit(context, { name, from, to }, isShut) {
  const start = centreOf(from);
  const end = centreOf(to);
  const length = Math.hypot(end.x - start.x, end.y - start.y);
  if (length === 0) return;
  const along = { x: (end.x - start.x) / length, y: (end.y - start.y) / length };
  const toWall = Math.min(ROOM.width / 2 / Math.abs(along.x), ROOM.height / 2 / Math.abs(along.y));
  /** @type {(ahead: number, aside: number) => Position} */
  const point = (ahead, aside) => ({
    x: start.x + along.x * (toWall + ahead) + along.y * aside,
    y: start.y + along.y * (toWall + ahead) - along.x * aside,
  });
  if (isShut) strokeLine(context, point(4, -9), point(4, 9), ALERT_COLOUR, 4);
  const isLevel = Math.abs(along.x) > Math.abs(along.y);
  const label = isLevel ? point(4, 18) : point(13, 13);
  context.font = `11px ${FONT_FAMILY}`;
  context.textAlign = (isLevel ? along.x : along.y) > 0 ? "left" : "right";
  context.fillStyle = isShut ? ALERT_COLOUR : FAINT;
  context.fillText(isShut ? `${name}, shut` : name, label.x, label.y + 4);
}

/**
 * Puts each room in a cell of a grid, by the compass where that cell is free, and gives the grid's size.
 * @param {Room[]} rooms
 * @param {Way[]} ways
 */
function layOut(rooms, ways) {
  const waysFrom = Map.groupBy(ways, (way) => way.from);
  /** @type {Set<string>} */
  const taken = new Set();
  /** @type {Set<Room>} */
  const placed = new Set();
  /** @type {Way[]} Those that follow the compass go first, so that no stair takes their cell. */
  const frontier = [];
  /** @type {(room: Room, column: number, row: number) => void} */
  const place = (room, column, row) => {
    Object.assign(room, nearestFreeCell(taken, column, row));
    taken.add(`${room.column} ${room.row}`);
    placed.add(room);
    for (const way of waysFrom.get(room) ?? []) {
      if (COMPASS.has(way.name)) frontier.unshift(way);
      else frontier.push(way);
    }
  };
  const exitCount = (/** @type {Room} */ room) => waysFrom.get(room)?.length ?? 0;
  for (const first of rooms.toSorted((a, b) => exitCount(b) - exitCount(a))) {
    if (!placed.has(first)) place(first, 0, 0);
    for (let way = frontier.shift(); way; way = frontier.shift()) {
      const [right, down] = COMPASS.get(way.name) ?? [0, 0];
      if (!placed.has(way.to)) place(way.to, way.from.column + right, way.from.row + down);
    }
  }
  const left = Math.min(...rooms.map((room) => room.column));
  const top = Math.min(...rooms.map((room) => room.row));
  for (const room of rooms) Object.assign(room, { column: room.column - left, row: room.row - top });
  return {
    columns: Math.max(...rooms.map((room) => room.column)) + 1,
    rows: Math.max(...rooms.map((room) => room.row)) + 1,
  };
}

/**
 * @param {Set<string>} taken
 * @param {number} column
 * @param {number} row
 */
function nearestFreeCell(taken, column, row) {
  for (let steps = 0; ; steps++) {
    for (const [right, down] of COMPASS.values()) {
      const cell = { column: column + steps * right, row: row + steps * down };
      if (!taken.has(`${cell.column} ${cell.row}`)) return cell;
    }
  }
}
