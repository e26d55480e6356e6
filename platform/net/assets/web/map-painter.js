// Draws one frame's shapes on the 2D map. Positions are in metres, and sizes in pixels unless they are named otherwise.

import { colourOfSide } from "./sides.js";
import { FULL_TURN, clamp } from "./units.js";

/** @import {Terrain} from "./terrain.js" */
/** @import {Body, Header, Thing} from "./types.js" */
/** @typedef {{x: number, y: number}} Position */

export const WHITE = "#ffffff";
const DARK = "#10141b";
const ITEM_COLOUR = "#9aa7b8";
const LABEL_OUTLINE_COLOUR = "#0b0e13";
const OUTLINE_PIXELS = 1.5;
const FONT_PIXELS = 11;
/** On a map with fewer pixels to the metre, only white labels are written. */
const MIN_SCALE_FOR_LABELS = 5;
const VIEW_CONE = { rays: 40, maxMetres: 100 };
const INCIDENT_PIXELS = 9;
const PAD_METRES = 1.6;
/** A pad that is this near to the map's top has its label below it. */
const TOP_MARGIN_METRES = 5;
/** A flag's corners, in pixels to the right of and above its foot. */
const FLAG_OUTLINE = [
  { right: 0, up: 0 },
  { right: 0, up: 20 },
  { right: 13, up: 15 },
  { right: 0, up: 10 },
];

export class MapPainter {
  /**
   * @param {CanvasRenderingContext2D} context Its origin must be at the map's.
   * @param {number} scale Pixels to the metre.
   * @param {{left: number, right: number}} visible The canvas's edges, in pixels from that origin.
   */
  constructor(context, scale, visible) {
    this.context = context;
    this.scale = scale;
    this.visible = visible;
    /** @type {{x: number, y: number, halfWidth: number}[]} The labels so far, so that none is written over another. */
    this.labels = [];
    context.font = `${FONT_PIXELS}px system-ui, sans-serif`;
    context.textAlign = "center";
    context.lineJoin = "round";
  }

  /**
   * @param {Position[]} points
   * @param {string} colour
   * @param {number} width
   * @param {number[]} dashes
   */
  line(points, colour, width, dashes = []) {
    const { context, scale } = this;
    context.beginPath();
    for (const { x, y } of points) context.lineTo(x * scale, y * scale);
    this.setStroke(colour, width, dashes);
    context.stroke();
  }

  /**
   * A line from a body, the way that it faces.
   * @param {Body} body
   * @param {number} metres
   * @param {string} colour
   * @param {number} width
   */
  ray({ x, y, facing }, metres, colour, width) {
    const end = { x: x + Math.cos(facing) * metres, y: y + Math.sin(facing) * metres };
    this.line([{ x, y }, end], colour, width);
  }

  /**
   * @param {Position} centre
   * @param {number} radius
   * @param {{fill?: string | CanvasGradient, outline?: string, dashes?: number[]}} style
   */
  circle({ x, y }, radius, { fill, outline, dashes }) {
    const { context, scale } = this;
    context.beginPath();
    context.arc(x * scale, y * scale, radius, 0, FULL_TURN);
    if (fill) this.fill(fill);
    if (outline) {
      this.setStroke(outline, OUTLINE_PIXELS, dashes);
      context.stroke();
    }
  }

  /** @param {string | CanvasGradient} style */
  fill(style) {
    this.context.fillStyle = style;
    this.context.fill();
  }

  /**
   * @param {string} colour
   * @param {number} width
   * @param {number[]} dashes
   */
  setStroke(colour, width, dashes = []) {
    this.context.strokeStyle = colour;
    this.context.lineWidth = width;
    this.context.setLineDash(dashes);
  }

  /**
   * Writes text near a position, and shifts it to stay on the canvas. It is left out if it would cover another label.
   * @param {string} text
   * @param {Position} position
   * @param {number} pixelsBelow
   * @param {string} colour
   */
  label(text, position, pixelsBelow, colour) {
    const { context, scale, visible } = this;
    if (scale < MIN_SCALE_FOR_LABELS && colour !== WHITE) return;
    const halfWidth = context.measureText(text).width / 2;
    const x = clamp(position.x * scale, visible.left + halfWidth, visible.right - halfWidth);
    const y = position.y * scale + pixelsBelow;
    const isOffCanvas = Math.abs(x - position.x * scale) > halfWidth;
    const overlaps = this.labels.some(
      (other) => Math.abs(other.x - x) < other.halfWidth + halfWidth && Math.abs(other.y - y) < FONT_PIXELS,
    );
    if (isOffCanvas || overlaps) return;
    this.labels.push({ x, y, halfWidth });
    this.setStroke(LABEL_OUTLINE_COLOUR, 3);
    context.fillStyle = colour;
    context.strokeText(text, x, y);
    context.fillText(text, x, y);
  }

  /**
   * A spot of a heat map.
   * @param {Position} centre
   * @param {number} weight Up to 1.
   */
  glow(centre, weight) {
    const x = centre.x * this.scale;
    const y = centre.y * this.scale;
    const radius = Math.max(12, 4 * this.scale);
    const gradient = this.context.createRadialGradient(x, y, 0, x, y, radius);
    gradient.addColorStop(0, `rgb(255 60 160 / ${0.75 * weight})`);
    gradient.addColorStop(1, "rgb(255 60 160 / 0)");
    this.circle(centre, radius, { fill: gradient });
  }

  /**
   * Shades what a body can see, found by casting rays.
   * @param {Body} body
   * @param {Terrain} terrain
   * @param {Header} header
   */
  viewCone({ x, y, facing, side }, terrain, { sight, field_of_view: degrees }) {
    const { context, scale } = this;
    context.beginPath();
    context.moveTo(x * scale, y * scale);
    for (let ray = 0; ray <= VIEW_CONE.rays; ray++) {
      const angle = facing + (ray / VIEW_CONE.rays - 0.5) * (degrees / 360) * FULL_TURN;
      const metres = terrain.distanceToWall(x, y, angle, Math.min(sight, VIEW_CONE.maxMetres));
      context.lineTo((x + Math.cos(angle) * metres) * scale, (y + Math.sin(angle) * metres) * scale);
    }
    this.fill(`${colourOfSide(side)}24`);
  }

  /**
   * A pick-up, with its initial if there is room.
   * @param {string} kind
   * @param {Position} position
   */
  item(kind, position) {
    const { context, scale } = this;
    const radius = clamp(0.6 * scale, 1.5, 7);
    this.circle(position, radius, { fill: ITEM_COLOUR });
    if (radius <= 4) return;
    const baseline = position.y * scale + 3.5;
    context.fillStyle = DARK;
    context.fillText(kind === "health" ? "+" : kind[0], position.x * scale, baseline);
  }

  /**
   * One of the game's objects.
   * @param {Thing} thing
   * @param {Header} header
   */
  thing(thing, header) {
    if (thing.incident) {
      this.incident(thing, thing.incident);
    } else if (thing.shape === "flag") {
      this.flag(thing);
    } else if (thing.shape === "load") {
      const aboveCarrier = { x: thing.x, y: thing.y - 9 / this.scale };
      this.circle(aboveCarrier, 5, { fill: thing.colour, outline: WHITE });
    } else {
      this.pad(thing, header);
    }
  }

  /**
   * An open incident is a filled, named spot at any scale. One that has ended is a small ring.
   * @param {Thing} thing
   * @param {{name: string, isOpen: boolean}} incident
   */
  incident(thing, { name, isOpen }) {
    if (isOpen) {
      this.circle(thing, INCIDENT_PIXELS, { fill: `${thing.colour}90`, outline: WHITE });
      this.label(name, thing, -INCIDENT_PIXELS - 4, WHITE);
    } else {
      this.circle(thing, INCIDENT_PIXELS / 2, { outline: thing.colour });
      this.label(`${name}: ${thing.state}`, thing, -INCIDENT_PIXELS, thing.colour);
    }
  }

  /** @param {Thing} flag */
  flag({ x, y, colour }) {
    const { context, scale } = this;
    context.beginPath();
    for (const { right, up } of FLAG_OUTLINE) context.lineTo(x * scale + right, y * scale - up);
    this.fill(colour);
    this.setStroke(WHITE, OUTLINE_PIXELS);
    context.stroke();
  }

  /**
   * A place such as a base or a control point. One that belongs to no side is labelled.
   * @param {Thing} pad
   * @param {Header} header
   */
  pad(pad, header) {
    const radius = PAD_METRES * this.scale;
    this.circle(pad, Math.max(5, radius), { fill: `${pad.colour}30`, outline: pad.colour });
    if (pad.side) return;
    const name = header.objects.find((object) => object.id === pad.id)?.name ?? pad.id;
    const pixelsBelow = pad.y < TOP_MARGIN_METRES ? radius + 13 : -radius - 5;
    this.label(name, pad, pixelsBelow, pad.colour);
  }

  /**
   * A crowd, with each living body as a plain square.
   * @param {Body[]} bodies
   */
  dots(bodies) {
    const { context, scale } = this;
    const size = clamp(scale * 0.8, 3, 10);
    // Players are drawn over reporters.
    for (const side of new Set(["green", ...bodies.map((body) => body.side)])) {
      context.fillStyle = colourOfSide(side);
      for (const body of bodies) {
        if (body.side !== side || body.health <= 0) continue;
        context.fillRect(body.x * scale - size / 2, body.y * scale - size / 2, size, size);
      }
    }
  }

  /**
   * A body in full: a ring that is filled in proportion to its health, the way that it faces, and its name.
   * @param {Body} body
   * @param {boolean} isChosen
   */
  body(body, isChosen) {
    const colour = colourOfSide(body.side);
    const radius = clamp(0.6 * this.scale, 3.5, 10);
    if (isChosen) this.circle(body, radius + 5, { outline: WHITE });
    if (body.health <= 0) {
      this.cross(body, (0.7 * radius) / this.scale, `${colour}80`);
      return;
    }
    this.ray(body, (1.9 * radius) / this.scale, colour, 2);
    this.circle(body, radius, { fill: DARK, outline: body.isHit ? WHITE : colour });
    // A reporter is hollow, so that colour is not all that tells it from a player.
    const isReporter = body.side === "green";
    this.circle(body, radius * (isReporter ? 0.3 : Math.sqrt(body.health)), { fill: colour });
    if (!isReporter || isChosen) this.label(body.name, body, radius + 12, isChosen ? WHITE : colour);
  }

  /**
   * @param {Position} centre
   * @param {number} armMetres
   * @param {string} colour
   */
  cross({ x, y }, armMetres, colour) {
    for (const rise of [armMetres, -armMetres]) {
      const start = { x: x - armMetres, y: y - rise };
      const end = { x: x + armMetres, y: y + rise };
      this.line([start, end], colour, 2);
    }
  }
}
