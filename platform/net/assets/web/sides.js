// The sides of the run that a page shows, and their colours.

import { html } from "./dom.js";

/** @import {Child} from "./dom.js" */
/** @import {Header, Remark, Scores} from "./types.js" */

/** Red and blue are an orange and a sky blue that colour-blind viewers can tell apart. */
const USUAL_COLOURS = { red: "#ff7a45", blue: "#4aa8ff", green: "#3fd6a0" };
/** The colour of what belongs to no side. */
export const NO_SIDE_COLOUR = "#e8c86a";

/** @type {Map<string, string>} */
let colours = new Map(Object.entries(USUAL_COLOURS));

/**
 * Takes the colours of a society's own sides from its header. A page shows one run at a time.
 * @param {Header} header
 */
export function setSides(header) {
  colours = new Map(Object.entries({ ...USUAL_COLOURS, ...header.colours }));
}

/**
 * The colour of the side with this name, as `#rrggbb`.
 * @param {string} name
 */
export function colourOfSide(name) {
  return colours.get(name) ?? NO_SIDE_COLOUR;
}

/**
 * Gives an element a side's colour. A side's name is the user's, so it cannot be a class.
 * @param {HTMLElement} element
 * @param {string} side
 */
export function inColourOf(element, side) {
  element.style.color = colourOfSide(side);
  return element;
}

/** @param {Remark} remark */
export function chatLine({ speaker, side, text }) {
  return html("li", {}, inColourOf(html("b", {}, speaker), side), text);
}

/**
 * Each side's score, or the leader of a free-for-all.
 * @param {Header} header
 * @param {Scores} scores
 * @returns {Child[]}
 */
export function scoreline(header, scores) {
  if (header.free_for_all) return [scores.best && `${scores.best.player} leads with ${scores.best.points}`];
  const scoreOf = (/** @type {string} */ side) => html("b", {}, scores[side]);
  const hasIncidents = Object.keys(header.incidents ?? {}).length > 0;
  if (hasIncidents && header.sides.length === 1) return [html("span", {}, "score ", scoreOf(header.sides[0]))];
  return header.sides.map((side) => inColourOf(html("span", {}, `${side} `, scoreOf(side)), side));
}

/**
 * A dot in each side's colour, for a legend.
 * @param {Header} header
 */
export function sideDots(header) {
  return header.sides.map((side) => inColourOf(html("span", { title: side }, "●"), side));
}
