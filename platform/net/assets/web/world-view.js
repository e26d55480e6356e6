// The 3D view: a WebGL canvas, and a 2D canvas over it for the bodies' names.

import { context2d, fitCanvas } from "./dom.js";
import { DRAW_DISTANCE_METRES, figuresMesh, groundMesh } from "./meshes.js";
import { Renderer, projectionFor } from "./renderer.js";
import { Terrain } from "./terrain.js";
import { distance } from "./units.js";

/** @import {Projection} from "./renderer.js" */
/** @import {Body, Camera, Header, Scene} from "./types.js" */

/** The ground is built again when the camera has moved this far. */
const REBUILD_METRES = DRAW_DISTANCE_METRES / 4;
const MAX_BODIES = 250;
const LABELS = {
  maxCount: 30,
  minDepthMetres: 0.5,
  maxDistanceMetres: 35,
  heightMetres: 2.1,
  /** A label that would be nearer than this to another is left out. */
  spacingPixels: { x: 60, y: 13 },
};

/** @type {(a: number[], b: number[]) => number} */
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

export class WorldView {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {HTMLCanvasElement} labelCanvas It lies over the other.
   */
  constructor(canvas, labelCanvas) {
    const gl = canvas.getContext("webgl");
    this.canvas = canvas;
    this.labelCanvas = labelCanvas;
    this.renderer = gl && new Renderer(gl);
    /** @type {Terrain | null} */
    this.terrain = null;
    this.isArmed = true;
    /** @type {{x: number, y: number} | null} Where the camera was when the ground was built. */
    this.groundCentre = null;
  }

  /** @param {Header} header */
  open(header) {
    this.terrain = new Terrain(header);
    this.isArmed = header.armed ?? true;
    this.groundCentre = null;
  }

  /**
   * @param {Scene} scene
   * @param {Camera} camera
   * @param {number} degrees The horizontal field of view.
   */
  draw(scene, camera, degrees) {
    const { renderer, terrain, labelCanvas } = this;
    const context = this.clearLabels();
    if (!renderer) {
      const text = "The 3D view needs WebGL, which this browser has turned off.";
      context.fillText(text, labelCanvas.clientWidth / 2, labelCanvas.clientHeight / 2);
      return;
    }
    if (!terrain) return;
    fitCanvas(this.canvas);
    if (!this.groundCentre || distance(camera, this.groundCentre) > REBUILD_METRES) {
      this.groundCentre = { x: camera.x, y: camera.y };
      renderer.load("ground", groundMesh(terrain, camera));
    }
    const bodies = scene.bodies
      .filter((body) => distance(body, camera) < DRAW_DISTANCE_METRES)
      .sort((a, b) => distance(a, camera) - distance(b, camera))
      .slice(0, MAX_BODIES);
    renderer.load("figures", figuresMesh({ ...scene, bodies }, terrain, this.isArmed));
    const projection = projectionFor(camera, this.canvas, degrees);
    renderer.draw(projection);
    this.drawLabels(context, bodies, camera, projection);
  }

  /** Gives the cleared canvas's context, set up for text. */
  clearLabels() {
    const pixelRatio = fitCanvas(this.labelCanvas);
    const context = context2d(this.labelCanvas);
    context.setTransform(pixelRatio, 0, 0, pixelRatio, 0, 0);
    context.clearRect(0, 0, this.labelCanvas.clientWidth, this.labelCanvas.clientHeight);
    context.font = "600 12px system-ui, sans-serif";
    context.textAlign = "center";
    context.lineWidth = 3;
    context.lineJoin = "round";
    context.strokeStyle = "#0b0e13";
    context.fillStyle = "#ffffff";
    return context;
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Body[]} bodies The nearest is first.
   * @param {Camera} camera
   * @param {Projection} projection
   */
  drawLabels(context, bodies, camera, { right, up, ahead, lens }) {
    const { clientWidth: width, clientHeight: height } = this.labelCanvas;
    const spacing = LABELS.spacingPixels;
    const candidates = bodies
      .filter((body) => body.name && body.health > 0 && distance(body, camera) < LABELS.maxDistanceMetres)
      .slice(0, LABELS.maxCount);
    /** @type {{x: number, y: number}[]} */
    const drawn = [];
    for (const body of candidates) {
      const offset = [body.x - camera.x, body.y - camera.y, body.z + LABELS.heightMetres - camera.z];
      const depth = dot(ahead, offset);
      if (depth < LABELS.minDepthMetres || this.terrain?.blocksSight(camera, offset)) continue;
      const x = (width / 2) * (1 + (dot(right, offset) / depth) * lens[0]);
      const y = (height / 2) * (1 - (dot(up, offset) / depth) * lens[1]);
      if (drawn.some((other) => Math.abs(other.x - x) < spacing.x && Math.abs(other.y - y) < spacing.y)) continue;
      drawn.push({ x, y });
      context.fillStyle = body.look.colour;
      context.strokeText(body.name, x, y);
      context.fillText(body.name, x, y);
    }
  }
}
