// The playback controls: pause, step, speed and the slider.
//
// While the page follows a live run they are sent to the server, which owns the clock. In a replay, and while the page
// looks back at a live run, it keeps a clock of its own.

import { byId, isShortcutAllowed, setChildren, setOptions } from "./dom.js";
import { unique } from "./lists.js";
import { TICKS_PER_SECOND, clamp, formatTick } from "./units.js";

/** @import {Store} from "./store.js" */

const SPEEDS = [0.25, 0.5, 1, 2, 4, 8, 16, 64];
/** A live page may lag the latest frame by this many ticks, and by one more for each unit of speed. */
const LIVE_LAG_TICKS = 2;

export class Playback {
  /** @param {((control: unknown) => void) | null} send Sends to the server's clock. It is null in a replay. */
  constructor(send) {
    this.send = send;
    /** Whether the page shows a live run's present. */
    this.isFollowing = Boolean(send);
    /** The time that is shown. It may lie between two ticks. */
    this.tick = 0;
    this.lastTick = 0;
    this.ownPace = { isPaused: false, speed: 1 };
    this.serverPace = { isPaused: false, speed: 1 };
    this.speedSelect = byId("speed", HTMLSelectElement);
    this.slider = byId("seek", HTMLInputElement);
    this.listen();
  }

  get pace() {
    return this.isFollowing ? this.serverPace : this.ownPace;
  }

  listen() {
    byId("pause").onclick = () => this.togglePause();
    byId("step").onclick = () => this.step(1);
    byId("follow").onclick = () => this.follow();
    this.speedSelect.onchange = () => {
      this.pace.speed = Number(this.speedSelect.value);
      if (this.isFollowing) this.send?.({ speed: this.pace.speed });
    };
    this.slider.oninput = () => this.seek(Number(this.slider.value));
    addEventListener("keydown", (event) => {
      if (!isShortcutAllowed(event)) return;
      if (event.code === "KeyK") this.togglePause();
      else if (event.code === "Period") this.step(1);
      else if (event.code === "Comma") this.step(-1);
      else return;
      // A list that has the focus would jump to an option that begins with the key.
      event.preventDefault();
    });
  }

  /** Returns to a live run's present. */
  follow() {
    this.isFollowing = Boolean(this.send);
  }

  /** Leaves the clock to the page from now on, since the live run has ended. */
  takeOver() {
    if (this.isFollowing) this.pauseAt(Infinity);
    this.send = null;
  }

  togglePause() {
    if (this.isFollowing) {
      this.send?.({ pause: !this.pace.isPaused });
      return;
    }
    if (this.pace.isPaused && this.tick >= this.lastTick && !this.send) this.tick = 0;
    this.pace.isPaused = !this.pace.isPaused;
  }

  /** @param {1 | -1} ticks */
  step(ticks) {
    if (this.isFollowing && ticks > 0) this.send?.("step");
    else this.pauseAt(Math.floor(this.tick) + ticks);
  }

  /**
   * Goes to a tick. A live run goes on meanwhile.
   * @param {number} tick
   */
  seek(tick) {
    if (this.isFollowing) this.ownPace.isPaused = true;
    this.isFollowing = false;
    this.tick = Math.max(0, tick);
  }

  /** @param {number} tick */
  pauseAt(tick) {
    this.seek(tick);
    this.pace.isPaused = true;
  }

  /**
   * Moves on by so much real time. A live page stays just behind the latest frame, so that it can interpolate.
   * @param {Store} store
   * @param {number} seconds
   */
  advance(store, seconds) {
    this.lastTick = store.lastTick;
    const { isPaused, speed } = this.pace;
    const elapsedTicks = isPaused ? 0 : TICKS_PER_SECOND * speed * seconds;
    const maxLag = isPaused ? 0 : LIVE_LAG_TICKS + speed;
    const earliest = this.isFollowing ? Math.max(store.firstTick, this.lastTick - maxLag) : 0;
    this.tick = clamp(this.tick + elapsedTicks, earliest, this.lastTick);
    if (!this.isFollowing && !isPaused && this.tick >= this.lastTick) {
      this.ownPace.isPaused = true;
      this.follow();
    }
    this.drawControls(store);
  }

  /** @param {Store} store */
  drawControls(store) {
    const { isPaused, speed } = this.pace;
    setChildren(byId("pause"), isPaused ? "Play" : "Pause");
    byId("follow").hidden = this.isFollowing || !this.send;
    if (this.speedSelect.value !== String(speed)) {
      const speeds = unique([...SPEEDS, speed]).sort((a, b) => a - b);
      setOptions(
        this.speedSelect,
        speeds.map((option) => [String(option), `${option}×`]),
      );
      this.speedSelect.value = String(speed);
    }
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
}
