// A person's page. It is sent that one body's percepts, and so can show nothing else.

import { clock, heldKeys, html, isTyping, meter, notify, offer, part, scoreline, show } from "./dom.js";
import { access, connect } from "./link.js";
import { MapView } from "./map-view.js";
import { WorldView } from "./world-view.js";

/** @import {Body, Header, Scene} from "./types.js" */

const TICK_MS = 100;
const TURN_RADIANS_A_SECOND = 2.6;
const EYE_METRES = 1.6;

/**
 * @param {any} seen A sighting, or its own body.
 * @param {number} health
 * @param {number} seconds How long ago it was seen. It is drawn where it will have got to.
 * @returns {Body}
 */
function bodyOf({ id, side, position, velocity, facing, is_firing: isFiring = false }, health, seconds) {
  const [x, y, z] = position.map(
    (/** @type {number} */ part, /** @type {number} */ axis) => part + velocity[axis] * seconds,
  );
  return { name: id ?? "", side, x, y, z, facing: Math.atan2(facing[1], facing[0]), health, isFiring, isHit: false };
}

class Player {
  constructor() {
    /** @type {Header | null} */
    this.header = null;
    /** @type {{name: string, side: string} | null} Kept, to join again after a lost connection. */
    this.joining = null;
    /** @type {any} */
    this.percept = null;
    this.heardAt = 0;
    this.drawnAt = 0;
    this.yaw = 0;
    this.pitch = 0;
    this.isFiring = false;
    this.sent = "";
    this.hasPlayed = false;
    this.keys = heldKeys();
    this.map = new MapView(part("map", HTMLCanvasElement));
    this.world = new WorldView(part("world", HTMLCanvasElement), part("labels", HTMLCanvasElement));
    this.send = connect("play", (message) => this.hear(message));
    this.listen();
    setInterval(() => this.press({}), 1000);
    requestAnimationFrame((now) => this.draw(now));
  }

  listen() {
    const [surface, line] = [part("labels"), part("line", HTMLInputElement)];
    part("join").onsubmit = (event) => {
      event.preventDefault();
      this.joining = { name: part("name", HTMLInputElement).value.trim(), side: part("side", HTMLSelectElement).value };
      this.send(this.joining);
    };
    part("talk").onsubmit = (event) => {
      event.preventDefault();
      if (line.value) this.press({ say: { channel: part("channel", HTMLSelectElement).value, text: line.value } });
      line.value = "";
      line.blur();
    };
    for (const button of part("orders").querySelectorAll("button")) {
      button.onclick = () => {
        this.press({ say: { channel: "side", text: button.value } });
        button.blur();
      };
    }
    surface.onmousedown = () => {
      if (document.pointerLockElement) this.isFiring = true;
      else
        surface
          .requestPointerLock()
          ?.catch(() => notify("The mouse cannot be captured here. Turn with the arrow keys, and fire with F."));
      this.press();
    };
    addEventListener("mouseup", () => (this.isFiring = false));
    surface.onmousemove = ({ movementX, movementY }) => {
      if (document.pointerLockElement)
        [this.yaw, this.pitch] = [
          this.yaw + movementX / 400,
          Math.min(0.7, Math.max(-0.7, this.pitch - movementY / 400)),
        ];
    };
    addEventListener("keydown", (event) => {
      if (isTyping(event) || !this.percept || event.ctrlKey || event.metaKey) return;
      if (["Space", "Enter", "ArrowUp", "ArrowDown"].includes(event.code)) event.preventDefault();
      if (event.code === "Enter") line.focus();
      if (!event.repeat)
        /** @type {HTMLElement | null} */ (part("orders").querySelector(`[data-key="${event.code}"]`))?.click();
      this.press(/^Digit[1-9]$/.test(event.code) ? { weapon: Number(event.code[5]) - 1 } : undefined);
    });
  }

  /** @param {{weapon?: number, say?: {channel: string, text: string}}} [once] With it, the controls are sent even if they have not changed. */
  press(once) {
    if (!this.percept) return;
    /** @param {...string} codes */
    const held = (...codes) => Number(codes.some((code) => this.keys.has(code)));
    const controls = {
      facing: this.percept.body && Math.round(this.yaw * 1000) / 1000,
      movement: [held("KeyW", "ArrowUp") - held("KeyS", "ArrowDown"), held("KeyD") - held("KeyA")],
      walk: Boolean(held("ShiftLeft", "ShiftRight")),
      jump: Boolean(held("Space")),
      fire: this.isFiring || Boolean(held("KeyF")),
      use: Boolean(held("KeyE")),
    };
    if (once || JSON.stringify(controls) !== this.sent) this.send({ ...controls, ...once });
    this.sent = JSON.stringify(controls);
    if (once?.say && this.percept.body)
      this.quote({ speaker: this.percept.body.id, side: this.percept.body.side, text: once.say.text });
  }

  /** @param {any} message */
  hear({ header, joined, refused, percept, assignment, filed, over }) {
    if (header) {
      [this.header, this.percept] = [header, null];
      this.map.open(header);
      this.world.open(header);
      show(part("title"), html("b", {}, header.title));
      offer(part("side", HTMLSelectElement), [
        ...header.sides.map((/** @type {string} */ side) => [side, `Play for ${side}`]),
        ["green", "Report, for green"],
      ]);
      if (this.joining) this.send(this.joining);
    }
    // After a lost connection its old body may still be leaving.
    if (refused && this.hasPlayed) setTimeout(() => this.percept || this.send(this.joining), 2000);
    else if (joined || refused) {
      this.hasPlayed = Boolean(joined);
      part("join").hidden = Boolean(joined);
      show(part("refusal"), refused && `Sorry, ${refused.replaceAll("`", "").replace(/\s*help: /, ": ")}.`);
      notify(joined ? "You are in. If nothing happens, the match is paused." : "");
    }
    if (over) {
      notify("The match is over, with the score above.");
      document.exitPointerLock();
    }
    if (percept) this.perceive(percept, assignment, filed);
  }

  /**
   * @param {any} percept
   * @param {string | Record<string, string> | null} assignment
   * @param {string[]} filed
   */
  perceive(percept, assignment, filed) {
    const { body, weapons, chat, scores, time } = percept;
    if (!this.percept) notify("");
    if (body && !this.percept?.body) this.faceTheOpen(body.position);
    [this.percept, this.heardAt] = [percept, performance.now()];
    for (const remark of chat) this.quote(remark);
    if (this.header)
      show(part("score"), scoreline(this.header, scores), html("span", { class: "faint" }, clock(time * 10 + 1)));
    const held = percept.objects
      .filter((/** @type {any} */ object) => body && object.carrier === body.id)
      .map((/** @type {any} */ object) => `You have the ${object.id.replaceAll("-", " ")}`);
    const job =
      typeof assignment === "string"
        ? assignment
        : assignment && Object.entries(assignment)[0].join(" the ").replaceAll("-", " ");
    show(
      part("vitals"),
      body
        ? [
            html(
              "span",
              {},
              meter(body.health),
              `${Math.ceil(body.health * 100)} health`,
              body.armour > 0 && `, ${Math.ceil(body.armour * 100)} armour`,
            ),
            ...weapons.map((/** @type {any} */ { name, ammo }, /** @type {number} */ place) =>
              html(
                "span",
                { class: name === body.weapon ? "chosen" : "faint" },
                `${place + 1} ${name}${ammo === null ? "" : ` (${ammo})`}`,
              ),
            ),
          ]
        : "You are down, and will be back shortly.",
    );
    show(part("caption"), held[0] ?? (job && `Your editor says: ${job}`));
    show(
      part("filed"),
      filed.map((line) => html("li", {}, html("b", { class: "green" }, "Filed"), line)),
    );
    Object.assign(document.body.dataset, {
      side: this.joining?.side,
      hit: String(Boolean(body?.hit_from)),
      place: body?.position.join(" ") ?? "",
    });
  }

  /** @param {number[]} position Nobody wants to come on facing a wall. */
  faceTheOpen([x, y]) {
    /** @param {number} angle */
    const room = (angle) => this.world.terrain?.reach(x, y, angle, 30) ?? 0;
    this.yaw = Array.from({ length: 16 }, (_, step) => (step * Math.PI) / 8).sort((a, b) => room(b) - room(a))[0];
    this.pitch = 0;
  }

  /** @param {{speaker: string, side: string, text: string}} remark */
  quote({ speaker, side, text }) {
    const chat = part("chat");
    chat.append(html("li", {}, html("b", { class: side }, speaker), text));
    if (chat.children.length > 5) chat.firstChild?.remove();
  }

  /** @param {number} now */
  draw(now) {
    requestAnimationFrame((next) => this.draw(next));
    const [{ percept, header }, seconds] = [this, Math.min((now - this.drawnAt) / 1000, 0.25)];
    this.drawnAt = now;
    if (!percept?.body || !header) return;
    this.yaw +=
      (Number(this.keys.has("ArrowRight")) - Number(this.keys.has("ArrowLeft"))) * TURN_RADIANS_A_SECOND * seconds;
    this.press();
    const age = Math.min(Math.max(now - this.heardAt, 0), TICK_MS) / 1000;
    const own = { ...bodyOf(percept.body, percept.body.health, age), facing: this.yaw };
    /** @type {Scene} */
    const scene = {
      bodies: [
        ...percept.sightings.map((/** @type {any} */ seen) => bodyOf(seen, seen.health ?? 1, age)),
        ...percept.fallen.map((/** @type {any} */ seen) => bodyOf(seen, 0, 0)),
      ],
      things: percept.objects
        .filter((/** @type {any} */ object) => object.carrier !== own.name)
        .map((/** @type {any} */ { id, kind, side, state, position: [x, y, z] }) => ({
          id,
          kind,
          side,
          state,
          x,
          y,
          z,
          isCarried: state === "carried",
        })),
      items: percept.items
        .filter((/** @type {any} */ item) => item.is_there)
        .map((/** @type {any} */ item) => [item.kind, item.position]),
      shots: [],
    };
    this.world.draw(
      scene,
      { x: own.x, y: own.y, z: own.z + EYE_METRES, yaw: this.yaw, pitch: this.pitch },
      Math.min(Math.max(header.field_of_view, 40), 110),
    );
    // Where things started is on the map that every agent has.
    const homes = header.objects.filter(
      ({ id, kind }) => kind !== "flag" && kind !== "bomb" && !scene.things.some((thing) => thing.id === id),
    );
    const known = homes.map(({ id, kind, side, home: [x, y, z] }) => ({
      id,
      kind,
      side,
      state: "home",
      x,
      y,
      z,
      isCarried: false,
    }));
    this.map.draw(
      { ...scene, bodies: [...scene.bodies, own], things: [...known, ...scene.things] },
      { viewers: [own] },
    );
  }
}

const source = await access("play");
if (source?.live) new Player();
else if (source) notify("This is a replay, so there is nothing to join.");
part("join").hidden = !source?.live;
