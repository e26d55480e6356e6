// How a game's objects are to be drawn. The pages know no game by name: they go by the objects and the kinds of event
// that its rulebook puts in the header. An event such as `crown-take` is taken to be about the kind of object `crown`.

import { colourOfSide } from "./sides.js";

/** @import {Header, Side, Thing} from "./types.js" */

/** An event with one of these verbs shows that its kind of object can be carried. */
const CARRYING_VERBS = ["take", "drop", "pickup"];
/** The states that every game shares. */
const STANDARD_STATES = ["home", "carried", "dropped", "stowed"];
const ALERT_COLOUR = "#ff4d6d";
/** @type {Record<string, string>} How an incident is drawn once it has ended. */
const ENDED_COLOURS = { resolved: "#7ddc6f", lost: "#7d8694" };

export class ObjectKinds {
  /** @param {Header} header The audience's has no objects. */
  constructor({ objects = [], kinds: events, incidents }) {
    /** What each kind of incident is called. */
    this.incidents = new Map(Object.entries(incidents ?? {}));
    /** @type {Set<string>} The kinds of object that players carry. */
    this.portable = new Set();
    /** @type {string[]} The verbs of the events about objects, such as "plant". */
    this.verbs = [];
    for (const objectKind of new Set(objects.map((object) => object.kind))) {
      const prefix = `${objectKind}-`;
      for (const event of events.filter((event) => event.kind.startsWith(prefix))) {
        const verb = event.kind.slice(prefix.length);
        this.verbs.push(verb);
        if (CARRYING_VERBS.includes(verb)) this.portable.add(objectKind);
      }
    }
  }

  /**
   * Learns from a sighting of an object, so that a game whose events have other names gets its flags too.
   * @param {string} kind
   * @param {Side | null} side
   * @param {string} state
   */
  observe(kind, side, state) {
    if (side && state === "carried") this.portable.add(kind);
  }

  /**
   * Adds to an object how it is to be drawn.
   * @param {Omit<Thing, "shape" | "colour">} object
   * @returns {Thing}
   */
  style(object) {
    const name = this.incidents.get(object.kind);
    if (name !== undefined) {
      const isOpen = object.state === object.kind;
      const colour = isOpen ? ALERT_COLOUR : ENDED_COLOURS[object.state];
      return { ...object, shape: "pad", colour, incident: { name, isOpen } };
    }
    return { ...object, shape: this.shapeOf(object), colour: this.colourOf(object) };
  }

  /**
   * @param {Omit<Thing, "shape" | "colour">} object
   * @returns {Thing["shape"]}
   */
  shapeOf({ kind, side, state, isCarried }) {
    if (side && this.portable.has(kind)) return "flag";
    return isCarried || state === "dropped" ? "load" : "pad";
  }

  /** @param {Pick<Thing, "side" | "state">} object */
  colourOf({ side, state }) {
    // Such as "planted", which comes of "bomb-plant".
    const isAlert = !STANDARD_STATES.includes(state) && this.verbs.some((verb) => state.startsWith(verb));
    if (isAlert) return ALERT_COLOUR;
    // A control point's state is the side that holds it.
    return colourOfSide(side ?? state);
  }
}
