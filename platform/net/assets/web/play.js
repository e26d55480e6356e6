// The page on which a person plays. It is sent only that one body's percepts, and so can show nothing else.

import { connect, requestAccess } from "./connection.js";
import { byId, context2d, html, meter, notify, setChildren } from "./dom.js";
import { MapView } from "./map-view.js";
import { ObjectKinds } from "./objects.js";
import { PlayerChat } from "./player-chat.js";
import { PlayerControls } from "./player-controls.js";
import { extrapolate, landmarksOutOfSight, sceneInSight } from "./player-scene.js";
import { PlayerSeat } from "./player-seat.js";
import { teamNotice } from "./player-teams.js";
import { scoreline, setSides } from "./sides.js";
import { FULL_TURN, MS_PER_TICK, TICKS_PER_SECOND, clamp, formatTick, frameSeconds } from "./units.js";
import { Viewport } from "./viewport.js";
import { WorldView } from "./world-view.js";

/** @import {TypedLine} from "./player-chat.js" */
/** @import {Deed} from "./player-controls.js" */
/** @import {TeamView} from "./player-teams.js" */
/** @import {Assignment, Header, Percept, Point} from "./types.js" */
/**
 * What the server sends in each tick. `filed` has a reporter's latest reports.
 * @typedef {object} View
 * @property {Percept} percept
 * @property {Assignment} assignment
 * @property {string[]} filed
 * @property {TeamView} teams
 * @property {TypedLine[]} lines
 * @property {{fired: number, hit: number, in_flight: Point[]}} shots
 */

const EYE_METRES = 1.6;
const VIEW_DEGREES = { min: 40, max: 110 };
/** The controls are sent at least this often, which shows the server that the player is still there. */
const KEEP_ALIVE_MS = 1000;
/** How long the player sees their own shot, and the mark of a hit. */
const SHOT_MS = 180;
const HIT_MS = 350;
/** On spawning, the player is turned to the most open of so many directions, as far as they are measured. */
const SPAWN_LOOK = { directions: 16, maxMetres: 30 };

class PlayPage {
  constructor() {
    /** @type {{header: Header, objectKinds: ObjectKinds, map: MapView} | null} */
    this.game = null;
    /** @type {View | null} */
    this.view = null;
    this.perceivedAt = 0;
    this.firedAt = -Infinity;
    this.hitAt = -Infinity;
    this.drawnAt = 0;
    /** The held controls that were last sent, as JSON. */
    this.sentControls = "";
    this.controls = new PlayerControls(
      () => Boolean(this.view && this.seat.request),
      (deed) => this.sendControls(deed),
    );
    this.chat = new PlayerChat((say) => this.sendControls({ say }));
    this.viewport = new Viewport(byId("map", HTMLCanvasElement));
    this.world = new WorldView(byId("world", HTMLCanvasElement), byId("labels", HTMLCanvasElement));
    this.send = connect("play", (message) => this.receive(message));
    this.seat = new PlayerSeat(this.send);
    setInterval(() => this.sendControls({}), KEEP_ALIVE_MS);
    requestAnimationFrame((now) => this.draw(now));
  }

  /**
   * Returns whether it sent anything.
   * @param {Deed} [deed] Without one, the controls are sent only if they have changed.
   */
  sendControls(deed) {
    if (!this.view) return false;
    const controls = this.controls.read(Boolean(this.view.percept.body));
    const json = JSON.stringify(controls);
    const isDue = Boolean(deed) || json !== this.sentControls;
    this.sentControls = json;
    return isDue && this.send({ ...controls, ...deed });
  }

  /** @param {any} message */
  receive(message) {
    if (message.header) this.open(message.header);
    if (message.joined) this.seat.onJoined(message);
    if (message.refused) this.seat.onRefused(message.refused);
    if (message.replaced) this.seat.giveUp("You have taken your seat in another tab.");
    if (message.percept) this.show(message);
    if (message.over) {
      notifyOfEnd("The match is over, with the score above.");
      document.exitPointerLock();
    }
  }

  /** @param {Header} header */
  open(header) {
    setSides(header);
    this.game = { header, objectKinds: new ObjectKinds(header), map: new MapView(this.viewport, header) };
    this.view = null;
    this.world.open(header);
    this.chat.reset();
    setChildren(byId("credit"), header.credit ?? "");
    setChildren(byId("title"), html("b", {}, header.title));
    this.seat.open(header);
  }

  /** @param {View} view */
  show(view) {
    const player = this.seat.request;
    if (!this.game || !player) return;
    const { percept, assignment, filed, teams, lines, shots } = view;
    const { body } = percept;
    const before = this.view;
    const now = performance.now();
    if (!before) notify("");
    // One who comes back to their seat looks the way that they did.
    if (body && !before && this.seat.isBack) this.controls.yaw = Math.atan2(body.facing[1], body.facing[0]);
    else if (body && !before?.percept.body) this.faceOpenSpace(body.position);
    // A shot is timed from the first frame that draws it, so that a slow page misses none.
    if (before && shots.fired > before.shots.fired) this.firedAt = Infinity;
    if (before && shots.hit > before.shots.hit) this.hitAt = Infinity;
    this.view = view;
    this.perceivedAt = now;
    for (const { kind, side, state } of percept.objects) this.game.objectKinds.observe(kind, side, state);
    this.chat.show(percept.chat, lines, player);

    const clock = html("span", { class: "faint" }, formatTick(percept.time * TICKS_PER_SECOND + 1));
    setChildren(byId("score"), scoreline(this.game.header, percept.scores), clock);
    const who = html("b", {}, [player.name, this.seat.chosenClass()].filter(Boolean).join(", "));
    setChildren(byId("vitals"), who, vitals(percept));
    setChildren(byId("caption"), caption(percept, assignment));
    setChildren(byId("team"), teamNotice(teams, percept));
    const reports = filed.map((line) => html("li", {}, html("b", { class: "green" }, "Filed"), line));
    setChildren(byId("filed"), reports);
    const { dataset } = document.body;
    dataset.side = player.side;
    dataset.hit = String(Boolean(body?.hit_from));
    dataset.place = body?.position.join(" ") ?? "";
  }

  /**
   * Turns the player so that they do not start by facing a wall.
   * @param {Point} position
   */
  faceOpenSpace([x, y]) {
    let longest = -1;
    for (let step = 0; step < SPAWN_LOOK.directions; step++) {
      const angle = (step * FULL_TURN) / SPAWN_LOOK.directions;
      const metres = this.world.terrain?.distanceToWall(x, y, angle, SPAWN_LOOK.maxMetres) ?? 0;
      if (metres > longest) {
        longest = metres;
        this.controls.yaw = angle;
      }
    }
    this.controls.pitch = 0;
  }

  /** @param {number} now */
  draw(now) {
    requestAnimationFrame((next) => this.draw(next));
    const seconds = frameSeconds(this.drawnAt, now);
    this.drawnAt = now;
    const { view, game, controls } = this;
    const body = view?.percept.body;
    if (!view || !body || !game) return;
    controls.turn(seconds);
    this.sendControls();

    const ageSeconds = clamp(now - this.perceivedAt, 0, MS_PER_TICK) / 1000;
    this.firedAt = Math.min(this.firedAt, now);
    this.hitAt = Math.min(this.hitAt, now);
    const isFiring = now - this.firedAt < SHOT_MS;
    const me = { ...extrapolate(body, body.health, ageSeconds), facing: controls.yaw, isFiring };
    const scene = { ...sceneInSight(view.percept, ageSeconds, game.objectKinds), shots: view.shots.in_flight };
    const camera = { x: me.x, y: me.y, z: me.z + EYE_METRES, yaw: controls.yaw, pitch: controls.pitch };
    this.world.draw(scene, camera, clamp(game.header.field_of_view, VIEW_DEGREES.min, VIEW_DEGREES.max));
    if (isFiring) drawOwnShot(this.world.labelCanvas);
    document.body.dataset.struck = String(now - this.hitAt < HIT_MS);
    const landmarks = landmarksOutOfSight(game.header, scene.things, game.objectKinds);
    const mapScene = { ...scene, bodies: [...scene.bodies, me], things: [...landmarks, ...scene.things] };
    const place = (view.teams.invitation ?? view.teams.delivery ?? view.teams.duty)?.place;
    game.map.draw(mapScene, { viewers: [me], mark: place ? { x: place[0], y: place[1] } : undefined });
  }
}

/**
 * A tracer from the weapon, at the lower right, to the sights.
 * @param {HTMLCanvasElement} canvas It lies over the 3D view.
 */
function drawOwnShot(canvas) {
  const context = context2d(canvas);
  const { clientWidth: width, clientHeight: height } = canvas;
  context.beginPath();
  context.moveTo(width / 2, height / 2);
  context.lineTo(0.6 * width, height);
  context.lineTo(0.63 * width, height);
  context.fillStyle = "#ffe9a8c0";
  context.fill();
}

/** @param {string} text */
function notifyOfEnd(text) {
  notify(text, html("a", { href: "/audience" }, "Read the stories"));
}

/**
 * The player's health, armour and weapons.
 * @param {Percept} percept
 */
function vitals({ body, weapons }) {
  if (!body) return "You are down, and will be back shortly.";
  const armour = body.armour > 0 && `, ${Math.ceil(body.armour * 100)} armour`;
  const health = html("span", {}, meter(body.health), `${Math.ceil(body.health * 100)} health`, armour);
  const slots = weapons.map(({ name, ammo }, index) => {
    const rounds = ammo === null ? "" : ` (${ammo})`;
    return html("span", { class: name === body.weapon ? "chosen" : "faint" }, `${index + 1} ${name}${rounds}`);
  });
  return [health, ...slots];
}

/**
 * What the player carries, or else a reporter's assignment.
 * @param {Percept} percept
 * @param {Assignment} assignment
 */
function caption({ body, objects }, assignment) {
  const carried = body && objects.find((object) => object.carrier === body.id);
  if (carried) return `You have the ${carried.id.replaceAll("-", " ")}`;
  if (!assignment) return "";
  if (typeof assignment === "string") return `Your editor says: ${assignment}`;
  const [[verb, object]] = Object.entries(assignment);
  return `Your editor says: ${verb} the ${object.replaceAll("-", " ")}`;
}

const access = await requestAccess("play");
if (access?.live && !access.over) new PlayPage();
else if (access) notifyOfEnd(access.live ? "The match is over." : "This is a replay, so there is nothing to join.");
