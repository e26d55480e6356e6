// A mediator: who advertises what, the teams that it weighed for each request, and what it has learned.

import { clock, html, meter, nothing, offer, part, percent, show, svg } from "./dom.js";
import { listIn } from "./store.js";

/** @import {Store} from "./store.js" */

const REQUESTS_SHOWN = 6;
const PROVIDERS_SHOWN = 30;

/**
 * @param {Store} store
 * @param {number} tick
 */
export function drawMediator(store, tick) {
  const [list, all] = [part("mediator-name", HTMLSelectElement), store.requests(tick)];
  const mediators = [...store.agents.values()].filter((agent) => agent.offers.includes("mediator"));
  offer(
    list,
    mediators.map(({ name }) => [name, name]),
  );
  list.hidden = mediators.length < 2;
  const mediator = store.agents.get(list.value);
  if (!mediator) return show(part("mediator-details"), nothing("This society has no mediator."));
  const requests = all.filter((request) => request.source === mediator.name);
  const adverts = [...new Map(store.entries("advertise", tick).map(([, , from, body]) => [from, body]))].filter(
    ([name]) => mediator.side === "green" || store.agents.get(name)?.side === mediator.side,
  );
  show(
    part("mediator-details"),
    html("h2", {}, "Latest requests"),
    nothing(
      "Each team has the chance that it is accepted and does well. The mediator sometimes explores another than the best.",
    ),
    requests.length ? requests.slice(-REQUESTS_SHOWN).reverse().map(drawRequest) : nothing("None yet."),
    html("h2", {}, "What it has learned"),
    learning(requests, Math.max(tick, 1)),
    html("h2", {}, "Adverts"),
    html(
      "table",
      {},
      adverts
        .slice(0, PROVIDERS_SHOWN)
        .map(([name, { roles }]) =>
          html("tr", {}, html("td", {}, name), html("td", { class: "faint" }, roles.join(", ") || "withdrawn")),
        ),
    ),
  );
}

/** @param {any} request */
function drawRequest({ time, request, requester, candidates, chosen, believed, terms, missing }) {
  const outcome = believed?.replace("-", " ") ?? (terms ? "at work" : "forming");
  return html(
    "section",
    { class: "card" },
    html(
      "header",
      {},
      html("span", {}, html("b", {}, request), ` for ${requester}, ${clock(time * 10)}`),
      html("span", { class: { succeeded: "told", failed: "missed" }[String(outcome)] ?? "faint" }, outcome),
    ),
    terms && nothing(`Joined: ${terms.members.map((/** @type {any} */ member) => member.agent).join(", ")}`),
    missing.length > 0 && nothing(`Nobody free supplies ${missing.join(", ")}.`),
    candidates
      .slice(0, 3)
      .map((/** @type {any} */ team) =>
        html(
          "div",
          { class: team.expression === chosen ? "candidate chosen" : "candidate" },
          tree(team),
          html(
            "span",
            { class: "number", title: "The chance that it is accepted" },
            meter(team.accept),
            percent(team.accept),
            html("div", { class: "faint" }, team.expression === chosen && "chosen, ", `cost ${team.cost}`),
          ),
        ),
      ),
  );
}

/**
 * An AND of ORs, with its root at the left.
 * @param {{slots: string[][], roles: string[][], expression: string}} team
 */
function tree({ slots, roles, expression }) {
  const [line, leafX] = [17, 92];
  /** @type {(x: number, y: number, text: string, kind: string) => SVGElement} */
  const word = (x, y, text, kind) => svg("text", { x, y, class: kind }, text);
  /** @type {(x1: number, y1: number, x2: number, y2: number) => SVGElement} */
  const branch = (x1, y1, x2, y2) =>
    svg("path", { d: `M${x1} ${y1}C${(x1 + x2) / 2} ${y1} ${(x1 + x2) / 2} ${y2} ${x2} ${y2}` });
  const height = slots.flat().length * line;
  let row = 0;
  const parts = slots.flatMap((slot, number) => {
    const [top, isChoice] = [row * line, slot.length > 1];
    const middle = top + (slot.length * line) / 2;
    row += slot.length;
    return [
      slots.length > 1 && branch(29, height / 2, isChoice ? 48 : leafX - 3, middle),
      isChoice && word(51, middle, "OR", "gate"),
      ...slot.flatMap((name, place) => [
        isChoice && branch(71, middle, leafX - 3, top + (place + 0.5) * line),
        word(leafX, top + (place + 0.5) * line, `${name} · ${roles[number][place]}`, "leaf"),
      ]),
    ];
  });
  return svg(
    "svg",
    { class: "tree", height, role: "img", "aria-label": expression },
    slots.length > 1 && word(0, height / 2, "AND", "gate"),
    parts,
  );
}

/**
 * For each provider, the share of invitations that it took and the share of its teams that the mediator believes went
 * well, as they stood after each request.
 * @param {any[]} requests
 * @param {number} tick
 */
function learning(requests, tick) {
  /** @type {Map<string, {time: number, took: boolean, well?: boolean}[]>} */
  const histories = new Map();
  for (const { time, invitations } of requests) {
    for (const { agent, answer, went_well: well } of invitations)
      listIn(histories, agent).push({ time, took: answer === "accepted", well });
  }
  /** @param {{time: number, isGood: boolean}[]} trials */
  const curve = (trials) => {
    let good = 0;
    const shares = trials.map(({ isGood }, number) => ((good += Number(isGood)) + 1) / (number + 3));
    const steps = shares.map(
      (share, number) => `H${((700 * trials[number].time) / tick).toFixed(0)}V${(20 - 20 * share).toFixed(1)}`,
    );
    return html(
      "td",
      { class: "number" },
      svg("svg", { class: "spark", width: 70, height: 20 }, svg("path", { d: `M0 10${steps.join("")}H70` })),
      percent(shares.at(-1) ?? null),
    );
  };
  if (histories.size === 0) return nothing("Nothing yet.");
  const rows = [...histories]
    .sort(([a], [b]) => a.localeCompare(b))
    .slice(0, PROVIDERS_SHOWN)
    .map(([name, history]) =>
      html(
        "tr",
        {},
        html("td", {}, name),
        curve(history.map(({ time, took }) => ({ time, isGood: took }))),
        curve(history.flatMap(({ time, well }) => (well === undefined ? [] : [{ time, isGood: well }]))),
      ),
    );
  return html(
    "table",
    {},
    html(
      "tr",
      {},
      html("th"),
      html("th", { class: "number" }, "Accepts"),
      html("th", { class: "number" }, "Does well"),
    ),
    rows,
  );
}
