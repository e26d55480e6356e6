// The watcher's page, which shows everything about a live run or a replay.

import { drawAgent } from "./agent-panel.js";
import { Cameras, topStory } from "./cameras.js";
import { connect, requestAccess, tokenQuery } from "./connection.js";
import { byId, html, notify, setChildren } from "./dom.js";
import { chatLine, scoreline, sideDots } from "./sides.js";
import { MapView } from "./map-view.js";
import { drawMediator } from "./mediator-panel.js";
import { MessagesPanel } from "./messages-panel.js";
import { GRACE_TICKS, Ticker, drawNewsroom } from "./newsroom-panel.js";
import { Playback } from "./playback.js";
import { newsAt } from "./scoring.js";
import { Store } from "./store.js";
import { frameSeconds } from "./units.js";
import { WorldView } from "./world-view.js";

/** @import {Header, Scene} from "./types.js" */
/** @import {News} from "./scoring.js" */

/** The views are drawn in every frame, and the text this often. */
const TEXT_INTERVAL_MS = 250;
const TRAIL_TICKS = 200;
const CAMERA_DEGREES = 75;
/** A click on an event seeks to this long before it. */
const LEAD_IN_TICKS = 30;
const CHAT_LINES = 3;
const CHAT_TICKS = 60;
const MAX_HEAT_SPOTS = 300;
/** With more bodies than this, the reporters' fields of view are not drawn. */
const MAX_BODIES_FOR_SIGHT = 200;

/** @param {string} selector */
const input = (selector) => /** @type {HTMLInputElement} */ (document.querySelector(selector));
/** @param {string} name A group of radio buttons. */
const radioValue = (name) => input(`[name=${name}]:checked`).value;
/** @param {string} id */
const isChecked = (id) => byId(id, HTMLInputElement).checked;

class WatchPage {
  /** @param {Playback} playback */
  constructor(playback) {
    this.playback = playback;
    /** @type {Store | null} */
    this.store = null;
    /** @type {string | null} The agent that is being inspected. */
    this.chosen = null;
    /** @type {News | null} As of the last time that the text was drawn, like the next two. */
    this.news = null;
    /** The numbers of events, reports and stories behind `news`. It is scored again only when they change. */
    this.newsKey = "";
    /** @type {string[][]} Each team's members. */
    this.teams = [];
    this.drawnAt = 0;
    /** Setting this to 0 has the text drawn in the next frame. */
    this.textDrawnAt = 0;
    this.map = new MapView(byId("map", HTMLCanvasElement), (name) => this.choose(name));
    this.world = new WorldView(byId("world", HTMLCanvasElement), byId("labels", HTMLCanvasElement));
    this.cameraMode = byId("camera", HTMLSelectElement);
    this.cameras = new Cameras(byId("labels"), () => {
      this.cameraMode.value = "free";
    });
    this.ticker = new Ticker();
    this.messages = new MessagesPanel();
    this.listen();
    requestAnimationFrame((now) => this.draw(now));
  }

  listen() {
    const agentSelect = byId("agent-name", HTMLSelectElement);
    agentSelect.onchange = () => this.choose(agentSelect.value || null);
    byId("truth").onpointerdown = ({ target }) => {
      const row = /** @type {Element} */ (target).closest("[data-tick]");
      if (row) this.playback.seek(Number(row.getAttribute("data-tick")) - LEAD_IN_TICKS);
    };
    addEventListener("change", () => {
      this.textDrawnAt = 0;
    });
  }

  /**
   * Starts afresh on a run, and gives the store to fill.
   * @param {Header} header
   * @param {boolean} isLive
   */
  open(header, isLive) {
    this.store = new Store(header, isLive);
    this.news = null;
    this.map.open(header);
    this.world.open(header);
    setChildren(byId("credit"), header.credit ?? "");
    document.title = `${header.name} · Greenroom`;
    document.body.dataset.game = Object.keys(header.incidents ?? {}).length > 0 ? "incidents" : "arena";
    setChildren(byId("side-dots"), sideDots(header));
    document.body.dataset.source = isLive ? "live" : "replay";
    const subtitle = html("span", { class: "faint" }, `${header.name}, seed ${header.seed}`);
    setChildren(byId("title"), html("b", {}, header.title), subtitle);
    setChildren(byId("source"), isLive ? "Live" : "Replay");
    return this.store;
  }

  /** @param {string | null} name */
  choose(name) {
    this.chosen = name;
    this.textDrawnAt = 0;
    if (name) input("[name=panel][value=agent]").click();
  }

  /** @param {number} now */
  draw(now) {
    requestAnimationFrame((next) => this.draw(next));
    const seconds = frameSeconds(this.drawnAt, now);
    this.drawnAt = now;
    const { store } = this;
    if (!store?.frames.length) return;
    this.playback.advance(store, seconds);
    const { tick } = this.playback;
    const scene = store.sceneAt(tick);
    let { news } = this;
    if (!news || now - this.textDrawnAt >= TEXT_INTERVAL_MS) {
      news = this.updateNews(store, tick);
      this.teams = store.teams(tick).map((team) => team.members.map((member) => member.agent));
      this.textDrawnAt = now;
      this.drawText(store, tick, scene, news);
    }
    const view = radioValue("view");
    if (view !== "world") this.drawMap(store, tick, scene, news);
    if (view !== "map") this.drawWorld(store, tick, scene, news, seconds);
  }

  /**
   * Scores the news again if it has changed, and keeps the timeline's marks up to date.
   * @param {Store} store
   * @param {number} tick
   */
  updateNews(store, tick) {
    const key = ["event", "report", "story"].map((kind) => store.countOf(kind, tick)).join();
    if (this.news && key === this.newsKey) return this.news;
    const isFirst = !this.news;
    this.news = newsAt(store, tick);
    this.newsKey = key;
    if (store.isLive) this.playback.drawMarks(store, this.news);
    // A replay's marks cover the whole run, and never change.
    else if (isFirst) this.playback.drawMarks(store, newsAt(store, Infinity));
    return this.news;
  }

  /**
   * @param {Store} store
   * @param {number} tick
   * @param {Scene} scene
   * @param {News} news
   */
  drawText(store, tick, scene, news) {
    const panel = radioValue("panel");
    document.body.dataset.view = radioValue("view");
    document.body.dataset.panel = panel;
    const { scores, phase } = store.boardAt(tick);
    const phaseName = phase && html("span", { class: "faint" }, phase.name.replaceAll("-", " "));
    setChildren(byId("score"), scoreline(store.header, scores), phaseName);
    this.ticker.draw(news.stories, tick);
    const chat = store
      .entries("chat", tick)
      .slice(-CHAT_LINES)
      .filter(([saidAt]) => tick - saidAt < CHAT_TICKS)
      .map(([, , speaker, { side, text }]) => chatLine({ speaker, side, text }));
    setChildren(byId("chat"), chat);
    if (panel === "newsroom") drawNewsroom(store, tick, news);
    if (panel === "agent") drawAgent(store, tick, scene, this.chosen);
    if (panel === "mediator") drawMediator(store, tick);
    if (panel === "messages") this.messages.draw(store, tick);
  }

  /**
   * @param {Store} store
   * @param {number} tick
   * @param {Scene} scene
   * @param {News} news
   */
  drawMap(store, tick, scene, news) {
    const { chosen } = this;
    const showsSight = isChecked("show-sight") && scene.bodies.length <= MAX_BODIES_FOR_SIGHT;
    const living = scene.bodies.filter((body) => body.health > 0);
    this.map.draw(scene, {
      viewers: living.filter((body) => body.name === chosen || (showsSight && body.side === "green")),
      teams: isChecked("show-teams") ? this.teams : [],
      heat: isChecked("show-missed") ? missedEventSpots(news, tick) : [],
      chosen,
      trail: chosen ? store.trail(chosen, tick, TRAIL_TICKS) : [],
      beliefs: chosen ? store.thoughtsAt(chosen, tick).beliefs : [],
    });
  }

  /**
   * @param {Store} store
   * @param {number} tick
   * @param {Scene} scene
   * @param {News} news
   * @param {number} seconds
   */
  drawWorld(store, tick, scene, news, seconds) {
    const { terrain } = this.world;
    if (!terrain) return;
    let caption;
    if (this.cameraMode.value === "free") {
      this.cameras.fly(seconds);
      caption = "Drag to look. W A S D to fly, E and Q to rise and sink.";
    } else if (this.cameraMode.value === "follow") {
      const followed = scene.bodies.find((body) => body.name === this.chosen);
      this.cameras.follow(followed, terrain, seconds);
      caption = followed?.name ?? "Choose an agent to follow.";
    } else {
      // The players have moved on from a story of an earlier phase, such as the last round.
      const phaseStart = store.boardAt(tick).phase?.since ?? 0;
      const currentStories = news.stories.filter(({ at }) => at >= phaseStart);
      const story = topStory(currentStories, tick);
      this.cameras.followStory(story, scene, terrain, seconds);
      caption = story?.text;
    }
    setChildren(byId("caption"), caption);
    this.world.draw(scene, this.cameras.camera, CAMERA_DEGREES);
  }
}

/**
 * A spot of heat for each event that the stories have not told in full.
 * @param {News} news
 * @param {number} tick
 */
function missedEventSpots({ events, byStories }, tick) {
  const missed = events.filter((event) => tick - event.tick >= GRACE_TICKS && byStories.credit(event) < 1);
  const spots = [];
  for (const event of missed.slice(-MAX_HEAT_SPOTS)) {
    if (event.place) spots.push({ x: event.place[0], y: event.place[1], weight: 1 - byStories.credit(event) });
  }
  return spots;
}

/** @param {string | null} playToken */
function watchLive(playToken) {
  const send = connect("watch", (message) => {
    if (message.header) page.open(message.header, true);
    page.store?.add(message);
    if ("paused" in message) page.playback.setPace(message.paused || message.over, message.speed);
    if (message.over) {
      notify("The run has ended. To go through it again, give its folder to “greenroom replay”.");
      setChildren(byId("source"), "Ended");
    }
  });
  const page = new WatchPage(new Playback(send));
  byId("play-link", HTMLAnchorElement).hash = playToken ? `token=${playToken}` : "";
}

async function watchReplay() {
  notify("Loading the replay…");
  const response = await fetch(`/replay${tokenQuery}`);
  const text = await response.text();
  const [header, ...lines] = text.trimEnd().split("\n");
  const page = new WatchPage(new Playback(null));
  const store = page.open(JSON.parse(header), false);
  for (const line of lines) store.add(JSON.parse(line));
  const isComplete = lines.at(-1)?.startsWith('{"end"');
  notify(isComplete ? "" : "This run is incomplete. Its replay is cut off, and plays as far as it goes.");
}

const access = await requestAccess("watch");
if (access?.live) watchLive(access.play_token);
else if (access) await watchReplay().catch((error) => notify(`This replay cannot be read: ${error.message}`));
