// Lines, circles, glyphs and labels in a viewport. Positions are in units of the world, and sizes in pixels.

import { WHITE, drawGlyph } from "./glyphs.js";
import { FULL_TURN, clamp } from "./units.js";

/** @import {Glyph} from "./glyphs.js" */
/** @import {Position} from "./types.js" */
/** @import {Viewport} from "./viewport.js" */

export const FONT_FAMILY = "system-ui, sans-serif";
const FONT_PIXELS = 12;
const LABEL_OUTLINE_COLOUR = "#0b0e13";
const OUTLINE_PIXELS = 1.5;
/** Text is slow to draw, and more labels than this could not be read anyway. */
const MAX_LABELS = 70;
const SELECTION_PIXELS = 6;

export class Painter {
  /** @param {Viewport} viewport Its frame must have been begun. */
  constructor(viewport) {
    this.viewport = viewport;
    this.context = viewport.context;
    this.scale = viewport.frame.scale;
    /** @type {{x: number, y: number, halfWidth: number}[]} The room that is taken, so that no label covers another. */
    this.taken = [];
    this.labelCount = 0;
    this.context.font = `${FONT_PIXELS}px ${FONT_FAMILY}`;
    this.context.textAlign = "center";
    this.context.lineJoin = "round";
  }

  /**
   * @param {(Position | null)[]} points A null is a gap.
   * @param {string} colour
   * @param {number} width
   * @param {number[]} dashes
   */
  line(points, colour, width, dashes = []) {
    const { context, scale } = this;
    context.beginPath();
    for (const [index, point] of points.entries()) {
      if (point && points[index - 1]) context.lineTo(point.x * scale, point.y * scale);
      else if (point) context.moveTo(point.x * scale, point.y * scale);
    }
    this.stroke(colour, width, dashes);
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
    if (outline) this.stroke(outline, OUTLINE_PIXELS, dashes);
  }

  /**
   * @param {Glyph} glyph
   * @param {Position} centre
   * @param {number} radius
   */
  glyph(glyph, { x, y }, radius) {
    drawGlyph(this.context, glyph, x * this.scale, y * this.scale, radius);
  }

  /**
   * The ring around what is selected.
   * @param {Position} centre
   * @param {number} radius That of the thing itself.
   */
  selection(centre, radius) {
    this.circle(centre, radius + SELECTION_PIXELS, { fill: `${WHITE}20`, outline: WHITE });
  }

  /**
   * A position that is so many pixels from another.
   * @param {Position} position
   * @param {number} right
   * @param {number} down
   */
  offset({ x, y }, right, down) {
    return { x: x + right / this.scale, y: y + down / this.scale };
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
  stroke(colour, width, dashes = []) {
    this.context.strokeStyle = colour;
    this.context.lineWidth = width;
    this.context.setLineDash(dashes);
    this.context.stroke();
  }

  /**
   * Keeps labels off a marker. Returns whether its room was free.
   * @param {Position} centre
   * @param {number} halfWidth
   */
  reserve({ x, y }, halfWidth) {
    const room = { x: x * this.scale, y: y * this.scale + FONT_PIXELS / 3, halfWidth };
    const isFree = this.isFree(room);
    this.taken.push(room);
    return isFree;
  }

  /** @param {{x: number, y: number, halfWidth: number}} room */
  isFree({ x, y, halfWidth }) {
    return this.taken.every(
      (other) => Math.abs(other.x - x) >= other.halfWidth + halfWidth || Math.abs(other.y - y) > FONT_PIXELS + 1,
    );
  }

  /**
   * Writes text near a position, and shifts it to stay on the canvas. Returns false, with nothing written, if it would
   * cover another label or has no room.
   * @param {string} text
   * @param {Position} position
   * @param {number} pixelsBelow Where its baseline is.
   * @param {string} colour
   */
  label(text, position, pixelsBelow, colour) {
    const { context, scale, viewport } = this;
    const { left, top, width, height } = viewport.frame;
    const y = position.y * scale + pixelsBelow;
    const hasRoom = top + y >= FONT_PIXELS && top + y <= height;
    if (this.labelCount >= MAX_LABELS || !hasRoom || !viewport.shows(position)) return false;
    const halfWidth = context.measureText(text).width / 2 + 2;
    const x = clamp(position.x * scale, halfWidth - left, width - left - halfWidth);
    if (!this.isFree({ x, y, halfWidth })) return false;
    this.taken.push({ x, y, halfWidth });
    this.labelCount++;
    context.strokeStyle = LABEL_OUTLINE_COLOUR;
    context.lineWidth = 3;
    context.setLineDash([]);
    context.fillStyle = colour;
    context.strokeText(text, x, y);
    context.fillText(text, x, y);
    return true;
  }
}
