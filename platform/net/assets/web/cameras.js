// Where the 3D view looks from: a free camera, one that follows an agent, and one that cuts to the top story.

import { heldKeys } from "./dom.js";
import { turnBetween } from "./store.js";
import { isHidden } from "./world-view.js";

/** @import {Body, Camera, Claim, Scene} from "./types.js" */
/** @import {Terrain} from "./terrain.js" */

/** A story is the top one for at most this long, and its importance fades meanwhile. */
const STORY_TICKS = 150;
const FLYING_METRES_A_SECOND = 14;
const BEHIND_METRES = 13;

/**
 * @param {Claim[]} stories
 * @param {number} tick
 */
export function topStory(stories, tick) {
  /** @param {Claim} story */
  const worth = (story) => (story.importance ?? 0) * (1 - (tick - story.tick) / STORY_TICKS);
  return stories
    .filter((story) => !story.withdrawn && worth(story) > 0)
    .reverse()
    .sort((a, b) => worth(b) - worth(a))[0];
}

export class Cameras {
  /**
   * @param {HTMLElement} surface Dragging it turns the free camera.
   * @param {() => void} takeOver Called when the user does so.
   */
  constructor(surface, takeOver) {
    /** @type {Camera} */
    this.camera = { x: 0, y: 0, z: 25, yaw: 0.6, pitch: -0.7 };
    this.keys = heldKeys();
    /** Whom or what it last looked at. A change is a cut. */
    this.subject = "";
    surface.onpointermove = ({ buttons, movementX, movementY }) => {
      if (!buttons) return;
      takeOver();
      this.camera.yaw += movementX / 250;
      this.camera.pitch = Math.min(1.5, Math.max(-1.5, this.camera.pitch - movementY / 250));
    };
    surface.onwheel = (event) => {
      event.preventDefault();
      takeOver();
      this.move(-event.deltaY / 40, 0, 0);
    };
  }

  /**
   * @param {number} ahead
   * @param {number} right
   * @param {number} up
   */
  move(ahead, right, up) {
    const { camera } = this;
    const [cos, sin, level] = [Math.cos(camera.yaw), Math.sin(camera.yaw), Math.cos(camera.pitch) * ahead];
    camera.x += cos * level - sin * right;
    camera.y += sin * level + cos * right;
    camera.z = Math.max(0.5, camera.z + Math.sin(camera.pitch) * ahead + up);
  }

  /** @param {number} seconds */
  free(seconds) {
    /** @type {(more: string, less: string) => number} */
    const push = (more, less) =>
      (Number(this.keys.has(more)) - Number(this.keys.has(less))) * FLYING_METRES_A_SECOND * seconds;
    this.move(push("KeyW", "KeyS"), push("KeyD", "KeyA"), push("KeyE", "KeyQ"));
    return this.camera;
  }

  /**
   * From behind and above, and more steeply where a wall would be in the way.
   * @param {Pick<Body, "name" | "x" | "y" | "z" | "facing"> | undefined} body
   * @param {Terrain} terrain
   * @param {number} seconds
   */
  follow(body, terrain, seconds) {
    if (!body) return this.camera;
    const { camera } = this;
    const share = this.subject === body.name ? 1 - Math.exp(-2 * seconds) : 1;
    this.subject = body.name;
    camera.yaw += share * turnBetween(camera.yaw, body.facing);
    /** @param {number} pitch */
    const way = (pitch) =>
      [Math.cos(camera.yaw) * Math.cos(pitch), Math.sin(camera.yaw) * Math.cos(pitch), Math.sin(pitch)].map(
        (part) => part * BEHIND_METRES,
      );
    /** @param {number[]} away */
    const from = (away) => ({ ...camera, x: body.x - away[0], y: body.y - away[1], z: body.z + 1 - away[2] });
    const clear = [-0.7, -0.9, -1.1].find((pitch) => !isHidden(terrain, from(way(pitch)), way(pitch))) ?? -1.3;
    camera.pitch += Math.min(1, 2 * share) * (clear - camera.pitch);
    return Object.assign(camera, from(way(camera.pitch)));
  }

  /**
   * Follows the top story's player, or looks at its place. With no story it stays with whomever it had.
   * @param {Claim | undefined} story
   * @param {Scene} scene
   * @param {Terrain} terrain
   * @param {number} seconds
   */
  direct(story, scene, terrain, seconds) {
    const living = scene.bodies.filter((body) => body.health > 0);
    /** @param {string | null | undefined} name */
    const named = (name) => living.find((body) => body.name === name);
    const [x, y, z] = story?.place ?? [];
    const spot =
      x === undefined || y === undefined ? undefined : { name: `${x} ${y}`, x, y, z: z ?? 0, facing: this.camera.yaw };
    return this.follow(
      named(story?.player) ?? spot ?? named(this.subject) ?? living.find((body) => body.side !== "green") ?? living[0],
      terrain,
      seconds,
    );
  }
}
