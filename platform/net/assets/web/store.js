// All that the page knows of a run, and how things stood at any tick. A live run and a replay fill it alike.

import { bodyIn, decodeFrame, sceneBetween } from "./frames.js";
import { countUpTo, listIn, unique } from "./lists.js";
import { ObjectKinds } from "./objects.js";
import { setSides } from "./sides.js";
import { TICKS_PER_SECOND } from "./units.js";

/** @import {Body, Claim, Entry, Frame, Header, Mail, Scene, Stretch, TeamRequest, Thoughts} from "./types.js" */

/**
 * A live page keeps only so much, so that it can stay open indefinitely. The thoughts are for each agent, and the
 * entries for each kind.
 */
const LIVE_LIMITS = { frames: 400, mail: 4000, thoughts: 20, entries: 5000 };
/** A list is trimmed only when it is this many times its limit, so that trimming is rare. */
const TRIM_FACTOR = 1.2;
/** How many entries of a kind are dropped when it reaches its limit. */
const ENTRIES_DROPPED = 1000;

/** @param {[tick: number, ...rest: unknown[]]} row A message, a log entry or an agent's thoughts. */
const tickOf = ([tick]) => tick;

/**
 * When a claim was first noticed, in seconds. As in the records, that is no later than it was made.
 * @param {{at?: number | null}} claim
 * @param {number} tick When it was made.
 */
const noticedAt = (claim, tick) => Math.min(claim.at ?? Infinity, tick / TICKS_PER_SECOND);

export class Store {
  /**
   * @param {Header} header
   * @param {boolean} isLive
   */
  constructor(header, isLive) {
    setSides(header);
    this.header = header;
    this.isLive = isLive;
    /** The tick from which the log is complete. */
    this.since = 0;
    /** @type {Frame[]} */
    this.frames = [];
    /** @type {Mail[]} */
    this.mail = [];
    /** @type {Map<string, Thoughts[]>} By agent. */
    this.thoughts = new Map();
    /** @type {Map<string, Entry[]>} By kind. */
    this.log = new Map();
    this.agents = new Map((header.agents ?? []).map((agent) => [agent.name, agent]));
    /** The kinds of event that the newsroom is scored on. */
    this.keyKinds = new Set(header.kinds.filter((event) => event.key).map((event) => event.kind));
    this.objectKinds = new ObjectKinds(header);
  }

  get lastTick() {
    return this.frames.at(-1)?.tick ?? 0;
  }

  /** @param {Stretch} stretch A line of a replay, or a message from a live run. */
  add({ frames = [], mail = [], thoughts = [], log = [], gap = false }) {
    for (const frame of frames) {
      const previous = this.frames.at(-1);
      // A paused run sends its frame again.
      if (previous?.tick === frame.tick) this.frames.pop();
      this.frames.push(decodeFrame(frame, previous, this.header.sides));
      for (const [, kind, side, state] of frame.objects ?? []) this.objectKinds.observe(kind, side, state);
    }
    if (this.isLive) this.frames.splice(0, this.frames.length - LIVE_LIMITS.frames);
    for (const message of mail) this.append(this.mail, message, LIVE_LIMITS.mail);
    for (const row of thoughts) {
      const [, agent] = row;
      this.append(listIn(this.thoughts, agent), row, LIVE_LIMITS.thoughts);
    }
    if (gap) this.forgetBefore(tickOf(log[0]) + 1);
    for (const entry of log) this.addEntry(entry);
  }

  /** @param {Entry} entry */
  addEntry(entry) {
    const [, kind] = entry;
    const entries = listIn(this.log, kind);
    entries.push(entry);
    if (this.isLive && kind !== "advertise" && entries.length > LIVE_LIMITS.entries) {
      this.forgetBefore(tickOf(entries[ENTRIES_DROPPED]) + 1);
    }
  }

  /**
   * Drops old entries of all kinds together, since a claim that outlasted its event would look false. Each agent's
   * latest advert stays, because it is still in force.
   * @param {number} tick
   */
  forgetBefore(tick) {
    this.since = tick;
    /** @type {Map<string, Entry>} */
    const latestAdverts = new Map();
    for (const entry of this.log.get("advertise") ?? []) {
      const [, , agent] = entry;
      latestAdverts.set(agent, entry);
    }
    const inForce = new Set(latestAdverts.values());
    for (const [kind, entries] of this.log) {
      const kept = entries.filter((entry) => tickOf(entry) >= tick || inForce.has(entry));
      this.log.set(kind, kept);
    }
  }

  /**
   * Appends to a list, which a live page trims to about `limit` items.
   * @template T
   * @param {T[]} list
   * @param {T} item
   * @param {number} limit
   */
  append(list, item, limit) {
    list.push(item);
    if (this.isLive && list.length > TRIM_FACTOR * limit) list.splice(0, list.length - limit);
  }

  /**
   * The index of the last frame at or before a tick, or else of the first.
   * @param {number} tick
   */
  frameIndex(tick) {
    return Math.max(0, countUpTo(this.frames, tick, (frame) => frame.tick) - 1);
  }

  /**
   * The scores and the phase. There must be a frame.
   * @param {number} tick
   */
  boardAt(tick) {
    const [scores, phase] = this.frames[this.frameIndex(tick)].board;
    return { scores, phase };
  }

  /**
   * @param {number} tick It may lie between two frames.
   * @returns {Scene}
   */
  sceneAt(tick) {
    const index = this.frameIndex(tick);
    const frame = this.frames[index];
    if (!frame) return { bodies: [], things: [], items: [], shots: [] };
    return sceneBetween(frame, this.frames[index + 1] ?? frame, tick, this.objectKinds);
  }

  /**
   * Where an agent has been in its present life, latest first.
   * @param {string} name
   * @param {number} tick
   * @param {number} maxTicks How far back to go.
   */
  trail(name, tick, maxTicks) {
    /** @type {Body[]} */
    const trail = [];
    for (let index = this.frameIndex(tick); index >= 0; index--) {
      const frame = this.frames[index];
      if (!frame || frame.tick <= tick - maxTicks || !frame.cast.includes(name)) break;
      const body = bodyIn(frame, frame.cast.indexOf(name));
      if (body.health === 0) break;
      trail.push(body);
    }
    return trail;
  }

  /**
   * The latest messages up to a tick, oldest first.
   * @param {number} tick
   * @param {number} maxCount
   */
  recentMail(tick, maxCount) {
    const end = countUpTo(this.mail, tick, tickOf);
    return this.mail.slice(Math.max(0, end - maxCount), end);
  }

  /**
   * The log's entries of one kind, up to a tick.
   * @param {string} kind
   * @param {number} tick
   */
  entries(kind, tick) {
    return this.log.get(kind)?.slice(0, this.countOf(kind, tick)) ?? [];
  }

  /**
   * @param {string} kind
   * @param {number} tick
   */
  countOf(kind, tick) {
    return countUpTo(this.log.get(kind) ?? [], tick, tickOf);
  }

  /**
   * The events or the reports so far.
   * @param {"event" | "report"} kind
   * @param {number} tick
   * @returns {Claim[]}
   */
  claims(kind, tick) {
    return this.entries(kind, tick).map(([madeAt, , source, body]) => ({
      ...body,
      tick: madeAt,
      source,
      at: noticedAt(body, madeAt),
    }));
  }

  /**
   * The stories of the editor whom the audience hears, each as it was worded at `tick`.
   * @param {number} tick
   * @returns {Claim[]}
   */
  stories(tick) {
    /** @type {Map<string, Claim>} */
    const stories = new Map();
    for (const [sentAt, , source, body] of this.entries("story", tick)) {
      if (this.header.editor && source !== this.header.editor) continue;
      const key = `${source} ${body.id}`;
      const firstSentAt = stories.get(key)?.tick ?? sentAt;
      stories.set(key, { ...body, source, tick: firstSentAt, at: noticedAt(body, firstSentAt) });
    }
    return [...stories.values()];
  }

  /**
   * Each request for a team, as its mediator last described it. The oldest is first.
   * @param {number} tick
   */
  requests(tick) {
    /** @type {Map<string, TeamRequest>} */
    const requests = new Map();
    for (const [, , source, body] of this.entries("team-log", tick)) {
      requests.set(`${source} ${body.team}`, { ...body, source });
    }
    return [...requests.values()];
  }

  /**
   * The teams that have been formed and are still at work.
   * @param {number} tick
   */
  teams(tick) {
    return this.requests(tick).flatMap(({ request, terms, believed }) =>
      terms && !believed ? [{ request, members: terms.members }] : [],
    );
  }

  /**
   * An agent's latest account of itself, which is empty if it has given none.
   * @param {string} name
   * @param {number} tick
   */
  thoughtsAt(name, tick) {
    const rows = this.thoughts.get(name) ?? [];
    const [, , doing = "", options = [], beliefs = [], sights = []] = rows[countUpTo(rows, tick, tickOf) - 1] ?? [];
    return { doing, options, beliefs, sights };
  }

  /**
   * The society's agents, and any others that have a body now.
   * @param {number} tick
   */
  names(tick) {
    const embodied = this.frames[this.frameIndex(tick)]?.cast ?? [];
    return unique([...this.agents.keys(), ...embodied]);
  }

  /**
   * A claim in a few words, such as "point 2 capture".
   * @param {Claim} claim
   */
  describe({ kind, subject }) {
    if (this.header.kinds.some((event) => event.kind === kind && event.death)) return `${subject} is killed`;
    const subjectName = this.header.objects.find(({ id }) => id === subject)?.name ?? subject;
    return unique([...subjectName.split(" "), ...this.nameOfKind(kind).split(" ")]).join(" ");
  }

  /** @param {string} kind A kind of event. */
  nameOfKind(kind) {
    return this.header.kinds.find((event) => event.kind === kind)?.name ?? kind;
  }
}
