// The audience's page: the editor's stories and the score, and nothing of the truth.

import { connect } from "./connection.js";
import { byId, html, setChildren, setOptions } from "./dom.js";
import { scoreline } from "./sides.js";
import { unique } from "./lists.js";
import { Store } from "./store.js";
import { formatSeconds, formatTick } from "./units.js";

/** @import {Option} from "./dom.js" */
/** @import {Claim, Header, Scores} from "./types.js" */

const STORIES_SHOWN = 200;
/** An importance is a 32-bit float on the server, so 0.7 may come as a little less. */
const IMPORTANCE_TOLERANCE = 0.001;

const whoFilter = byId("who", HTMLSelectElement);
const kindFilter = byId("kind", HTMLSelectElement);
const importanceFilter = byId("least", HTMLSelectElement);
/** @type {Store | null} */
let store = null;

/**
 * Whether a story is about a player or a side. A side's players and objects have names such as `red-1`.
 * @param {Claim} story
 * @param {string} who
 * @param {Header} header
 */
function isAbout({ player, subject }, who, header) {
  const isSide = header.sides.some((side) => side === who);
  return [player, subject].some((name) => name === who || (isSide && name?.startsWith(`${who}-`)));
}

/**
 * @param {Claim} story
 * @param {Header} header
 */
function passesFilters(story, header) {
  if (whoFilter.value && !isAbout(story, whoFilter.value, header)) return false;
  if (kindFilter.value && story.kind !== kindFilter.value) return false;
  return (story.importance ?? 0) >= Number(importanceFilter.value) - IMPORTANCE_TOLERANCE;
}

/**
 * @param {Store} store
 * @param {Claim[]} stories
 */
function updateFilters(store, stories) {
  const players = stories.flatMap((story) => story.player ?? []).sort();
  /** @type {Option[]} */
  const names = unique([...store.header.sides, ...players]).map((name) => [name, `About ${name}`]);
  setOptions(whoFilter, [["", "Everybody"], ...names]);
  /** @type {Option[]} */
  const kinds = unique(stories.map((story) => story.kind).sort()).map((kind) => [kind, store.nameOfKind(kind)]);
  setOptions(kindFilter, [["", "Any news"], ...kinds]);
}

/** @param {Claim} story */
function storyItem({ at, text, withdrawn, importance }) {
  return html(
    "li",
    { class: importance === 1 && "major" },
    html("time", {}, formatSeconds(at)),
    withdrawn ? html("span", {}, html("s", {}, text), " Withdrawn.") : text,
  );
}

function drawStories() {
  if (!store) return;
  const { header } = store;
  const stories = store.stories(Infinity);
  updateFilters(store, stories);
  const wanted = stories.filter((story) => passesFilters(story, header));
  const items = wanted.slice(-STORIES_SHOWN).reverse().map(storyItem);
  setChildren(byId("stories"), items.length > 0 ? items : html("li", { class: "faint" }, "No such stories yet."));
}

/**
 * @param {Header} header
 * @param {Scores & {tick: number, over: boolean, incomplete?: boolean}} board
 */
function drawScore(header, board) {
  let status = formatTick(board.tick);
  if (board.over) status = board.incomplete ? "incomplete" : "ended";
  const hasScores = header.sides.some((side) => side in board);
  setChildren(byId("score"), hasScores && scoreline(header, board), html("span", { class: "faint" }, status));
}

connect("audience", (message) => {
  if (message.header) {
    store = new Store(message.header, true);
    setChildren(byId("title"), html("b", {}, message.header.title));
  }
  if (!store) return;
  store.add(message);
  const isScoreboard = "over" in message;
  if (isScoreboard) drawScore(store.header, message);
  else drawStories();
});
addEventListener("change", drawStories);
