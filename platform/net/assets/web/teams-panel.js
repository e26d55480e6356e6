// The panel of requests for teams, each with what really came of it and what its mediator believes.

import { html } from "./dom.js";
import { isAtWork, membersAt } from "./ledger.js";
import { cells } from "./row-list.js";
import { inWords } from "./rulebook.js";
import { formatTick } from "./units.js";

/** @import {Panel} from "./sidebar.js" */
/** @import {Store} from "./store.js" */
/** @import {Team} from "./types.js" */

/** @type {[value: string, label: string, passes: (team: Team) => boolean][]} */
const FILTERS = [
  ["all", "All requests", () => true],
  ["formed", "Teams that formed", (team) => team.formedAt !== undefined],
  ["succeeded", "Succeeded", (team) => team.outcome === "succeeded"],
  ["failed", "Failed", (team) => team.outcome === "failed"],
  ["misjudged", "Misjudged by the mediator", isMisjudged],
  ["unstaffed", "No team formed", (team) => team.formedAt === undefined && team.endedAt !== undefined],
];
const TONES = new Map([
  ["succeeded", "told"],
  ["failed", "missed"],
]);

/** @type {Panel<Team>} */
export const teamsPanel = {
  title: (store) => store.hasTeams() && "Teams",
  filters: () => FILTERS.map(([value, label]) => [value, label]),
  rows: ({ store }, filter) => store.ledger.teams.filter(FILTERS.find(([value]) => value === filter)?.[2] ?? Boolean),
  tickOf: (team) => team.tick,
  idOf: (team) => team.id,
  wordsOf: (team, store) => {
    const { log, source, outcome } = team;
    const agents = log.invitations.map((invitation) => invitation.agent);
    return [
      teamTitle(team, store),
      `#${log.team}`,
      log.subject,
      log.side,
      log.requester,
      source,
      outcome,
      ...agents,
    ].join(" ");
  },
  cellsOf: (team, { store, tick }) => {
    const atWork = isAtWork(team, tick) && html("span", { class: "green" }, "at work: ");
    const members = (atWork ? membersAt(team, tick) : team.log.terms?.members)?.map(({ agent }) => agent).join(", ");
    const columns = [outcomeOf(team, store), beliefOf(team, store)].map((text) => outcomeCell(text, "verdict"));
    return cells(
      formatTick(team.tick),
      [teamTitle(team, store), html("span", { class: "faint" }, ` ${teamNumber(team, store)}`)],
      [atWork, members ?? `for ${team.log.requester}`],
      ...columns,
    );
  },
  headings: () => [
    html("span", { class: "text" }, "Request"),
    html("span", { class: "verdict" }, "Outcome"),
    html("span", { class: "verdict" }, "Believed"),
  ],
  figures: () => [
    { metric: "teams.requested", label: "requests ended" },
    { metric: "teams.formed", label: "had a team" },
    { metric: "teams.succeeded", label: "succeeded" },
  ],
  empty: "Nobody has asked for a team.",
};

/** @param {Team} team */
function isMisjudged({ outcome = "", log }) {
  return TONES.has(outcome) && TONES.has(log.believed ?? "") && outcome !== log.believed;
}

/**
 * Such as "fire: Mill Street 3".
 * @param {Team} team
 * @param {Store} store
 */
export function teamTitle({ log: { request, subject } }, { rulebook }) {
  return inWords(request) + (subject ? `: ${rulebook.nameOf(subject)}` : "");
}

/**
 * Such as "#12". Each mediator numbers its own teams, so where there are several, it is named.
 * @param {Team} team
 * @param {Store} store
 */
export function teamNumber({ log, source }, { cast }) {
  return `#${log.team}` + (cast.offering("mediator").length > 1 ? ` of ${source}` : "");
}

/**
 * What really came of a request.
 * @param {Team} team
 * @param {Store} store
 */
export function outcomeOf({ outcome, log }, store) {
  if (outcome) return inWords(outcome);
  // A replay of an earlier version has no outcomes, unless it lies in its run's folder.
  if (log.believed || !store.isLive) return "not recorded";
  return log.terms ? "at work" : "forming";
}

/**
 * What the mediator believes came of it.
 * @param {Team} team
 * @param {Store} store
 */
export function beliefOf({ log }, store) {
  if (log.believed) return inWords(log.believed);
  return store.isLive && !store.isOver ? "" : "still open";
}

/**
 * @param {string} outcome
 * @param {string} className
 */
export function outcomeCell(outcome, className) {
  return html("span", { class: `${className} ${TONES.get(outcome) ?? "faint"}` }, outcome);
}
