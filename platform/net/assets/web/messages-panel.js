// The panel of messages between agents, as a sequence diagram with a lane for each group.

import { html, svg } from "./dom.js";
import { unique } from "./lists.js";
import { tickOf } from "./store.js";
import { formatTick } from "./units.js";

/** @import {Option} from "./dom.js" */
/** @import {Panel} from "./sidebar.js" */
/** @import {Store} from "./store.js" */
/** @import {Mail, Moment} from "./types.js" */

/** These go out every second or two, and would hide the rest. */
export const ROUTINE_KINDS = ["callout", "status", "notes", "provider-situation", "site-sweep", "crew-intent"];
const ALL_KINDS = "*";
/** With more groups than this, the rows have no diagram. */
const MAX_LANES = 16;
/** The layout of a row's arrow, in pixels. */
const ARROW = { height: 20, y: 10, head: 5 };
const HEADING_PIXELS = 64;

/** @type {Panel<Mail>} */
export const messagesPanel = {
  title: (store) => (store.mail.length > 0 || (store.isLive && store.cast.agents.size > 1)) && "Messages",
  filters: ({ mailKinds }) => [
    ["", "All but routine"],
    [ALL_KINDS, "All kinds"],
    ...[...mailKinds].sort().map((kind) => /** @type {Option} */ ([kind, kind])),
  ],
  rows: ({ store }, wanted) =>
    store.mail.filter(([, , , kind]) =>
      wanted ? wanted === ALL_KINDS || kind === wanted : !ROUTINE_KINDS.includes(kind),
    ),
  tickOf,
  idOf: (message, store) => store.idOfMessage(message),
  wordsOf: ([, from, to, kind, body]) => `${from} ${to.join(" ")} ${kind} ${body ?? ""}`,
  cellsOf,
  headings: ({ store }) => {
    const lanes = lanesOf(store);
    const labels = lanes.map((group, index) =>
      svg("svg", { x: laneX(index, lanes), y: HEADING_PIXELS - 2 }, svg("text", { transform: "rotate(-55)" }, group)),
    );
    return lanes.length > 0 && [html("time"), svg("svg", { class: "text lanes", height: HEADING_PIXELS }, labels)];
  },
  note: (store) => {
    const unlisted = store.entries("unlisted").reduce((sum, [, , , { messages }]) => sum + messages, 0);
    return unlisted > 0 && `${unlisted.toLocaleString("en")} more were sent. The replay of a run with --trace has all.`;
  },
  empty: "No message has been sent.",
};

/** @param {Store} store */
function lanesOf({ cast }) {
  const groups = unique([...cast.agents.values()].map((agent) => agent.group));
  return groups.length <= MAX_LANES ? groups.sort() : [];
}

/**
 * @param {number} index
 * @param {string[]} lanes
 */
function laneX(index, lanes) {
  // The last lane leaves room for its slanted heading.
  return `${((90 * (index + 0.3)) / lanes.length).toFixed(1)}%`;
}

/**
 * @param {Mail} message
 * @param {Moment} moment
 */
function cellsOf([tick, from, to, kind], { store }) {
  const lanes = lanesOf(store);
  const laneOf = (/** @type {string} */ name) => lanes.indexOf(store.cast.agents.get(name)?.group ?? "");
  const start = laneOf(from);
  const parts = lanes.map((_, lane) =>
    svg("line", { class: "lane", x1: laneX(lane, lanes), x2: laneX(lane, lanes), y2: "100%" }),
  );
  for (const end of unique(to.map(laneOf)).filter((lane) => start >= 0 && lane >= 0)) {
    const back = Math.sign(start - end) * ARROW.head;
    const head = svg("svg", { x: laneX(end, lanes), y: ARROW.y }, svg("path", { d: `M${back} -3L0 0L${back} 3` }));
    parts.push(svg("line", { x1: laneX(start, lanes), x2: laneX(end, lanes), y1: ARROW.y, y2: ARROW.y }), head);
  }
  if (start >= 0) parts.push(svg("circle", { cx: laneX(start, lanes), cy: ARROW.y, r: 2.5 }));
  const words = html("span", {}, kind, html("span", { class: "faint" }, ` ${from} → ${to.join(", ")}`));
  const diagram = svg("svg", { class: "sequence", height: ARROW.height }, parts);
  return [html("time", {}, formatTick(tick)), html("span", { class: "text" }, words, diagram)];
}
