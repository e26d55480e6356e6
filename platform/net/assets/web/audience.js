// The audience's page: the editor's stories and the score, and nothing of the truth. Its filters are in its address.

import { writeAddress } from "./address.js";
import { connect } from "./connection.js";
import { byId, html, setChildren, setOptions } from "./dom.js";
import { unique } from "./lists.js";
import { scoreline } from "./sides.js";
import { Store } from "./store.js";
import { TICKS_PER_SECOND, formatTick } from "./units.js";

/** @import {Option} from "./dom.js" */
/** @import {Header, Scores, Story} from "./types.js" */

/** So many stories are shown at first, and so many more for each press of the button. */
const PAGE_OF_STORIES = 200;
/** An importance is a 32-bit float on the server, so 0.7 may come as a little less. */
const IMPORTANCE_TOLERANCE = 0.001;

let filters = filtersInAddress();
let shownCount = PAGE_OF_STORIES;
/** @type {Store | null} */
let store = null;

function filtersInAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  return { who: given.get("who") ?? "", kind: given.get("kind") ?? "", least: given.get("least") ?? "" };
}

/** @param {Story} story */
function passesFilters({ player, subject, sides = [], kind, importance = 0 }) {
  if (filters.who && ![player, subject, ...sides].includes(filters.who)) return false;
  if (filters.kind && kind !== filters.kind) return false;
  return importance >= (Number(filters.least) || 0) - IMPORTANCE_TOLERANCE;
}

/**
 * Lists the choices. One that a link has made is listed even before any story has it.
 * @param {Store} store
 */
function drawFilters({ header, ledger: { stories }, rulebook }) {
  const players = stories.flatMap((story) => story.player ?? []).sort();
  const toldOf = new Set(stories.flatMap((story) => [story.subject, ...(story.sides ?? [])]));
  const sides = header.sides.length > 1 ? header.sides.filter((side) => toldOf.has(side)) : [];
  /** @type {Option[]} */
  const names = unique([...sides, ...players, filters.who].filter(Boolean)).map((name) => [name, `About ${name}`]);
  setOptions(byId("who", HTMLSelectElement), [["", "Everybody"], ...names]);
  const kinds = unique([...stories.map((story) => story.kind), filters.kind].filter(Boolean)).sort();
  /** @type {Option[]} */
  const kindOptions = kinds.map((kind) => [kind, rulebook.nameOfKind(kind)]);
  setOptions(byId("kind", HTMLSelectElement), [["", "Any news"], ...kindOptions]);
  for (const [id, value] of Object.entries(filters)) byId(id, HTMLSelectElement).value = value;
}

/** @param {Story} story */
function storyItem({ at, tick, text, withdrawn, importance }) {
  return html(
    "li",
    { class: importance === 1 && "major" },
    html("time", {}, formatTick(Math.min(tick, TICKS_PER_SECOND * (at ?? Infinity)))),
    withdrawn ? html("span", {}, html("s", {}, text), " Withdrawn.") : text,
  );
}

function drawStories() {
  if (!store) return;
  drawFilters(store);
  const wanted = store.ledger.stories.filter(passesFilters);
  const items = wanted.slice(-shownCount).reverse().map(storyItem);
  setChildren(byId("stories"), items.length > 0 ? items : html("li", { class: "faint" }, "No such stories yet."));
  byId("earlier").hidden = wanted.length <= shownCount;
  setChildren(byId("earlier"), `Show earlier stories (${wanted.length - shownCount} more)`);
}

/**
 * @param {Header} header
 * @param {{scores: Scores, tick: number, over: boolean, incomplete?: boolean}} board
 */
function drawScore(header, { scores, tick, over, incomplete }) {
  let status = formatTick(tick);
  if (over) status = incomplete ? "incomplete" : "ended";
  const hasScores = Object.keys(scores).length > 0;
  setChildren(byId("score"), hasScores && scoreline(header, scores), html("span", { class: "faint" }, status));
}

connect("audience", (message) => {
  if (message.header) {
    store = new Store(message.header, true);
    setChildren(byId("title"), html("b", {}, message.header.title));
  }
  if (!store) return;
  store.add(message);
  if (message.scores) drawScore(store.header, message);
  else drawStories();
});
addEventListener("change", ({ target }) => {
  const { id, value } = /** @type {HTMLSelectElement} */ (target);
  Object.assign(filters, { [id]: value });
  writeAddress(filters, false);
  shownCount = PAGE_OF_STORIES;
  drawStories();
});
addEventListener("hashchange", () => {
  filters = filtersInAddress();
  drawStories();
});
byId("earlier").onclick = () => {
  shownCount += PAGE_OF_STORIES;
  drawStories();
};
