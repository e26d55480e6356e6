// The account of one request: who asked, why these were chosen, who was asked and who came, and how it ended.

import { faintText, html, meter, percent, svg } from "./dom.js";
import { agentLink, section, step } from "./links.js";
import { inWords } from "./rulebook.js";
import { beliefOf, outcomeCell, outcomeOf } from "./teams-panel.js";
import { formatSeconds, formatTick } from "./units.js";

/** @import {Child} from "./dom.js" */
/** @import {Candidate, Invitation, Moment, Reason, Team, TeamLog} from "./types.js" */

/** The layout of a team's tree, in pixels. `gap` is between a branch and the text that it leads to. */
const TREE = { rowHeight: 17, andRight: 29, orLeft: 51, orRight: 71, leafLeft: 92, gap: 3 };
const ANSWERS = new Map([
  ["silent", "did not answer"],
  ["absent", "did not turn up"],
]);
const ORDINALS = ["first", "second", "third", "fourth", "fifth"];

/**
 * @param {Team} team
 * @param {Moment} moment
 * @returns {Child[]}
 */
export function teamDetails(team, moment) {
  const { log } = team;
  const deadline = typeof log.deadline === "number" && `, by ${formatSeconds(log.deadline)}`;
  const asked = [
    agentLink(log.requester),
    " asks ",
    agentLink(team.source),
    ` for ${inWords(log.request)} #${log.team}`,
  ];
  const steps = [step(team.tick, moment.tick, asked, deadline)];
  if (team.formedAt !== undefined) steps.push(step(team.formedAt, moment.tick, "The team has formed"));
  const end = html("section", { id: "ending" }, html("h2", {}, "How it ended"), ending(team, moment));
  // A team that was asked about opens with its end. In an event's chain, the end comes in its turn.
  const isSelected = team === moment.item;
  return [
    isSelected && end,
    section("The request", steps),
    html("section", { id: "why" }, html("h2", {}, "Why these were chosen"), choice(log)),
    log.invitations.length > 0 &&
      html("section", { id: "asked" }, html("h2", {}, "Who was asked, and who came"), invitations(log)),
    !isSelected && end,
  ];
}

/** @param {TeamLog} log */
function choice(log) {
  const { candidates, chosen, missing, reasons = [] } = log;
  const lacking = missing.length > 0 && faintText(`Nobody free supplies ${missing.map(inWords).join(", ")}.`);
  if (!chosen)
    return [faintText("No team was chosen."), lacking, ...candidates.map((team) => candidateRow(team, false))];
  const rank = candidates.findIndex((team) => team.expression === chosen);
  return [
    html("p", {}, reasonInWords(log, rank)),
    reasons.length > 0 && reasonsTable(reasons),
    candidates.length > 0 && faintText("The candidates, with the chance that each is accepted and does well:"),
    ...candidates.map((team, index) => candidateRow(team, index === rank)),
  ];
}

/**
 * @param {TeamLog} log
 * @param {number} rank The chosen team's index among the candidates, or -1.
 */
function reasonInWords({ choice, explored, reasons = [], candidates, requester, chosen }, rank) {
  let which = rank < 0 ? chosen : `the ${ORDINALS[rank] ?? "last"} of ${candidates.length} candidates`;
  if (candidates.length === 1) which = "the only candidate";
  if (typeof choice === "number") return `${requester} made the choice itself: ${which}.`;
  if (explored)
    return `The mediator explored: to learn more, it passed over the team that its scorer rated best, and took ${which}.`;
  if (reasons.some((reason) => reason.chance !== undefined)) {
    return `The planner weighed all open requests together, by who could be there in time and do well. It took ${which}.`;
  }
  if (candidates.length === 1) return "It was the only team that the free providers could make.";
  return rank === 0 ? `It scored best: ${which}.` : `The mediator's scorer took ${which}.`;
}

/**
 * What the mediator knew of each member as it chose. A tooltip has the factors of each estimate.
 * @param {Reason[]} reasons
 */
function reasonsTable(reasons) {
  /** @param {Reason["quality"]} estimate */
  const cell = ({ prior, factors, probability }) => {
    const ratios = factors.map(({ feature, value, ratio }) => `${feature} ${value}: odds × ${ratio.toFixed(2)}`);
    return html(
      "td",
      { class: "number", title: [`prior ${percent(prior)}`, ...ratios].join("\n") },
      percent(probability),
    );
  };
  const hasRoutes = reasons.some((reason) => reason.metres !== undefined);
  const headings = [hasRoutes && "Away", "Turns up", "Does well"].map(
    (text) => text && html("th", { class: "number" }, text),
  );
  const rows = reasons.map(({ agent, metres, seconds, reliability, quality }) => {
    const away = metres !== undefined && `${Math.round(metres)} m, ${Math.round(seconds ?? 0)} s`;
    const route = hasRoutes && html("td", { class: "number" }, away);
    return html("tr", {}, html("td", {}, agentLink(agent)), route, cell(reliability), cell(quality));
  });
  return html("table", {}, html("tr", {}, html("th"), headings), rows);
}

/**
 * @param {Candidate} team
 * @param {boolean} isChosen Only the chosen one is drawn as a tree, with its alternates.
 */
function candidateRow(team, isChosen) {
  const figures = html(
    "span",
    { class: "number" },
    meter(team.accept),
    percent(team.accept),
    isChosen && html("div", { class: "faint" }, `chosen, cost ${team.cost}`),
  );
  const members = isChosen
    ? teamTree(team)
    : html("span", { class: "tree", title: team.expression }, team.slots.map((names) => names.join(" or ")).join(", "));
  return html("div", { class: isChosen ? "candidate chosen" : "candidate" }, members, figures);
}

/**
 * Draws a team as an AND of ORs, with its root at the left. A gate with only one input is left out.
 * @param {Candidate} team
 */
function teamTree({ slots, expression }) {
  const height = slots.flat().length * TREE.rowHeight;
  const hasAnd = slots.length > 1;
  const parts = [];
  if (hasAnd) parts.push(svg("text", { x: 0, y: height / 2, class: "gate" }, "AND"));
  let top = 0;
  for (const names of slots) {
    const hasOr = names.length > 1;
    const middle = top + (names.length * TREE.rowHeight) / 2;
    if (hasAnd) parts.push(branch(TREE.andRight, height / 2, (hasOr ? TREE.orLeft : TREE.leafLeft) - TREE.gap, middle));
    if (hasOr) parts.push(svg("text", { x: TREE.orLeft, y: middle, class: "gate" }, "OR"));
    for (const [index, name] of names.entries()) {
      const y = top + (index + 0.5) * TREE.rowHeight;
      if (hasOr) parts.push(branch(TREE.orRight, middle, TREE.leafLeft - TREE.gap, y));
      parts.push(svg("text", { x: TREE.leafLeft, y, class: index > 0 && "gate" }, name));
    }
    top += names.length * TREE.rowHeight;
  }
  return svg("svg", { class: "tree", height, role: "img", "aria-label": expression }, parts);
}

/**
 * An S-shaped Bézier curve between two points.
 * @param {number} x1
 * @param {number} y1
 * @param {number} x2
 * @param {number} y2
 */
function branch(x1, y1, x2, y2) {
  const middle = (x1 + x2) / 2;
  return svg("path", { d: `M${x1} ${y1}C${middle} ${y1} ${middle} ${y2} ${x2} ${y2}` });
}

/**
 * A row for each agent and role, with all that the mediator heard of it.
 * @param {TeamLog} log
 */
function invitations({ invitations, terms }) {
  /** @param {Invitation} invitation */
  const inPhrases = ({ answer, arrives, arrived, went_well: wentWell }) => [
    ANSWERS.get(answer) ?? answer,
    arrived === undefined && arrives !== undefined && `due at ${formatSeconds(arrives)}`,
    arrived !== undefined && `came at ${formatSeconds(arrived)}`,
    wentWell !== undefined && `believed to have done ${wentWell ? "well" : "badly"}`,
  ];
  const rows = [...Map.groupBy(invitations, ({ agent, role }) => `${agent} ${role}`).values()].map((own) => {
    const [{ agent, role }] = own;
    const wasReplaced = terms?.replaced?.some((member) => member.agent === agent);
    const phrases = [...own.flatMap(inPhrases), wasReplaced && "was replaced"].filter(Boolean);
    const who = html("td", { class: "who" }, agentLink(agent), html("div", { class: "faint" }, inWords(role)));
    return html("tr", {}, who, html("td", {}, phrases.join(", ")));
  });
  return html("table", {}, rows);
}

/**
 * @param {Team} team
 * @param {Moment} moment
 */
function ending(team, { store }) {
  const { believed, because, subject, outputs = {} } = team.log;
  /** @type {(label: string, ...value: Child[]) => HTMLElement} */
  const row = (label, ...value) => html("tr", {}, html("th", { scope: "row" }, label), html("td", {}, ...value));
  const isCutShort = team.outcome === "unfinished" && !team.log.believed;
  // The time is the mediator's: what decided the outcome may have happened long before it heard.
  const when = believed && team.endedAt !== undefined && `, since ${formatTick(team.endedAt)}`;
  const named = subject ? because?.replace(` ${subject} `, () => ` ${store.rulebook.nameOf(subject)} `) : because;
  const words = named?.replace(/`(.+?)`/g, (_, kind) => store.rulebook.nameOfKind(kind));
  const reason = words && html("div", { class: "faint" }, `because ${words}`);
  return html(
    "table",
    {},
    row("Outcome", outcomeCell(outcomeOf(team, store), "outcome"), isCutShort && ": the run ended first"),
    row("The mediator believes", outcomeCell(beliefOf(team, store) || "nothing yet", "believed"), when, reason),
    Object.entries(outputs).map(([concept, value]) =>
      row(`Delivered: ${inWords(concept)}`, html("b", {}, plain(value))),
    ),
  );
}

/**
 * A value without JSON's quotation marks and outer brackets.
 * @param {unknown} value
 */
function plain(value) {
  const inner = (/** @type {unknown} */ part) => (typeof part === "string" ? part : JSON.stringify(part));
  if (Array.isArray(value)) return value.map(inner).join(", ");
  if (value === null || typeof value !== "object") return inner(value);
  return Object.entries(value)
    .map(([key, part]) => `${key}: ${inner(part)}`)
    .join(", ");
}
