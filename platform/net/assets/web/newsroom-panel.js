// The newsroom's panel, which sets the truth beside what was reported and published; and the ticker of stories.

import { byId, faintText, html, percent, setChildren } from "./dom.js";
import { formatSeconds, formatTick } from "./units.js";

/** @import {Store} from "./store.js" */
/** @import {News, Scoring} from "./scoring.js" */
/** @import {Claim} from "./types.js" */
/** @typedef {"event" | "false report" | "false story"} RowType */

/** An event is not called missed until the newsroom has had this long. */
export const GRACE_TICKS = 40;
const ROWS_SHOWN = 60;
const TICKER_STORIES = 3;
/** An older story is not read aloud, so that a seek does not set off all that it skipped. */
const READ_ALOUD_WITHIN_TICKS = 50;

/**
 * @param {Store} store
 * @param {number} tick
 * @param {News} news
 */
export function drawNewsroom(store, tick, news) {
  const { events, byReports, byStories } = news;
  setChildren(
    byId("figures"),
    figure(events.length, store.since ? `since ${formatTick(store.since)}` : "key events"),
    figure(percent(byReports.coverage), "reported"),
    figure(percent(byStories.coverage), "published"),
    figure(byStories.falsehoods.length, "false stories"),
  );

  /** @type {{claim: Claim, type: RowType}[]} */
  const entries = [];
  for (const claim of events) entries.push({ claim, type: "event" });
  for (const claim of byReports.falsehoods) entries.push({ claim, type: "false report" });
  for (const claim of byStories.falsehoods) entries.push({ claim, type: "false story" });
  entries.sort((a, b) => a.claim.tick - b.claim.tick);
  const rows = entries.slice(-ROWS_SHOWN).map(({ claim, type }) => {
    const cells = type === "event" ? eventCells(store, claim, news, tick) : falsehoodCells(store, claim, type);
    return html("tr", { "data-tick": claim.tick }, html("td", { class: "faint" }, formatTick(claim.tick)), cells);
  });
  setChildren(byId("truth"), rows.reverse());
  setChildren(byId("no-truth"), rows.length === 0 && faintText("Nothing has happened yet."));
}

/**
 * @param {string | number} value
 * @param {string} label
 */
function figure(value, label) {
  return html("div", {}, html("b", {}, value), html("span", {}, label));
}

/**
 * @param {Store} store
 * @param {Claim} claim
 */
function description(store, claim) {
  return [store.describe(claim), claim.player && html("div", { class: "faint" }, `by ${claim.player}`)];
}

/**
 * @param {Store} store
 * @param {Claim} event
 * @param {News} news
 * @param {number} tick
 */
function eventCells(store, event, { byReports, byStories }, tick) {
  return [
    html("td", {}, description(store, event)),
    verdictCell(event, byReports, tick, `✓ ×${byReports.claimsOf(event).length}`),
    verdictCell(event, byStories, tick, byReports.credit(event) < 1 ? "✓ inferred" : "✓"),
  ];
}

/**
 * How well the reports, or the stories, told an event.
 * @param {Claim} event
 * @param {Scoring} scoring
 * @param {number} tick
 * @param {string} fullCreditText
 */
function verdictCell(event, scoring, tick, fullCreditText) {
  const credit = scoring.credit(event);
  const claims = scoring.claimsOf(event);
  if (credit === 1) return html("td", { class: "told" }, fullCreditText);
  if (credit > 0) {
    const namesSomebody = claims.some((claim) => claim.player);
    return html("td", { class: "partly" }, namesSomebody ? "wrong name" : "no name");
  }
  if (tick - event.tick < GRACE_TICKS) return html("td", { class: "faint" }, "…");
  if (claims.length > 0) return html("td", { class: "missed" }, "withdrawn");
  return html("td", { class: "missed" }, scoring.stillStands(event) ? "not yet" : "missed");
}

/**
 * @param {Store} store
 * @param {Claim} claim
 * @param {RowType} type
 */
function falsehoodCells(store, claim, type) {
  return [
    html("td", { class: "faint" }, html("s", {}, description(store, claim))),
    html("td", { class: "false", title: claim.source }, type === "false report" && "false"),
    html("td", { class: "false", title: claim.source }, type === "false story" && "false"),
  ];
}

/** The strip of the latest stories, which can also read them aloud. */
export class Ticker {
  constructor() {
    this.readAloud = byId("aloud", HTMLInputElement);
    this.readAloud.disabled = !("speechSynthesis" in window);
    this.readAloud.onchange = () => speechSynthesis.cancel();
    this.lastTick = 0;
  }

  /**
   * @param {Claim[]} stories
   * @param {number} tick
   */
  draw(stories, tick) {
    const standing = stories.filter((story) => !story.withdrawn);
    const items = standing
      .slice(-TICKER_STORIES)
      .reverse()
      .map((story) => html("li", {}, html("time", {}, formatSeconds(story.at)), story.text));
    setChildren(byId("ticker"), items.length > 0 ? items : html("li", { class: "faint" }, "No stories yet."));
    // Only the latest is read, and only if no other is queued, so that the voice does not fall behind.
    const latest = standing.findLast(
      (story) => story.tick > this.lastTick && tick - story.tick < READ_ALOUD_WITHIN_TICKS,
    );
    if (latest && this.readAloud.checked && !speechSynthesis.pending) {
      speechSynthesis.speak(new SpeechSynthesisUtterance(latest.text));
    }
    this.lastTick = tick;
  }
}
