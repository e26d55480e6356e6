// The 2D map: the world from above, which can be panned, zoomed and clicked. This decides what is drawn, and in which
// order; map-painter.js has the shapes.

import { context2d, fitCanvas } from "./dom.js";
import { colourOfSide } from "./sides.js";
import { MapPainter, WHITE } from "./map-painter.js";
import { Terrain } from "./terrain.js";
import { clamp } from "./units.js";

/** @import {Body, Header, Notion, Scene} from "./types.js" */
/**
 * What is drawn besides the scene.
 * @typedef {object} Overlay
 * @property {Body[]} [viewers] The bodies whose field of view is shown.
 * @property {string[][]} [teams] Each team's members.
 * @property {{x: number, y: number, weight: number}[]} [heat] Spots of a heat map, each with a weight up to 1.
 * @property {string | null} [chosen] The agent that is being inspected.
 * @property {Body[]} [trail] Where that agent has been.
 * @property {number[] | null} [goal] Where a player's team is wanted.
 * @property {Notion[]} [beliefs] Where that agent believes things are.
 */

/** With more bodies than this, each is only a dot. */
const MAX_DETAILED_BODIES = 80;
const MAX_VIEW_CONES = 24;
const MAX_TEAMS = 100;
const MAX_TRACERS = 200;
const MAX_TRACER_METRES = 12;
const GOAL_RING_PIXELS = 12;
const SHOT_COLOUR = "#ffe9a8";
/** The share of the canvas that the whole map fills. */
const FIT_SHARE = 0.98;
const MAX_ZOOM = 200;
/** Scrolling this far zooms by a factor of e. */
const WHEEL_PIXELS_PER_ZOOM = 500;
/** A press that moves this far is a drag, and not a click. */
const DRAG_PIXELS = 5;
/** A click chooses the nearest body within this radius. */
const CLICK_PIXELS = 20;

export class MapView {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {(name: string | null) => void} [onChoose] Called on a click. Without it, the view cannot be moved.
   */
  constructor(canvas, onChoose) {
    this.canvas = canvas;
    this.context = context2d(canvas);
    /** @type {{header: Header, terrain: Terrain, picture: HTMLCanvasElement} | null} */
    this.world = null;
    this.zoom = 1;
    /** How far the map's centre is from the canvas's, in pixels. */
    this.pan = { x: 0, y: 0 };
    /** What was last drawn: the bodies, the pixels to a metre, and where the map's corner was on the canvas. */
    this.drawn = { bodies: /** @type {Body[]} */ ([]), scale: 1, left: 0, top: 0 };
    if (onChoose) this.listen(onChoose);
  }

  /** @param {Header} header */
  open(header) {
    const terrain = new Terrain(header);
    this.world = { header, terrain, picture: terrain.picture() };
  }

  /** @param {(name: string | null) => void} onChoose */
  listen(onChoose) {
    let draggedPixels = 0;
    this.canvas.onpointerdown = () => {
      draggedPixels = 0;
    };
    this.canvas.onpointermove = ({ buttons, movementX, movementY }) => {
      if (!buttons) return;
      draggedPixels += Math.hypot(movementX, movementY);
      this.pan.x += movementX;
      this.pan.y += movementY;
    };
    this.canvas.onclick = ({ offsetX, offsetY }) => {
      if (draggedPixels < DRAG_PIXELS) onChoose(this.nameOfBodyAt(offsetX, offsetY));
    };
    this.canvas.ondblclick = () => {
      this.zoom = 1;
      this.pan = { x: 0, y: 0 };
    };
    this.canvas.onwheel = (event) => {
      event.preventDefault();
      this.zoomAtPointer(event);
    };
  }

  /**
   * @param {number} x In pixels on the canvas.
   * @param {number} y
   */
  nameOfBodyAt(x, y) {
    const { bodies, scale, left, top } = this.drawn;
    /** @param {Body} body */
    const pixels = (body) => Math.hypot(left + body.x * scale - x, top + body.y * scale - y);
    const near = bodies.filter((body) => pixels(body) < CLICK_PIXELS).sort((a, b) => pixels(a) - pixels(b));
    return near[0]?.name ?? null;
  }

  /**
   * Zooms so that the point under the pointer stays where it is.
   * @param {WheelEvent} event
   */
  zoomAtPointer({ deltaY, offsetX, offsetY }) {
    const factor = clamp(this.zoom * Math.exp(-deltaY / WHEEL_PIXELS_PER_ZOOM), 1, MAX_ZOOM) / this.zoom;
    const x = offsetX - this.canvas.clientWidth / 2;
    const y = offsetY - this.canvas.clientHeight / 2;
    this.zoom *= factor;
    this.pan = { x: x + (this.pan.x - x) * factor, y: y + (this.pan.y - y) * factor };
  }

  /**
   * @param {Scene} scene
   * @param {Overlay} overlay
   */
  draw(scene, { viewers = [], teams = [], heat = [], chosen, trail = [], beliefs = [], goal }) {
    if (!this.world) return;
    const { terrain, picture, header } = this.world;
    const painter = this.startFrame(scene, terrain, picture);
    for (const spot of heat) painter.glow(spot, spot.weight);
    for (const viewer of viewers.slice(0, MAX_VIEW_CONES)) painter.viewCone(viewer, terrain, header);
    for (const [kind, [x, y]] of scene.items) painter.item(kind, { x, y });
    painter.line(trail, `${WHITE}90`, 1.5);
    drawTeams(painter, scene.bodies, teams);
    drawShots(painter, scene, terrain, header);
    for (const thing of scene.things.filter((thing) => !thing.isCarried)) painter.thing(thing, header);
    drawBodies(painter, scene.bodies, chosen);
    for (const thing of scene.things.filter((thing) => thing.isCarried)) painter.thing(thing, header);
    drawBeliefs(painter, beliefs);
    if (goal) painter.circle({ x: goal[0], y: goal[1] }, GOAL_RING_PIXELS, { outline: WHITE });
  }

  /**
   * Clears the canvas and draws the terrain.
   * @param {Scene} scene
   * @param {Terrain} terrain
   * @param {HTMLCanvasElement} picture
   */
  startFrame({ bodies }, terrain, picture) {
    const { canvas, context } = this;
    const { clientWidth: width, clientHeight: height } = canvas;
    const pixelRatio = fitCanvas(canvas);
    const scale = FIT_SHARE * this.zoom * Math.min(width / terrain.width, height / terrain.depth);
    const left = this.pan.x + (width - terrain.width * scale) / 2;
    const top = this.pan.y + (height - terrain.depth * scale) / 2;
    this.drawn = { bodies, scale, left, top };
    context.setTransform(pixelRatio, 0, 0, pixelRatio, 0, 0);
    context.clearRect(0, 0, canvas.width, canvas.height);
    context.translate(left, top);
    context.imageSmoothingEnabled = false;
    context.drawImage(picture, 0, 0, terrain.width * scale, terrain.depth * scale);
    return new MapPainter(context, scale, { left: -left, right: width - left });
  }
}

/**
 * Joins each team's living members with a dashed line.
 * @param {MapPainter} painter
 * @param {Body[]} bodies
 * @param {string[][]} teams
 */
function drawTeams(painter, bodies, teams) {
  for (const names of teams.slice(0, MAX_TEAMS)) {
    const members = bodies.filter((body) => body.health > 0 && names.includes(body.name));
    if (members.length > 1) painter.line(members, `${colourOfSide(members[0].side)}b0`, 1.5, [4, 4]);
  }
}

/**
 * Draws a tracer from each body that is firing, and each projectile.
 * @param {MapPainter} painter
 * @param {Scene} scene
 * @param {Terrain} terrain
 * @param {Header} header
 */
function drawShots(painter, { bodies, shots }, terrain, { sight }) {
  for (const body of bodies.filter((body) => body.isFiring).slice(0, MAX_TRACERS)) {
    const metres = terrain.distanceToWall(body.x, body.y, body.facing, Math.min(sight, MAX_TRACER_METRES));
    painter.ray(body, metres, `${SHOT_COLOUR}a0`, 1);
  }
  for (const [x, y] of shots) painter.circle({ x, y }, 3, { fill: SHOT_COLOUR });
}

/**
 * @param {MapPainter} painter
 * @param {Body[]} bodies
 * @param {Overlay["chosen"]} chosen It is drawn in full even in a crowd.
 */
function drawBodies(painter, bodies, chosen) {
  const isCrowd = bodies.length > MAX_DETAILED_BODIES;
  if (isCrowd) painter.dots(bodies);
  for (const body of bodies) {
    const isChosen = body.name === chosen;
    if (!isCrowd || isChosen) painter.body(body, isChosen);
  }
}

/**
 * Rings the cell where the chosen agent believes each thing is, unless it has that thing in view.
 * @param {MapPainter} painter
 * @param {Notion[]} beliefs
 */
function drawBeliefs(painter, beliefs) {
  for (const [about, , cell, age] of beliefs) {
    if (!cell || age === 0) continue;
    const centre = { x: cell[0] + 0.5, y: cell[1] + 0.5 };
    painter.circle(centre, 13, { outline: WHITE, dashes: [3, 3] });
    painter.label(`${about}?`, centre, 26, WHITE);
  }
}
