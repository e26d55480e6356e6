// All that the page knows of a run, and how things stood at any tick. A live run and a replay fill it alike.

/** @import {Body, Claim, Entry, Frame, Header, Mail, Point, Scene, Side, Stretch, Thoughts} from "./types.js" */

/** @type {Side[]} */
const SIDES = ["red", "blue", "green"];
const NUMBERS_A_BODY = 6;
/** A live page keeps only so much, so that it can stay open for good. */
const KEPT = { frames: 400, mail: 4000, thoughts: 20, entries: 5000 };
/** Between two frames, a body that moved further than this a tick has respawned or crossed an edge. */
const LEAP_METRES = 1.5;

/**
 * How many of a list, which is in order of tick, are at or before `tick`.
 * @template T
 * @param {T[]} list
 * @param {number} tick
 * @param {(item: T) => number} tickOf
 */
export function countUpTo(list, tick, tickOf) {
  let [low, high] = [0, list.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (tickOf(list[middle]) <= tick) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @param {Point} point */
const metres = (point) => /** @type {Point} */ (point.map((part) => part / 10));

/**
 * When a claim was first noticed, in seconds. As in the records, that is no later than it was made.
 * @param {{at?: number | null}} claim
 * @param {number} tick
 */
const noticed = (claim, tick) => Math.min(claim.at ?? Infinity, tick / 10);

export class Store {
  /**
   * @param {Header} header
   * @param {boolean} isLive
   */
  constructor(header, isLive) {
    this.header = header;
    this.isLive = isLive;
    /** The tick from which the log is whole. */
    this.since = 0;
    /** @type {Frame[]} */
    this.frames = [];
    /** @type {Mail[]} */
    this.mail = [];
    /** @type {Map<string, Thoughts[]>} */
    this.thoughts = new Map();
    /** @type {Map<string, Entry[]>} By kind. */
    this.log = new Map();
    this.agents = new Map((header.agents ?? []).map((agent) => [agent.name, agent]));
    this.keyKinds = new Set(header.kinds.filter((kind) => kind.key).map((kind) => kind.kind));
  }

  get lastTick() {
    return this.frames.at(-1)?.tick ?? 0;
  }

  /** @param {Stretch} stretch */
  add({ frames = [], mail = [], thoughts = [], log = [], gap = false }) {
    for (const frame of frames) {
      const last = /** @type {Frame} */ (this.frames.at(-1));
      const bodies = Int32Array.from(frame.bodies, (number, place) =>
        frame.cast ? number : number + last.bodies[place],
      );
      if (last?.tick === frame.tick) this.frames.pop();
      this.frames.push({ ...last, shots: [], ...frame, bodies });
    }
    for (const message of mail) this.keep(this.mail, message, KEPT.mail);
    for (const own of thoughts) this.keep(listIn(this.thoughts, own[1]), own, KEPT.thoughts);
    if (gap) this.forget(log[0][0] + 1);
    for (const entry of log) {
      const list = listIn(this.log, entry[1]);
      if (list.push(entry) > KEPT.entries && this.isLive && entry[1] !== "advertise")
        this.forget(list[KEPT.entries / 5][0] + 1);
    }
    if (this.isLive) this.frames.splice(0, this.frames.length - KEPT.frames);
  }

  /** @param {number} tick All kinds go together, or claims would outlast their events. */
  forget(tick) {
    this.since = tick;
    for (const [kind, list] of this.log) {
      const latest = kind === "advertise" ? new Set(new Map(list.map((entry) => [entry[2], entry])).values()) : null;
      this.log.set(
        kind,
        list.filter((entry) => entry[0] >= tick || latest?.has(entry)),
      );
    }
  }

  /**
   * @template T
   * @param {T[]} list
   * @param {T} item
   * @param {number} most
   */
  keep(list, item, most) {
    if (list.push(item) > 1.2 * most && this.isLive) list.splice(0, list.length - most);
  }

  /** @param {number} tick */
  placeOfFrame(tick) {
    return Math.max(0, countUpTo(this.frames, tick, (frame) => frame.tick) - 1);
  }

  /**
   * @param {number} tick It may lie between two frames.
   * @returns {Scene}
   */
  sceneAt(tick) {
    const place = this.placeOfFrame(tick);
    const [frame, next = frame] = this.frames.slice(place, place + 2);
    if (!frame) return { bodies: [], things: [], items: [], shots: [] };
    const share = next === frame ? 0 : Math.max(0, (tick - frame.tick) / (next.tick - frame.tick));
    const bodies = frame.cast.map((name, number) => {
      const body = bodyIn(frame, number);
      if (share === 0 || next.cast[number] !== name) return body;
      const later = bodyIn(next, number);
      if (Math.hypot(later.x - body.x, later.y - body.y) > LEAP_METRES * (next.tick - frame.tick)) return body;
      for (const axis of /** @type {const} */ (["x", "y", "z"])) body[axis] += share * (later[axis] - body[axis]);
      body.facing += share * turnBetween(body.facing, later.facing);
      return body;
    });
    const things = frame.objects.flatMap(([id, kind, side, state, carrier, point]) => {
      const holder = bodies.find((body) => carrier !== null && body.name === carrier);
      const [x, y, z] = holder ? [holder.x, holder.y, holder.z] : metres(point ?? [0, 0, 0]);
      return state === "stowed" ? [] : [{ id, kind, side, state, x, y, z, isCarried: Boolean(holder) }];
    });
    return {
      bodies,
      things,
      items: frame.items.map(([kind, point]) => [kind, metres(point)]),
      shots: frame.shots.map(metres),
    };
  }

  /**
   * Where an agent has been in its present life, for up to so many ticks.
   * @param {string} name
   * @param {number} tick
   * @param {number} ticks
   */
  trail(name, tick, ticks) {
    /** @type {Body[]} */
    const trail = [];
    for (let place = this.placeOfFrame(tick); place >= 0 && this.frames[place]?.tick > tick - ticks; place--) {
      const number = this.frames[place].cast.indexOf(name);
      const body = number < 0 ? null : bodyIn(this.frames[place], number);
      if (!body?.health) break;
      trail.push(body);
    }
    return trail;
  }

  /**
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
    return countUpTo(this.log.get(kind) ?? [], tick, (entry) => entry[0]);
  }

  /**
   * The events or the reports so far.
   * @param {"event" | "report"} kind
   * @param {number} tick
   * @returns {Claim[]}
   */
  claims(kind, tick) {
    return this.entries(kind, tick).map(([tick, , source, body]) => ({
      ...body,
      tick,
      source,
      at: noticed(body, tick),
    }));
  }

  /**
   * The stories of the editor whom the audience hears, each as it was then worded.
   * @param {number} tick
   * @returns {Claim[]}
   */
  stories(tick) {
    const stories = new Map();
    for (const [when, , source, body] of this.entries("story", tick)) {
      if (this.header.editor && source !== this.header.editor) continue;
      const [key, first] = [`${source} ${body.id}`, stories.get(`${source} ${body.id}`)?.tick ?? when];
      stories.set(key, { ...body, source, tick: first, at: noticed(body, first) });
    }
    return [...stories.values()];
  }

  /**
   * Each request's latest account, oldest first.
   * @param {number} tick
   * @returns {any[]}
   */
  requests(tick) {
    return [
      ...new Map(
        this.entries("team-log", tick).map(([, , source, body]) => [`${source} ${body.team}`, { ...body, source }]),
      ).values(),
    ];
  }

  /** @param {number} tick */
  teams(tick) {
    return this.requests(tick).filter((request) => request.terms && !request.believed);
  }

  /**
   * @param {string} name
   * @param {number} tick
   * @returns {Thoughts | undefined}
   */
  thoughtsAt(name, tick) {
    const all = this.thoughts.get(name) ?? [];
    return all[countUpTo(all, tick, (own) => own[0]) - 1];
  }

  /**
   * The society's agents, and any others that have a body now.
   * @param {number} tick
   */
  names(tick) {
    return [...new Set([...this.agents.keys(), ...(this.frames[this.placeOfFrame(tick)]?.cast ?? [])])];
  }

  /** @param {Claim} claim In a few words, such as "point 2 capture". */
  describe({ kind, subject }) {
    if (this.header.kinds.some((own) => own.kind === kind && own.death)) return `${subject} is killed`;
    const words = (this.header.objects.find(({ id }) => id === subject)?.name ?? subject).split(" ");
    return [...new Set([...words, ...this.nameOfKind(kind).split(" ")])].join(" ");
  }

  /** @param {string} kind */
  nameOfKind(kind) {
    return this.header.kinds.find((own) => own.kind === kind)?.name ?? kind;
  }
}

/**
 * @template T
 * @param {Map<string, T[]>} lists
 * @param {string} key
 */
export function listIn(lists, key) {
  if (!lists.has(key)) lists.set(key, []);
  return /** @type {T[]} */ (lists.get(key));
}

/**
 * The shortest turn from one angle to another.
 * @param {number} from
 * @param {number} to
 */
export function turnBetween(from, to) {
  return Math.atan2(Math.sin(to - from), Math.cos(to - from));
}

/**
 * @param {Frame} frame
 * @param {number} number
 * @returns {Body}
 */
function bodyIn({ cast, bodies }, number) {
  const at = number * NUMBERS_A_BODY;
  const marks = bodies[at + 5];
  return {
    name: cast[number],
    side: SIDES[marks & 3],
    x: bodies[at] / 10,
    y: bodies[at + 1] / 10,
    z: bodies[at + 2] / 10,
    facing: (bodies[at + 3] * Math.PI) / 180,
    health: bodies[at + 4] / 100,
    isFiring: Boolean(marks & 4),
    isHit: Boolean(marks & 8),
  };
}
