// The page on which a person plays. It is sent only that one body's percepts, and so can show nothing else.

import { connect, requestAccess } from "./connection.js";
import { byId, html, meter, notify, setChildren, setOptions } from "./dom.js";
import { chatLine, scoreline, setSides } from "./sides.js";
import { MapView } from "./map-view.js";
import { ObjectKinds } from "./objects.js";
import { PlayerControls } from "./player-controls.js";
import { extrapolate, landmarksOutOfSight, sceneInSight } from "./player-scene.js";
import { offerOptions, teamNotice } from "./player-teams.js";
import { FULL_TURN, MS_PER_TICK, TICKS_PER_SECOND, clamp, formatTick, frameSeconds } from "./units.js";
import { WorldView } from "./world-view.js";

/** @import {Option} from "./dom.js" */
/** @import {Deed} from "./player-controls.js" */
/** @import {TeamView} from "./player-teams.js" */
/** @import {Assignment, Header, Percept, Point, Remark} from "./types.js" */

const EYE_METRES = 1.6;
const VIEW_DEGREES = { min: 40, max: 110 };
/** The controls are sent at least this often, which shows the server that the player is still there. */
const KEEP_ALIVE_MS = 1000;
const REJOIN_RETRY_MS = 2000;
const CHAT_LINES = 5;
/** On spawning, the player is turned to the most open of so many directions, as far as they are measured. */
const SPAWN_LOOK = { directions: 16, maxMetres: 30 };

class PlayPage {
  constructor() {
    /** @type {{header: Header, objectKinds: ObjectKinds} | null} */
    this.game = null;
    /** @type {{name: string, side: string, offers: string[]} | null} Kept, to join again after a lost connection. */
    this.joinRequest = null;
    this.hasPlayed = false;
    /** @type {Percept | null} */
    this.percept = null;
    /** @type {Point | null} Where the player's team, or the one that invites them, is wanted. */
    this.teamPlace = null;
    this.perceivedAt = 0;
    this.drawnAt = 0;
    /** The held controls that were last sent, as JSON. */
    this.sentControls = "";
    this.controls = new PlayerControls(
      () => Boolean(this.percept),
      (deed) => this.sendControls(deed),
    );
    this.map = new MapView(byId("map", HTMLCanvasElement));
    this.world = new WorldView(byId("world", HTMLCanvasElement), byId("labels", HTMLCanvasElement));
    this.send = connect("play", (message) => this.receive(message));
    byId("join").onsubmit = (event) => {
      event.preventDefault();
      const name = byId("name", HTMLInputElement).value.trim();
      const select = byId("offers", HTMLSelectElement);
      const offer = select.disabled ? "" : select.value;
      this.joinRequest = { name, side: byId("side", HTMLSelectElement).value, offers: offer ? [offer] : [] };
      this.send(this.joinRequest);
    };
    byId("side").onchange = () => this.listOffers();
    setInterval(() => this.sendControls({}), KEEP_ALIVE_MS);
    requestAnimationFrame((now) => this.draw(now));
  }

  /** @param {Deed} [deed] Without one, the controls are sent only if they have changed. */
  sendControls(deed) {
    if (!this.percept) return;
    const { body } = this.percept;
    const controls = this.controls.read(Boolean(body));
    const json = JSON.stringify(controls);
    if (deed || json !== this.sentControls) this.send({ ...controls, ...deed });
    this.sentControls = json;
    // A body does not hear its own lines.
    if (deed?.say && body) addChatLine({ speaker: body.id, side: body.side, text: deed.say.text });
  }

  /** @param {any} message */
  receive({ header, joined, refused, percept, assignment, filed, teams, over }) {
    if (header) this.open(header);
    if (joined) this.onJoined();
    if (refused) this.onRefused(refused);
    if (over) {
      notify("The match is over, with the score above.");
      document.exitPointerLock();
    }
    if (percept) this.perceive(percept, assignment, filed);
    if (teams) this.showTeams(teams, percept);
  }

  /** @param {Header} header */
  open(header) {
    setSides(header);
    this.game = { header, objectKinds: new ObjectKinds(header) };
    this.percept = null;
    this.map.open(header);
    this.world.open(header);
    setChildren(byId("credit"), header.credit ?? "");
    setChildren(byId("title"), html("b", {}, header.title));
    /** @type {Option[]} */
    const sides = header.sides.map((side) => [side, `Play for ${side}`]);
    setOptions(byId("side", HTMLSelectElement), [...sides, ["green", "Report, for green"]]);
    this.listOffers();
    if (this.joinRequest) this.send(this.joinRequest);
  }

  /** Lists what a player of the chosen side can offer the mediator. */
  listOffers() {
    const offers = this.game?.header.offers?.[byId("side", HTMLSelectElement).value];
    const select = byId("offers", HTMLSelectElement);
    select.disabled = !offers;
    if (offers) setOptions(select, offerOptions(offers));
  }

  /**
   * @param {TeamView} teams
   * @param {Percept} percept
   */
  showTeams(teams, percept) {
    this.teamPlace = (teams.invitation ?? teams.delivery ?? teams.duty)?.place ?? null;
    setChildren(byId("team"), teamNotice(teams, percept));
  }

  onJoined() {
    this.hasPlayed = true;
    byId("join").hidden = true;
    setChildren(byId("refusal"));
    notify("You are in. If nothing happens, the match is paused.");
  }

  /** @param {string} reason */
  onRefused(reason) {
    if (this.hasPlayed) {
      // After a lost connection, the player's old body may still have the name.
      setTimeout(() => {
        if (!this.percept) this.send(this.joinRequest);
      }, REJOIN_RETRY_MS);
      return;
    }
    byId("join").hidden = false;
    const plainReason = reason.replaceAll("`", "").replace(/\s*help: /, ": ");
    setChildren(byId("refusal"), `Sorry, ${plainReason}.`);
    notify("");
  }

  /**
   * @param {Percept} percept
   * @param {Assignment} assignment
   * @param {string[]} filed The latest reports that were filed for a reporter.
   */
  perceive(percept, assignment, filed) {
    if (!this.game) return;
    const { body } = percept;
    if (!this.percept) notify("");
    const hasSpawned = body && !this.percept?.body;
    if (hasSpawned) this.faceOpenSpace(body.position);
    this.percept = percept;
    this.perceivedAt = performance.now();
    for (const { kind, side, state } of percept.objects) this.game.objectKinds.observe(kind, side, state);
    for (const remark of percept.chat) addChatLine(remark);

    const clock = html("span", { class: "faint" }, formatTick(percept.time * TICKS_PER_SECOND + 1));
    setChildren(byId("score"), scoreline(this.game.header, percept.scores), clock);
    setChildren(byId("vitals"), vitals(percept));
    setChildren(byId("caption"), caption(percept, assignment));
    const reports = filed.map((line) => html("li", {}, html("b", { class: "green" }, "Filed"), line));
    setChildren(byId("filed"), reports);
    const { dataset } = document.body;
    dataset.side = this.joinRequest?.side;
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
    const { percept, game, controls } = this;
    if (!percept?.body || !game) return;
    controls.turn(seconds);
    this.sendControls();

    const ageSeconds = clamp(now - this.perceivedAt, 0, MS_PER_TICK) / 1000;
    const me = { ...extrapolate(percept.body, percept.body.health, ageSeconds), facing: controls.yaw };
    const scene = sceneInSight(percept, ageSeconds, game.objectKinds);
    const camera = { x: me.x, y: me.y, z: me.z + EYE_METRES, yaw: controls.yaw, pitch: controls.pitch };
    this.world.draw(scene, camera, clamp(game.header.field_of_view, VIEW_DEGREES.min, VIEW_DEGREES.max));
    const landmarks = landmarksOutOfSight(game.header, scene.things, game.objectKinds);
    const mapScene = { ...scene, bodies: [...scene.bodies, me], things: [...landmarks, ...scene.things] };
    this.map.draw(mapScene, { viewers: [me], goal: this.teamPlace });
  }
}

/** @param {Remark} remark */
function addChatLine(remark) {
  const chat = byId("chat");
  chat.append(chatLine(remark));
  if (chat.children.length > CHAT_LINES) chat.firstChild?.remove();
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
if (access?.live) new PlayPage();
else if (access) notify("This is a replay, so there is nothing to join.");
byId("join").hidden = !access?.live;
