// What is open at a moment, such as a fire or a flag that is carried, beside what an editor believes of it.
//
// An editor's belief about a subject is its latest story about it that it has not withdrawn.

import { lastUpTo, upTo } from "./ledger.js";
import { inWords } from "./rulebook.js";
import { TICKS_PER_SECOND } from "./units.js";

/** @import {Store} from "./store.js" */
/** @import {Happening, Story, Team, Wording} from "./types.js" */
/**
 * @typedef {object} Matter
 * @property {string} id What a click on it selects.
 * @property {string} subject
 * @property {Happening} [event] The event that left it open, if it really is.
 * @property {Wording} [belief] The story that the editor goes by.
 * @property {boolean} isBelievedOpen
 * @property {boolean} isBeliefRight
 * @property {number} [secondsLeft] Until an incident is lost.
 * @property {number} [shareLeft] That as a share of its whole life.
 * @property {Team[]} teams The teams that have been sent to it.
 */

/**
 * The subjects that are open, or that the editor believes to be. The most urgent is first.
 * @param {Store} store
 * @param {number} tick
 * @param {string | null | undefined} editor
 * @returns {Matter[]}
 */
export function situationAt(store, tick, editor) {
  const { ledger, rulebook } = store;
  // A new phase, such as a round, resets everything without an event.
  const since = TICKS_PER_SECOND * (store.boardAt(tick).phase?.since ?? 0);
  const hasRounds = !ledger.events.some((event) => event.lasts);
  const beliefs = beliefsAt(store, tick, editor);
  // Only what lasts has teams sent to it. Those about a flag are both its raiders and its guards.
  const teams = hasRounds && !rulebook.hasIncidents ? [] : ledger.teamsAtWork(tick);
  /** @type {Matter[]} */
  const matters = [];
  for (const subject of new Set([...ledger.changes.keys(), ...beliefs.keys()])) {
    const change = ledger.lastChange(subject, tick);
    const event = change && ledger.isOpenAt(change, tick) ? change : undefined;
    const told = beliefs.get(subject);
    const isForgotten = hasRounds && told && !event && told.story.tick < since;
    const belief = isForgotten ? undefined : told?.wording;
    const isBelievedOpen = Boolean(belief && rulebook.leavesOpen(belief.kind));
    const id = event?.id ?? (isBelievedOpen ? told?.story.id : undefined);
    if (!id) continue;
    const stateOf = (/** @type {{kind: string} | undefined} */ item) => rulebook.changeOf(item?.kind ?? "")?.after;
    matters.push({
      id,
      subject,
      event,
      belief,
      isBelievedOpen,
      isBeliefRight: stateOf(event) === stateOf(belief),
      ...(event && timeLeft(event, tick)),
      teams: teams.filter((team) => team.log.subject === subject),
    });
  }
  const urgency = (/** @type {Matter} */ { event, secondsLeft }) => (event ? (secondsLeft ?? 0) : Number.MAX_VALUE);
  return matters.sort((a, b) => urgency(a) - urgency(b));
}

/**
 * @param {Happening} event
 * @param {number} tick
 */
function timeLeft(event, tick) {
  const until = event.data?.until;
  if (typeof until !== "number") return {};
  const secondsLeft = Math.max(0, until - tick / TICKS_PER_SECOND);
  return { secondsLeft, shareLeft: secondsLeft / (until - event.tick / TICKS_PER_SECOND) };
}

/**
 * @param {Store} store
 * @param {number} tick
 * @param {string | null | undefined} editor
 */
function beliefsAt({ ledger, rulebook }, tick, editor) {
  /** @type {Map<string, {story: Story, wording: Wording}>} By subject. */
  const beliefs = new Map();
  for (const story of upTo(ledger.stories, tick)) {
    const wording = story.source === editor && lastUpTo(story.wordings, tick);
    if (!wording || wording.withdrawn || !rulebook.changeOf(wording.kind)) continue;
    const earlier = beliefs.get(wording.subject);
    if ((wording.at ?? Infinity) >= (earlier?.wording.at ?? 0)) beliefs.set(wording.subject, { story, wording });
  }
  return beliefs;
}

/**
 * What an incident needs, such as "water, traffic control ×2".
 * @param {Record<string, number>} needs
 */
export function needsInWords(needs) {
  return Object.entries(needs)
    .map(([concept, count]) => inWords(concept) + (count > 1 ? ` ×${count}` : ""))
    .join(", ");
}
