// The sides of the run that a page shows, and their colours.

import { html } from "./dom.js";

/** @import {Child} from "./dom.js" */
/** @import {Header, Scores} from "./types.js" */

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
  const own = Object.entries(header.colours ?? {}).filter(([, colour]) => /^#[0-9a-f]{6}$/i.test(colour));
  colours = new Map([...Object.entries(USUAL_COLOURS), ...own]);
}

/**
 * The colour of the side with this name, as `#rrggbb`.
 * @param {string} name
 */
export function colourOfSide(name) {
  return colours.get(name) ?? NO_SIDE_COLOUR;
}

/**
 * @param {string} speaker
 * @param {string} text
 * @param {string} colour
 */
export function chatLine(speaker, text, colour) {
  return html("li", {}, html("b", { style: `color: ${colour}` }, speaker), text);
}

/**
 * Each side's score, or the leader of a free-for-all.
 * @param {Header} header
 * @param {Scores} scores
 * @returns {Child[]}
 */
export function scoreline(header, scores) {
  const { best } = scores;
  if (header.free_for_all) return [best && html("span", {}, `${best.player} leads with ${best.points}`)];
  const scoreOf = (/** @type {string} */ side) => html("b", {}, scores[side]);
  if (header.sides.length === 1) return [html("span", {}, "score ", scoreOf(header.sides[0]))];
  return header.sides.map((side) =>
    html("span", { style: `color: ${colourOfSide(side)}` }, `${header.lineups?.[side] ?? side} `, scoreOf(side)),
  );
}
