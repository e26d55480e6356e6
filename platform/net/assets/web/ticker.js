// The strip of what was last told: stories, deeds and announcements. It can also read them aloud.

import { byId, html, setChildren } from "./dom.js";
import { lastUpTo, upTo } from "./ledger.js";
import { countUpTo } from "./lists.js";
import { tickOf } from "./store.js";
import { formatTick } from "./units.js";

/** @import {Store} from "./store.js" */
/** @typedef {{id: string, tick: number, text: string}} Line */

const LINES = 3;
/** Only this many of the latest events are searched for those that tell of themselves. */
const EVENTS_SEARCHED = 200;
/** An older line is not read aloud, so that a seek does not set off all that it skipped. */
const READ_ALOUD_WITHIN_TICKS = 50;

export class Ticker {
  constructor() {
    this.readAloud = byId("aloud", HTMLInputElement);
    this.readAloud.disabled = !("speechSynthesis" in window);
    this.readAloud.onchange = () => speechSynthesis.cancel();
    this.lastTick = 0;
    /** The newest line, for the caption of a picture. */
    this.latest = "";
  }

  /**
   * @param {Store} store
   * @param {number} tick
   */
  draw(store, tick) {
    const lines = latestLines(store, tick);
    const hasAnything = store.header.editor || latestLines(store, Infinity).length > 0;
    byId("told").hidden = !hasAnything;
    const items = lines.map(({ id, tick, text }) =>
      html("li", {}, html("button", { class: "plain", "data-select": id }, html("time", {}, formatTick(tick)), text)),
    );
    setChildren(
      byId("ticker"),
      items.length > 0 ? items : html("li", { class: "faint" }, "Nothing has been told yet."),
    );
    const [newest] = lines;
    this.latest = newest?.text ?? "";
    // Only the newest is read, and only if no other is queued, so that the voice does not fall behind.
    const isNew = newest && newest.tick > this.lastTick && tick - newest.tick < READ_ALOUD_WITHIN_TICKS;
    if (isNew && this.readAloud.checked && !speechSynthesis.pending) {
      speechSynthesis.speak(new SpeechSynthesisUtterance(newest.text));
    }
    this.lastTick = tick;
  }
}

/**
 * The newest is first. The stories are those of the editor whom the audience hears, as they were worded then.
 * @param {Store} store
 * @param {number} tick
 */
function latestLines(store, tick) {
  const { ledger, header } = store;
  /** @type {Line[]} */
  const lines = [];
  for (const story of upTo(ledger.stories, tick).reverse()) {
    const wording = lastUpTo(story.wordings, tick);
    if (!wording || wording.withdrawn || (header.editor && story.source !== header.editor)) continue;
    if (lines.push({ id: story.id, tick: story.tick, text: wording.text ?? "" }) === LINES) break;
  }
  // Beside an editor's stories, an event in its own words would pass for news that nobody has reported.
  const events = header.editor ? [] : upTo(ledger.events, tick).slice(-EVENTS_SEARCHED);
  for (const event of events.reverse()) {
    if (typeof event.data?.text !== "string") continue;
    const text = event.data.text || [event.player, store.rulebook.describe(event)].filter(Boolean).join(": ");
    lines.push({ id: event.id, tick: event.tick, text });
  }
  const bulletins = store.entries("bulletin");
  const end = countUpTo(bulletins, tick, tickOf);
  for (const [toldAt, , , { text }] of bulletins.slice(Math.max(0, end - LINES), end).reverse()) {
    lines.push({ id: `moment:${toldAt}`, tick: toldAt, text });
  }
  return lines.sort((a, b) => b.tick - a.tick).slice(0, LINES);
}
