// A run's agents: their groups, what they can supply, and how each is drawn.
//
// Where several sides play, colour is the side and shape is what an agent can do. Otherwise both are its group.

import { SHAPES } from "./glyphs.js";
import { unique } from "./lists.js";
import { inWords } from "./rulebook.js";
import { colourOfSide } from "./sides.js";

/** @import {Key} from "./glyphs.js" */
/** @import {Agent, Header, Look} from "./types.js" */

/** None of these is the red of an incident, the pink of a miss or the green of a reporter. */
const GROUP_COLOURS = ["#5ab4ff", "#ffa03c", "#f0f3f8", "#c39bff", "#4fe0e0", "#fff06a", "#c4e85a", "#d9b99b"];
const NEUTRAL_COLOUR = "#c3ccd9";
/** A legend names a group's capabilities only if it has no more than this many. */
const MAX_NAMED_CONCEPTS = 2;

/**
 * The look of a body of which only the side is known.
 * @param {string} side
 * @returns {Look}
 */
export const plainLook = (side) => ({ colour: colourOfSide(side), shape: "circle", isReporter: false });

/** @param {Agent} agent */
const isReporter = ({ role, side, offers }) => role === "reporter" || (side === "green" && offers.includes("reporter"));

export class Cast {
  /** @param {Header} header */
  constructor(header) {
    this.header = header;
    this.roles = new Map(Object.entries(header.roles ?? {}));
    /** @type {Map<string, Agent & {group: string}>} */
    this.agents = new Map();
    /** @type {Map<string, Look>} By agent. */
    this.looks = new Map();
    /** @type {Map<string, Look>} By group, for the groups that have a look of their own. */
    this.groupLooks = new Map();
    /** @type {Map<string, Look["shape"]>} By the team roles or the role that players of rival sides have. */
    this.shapes = new Map();
    const agents = header.agents ?? [];
    // Bodies go first, so that they get the clearest colours.
    for (const agent of agents.toSorted((a, b) => Number(a.body === false) - Number(b.body === false))) this.add(agent);
  }

  /** @param {Agent} agent */
  add(agent) {
    // The header of an earlier version gives no group, but a group's agents are numbered after it.
    const member = { group: agent.name.replace(/-\d+$/, ""), ...agent };
    this.agents.set(agent.name, member);
    this.looks.set(agent.name, this.chooseLook(member));
  }

  /**
   * @param {Agent & {group: string}} agent
   * @returns {Look}
   */
  chooseLook(agent) {
    if (isReporter(agent)) return { ...plainLook(agent.side), isReporter: true };
    if (this.hasRivals() && agent.side !== "green") {
      if (agent.body === false) return plainLook(agent.side);
      const trade = this.teamRolesOf(agent).map(inWords).join(", ") || agent.role;
      const shape = this.shapes.get(trade) ?? SHAPES[this.shapes.size % SHAPES.length];
      this.shapes.set(trade, shape);
      return { ...plainLook(agent.side), shape };
    }
    const count = this.groupLooks.size;
    const colour = GROUP_COLOURS[count % GROUP_COLOURS.length];
    const look = this.groupLooks.get(agent.group) ?? {
      colour,
      shape: SHAPES[count % SHAPES.length],
      isReporter: false,
    };
    this.groupLooks.set(agent.group, look);
    return look;
  }

  hasRivals() {
    return this.header.sides.length > 1;
  }

  /**
   * @param {string} name
   * @param {string} side For a body that is not in the cast.
   */
  lookOf(name, side = "green") {
    return this.looks.get(name) ?? plainLook(side);
  }

  /** @param {Agent} agent */
  teamRolesOf({ offers }) {
    return offers.filter((offer) => this.roles.has(offer));
  }

  /**
   * The concepts that an agent can supply to a team.
   * @param {string} name
   */
  conceptsOf(name) {
    return unique((this.agents.get(name)?.offers ?? []).flatMap((offer) => this.roles.get(offer) ?? []));
  }

  /**
   * The agents that offer a role, such as `mediator`.
   * @param {string} offer
   */
  offering(offer) {
    return [...this.agents.values()].filter(({ offers }) => offers.includes(offer));
  }

  /**
   * The look of some agent that can supply a concept.
   * @param {string} concept
   * @returns {Look}
   */
  lookOfSupplier(concept) {
    const name = [...this.agents.keys()].find((name) => this.conceptsOf(name).includes(concept));
    const look = this.lookOf(name ?? "");
    return name && !this.hasRivals() ? look : { ...look, colour: NEUTRAL_COLOUR };
  }

  hasBodies() {
    return [...this.agents.values()].some((agent) => agent.body ?? this.header.sides.length > 0);
  }

  /**
   * The legend's keys for bodies.
   * @param {string[]} names The agents that have bodies.
   * @returns {Key[]}
   */
  keys(names) {
    /** @type {Map<string, Key>} By label. */
    const keys = new Map();
    /** @type {(label: string, look: Look) => void} */
    const add = (label, look) => void keys.set(label, { label, ...look });
    if (this.hasRivals()) {
      for (const side of this.header.sides) add(this.header.lineups?.[side] ?? side, plainLook(side));
      for (const [trade, shape] of this.shapes.size > 1 ? this.shapes : []) {
        add(trade, { colour: NEUTRAL_COLOUR, shape, isReporter: false });
      }
    }
    const firstOfEachGroup = new Map(names.toReversed().map((name) => [this.agents.get(name)?.group, name]));
    for (const [group, name] of [...firstOfEachGroup].reverse()) {
      const look = this.lookOf(name);
      const concepts = this.conceptsOf(name).map(inWords);
      const isNamed = concepts.length > 0 && concepts.length <= MAX_NAMED_CONCEPTS;
      if (look.isReporter) add("reporter", { ...look, colour: colourOfSide("green") });
      else if (group && this.groupLooks.has(group)) add(isNamed ? `${group}: ${concepts.join(", ")}` : group, look);
    }
    return [...keys.values()].sort((a, b) => Number(a.isReporter) - Number(b.isReporter));
  }
}
