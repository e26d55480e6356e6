// The panel of events, each beside how well it was reported and published. It also lists false claims, and stories.

import { html } from "./dom.js";
import { creditOf } from "./ledger.js";
import { GRACE_TICKS } from "./map-overlay.js";
import { cells } from "./row-list.js";
import { formatTick } from "./units.js";

/** @import {Option} from "./dom.js" */
/** @import {Panel} from "./sidebar.js" */
/** @import {Store} from "./store.js" */
/** @import {Claim, Happening, Moment} from "./types.js" */
/** @typedef {{type: "chat", id: string, tick: number, source: string, text: string}} Remark */
/** @typedef {Happening | Claim | Remark} Row */

/** @type {Option[]} */
const NEWS_FILTERS = [
  ["key", "Key events and false claims"],
  ["missed", "Missed by the stories"],
  ["false", "False claims"],
  ["stories", "Stories"],
  ["reports", "Reports"],
];

/** @type {Panel<Row>} */
export const newsroomPanel = {
  title: (store) => {
    if (store.hasNews()) return "News";
    const hasEvents = store.header.kinds.some(({ key }) => key) || store.ledger.events.length > 0;
    return (hasEvents || store.entries("chat").length > 0) && "Events";
  },
  filters: (store) => [...(store.hasNews() ? NEWS_FILTERS : []), ["events", "All events"], ["chat", "Chat"]],
  rows,
  tickOf: (row) => row.tick,
  idOf: (row) => row.id,
  wordsOf: (row, { rulebook }) => {
    if (row.type === "chat") return `${row.source} ${row.text}`;
    const names = row.type === "event" ? (row.players ?? []) : [row.source, row.text];
    return [rulebook.describe(row), row.subject, row.kind, row.player, ...names].join(" ");
  },
  cellsOf,
  headings: ({ store }) =>
    store.hasNews() && [
      html("span", { class: "text" }, "What happened"),
      html("span", { class: "verdict" }, "Reports"),
      html("span", { class: "verdict" }, "Story"),
    ],
  figures: ({ store }) => [
    { metric: "events.key", label: "key events" },
    ...(store.hasNews()
      ? [
          { metric: "coverage.reports", label: "reported", isShare: true },
          { metric: "coverage.stories", label: "published", isShare: true },
          { metric: "false.stories", label: "false stories" },
        ]
      : []),
  ],
  empty: "Nothing has happened.",
};

/**
 * @param {Moment} moment
 * @param {string} filter
 * @returns {Row[]}
 */
function rows({ store }, filter) {
  const { ledger, rulebook } = store;
  if (filter === "events") return ledger.events;
  if (filter === "stories") return ledger.stories;
  if (filter === "reports") return ledger.reports;
  if (filter === "chat") {
    return store
      .entries("chat")
      .map(([tick, , source, { text }]) => ({ type: "chat", id: `moment:${tick}`, tick, source, text }));
  }
  const keyEvents = ledger.events.filter((event) => rulebook.isKey(event.kind));
  if (filter === "missed") return keyEvents.filter((event) => creditOf(event, "story") < 1);
  const falseClaims = [...ledger.reports, ...ledger.stories].filter((claim) => claim.verdict?.isFalse);
  return [...(filter === "key" ? keyEvents : []), ...falseClaims].sort((a, b) => a.tick - b.tick);
}

/**
 * @param {Row} row
 * @param {Moment} moment
 */
function cellsOf(row, { store }) {
  const time = formatTick(row.tick);
  if (row.type === "chat") return cells(time, row.text, row.source);
  const what = store.rulebook.describe(row);
  if (row.type === "event") {
    const doers = row.players?.length ? row.players.join(", ") : row.player;
    const detail = (typeof row.data?.text === "string" && row.data.text) || (doers && `by ${doers}`);
    const isScored = store.hasNews() && store.rulebook.isKey(row.kind);
    const verdicts = isScored ? [coverageCell(row, "report", store), coverageCell(row, "story", store)] : [];
    return cells(time, what, detail, ...verdicts);
  }
  const { text, tone } = claimVerdict(row);
  const verdict = html("span", { class: `verdict ${tone}` }, text);
  const blank = html("span", { class: "verdict" });
  const claimed = row.verdict?.isFalse ? html("s", {}, what) : what;
  const columns = row.type === "report" ? [verdict, blank] : [blank, verdict];
  return cells(time, claimed, `${row.type} by ${row.source}`, ...columns);
}

/**
 * What the run's scoring made of a report or a story.
 * @param {Claim} claim
 */
export function claimVerdict({ verdict, player, withdrawn }) {
  if (!verdict) return { text: withdrawn ? "withdrawn" : "", tone: "faint" };
  if (verdict.isFalse) return { text: "false", tone: "false" };
  if (withdrawn) return { text: "withdrawn", tone: "missed" };
  if (verdict.credit === 1) return { text: "right", tone: "told" };
  return { text: player ? "wrong name" : "no name", tone: "partly" };
}

/**
 * How well the reports, or the stories, told an event.
 * @param {Happening} event
 * @param {Claim["type"]} type
 * @param {Store} store
 */
function coverageCell(event, type, store) {
  const claims = event.claims.filter((claim) => claim.type === type);
  const credit = creditOf(event, type);
  const best = claims.find((claim) => claim.verdict?.credit === credit);
  let { text, tone } = best ? claimVerdict(best) : { text: "missed", tone: "missed" };
  if (credit === 1 && type === "report") text = `✓ ×${claims.length}`;
  else if (credit === 1) text = creditOf(event, "report") < 1 ? "✓ inferred" : "✓";
  const stillStands = event.lasts && store.ledger.lastChange(event.subject, Infinity) === event;
  if (!best && store.isLive && !store.isOver && (stillStands || store.lastTick - event.tick < GRACE_TICKS)) {
    text = "not yet";
    tone = "faint";
  }
  return html("span", { class: `verdict ${tone}` }, text);
}
