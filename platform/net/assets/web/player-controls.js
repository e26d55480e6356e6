// A player's keyboard and mouse, and the controls that they make for the server.

import { byId, heldKeys, isShortcutAllowed, notify } from "./dom.js";
import { clamp } from "./units.js";

/**
 * Something that is done once, unlike a control that is held.
 * @typedef {{weapon?: number, reply?: string, say?: {channel: string, text: string}}} Deed
 */

const KEY_TURN_RADIANS_PER_SECOND = 2.6;
const MOUSE_PIXELS_PER_RADIAN = 400;
const MAX_PITCH = 0.7;
/** The yaw is sent in thousandths of a radian. */
const YAW_STEPS_PER_RADIAN = 1000;
/** The browser would scroll or press a button on these. */
const KEYS_TO_SUPPRESS = ["Space", "Enter", "ArrowUp", "ArrowDown"];
const REPLY_KEYS = new Map([
  ["KeyY", "accept"],
  ["KeyN", "decline"],
]);

export class PlayerControls {
  /**
   * @param {() => boolean} hasJoined Shortcuts do nothing until it is true.
   * @param {(deed?: Deed) => void} onInput
   */
  constructor(hasJoined, onInput) {
    this.onInput = onInput;
    this.yaw = 0;
    this.pitch = 0;
    this.isMouseDown = false;
    this.keys = heldKeys();
    byId("team").onclick = ({ target }) => {
      const button = /** @type {Element} */ (target).closest("button");
      button?.blur();
      if (button) onInput({ reply: button.dataset.reply });
    };
    this.listenToMouse();
    addEventListener("keydown", (event) => {
      if (hasJoined() && isShortcutAllowed(event)) this.handleKey(event);
    });
  }

  /** The first click captures the mouse. From then on it turns and fires. */
  listenToMouse() {
    const surface = byId("labels");
    surface.onmousedown = () => {
      if (document.pointerLockElement) {
        this.isMouseDown = true;
      } else {
        const help = "The mouse cannot be captured here. Turn with the arrow keys, and fire with F.";
        surface.requestPointerLock()?.catch(() => notify(help));
      }
      this.onInput();
    };
    addEventListener("mouseup", () => {
      this.isMouseDown = false;
    });
    surface.onmousemove = ({ movementX, movementY }) => {
      if (!document.pointerLockElement) return;
      this.yaw += movementX / MOUSE_PIXELS_PER_RADIAN;
      this.pitch = clamp(this.pitch - movementY / MOUSE_PIXELS_PER_RADIAN, -MAX_PITCH, MAX_PITCH);
    };
  }

  /** @param {KeyboardEvent} event */
  handleKey(event) {
    // A list that has the focus would jump to an option that begins with the key.
    const isInList = event.target instanceof HTMLSelectElement && event.code !== "Tab";
    if (isInList || KEYS_TO_SUPPRESS.includes(event.code)) event.preventDefault();
    if (event.code === "Enter") byId("line").focus();
    const orderButton = byId("orders").querySelector(`[data-key="${event.code}"]`);
    if (orderButton instanceof HTMLElement && !event.repeat) orderButton.click();
    const reply = REPLY_KEYS.get(event.code);
    if (reply && !event.repeat) this.onInput({ reply });
    const digit = event.code.match(/^Digit([1-9])$/)?.[1];
    this.onInput(digit ? { weapon: Number(digit) - 1 } : undefined);
  }

  /**
   * Turns as the arrow keys say.
   * @param {number} seconds
   */
  turn(seconds) {
    this.yaw += this.axis(["ArrowRight"], ["ArrowLeft"]) * KEY_TURN_RADIANS_PER_SECOND * seconds;
  }

  /**
   * The controls that are held now.
   * @param {boolean} isAlive
   */
  read(isAlive) {
    return {
      facing: isAlive ? Math.round(this.yaw * YAW_STEPS_PER_RADIAN) / YAW_STEPS_PER_RADIAN : null,
      movement: [this.axis(["KeyW", "ArrowUp"], ["KeyS", "ArrowDown"]), this.axis(["KeyD"], ["KeyA"])],
      walk: this.isHeld(["ShiftLeft", "ShiftRight"]),
      jump: this.isHeld(["Space"]),
      fire: this.isMouseDown || this.isHeld(["KeyF"]),
      use: this.isHeld(["KeyE"]),
    };
  }

  /** @param {string[]} codes */
  isHeld(codes) {
    return codes.some((code) => this.keys.has(code));
  }

  /**
   * 1, -1 or 0, by which of two sets of keys is held.
   * @param {string[]} positive
   * @param {string[]} negative
   */
  axis(positive, negative) {
    return Number(this.isHeld(positive)) - Number(this.isHeld(negative));
  }
}
