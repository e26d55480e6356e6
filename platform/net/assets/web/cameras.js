// Where the 3D view looks from: a free camera, one that follows an agent, and one that cuts to the top story.

import { heldKeys } from "./dom.js";
import { clamp, turnBetween } from "./units.js";

/** @import {Body, Camera, Scene, Wording} from "./types.js" */
/** @import {Terrain} from "./terrain.js" */
/** @typedef {Pick<Body, "name" | "x" | "y" | "z" | "facing">} Subject What the camera follows: a body or a place. */

/** A story's importance fades to nothing over this long. */
const STORY_TICKS = 150;
const FREE = {
  metresPerSecond: 14,
  dragPixelsPerRadian: 250,
  wheelPixelsPerMetre: 40,
  maxPitch: 1.5,
  minHeightMetres: 0.5,
};
const FOLLOW = {
  distanceMetres: 13,
  /** How far above the subject's feet the camera looks. */
  aimMetres: 1,
  /** The rate of exponential smoothing for the yaw. The pitch moves twice as fast. */
  smoothingPerSecond: 2,
  /** The first of these that gives a clear view is used, or else `steepestPitch`. */
  pitches: [-0.7, -0.9, -1.1],
  steepestPitch: -1.3,
};

/**
 * The story that matters most now. A tie goes to the later one.
 * @param {Wording[]} stories
 * @param {number} tick
 */
export function topStory(stories, tick) {
  /** @type {Wording | undefined} */
  let top;
  let topWorth = 0;
  for (const story of stories) {
    const worth = (story.importance ?? 0) * (1 - (tick - story.tick) / STORY_TICKS);
    if (!story.withdrawn && worth > 0 && worth >= topWorth) {
      top = story;
      topWorth = worth;
    }
  }
  return top;
}

/** One camera, and the three ways to move it. */
export class Cameras {
  /**
   * @param {HTMLElement} surface Dragging or scrolling on it moves the camera.
   * @param {() => void} onUserMove Called when the user does so.
   */
  constructor(surface, onUserMove) {
    /** @type {Camera} */
    this.camera = { x: 0, y: 0, z: 25, yaw: 0.6, pitch: -0.7 };
    this.keys = heldKeys();
    /** The name of what the camera last followed. When that changes, the camera cuts and does not glide. */
    this.subjectName = "";
    surface.onpointermove = ({ buttons, movementX, movementY }) => {
      if (!buttons) return;
      onUserMove();
      this.camera.yaw += movementX / FREE.dragPixelsPerRadian;
      const pitch = this.camera.pitch - movementY / FREE.dragPixelsPerRadian;
      this.camera.pitch = clamp(pitch, -FREE.maxPitch, FREE.maxPitch);
    };
    surface.onwheel = (event) => {
      event.preventDefault();
      onUserMove();
      this.move(-event.deltaY / FREE.wheelPixelsPerMetre, 0, 0);
    };
  }

  /**
   * Moves by so many metres along the line of sight, to its right, and straight up.
   * @param {number} ahead
   * @param {number} right
   * @param {number} up
   */
  move(ahead, right, up) {
    const { camera } = this;
    const cos = Math.cos(camera.yaw);
    const sin = Math.sin(camera.yaw);
    const levelAhead = Math.cos(camera.pitch) * ahead;
    camera.x += cos * levelAhead - sin * right;
    camera.y += sin * levelAhead + cos * right;
    camera.z = Math.max(FREE.minHeightMetres, camera.z + Math.sin(camera.pitch) * ahead + up);
  }

  /**
   * Flies as the keys say.
   * @param {number} seconds
   */
  fly(seconds) {
    /** @type {(forwards: string, backwards: string) => number} */
    const metres = (forwards, backwards) =>
      (Number(this.keys.has(forwards)) - Number(this.keys.has(backwards))) * FREE.metresPerSecond * seconds;
    this.move(metres("KeyW", "KeyS"), metres("KeyD", "KeyA"), metres("KeyE", "KeyQ"));
  }

  /**
   * Follows from behind and above, and more steeply where a wall would be in the way.
   * @param {Subject | undefined} subject
   * @param {Terrain} terrain
   * @param {number} seconds
   */
  follow(subject, terrain, seconds) {
    if (!subject) return;
    const { camera } = this;
    const isCut = this.subjectName !== subject.name;
    this.subjectName = subject.name;
    const share = isCut ? 1 : 1 - Math.exp(-FOLLOW.smoothingPerSecond * seconds);
    camera.yaw += share * turnBetween(camera.yaw, subject.facing);
    const clearPitch = FOLLOW.pitches.find((pitch) => {
      const { eye, offset } = viewpoint(subject, camera.yaw, pitch);
      return !terrain.blocksSight(eye, offset);
    });
    camera.pitch += Math.min(1, 2 * share) * ((clearPitch ?? FOLLOW.steepestPitch) - camera.pitch);
    Object.assign(camera, viewpoint(subject, camera.yaw, camera.pitch).eye);
  }

  /**
   * Follows a story's player, or else looks at its place. With neither, the camera stays with the body that it had,
   * or else takes any player.
   * @param {Wording | undefined} story
   * @param {Scene} scene
   * @param {Terrain} terrain
   * @param {number} seconds
   */
  followStory(story, scene, terrain, seconds) {
    const living = scene.bodies.filter((body) => body.health > 0);
    const subject =
      living.find((body) => body.name === story?.player) ??
      this.placeOf(story?.place) ??
      living.find((body) => body.name === this.subjectName) ??
      living.find((body) => body.side !== "green") ??
      living[0];
    this.follow(subject, terrain, seconds);
  }

  /**
   * @param {number[] | undefined} place
   * @returns {Subject | undefined}
   */
  placeOf(place) {
    if (!place) return undefined;
    const [x, y, z = 0] = place;
    return { name: `${x} ${y}`, x, y, z, facing: this.camera.yaw };
  }
}

/**
 * Where a camera with these angles must be to look at a subject, and the offset from there to the subject.
 * @param {Subject} subject
 * @param {number} yaw
 * @param {number} pitch
 */
function viewpoint({ x, y, z }, yaw, pitch) {
  const direction = [Math.cos(yaw) * Math.cos(pitch), Math.sin(yaw) * Math.cos(pitch), Math.sin(pitch)];
  const offset = direction.map((component) => component * FOLLOW.distanceMetres);
  return { eye: { x: x - offset[0], y: y - offset[1], z: z + FOLLOW.aimMetres - offset[2] }, offset };
}
