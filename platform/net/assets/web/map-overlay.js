// Works out what the main page's map shows besides the scene, and its legend. It is done a few times a second, and not
// in every frame.

import { FAINT, MISSED } from "./glyphs.js";
import { creditOf, membersAt, upTo } from "./ledger.js";
import { ALERT_COLOUR } from "./objects.js";
import { inWords } from "./rulebook.js";
import { distance, formatCountdown } from "./units.js";

/** @import {Key} from "./glyphs.js" */
/** @import {Pin} from "./map-painter.js" */
/** @import {Overlay, Route} from "./map-view.js" */
/** @import {Matter} from "./situation.js" */
/** @import {Store} from "./store.js" */
/** @import {Moment, Position, Team} from "./types.js" */
/** @typedef {{teams: boolean, beliefs: boolean, missed: boolean}} Layers */

const TRAIL_TICKS = 200;
const MAX_HEAT_SPOTS = 300;
/** With more teams than this at work, only the selected one is drawn. */
const MAX_TEAMS = 60;
/** A route has a point for each second, and reaches no further than this before or after the present. */
const ROUTE = { stepTicks: 10, maxTicks: 1800 };
/** A body this near to an incident can work on it. */
const REACH_METRES = 5;
/** An event is not called missed until the newsroom has had this long. */
export const GRACE_TICKS = 40;

export class OverlayMaker {
  /** @param {Store} store */
  constructor(store) {
    this.store = store;
    const needs = Object.entries(store.header.needs ?? {}).map(([kind, counts]) => {
      const members = Object.entries(counts).flatMap(([concept, count]) => Array(count).fill(concept));
      return /** @type {const} */ ([
        kind,
        members.map((concept) => ({ concept, look: store.cast.lookOfSupplier(concept) })),
      ]);
    });
    /** For each kind of incident, the members that it needs. */
    this.needs = new Map(needs);
  }

  /**
   * @param {Moment} moment
   * @param {Layers} layers
   * @returns {Overlay}
   */
  overlay(moment, layers) {
    const { store } = this;
    const { tick, item, agent, matters } = moment;
    const atWork = store.ledger.teamsAtWork(tick);
    const selectedTeams = atWork.filter(
      (team) => team === item || matters.some((matter) => matter.id === item?.id && matter.teams.includes(team)),
    );
    const teams = layers.teams && atWork.length <= MAX_TEAMS ? atWork : selectedTeams;
    const namesIn = (/** @type {Team} */ team) => membersAt(team, tick).map((member) => member.agent);
    // Players who fight are led by the fight, so a line between them says more than a route.
    const hasRoute = (/** @type {Team} */ team) => store.header.armed === false && Boolean(team.log.place);
    return {
      links: teams.filter((team) => !hasRoute(team)).map(namesIn),
      routes: teams.filter(hasRoute).flatMap((team) => this.routesOf(team, tick, selectedTeams.includes(team))),
      pins: matters.flatMap((matter) => this.pinOf(matter, moment, layers.beliefs) ?? []),
      heat: layers.missed ? this.missedSpots(tick) : [],
      chosen: agent ? [agent] : selectedTeams.flatMap(namesIn),
      mark: item && store.rulebook.positionOf(item.type === "team" ? item.log : item),
      trail: agent ? store.path(agent, tick - TRAIL_TICKS, tick, 1) : [],
      beliefs: agent ? store.thoughtsAt(agent, tick).beliefs : [],
    };
  }

  /**
   * The way that each member has come, and the way that it will go.
   * @param {Team} team
   * @param {number} tick
   * @param {boolean} isSelected
   * @returns {Route[]}
   */
  routesOf(team, tick, isSelected) {
    const { store } = this;
    const goal = /** @type {Position} */ (store.rulebook.positionOf(team.log));
    const end = Math.min(team.endedAt ?? Infinity, store.lastTick, tick + ROUTE.maxTicks);
    return membersAt(team, tick).map(({ agent }) => {
      const joined = team.accounts.find(({ members }) => members.some((member) => member.agent === agent));
      const start = Math.max(joined?.tick ?? tick, tick - ROUTE.maxTicks);
      const isThere = (/** @type {Position | null} */ point) => point !== null && distance(point, goal) <= REACH_METRES;
      const behind = store.path(agent, start, tick, ROUTE.stepTicks);
      // A member that has been there has done its part, and may have gone on to other work.
      if (behind.some(isThere))
        return { agent, behind: isThere(behind.at(-1) ?? null) ? behind : [], ahead: [], isSelected };
      const onward = store.path(agent, Math.min(tick + ROUTE.stepTicks, end), end, ROUTE.stepTicks);
      const arrival = onward.findIndex(isThere);
      return { agent, behind, ahead: onward.slice(0, arrival + 1), goal: arrival < 0 ? goal : undefined, isSelected };
    });
  }

  /**
   * @param {Matter} matter
   * @param {Moment} moment
   * @param {boolean} showsBeliefs
   * @returns {Pin | undefined}
   */
  pinOf({ id, subject, event, belief, isBeliefRight, secondsLeft, shareLeft }, { scene }, showsBeliefs) {
    const { rulebook, header } = this.store;
    const isBeliefWrong = showsBeliefs && Boolean(header.editor) && !isBeliefRight;
    const thing = scene.things.find(
      (thing) => thing.id === subject || (thing.side === subject && thing.shape === "flag"),
    );
    const position = (!rulebook.sites.has(subject) && thing) || rulebook.positionOf(event ?? belief ?? {});
    if (!position || (secondsLeft === undefined && !isBeliefWrong)) return undefined;
    const pin = { id, subject, position: { x: position.x, y: position.y }, isReal: Boolean(event), isBeliefWrong };
    if (event && secondsLeft !== undefined) {
      const label = `${rulebook.nameOfKind(event.kind)} ${formatCountdown(secondsLeft)}`;
      return { ...pin, label, shareLeft, needs: this.needsOf(event.kind, position, scene.bodies) };
    }
    const believed = rulebook.changeOf(belief?.kind ?? "")?.after;
    const label = believed && rulebook.openStates.has(believed) ? `${inWords(believed)}?` : "not in the news";
    return { ...pin, label, needs: [] };
  }

  /**
   * Each member that an incident needs, and whether such a one is there.
   * @param {string} kind
   * @param {Position} place
   * @param {Moment["scene"]["bodies"]} bodies
   */
  needsOf(kind, place, bodies) {
    const isNear = (/** @type {Position} */ body) => Math.abs(body.x - place.x) <= REACH_METRES;
    const present = bodies.filter((body) => isNear(body) && body.health > 0 && distance(body, place) <= REACH_METRES);
    return (this.needs.get(kind) ?? []).map(({ concept, look }) => {
      const index = present.findIndex((body) => this.store.cast.conceptsOf(body.name).includes(concept));
      if (index >= 0) present.splice(index, 1);
      return { look, isMet: index >= 0 };
    });
  }

  /**
   * A spot of heat for each event that the stories never told in full.
   * @param {number} tick
   */
  missedSpots(tick) {
    const { ledger, rulebook } = this.store;
    const spots = [];
    for (const event of upTo(ledger.events, tick - GRACE_TICKS)) {
      const weight = 1 - creditOf(event, "story");
      const position = rulebook.isKey(event.kind) && weight > 0 && rulebook.positionOf(event);
      if (position) spots.push({ x: position.x, y: position.y, weight });
    }
    return spots.slice(-MAX_HEAT_SPOTS);
  }

  /**
   * The legend, which has only what the society has.
   * @param {Moment} moment
   * @param {Layers} layers
   * @returns {Key[]}
   */
  keys({ scene }, layers) {
    const { store } = this;
    const { header, rulebook } = store;
    const keys = store.cast.keys(scene.bodies.map((body) => body.name));
    /** @type {(label: string, colour: string, style?: Partial<Key>) => void} */
    const add = (label, colour, style) => void keys.push({ label, colour, shape: "circle", ...style });
    if (rulebook.hasIncidents) add("incident, with its time left and its needs", ALERT_COLOUR);
    keys.push(...store.objectKinds.keys());
    if (scene.items.length > 0) add("pick-up", FAINT);
    if (layers.teams) add(header.armed === false ? "team's route" : "team", FAINT, { isLine: true, isDashed: true });
    if (layers.beliefs && header.editor) add("the editor has it wrong", MISSED, { isDashed: true });
    if (layers.missed) add("missed by the stories", MISSED);
    return keys;
  }
}
