// Joining a match, and getting the same seat back after a reload or a lost connection.
//
// The server gives a key with each seat. The browser keeps it by name, and the tab keeps what it last joined as.

import { byId, notify, setChildren, setOptions } from "./dom.js";
import { offerOptions } from "./player-teams.js";

/** @import {Option} from "./dom.js" */
/** @import {Header} from "./types.js" */
/** @typedef {{name: string, side: string, offers: string[]}} JoinRequest */

const JOINED_AS = "greenroom joined as";
/** @param {string} name */
const keyItem = (name) => `greenroom seat of ${name}`;

export class PlayerSeat {
  /** @param {(message: unknown) => boolean} send */
  constructor(send) {
    this.send = send;
    /** @type {Header | null} */
    this.header = null;
    /** @type {JoinRequest | null} What this tab plays as, or has asked to. */
    this.request = JSON.parse(sessionStorage.getItem(JOINED_AS) ?? "null");
    /** Whether the seat is one that the player had before. */
    this.isBack = false;
    this.offers = byId("offers", HTMLSelectElement);
    this.side = byId("side", HTMLSelectElement);
    this.side.onchange = () => this.listOffers();
    byId("join").hidden = Boolean(this.request);
    byId("join").onsubmit = (event) => {
      event.preventDefault();
      const offer = this.offers.disabled ? "" : this.offers.value;
      const name = byId("name", HTMLInputElement).value.trim();
      this.request = { name, side: this.side.value, offers: offer ? [offer] : [] };
      this.ask();
    };
    byId("leave").onclick = () => {
      this.send({ leave: true });
      this.giveUp("");
    };
  }

  /**
   * Takes the header with which each connection begins, and asks for the seat again if there was one.
   * @param {Header} header
   */
  open(header) {
    this.header = header;
    /** @type {Option[]} */
    const sides = header.sides.map((side) => [side, `Play for ${side}`]);
    setOptions(this.side, [...sides, ["green", "Report, for green"]]);
    this.listOffers();
    this.ask();
  }

  ask() {
    if (this.request) this.send({ ...this.request, key: localStorage.getItem(keyItem(this.request.name)) ?? "" });
  }

  /** Lists what a player of the chosen side can offer the mediator. */
  listOffers() {
    const offers = this.header?.offers?.[this.side.value];
    this.offers.disabled = !offers;
    if (offers) setOptions(this.offers, offerOptions(offers));
  }

  /** @param {{joined: string, side: string, key: string}} admission */
  onJoined({ joined, side, key }) {
    this.request = { name: joined, side, offers: this.request?.offers ?? [] };
    sessionStorage.setItem(JOINED_AS, JSON.stringify(this.request));
    this.isBack = localStorage.getItem(keyItem(joined)) === key;
    localStorage.setItem(keyItem(joined), key);
    byId("join").hidden = true;
    setChildren(byId("refusal"));
    notify("You are in. If nothing happens, the match is paused.");
  }

  /** @param {string} reason */
  onRefused(reason) {
    this.giveUp(`Sorry, ${reason.replaceAll("`", "").replace(/\s*help: /, ": ")}.`);
  }

  /**
   * Goes back to the form.
   * @param {string} why
   */
  giveUp(why) {
    if (this.request) byId("name", HTMLInputElement).value = this.request.name;
    this.request = null;
    sessionStorage.removeItem(JOINED_AS);
    delete document.body.dataset.side;
    byId("join").hidden = false;
    setChildren(byId("refusal"), why);
    notify("");
  }

  /** The class that the player has chosen, if any. */
  chosenClass() {
    const classes = this.header?.offers?.[this.request?.side ?? ""]?.classes ?? [];
    return this.request?.offers.find((offer) => classes.includes(offer));
  }
}
