// All that the page knows of a run, and how things stood at any tick. A live run and a replay fill it alike.

import { Cast } from "./cast.js";
import { decodeFrame, positionIn, sceneBetween } from "./frames.js";
import { Ledger } from "./ledger.js";
import { countUpTo, listIn } from "./lists.js";
import { ObjectKinds } from "./objects.js";
import { Phases } from "./phases.js";
import { Rulebook } from "./rulebook.js";
import { setSides } from "./sides.js";

/** @import {Entry, Frame, Header, Mail, Position, Scene, Stretch, Thoughts} from "./types.js" */

/**
 * A live page keeps only so much, so that it can stay open indefinitely. The thoughts are for each agent, and the
 * entries for each kind. Frames are limited by their numbers too, since a crowd's are large.
 */
const LIVE_LIMITS = { frames: 40000, frameNumbers: 2e7, mail: 100000, thoughts: 600, entries: 20000, items: 50000 };
/** A list is trimmed only when it is this many times its limit, so that trimming is rare. */
const TRIM_FACTOR = 1.2;
/** Frames that are further apart than this are those of a live page that was away, or of a very fast run. */
const MAX_TICKS_BETWEEN_FRAMES = 10;

/** @param {[tick: number, ...rest: unknown[]]} row A message, a log entry or an agent's thoughts. */
export const tickOf = ([tick]) => tick;

export class Store {
  /**
   * @param {Header} header
   * @param {boolean} isLive
   */
  constructor(header, isLive) {
    setSides(header);
    this.header = header;
    this.isLive = isLive;
    /** Whether the run is known to have ended. */
    this.isOver = false;
    /** Whether a live page has dropped or missed some of the log or the messages. */
    this.hasGap = false;
    /** This grows with each change to the log or the messages, so that what is made from them can be cached. */
    this.version = 0;
    this.rulebook = new Rulebook(header);
    this.cast = new Cast(header);
    this.phases = new Phases();
    this.ledger = new Ledger(this.rulebook, this.phases);
    this.objectKinds = new ObjectKinds(header);
    /** @type {Frame[]} */
    this.frames = [];
    /** @type {Mail[]} */
    this.mail = [];
    /** @type {Set<string>} */
    this.mailKinds = new Set();
    /** @type {Map<string, Thoughts[]>} By agent. */
    this.thoughts = new Map();
    /** @type {Map<string, Entry[]>} The entries that are not in the ledger, by kind. */
    this.log = new Map();
    /** @type {Map<string, Entry[]>} Each provider's adverts. */
    this.adverts = new Map();
    /** @type {Map<string, Entry[]>} By mediator, provider and role. */
    this.ratings = new Map();
  }

  get firstTick() {
    return this.frames[0]?.tick ?? 0;
  }

  get lastTick() {
    return this.frames.at(-1)?.tick ?? 0;
  }

  /** @param {Stretch} stretch A line of a replay, or a message from a live run. */
  add({ frames = [], mail = [], thoughts = [], log = [], gap, end, over }) {
    for (const frame of frames) {
      const previous = this.frames.at(-1);
      // A paused run sends its frame again.
      if (previous?.tick === frame.tick) this.frames.pop();
      const frameLimit = Math.min(LIVE_LIMITS.frames, Math.floor(LIVE_LIMITS.frameNumbers / frame.bodies.length));
      const decoded = decodeFrame(frame, previous, this.header.sides);
      this.append(this.frames, decoded, frameLimit);
      this.phases.observe(decoded);
      for (const [id, kind, side, state] of frame.objects ?? []) {
        this.rulebook.objectIds.add(id);
        this.objectKinds.observe(kind, side, state);
      }
    }
    for (const message of mail) {
      if (this.append(this.mail, message, LIVE_LIMITS.mail)) this.hasGap = true;
      this.mailKinds.add(message[3]);
    }
    for (const row of thoughts) {
      const rows = listIn(this.thoughts, row[1]);
      if (rows.at(-1)?.[0] !== tickOf(row)) this.append(rows, row, LIVE_LIMITS.thoughts);
    }
    for (const entry of log) this.addEntry(entry);
    if (this.isLive && this.ledger.items.size > TRIM_FACTOR * LIVE_LIMITS.items) {
      this.ledger.forgetBefore([...this.ledger.items.values()].at(-LIVE_LIMITS.items)?.tick ?? 0);
      this.hasGap = true;
    }
    this.hasGap ||= Boolean(gap);
    this.isOver ||= end !== undefined || Boolean(over);
    if (mail.length + log.length > 0) this.version++;
  }

  /** @param {Entry} entry */
  addEntry(entry) {
    const [, kind, source, body] = entry;
    if (this.ledger.add(entry)) return;
    if (kind === "joined") this.cast.add(body);
    let list = listIn(this.log, kind);
    if (kind === "advertise") list = listIn(this.adverts, source);
    if (kind === "ratings") list = listIn(this.ratings, `${source} ${body.provider} ${body.role}`);
    this.append(list, entry, LIVE_LIMITS.entries);
  }

  /**
   * Takes the frames and thoughts that a live page has missed from the run's replay so far.
   * @param {Store} replay
   */
  addEarlier(replay) {
    const { firstTick } = this;
    this.frames = replay.frames.filter((frame) => frame.tick < firstTick).concat(this.frames);
    for (const [agent, rows] of replay.thoughts) {
      const own = listIn(this.thoughts, agent);
      const since = own[0]?.[0] ?? Infinity;
      this.thoughts.set(agent, rows.filter((row) => tickOf(row) < since).concat(own));
    }
  }

  /**
   * Appends to a list, which a live page trims to about `limit` items. Returns whether it trimmed.
   * @template T
   * @param {T[]} list
   * @param {T} item
   * @param {number} limit
   */
  append(list, item, limit) {
    list.push(item);
    const isTooLong = this.isLive && list.length > TRIM_FACTOR * limit;
    if (isTooLong) list.splice(0, list.length - limit);
    return isTooLong;
  }

  /**
   * The index of the last frame at or before a tick, or else of the first.
   * @param {number} tick
   */
  frameIndex(tick) {
    return Math.max(0, countUpTo(this.frames, tick, (frame) => frame.tick) - 1);
  }

  /**
   * The tick of the first frame that shows what happened in a tick. A crowd's frames are several ticks apart.
   * @param {number} tick
   */
  firstFrameFrom(tick) {
    const frame = this.frames[countUpTo(this.frames, tick - 1, (frame) => frame.tick)];
    return frame && frame.tick - tick < MAX_TICKS_BETWEEN_FRAMES ? frame.tick : tick;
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
   * The scene. There must be a frame.
   * @param {number} tick It may lie between two frames.
   * @returns {Scene}
   */
  sceneAt(tick) {
    const index = this.frameIndex(tick);
    return sceneBetween(this.frames[index], this.frames[index + 1] ?? this.frames[index], tick, this);
  }

  /**
   * Where an agent was at each step between two ticks. It is null while the agent has no living body.
   * @param {string} name
   * @param {number} from
   * @param {number} to
   * @param {number} step
   * @returns {(Position | null)[]}
   */
  path(name, from, to, step) {
    const path = [];
    for (let tick = Math.max(from, this.firstTick); tick < to + step; tick += step) {
      path.push(positionIn(this.frames[this.frameIndex(Math.min(tick, to))], name));
    }
    return path;
  }

  /**
   * The log's entries of a kind that the ledger does not keep, such as `chat`.
   * @param {string} kind
   */
  entries(kind) {
    return this.log.get(kind) ?? [];
  }

  /**
   * The run's own figures at a tick, by the names of its metrics.
   * @param {number} tick
   * @returns {Record<string, number | null>}
   */
  figuresAt(tick) {
    return lastRow(this.entries("figures"), tick)?.[3] ?? {};
  }

  /**
   * An agent's latest account of itself, which is empty if it has given none.
   * @param {string} name
   * @param {number} tick
   */
  thoughtsAt(name, tick) {
    const [, , doing = "", options = [], beliefs = [], sights = []] = lastRow(this.thoughts.get(name), tick) ?? [];
    return { doing, options, beliefs, sights };
  }

  /**
   * A message is known by its tick, and by how many were sent before it in that tick.
   * @param {Mail} message
   */
  idOfMessage(message) {
    const first = countUpTo(this.mail, tickOf(message) - 1, tickOf);
    return `message:${tickOf(message)}:${this.mail.indexOf(message, first) - first}`;
  }

  /**
   * @param {string} id
   * @returns {Mail | undefined}
   */
  messageWith(id) {
    const [tick, index] = id.split(":").slice(1).map(Number);
    const message = this.mail[countUpTo(this.mail, tick - 1, tickOf) + index];
    return message?.[0] === tick ? message : undefined;
  }

  /** Whether anybody reports or publishes. */
  hasNews() {
    return this.ledger.reports.length + this.ledger.stories.length + this.cast.offering("reporter").length > 0;
  }

  hasTeams() {
    return this.ledger.teams.length + this.cast.offering("mediator").length > 0;
  }
}

/**
 * The last of some rows in order of time, up to a tick.
 * @template {[tick: number, ...rest: any[]]} T
 * @param {T[] | undefined} rows
 * @param {number} tick
 * @returns {T | undefined}
 */
export function lastRow(rows = [], tick) {
  return rows[countUpTo(rows, tick, tickOf) - 1];
}

/**
 * Reads a replay's lines.
 * @param {string} text
 */
export function readReplay(text) {
  const [header, ...lines] = text.trimEnd().split("\n");
  const store = new Store(JSON.parse(header), false);
  for (const line of lines) store.add(JSON.parse(line));
  return store;
}
