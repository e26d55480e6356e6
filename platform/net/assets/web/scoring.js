// Scores reports and stories against events by the rules of docs/records.md, so that the figures can be shown for any
// moment. Claims are matched greedily, in order of time.

import { countUpTo, listIn } from "./lists.js";
import { MS_PER_TICK } from "./units.js";

/** @import {Store} from "./store.js" */
/** @import {Claim} from "./types.js" */

/** A claim can match an event that happened at most this long before it was noticed. */
const WINDOW_MS = 30000;
/** The credit for a claim that names the wrong player, or none. */
const PARTIAL_CREDIT = 0.5;

/** @param {Claim} claim */
const milliseconds = (claim) => Math.round(claim.at * 1000);
/** @param {Claim} claim */
const topicOf = (claim) => `${claim.kind} ${claim.subject}`;

/**
 * Orders claims by time, and puts one that names a player before one that does not.
 * @param {Claim} a
 * @param {Claim} b
 */
function matchingOrder(a, b) {
  return milliseconds(a) - milliseconds(b) || Number(!a.player) - Number(!b.player);
}

/**
 * @param {Claim} claim
 * @param {Claim} event
 */
function creditFor(claim, event) {
  if (claim.withdrawn) return 0;
  return claim.player === event.player ? 1 : PARTIAL_CREDIT;
}

/**
 * @param {Claim[]} events Key events, in order.
 * @param {Claim[]} claims Claims of key events.
 * @param {number} since The tick before which events have been forgotten.
 */
function score(events, claims, since) {
  /** @type {Map<string, Claim[]>} */
  const eventsByTopic = new Map();
  for (const event of events) listIn(eventsByTopic, topicOf(event)).push(event);
  /** @type {Map<Claim, Claim[]>} Each event's claims. */
  const matches = new Map(events.map((event) => [event, []]));
  /** @param {Claim} event */
  const claimsOf = (event) => matches.get(event) ?? [];
  /** @type {Claim[]} */
  const falsehoods = [];

  for (const claim of claims.toSorted(matchingOrder)) {
    const onTopic = eventsByTopic.get(topicOf(claim)) ?? [];
    const start = countUpTo(onTopic, milliseconds(claim) - WINDOW_MS - 1, milliseconds);
    const end = countUpTo(onTopic, milliseconds(claim), milliseconds);
    // A source can be matched to an event only once.
    const candidates = onTopic
      .slice(start, end)
      .filter((event) => !claimsOf(event).some((other) => other.source === claim.source));
    const event = candidates.findLast((event) => event.player === claim.player) ?? candidates.at(-1);
    const mayBeOfForgottenEvent = since > 0 && milliseconds(claim) <= MS_PER_TICK * since + WINDOW_MS;
    if (event) claimsOf(event).push(claim);
    else if (!mayBeOfForgottenEvent) falsehoods.push(claim);
  }

  /** @param {Claim} event */
  const credit = (event) => Math.max(0, ...claimsOf(event).map((claim) => creditFor(claim, event)));
  const totalCredit = events.reduce((sum, event) => sum + credit(event), 0);
  const coverage = events.length > 0 ? totalCredit / events.length : null;
  return { claimsOf, falsehoods, credit, coverage };
}

/**
 * The news as it stood at a tick.
 * @param {Store} store
 * @param {number} tick
 */
export function newsAt(store, tick) {
  /** @param {Claim} claim */
  const isKey = (claim) => store.keyKinds.has(claim.kind);
  const events = store.claims("event", tick).filter(isKey);
  const reports = store.claims("report", tick).filter(isKey);
  const stories = store.stories(tick);
  return {
    events,
    stories,
    byReports: score(events, reports, store.since),
    byStories: score(events, stories.filter(isKey), store.since),
  };
}

/** @typedef {ReturnType<typeof newsAt>} News */
/** @typedef {ReturnType<typeof score>} Scoring */
