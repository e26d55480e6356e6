// The society as a diagram: its agents in a ring, the messages that pass between them, and the team of the moment. It is
// the main view of a society that has no bodies.

import { FAINT, WHITE } from "./glyphs.js";
import { membersAt, upTo } from "./ledger.js";
import { countUpTo } from "./lists.js";
import { Painter } from "./painter.js";
import { inWords } from "./rulebook.js";
import { colourOfSide } from "./sides.js";
import { tickOf } from "./store.js";
import { FULL_TURN } from "./units.js";

/** @import {Key} from "./glyphs.js" */
/** @import {Store} from "./store.js" */
/** @import {Look, Moment, Position, Team} from "./types.js" */
/** @import {Viewport} from "./viewport.js" */
/** @typedef {Position & {label: string, agents: string[], look: Look}} Node One agent, or a whole group. */

/** With more agents than this, each group is one node. */
const MAX_SINGLE_AGENTS = 30;
const NODE_PIXELS = 11;
/** The room that is left around the ring for labels. */
const MARGIN = { x: 55, y: 48 };
/** Two agents are joined for this long after a message between them, and a message is on its way for this long. */
const LINK_TICKS = 300;
const FLIGHT_TICKS = 4;
const MAX_MESSAGES = 3000;
const LINK_COLOUR = "#3a4455";
const MESSAGE_COLOUR = "#ffe9a8";

export class SocietyView {
  /**
   * @param {Viewport} viewport
   * @param {Store} store
   */
  constructor(viewport, store) {
    this.viewport = viewport;
    this.store = store;
  }

  /** @returns {Key[]} */
  keys() {
    /** @type {Key[]} */
    const keys = [
      { label: "message", shape: "circle", colour: MESSAGE_COLOUR },
      { label: "have been in touch", shape: "circle", colour: FAINT, isLine: true },
    ];
    const team = { label: "the latest team, or the selected one", colour: colourOfSide("green"), isLine: true };
    if (this.store.hasTeams()) keys.push({ ...team, shape: "circle" });
    return keys;
  }

  /**
   * @param {Moment} moment
   * @param {number} tick The time, which may lie between two ticks.
   */
  draw({ item, agent }, tick) {
    const { viewport, store } = this;
    const { clientWidth: width, clientHeight: height } = viewport.canvas;
    viewport.begin(width, height);
    const painter = new Painter(viewport);
    const nodes = this.layOut(width, height);
    const nodeOf = new Map(nodes.flatMap((node) => node.agents.map((name) => [name, node])));
    const hasFormed = (/** @type {Team} */ { formedAt = Infinity }) => formedAt <= tick;
    const team = item?.type === "team" ? item : upTo(store.ledger.teams, tick).findLast(hasFormed);

    const flights = this.drawLinks(painter, nodeOf, tick);
    const members = team ? membersAt(team, tick) : [];
    for (const member of members) {
      const ends = [nodeOf.get(team?.source ?? "") ?? null, nodeOf.get(member.agent) ?? null];
      painter.line(ends, colourOfSide("green"), 2.5);
    }
    for (const { position } of flights) painter.circle(position, 3.5, { fill: MESSAGE_COLOUR });
    for (const node of nodes) {
      if (agent && node.agents.includes(agent)) painter.selection(node, NODE_PIXELS);
      painter.glyph(node.look, node, NODE_PIXELS);
      painter.reserve(node, NODE_PIXELS);
      viewport.targets.push({ id: `agent:${node.agents[0]}`, x: node.x, y: node.y });
    }
    for (const node of nodes) painter.label(node.label, node, NODE_PIXELS + 17, WHITE);
    for (const { agent, role } of members) {
      const node = nodeOf.get(agent);
      if (node) painter.label(`as ${inWords(role)}`, node, NODE_PIXELS + 32, colourOfSide("green"));
    }
    for (const { kind, position } of flights) painter.label(kind, position, -8, MESSAGE_COLOUR);
  }

  /**
   * Joins those who have lately been in touch, and gives the messages that are on their way.
   * @param {Painter} painter
   * @param {Map<string, Node>} nodeOf
   * @param {number} tick
   */
  drawLinks(painter, nodeOf, tick) {
    const { mail } = this.store;
    const end = countUpTo(mail, tick, tickOf);
    const start = Math.max(countUpTo(mail, tick - LINK_TICKS, tickOf), end - MAX_MESSAGES);
    /** @type {Map<string, Node[]>} */
    const links = new Map();
    /** @type {Map<string, {kind: string, position: Position}>} */
    const flights = new Map();
    for (const [sentAt, sender, receivers, kind] of mail.slice(start, end)) {
      const from = nodeOf.get(sender);
      for (const to of receivers.map((name) => nodeOf.get(name))) {
        if (!from || !to || from === to) continue;
        const key = `${from.label} ${to.label}`;
        const share = (tick - sentAt + 1) / (FLIGHT_TICKS + 1);
        links.set(key, [from, to]);
        const position = { x: from.x + share * (to.x - from.x), y: from.y + share * (to.y - from.y) };
        if (share < 1) flights.set(`${key} ${kind}`, { kind, position });
      }
    }
    for (const ends of links.values()) painter.line(ends, LINK_COLOUR, 1.2);
    return [...flights.values()];
  }

  /**
   * A lone mediator is in the middle, and all others are in a ring, by side and group.
   * @param {number} width
   * @param {number} height
   * @returns {Node[]}
   */
  layOut(width, height) {
    const { cast } = this.store;
    const isByGroup = cast.agents.size > MAX_SINGLE_AGENTS;
    const agents = [...cast.agents.values()].sort((a, b) =>
      `${a.side} ${a.group}`.localeCompare(`${b.side} ${b.group}`),
    );
    const nodes = [...Map.groupBy(agents, (agent) => (isByGroup ? agent.group : agent.name))].map(
      ([name, members]) => ({
        label: members.length > 1 ? `${name} ×${members.length}` : name,
        agents: members.map((member) => member.name),
        look: cast.lookOf(members[0].name),
        x: width / 2,
        y: height / 2,
      }),
    );
    const mediators = cast.offering("mediator");
    const ring = nodes.filter((node) => mediators.length !== 1 || !node.agents.includes(mediators[0].name));
    for (const [index, node] of ring.entries()) {
      const angle = FULL_TURN * (index / ring.length - 1 / 4);
      node.x += (width / 2 - MARGIN.x) * Math.cos(angle);
      node.y += (height / 2 - MARGIN.y) * Math.sin(angle) - NODE_PIXELS;
    }
    return nodes;
  }
}
