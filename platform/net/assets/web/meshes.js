// Builds the 3D view's meshes out of boxes: one for the ground, and one for everything that is on it.
// A size is a length, a width and a height in metres. A colour is red, green and blue from 0 to 255.

import { addBox } from "./renderer.js";

/** @import {Terrain} from "./terrain.js" */
/** @import {Body, Camera, Scene, Thing} from "./types.js" */

/** Only what is this near to the camera is built. */
export const DRAW_DISTANCE_METRES = 130;
const MAX_TRACER_METRES = 12;
/** An open incident has a post that shows over the walls. */
const BEACON_METRES = 7;
const GROUND_THICKNESS_METRES = 1;
/** The map's colours are too dark for a lit scene. */
const GROUND_BRIGHTNESS = 1.6;
const WALL_TOP_LIGHT = 0.42;
const RGB = {
  wall: [126, 134, 150],
  flash: [255, 233, 168],
  skin: [236, 214, 190],
  equipment: [30, 34, 40],
  pole: [235, 235, 235],
  health: [240, 240, 240],
  otherItem: [170, 150, 230],
};

/** @param {string} colour Such as `#ff7a45`. */
const parseColour = (colour) => [1, 3, 5].map((start) => parseInt(colour.slice(start, start + 2), 16));
/** @type {(colour: number[], factor: number) => number[]} */
const shade = (colour, factor) => colour.map((channel) => channel * factor);

/**
 * The ground around the camera, with one box for each run of equal cells in a row.
 * @param {Terrain} terrain
 * @param {Camera} camera
 */
export function groundMesh(terrain, camera) {
  /** @type {number[]} */
  const mesh = [];
  const left = Math.max(0, Math.floor(camera.x - DRAW_DISTANCE_METRES));
  const right = Math.min(terrain.width, Math.ceil(camera.x + DRAW_DISTANCE_METRES));
  const top = Math.max(0, Math.floor(camera.y - DRAW_DISTANCE_METRES));
  const bottom = Math.min(terrain.depth, Math.ceil(camera.y + DRAW_DISTANCE_METRES));
  for (let y = top; y < bottom; y++) {
    let start = left;
    while (start < right) {
      const cell = terrain.cell(start, y);
      let end = start;
      while (end < right && terrain.cell(end, y) === cell) end++;
      const base = [(start + end) / 2, y + 0.5, -GROUND_THICKNESS_METRES];
      const size = [end - start, 1, cell.height + GROUND_THICKNESS_METRES];
      if (cell.kind === "wall") addBox(mesh, base, size, RGB.wall, 0, WALL_TOP_LIGHT);
      else addBox(mesh, base, size, shade(cell.colour, GROUND_BRIGHTNESS));
      start = end;
    }
  }
  return mesh;
}

/**
 * The bodies, objects, pick-ups and projectiles.
 * @param {Scene} scene
 * @param {Terrain} terrain
 * @param {boolean} isArmed Whether players carry weapons.
 */
export function figuresMesh({ bodies, things, items, shots }, terrain, isArmed) {
  /** @type {number[]} */
  const mesh = [];
  for (const body of bodies) addBody(mesh, body, terrain, isArmed);
  for (const thing of things) addThing(mesh, thing);
  for (const [kind, [x, y, z]] of items) {
    addBox(mesh, [x, y, z + 0.25], [0.4, 0.4, 0.4], kind === "health" ? RGB.health : RGB.otherItem, 0.8);
  }
  for (const point of shots) addBox(mesh, point, [0.2, 0.2, 0.2], RGB.flash);
  return mesh;
}

/**
 * @param {number[]} mesh
 * @param {Body} body
 * @param {Terrain} terrain
 * @param {boolean} isArmed
 */
function addBody(mesh, { x, y, z, facing, side, look, health, isHit, isFiring }, terrain, isArmed) {
  let colour = parseColour(look.colour);
  if (isHit) colour = colour.map((channel) => (channel + 255) / 2);
  /** @param {{ahead?: number, up?: number, size: number[], colour: number[]}} part Placed from the body's feet. */
  const addPart = ({ ahead = 0, up = 0, size, colour }) =>
    addBox(mesh, [x + Math.cos(facing) * ahead, y + Math.sin(facing) * ahead, z + up], size, colour, facing);

  if (health <= 0) {
    addPart({ size: [1.6, 0.5, 0.22], colour: shade(colour, 0.5) });
    return;
  }
  const legs = { size: [0.26, 0.38, 0.8], colour: shade(colour, 0.55) };
  const torso = { up: 0.8, size: [0.32, 0.52, 0.65], colour };
  const head = { up: 1.48, size: [0.3, 0.3, 0.32], colour: RGB.skin };
  const newsCamera = { ahead: 0.25, up: 1.5, size: [0.3, 0.22, 0.2], colour: RGB.equipment };
  const gun = { ahead: 0.4, up: 1.15, size: [0.6, 0.1, 0.12], colour: RGB.equipment };
  for (const part of [legs, torso, head]) addPart(part);
  if (look.isReporter) addPart(newsCamera);
  else if (isArmed && side !== "green") addPart(gun);

  const tracerMetres = isFiring ? terrain.distanceToWall(x, y, facing, MAX_TRACER_METRES) : 0;
  if (tracerMetres > 1) {
    const muzzle = 0.7;
    const ahead = (muzzle + tracerMetres) / 2;
    addPart({ ahead, up: 1.19, size: [tracerMetres - muzzle, 0.035, 0.035], colour: RGB.flash });
  }
}

/**
 * @param {number[]} mesh
 * @param {Thing} thing
 */
function addThing(mesh, thing) {
  const { shape, x, y, z } = thing;
  const isCarried = Boolean(thing.carrier) || thing.state === "carried";
  const colour = parseColour(thing.colour);
  if (shape === "flag") {
    const foot = isCarried ? z + 0.9 : z;
    addBox(mesh, [x, y, foot], [0.06, 0.06, 2.1], RGB.pole);
    addBox(mesh, [x + 0.33, y + 0.33, foot + 1.5], [0.9, 0.05, 0.6], colour, Math.PI / 4);
  } else if (shape === "load") {
    const aboveHead = z + 1.9;
    addBox(mesh, [x, y, isCarried ? aboveHead : z], [0.4, 0.4, 0.35], colour);
  } else {
    const isBeacon = thing.incident?.isOpen;
    if (isBeacon) addBox(mesh, [x, y, z], [0.5, 0.5, BEACON_METRES], colour);
    addBox(mesh, [x, y, z], [2.4, 2.4, 0.06], shade(colour, 0.75));
  }
}
