// The main page, which joins the stage, the sidebar and the details to one clock and one address.

import { readAddress, writeAddress } from "./address.js";
import { Capture } from "./capture.js";
import { Details } from "./details.js";
import { byId, html, isShortcutAllowed, setChildren } from "./dom.js";
import { Sidebar } from "./sidebar.js";
import { scoreline } from "./sides.js";
import { situationAt } from "./situation.js";
import { Stage } from "./stage.js";
import { Ticker } from "./ticker.js";
import { Timeline } from "./timeline.js";
import { TICKS_PER_SECOND, formatTick, frameSeconds } from "./units.js";

/** @import {Playback} from "./playback.js" */
/** @import {Store} from "./store.js" */
/** @import {Moment} from "./types.js" */

/** The views are drawn in every frame, and the text this often. */
const TEXT_INTERVAL_MS = 250;
/** Browsers limit how often a page may change its address. */
const ADDRESS_INTERVAL_MS = 500;
/** What `layers` is in a link when none is on, since an empty value means the default. */
const NO_LAYERS = "none";

/** @param {string} selector */
const inputs = (selector) => [.../** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll(selector))];

export class WatchPage {
  /**
   * @param {Playback} playback
   * @param {() => void} onTooEarly Called while the page is asked for a time before its first frame.
   */
  constructor(playback, onTooEarly) {
    this.playback = playback;
    this.onTooEarly = onTooEarly;
    /** @type {Store | null} */
    this.store = null;
    /** @type {Moment | null} As of the last time that the text was drawn. */
    this.moment = null;
    /** What the user has chosen. An empty view or panel is the society's default. */
    this.choice = { view: "", panel: "", filter: "", search: "", select: "" };
    /** The view that is shown. */
    this.view = "";
    this.drawnAt = 0;
    /** Setting this to 0 has the text drawn in the next frame. */
    this.textDrawnAt = 0;
    this.addressWrittenAt = 0;
    const select = (/** @type {string} */ id) => this.select(id, true);
    this.stage = new Stage((id) => this.select(id, false));
    this.sidebar = new Sidebar(select);
    this.timeline = new Timeline(select);
    this.details = new Details();
    this.ticker = new Ticker();
    this.capture = new Capture(
      playback,
      () => this.drawViews(0),
      () => this.labels(),
    );
    this.listen();
    this.applyAddress();
    requestAnimationFrame((now) => this.draw(now));
  }

  listen() {
    // The first click of a double click may have opened the details, and so moved what lies under the second.
    const ignoreSecondClick = (/** @type {MouseEvent} */ event) => {
      if (event.detail > 1 && /** @type {Element} */ (event.target).closest("[data-select], #marks, canvas"))
        event.stopPropagation();
    };
    addEventListener("click", ignoreSecondClick, { capture: true });
    addEventListener("click", ({ target }) => {
      const id = target instanceof Element && target.closest("[data-select]")?.getAttribute("data-select");
      if (typeof id === "string") this.select(id, true);
    });
    addEventListener("keydown", (event) => {
      if (event.key === "Escape" && isShortcutAllowed(event) && !document.querySelector("dialog[open]"))
        this.select("", false);
    });
    addEventListener("input", ({ target }) => {
      const { id, name, value } = /** @type {HTMLInputElement} */ (target);
      if (name === "view") this.goTo(() => Object.assign(this.choice, { view: value }));
      if (name === "panel") this.goTo(() => Object.assign(this.choice, { panel: value, filter: "", search: "" }));
      if (id === "filter" || id === "search") this.choice[id] = value;
      this.textDrawnAt = 0;
    });
    addEventListener("popstate", () => this.applyAddress());
    addEventListener("pagehide", () => this.saveAddress(false));
  }

  /**
   * Starts afresh on a run.
   * @param {Store} store
   */
  open(store) {
    const { header, isLive } = store;
    this.store = store;
    this.moment = null;
    this.stage.open(store);
    document.title = `${header.name} · Greenroom`;
    document.body.dataset.source = isLive ? "live" : "replay";
    const subtitle = html("span", { class: "faint" }, `${header.name}, seed ${header.seed}`);
    setChildren(byId("title"), html("b", {}, header.title), subtitle);
    setChildren(byId("source"), isLive ? "Live" : "Replay");
  }

  /**
   * Makes a change that Back undoes.
   * @param {() => void} change
   */
  goTo(change) {
    this.saveAddress(false);
    change();
    this.saveAddress(true);
    this.textDrawnAt = 0;
  }

  /**
   * Selects something, or with "" nothing. `moment:TICK` goes to a time and keeps the selection.
   * @param {string} id
   * @param {boolean} goesThere Whether to pause at the time of what is selected.
   */
  select(id, goesThere) {
    const { store } = this;
    if (!store) return;
    const item = store.ledger.items.get(id);
    const [type, number] = id.split(":");
    let tick = item?.type === "team" ? (item.formedAt ?? item.tick) : item?.tick;
    if (type === "moment" || type === "message") tick = Number(number);
    const place = item && store.rulebook.positionOf(item.type === "team" ? item.log : item);
    this.goTo(() => {
      if (type !== "moment") this.choice.select = id;
      if (goesThere && tick !== undefined) this.playback.pauseAt(store.firstFrameFrom(tick));
      if (place && !store.header.places) this.stage.viewport.reveal(place);
    });
  }

  applyAddress() {
    const { t, camera, at, layers, ...choice } = readAddress();
    this.choice = choice;
    this.stage.viewport.address = at;
    this.stage.cameraMode.value = ["follow", "free"].includes(camera) ? camera : "auto";
    for (const box of inputs("[name=layer]"))
      box.checked = layers ? layers.split(",").includes(box.value) : box.defaultChecked;
    const tick = Math.round(TICKS_PER_SECOND * parseFloat(t));
    if (Number.isFinite(tick)) this.playback.pauseAt(tick);
    else this.playback.follow();
    this.textDrawnAt = 0;
  }

  /** @param {boolean} isNewPlace */
  saveAddress(isNewPlace) {
    const { playback, stage } = this;
    if (!this.moment) return;
    const boxes = inputs("[name=layer]");
    const layers = boxes.flatMap((box) => (box.checked ? box.value : [])).join() || NO_LAYERS;
    const address = {
      t: playback.isFollowing ? "" : String(Math.floor(Math.min(playback.tick, playback.lastTick)) / TICKS_PER_SECOND),
      ...this.choice,
      camera: stage.cameraMode.value === "auto" ? "" : stage.cameraMode.value,
      at: stage.viewport.address,
      layers: boxes.every((box) => box.checked === box.defaultChecked) ? "" : layers,
    };
    writeAddress(address, isNewPlace);
  }

  /** @param {number} now */
  draw(now) {
    requestAnimationFrame((next) => this.draw(next));
    const seconds = frameSeconds(this.drawnAt, now);
    this.drawnAt = now;
    const { store, playback } = this;
    if (!store?.frames.length) return;
    playback.advance(store, seconds);
    if (playback.tick < store.firstTick) {
      this.onTooEarly();
      return;
    }
    const hasBeenMoved = playback.pace.isPaused && this.moment?.tick !== Math.floor(playback.tick);
    if (!this.moment || hasBeenMoved || now - this.textDrawnAt >= TEXT_INTERVAL_MS) {
      this.textDrawnAt = now;
      this.drawText(this.momentOf(store));
    }
    if (now - this.addressWrittenAt >= ADDRESS_INTERVAL_MS) {
      this.addressWrittenAt = now;
      this.saveAddress(false);
    }
    this.drawViews(seconds);
    this.capture.onFrame();
  }

  /**
   * @param {Store} store
   * @returns {Moment}
   */
  momentOf(store) {
    const tick = Math.floor(this.playback.tick);
    const selection = this.choice.select;
    const [type, name] = selection.split(":");
    const scene = store.sceneAt(tick);
    const isAgent =
      type === "agent" && (store.cast.agents.has(name) || scene.bodies.some((body) => body.name === name));
    return {
      store,
      tick,
      scene,
      matters: situationAt(store, tick, store.header.editor),
      selection,
      item: store.ledger.items.get(selection),
      agent: isAgent ? name : undefined,
      message: type === "message" ? store.messageWith(selection) : undefined,
    };
  }

  /** @param {Moment} moment */
  drawText(moment) {
    const { store, tick } = moment;
    this.moment = moment;
    const views = this.stage.views();
    this.view = showChoice("view", views, this.choice.view);
    for (const radio of inputs("[name=view]"))
      /** @type {HTMLElement} */ (radio.parentElement).hidden = !views.includes(radio.value);
    byId("view-tabs").hidden = views.length < 2;
    const panel = showChoice("panel", this.sidebar.panels(store), this.choice.panel);
    const { scores, phase } = store.boardAt(tick);
    const phaseName = phase && html("span", { class: "faint" }, phase.name.replaceAll("-", " "));
    setChildren(byId("score"), scoreline(store.header, scores), phaseName);
    this.details.draw(moment);
    this.ticker.draw(store, tick);
    this.timeline.draw(moment, this.playback.timelineTicks(store));
    this.stage.update(moment, this.view);
    this.sidebar.draw(moment, { ...this.choice, panel });
  }

  /** @param {number} seconds The time since the last frame. */
  drawViews(seconds) {
    if (this.moment) this.stage.draw(this.moment, this.view, this.playback.tick, seconds);
  }

  /** What a picture or a video says around the views. */
  labels() {
    const header = this.store?.header;
    const score = [...byId("score").children].map((part) => part.textContent);
    return {
      name: `${header?.name}-seed${header?.seed}`,
      title: `${header?.title}: ${header?.name}, seed ${header?.seed}`,
      status: [...score, formatTick(this.playback.tick)].join("   "),
      caption: this.ticker.latest,
      keys: this.stage.keys,
      credit: header?.credit ?? "",
    };
  }
}

/**
 * Checks the radio button that was chosen, or else the first that the society has, and gives its value.
 * @param {"view" | "panel"} group
 * @param {string[]} available
 * @param {string} wanted
 */
function showChoice(group, available, wanted) {
  const value = available.includes(wanted) ? wanted : available[0];
  for (const radio of inputs(`[name=${group}]`)) radio.checked = radio.value === value;
  document.body.dataset[group] = value;
  return value;
}
