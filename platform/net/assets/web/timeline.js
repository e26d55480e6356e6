// The marks above the slider: one for each key event, and for any other that scores, such as the end of a round.

import { byId, setChildren, svg } from "./dom.js";
import { creditOf } from "./ledger.js";
import { formatTick } from "./units.js";

/** @import {Happening, Moment} from "./types.js" */

const MARK_PIXELS = 16;
/** The timeline has room for this many marks. Where several events share one, it is that of the most notable. */
const SLOTS = 600;
/** A click this near to a mark is on it. */
const CLICK_PIXELS = 8;

export class Timeline {
  /** @param {(id: string) => void} onSelect */
  constructor(onSelect) {
    /** @type {{event: Happening, share: number}[]} */
    this.marks = [];
    this.drawnFrom = "";
    const strip = byId("marks");
    strip.onclick = ({ clientX }) => {
      const { left, width } = strip.getBoundingClientRect();
      const pixels = (/** @type {{share: number}} */ { share }) => Math.abs(left + share * width - clientX);
      const [nearest] = this.marks.toSorted((a, b) => pixels(a) - pixels(b));
      if (nearest && pixels(nearest) <= CLICK_PIXELS) onSelect(nearest.event.id);
    };
  }

  /**
   * A mark is tall if its event scores, and pink if the stories fell short.
   * @param {Moment} moment
   * @param {number} length The ticks that the timeline spans.
   */
  draw({ store, item }, length) {
    const source = [store.header.seed, store.version, length, item?.id].join();
    if (source === this.drawnFrom) return;
    this.drawnFrom = source;
    const { rulebook } = store;
    const hasNews = store.hasNews();
    const scores = (/** @type {Happening} */ event) => Boolean(rulebook.kinds.get(event.kind)?.scores);
    const isMissed = (/** @type {Happening} */ event) =>
      hasNews && rulebook.isKey(event.kind) && creditOf(event, "story") < 1;
    const notability = (/** @type {Happening} */ event) =>
      4 * Number(event === item) + 2 * Number(scores(event)) + Number(isMissed(event));
    const events = store.ledger.events.filter((event) => rulebook.isKey(event.kind) || scores(event) || event === item);
    const slots = Map.groupBy(events, (event) => Math.floor((SLOTS * event.tick) / length));
    this.marks = [...slots.values()].map((sharing) => {
      const event = sharing.reduce((best, other) => (notability(other) > notability(best) ? other : best));
      return { event, share: event.tick / length };
    });
    const lines = this.marks.map(({ event, share }) => {
      const x = `${(100 * share).toFixed(2)}%`;
      const top = scores(event) || event === item ? 0 : MARK_PIXELS / 2;
      const tone = isMissed(event) ? "missed" : "told";
      const tooltip = svg("title", {}, `${formatTick(event.tick)} ${rulebook.describe(event)}`);
      return svg(
        "line",
        { x1: x, x2: x, y1: top, y2: MARK_PIXELS, class: event === item ? "selected" : tone },
        tooltip,
      );
    });
    setChildren(byId("marks"), svg("svg", { width: "100%", height: MARK_PIXELS }, lines));
  }
}
