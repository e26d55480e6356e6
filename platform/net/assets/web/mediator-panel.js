// The panel for a mediator: the teams that it weighed for each request, what it has learned, and who advertises what.

import { byId, faintText, html, meter, namesAsOptions, percent, setChildren, setOptions, svg } from "./dom.js";
import { listIn } from "./lists.js";
import { TICKS_PER_SECOND, formatSeconds } from "./units.js";

/** @import {Store} from "./store.js" */
/** @import {Agent, Candidate, TeamRequest} from "./types.js" */
/** @typedef {{time: number, isSuccess: boolean}} Trial */

const REQUESTS_SHOWN = 6;
const CANDIDATES_SHOWN = 3;
const PROVIDERS_SHOWN = 30;
/** @type {Record<string, string>} */
const OUTCOME_CLASSES = { succeeded: "told", failed: "missed" };
/** The layout of a team's tree, in pixels. `gap` is between a branch and the text that it leads to. */
const TREE = { rowHeight: 17, andRight: 29, orLeft: 51, orRight: 71, leafLeft: 92, gap: 3 };
const SPARKLINE = { width: 70, height: 20 };

/**
 * @param {Store} store
 * @param {number} tick
 */
export function drawMediator(store, tick) {
  const select = byId("mediator-name", HTMLSelectElement);
  const mediators = [...store.agents.values()].filter((agent) => agent.offers.includes("mediator"));
  setOptions(select, namesAsOptions(mediators.map(({ name }) => name)));
  select.hidden = mediators.length < 2;
  const mediator = store.agents.get(select.value);
  if (!mediator) {
    setChildren(byId("mediator-details"), faintText("This society has no mediator."));
    return;
  }
  const requests = store.requests(tick).filter((request) => request.source === mediator.name);
  const cards = requests.slice(-REQUESTS_SHOWN).reverse().map(requestCard);
  setChildren(
    byId("mediator-details"),
    html("h2", {}, "Latest requests"),
    faintText(
      "Each team has the chance that it is accepted and does well. The mediator sometimes explores another than the best.",
    ),
    cards.length > 0 ? cards : faintText("None yet."),
    html("h2", {}, "What it has learned"),
    learningTable(requests, Math.max(tick, 1)),
    html("h2", {}, "Adverts"),
    advertsTable(store, tick, mediator),
  );
}

/**
 * The latest advert of each provider whom the mediator serves. A neutral mediator serves every side.
 * @param {Store} store
 * @param {number} tick
 * @param {Agent} mediator
 */
function advertsTable(store, tick, mediator) {
  /** @type {Map<string, string[]>} */
  const rolesByProvider = new Map();
  for (const [, , provider, advert] of store.entries("advertise", tick)) {
    const isServed = mediator.side === "green" || store.agents.get(provider)?.side === mediator.side;
    if (isServed) rolesByProvider.set(provider, advert.roles);
  }
  const rows = [...rolesByProvider]
    .slice(0, PROVIDERS_SHOWN)
    .map(([name, roles]) =>
      html("tr", {}, html("td", {}, name), html("td", { class: "faint" }, roles.join(", ") || "withdrawn")),
    );
  return html("table", {}, rows);
}

/** @param {TeamRequest} request */
function requestCard({ time, request, requester, candidates, chosen, believed, terms, missing }) {
  const outcome = believed?.replace("-", " ") ?? (terms ? "at work" : "forming");
  const heading = html(
    "header",
    {},
    html("span", {}, html("b", {}, request), ` for ${requester}, ${formatSeconds(time)}`),
    html("span", { class: OUTCOME_CLASSES[outcome] ?? "faint" }, outcome),
  );
  return html(
    "section",
    { class: "card" },
    heading,
    terms && faintText(`Joined: ${terms.members.map((member) => member.agent).join(", ")}`),
    missing.length > 0 && faintText(`Nobody free supplies ${missing.join(", ")}.`),
    candidates.slice(0, CANDIDATES_SHOWN).map((team) => candidateRow(team, team.expression === chosen)),
  );
}

/**
 * @param {Candidate} team
 * @param {boolean} isChosen
 */
function candidateRow(team, isChosen) {
  const figures = html(
    "span",
    { class: "number", title: "The chance that it is accepted" },
    meter(team.accept),
    percent(team.accept),
    html("div", { class: "faint" }, isChosen && "chosen, ", `cost ${team.cost}`),
  );
  return html("div", { class: isChosen ? "candidate chosen" : "candidate" }, teamTree(team), figures);
}

/**
 * Draws a team as an AND of ORs, with its root at the left. A gate with only one input is left out.
 * @param {Candidate} team
 */
function teamTree({ slots, roles, expression }) {
  const height = slots.flat().length * TREE.rowHeight;
  const hasAnd = slots.length > 1;
  const parts = [];
  if (hasAnd) parts.push(svg("text", { x: 0, y: height / 2, class: "gate" }, "AND"));
  let top = 0;
  for (const [slotIndex, names] of slots.entries()) {
    const hasOr = names.length > 1;
    const middle = top + (names.length * TREE.rowHeight) / 2;
    if (hasAnd) parts.push(branch(TREE.andRight, height / 2, (hasOr ? TREE.orLeft : TREE.leafLeft) - TREE.gap, middle));
    if (hasOr) parts.push(svg("text", { x: TREE.orLeft, y: middle, class: "gate" }, "OR"));
    for (const [index, name] of names.entries()) {
      const y = top + (index + 0.5) * TREE.rowHeight;
      if (hasOr) parts.push(branch(TREE.orRight, middle, TREE.leafLeft - TREE.gap, y));
      parts.push(svg("text", { x: TREE.leafLeft, y, class: "leaf" }, `${name} · ${roles[slotIndex][index]}`));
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
 * For each provider, the share of invitations that it accepted, and the share of its teams that the mediator believes
 * went well.
 * @param {TeamRequest[]} requests
 * @param {number} tick
 */
function learningTable(requests, tick) {
  /** @type {Map<string, Trial[]>} */
  const acceptances = new Map();
  /** @type {Map<string, Trial[]>} */
  const outcomes = new Map();
  for (const { time, invitations } of requests) {
    for (const { agent, answer, went_well: wentWell } of invitations) {
      listIn(acceptances, agent).push({ time, isSuccess: answer === "accepted" });
      if (wentWell !== undefined) listIn(outcomes, agent).push({ time, isSuccess: wentWell });
    }
  }
  if (acceptances.size === 0) return faintText("Nothing yet.");
  const names = [...acceptances.keys()].sort((a, b) => a.localeCompare(b)).slice(0, PROVIDERS_SHOWN);
  const rows = names.map((name) =>
    html(
      "tr",
      {},
      html("td", {}, name),
      successRateCell(listIn(acceptances, name), tick),
      successRateCell(listIn(outcomes, name), tick),
    ),
  );
  const headings = ["Accepts", "Does well"].map((heading) => html("th", { class: "number" }, heading));
  return html("table", {}, html("tr", {}, html("th"), headings), rows);
}

/**
 * A sparkline of the success rate after each trial, by Laplace's rule of succession, and the latest rate.
 * @param {Trial[]} trials
 * @param {number} tick The time at the sparkline's right edge.
 */
function successRateCell(trials, tick) {
  const { width, height } = SPARKLINE;
  let path = `M0 ${height / 2}`;
  let successes = 0;
  let rate = null;
  for (const [index, { time, isSuccess }] of trials.entries()) {
    if (isSuccess) successes++;
    const trialCount = index + 1;
    rate = (successes + 1) / (trialCount + 2);
    const x = (width * TICKS_PER_SECOND * time) / tick;
    path += `H${x.toFixed(0)}V${(height - height * rate).toFixed(1)}`;
  }
  const sparkline = svg("svg", { class: "spark", width, height }, svg("path", { d: `${path}H${width}` }));
  return html("td", { class: "number" }, sparkline, percent(rate));
}
