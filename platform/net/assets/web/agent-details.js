// The account of one agent: what it is doing and why, what it sees and believes, its teams and its messages.

import { faintText, html, meter, percent } from "./dom.js";
import { isAtWork, upTo } from "./ledger.js";
import { section, selectLink, step } from "./links.js";
import { countUpTo } from "./lists.js";
import { ROUTINE_KINDS } from "./messages-panel.js";
import { inWords } from "./rulebook.js";
import { tickOf } from "./store.js";
import { outcomeCell, outcomeOf, teamTitle } from "./teams-panel.js";

/** @import {Child} from "./dom.js" */
/** @import {Store} from "./store.js" */
/** @import {Mail, Moment, Notion, Scene} from "./types.js" */

/** The panels of teams and messages have the rest. */
const TEAMS_SHOWN = 5;
const MESSAGES_SHOWN = 10;
/** A belief is wrong if its position is further than this from the truth. */
const TOLERANCE_METRES = 6;
/** An option's worth is sent in hundredths. */
const FULL_WORTH = 100;

/**
 * @param {string} name
 * @param {Moment} moment
 * @returns {(Child | Child[])[]}
 */
export function agentDetails(name, moment) {
  const { store, tick, scene } = moment;
  const { doing, options, beliefs, sights } = store.thoughtsAt(name, tick);
  const hasBody = scene.bodies.some((body) => body.name === name);
  const seeing = [html("h2", {}, "Sees, believes, and the truth"), beliefsSection(sights, beliefs, scene)];
  const silence =
    store.thoughts.size > 0 ? "It gives no account of itself." : "Agents are not asked in a society this large.";
  return [
    summary(store, scene, name),
    html("h2", {}, "Doing"),
    doing ? html("p", { id: "doing" }, doing) : faintText(silence),
    optionsSection(options, doing),
    store.thoughts.size > 0 && (hasBody || beliefs.length > 0) && html("div", {}, seeing),
    section("Its latest teams", teamSteps(name, moment)),
    section("Its latest messages", messageSteps(name, moment), "None up to this moment."),
  ];
}

/**
 * The agent's role, group, side and health, and what it can supply.
 * @param {Store} store
 * @param {Scene} scene
 * @param {string} name
 */
function summary({ cast, header }, scene, name) {
  const agent = cast.agents.get(name);
  const body = scene.bodies.find((body) => body.name === name);
  const concepts = cast.conceptsOf(name).map(inWords);
  const facts = [
    agent?.role,
    agent && agent.group !== name && `group ${agent.group}`,
    cast.hasRivals() && `side ${body?.side ?? agent?.side}`,
    body && header.armed !== false && (body.health > 0 ? `${percent(body.health)} health` : "dead"),
    concepts.length > 0 && `supplies ${concepts.join(", ")}`,
  ];
  return faintText(facts.filter(Boolean).join(" · "));
}

/**
 * @param {string} name
 * @param {Moment} moment
 */
function teamSteps(name, { store, tick }) {
  const teams = upTo(store.ledger.teams, tick).filter(({ log }) => log.invitations.some(({ agent }) => agent === name));
  return teams
    .slice(-TEAMS_SHOWN)
    .reverse()
    .map((team) => {
      const { role, answer } = team.log.invitations.findLast(({ agent }) => agent === name) ?? { role: "", answer: "" };
      const ending = isAtWork(team, tick) ? "at work" : outcomeOf(team, store);
      const tag = outcomeCell(answer === "accepted" ? ending : answer, "tag");
      return step(team.tick, tick, selectLink(team.id, teamTitle(team, store)), ` as ${inWords(role)} `, tag);
    });
}

/**
 * @param {[option: string, worth: number][]} options
 * @param {string} doing It begins with the option that was chosen.
 */
function optionsSection(options, doing) {
  if (options.length === 0) return [];
  const topWorth = Math.max(FULL_WORTH, ...options.map(([, worth]) => worth));
  const sorted = options.toSorted(([, a], [, b]) => b - a);
  // Options may share a name, as two pick-ups of one kind do. The best of them is the one that was taken.
  const chosen = sorted.findIndex(([option]) => doing === option || doing.startsWith(`${option},`));
  const rows = sorted.map(([option, worth], index) => {
    const isChosen = index === chosen;
    const figure = html("td", { class: "number" }, meter(worth / topWorth), (worth / FULL_WORTH).toFixed(2));
    return html("tr", { class: isChosen && "chosen" }, html("td", {}, option), figure);
  });
  return [html("h2", {}, "Why: how good each option looks"), html("table", { id: "options" }, rows)];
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
 * The agent's latest messages, newest first, however long ago they were. Of each routine kind, only the last is shown.
 * @param {string} name
 * @param {Moment} moment
 */
function messageSteps(name, { store, tick }) {
  /** @type {Mail[]} */
  const found = [];
  for (let index = countUpTo(store.mail, tick, tickOf) - 1; index >= 0 && found.length < MESSAGES_SHOWN; index--) {
    const [, from, to, kind] = store.mail[index];
    if (from !== name && !to.includes(name)) continue;
    const isRepeat = ROUTINE_KINDS.includes(kind) && found.some((message) => message[3] === kind);
    if (!isRepeat) found.push(store.mail[index]);
  }
  return found.map((message) => {
    const [sentAt, from, to, kind] = message;
    const who = from === name ? ` to ${to.join(", ")}` : ` from ${from}`;
    return step(sentAt, tick, selectLink(store.idOfMessage(message), kind), who);
  });
}
