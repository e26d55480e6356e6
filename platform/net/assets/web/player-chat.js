// A player's chat. A line is shown once the server says that it was said, and one that was not is given back.

import { byId, html } from "./dom.js";
import { chatLine, colourOfSide } from "./sides.js";

/** @import {Remark} from "./types.js" */
/** @typedef {{number: number, text: string, is_said: boolean}} TypedLine */

const LINES_SHOWN = 5;
/** The server holds this many lines that have yet to be said, as while the match is paused. */
const MAX_WAITING_LINES = 5;

export class PlayerChat {
  /** @param {(say: {channel: string, text: string}) => boolean} send It returns false if there is no connection. */
  constructor(send) {
    this.send = send;
    this.input = byId("line", HTMLInputElement);
    /** @type {number | null} The number of the last own line that was shown. It is null until the first view. */
    this.lastNumber = null;
    this.waitingCount = 0;
    const channel = byId("channel", HTMLSelectElement);
    byId("talk").onsubmit = (event) => {
      event.preventDefault();
      const text = this.input.value;
      this.input.value = "";
      this.input.blur();
      if (text) this.say(channel.value, text);
    };
    // While a field has the focus, the keys that move the player would go to it.
    channel.onchange = () => channel.blur();
    byId("talk").onkeydown = ({ key, target }) => {
      if (key === "Escape") /** @type {HTMLElement} */ (target).blur();
    };
    for (const button of byId("orders").querySelectorAll("button")) {
      button.onclick = () => {
        this.say("side", button.value);
        button.blur();
      };
    }
  }

  /** Starts afresh on a connection. */
  reset() {
    this.lastNumber = null;
    this.waitingCount = 0;
  }

  /**
   * @param {string} channel
   * @param {string} text
   */
  say(channel, text) {
    if (this.waitingCount >= MAX_WAITING_LINES) this.refuse(text, "too many lines are waiting for the match to go on");
    else if (this.send({ channel, text })) this.waitingCount++;
    else this.refuse(text, "there is no connection");
  }

  /**
   * @param {Remark[]} heard
   * @param {TypedLine[]} typed The player's own latest lines.
   * @param {{name: string, side: string}} player
   */
  show(heard, typed, { name, side }) {
    for (const remark of heard) add(chatLine(remark.speaker, remark.text, colourOfSide(remark.side)));
    for (const line of typed.filter(({ number }) => number > (this.lastNumber ?? Infinity))) {
      this.waitingCount = Math.max(0, this.waitingCount - 1);
      if (line.is_said) add(chatLine(name, line.text, colourOfSide(side)));
      else this.refuse(line.text, "you cannot speak while you are down");
    }
    this.lastNumber = typed.at(-1)?.number ?? 0;
  }

  /**
   * @param {string} text
   * @param {string} why
   */
  refuse(text, why) {
    add(html("li", { class: "missed" }, `Not sent, since ${why}: ${text}`));
    this.input.value ||= text;
  }
}

/** @param {HTMLElement} line */
function add(line) {
  const chat = byId("chat");
  chat.append(line);
  if (chat.children.length > LINES_SHOWN) chat.firstChild?.remove();
}
