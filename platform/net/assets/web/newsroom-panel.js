// The truth beside what was reported and published, and a presenter who reads the news aloud.

import { clock, html, nothing, part, percent, show } from "./dom.js";

/** @import {Store} from "./store.js" */
/** @import {News} from "./scoring.js" */
/** @import {Claim} from "./types.js" */

const ROWS_SHOWN = 60;
/** An event is not called missed until the newsroom has had this long. */
export const GRACE_TICKS = 40;

/**
 * @param {Store} store
 * @param {number} tick
 * @param {News} news
 */
export function drawNewsroom(store, tick, { events, byReports, byStories }) {
  const figures = [
    [events.length, store.since ? `since ${clock(store.since)}` : "key events"],
    [percent(byReports.coverage), "reported"],
    [percent(byStories.coverage), "published"],
    [byStories.falsehoods.length, "false stories"],
  ];
  show(
    part("figures"),
    figures.map(([figure, label]) => html("div", {}, html("b", {}, figure), html("span", {}, label))),
  );

  /** @param {Claim} claim */
  const what = (claim) => [
    store.describe(claim),
    claim.player && html("div", { class: "faint" }, `by ${claim.player}`),
  ];
  /** @type {(event: Claim, scoring: News["byStories"], told: string) => HTMLElement} */
  const verdict = (event, scoring, told) => {
    const [credit, claims] = [scoring.credit(event), scoring.matches.get(event) ?? []];
    if (credit === 1) return html("td", { class: "told" }, told);
    if (credit > 0)
      return html("td", { class: "partly" }, claims.some((claim) => claim.player) ? "wrong name" : "no name");
    return tick - event.tick < GRACE_TICKS
      ? html("td", { class: "faint" }, "…")
      : html("td", { class: "missed" }, claims.length ? "withdrawn" : "missed");
  };
  /** @type {(claim: Claim, cells: HTMLElement[]) => HTMLElement} */
  const row = (claim, cells) =>
    html("tr", { "data-tick": claim.tick }, html("td", { class: "faint" }, clock(claim.tick)), cells);
  /** @type {(claim: Claim, column: number) => HTMLElement} */
  const falsehood = (claim, column) =>
    row(claim, [
      html("td", { class: "faint" }, html("s", {}, what(claim))),
      ...[0, 1].map((own) => html("td", { class: "false", title: claim.source }, own === column && "false")),
    ]);
  const rows = [
    ...events.map((event) => ({
      tick: event.tick,
      make: () =>
        row(event, [
          html("td", {}, what(event)),
          verdict(event, byReports, `✓ ×${byReports.matches.get(event)?.length}`),
          verdict(event, byStories, byReports.credit(event) < 1 ? "✓ inferred" : "✓"),
        ]),
    })),
    ...[byReports, byStories].flatMap(({ falsehoods }, column) =>
      falsehoods.map((claim) => ({ tick: claim.tick, make: () => falsehood(claim, column) })),
    ),
  ];
  show(
    part("truth"),
    rows
      .sort((a, b) => a.tick - b.tick)
      .slice(-ROWS_SHOWN)
      .reverse()
      .map(({ make }) => make()),
  );
  show(part("no-truth"), rows.length === 0 && nothing("Nothing has happened yet."));
}

/** The strip of the latest stories, which can also read them aloud. */
export class Ticker {
  constructor() {
    this.aloud = part("aloud", HTMLInputElement);
    this.aloud.disabled = !("speechSynthesis" in window);
    this.aloud.onchange = () => speechSynthesis.cancel();
    this.tick = 0;
  }

  /**
   * @param {Claim[]} stories
   * @param {number} tick
   */
  draw(stories, tick) {
    const standing = stories.filter((story) => !story.withdrawn);
    const lines = standing
      .slice(-3)
      .reverse()
      .map((story) => html("li", {}, html("time", {}, clock(story.at * 10)), story.text));
    show(part("ticker"), lines.length ? lines : html("li", { class: "faint" }, "No stories yet."));
    // After a seek there is no catching up, and a presenter that has fallen behind skips to the latest.
    const fresh = standing.findLast((story) => story.tick > this.tick && tick - story.tick < 50);
    if (fresh && this.aloud.checked && !speechSynthesis.pending)
      speechSynthesis.speak(new SpeechSynthesisUtterance(fresh.text));
    this.tick = tick;
  }
}
