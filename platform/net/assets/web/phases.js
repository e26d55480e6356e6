// The phases of a game, such as a round's warm-up and its play. A new phase can reset objects without any event.

import { lastUpTo } from "./ledger.js";
import { TICKS_PER_SECOND } from "./units.js";

/** @import {Frame, Happening} from "./types.js" */

export class Phases {
  constructor() {
    /** @type {{tick: number, name: string, objects: Frame["objects"]}[]} Each with the objects as it began. */
    this.list = [];
  }

  /** @param {Frame} frame The next frame. */
  observe({ board: [, phase], objects }) {
    if (!phase) return;
    const tick = Math.round(TICKS_PER_SECOND * phase.since);
    const last = this.list.at(-1);
    if (last?.tick !== tick || last.name !== phase.name) this.list.push({ tick, name: phase.name, objects });
  }

  /**
   * Whether a phase has undone an event by a tick. One does if it finds the event's subject in another state or in
   * other hands, or if it is the event's own phase again, and so a new round.
   * @param {Happening} event
   * @param {string | undefined} state The state that the event left its subject in.
   * @param {number} tick
   */
  hasUndone(event, state, tick) {
    if (event.lasts) return false;
    const ownPhase = lastUpTo(this.list, event.tick)?.name;
    /** @param {Frame["objects"][number]} object */
    const isAsLeft = ([id, , side, now, carrier]) =>
      (side ?? id) === event.subject && now === state && (!carrier || carrier === event.player);
    const later = this.list.filter((phase) => phase.tick > event.tick && phase.tick <= tick);
    return later.some((phase) => phase.name === ownPhase || !phase.objects.some(isAsLeft));
  }
}
