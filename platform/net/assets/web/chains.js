// Finds all that belongs with an event, a report, a story or a team, so that one thing can be followed through.
//
// An episode is the events from one that opens something to the one that ends it, such as a fire and its loss. Claims
// belong to it by the run's verdicts. A request names no event, so a team belongs to it by subject and time.

import { upTo } from "./ledger.js";
import { unique } from "./lists.js";

/** @import {Ledger} from "./ledger.js" */
/** @import {Claim, Happening, Item, Report, Story, Team} from "./types.js" */
/** @typedef {{events: Happening[], reports: Report[], stories: Story[], teams: Team[]}} Chain */

/** A story that is not scored rests on reports that say the same within this long before it. */
const REPORT_TO_STORY_TICKS = 600;

/** @type {(a: Item, b: Item) => number} */
const byTick = (a, b) => a.tick - b.tick;

/**
 * @param {Item} item
 * @param {Ledger} ledger
 * @returns {Chain}
 */
export function chainOf(item, ledger) {
  const roots = item.type === "team" ? causesOf(item, ledger) : [rootOf(item, ledger)];
  const events = unique(roots.flatMap((root) => (root.type === "event" ? root.episode : [])));
  const looseClaims = roots.flatMap((root) => (root.type === "event" ? [] : [root, ...reportsBehind(root, ledger)]));
  const teams = ledger.teams.filter(
    (team) =>
      team === item ||
      (roots.some((root) => root.subject === team.log.subject) &&
        causesOf(team, ledger).some((cause) => roots.includes(cause))),
  );
  const falseClaims = falseClaimsDuring(events, teams, ledger);
  const claims = unique([...events.flatMap((event) => event.claims), ...looseClaims, ...falseClaims]).sort(byTick);
  return {
    events: events.sort(byTick),
    reports: claims.filter((claim) => claim.type === "report"),
    stories: claims.filter((claim) => claim.type === "story"),
    teams,
  };
}

/**
 * The false claims about something that lasts, from its start until it and its teams have ended. They match no event,
 * but they may be why a team was called off or misjudged.
 * @param {Happening[]} events
 * @param {Team[]} teams
 * @param {Ledger} ledger
 */
function falseClaimsDuring(events, teams, ledger) {
  const first = events.find((event) => event.lasts);
  if (!first) return [];
  const last = first.episode[first.episode.length - 1];
  const endedAt = ledger.rulebook.leavesOpen(last.kind) ? Infinity : last.tick;
  const end = Math.max(endedAt, ...teams.map((team) => team.endedAt ?? 0));
  return [...ledger.reports, ...ledger.stories].filter(
    ({ verdict, subject, tick }) => verdict?.isFalse && subject === first.subject && tick >= first.tick && tick <= end,
  );
}

/**
 * The first event of an item's episode. A claim that is about no event stands for itself, or for the story that it led to.
 * @param {Happening | Claim} item
 * @param {Ledger} ledger
 * @returns {Happening | Claim}
 */
function rootOf(item, ledger) {
  if (item.type === "event") return item.episode[0];
  if (item.verdict?.event) return item.verdict.event.episode[0];
  if (item.type === "story") return item;
  return ledger.stories.find((story) => !story.verdict?.event && restsOn(story, item)) ?? item;
}

/**
 * @param {Story} story
 * @param {Report} report
 */
function restsOn(story, report) {
  const lastWorded = story.wordings.at(-1)?.tick ?? story.tick;
  const isInTime = report.tick <= lastWorded && report.tick >= story.tick - REPORT_TO_STORY_TICKS;
  const saysTheSame = report.kind === story.kind && report.subject === story.subject;
  return isInTime && saysTheSame && (story.reporters ?? []).includes(report.source);
}

/**
 * @param {Claim} claim
 * @param {Ledger} ledger
 */
function reportsBehind(claim, ledger) {
  return claim.type === "story" ? ledger.reports.filter((report) => restsOn(claim, report)) : [];
}

/**
 * What a team was about. That is what was open at its subject when it was asked for; or else what the latest story said
 * was open there; or else whatever happened to its subject while it lasted.
 * @param {Team} team
 * @param {Ledger} ledger
 * @returns {(Happening | Claim)[]}
 */
function causesOf({ tick, endedAt = Infinity, log: { subject } }, ledger) {
  if (!subject) return [];
  const { rulebook } = ledger;
  const standing = ledger.lastChange(subject, tick);
  if (standing?.lasts && rulebook.leavesOpen(standing.kind)) return [standing.episode[0]];
  // Only news that lasts can be acted on later. A flag that was taken is no reason for the next raid.
  const canLast = rulebook.hasIncidents || ledger.events.some((event) => event.lasts);
  const isAbout = (/** @type {Story} */ story) => story.subject === subject && rulebook.leavesOpen(story.kind);
  const story = canLast && upTo(ledger.stories, tick).findLast(isAbout);
  if (story && (story.verdict?.isFalse || story.verdict?.event?.lasts)) return [rootOf(story, ledger)];
  const during = upTo(ledger.events, endedAt).filter(
    (event) => event.tick >= tick && event.subject === subject && rulebook.isKey(event.kind),
  );
  return unique(during.map((event) => event.episode[0]));
}
