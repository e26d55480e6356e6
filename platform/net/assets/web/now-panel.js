// The panel of what is open at this moment, beside what the editor believes and who is on the way.

import { html, percent } from "./dom.js";
import { membersAt } from "./ledger.js";
import { cells } from "./row-list.js";
import { inWords } from "./rulebook.js";
import { needsInWords, situationAt } from "./situation.js";
import { formatCountdown } from "./units.js";

/** @import {Panel} from "./sidebar.js" */
/** @import {Matter} from "./situation.js" */
/** @import {Store} from "./store.js" */
/** @import {Moment} from "./types.js" */

/** @type {Panel<Matter>} */
export const nowPanel = {
  title: (store) => (store.rulebook.hasIncidents || (store.hasNews() && store.rulebook.openStates.size > 0)) && "Now",
  filters: ({ cast, header }) => {
    const editors = cast.offering("editor").map(({ name }) => name);
    editors.sort((a, b) => Number(b === header.editor) - Number(a === header.editor));
    return editors.map((name) => [name, `As ${name} has it`]);
  },
  rows: ({ store, tick, matters }, editor) =>
    editor === store.header.editor ? matters : situationAt(store, tick, editor),
  idOf: (matter) => matter.id,
  wordsOf: (matter, store) => `${whatIsSo(matter, store)} ${matter.belief?.text}`,
  cellsOf,
  headings: ({ store }) => [
    html("span", { class: "text" }, "What is so"),
    store.header.editor && html("span", { class: "belief" }, "The editor believes"),
  ],
  figures: ({ store }) =>
    store.rulebook.hasIncidents
      ? [
          { metric: "incidents.total", label: "incidents" },
          { metric: "incidents.resolved", label: "resolved" },
          { metric: "incidents.lost", label: "lost" },
        ]
      : [],
  empty: "Nothing is open at this moment.",
};

/**
 * @param {Matter} matter
 * @param {Store} store
 */
function whatIsSo({ event, subject, belief }, { rulebook }) {
  if (event) return rulebook.describe(event);
  if (belief && !rulebook.sites.has(subject)) return `not so: ${rulebook.describe(belief)}`;
  return `nothing at ${rulebook.nameOf(subject)}`;
}

/**
 * @param {Matter} matter
 * @param {Moment} moment
 */
function cellsOf(matter, { store, tick }) {
  const { event, belief, isBelievedOpen, isBeliefRight, secondsLeft, teams } = matter;
  const needs = store.header.needs?.[event?.kind ?? ""];
  const members = teams.flatMap((team) => membersAt(team, tick)).map((member) => member.agent);
  let help = needs && `needs ${needsInWords(needs)}`;
  if (members.length > 0) help = `sent: ${members.join(", ")}`;
  const state = store.rulebook.changeOf(belief?.kind ?? "")?.after ?? "";
  const confidence = isBelievedOpen && belief?.confidence !== undefined && `${percent(belief.confidence)} sure`;
  const believed = html(
    "span",
    { class: "belief" },
    html("span", { class: isBeliefRight ? "told" : "missed" }, isBelievedOpen ? inWords(state) : "nothing"),
    html("span", { class: "faint" }, confidence),
  );
  const left = secondsLeft !== undefined && `${formatCountdown(secondsLeft)} left`;
  const what = html("span", { class: !event && "faint" }, whatIsSo(matter, store));
  return cells(null, what, [left, help].filter(Boolean).join(" · "), store.header.editor && believed);
}
