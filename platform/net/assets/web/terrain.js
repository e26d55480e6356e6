// The map's cells, as both views need them.

/** @import {Header} from "./types.js" */

const WALL_METRES = 3;
/** @typedef {{kind: "wall" | "water" | "cover" | "floor", height: number, colour: [number, number, number]}} Cell */

/** @type {Map<string, Cell>} */
const CELLS = new Map([
  ["#", { kind: "wall", height: WALL_METRES, colour: [16, 20, 27] }],
  ["~", { kind: "water", height: -0.15, colour: [30, 74, 112] }],
]);
for (let level = 0; level < 26; level++) {
  const lift = Math.min(level * 4, 56);
  CELLS.set(String.fromCharCode(97 + level), {
    kind: "floor",
    height: level / 4,
    colour: [48 + lift, 56 + lift, 68 + lift],
  });
  CELLS.set(String.fromCharCode(65 + level), { kind: "cover", height: level / 4, colour: [128, 104, 72] });
}

export class Terrain {
  /** @param {Header} header */
  constructor({ map, size }) {
    this.rows = map;
    this.width = map?.[0].length ?? size?.[0] ?? 100;
    this.depth = map?.length ?? size?.[1] ?? 100;
  }

  /**
   * @param {number} x
   * @param {number} y
   * @returns {Cell}
   */
  cell(x, y) {
    const symbol = this.rows ? (this.rows[Math.floor(y)]?.[Math.floor(x)] ?? "#") : "a";
    return /** @type {Cell} */ (CELLS.get(symbol) ?? CELLS.get("#"));
  }

  /**
   * How far a level line goes before a wall, up to `most` metres.
   * @param {number} x
   * @param {number} y
   * @param {number} angle
   * @param {number} most
   */
  reach(x, y, angle, most) {
    let metres = 0;
    while (
      this.rows &&
      metres < most &&
      this.cell(x + Math.cos(angle) * metres, y + Math.sin(angle) * metres).kind !== "wall"
    )
      metres += 0.25;
    return this.rows ? Math.min(metres, most) : most;
  }

  /** The map from above, at a pixel a metre. */
  picture() {
    const [width, height] = this.rows ? [this.width, this.depth] : [1, 1];
    const pixels = new ImageData(width, height);
    for (let place = 0; place < width * height; place++) {
      pixels.data.set([...this.cell(place % width, place / width).colour, 255], place * 4);
    }
    const canvas = Object.assign(document.createElement("canvas"), { width, height });
    canvas.getContext("2d")?.putImageData(pixels, 0, 0);
    return canvas;
  }
}
