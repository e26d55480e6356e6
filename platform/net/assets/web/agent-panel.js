// The panel for one agent: what it is doing and why, what it sees and believes, its team and its messages.

import { byId, faintText, html, meter, namesAsOptions, percent, setChildren, setOptions } from "./dom.js";
import { unique } from "./lists.js";
import { ROUTINE_KINDS } from "./messages-panel.js";
import { formatTick } from "./units.js";

/** @import {Store} from "./store.js" */
/** @import {Mail, Member, Notion, Scene} from "./types.js" */

const AGENTS_LISTED = 500;
/** How many of the society's latest messages are searched for this agent's. */
const MESSAGES_SEARCHED = 3000;
const MESSAGES_SHOWN = 12;
/** A belief is wrong if its position is further than this from the truth. */
const TOLERANCE_METRES = 6;
/** An option's worth is sent in hundredths. */
const FULL_WORTH = 100;

/**
 * @param {Store} store
 * @param {number} tick
 * @param {Scene} scene
 * @param {string | null} name
 */
export function drawAgent(store, tick, scene, name) {
  updateAgentList(store, tick, name);
  if (!name) {
    setChildren(byId("agent-details"), faintText("Click a body on the map, or choose any agent here."));
    return;
  }
  const { doing, options, beliefs, sights } = store.thoughtsAt(name, tick);
  const teams = store.teams(tick).filter((team) => team.members.some((member) => member.agent === name));
  const mail = store.recentMail(tick, MESSAGES_SEARCHED).filter(([, from, to]) => from === name || to.includes(name));
  setChildren(
    byId("agent-details"),
    summary(store, scene, name),
    html("h2", {}, "Doing"),
    doing ? html("p", { id: "doing" }, doing) : faintText("It gives no account of itself."),
    teams.map(teamLine),
    optionsSection(options, doing),
    html("h2", {}, "Sees, believes, and the truth"),
    beliefsSection(sights, beliefs, scene),
    html("h2", {}, "Messages"),
    mailTable(mail, name),
  );
}

/**
 * @param {Store} store
 * @param {number} tick
 * @param {string | null} chosen
 */
function updateAgentList(store, tick, chosen) {
  const select = byId("agent-name", HTMLSelectElement);
  const names = store.names(tick).slice(0, AGENTS_LISTED);
  if (chosen) names.push(chosen);
  setOptions(select, [["", "Choose an agent"], ...namesAsOptions(unique(names))]);
  const value = chosen ?? "";
  if (select.value !== value) select.value = value;
}

/**
 * The agent's role, side and health.
 * @param {Store} store
 * @param {Scene} scene
 * @param {string} name
 */
function summary(store, scene, name) {
  const facts = [];
  const agent = store.agents.get(name);
  if (agent) facts.push(agent.role);
  const body = scene.bodies.find((body) => body.name === name);
  if (body) facts.push(body.side, body.health > 0 ? `${percent(body.health)} health` : "dead");
  return faintText(facts.join(" · "));
}

/** @param {{request: string, members: Member[]}} team */
function teamLine({ request, members }) {
  const roles = members.map((member) => `${member.agent} as ${member.role}`);
  return html("p", {}, `In a team for ${request}: `, roles.join(", "));
}

/**
 * @param {[option: string, worth: number][]} options
 * @param {string} doing It begins with the option that was chosen.
 */
function optionsSection(options, doing) {
  if (options.length === 0) return [];
  const topWorth = Math.max(FULL_WORTH, ...options.map(([, worth]) => worth));
  const rows = options
    .toSorted(([, a], [, b]) => b - a)
    .map(([option, worth]) => {
      const isChosen = doing === option || doing.startsWith(`${option},`);
      const figure = html("td", { class: "number" }, meter(worth / topWorth), (worth / FULL_WORTH).toFixed(2));
      return html("tr", { class: isChosen && "chosen" }, html("td", {}, option), figure);
    });
  return [html("h2", {}, "Why: how good each option looks"), html("table", {}, rows)];
}

/**
 * @param {Notion[]} sights
 * @param {Notion[]} beliefs
 * @param {Scene} scene
 */
function beliefsSection(sights, beliefs, scene) {
  const section = html("div");
  if (beliefs.length > 0) {
    const headings = ["", "Sees", "Believes", "Truth"].map((heading) => html("th", {}, heading));
    const rows = beliefs.map((belief) => beliefRow(belief, sights, scene));
    section.append(html("table", {}, html("tr", {}, headings), rows));
  }
  const otherSights = sights
    .filter(([seen]) => !beliefs.some(([about]) => about === seen))
    .map(([seen, state]) => (seen === "?" ? `somebody ${state}` : seen));
  const noneText = beliefs.length > 0 ? "Nothing else is in sight." : "Nothing is in sight.";
  section.append(faintText(otherSights.length > 0 ? `In sight: ${otherSights.join(", ")}.` : noneText));
  return section;
}

/**
 * @param {Notion} belief
 * @param {Notion[]} sights
 * @param {Scene} scene
 */
function beliefRow([about, state, cell, age], sights, scene) {
  const truth = scene.things.find((thing) => thing.id === about);
  const [, seenState = "–"] = sights.find(([seen]) => seen === about) ?? [];
  const errorMetres = truth && cell ? Math.hypot(truth.x - cell[0] - 0.5, truth.y - cell[1] - 0.5) : 0;
  const isMisplaced = errorMetres > TOLERANCE_METRES;
  let isWrong = false;
  if (truth) isWrong = state === "missing" ? truth.state === "home" : state !== truth.state || isMisplaced;
  return html(
    "tr",
    {},
    html("td", {}, about),
    html("td", {}, truth && seenState),
    html("td", {}, state, Boolean(age) && html("span", { class: "faint" }, ` ${age} s ago`)),
    html("td", { class: isWrong && "missed" }, truth?.state, isMisplaced && `, ${Math.round(errorMetres)} m off`),
  );
}

/**
 * The latest messages, newest first. Of each routine kind, only the last is shown.
 * @param {Mail[]} mail
 * @param {string} name
 */
function mailTable(mail, name) {
  if (mail.length === 0) return faintText("None yet.");
  /** @param {Mail} message */
  const kindOf = ([, , , kind]) => kind;
  const lastRoutine = ROUTINE_KINDS.map((kind) => mail.findLast((message) => kindOf(message) === kind));
  const notable = mail.filter((message) => !ROUTINE_KINDS.includes(kindOf(message)) || lastRoutine.includes(message));
  const rows = notable
    .slice(-MESSAGES_SHOWN)
    .map(([tick, from, to, kind, body]) =>
      html(
        "tr",
        { title: body ?? undefined },
        html("td", { class: "faint" }, formatTick(tick)),
        html("td", {}, kind),
        html("td", {}, from === name ? `to ${to.join(", ")}` : `from ${from}`),
      ),
    );
  return html("table", {}, rows.reverse());
}
