// The map's cells, decoded from the header, with the ray casts that both views need. A cell is a metre square.

/** @import {Header} from "./types.js" */
/** @typedef {{kind: "wall" | "water" | "cover" | "floor", height: number, colour: [number, number, number]}} Cell */

/** @type {Cell} */
const WALL = { kind: "wall", height: 3, colour: [22, 27, 36] };
/** @type {Cell} */
const WATER = { kind: "water", height: -0.15, colour: [30, 74, 112] };
/** A floor is a letter from `a`, and cover a letter from `A`. Each letter is one step higher than the last. */
const HEIGHT_LETTERS = "abcdefghijklmnopqrstuvwxyz";
const HEIGHT_STEP_METRES = 0.25;
/** A higher floor is drawn lighter: by this much for each step, up to a limit. */
const LIGHTENING = { perStep: 4, max: 56 };
/** The size at which a space without bounds is drawn. */
const DEFAULT_SIZE_METRES = 100;
const RAY_STEP_METRES = 0.25;
const SIGHT_SAMPLES_PER_METRE = 2;

/** @type {Map<string, Cell>} */
const CELLS = new Map([
  ["#", WALL],
  ["~", WATER],
]);
for (const [step, letter] of [...HEIGHT_LETTERS].entries()) {
  const height = step * HEIGHT_STEP_METRES;
  const lighter = Math.min(step * LIGHTENING.perStep, LIGHTENING.max);
  CELLS.set(letter, { kind: "floor", height, colour: [48 + lighter, 56 + lighter, 68 + lighter] });
  CELLS.set(letter.toUpperCase(), { kind: "cover", height, colour: [128, 104, 72] });
}

export class Terrain {
  /** @param {Header} header */
  constructor({ map, size }) {
    /** Null for an open space, which is all floor. */
    this.rows = map;
    this.width = map?.[0].length ?? size?.[0] ?? DEFAULT_SIZE_METRES;
    this.depth = map?.length ?? size?.[1] ?? DEFAULT_SIZE_METRES;
  }

  /**
   * The cell at a position. Everything outside a map is wall.
   * @param {number} x
   * @param {number} y
   * @returns {Cell}
   */
  cell(x, y) {
    const symbol = this.rows ? this.rows[Math.floor(y)]?.[Math.floor(x)] : "a";
    return CELLS.get(symbol) ?? WALL;
  }

  /**
   * How far a level ray goes before it meets a wall.
   * @param {number} x
   * @param {number} y
   * @param {number} angle
   * @param {number} maxMetres
   */
  distanceToWall(x, y, angle, maxMetres) {
    if (!this.rows) return maxMetres;
    for (let metres = 0; metres < maxMetres; metres += RAY_STEP_METRES) {
      if (this.cell(x + Math.cos(angle) * metres, y + Math.sin(angle) * metres) === WALL) return metres;
    }
    return maxMetres;
  }

  /**
   * Whether the ground or a wall lies between an eye and a point.
   * @param {{x: number, y: number, z: number}} eye
   * @param {number[]} offset From the eye to the point.
   */
  blocksSight({ x, y, z }, [dx, dy, dz]) {
    const samples = Math.ceil(SIGHT_SAMPLES_PER_METRE * Math.hypot(dx, dy));
    for (let sample = 0; sample < samples; sample++) {
      const share = sample / samples;
      if (this.cell(x + dx * share, y + dy * share).height > z + dz * share) return true;
    }
    return false;
  }

  /** The map from above, with one pixel for each cell. */
  picture() {
    const width = this.rows ? this.width : 1;
    const height = this.rows ? this.depth : 1;
    const pixels = new ImageData(width, height);
    // A town has millions of cells, so each is one look-up and one write.
    const rgbaOf = (/** @type {Cell} */ { colour }) => new Uint32Array(Uint8Array.of(...colour, 255).buffer)[0];
    const palette = new Uint32Array(128).fill(rgbaOf(WALL));
    for (const [symbol, cell] of CELLS) palette[symbol.charCodeAt(0)] = rgbaOf(cell);
    const words = new Uint32Array(pixels.data.buffer);
    for (const [y, row] of (this.rows ?? ["a"]).entries()) {
      for (let x = 0; x < width; x++) words[y * width + x] = palette[row.charCodeAt(x)];
    }
    const canvas = Object.assign(document.createElement("canvas"), { width, height });
    canvas.getContext("2d")?.putImageData(pixels, 0, 0);
    return canvas;
  }
}
