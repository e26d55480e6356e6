// The panel that shows the latest messages between agents, as a sequence diagram.

import { byId, faintText, html, namesAsOptions, setChildren, setOptions, svg } from "./dom.js";
import { unique } from "./lists.js";
import { formatTick } from "./units.js";

/** @import {Store} from "./store.js" */
/** @import {Mail} from "./types.js" */

/** These go out every second or two, and would hide the rest. */
export const ROUTINE_KINDS = ["callout", "status", "notes"];
const ALL_KINDS = "*";
const MESSAGES_SEARCHED = 20000;
const MESSAGES_SHOWN = 24;
const MAX_OPTIONS = 500;
const MAX_LANES = 14;
/** The diagram's layout, in pixels. */
const LAYOUT = { left: 44, right: 26, top: 76, bottom: 6, rowHeight: 22, arrowheadLength: 5 };

export class MessagesPanel {
  constructor() {
    this.agentFilter = byId("mail-agent", HTMLSelectElement);
    this.kindFilter = byId("mail-kind", HTMLSelectElement);
    /** @type {Mail[]} The diagram's rows. */
    this.shown = [];
    /** @type {Set<string>} */
    this.kindsSeen = new Set();
    byId("diagram").onpointerdown = ({ target }) => {
      const row = /** @type {Element} */ (target).closest("[data-row]");
      const message = row && this.shown[Number(row.getAttribute("data-row"))];
      if (message) drawBody(message);
    };
  }

  /**
   * @param {Store} store
   * @param {number} tick
   */
  draw(store, tick) {
    const mail = store.recentMail(tick, MESSAGES_SEARCHED);
    for (const [, , , kind] of mail) this.kindsSeen.add(kind);
    setOptions(this.agentFilter, [["", "All agents"], ...sortedOptions(store.names(tick))]);
    setOptions(this.kindFilter, [["", "All but routine"], [ALL_KINDS, "All kinds"], ...sortedOptions(this.kindsSeen)]);
    const agent = this.agentFilter.value;
    const kind = this.kindFilter.value;
    this.shown = mail.filter((message) => passesFilters(message, agent, kind)).slice(-MESSAGES_SHOWN);
    const area = byId("diagram");
    setChildren(
      area,
      this.shown.length > 0 ? diagram(this.shown, area.clientWidth) : faintText("No such messages yet."),
    );
  }
}

/** @param {Iterable<string>} names */
function sortedOptions(names) {
  return namesAsOptions([...names].sort().slice(0, MAX_OPTIONS));
}

/**
 * @param {Mail} message
 * @param {string} wantedAgent Empty for any.
 * @param {string} wantedKind Empty for any that is not routine.
 */
function passesFilters([, from, to, kind], wantedAgent, wantedKind) {
  if (wantedAgent && from !== wantedAgent && !to.includes(wantedAgent)) return false;
  if (!wantedKind) return !ROUTINE_KINDS.includes(kind);
  return wantedKind === ALL_KINDS || kind === wantedKind;
}

/** @param {Mail} message */
function drawBody([tick, from, , kind, body]) {
  const text = body
    ? JSON.stringify(JSON.parse(body), null, 1)
    : "Its body was not kept. Run with --trace to keep all.";
  setChildren(byId("mail-body"), html("h2", {}, `${kind} from ${from}, ${formatTick(tick)}`), html("pre", {}, text));
}

/**
 * A lane for each of the agents that were most recently involved, and a row for each message.
 * @param {Mail[]} mail
 * @param {number} width
 */
function diagram(mail, width) {
  const { left, right, top, bottom, rowHeight } = LAYOUT;
  const latestFirst = mail.flatMap(([, from, to]) => [from, ...to]).reverse();
  const agents = unique(latestFirst).slice(0, MAX_LANES).sort();
  /** @param {string} name */
  const laneX = (name) => Math.round(left + ((agents.indexOf(name) + 0.4) * (width - left - right)) / agents.length);
  const height = top + mail.length * rowHeight + bottom;
  const lanes = agents.flatMap((name) => [
    svg("line", { class: "lane", x1: laneX(name), x2: laneX(name), y1: top - 4, y2: height }),
    svg("text", { transform: `translate(${laneX(name)} ${top - 8}) rotate(-55)` }, name),
  ]);
  const rows = mail.map(([tick, from, to, kind], index) => {
    const y = top + (index + 0.8) * rowHeight;
    const receivers = agents.includes(from) ? to.filter((name) => agents.includes(name)) : [];
    const labelX = receivers.length > 0 ? (laneX(from) + laneX(receivers[0])) / 2 : width / 2;
    return svg(
      "g",
      { "data-row": index, "data-kind": kind },
      svg("rect", { x: 0, y: y - rowHeight + 5, width, height: rowHeight }),
      svg("text", { class: "faint", x: 0, y }, formatTick(tick)),
      receivers.map((name) => arrow(laneX(from), laneX(name), y)),
      svg("text", { class: "kind", x: labelX, y: y - 4 }, kind),
    );
  });
  return svg("svg", { class: "sequence", width, height }, lanes, rows);
}

/**
 * @param {number} fromX
 * @param {number} toX
 * @param {number} y
 */
function arrow(fromX, toX, y) {
  const back = Math.sign(fromX - toX) * LAYOUT.arrowheadLength;
  return svg("path", { d: `M${fromX} ${y}H${toX}m${back} -3L${toX} ${y}l${back} 3` });
}
