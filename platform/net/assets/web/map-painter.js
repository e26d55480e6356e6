// The shapes of the 2D map: bodies, objects, incidents and what bodies see. Positions are in metres.

import { DARK, FAINT, MISSED, WHITE, traceShape } from "./glyphs.js";
import { ALERT_COLOUR } from "./objects.js";
import { Painter } from "./painter.js";
import { FULL_TURN, clamp } from "./units.js";

/** @import {Terrain} from "./terrain.js" */
/** @import {Body, Header, Look, Position, Thing} from "./types.js" */
/**
 * Something that is open, or that the editor believes to be.
 * @typedef {object} Pin
 * @property {string} id What a click on it selects.
 * @property {string} subject
 * @property {Position} position
 * @property {string} label
 * @property {boolean} isReal
 * @property {boolean} isBeliefWrong
 * @property {number} [shareLeft] Of an incident's life.
 * @property {{look: Look, isMet: boolean}[]} needs One for each member that an incident needs.
 */

const ITEM_COLOUR = "#9aa7b8";
/** On a map with fewer pixels to the metre, bodies and objects at rest have no labels. */
export const MIN_SCALE_FOR_LABELS = 5;
const VIEW_CONE = { rays: 40, maxMetres: 100 };
const PIN = { radius: 8, crowdedRadius: 5, clockGap: 3, needRadius: 3.2, needSpacing: 11, maxNeeds: 8 };
const PAD_METRES = 1.6;
/** A flag's corners, in pixels to the right of and above its foot. */
const FLAG_OUTLINE = [
  { right: 0, up: 0 },
  { right: 0, up: 20 },
  { right: 13, up: 15 },
  { right: 0, up: 10 },
];
/** The scale bar is the longest round length that fits in this many pixels. */
const SCALE_BAR = { maxPixels: 110, margin: 14 };

export class MapPainter extends Painter {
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
   * A spot of a heat map.
   * @param {Position} centre
   * @param {number} weight Up to 1.
   */
  glow(centre, weight) {
    const x = centre.x * this.scale;
    const y = centre.y * this.scale;
    const radius = Math.max(16, 4 * this.scale);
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
  viewCone({ x, y, facing, look }, terrain, { sight, field_of_view: degrees }) {
    const { context, scale } = this;
    context.beginPath();
    context.moveTo(x * scale, y * scale);
    for (let ray = 0; ray <= VIEW_CONE.rays; ray++) {
      const angle = facing + (ray / VIEW_CONE.rays - 0.5) * (degrees / 360) * FULL_TURN;
      const metres = terrain.distanceToWall(x, y, angle, Math.min(sight, VIEW_CONE.maxMetres));
      context.lineTo((x + Math.cos(angle) * metres) * scale, (y + Math.sin(angle) * metres) * scale);
    }
    this.fill(`${look.colour}24`);
  }

  /**
   * A pick-up, with its initial if there is room.
   * @param {string} kind
   * @param {Position} position
   */
  item(kind, position) {
    const radius = clamp(0.6 * this.scale, 1.5, 7);
    this.circle(position, radius, { fill: ITEM_COLOUR });
    if (radius > 4) this.initial(kind === "health" ? "+" : kind, position, DARK);
  }

  /**
   * Writes the first letter of a name on a marker.
   * @param {string} name
   * @param {Position} position
   * @param {string} colour
   */
  initial(name, { x, y }, colour) {
    this.context.fillStyle = colour;
    this.context.fillText([...name][0] ?? "", x * this.scale, y * this.scale + 4);
  }

  /**
   * One of the game's objects.
   * @param {Thing} thing
   */
  thing(thing) {
    if (thing.incident?.isOpen) this.circle(thing, PIN.crowdedRadius, { fill: thing.colour, outline: WHITE });
    else if (thing.incident) this.glyph({ shape: thing.outline, colour: thing.colour, isHollow: true }, thing, 4);
    else if (thing.shape === "flag") this.flag(thing);
    else if (thing.shape === "load") this.circle(this.offset(thing, 0, -9), 4, { fill: thing.colour, outline: WHITE });
    else this.pad(thing);
  }

  /** @param {Thing} flag */
  flag({ x, y, colour }) {
    const { context, scale } = this;
    context.beginPath();
    for (const { right, up } of FLAG_OUTLINE) context.lineTo(x * scale + right, y * scale - up);
    this.fill(colour);
    this.stroke(WHITE, 1.5);
  }

  padRadius() {
    return clamp(PAD_METRES * this.scale, 5, 28);
  }

  /**
   * A place such as a base or a control point.
   * @param {Thing} pad
   */
  pad({ x, y, outline, colour }) {
    this.context.beginPath();
    traceShape(this.context, outline, x * this.scale, y * this.scale, this.padRadius());
    this.fill(colour === ALERT_COLOUR ? `${colour}80` : `${colour}30`);
    this.stroke(colour, 1.5);
  }

  /**
   * Writes a label above a marker, or else below it.
   * @param {string} text
   * @param {Position} position
   * @param {number} radius The marker's.
   * @param {string} colour
   */
  caption(text, position, radius, colour) {
    return this.label(text, position, -radius - 5, colour) || this.label(text, position, radius + 14, colour);
  }

  /**
   * An incident is a disc with its initial, inside a clock of the time that it has left. A dashed pink ring says that
   * the editor has it wrong.
   * @param {Pin} pin
   * @param {boolean} isCrowded
   */
  pin({ position, label, isReal, isBeliefWrong, shareLeft }, isCrowded) {
    const { context, scale } = this;
    const radius = isCrowded ? PIN.crowdedRadius : PIN.radius;
    if (isReal && shareLeft !== undefined) {
      this.circle(position, radius + PIN.clockGap, { fill: DARK });
      this.circle(position, radius, { fill: ALERT_COLOUR });
      if (!isCrowded) this.initial(label.toUpperCase(), position, DARK);
      const top = -FULL_TURN / 4;
      context.beginPath();
      context.arc(position.x * scale, position.y * scale, radius + PIN.clockGap - 1, top, top + shareLeft * FULL_TURN);
      this.stroke(WHITE, isCrowded ? 1.2 : 2);
    }
    if (isBeliefWrong) {
      const ring = isReal ? radius + 2 * PIN.clockGap : radius;
      this.circle(position, ring, { outline: MISSED, dashes: [3, 2.5] });
    }
    this.reserve(position, radius);
  }

  /**
   * A plate below a pin, with a shape for each member that it needs. One is solid once such a member is there.
   * @param {Pin} pin
   */
  needs({ position, needs }) {
    const shown = needs.slice(0, PIN.maxNeeds);
    const width = PIN.needSpacing * shown.length + 6;
    const centre = this.offset(position, 0, PIN.radius + 2 * PIN.clockGap + 4);
    if (shown.length === 0 || !this.reserve(centre, width / 2)) return;
    this.context.beginPath();
    this.context.roundRect(centre.x * this.scale - width / 2, centre.y * this.scale - 7, width, 14, 7);
    this.fill(DARK);
    this.stroke(ALERT_COLOUR, 1);
    for (const [index, { look, isMet }] of shown.entries()) {
      const right = PIN.needSpacing * (index - (shown.length - 1) / 2);
      this.glyph({ ...look, isHollow: !isMet }, this.offset(centre, right, 0), PIN.needRadius);
    }
  }

  /**
   * @param {Pin} pin
   * @param {boolean} isCrowded
   */
  pinLabel({ position, label, isReal }, isCrowded) {
    const radius = isCrowded ? PIN.crowdedRadius + PIN.clockGap : PIN.radius + 2 * PIN.clockGap;
    const colour = isReal ? WHITE : MISSED;
    return this.caption(label, position, radius - 1, colour) || this.label(label, position, radius + 24, colour);
  }

  /**
   * A crowd, with each living body as its plain shape. All of one look are one path, which is much quicker.
   * @param {Body[]} bodies
   * @param {number} radius
   */
  crowd(bodies, radius) {
    const { context, scale } = this;
    const byLook = Map.groupBy(bodies, ({ look }) => `${look.isReporter}${look.shape}${look.colour}`);
    for (const alike of byLook.values()) {
      const { shape, colour, isReporter } = alike[0].look;
      context.beginPath();
      for (const { x, y, health } of alike) {
        if (health > 0) traceShape(context, shape, x * scale, y * scale, isReporter ? 0.85 * radius : radius);
      }
      if (isReporter) this.stroke(colour, radius / 2.5);
      else this.fill(colour);
    }
  }

  bodyRadius() {
    return clamp(0.6 * this.scale, 4, 10);
  }

  /**
   * A body in full: its shape, filled in proportion to its health, and the way that it faces.
   * @param {Body} body
   */
  body(body) {
    const { look } = body;
    const radius = this.bodyRadius();
    if (body.health <= 0) {
      this.cross(body, 0.7 * radius, `${look.colour}80`);
      return;
    }
    if (this.scale >= MIN_SCALE_FOR_LABELS) this.ray(body, (1.9 * radius) / this.scale, look.colour, 2);
    if (body.isHit || body.health < 1) {
      this.glyph({ ...look, isHollow: true, colour: body.isHit ? WHITE : look.colour }, body, radius);
    }
    this.glyph(look, body, radius * Math.sqrt(body.health));
  }

  /**
   * @param {Position} centre
   * @param {number} arm
   * @param {string} colour
   */
  cross(centre, arm, colour) {
    for (const rise of [arm, -arm]) {
      this.line([this.offset(centre, -arm, -rise), this.offset(centre, arm, rise)], colour, 2);
    }
  }

  /** A bar of a round length, in the lower left corner. */
  scaleBar() {
    const { viewport, scale } = this;
    const longest = SCALE_BAR.maxPixels / scale;
    const power = 10 ** Math.floor(Math.log10(longest));
    const metres = power * ([5, 2].find((factor) => factor * power <= longest) ?? 1);
    const start = viewport.pointAt(SCALE_BAR.margin, viewport.frame.height - SCALE_BAR.margin / 2);
    const end = { x: start.x + metres, y: start.y };
    this.line([this.offset(start, 0, -4), start, end, this.offset(end, 0, -4)], FAINT, 1.5);
    this.label(`${metres} m`, { x: start.x + metres / 2, y: start.y }, -6, FAINT);
  }
}
