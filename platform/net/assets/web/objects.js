// How a game's objects are to be drawn. The pages know no game by name: they go by the objects and the kinds of event
// that its rulebook puts in the header. An event such as `crown-take` is taken to be about the kind of object `crown`.

import { SHAPES } from "./glyphs.js";
import { Rulebook, inWords } from "./rulebook.js";
import { NO_SIDE_COLOUR, colourOfSide } from "./sides.js";

/** @import {Key} from "./glyphs.js" */
/** @import {Header, Side, Thing} from "./types.js" */
/** @typedef {Omit<Thing, "shape" | "colour" | "outline">} PlainThing */

/** An event with one of these verbs shows that its kind of object can be carried. */
const CARRYING_VERBS = ["take", "drop", "pickup"];
/** The states that every game shares. */
const STANDARD_STATES = ["home", "carried", "dropped", "stowed"];
export const ALERT_COLOUR = "#ff4d6d";
/** The colours of a state that an event ends in, by whether that event scores. */
const WON_COLOUR = "#7ddc6f";
const LOST_COLOUR = "#7d8694";
/** The colours of the states that the rulebook says nothing of, in the order in which they are seen. */
const OTHER_STATE_COLOURS = ["#8fd3ff", "#c39bff", "#ff9d6c", "#4fe0e0", "#f0f3f8"];
const MAX_KEYS = 12;

export class ObjectKinds {
  /** @param {Header} header The audience's has no objects. */
  constructor(header) {
    const { objects = [], kinds: events, incidents, sides = [] } = header;
    this.rulebook = new Rulebook(header);
    this.sides = sides;
    /** @type {Map<string, number>} The kinds of place that belong to no side, each with the index of its shape. */
    this.placeKinds = new Map();
    /** @type {Map<string, string>} The game's own states that have been seen, each with its colour. */
    this.stateColours = new Map();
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
    if (this.incidents.has(kind)) return;
    const isPlace = !side && !this.portable.has(kind) && !["carried", "dropped", "stowed"].includes(state);
    if (isPlace && !this.placeKinds.has(kind)) this.placeKinds.set(kind, this.placeKinds.size);
    const isOwnState = !STANDARD_STATES.includes(state) && !this.sides.includes(state);
    if (isOwnState && !this.stateColours.has(state)) this.stateColours.set(state, this.colourOfState(state));
  }

  /**
   * Adds to an object how it is to be drawn.
   * @param {PlainThing} object
   * @returns {Thing}
   */
  style(object) {
    const outline = this.outlineOf(object.kind);
    const name = this.incidents.get(object.kind);
    if (name === undefined) return { ...object, outline, shape: this.shapeOf(object), colour: this.colourOf(object) };
    const isOpen = object.state === object.kind;
    const incident = { ...object, shape: /** @type {const} */ ("pad"), incident: { name, isOpen } };
    if (isOpen) return { ...incident, outline, colour: ALERT_COLOUR };
    if (object.state === "resolved") return { ...incident, outline: "tick", colour: WON_COLOUR };
    return { ...incident, outline: "cross", colour: LOST_COLOUR };
  }

  /** @param {string} kind */
  outlineOf(kind) {
    return SHAPES[(this.placeKinds.get(kind) ?? 0) % SHAPES.length];
  }

  /**
   * @param {PlainThing} object
   * @returns {Thing["shape"]}
   */
  shapeOf({ kind, side, state, carrier }) {
    if (side && this.portable.has(kind)) return "flag";
    return carrier || state === "carried" || state === "dropped" ? "load" : "pad";
  }

  /** @param {Pick<Thing, "side" | "state">} object */
  colourOf({ side, state }) {
    // A control point's state is the side that holds it.
    if (STANDARD_STATES.includes(state) || this.sides.includes(state)) return colourOfSide(side ?? state);
    return this.stateColours.get(state) ?? this.colourOfState(state);
  }

  /** @param {string} state One of the game's own. */
  colourOfState(state) {
    const { openStates, wonStates, finalStates } = this.rulebook;
    // Without a `change` to go by, "planted" is known to come of "bomb-plant".
    if (openStates.has(state) || this.verbs.some((verb) => state.startsWith(verb))) return ALERT_COLOUR;
    if (wonStates.has(state)) return WON_COLOUR;
    if (finalStates.has(state)) return LOST_COLOUR;
    return OTHER_STATE_COLOURS[this.stateColours.size % OTHER_STATE_COLOURS.length];
  }

  /**
   * The legend's keys for the kinds of place and the states that have been seen.
   * @returns {Key[]}
   */
  keys() {
    /** @type {(name: string, colour: string) => Key} */
    const key = (name, colour) => ({ label: inWords(name), shape: this.outlineOf(name), colour, isHollow: true });
    const kinds = [...this.placeKinds.keys()].map((kind) => key(kind, NO_SIDE_COLOUR));
    const states = [...this.stateColours].map(([state, colour]) => key(state, colour));
    /** @type {Key[]} */
    const endings = [
      { ...key("resolved", WON_COLOUR), shape: "tick" },
      { ...key("lost", LOST_COLOUR), shape: "cross" },
    ];
    return [...(this.incidents.size > 0 ? endings : []), ...kinds, ...states].slice(0, MAX_KEYS);
  }
}
