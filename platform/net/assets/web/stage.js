// The left of the main page: whichever views the society has, with their legend and the chat.

import { Cameras, topStory } from "./cameras.js";
import { byId, context2d, html, setChildren } from "./dom.js";
import { drawKey } from "./glyphs.js";
import { lastUpTo, upTo } from "./ledger.js";
import { countUpTo } from "./lists.js";
import { OverlayMaker } from "./map-overlay.js";
import { MapView } from "./map-view.js";
import { PlacesView } from "./places-view.js";
import { chatLine } from "./sides.js";
import { SocietyView } from "./society-view.js";
import { tickOf } from "./store.js";
import { TICKS_PER_SECOND } from "./units.js";
import { Viewport } from "./viewport.js";
import { WorldView } from "./world-view.js";

/** @import {Key} from "./glyphs.js" */
/** @import {Overlay} from "./map-view.js" */
/** @import {Store} from "./store.js" */
/** @import {Moment, Scene, Wording} from "./types.js" */

const CAMERA_DEGREES = 75;
const CHAT = { lines: 3, ticks: 60 };
/** With more bodies than this, the reporters' fields of view are not drawn. */
const MAX_BODIES_FOR_SIGHT = 200;
/** A map wider than this is too large for one camera to tell its story, so the page opens on the map alone. */
const MAX_METRES_FOR_BOTH = 150;
const ZOOM_STEP = 1.6;
const KEY_PIXELS = 16;
/** The camera chooses among this many of the latest stories. */
const RECENT_STORIES = 50;

/** The views, and the parts that the page keeps from one run to the next. */
export class Stage {
  /** @param {(id: string) => void} onPick */
  constructor(onPick) {
    this.viewport = new Viewport(byId("map", HTMLCanvasElement), onPick);
    this.societyViewport = new Viewport(byId("society", HTMLCanvasElement), onPick);
    this.world = new WorldView(byId("world", HTMLCanvasElement), byId("labels", HTMLCanvasElement));
    this.cameraMode = byId("camera", HTMLSelectElement);
    this.cameras = new Cameras(byId("labels"), () => {
      this.cameraMode.value = "free";
    });
    /** @type {{store: Store, map: MapView | PlacesView, society: SocietyView, overlays: OverlayMaker} | null} */
    this.run = null;
    /** @type {Overlay} As of the last update, like the next two. */
    this.overlay = {};
    /** @type {Key[]} */
    this.keys = [];
    /** @type {Wording | undefined} */
    this.topStory = undefined;
    byId("zoom-in").onclick = () => this.viewport.zoomBy(ZOOM_STEP);
    byId("zoom-out").onclick = () => this.viewport.zoomBy(1 / ZOOM_STEP);
    byId("zoom-reset").onclick = () => {
      this.viewport.address = "";
    };
  }

  /** @param {Store} store */
  open(store) {
    const { header } = store;
    const map = header.places?.length ? new PlacesView(this.viewport, header) : new MapView(this.viewport, header);
    this.run = { store, map, society: new SocietyView(this.societyViewport, store), overlays: new OverlayMaker(store) };
    this.world.open(header);
    setChildren(byId("credit"), header.credit ?? "");
  }

  /** The views that the society has. The first is the one that the page opens on. */
  views() {
    if (!this.run) return [];
    const { store, map } = this.run;
    if (map instanceof PlacesView) return ["map"];
    const hasWorld = store.header.map || store.cast.hasBodies() || store.frames.some((frame) => frame.cast.length > 0);
    if (!hasWorld) return ["society"];
    const isArena = store.header.map && store.header.armed !== false && map.terrain.width <= MAX_METRES_FOR_BOTH;
    return isArena ? ["both", "map", "world", "society"] : ["map", "both", "world", "society"];
  }

  /** Which of the map's layers the society has. */
  layers() {
    const store = this.run?.store;
    const isMap = this.run?.map instanceof MapView;
    const hasNews = isMap && Boolean(store?.hasNews());
    return {
      sight: hasNews,
      teams: isMap && Boolean(store?.hasTeams()),
      beliefs: hasNews && Boolean(store?.header.editor && store.rulebook.openStates.size > 0),
      missed: hasNews,
    };
  }

  /** @param {keyof ReturnType<Stage["layers"]>} layer */
  isOn(layer) {
    const box = byId(`show-${layer}`, HTMLInputElement);
    return box.checked && !box.parentElement?.hidden;
  }

  /**
   * Works out all that changes more slowly than bodies move.
   * @param {Moment} moment
   * @param {string} view
   */
  update(moment, view) {
    if (!this.run) return;
    const { store, map, society, overlays } = this.run;
    const { tick } = moment;
    for (const [layer, isThere] of Object.entries(this.layers())) {
      /** @type {HTMLElement} */ (byId(`show-${layer}`).parentElement).hidden = !isThere;
    }
    const layers = { teams: this.isOn("teams"), beliefs: this.isOn("beliefs"), missed: this.isOn("missed") };
    this.overlay = overlays.overlay(moment, layers);
    if (view === "society") this.setKeys(society.keys());
    else this.setKeys(map instanceof MapView && view !== "world" ? overlays.keys(moment, layers) : []);

    // The players have moved on from a story of an earlier phase, such as the last round.
    const phaseStart = TICKS_PER_SECOND * (store.boardAt(tick).phase?.since ?? 0);
    const stories = upTo(store.ledger.stories, tick).slice(-RECENT_STORIES);
    const current = stories.filter((story) => TICKS_PER_SECOND * (story.at ?? Infinity) >= phaseStart);
    const wordings = current.flatMap((story) => ({ ...story, ...lastUpTo(story.wordings, tick), tick: story.tick }));
    this.topStory = topStory(wordings, tick);

    const chat = store.entries("chat");
    const lines = chat.slice(countUpTo(chat, tick - CHAT.ticks, tickOf), countUpTo(chat, tick, tickOf));
    const toLine = (/** @type {typeof lines[0]} */ [, , speaker, { side, text }]) =>
      chatLine(speaker, text, store.cast.lookOf(speaker, side).colour);
    setChildren(byId("chat"), lines.slice(-CHAT.lines).map(toLine));
  }

  /** @param {Key[]} keys */
  setKeys(keys) {
    if (JSON.stringify(keys) === JSON.stringify(this.keys)) return;
    this.keys = keys;
    const items = keys.map((key) => {
      const canvas = html("canvas", { width: 2 * KEY_PIXELS, height: 2 * KEY_PIXELS });
      const context = context2d(canvas);
      context.scale(2, 2);
      drawKey(context, key, KEY_PIXELS / 2, KEY_PIXELS / 2);
      return html("li", {}, canvas, key.label);
    });
    byId("legend").replaceChildren(...items);
  }

  /**
   * Draws one frame.
   * @param {Moment} moment As of the last update.
   * @param {string} view
   * @param {number} tick
   * @param {number} seconds The time since the last frame.
   */
  draw(moment, view, tick, seconds) {
    if (!this.run) return;
    if (view === "society") {
      this.run.society.draw(moment, tick);
      return;
    }
    const scene = this.run.store.sceneAt(tick);
    if (view !== "world") {
      const showsSight = this.isOn("sight") && scene.bodies.length <= MAX_BODIES_FOR_SIGHT;
      const viewers = scene.bodies.filter(
        (body) => body.health > 0 && (body.name === moment.agent || (showsSight && body.look.isReporter)),
      );
      this.run.map.draw(scene, { ...this.overlay, viewers });
    }
    if (view !== "map") this.drawWorld(scene, moment.agent, seconds);
  }

  /**
   * @param {Scene} scene
   * @param {string | undefined} agent
   * @param {number} seconds
   */
  drawWorld(scene, agent, seconds) {
    const { terrain } = this.world;
    if (!terrain) return;
    const { mark } = this.overlay;
    let caption;
    if (this.cameraMode.value === "free") {
      this.cameras.fly(seconds);
      caption = "Drag to look. W A S D to fly, E and Q to rise and sink.";
    } else if (this.cameraMode.value === "follow") {
      const followed = scene.bodies.find((body) => body.name === agent);
      this.cameras.follow(followed ?? this.cameras.placeOf(mark && [mark.x, mark.y]), terrain, seconds);
      caption = followed?.name ?? (mark ? "" : "Select an agent or an event to follow.");
    } else {
      this.cameras.followStory(this.topStory, scene, terrain, seconds);
      caption = this.topStory?.text;
    }
    setChildren(byId("caption"), caption);
    this.world.draw(scene, this.cameras.camera, CAMERA_DEGREES);
  }
}
