// A canvas that shows part of a flat world. It can be moved and zoomed, and a click on it picks what is nearest.

import { context2d, fitCanvas } from "./dom.js";
import { clamp } from "./units.js";

/** @import {Position} from "./types.js" */

/** The share of the canvas that the whole world fills. */
const FIT_SHARE = 0.98;
const MAX_ZOOM = 200;
/** Scrolling this far zooms by a factor of e. */
const WHEEL_PIXELS_PER_ZOOM = 500;
/** A press that moves this far is a drag, and not a click. */
const DRAG_PIXELS = 5;
/** A click picks the nearest target within this radius. */
const CLICK_PIXELS = 20;

export class Viewport {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {(id: string) => void} [onPick] Called on a click, with "" for a miss. Without it, the view cannot be moved.
   */
  constructor(canvas, onPick) {
    this.canvas = canvas;
    this.context = context2d(canvas);
    this.zoom = 1;
    /** @type {Position | null} The point in the middle of the canvas, or null for the middle of the world. */
    this.centre = null;
    /** As last drawn: the pixels to a unit of the world, where its corner is on the canvas, and the canvas's size. */
    this.frame = { scale: 1, left: 0, top: 0, width: 1, height: 1, pixelRatio: 1 };
    /** @type {(Position & {id: string})[]} What can be clicked, in units of the world. */
    this.targets = [];
    if (onPick) this.listen(onPick);
  }

  /** The view as a link has it, or "" if it shows everything. */
  get address() {
    return this.centre ? [this.centre.x, this.centre.y, this.zoom].map((number) => number.toFixed(1)).join() : "";
  }

  set address(text) {
    const [x, y, zoom] = text.split(",").map(Number);
    const isSound = [x, y, zoom].every(Number.isFinite);
    this.centre = isSound ? { x, y } : null;
    this.zoom = isSound ? clamp(zoom, 1, MAX_ZOOM) : 1;
  }

  /** @param {(id: string) => void} onPick */
  listen(onPick) {
    let draggedPixels = 0;
    this.canvas.onpointerdown = () => {
      draggedPixels = 0;
    };
    this.canvas.onpointermove = ({ buttons, movementX, movementY }) => {
      if (!buttons) return;
      draggedPixels += Math.hypot(movementX, movementY);
      if (draggedPixels < DRAG_PIXELS) return;
      const { x, y } = this.middle();
      this.centre = { x: x - movementX / this.frame.scale, y: y - movementY / this.frame.scale };
    };
    this.canvas.onclick = ({ offsetX, offsetY }) => {
      if (draggedPixels < DRAG_PIXELS) onPick(this.targetAt(this.pointAt(offsetX, offsetY)));
    };
    this.canvas.onwheel = (event) => {
      event.preventDefault();
      this.zoomBy(Math.exp(-event.deltaY / WHEEL_PIXELS_PER_ZOOM), this.pointAt(event.offsetX, event.offsetY));
    };
  }

  middle() {
    return this.centre ?? this.pointAt(this.frame.width / 2, this.frame.height / 2);
  }

  /**
   * @param {number} x In pixels on the canvas.
   * @param {number} y
   */
  pointAt(x, y) {
    const { scale, left, top } = this.frame;
    return { x: (x - left) / scale, y: (y - top) / scale };
  }

  /** @param {Position} point */
  targetAt(point) {
    let nearest = { id: "", pixels: CLICK_PIXELS };
    for (const { id, x, y } of this.targets) {
      const pixels = this.frame.scale * Math.hypot(x - point.x, y - point.y);
      if (pixels < nearest.pixels) nearest = { id, pixels };
    }
    return nearest.id;
  }

  /**
   * Zooms so that one point stays where it is.
   * @param {number} wanted
   * @param {Position} fixed
   */
  zoomBy(wanted, fixed = this.middle()) {
    const factor = clamp(this.zoom * wanted, 1, MAX_ZOOM) / this.zoom;
    const { x, y } = this.middle();
    this.zoom *= factor;
    const centre = { x: fixed.x + (x - fixed.x) / factor, y: fixed.y + (y - fixed.y) / factor };
    this.centre = this.zoom > 1 ? centre : null;
  }

  /**
   * Whether a point is on the canvas, or within so many pixels of it.
   * @param {Position} point
   * @param {number} margin
   */
  shows({ x, y }, margin = 0) {
    const { scale, left, top, width, height } = this.frame;
    const across = left + x * scale;
    const down = top + y * scale;
    return across >= -margin && across <= width + margin && down >= -margin && down <= height + margin;
  }

  /**
   * Moves to a point, if a view that has been moved does not show it.
   * @param {Position} point
   */
  reveal({ x, y }) {
    if (this.centre && !this.shows({ x, y }, -CLICK_PIXELS)) this.centre = { x, y };
  }

  /**
   * Clears the canvas for a world of this size, and puts the context's origin at that world's corner.
   * @param {number} worldWidth
   * @param {number} worldHeight
   * @param {number} maxFitScale A small world is not enlarged beyond this, unless the user zooms.
   */
  begin(worldWidth, worldHeight, maxFitScale = Infinity) {
    const { canvas, context } = this;
    const { clientWidth: width, clientHeight: height } = canvas;
    const pixelRatio = fitCanvas(canvas);
    const scale = this.zoom * Math.min(maxFitScale, FIT_SHARE * Math.min(width / worldWidth, height / worldHeight));
    const { x, y } = this.centre ?? { x: worldWidth / 2, y: worldHeight / 2 };
    this.frame = { scale, left: width / 2 - x * scale, top: height / 2 - y * scale, width, height, pixelRatio };
    this.targets = [];
    context.setTransform(pixelRatio, 0, 0, pixelRatio, 0, 0);
    context.clearRect(0, 0, width, height);
    context.translate(this.frame.left, this.frame.top);
    return this.frame;
  }
}
