// Units of time and angle.

export const TICKS_PER_SECOND = 10;
export const MS_PER_TICK = 1000 / TICKS_PER_SECOND;
export const FULL_TURN = 2 * Math.PI;

/** A page in a background tab is not drawn, and must not make up for all that time in its next frame. */
const MAX_FRAME_SECONDS = 0.25;

/**
 * The seconds by which to advance an animation, between two frames whose times are in milliseconds.
 * @param {number} before
 * @param {number} now
 */
export function frameSeconds(before, now) {
  return Math.min((now - before) / 1000, MAX_FRAME_SECONDS);
}

/**
 * @param {number} value
 * @param {number} min
 * @param {number} max It wins if it is below `min`.
 */
export function clamp(value, min, max) {
  return Math.min(Math.max(value, min), max);
}

/**
 * The shortest turn from one angle to another, in radians.
 * @param {number} from
 * @param {number} to
 */
export function turnBetween(from, to) {
  return Math.atan2(Math.sin(to - from), Math.cos(to - from));
}

/**
 * A time as minutes and seconds, such as "03:07".
 * @param {number} tick
 */
export function formatTick(tick) {
  const seconds = Math.floor(tick / TICKS_PER_SECOND);
  /** @param {number} number */
  const twoDigits = (number) => String(number).padStart(2, "0");
  return `${twoDigits(Math.floor(seconds / 60))}:${twoDigits(seconds % 60)}`;
}

/** @param {number} seconds */
export function formatSeconds(seconds) {
  return formatTick(seconds * TICKS_PER_SECOND);
}

/**
 * A time that is left, such as "1:05".
 * @param {number} seconds
 */
export function formatCountdown(seconds) {
  return formatSeconds(Math.ceil(seconds)).replace(/^0/, "");
}

/**
 * The tick of a time as `formatTick` writes it.
 * @param {string} text
 */
export function parseClock(text) {
  const [minutes, seconds] = text.split(":").map(Number);
  return TICKS_PER_SECOND * (60 * minutes + seconds);
}

/** @type {(a: {x: number, y: number}, b: {x: number, y: number}) => number} */
export const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
