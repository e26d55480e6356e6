// The small shapes by which kinds of agent and object are told apart, on a canvas and in a legend.

import { FULL_TURN } from "./units.js";

/** @typedef {"circle" | "square" | "triangle" | "diamond" | "hexagon" | "wedge" | "tick" | "cross"} Shape */
/**
 * How to draw a shape. It is solid, unless one of the flags says otherwise.
 * @typedef {{shape: Shape, colour: string, isReporter?: boolean, isHollow?: boolean, isDashed?: boolean}} Glyph
 */
/** @typedef {Glyph & {label: string, isLine?: boolean}} Key One entry of a legend. */

export const DARK = "#10141b";
export const WHITE = "#ffffff";
export const FAINT = "#98a3b3";
export const MISSED = "#ff6fb5";
/** @type {Shape[]} */
export const SHAPES = ["circle", "square", "triangle", "diamond", "hexagon", "wedge"];
const OUTLINE_PIXELS = 1.5;
const DASHES = [3, 2.5];

/**
 * The corners of a regular polygon, as offsets from its centre.
 * @param {number} corners
 * @param {number} firstTurn Where the first corner is, as a share of a turn.
 * @param {number} reach It is more than 1 for a shape that would otherwise look smaller than a circle.
 */
function polygon(corners, firstTurn, reach) {
  const angles = Array.from({ length: corners }, (_, index) => FULL_TURN * (firstTurn + index / corners));
  return angles.map((angle) => [reach * Math.cos(angle), reach * Math.sin(angle)]);
}

const CORNERS = {
  square: polygon(4, 1 / 8, 1.25),
  triangle: polygon(3, -1 / 4, 1.4),
  diamond: polygon(4, 0, 1.3),
  hexagon: polygon(6, 0, 1.12),
  wedge: polygon(3, 1 / 4, 1.4),
  // These two go out and back along each stroke, and so have no inside.
  tick: [
    [-0.3, 0.8],
    [1.1, -0.9],
    [-0.3, 0.8],
    [-1, 0],
  ],
  cross: polygon(4, 1 / 8, 1.2).flatMap((tip) => [tip, [0, 0]]),
};

/**
 * Adds a shape to the context's path.
 * @param {CanvasRenderingContext2D} context
 * @param {Shape} shape
 * @param {number} x
 * @param {number} y
 * @param {number} radius
 */
export function traceShape(context, shape, x, y, radius) {
  if (shape === "circle") {
    context.moveTo(x + radius, y);
    context.arc(x, y, radius, 0, FULL_TURN);
    return;
  }
  const corners = CORNERS[shape];
  const [lastX, lastY] = corners[corners.length - 1];
  context.moveTo(x + lastX * radius, y + lastY * radius);
  for (const [right, down] of corners) context.lineTo(x + right * radius, y + down * radius);
}

/**
 * A reporter is hollow with a dot, so that colour is not all that tells it from a player.
 * @param {CanvasRenderingContext2D} context
 * @param {Glyph} glyph
 * @param {number} x
 * @param {number} y
 * @param {number} radius
 */
export function drawGlyph(context, { shape, colour, isReporter, isHollow, isDashed }, x, y, radius) {
  const isSolid = !isReporter && !isHollow && !isDashed;
  context.beginPath();
  traceShape(context, shape, x, y, radius);
  context.closePath();
  context.lineWidth = isSolid ? 2 : OUTLINE_PIXELS;
  context.setLineDash(isDashed ? DASHES : []);
  context.fillStyle = isSolid ? colour : `${DARK}c0`;
  context.strokeStyle = isSolid ? DARK : colour;
  if (isSolid) context.stroke();
  if (!isDashed) context.fill();
  if (!isSolid) context.stroke();
  if (isReporter) {
    context.beginPath();
    traceShape(context, "circle", x, y, 0.3 * radius);
    context.fillStyle = colour;
    context.fill();
  }
}

/**
 * Draws a legend's key about a point.
 * @param {CanvasRenderingContext2D} context
 * @param {Key} key
 * @param {number} x
 * @param {number} y
 */
export function drawKey(context, key, x, y) {
  const radius = 4.5;
  if (!key.isLine) {
    drawGlyph(context, key, x, y, radius);
    return;
  }
  context.beginPath();
  context.moveTo(x - 1.5 * radius, y);
  context.lineTo(x + 1.5 * radius, y);
  context.lineWidth = OUTLINE_PIXELS;
  context.strokeStyle = key.colour;
  context.setLineDash(key.isDashed ? DASHES : []);
  context.stroke();
}
