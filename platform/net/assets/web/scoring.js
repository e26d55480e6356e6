// Scoring claims against events, by the rules of docs/records.md, so that it can be shown for any moment.

import { countUpTo, listIn } from "./store.js";

/** @import {Claim} from "./types.js" */

const WINDOW_MS = 30000;

/** @param {Claim} claim */
const milliseconds = (claim) => Math.round(claim.at * 1000);

/**
 * @param {Claim[]} events Key events, in order.
 * @param {Claim[]} claims Claims of key events.
 * @param {number} since The tick before which events have been forgotten.
 */
function score(events, claims, since) {
  /** @type {Map<string, Claim[]>} */
  const series = new Map();
  for (const event of events) listIn(series, `${event.kind} ${event.subject}`).push(event);
  /** @type {Map<Claim, Claim[]>} Each event's claims. */
  const matches = new Map(events.map((event) => [event, []]));
  /** @type {Claim[]} */
  const falsehoods = [];
  for (const claim of [...claims].sort(
    (a, b) => milliseconds(a) - milliseconds(b) || Number(!a.player) - Number(!b.player),
  )) {
    const alike = series.get(`${claim.kind} ${claim.subject}`) ?? [];
    const [first, end] = [WINDOW_MS + 1, 0].map((age) => countUpTo(alike, milliseconds(claim) - age, milliseconds));
    const open = alike
      .slice(first, end)
      .filter((event) => !matches.get(event)?.some((other) => other.source === claim.source));
    const event = open.findLast((own) => own.player === claim.player) ?? open.at(-1);
    if (event) matches.get(event)?.push(claim);
    else if (since === 0 || milliseconds(claim) > 100 * since + WINDOW_MS) falsehoods.push(claim);
  }
  /** @param {Claim} event */
  const credit = (event) =>
    Math.max(
      0,
      ...(matches.get(event) ?? []).map((claim) => (claim.withdrawn ? 0 : claim.player === event.player ? 1 : 0.5)),
    );
  const total = events.reduce((sum, event) => sum + credit(event), 0);
  const [coverage, net] = [total, total - falsehoods.length].map((sum) => (events.length ? sum / events.length : null));
  return { matches, falsehoods, credit, coverage, net };
}

/**
 * The news as it stood at a tick.
 * @param {import("./store.js").Store} store
 * @param {number} tick
 */
export function newsAt(store, tick) {
  /** @param {Claim[]} claims */
  const key = (claims) => claims.filter((claim) => store.keyKinds.has(claim.kind));
  const [events, stories] = [key(store.claims("event", tick)), store.stories(tick)];
  return {
    events,
    stories,
    byReports: score(events, key(store.claims("report", tick)), store.since),
    byStories: score(events, key(stories), store.since),
  };
}

/** @typedef {ReturnType<typeof newsAt>} News */
