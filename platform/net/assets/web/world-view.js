// The world in three dimensions.

import { COLOURS, fit, penFor } from "./dom.js";
import { Renderer, addBox, optics } from "./renderer.js";
import { Terrain } from "./terrain.js";

/** @import {Body, Camera, Header, Scene, Thing} from "./types.js" */

/** Only the ground this near to the camera is built, and anew when the camera has moved a quarter as far. */
const BUILT_METRES = 130;
const MOST_FIGURES = 250;
const LABELLED_METRES = 35;
const WALL = [126, 134, 150];
const FLASH = [255, 233, 168];

/** @param {string} colour Such as `#ff7a45`. */
const parts = (colour) => [1, 3, 5].map((start) => parseInt(colour.slice(start, start + 2), 16));

export class WorldView {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {HTMLCanvasElement} labels It lies over the other.
   */
  constructor(canvas, labels) {
    const gl = canvas.getContext("webgl");
    this.canvas = canvas;
    this.labels = labels;
    this.renderer = gl && new Renderer(gl);
    /** @type {Terrain | null} */
    this.terrain = null;
    this.builtAt = [Infinity, Infinity];
  }

  /** @param {Header} header */
  open(header) {
    [this.terrain, this.builtAt] = [new Terrain(header), [Infinity, Infinity]];
  }

  /**
   * @param {Scene} scene
   * @param {Camera} camera
   * @param {number} degrees The width of the view.
   */
  draw(scene, camera, degrees) {
    const [ratio, pen] = [fit(this.labels), penFor(this.labels)];
    const [width, height] = [this.labels.clientWidth, this.labels.clientHeight];
    pen.setTransform(ratio, 0, 0, ratio, 0, 0);
    pen.clearRect(0, 0, width, height);
    Object.assign(pen, {
      font: "600 12px system-ui, sans-serif",
      textAlign: "center",
      lineWidth: 3,
      lineJoin: "round",
      strokeStyle: "#0b0e13",
      fillStyle: "#ffffff",
    });
    if (!this.renderer)
      return pen.fillText("The 3D view needs WebGL, which this browser has turned off.", width / 2, height / 2);
    if (!this.terrain) return;
    fit(this.canvas);
    if (Math.hypot(camera.x - this.builtAt[0], camera.y - this.builtAt[1]) > BUILT_METRES / 4) {
      this.builtAt = [camera.x, camera.y];
      this.renderer.load("ground", ground(this.terrain, camera));
    }
    /** @param {Body} body */
    const gap = (body) => Math.hypot(body.x - camera.x, body.y - camera.y);
    const near = scene.bodies
      .filter((body) => gap(body) < BUILT_METRES)
      .sort((a, b) => gap(a) - gap(b))
      .slice(0, MOST_FIGURES);
    this.renderer.load("figures", figures({ ...scene, bodies: near }, this.terrain));
    const view = optics(camera, this.canvas, degrees);
    this.renderer.draw(view);
    /** @type {number[][]} */
    const labelled = [];
    for (const body of near.filter((own) => own.name && own.health > 0 && gap(own) < LABELLED_METRES).slice(0, 30)) {
      const away = [body.x - camera.x, body.y - camera.y, body.z + 2.1 - camera.z];
      const [across, up, depth] = [view.right, view.up, view.ahead].map((axis) =>
        axis.reduce((sum, part, place) => sum + part * away[place], 0),
      );
      const [left, top] = [
        (width / 2) * (1 + (across / depth) * view.lens[0]),
        (height / 2) * (1 - (up / depth) * view.lens[1]),
      ];
      if (depth < 0.5 || isHidden(this.terrain, camera, away)) continue;
      if (labelled.some(([x, y]) => Math.abs(x - left) < 60 && Math.abs(y - top) < 13)) continue;
      labelled.push([left, top]);
      pen.fillStyle = COLOURS[body.side];
      pen.strokeText(body.name, left, top);
      pen.fillText(body.name, left, top);
    }
  }
}

/**
 * Whether the ground or a wall lies between the camera and a point.
 * @param {Terrain} terrain
 * @param {Camera} camera
 * @param {number[]} away The way to the point.
 */
export function isHidden(terrain, { x, y, z }, away) {
  const steps = Math.ceil(2 * Math.hypot(away[0], away[1]));
  return Array.from({ length: steps }, (_, step) => step / steps).some(
    (share) => terrain.cell(x + away[0] * share, y + away[1] * share).height > z + away[2] * share,
  );
}

/**
 * One box for each run of like cells in a row.
 * @param {Terrain} terrain
 * @param {Camera} camera
 */
function ground(terrain, camera) {
  /** @type {number[]} */
  const mesh = [];
  /** @type {(middle: number, size: number) => number[]} */
  const range = (middle, size) => [
    Math.max(0, Math.floor(middle - BUILT_METRES)),
    Math.min(size, Math.ceil(middle + BUILT_METRES)),
  ];
  const [[left, right], [top, bottom]] = [range(camera.x, terrain.width), range(camera.y, terrain.depth)];
  for (let y = top; y < bottom; y++) {
    for (let start = left, end = left; start < right; start = end) {
      const cell = terrain.cell(start, y);
      while (end < right && terrain.cell(end, y) === cell) end++;
      const colour = cell.kind === "wall" ? WALL : cell.colour.map((part) => part * 1.6);
      addBox(
        mesh,
        [(start + end) / 2, y + 0.5, -1],
        [end - start, 1, cell.height + 1],
        colour,
        0,
        cell.kind === "wall" ? 0.42 : 1,
      );
    }
  }
  return mesh;
}

/**
 * @param {Scene} scene
 * @param {Terrain} terrain
 */
function figures({ bodies, things, items, shots }, terrain) {
  /** @type {number[]} */
  const mesh = [];
  for (const { x, y, z, facing, side, health, isHit, isFiring } of bodies) {
    const colour = parts(COLOURS[side]).map((part) => (isHit ? (part + 255) / 2 : part));
    /** @type {(ahead: number, up: number) => number[]} */
    const at = (ahead, up) => [x + Math.cos(facing) * ahead, y + Math.sin(facing) * ahead, z + up];
    if (health <= 0) {
      addBox(
        mesh,
        at(0, 0),
        [1.6, 0.5, 0.22],
        colour.map((part) => part / 2),
        facing,
      );
      continue;
    }
    addBox(
      mesh,
      at(0, 0),
      [0.26, 0.38, 0.8],
      colour.map((part) => part * 0.55),
      facing,
    );
    addBox(mesh, at(0, 0.8), [0.32, 0.52, 0.65], colour, facing);
    addBox(mesh, at(0, 1.48), [0.3, 0.3, 0.32], [236, 214, 190], facing);
    addBox(
      mesh,
      .../** @type {[number[], number[]]} */ (
        side === "green" ? [at(0.25, 1.5), [0.3, 0.22, 0.2]] : [at(0.4, 1.15), [0.6, 0.1, 0.12]]
      ),
      [30, 34, 40],
      facing,
    );
    const metres = isFiring ? terrain.reach(x, y, facing, 12) : 0;
    if (metres > 1) addBox(mesh, at(0.35 + metres / 2, 1.19), [metres - 0.7, 0.035, 0.035], FLASH, facing);
  }
  for (const thing of things) addThing(mesh, thing);
  for (const [kind, [x, y, z]] of items)
    addBox(mesh, [x, y, z + 0.25], [0.4, 0.4, 0.4], kind === "health" ? [240, 240, 240] : [170, 150, 230], 0.8);
  for (const point of shots) addBox(mesh, point, [0.2, 0.2, 0.2], FLASH);
  return mesh;
}

/**
 * @param {number[]} mesh
 * @param {Thing} thing
 */
function addThing(mesh, { kind, side, state, x, y, z, isCarried }) {
  const colour = parts(
    state === "planted" ? "#ff4d6d" : COLOURS[side ?? (state === "red" || state === "blue" ? state : "none")],
  );
  if (kind === "flag") {
    const foot = isCarried ? z + 0.9 : z;
    addBox(mesh, [x, y, foot], [0.06, 0.06, 2.1], [235, 235, 235]);
    addBox(mesh, [x + 0.33, y + 0.33, foot + 1.5], [0.9, 0.05, 0.6], colour, Math.PI / 4);
  } else if (isCarried || state === "dropped") {
    addBox(mesh, [x, y, isCarried ? z + 1.9 : z], [0.4, 0.4, 0.35], colour);
  } else {
    addBox(
      mesh,
      [x, y, z],
      [2.4, 2.4, 0.06],
      colour.map((part) => part * 0.75),
    );
  }
}
