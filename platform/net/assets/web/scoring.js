// Scores reports and stories against events by the rules of docs/records.md, so that the figures can be shown for any
// moment. Claims are matched greedily, in order of time.

import { countUpTo, listIn } from "./lists.js";
import { MS_PER_TICK } from "./units.js";

/** @import {Store} from "./store.js" */
/** @import {Claim} from "./types.js" */

/** A claim can match an event until this long after it happened, or for a lasting one, after its state ended. */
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
function hasRightPlayer(claim, event) {
  return claim.player === event.player || (event.players ?? []).some((player) => player === claim.player);
}

/**
 * @param {Claim} claim
 * @param {Claim} event
 */
function creditFor(claim, event) {
  if (claim.withdrawn) return 0;
  return hasRightPlayer(claim, event) ? 1 : PARTIAL_CREDIT;
}

/** How long events stay true: a lasting one until the next lasting one of its subject, and any other for an instant. */
class States {
  /** @param {Claim[]} events In order. */
  constructor(events) {
    /** @type {Map<string, Claim[]>} */
    this.bySubject = new Map();
    /** @type {Map<Claim, number>} */
    this.ends = new Map();
    /** @type {Set<string>} */
    this.lastingKinds = new Set();
    for (const event of events.filter((event) => event.lasts)) {
      const earlier = listIn(this.bySubject, event.subject);
      const previous = earlier.at(-1);
      if (previous) this.ends.set(previous, milliseconds(event));
      this.ends.set(event, Infinity);
      this.lastingKinds.add(event.kind);
      earlier.push(event);
    }
  }

  /**
   * When an event stopped being how things stood, in milliseconds.
   * @param {Claim} event
   */
  end(event) {
    return this.ends.get(event) ?? milliseconds(event);
  }

  /**
   * The latest time until which a forgotten event that a claim is about could have stayed true.
   * @param {Claim} claim
   * @param {number} forgottenUntil In milliseconds.
   */
  forgottenEnd(claim, forgottenUntil) {
    if (!this.lastingKinds.has(claim.kind)) return forgottenUntil;
    const first = this.bySubject.get(claim.subject)?.[0];
    return first ? milliseconds(first) : Infinity;
  }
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
  const states = new States(events);

  for (const claim of claims.toSorted(matchingOrder)) {
    const onTopic = eventsByTopic.get(topicOf(claim)) ?? [];
    const windowStart = milliseconds(claim) - WINDOW_MS;
    const start = countUpTo(onTopic, windowStart - 1, (event) => states.end(event));
    const end = countUpTo(onTopic, milliseconds(claim), milliseconds);
    // A source can be matched to an event only once.
    const candidates = onTopic
      .slice(start, end)
      .filter((event) => !claimsOf(event).some((other) => other.source === claim.source));
    const event = candidates.findLast((event) => hasRightPlayer(claim, event)) ?? candidates.at(-1);
    const mayBeOfForgottenEvent = since > 0 && windowStart <= states.forgottenEnd(claim, MS_PER_TICK * since);
    if (event) claimsOf(event).push(claim);
    else if (!mayBeOfForgottenEvent) falsehoods.push(claim);
  }

  /** @param {Claim} event */
  const credit = (event) => Math.max(0, ...claimsOf(event).map((claim) => creditFor(claim, event)));
  const totalCredit = events.reduce((sum, event) => sum + credit(event), 0);
  const coverage = events.length > 0 ? totalCredit / events.length : null;
  /** @param {Claim} event */
  const stillStands = (event) => states.end(event) === Infinity;
  return { claimsOf, falsehoods, credit, coverage, stillStands };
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
