// One agent: what it is doing and why, what it sees against what it believes, its team and its messages.

import { clock, html, meter, nothing, offer, part, percent, show } from "./dom.js";
import { ROUTINE } from "./messages-panel.js";
import { countUpTo } from "./store.js";

/** @import {Store} from "./store.js" */
/** @import {Notion, Scene} from "./types.js" */

const MESSAGES_SHOWN = 12;
/** A belief is wrong if its place is further out than this. */
const NEAR_ENOUGH_METRES = 6;

/**
 * @param {Store} store
 * @param {number} tick
 * @param {Scene} scene
 * @param {string | null} name
 */
export function drawAgent(store, tick, scene, name) {
  const list = part("agent-name", HTMLSelectElement);
  const names = [...new Set([...store.names(tick).slice(0, 500), ...(name ? [name] : [])])];
  offer(list, [["", "Choose an agent"], ...names.map((own) => /** @type {[string, string]} */ ([own, own]))]);
  if (list.value !== (name ?? "")) list.value = name ?? "";
  if (!name) return show(part("agent-details"), nothing("Click a body on the map, or choose any agent here."));

  const [, , doing = "", options = [], beliefs = [], sights = []] = store.thoughtsAt(name, tick) ?? [];
  const [agent, body] = [store.agents.get(name), scene.bodies.find((own) => own.name === name)];
  const facts = [agent?.role, body?.side, body && (body.health > 0 ? `${percent(body.health)} health` : "dead")];
  const teams = store
    .teams(tick)
    .filter((team) => team.terms.members.some((/** @type {any} */ member) => member.agent === name));
  const best = Math.max(100, ...options.map(([, worth]) => worth));
  const mail = store.mail
    .slice(
      0,
      countUpTo(store.mail, tick, (own) => own[0]),
    )
    .slice(-3000)
    .filter(([, from, to]) => from === name || to.includes(name));
  const latest = ROUTINE.map((kind) => mail.findLast((own) => own[3] === kind));
  const notable = mail.filter((own) => !ROUTINE.includes(own[3]) || latest.includes(own));
  show(
    part("agent-details"),
    html("p", { class: "faint" }, facts.filter(Boolean).join(" · ")),
    html("h2", {}, "Doing"),
    doing ? html("p", { id: "doing" }, doing) : nothing("It gives no account of itself."),
    teams.map((team) =>
      html(
        "p",
        {},
        `In a team for ${team.request}: `,
        team.terms.members.map((/** @type {any} */ member) => `${member.agent} as ${member.role}`).join(", "),
      ),
    ),
    options.length > 0 && html("h2", {}, "Why: how good each option looks"),
    options.length > 0 &&
      html(
        "table",
        {},
        [...options]
          .sort((a, b) => b[1] - a[1])
          .map(([what, worth]) =>
            html(
              "tr",
              { class: `${doing},`.startsWith(`${what},`) ? "chosen" : undefined },
              html("td", {}, what),
              html("td", { class: "number" }, meter(worth / best), (worth / 100).toFixed(2)),
            ),
          ),
      ),
    html("h2", {}, "Sees, believes, and the truth"),
    comparison(sights, beliefs, scene),
    html("h2", {}, "Messages"),
    mail.length === 0
      ? nothing("None yet.")
      : html(
          "table",
          {},
          notable
            .slice(-MESSAGES_SHOWN)
            .reverse()
            .map(([when, from, to, kind, text]) =>
              html(
                "tr",
                { title: text ?? undefined },
                html("td", { class: "faint" }, clock(when)),
                html("td", {}, kind),
                html("td", {}, from === name ? `to ${to.join(", ")}` : `from ${from}`),
              ),
            ),
        ),
  );
}

/**
 * @param {Notion[]} sights
 * @param {Notion[]} beliefs
 * @param {Scene} scene
 */
function comparison(sights, beliefs, scene) {
  const rows = beliefs.map(([about, state, place, age]) => {
    const truth = scene.things.find((thing) => thing.id === about);
    const gap = truth && place ? Math.hypot(truth.x - place[0] - 0.5, truth.y - place[1] - 0.5) : 0;
    const isRight =
      !truth || (state === "missing" ? truth.state !== "home" : state === truth.state && gap <= NEAR_ENOUGH_METRES);
    return html(
      "tr",
      {},
      html("td", {}, about),
      html("td", {}, truth && (sights.find(([seen]) => seen === about)?.[1] ?? "–")),
      html("td", {}, state, Boolean(age) && html("span", { class: "faint" }, ` ${age} s ago`)),
      html(
        "td",
        { class: isRight ? undefined : "missed" },
        truth?.state,
        gap > NEAR_ENOUGH_METRES && `, ${Math.round(gap)} m off`,
      ),
    );
  });
  const others = sights
    .filter(([seen]) => !beliefs.some(([about]) => about === seen))
    .map(([seen, state]) => (seen === "?" ? `somebody ${state}` : seen));
  return html(
    "div",
    {},
    rows.length > 0 &&
      html(
        "table",
        {},
        html(
          "tr",
          {},
          ["", "Sees", "Believes", "Truth"].map((heading) => html("th", {}, heading)),
        ),
        rows,
      ),
    nothing(others.length ? `In sight: ${others.join(", ")}.` : `Nothing ${rows.length ? "else " : ""}is in sight.`),
  );
}
