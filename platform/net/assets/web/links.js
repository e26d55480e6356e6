// Buttons inside text that select something or go to a moment. The page handles their clicks in one place.

import { html } from "./dom.js";
import { formatTick } from "./units.js";

/** @import {Child} from "./dom.js" */

/**
 * @param {string} id
 * @param {...Child} text
 */
export const selectLink = (id, ...text) => html("button", { class: "link", "data-select": id }, ...text);

/** @param {string} name */
export const agentLink = (name) => selectLink(`agent:${name}`, name);

/** @param {string[]} names */
export const agentLinks = (names) => names.flatMap((name, index) => [index > 0 && ", ", agentLink(name)]);

/**
 * One step of an account: its time, which leads to that moment, and its words.
 * @param {number} tick
 * @param {number} now A later step is faint.
 * @param {...(Child | Child[])} words
 */
export function step(tick, now, ...words) {
  const time = html("button", { class: "link time", "data-select": `moment:${tick}` }, formatTick(tick));
  return html("li", { class: tick > now && "later" }, time, html("div", {}, ...words));
}

/**
 * A heading with its steps, or with a few words if there are none.
 * @param {string} heading
 * @param {Child[]} steps
 * @param {string} [none] Without this, an empty section is left out.
 */
export function section(heading, steps, none) {
  if (steps.length === 0 && !none) return null;
  const body = steps.length > 0 ? html("ol", { class: "steps" }, steps) : html("p", { class: "faint" }, none);
  return html("section", {}, html("h2", {}, heading), body);
}
