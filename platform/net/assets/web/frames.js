// Decodes the frames of the replay format, which docs/viewer.md describes, and interpolates between them.

import { turnBetween } from "./units.js";

/** @import {Cast} from "./cast.js" */
/** @import {ObjectKinds} from "./objects.js" */
/** @import {Body, EncodedFrame, Frame, Point, Position, Scene, Side, Thing} from "./types.js" */

/** A body is its x, y, z, facing, health and flags. */
const NUMBERS_PER_BODY = 6;
const HEALTH_INDEX = 4;
/** @type {Side[]} */
const SIDES = ["red", "blue", "green"];
const SIDE_MASK = 3;
/** A side that is none of `SIDES` has its index among the header's above the other flags. */
const SIDE_INDEX_SHIFT = 4;
const FIRING_FLAG = 4;
const HIT_FLAG = 8;
const UNITS_PER_METRE = 10;
/** A body that moves faster than this has respawned or crossed an edge, and is not interpolated. */
const MAX_METRES_PER_TICK = 1.5;

/**
 * Undoes the delta encoding. A frame with no `cast` gives its bodies as differences from the previous frame, and any
 * frame leaves out the lists that have not changed.
 * @param {EncodedFrame} frame
 * @param {Frame | undefined} previous The first frame is complete, and has none.
 * @param {Side[]} sides The sides that play.
 * @returns {Frame}
 */
export function decodeFrame(frame, previous, sides) {
  const base = /** @type {Frame} */ (previous);
  const bodies = Int32Array.from(frame.bodies);
  if (!frame.cast) for (let index = 0; index < bodies.length; index++) bodies[index] += base.bodies[index];
  // Every frame of a live run has its cast. Sharing one that has not changed saves memory, and its index.
  const isNewCast =
    frame.cast &&
    (frame.cast.length !== base?.cast.length || frame.cast.some((name, index) => name !== base.cast[index]));
  return { ...base, shots: [], ...frame, cast: isNewCast ? (frame.cast ?? []) : base.cast, bodies, sides };
}

/** @type {WeakMap<string[], Map<string, number>>} For each frame's `cast`, the index of each name. */
const castIndices = new WeakMap();

/**
 * Where an agent's body is in a frame, or null if it has no living one.
 * @param {Frame} frame
 * @param {string} name
 * @returns {Position | null}
 */
export function positionIn({ cast, bodies }, name) {
  if (!castIndices.has(cast)) castIndices.set(cast, new Map(cast.map((name, index) => [name, index])));
  const index = castIndices.get(cast)?.get(name);
  const start = NUMBERS_PER_BODY * (index ?? 0);
  if (index === undefined || bodies[start + HEALTH_INDEX] <= 0) return null;
  return { x: bodies[start] / UNITS_PER_METRE, y: bodies[start + 1] / UNITS_PER_METRE };
}

/**
 * The body at an index of a frame's `cast`.
 * @param {Frame} frame
 * @param {number} index
 * @param {Cast} agents
 * @returns {Body}
 */
function bodyIn({ cast, bodies, sides }, index, agents) {
  const start = index * NUMBERS_PER_BODY;
  const degrees = bodies[start + 3];
  const healthPercent = bodies[start + HEALTH_INDEX];
  const flags = bodies[start + 5];
  const side = SIDES[flags & SIDE_MASK] ?? sides[flags >> SIDE_INDEX_SHIFT];
  return {
    name: cast[index],
    side,
    look: agents.lookOf(cast[index], side),
    x: bodies[start] / UNITS_PER_METRE,
    y: bodies[start + 1] / UNITS_PER_METRE,
    z: bodies[start + 2] / UNITS_PER_METRE,
    facing: (degrees * Math.PI) / 180,
    health: healthPercent / 100,
    isFiring: Boolean(flags & FIRING_FLAG),
    isHit: Boolean(flags & HIT_FLAG),
  };
}

/**
 * The scene at a time from `frame` up to `next`, which may be the same frame.
 * @param {Frame} frame
 * @param {Frame} next
 * @param {number} tick
 * @param {{objectKinds: ObjectKinds, cast: Cast}} styles
 * @returns {Scene}
 */
export function sceneBetween(frame, next, tick, { objectKinds, cast }) {
  const share = next === frame ? 0 : Math.max(0, (tick - frame.tick) / (next.tick - frame.tick));
  const bodies = frame.cast.map((_, index) => bodyBetween(frame, next, index, share, cast));
  /** @type {Thing[]} */
  const things = [];
  for (const [id, kind, side, state, carrier, point] of frame.objects) {
    if (state === "stowed") continue;
    const holder = carrier === null ? undefined : bodies.find((body) => body.name === carrier);
    const [x, y, z] = holder ? [holder.x, holder.y, holder.z] : toMetres(point ?? [0, 0, 0]);
    things.push(objectKinds.style({ id, kind, side, state, x, y, z, carrier: holder?.name ?? null }));
  }
  return {
    bodies,
    things,
    items: frame.items.map(([kind, point]) => [kind, toMetres(point)]),
    shots: frame.shots.map(toMetres),
  };
}

/**
 * @param {Frame} frame
 * @param {Frame} next
 * @param {number} index
 * @param {number} share How far to go towards `next`, from 0 to 1.
 * @param {Cast} cast
 */
function bodyBetween(frame, next, index, share, cast) {
  const body = bodyIn(frame, index, cast);
  if (share === 0 || next.cast[index] !== body.name) return body;
  const later = bodyIn(next, index, cast);
  const metres = Math.hypot(later.x - body.x, later.y - body.y);
  if (metres > MAX_METRES_PER_TICK * (next.tick - frame.tick)) return body;
  body.x += share * (later.x - body.x);
  body.y += share * (later.y - body.y);
  body.z += share * (later.z - body.z);
  body.facing += share * turnBetween(body.facing, later.facing);
  return body;
}

/**
 * @param {Point} point
 * @returns {Point}
 */
function toMetres([x, y, z]) {
  return [x / UNITS_PER_METRE, y / UNITS_PER_METRE, z / UNITS_PER_METRE];
}
