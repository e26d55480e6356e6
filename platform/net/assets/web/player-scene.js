// Turns a player's percept into the scenes that the views draw. Bodies are moved on from the percept by dead reckoning.

import { plainLook } from "./cast.js";

/** @import {ObjectKinds} from "./objects.js" */
/** @import {Body, Header, Percept, Scene, Sighting, Thing} from "./types.js" */

/**
 * @param {Sighting} seen Another body, or the player's own.
 * @param {number} health
 * @param {number} seconds How long ago it was seen.
 * @returns {Body}
 */
export function extrapolate({ id, side, position, velocity, facing, is_firing: isFiring = false }, health, seconds) {
  const [x, y, z] = position.map((start, axis) => start + velocity[axis] * seconds);
  const angle = Math.atan2(facing[1], facing[0]);
  return { name: id ?? "", side, look: plainLook(side), x, y, z, facing: angle, health, isFiring, isHit: false };
}

/**
 * What is in sight. It leaves out the player's own body and what that carries.
 * @param {Percept} percept
 * @param {number} seconds The percept's age.
 * @param {ObjectKinds} objectKinds
 * @returns {Scene}
 */
export function sceneInSight({ body, sightings, fallen, objects, items }, seconds, objectKinds) {
  const living = sightings.map((seen) => extrapolate(seen, seen.health ?? 1, seconds));
  const dead = fallen.map((seen) => extrapolate(seen, 0, 0));
  const things = objects
    .filter((object) => object.carrier !== body?.id)
    .map(({ id, kind, side, state, carrier, position: [x, y, z] }) =>
      objectKinds.style({ id, kind, side, state, x, y, z, carrier }),
    );
  return {
    bodies: [...living, ...dead],
    things,
    items: items.filter((item) => item.is_there).map((item) => [item.kind, item.position]),
    shots: [],
  };
}

/**
 * The objects that are out of sight but cannot be carried off. Every agent knows from the map where they are.
 * @param {Header} header
 * @param {Thing[]} inSight
 * @param {ObjectKinds} objectKinds
 */
export function landmarksOutOfSight(header, inSight, objectKinds) {
  return header.objects
    .filter(({ id, kind }) => !objectKinds.portable.has(kind) && !inSight.some((thing) => thing.id === id))
    .map(({ id, kind, side, home: [x, y, z] }) =>
      objectKinds.style({ id, kind, side, state: "home", x, y, z, carrier: null }),
    );
}
