// What a run's header says of its game: what things are called, which states matter, and what the society has.

import { unique } from "./lists.js";

/** @import {Header, Kind} from "./types.js" */

/** The state in which an object rests. */
const HOME = "home";
/** In a kind's `change`, these stand for other states. */
const WILDCARDS = ["any", "side"];

/** @param {string} name Such as `first-aid`. */
export const inWords = (name) => name.replaceAll("-", " ");

export class Rulebook {
  /** @param {Header} header */
  constructor(header) {
    this.header = header;
    /** @type {Map<string, Kind>} */
    this.kinds = new Map(header.kinds.map((kind) => [kind.kind, kind]));
    this.sites = new Map((header.sites ?? []).map(([id, name, x, y]) => [id, { name, x, y }]));
    this.objects = new Map((header.objects ?? []).map((object) => [object.id, object]));
    /** @type {Set<string>} The objects that frames have had. The header lacks those that are placed as a run begins. */
    this.objectIds = new Set();
    this.hasIncidents = Object.keys(header.incidents ?? {}).length > 0;
    const changes = header.kinds.flatMap((kind) => (this.changeOf(kind.kind) ? [kind] : []));
    /** The states that some event leads out of, other than the resting one: a fire, or a flag that is carried. */
    this.openStates = new Set(changes.map(({ change }) => change?.[0]).filter((state) => state !== HOME));
    /** The states that a scoring event ends in. */
    this.wonStates = new Set(changes.filter(({ scores }) => scores).map(({ change }) => change?.[1]));
    this.finalStates = new Set(changes.map(({ change }) => change?.[1]).filter((state) => !this.openStates.has(state)));
    this.wonStates.delete(HOME);
    this.finalStates.delete(HOME);
  }

  /**
   * The states before and after a kind of event, if it has particular ones.
   * @param {string} kind
   */
  changeOf(kind) {
    const change = this.kinds.get(kind)?.change;
    return change && !WILDCARDS.includes(change[1]) ? { before: change[0], after: change[1] } : null;
  }

  /**
   * Whether a kind of event leaves something open, so that a later event is to be expected.
   * @param {string} kind
   */
  leavesOpen(kind) {
    return this.openStates.has(this.changeOf(kind)?.after);
  }

  /** @param {string} kind */
  isKey(kind) {
    return this.kinds.get(kind)?.key ?? false;
  }

  /** @param {string} kind A kind of event. */
  nameOfKind(kind) {
    return this.kinds.get(kind)?.name ?? inWords(kind);
  }

  /** @param {string} id A site, an object, a side or an agent. */
  nameOf(id) {
    return this.sites.get(id)?.name ?? this.objects.get(id)?.name ?? (this.objectIds.has(id) ? inWords(id) : id);
  }

  /**
   * An event or a claim in a few words, such as "point 2 capture" or "fire at Mill Street 3".
   * @param {{kind: string, subject: string, data?: any}} claim
   */
  describe({ kind, subject, data }) {
    const name = this.nameOf(subject);
    if (this.kinds.get(kind)?.death) return `${subject} is killed`;
    if (this.sites.has(subject)) return `${this.nameOfKind(kind)} at ${name}`;
    if (typeof data?.verb === "string") return `${inWords(data.verb)} ${name}`;
    return unique([...name.split(" "), ...this.nameOfKind(kind).split(" ")]).join(" ");
  }

  /**
   * Where something happened: at its own place, or else at its subject's.
   * @param {{subject?: string | null, place?: number[] | null}} item
   */
  positionOf({ subject, place }) {
    const point = place ?? this.objects.get(subject ?? "")?.home;
    return point ? { x: point[0], y: point[1] } : this.sites.get(subject ?? "");
  }
}
