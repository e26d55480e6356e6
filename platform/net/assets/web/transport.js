// The clock: pause, step and speed, and in a replay the timeline.

import { clock, isTyping, offer, part, show, svg } from "./dom.js";

/** @import {Store} from "./store.js" */
/** @import {News} from "./scoring.js" */

const SPEEDS = [0.25, 0.5, 1, 2, 4, 8, 16, 64];

export class Transport {
  /** @param {((control: unknown) => void) | null} send The way to the server's clock, or null in a replay, where the page keeps its own. */
  constructor(send) {
    this.send = send;
    this.tick = 0;
    this.end = 0;
    this.isPaused = false;
    this.speed = 1;
    this.button = part("pause");
    this.speeds = part("speed", HTMLSelectElement);
    this.slider = part("seek", HTMLInputElement);
    this.button.onclick = () => this.toggle();
    part("step").onclick = () => this.step(1);
    this.speeds.onchange = () =>
      send ? send({ speed: Number(this.speeds.value) }) : this.set(this.isPaused, Number(this.speeds.value));
    this.slider.oninput = () => this.seek(Number(this.slider.value));
    this.slider.disabled = Boolean(send);
    addEventListener("keydown", (event) => {
      const action = { KeyK: () => this.toggle(), Period: () => this.step(1), Comma: () => this.step(-1) }[event.code];
      if (!isTyping(event) && !event.ctrlKey && !event.metaKey) action?.();
    });
    this.set(false, 1);
  }

  /**
   * @param {boolean} isPaused
   * @param {number} speed
   */
  set(isPaused, speed) {
    const isNew = speed !== this.speed || !this.speeds.value;
    [this.isPaused, this.speed] = [isPaused, speed];
    show(this.button, isPaused ? "Play" : "Pause");
    if (!isNew) return;
    offer(
      this.speeds,
      [...new Set([...SPEEDS, speed])].sort((a, b) => a - b).map((own) => [String(own), `${own}×`]),
    );
    this.speeds.value = String(speed);
  }

  toggle() {
    if (this.send) return this.send({ pause: !this.isPaused });
    if (this.isPaused && this.tick >= this.end) this.tick = 0;
    this.set(!this.isPaused, this.speed);
  }

  /** @param {1 | -1} ticks */
  step(ticks) {
    if (this.send) return ticks > 0 && this.send("step");
    this.set(true, this.speed);
    this.seek(Math.floor(this.tick) + ticks);
  }

  /** @param {number} tick */
  seek(tick) {
    if (!this.send) this.tick = Math.min(Math.max(tick, 0), this.end);
  }

  /**
   * Moves on by so much real time. Live, it stays just behind the latest frame, so that motion is smooth.
   * @param {Store} store
   * @param {number} seconds
   */
  advance(store, seconds) {
    this.end = store.lastTick;
    const least = this.send ? this.end - (this.isPaused ? 0 : 2 + this.speed) : 0;
    this.tick = Math.min(Math.max(this.tick + (this.isPaused ? 0 : 10 * this.speed * seconds), least), this.end);
    if (!this.send && this.tick >= this.end) this.set(true, this.speed);
    const length = this.length(store);
    Object.assign(this.slider, { max: String(length), value: String(Math.floor(this.tick)) });
    show(part("clock"), `${clock(this.tick)} / ${clock(length)}`);
    part("clock").dataset.tick = String(Math.floor(this.tick));
  }

  /** @param {Store} store */
  length(store) {
    return Math.max(1, this.send ? store.header.ticks : store.lastTick);
  }

  /**
   * Marks the key events: tall where they score, and in another colour where the news fell short.
   * @param {Store} store
   * @param {News} news
   */
  mark(store, { events, byStories }) {
    const scoring = store.header.kinds.filter(({ scores }) => scores).map(({ kind }) => kind);
    const rounds = store
      .claims("event", Infinity)
      .filter(({ kind }) => scoring.includes(kind) && !store.keyKinds.has(kind));
    const marks = [...rounds.slice(-500), ...events.slice(-1500)].map((event) => {
      const [isGoal, isMissed] = [
        scoring.includes(event.kind),
        store.keyKinds.has(event.kind) && byStories.credit(event) < 1,
      ];
      const x = `${((100 * event.tick) / this.length(store)).toFixed(2)}%`;
      const title = svg("title", {}, `${clock(event.tick)} ${store.describe(event)}`);
      return svg("line", { x1: x, x2: x, y1: isGoal ? 0 : 7, y2: 14, class: isMissed ? "missed" : "told" }, title);
    });
    show(part("marks"), svg("svg", { width: "100%", height: 14 }, marks));
  }
}
