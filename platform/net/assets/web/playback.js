// The playback controls: pause, step and speed, and the timeline with its marks.
//
// In a live run they are sent to the server, which owns the clock. In a replay the page keeps the clock itself.

import { byId, isShortcutAllowed, setChildren, setOptions, svg } from "./dom.js";
import { unique } from "./lists.js";
import { TICKS_PER_SECOND, clamp, formatTick } from "./units.js";

/** @import {Store} from "./store.js" */
/** @import {News} from "./scoring.js" */

const SPEEDS = [0.25, 0.5, 1, 2, 4, 8, 16, 64];
/** A live page may lag the latest frame by this many ticks, and by one more for each unit of speed. */
const LIVE_LAG_TICKS = 2;
const MAX_KEY_MARKS = 1500;
const MAX_OTHER_MARKS = 500;
const MARK_PIXELS = 14;

export class Playback {
  /** @param {((control: unknown) => void) | null} send Sends to the server's clock. It is null in a replay. */
  constructor(send) {
    this.send = send;
    /** The time that is shown. It may lie between two ticks. */
    this.tick = 0;
    this.lastTick = 0;
    this.isPaused = false;
    this.speed = 1;
    this.pauseButton = byId("pause");
    this.speedSelect = byId("speed", HTMLSelectElement);
    this.slider = byId("seek", HTMLInputElement);
    this.slider.disabled = Boolean(send);
    this.listen();
    this.setPace(false, 1);
  }

  listen() {
    this.pauseButton.onclick = () => this.togglePause();
    byId("step").onclick = () => this.step(1);
    this.speedSelect.onchange = () => {
      const speed = Number(this.speedSelect.value);
      if (this.send) this.send({ speed });
      else this.setPace(this.isPaused, speed);
    };
    this.slider.oninput = () => this.seek(Number(this.slider.value));
    addEventListener("keydown", (event) => {
      if (!isShortcutAllowed(event)) return;
      if (event.code === "KeyK") this.togglePause();
      if (event.code === "Period") this.step(1);
      if (event.code === "Comma") this.step(-1);
    });
  }

  /**
   * @param {boolean} isPaused
   * @param {number} speed
   */
  setPace(isPaused, speed) {
    const isSelectStale = speed !== this.speed || !this.speedSelect.value;
    this.isPaused = isPaused;
    this.speed = speed;
    setChildren(this.pauseButton, isPaused ? "Play" : "Pause");
    if (!isSelectStale) return;
    const speeds = unique([...SPEEDS, speed]).sort((a, b) => a - b);
    setOptions(
      this.speedSelect,
      speeds.map((option) => [String(option), `${option}×`]),
    );
    this.speedSelect.value = String(speed);
  }

  togglePause() {
    if (this.send) {
      this.send({ pause: !this.isPaused });
      return;
    }
    if (this.isPaused && this.tick >= this.lastTick) this.tick = 0;
    this.setPace(!this.isPaused, this.speed);
  }

  /** @param {1 | -1} ticks A live run cannot step back. */
  step(ticks) {
    if (this.send) {
      if (ticks > 0) this.send("step");
      return;
    }
    this.setPace(true, this.speed);
    this.seek(Math.floor(this.tick) + ticks);
  }

  /** @param {number} tick A live run cannot seek. */
  seek(tick) {
    if (!this.send) this.tick = clamp(tick, 0, this.lastTick);
  }

  /**
   * Moves on by so much real time. A live page stays just behind the latest frame, so that it can interpolate.
   * @param {Store} store
   * @param {number} seconds
   */
  advance(store, seconds) {
    this.lastTick = store.lastTick;
    const elapsedTicks = this.isPaused ? 0 : TICKS_PER_SECOND * this.speed * seconds;
    const maxLag = this.isPaused ? 0 : LIVE_LAG_TICKS + this.speed;
    const earliest = this.send ? this.lastTick - maxLag : 0;
    this.tick = clamp(this.tick + elapsedTicks, earliest, this.lastTick);
    if (!this.send && this.tick >= this.lastTick) this.setPace(true, this.speed);

    const length = this.timelineTicks(store);
    const wholeTick = String(Math.floor(this.tick));
    this.slider.max = String(length);
    this.slider.value = wholeTick;
    setChildren(byId("clock"), `${formatTick(this.tick)} / ${formatTick(length)}`);
    byId("clock").dataset.tick = wholeTick;
  }

  /** @param {Store} store */
  timelineTicks(store) {
    return Math.max(1, this.send ? store.header.ticks : store.lastTick);
  }

  /**
   * Marks the key events on the timeline, and any others that score, such as the end of a round. A mark is tall if
   * its event scores, and has another colour if the stories fell short.
   * @param {Store} store
   * @param {News} news
   */
  drawMarks(store, { events: keyEvents, byStories }) {
    const scoringKinds = new Set(store.header.kinds.filter(({ scores }) => scores).map(({ kind }) => kind));
    const otherEvents = store
      .claims("event", Infinity)
      .filter(({ kind }) => scoringKinds.has(kind) && !store.keyKinds.has(kind));
    const marks = [...otherEvents.slice(-MAX_OTHER_MARKS), ...keyEvents.slice(-MAX_KEY_MARKS)].map((event) => {
      const isMissed = store.keyKinds.has(event.kind) && byStories.credit(event) < 1;
      const x = `${((100 * event.tick) / this.timelineTicks(store)).toFixed(2)}%`;
      const top = scoringKinds.has(event.kind) ? 0 : MARK_PIXELS / 2;
      const tooltip = svg("title", {}, `${formatTick(event.tick)} ${store.describe(event)}`);
      return svg("line", { x1: x, x2: x, y1: top, y2: MARK_PIXELS, class: isMissed ? "missed" : "told" }, tooltip);
    });
    setChildren(byId("marks"), svg("svg", { width: "100%", height: MARK_PIXELS }, marks));
  }
}
