// The account of whatever is selected: an agent, a message, or the whole chain of an event, a claim or a team.

import { agentDetails } from "./agent-details.js";
import { chainOf } from "./chains.js";
import { byId, faintText, html, percent, setChildren } from "./dom.js";
import { agentLink, agentLinks, section, selectLink, step } from "./links.js";
import { claimVerdict } from "./newsroom-panel.js";
import { inWords } from "./rulebook.js";
import { needsInWords } from "./situation.js";
import { teamDetails } from "./team-details.js";
import { outcomeCell, outcomeOf, teamNumber, teamTitle } from "./teams-panel.js";
import { TICKS_PER_SECOND, formatSeconds, formatTick } from "./units.js";

/** @import {Chain} from "./chains.js" */
/** @import {Child} from "./dom.js" */
/** @import {Claim, Happening, Item, Mail, Moment, Story, Team} from "./types.js" */

export class Details {
  constructor() {
    /** @type {{item?: Item, version?: number, chain?: Chain}} The last chain, since finding one takes a while. */
    this.cached = {};
    this.selection = "";
  }

  /** @param {Moment} moment */
  draw(moment) {
    const { store, selection, item, agent, message } = moment;
    byId("details").hidden = !selection;
    if (!selection) return;
    let title = "Not found";
    /** @type {(Child | Child[])[]} */
    let body = [faintText("This run has no such thing, or this page does not have it yet.")];
    if (agent) {
      title = agent;
      body = agentDetails(agent, moment);
    } else if (message) {
      title = message[3];
      body = messageDetails(message);
    } else if (item) {
      if (this.cached.item !== item || this.cached.version !== store.version || !this.cached.chain) {
        this.cached = { item, version: store.version, chain: chainOf(item, store.ledger) };
      }
      title = item.type === "team" ? teamTitle(item, store) : store.rulebook.describe(item);
      body = chainDetails(item, /** @type {Chain} */ (this.cached.chain), moment);
    }
    setChildren(byId("details-title"), title);
    setChildren(byId("details-body"), ...body);
    if (selection !== this.selection) byId("details-body").scrollTop = 0;
    this.selection = selection;
  }
}

/** @param {Mail} message */
function messageDetails([tick, from, to, , body]) {
  const sent = html("p", {}, `At ${formatTick(tick)}, from `, agentLink(from), " to ", agentLinks(to), ".");
  if (body === null)
    return [sent, faintText("Its body was not kept. The replay of a run with --trace has every body.")];
  return [sent, html("pre", {}, JSON.stringify(JSON.parse(body), null, 1))];
}

/**
 * From what happened, through who saw it and what was published, to who was sent and how it ended.
 * @param {Item} item
 * @param {Chain} chain
 * @param {Moment} moment
 */
function chainDetails(item, { events, reports, stories, teams }, moment) {
  const { store } = moment;
  const isScored = events.some((event) => store.rulebook.isKey(event.kind));
  const isFalse = [...reports, ...stories].some((claim) => claim.verdict?.isFalse);
  const hasNews = store.hasNews() && (isScored || reports.length + stories.length > 0);
  const happened = events.map((event) => eventStep(event, moment));
  const news = [
    section("What happened", happened, isFalse ? "Nothing of the kind. The claim is false." : undefined),
    hasNews &&
      section(
        "Who saw it",
        reports.map((report) => claimStep(report, moment)),
        "Nobody reported it.",
      ),
    hasNews &&
      section(
        "What was published",
        stories.flatMap((story) => storySteps(story, moment)),
        "No story told it.",
      ),
  ];
  const team = item.type === "team" ? item : mainTeam(teams);
  const others = teams.filter((other) => other !== team).map((other) => otherTeamStep(other, moment));
  const expectsTeam = store.hasTeams() && events.some((event) => event.lasts);
  const staffing = team
    ? teamDetails(team, moment)
    : [expectsTeam && section("Who was asked", [], "No team was asked for.")];
  return [
    ...(item.type === "team" ? [...staffing, ...news] : [...news, ...staffing]),
    section("Other requests for it", others),
  ];
}

/**
 * The team that tells the most: one that succeeded, or else the last that formed, or else the first request.
 * @param {Team[]} teams
 */
function mainTeam(teams) {
  const formed = teams.filter((team) => team.formedAt !== undefined);
  return formed.find((team) => team.outcome === "succeeded") ?? formed.at(-1) ?? teams.at(0);
}

/**
 * @param {Happening} event
 * @param {Moment} moment
 */
function eventStep(event, { store, tick, item }) {
  const { data, players, player } = event;
  const doers = players?.length ? players : [player ?? []].flat();
  const needs = store.header.needs?.[event.kind];
  const seconds = Math.round((event.tick - event.episode[0].tick) / TICKS_PER_SECOND);
  const notes = [
    typeof data?.text === "string" && data.text,
    needs && `It needs ${needsInWords(needs)}.`,
    needs && typeof data?.until === "number" && `Its time runs out at ${formatSeconds(data.until)}.`,
    data?.cause === "time" && "Its time ran out.",
    Array.isArray(data?.crew) && `The work of ${data.crew.join(" and ")} failed.`,
    event !== event.episode[0] && `That is ${seconds} s after it began.`,
  ];
  const what = html(event === item ? "mark" : "span", {}, store.rulebook.describe(event));
  const note = html("div", { class: "faint" }, notes.filter(Boolean).join(" "));
  return step(event.tick, tick, what, doers.length > 0 && [", by ", ...agentLinks(doers)], note);
}

/** @param {Claim} claim */
function verdictTag(claim) {
  const { text, tone } = claimVerdict(claim);
  return text && html("span", { class: `tag ${tone}` }, text);
}

/**
 * @param {Claim} report
 * @param {Moment} moment
 */
function claimStep(report, { store, tick, item }) {
  const said = store.rulebook.nameOfKind(report.kind) + (report.player ? `, by ${report.player}` : "");
  const words = html(report === item ? "mark" : "span", {}, said);
  return step(report.tick, tick, agentLink(report.source), ": ", words, " ", verdictTag(report));
}

/**
 * A story's first wording, and each later one that says something else.
 * @param {Story} story
 * @param {Moment} moment
 */
function storySteps(story, { tick, item }) {
  const wordings = story.wordings.filter((wording, index) => {
    const earlier = story.wordings[index - 1];
    return (
      wording.kind !== earlier?.kind || wording.player !== earlier.player || wording.withdrawn !== earlier.withdrawn
    );
  });
  return wordings.map((wording, index) => {
    const { text, withdrawn, confidence, status } = wording;
    const words = html(story === item ? "mark" : "span", {}, withdrawn ? html("s", {}, text) : text);
    const notes = [
      story.source,
      withdrawn ? "withdrawn" : status,
      confidence !== undefined && `${percent(confidence)} sure`,
    ];
    const isLast = index === wordings.length - 1;
    const note = html("div", { class: "faint" }, notes.filter(Boolean).join(" · "), " ", isLast && verdictTag(story));
    return step(wording.tick, tick, words, note);
  });
}

/**
 * @param {Team} team
 * @param {Moment} moment
 */
function otherTeamStep(team, { store, tick }) {
  const members = team.log.terms?.members.map((member) => member.agent).join(", ");
  const name = selectLink(team.id, `${inWords(team.log.request)} ${teamNumber(team, store)}`);
  return step(team.tick, tick, name, members && `: ${members}`, " ", outcomeCell(outcomeOf(team, store), "tag"));
}
