// The page that sees all: of a live run, or of a replay.

import { drawAgent } from "./agent-panel.js";
import { Cameras, topStory } from "./cameras.js";
import { html, notify, part, scoreline, show } from "./dom.js";
import { access, connect, query } from "./link.js";
import { MapView } from "./map-view.js";
import { drawMediator } from "./mediator-panel.js";
import { MessagesPanel } from "./messages-panel.js";
import { GRACE_TICKS, Ticker, drawNewsroom } from "./newsroom-panel.js";
import { newsAt } from "./scoring.js";
import { Store } from "./store.js";
import { Transport } from "./transport.js";
import { WorldView } from "./world-view.js";

/** @import {Header, Scene} from "./types.js" */
/** @import {News} from "./scoring.js" */

/** The views are drawn in every frame, and the text this often. */
const TEXT_EVERY_MS = 250;
const TRAIL_TICKS = 200;
const CAMERA_DEGREES = 75;

/** @param {string} name */
const picked = (name) => /** @type {HTMLInputElement} */ (document.querySelector(`[name=${name}]:checked`)).value;
/** @type {(name: string, value: string) => void} */
const pick = (name, value) =>
  /** @type {HTMLInputElement} */ (document.querySelector(`[name=${name}][value=${value}]`)).click();
/** @param {string} id */
const isOn = (id) => part(id, HTMLInputElement).checked;

class Page {
  /** @param {Transport} transport */
  constructor(transport) {
    this.transport = transport;
    /** @type {Store | null} */
    this.store = null;
    /** @type {string | null} */
    this.chosen = null;
    /** @type {{news: News, edition: string, teams: string[][]} | null} */
    this.lately = null;
    this.drawnAt = 0;
    this.writtenAt = 0;
    this.map = new MapView(part("map", HTMLCanvasElement), (name) => this.choose(name));
    this.world = new WorldView(part("world", HTMLCanvasElement), part("labels", HTMLCanvasElement));
    this.camera = part("camera", HTMLSelectElement);
    this.cameras = new Cameras(part("labels"), () => (this.camera.value = "free"));
    this.ticker = new Ticker();
    this.messages = new MessagesPanel();
    const agents = part("agent-name", HTMLSelectElement);
    agents.onchange = () => this.choose(agents.value || null);
    part("truth").onpointerdown = ({ target }) => {
      const row = /** @type {Element} */ (target).closest("[data-tick]");
      if (row) transport.seek(Number(row.getAttribute("data-tick")) - 30);
    };
    addEventListener("change", () => (this.writtenAt = 0));
    requestAnimationFrame((now) => this.draw(now));
  }

  /**
   * @param {Header} header
   * @param {boolean} isLive
   */
  open(header, isLive) {
    [this.store, this.lately] = [new Store(header, isLive), null];
    this.map.open(header);
    this.world.open(header);
    document.title = `${header.name} · Greenroom`;
    document.body.dataset.source = isLive ? "live" : "replay";
    show(
      part("title"),
      html("b", {}, header.title),
      html("span", { class: "faint" }, `${header.name}, seed ${header.seed}`),
    );
    show(part("source"), isLive ? "Live" : "Replay");
    return this.store;
  }

  /** @param {string | null} name */
  choose(name) {
    [this.chosen, this.writtenAt] = [name, 0];
    if (name) pick("panel", "agent");
  }

  /** @param {number} now */
  draw(now) {
    requestAnimationFrame((next) => this.draw(next));
    const [store, seconds] = [this.store, Math.min((now - this.drawnAt) / 1000, 0.25)];
    this.drawnAt = now;
    if (!store?.frames.length) return;
    this.transport.advance(store, seconds);
    const { tick } = this.transport;
    const scene = store.sceneAt(tick);
    if (!this.lately || now - this.writtenAt >= TEXT_EVERY_MS) this.write(store, tick, scene, now);
    if (picked("view") !== "world") this.drawMap(store, tick, scene);
    if (picked("view") !== "map") this.drawWorld(tick, scene, seconds);
  }

  /**
   * @param {Store} store
   * @param {number} tick
   * @param {Scene} scene
   * @param {number} now
   */
  write(store, tick, scene, now) {
    const [edition, panel] = [
      ["event", "report", "story"].map((kind) => store.countOf(kind, tick)).join(),
      picked("panel"),
    ];
    const news = this.lately?.edition === edition ? this.lately.news : newsAt(store, tick);
    if (store.isLive ? news !== this.lately?.news : !this.lately)
      this.transport.mark(store, store.isLive ? news : newsAt(store, Infinity));
    const teams = store.teams(tick).map((team) => team.terms.members.map((/** @type {any} */ member) => member.agent));
    [this.lately, this.writtenAt] = [{ news, edition, teams }, now];
    Object.assign(document.body.dataset, { view: picked("view"), panel });
    const [scores, phase] = store.frames[store.placeOfFrame(tick)].board;
    show(
      part("score"),
      scoreline(store.header, scores),
      phase && html("span", { class: "faint" }, phase.name.replaceAll("-", " ")),
    );
    this.ticker.draw(news.stories, tick);
    const said = store
      .entries("chat", tick)
      .slice(-3)
      .filter(([when]) => tick - when < 60);
    show(
      part("chat"),
      said.map(([, , speaker, { side, text }]) => html("li", {}, html("b", { class: side }, speaker), text)),
    );
    if (panel === "newsroom") drawNewsroom(store, tick, news);
    if (panel === "agent") drawAgent(store, tick, scene, this.chosen);
    if (panel === "mediator") drawMediator(store, tick);
    if (panel === "messages") this.messages.draw(store, tick);
  }

  /**
   * @param {Store} store
   * @param {number} tick
   * @param {Scene} scene
   */
  drawMap(store, tick, scene) {
    if (!this.lately) return;
    const [{ chosen }, { news, teams }] = [this, this.lately];
    const settled = isOn("show-missed") ? news.events.filter((event) => tick - event.tick >= GRACE_TICKS) : [];
    const missed = settled.filter((event) => news.byStories.credit(event) < 1).slice(-300);
    const showsSight = isOn("show-sight") && scene.bodies.length <= 200;
    this.map.draw(scene, {
      viewers: scene.bodies.filter(
        (body) => body.health > 0 && (body.name === chosen || (showsSight && body.side === "green")),
      ),
      teams: isOn("show-teams") ? teams : [],
      heat: missed.flatMap((event) =>
        event.place ? [[event.place[0], event.place[1], 1 - news.byStories.credit(event)]] : [],
      ),
      chosen,
      trail: chosen ? store.trail(chosen, tick, TRAIL_TICKS) : [],
      beliefs: chosen ? store.thoughtsAt(chosen, tick)?.[4] : [],
    });
  }

  /**
   * @param {number} tick
   * @param {Scene} scene
   * @param {number} seconds
   */
  drawWorld(tick, scene, seconds) {
    const [{ terrain }, mode] = [this.world, this.camera.value];
    if (!terrain) return;
    const phaseBegan = this.store?.frames[this.store.placeOfFrame(tick)].board[1]?.since ?? 0;
    const story = topStory(this.lately?.news.stories.filter(({ at }) => at >= phaseBegan) ?? [], tick);
    const followed = scene.bodies.find((body) => body.name === this.chosen);
    if (mode === "free") this.cameras.free(seconds);
    else if (mode === "follow") this.cameras.follow(followed, terrain, seconds);
    else this.cameras.direct(story, scene, terrain, seconds);
    const captions = {
      free: "Drag to look. W A S D to fly, E and Q to rise and sink.",
      follow: followed?.name ?? "Choose an agent to follow.",
      auto: story?.text,
    };
    show(part("caption"), captions[/** @type {"free" | "follow" | "auto"} */ (mode)]);
    this.world.draw(scene, this.cameras.camera, CAMERA_DEGREES);
  }
}

/** @param {string | null} playToken */
function watchLive(playToken) {
  const send = connect("watch", (message) => {
    if (message.header) page.open(message.header, true);
    page.store?.add(message);
    if ("paused" in message) page.transport.set(message.paused || message.over, message.speed);
    if (!message.over) return;
    notify("The run has ended. To go through it again, give its folder to “greenroom replay”.");
    show(part("source"), "Ended");
  });
  const page = new Page(new Transport(send));
  part("play-link", HTMLAnchorElement).hash = playToken ? `token=${playToken}` : "";
}

async function watchReplay() {
  notify("Loading the replay…");
  const [header, ...lines] = (await (await fetch(`/replay${query}`)).text()).trimEnd().split("\n");
  const store = new Page(new Transport(null)).open(JSON.parse(header), false);
  for (const line of lines) store.add(JSON.parse(line));
  const isWhole = lines.at(-1)?.startsWith('{"end"');
  notify(isWhole ? "" : "This run is incomplete. Its replay is cut off, and plays as far as it goes.");
}

const source = await access("watch");
if (source?.live) watchLive(source.play_token);
else if (source) await watchReplay().catch((error) => notify(`This replay cannot be read: ${error.message}`));
