// The 2D map: the world from above. This decides what is drawn, and in which order; map-painter.js has the shapes.

import { context2d } from "./dom.js";
import { FAINT, WHITE } from "./glyphs.js";
import { MIN_SCALE_FOR_LABELS, MapPainter } from "./map-painter.js";
import { inWords } from "./rulebook.js";
import { Terrain } from "./terrain.js";

/** @import {Pin} from "./map-painter.js" */
/** @import {Body, Header, Notion, Position, Scene, Thing} from "./types.js" */
/** @import {Viewport} from "./viewport.js" */
/**
 * A member's way to its team's place: the part behind it, and the part ahead. If that is not known, or does not
 * lead there, it has only its `goal`.
 * @typedef {{agent: string, behind: (Position | null)[], ahead: (Position | null)[], goal?: Position, isSelected: boolean}} Route
 */
/**
 * What is drawn besides the scene.
 * @typedef {object} Overlay
 * @property {Body[]} [viewers] The bodies whose field of view is shown.
 * @property {string[][]} [links] The members of each team that is shown by a line between them.
 * @property {Route[]} [routes]
 * @property {Pin[]} [pins]
 * @property {(Position & {weight: number})[]} [heat] Spots of a heat map, each with a weight up to 1.
 * @property {string[]} [chosen] The agents that are selected, or that are in the selected team.
 * @property {Position} [mark] The place of the selected event, story or team.
 * @property {(Position | null)[]} [trail] Where the selected agent has been.
 * @property {Notion[]} [beliefs] Where that agent believes things are.
 */

/** With more bodies than this in view, each is only its plain shape. */
const MAX_DETAILED_BODIES = 120;
/** Where each pin has fewer square pixels than this, pins are small and do not show their needs. */
const MIN_AREA_PER_PIN = 22000;
/** With more pins than this in view, only the selected one is labelled. */
const MAX_LABELLED_PINS = 40;
const MAX_VIEW_CONES = 24;
const MAX_TRACERS = 200;
const MAX_TRACER_METRES = 12;
const MARK_PIXELS = 10;
const BELIEF_PIXELS = 13;
const SHOT_COLOUR = "#ffe9a8";
/** Addresses are written from this many pixels to the metre. */
const MIN_SCALE_FOR_ADDRESSES = 3;
/** A map wider than this has a scale bar. */
const MIN_METRES_FOR_SCALE_BAR = 150;
/** What is this many pixels off the canvas may still reach onto it. */
const CULL_MARGIN_PIXELS = 30;

export class MapView {
  /**
   * @param {Viewport} viewport
   * @param {Header} header
   */
  constructor(viewport, header) {
    this.viewport = viewport;
    this.header = header;
    this.terrain = new Terrain(header);
    this.picture = this.terrain.picture();
    this.names = new Map(header.objects.map(({ id, name }) => [id, name]));
    /** The terrain as it was last scaled, since scaling a town in every frame is slow. */
    this.ground = { canvas: document.createElement("canvas"), frame: "" };
  }

  /**
   * @param {Scene} scene
   * @param {Overlay} overlay
   */
  draw(scene, { viewers = [], links = [], routes = [], pins = [], heat = [], chosen = [], mark, trail, beliefs }) {
    const { viewport, terrain, header } = this;
    viewport.begin(terrain.width, terrain.depth);
    this.drawGround();
    const painter = new MapPainter(viewport);
    const isInView = (/** @type {Position} */ point) => viewport.shows(point, CULL_MARGIN_PIXELS);
    const bodies = scene.bodies.filter(isInView);
    const pinned = new Set(pins.filter((pin) => pin.shareLeft !== undefined).map((pin) => pin.subject));
    const things = scene.things.filter((thing) => isInView(thing) && !pinned.has(thing.id));
    const shownPins = pins.filter((pin) => isInView(pin.position));
    const isCrowded = shownPins.length * MIN_AREA_PER_PIN > viewport.frame.width * viewport.frame.height;
    const byName = new Map(scene.bodies.map((body) => [body.name, body]));

    for (const spot of heat) painter.glow(spot, spot.weight);
    for (const viewer of viewers.filter(isInView).slice(0, MAX_VIEW_CONES)) painter.viewCone(viewer, terrain, header);
    for (const [kind, [x, y]] of scene.items) painter.item(kind, { x, y });
    for (const [, , x, y] of header.landmarks ?? []) painter.glyph({ shape: "square", colour: FAINT }, { x, y }, 5);
    if (trail) painter.line(trail, `${WHITE}90`, 1.5);
    drawTeams(painter, byName, links, routes);
    drawShots(painter, scene, terrain, header);
    for (const thing of things) if (!thing.carrier) painter.thing(thing);
    const selected = chosen.flatMap((name) => byName.get(name) ?? []);
    drawBodies(painter, bodies, selected);
    for (const thing of things) if (thing.carrier) painter.thing(thing);
    if (mark) painter.selection(mark, MARK_PIXELS);
    for (const pin of shownPins) painter.pin(pin, isCrowded);

    // Labels that come first keep their room.
    if (terrain.width > MIN_METRES_FOR_SCALE_BAR) painter.scaleBar();
    const isMarked = (/** @type {Pin} */ { position }) => position.x === mark?.x && position.y === mark?.y;
    for (const pin of shownPins) if (!isCrowded || isMarked(pin)) painter.needs(pin);
    for (const pin of shownPins.filter(isMarked)) painter.pinLabel(pin, false);
    for (const body of selected) painter.label(body.name, body, painter.bodyRadius() + 19, WHITE);
    drawBeliefs(painter, beliefs ?? []);
    for (const pin of shownPins.length <= MAX_LABELLED_PINS ? shownPins : []) {
      if (!isMarked(pin)) painter.pinLabel(pin, isCrowded);
    }
    this.drawNames(painter, things, bodies);

    for (const { id, position } of shownPins) viewport.targets.push({ id, ...position });
    for (const { name, x, y } of bodies) viewport.targets.push({ id: `agent:${name}`, x, y });
  }

  drawGround() {
    const { viewport, terrain, ground } = this;
    const { scale, left, top, width, height, pixelRatio } = viewport.frame;
    const frame = JSON.stringify(viewport.frame);
    if (ground.frame !== frame) {
      ground.frame = frame;
      ground.canvas.width = viewport.canvas.width;
      ground.canvas.height = viewport.canvas.height;
      const context = context2d(ground.canvas);
      context.scale(pixelRatio, pixelRatio);
      // Without smoothing, a lane that is narrower than a pixel would break up.
      context.imageSmoothingEnabled = scale * pixelRatio < 3;
      context.imageSmoothingQuality = "high";
      context.drawImage(this.picture, left, top, terrain.width * scale, terrain.depth * scale);
    }
    viewport.context.drawImage(ground.canvas, -left, -top, width, height);
  }

  /**
   * Labels landmarks and objects, and where there is room bodies and addresses.
   * @param {MapPainter} painter
   * @param {Thing[]} things
   * @param {Body[]} bodies
   */
  drawNames(painter, things, bodies) {
    const isClose = painter.scale >= MIN_SCALE_FOR_LABELS;
    for (const [, name, x, y] of this.header.landmarks ?? []) painter.caption(name, { x, y }, 5, FAINT);
    const places = things.filter((thing) => thing.shape === "pad" && !thing.side);
    for (const thing of places.toSorted((a, b) => Number(a.state === "home") - Number(b.state === "home"))) {
      const name = thing.incident?.name ?? this.names.get(thing.id) ?? inWords(thing.id);
      const isAtRest = thing.state === "home" || thing.incident?.isOpen;
      const text = isAtRest ? name : `${name}: ${inWords(thing.state)}`;
      const isWorthRoom = thing.incident ? thing.incident.isOpen : !isAtRest;
      if (isClose || isWorthRoom) painter.caption(text, thing, painter.padRadius(), thing.colour);
    }
    for (const body of isClose && bodies.length <= MAX_DETAILED_BODIES ? bodies : []) {
      const hasName = body.health > 0 && !body.look.isReporter;
      if (hasName) painter.label(body.name, body, painter.bodyRadius() + 13, body.look.colour);
    }
    for (const [, name, x, y] of (painter.scale >= MIN_SCALE_FOR_ADDRESSES && this.header.sites) || []) {
      painter.label(name, { x, y }, 4, `${FAINT}b0`);
    }
  }
}

/**
 * @param {MapPainter} painter
 * @param {Map<string, Body>} bodies By name.
 * @param {string[][]} links
 * @param {Route[]} routes
 */
function drawTeams(painter, bodies, links, routes) {
  for (const names of links) {
    const members = names.flatMap((name) => bodies.get(name) ?? []).filter((body) => body.health > 0);
    if (members.length > 1) painter.line(members, `${members[0].look.colour}b0`, 1.5, [4, 4]);
  }
  for (const { agent, behind, ahead, goal, isSelected } of routes) {
    const body = bodies.get(agent);
    if (!body) continue;
    const { colour } = body.look;
    painter.line([...behind, body], isSelected ? colour : `${colour}60`, isSelected ? 2.5 : 1.5);
    if (goal) painter.line([body, goal], `${colour}80`, 1, [1, 4]);
    else painter.line([body, ...ahead], isSelected ? colour : `${colour}c0`, isSelected ? 2.5 : 1.5, [4, 4]);
  }
}

/**
 * Draws a tracer from each body that is firing, and each projectile.
 * @param {MapPainter} painter
 * @param {Scene} scene
 * @param {Terrain} terrain
 * @param {Header} header
 */
function drawShots(painter, { bodies, shots }, terrain, { sight }) {
  for (const body of bodies.filter((body) => body.isFiring).slice(0, MAX_TRACERS)) {
    const metres = terrain.distanceToWall(body.x, body.y, body.facing, Math.min(sight, MAX_TRACER_METRES));
    painter.ray(body, metres, `${SHOT_COLOUR}a0`, 1);
  }
  for (const [x, y] of shots) painter.circle({ x, y }, 3, { fill: SHOT_COLOUR });
}

/**
 * @param {MapPainter} painter
 * @param {Body[]} bodies
 * @param {Body[]} selected These are drawn in full even in a crowd.
 */
function drawBodies(painter, bodies, selected) {
  const isCrowd = bodies.length > MAX_DETAILED_BODIES;
  if (isCrowd) painter.crowd(bodies, Math.min(painter.bodyRadius(), 2 + painter.scale / 2));
  for (const body of selected) painter.selection(body, painter.bodyRadius());
  for (const body of isCrowd ? selected : bodies) painter.body(body);
}

/**
 * Rings the cell where the selected agent believes each thing is, unless it has that thing in view.
 * @param {MapPainter} painter
 * @param {Notion[]} beliefs
 */
function drawBeliefs(painter, beliefs) {
  for (const [about, , cell, age] of beliefs) {
    if (!cell || age === 0) continue;
    const centre = { x: cell[0] + 0.5, y: cell[1] + 0.5 };
    painter.circle(centre, BELIEF_PIXELS, { outline: WHITE, dashes: [3, 3] });
    painter.label(`${about}?`, centre, 2 * BELIEF_PIXELS, WHITE);
  }
}
