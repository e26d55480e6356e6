// The panel of a mediator's providers: the roles that each advertises, and what the mediator itself believes of it.

import { html, percent, svg } from "./dom.js";
import { countUpTo } from "./lists.js";
import { cells } from "./row-list.js";
import { inWords } from "./rulebook.js";
import { lastRow, tickOf } from "./store.js";

/** @import {Panel} from "./sidebar.js" */
/** @import {Entry, Moment} from "./types.js" */
/** @typedef {{provider: string, role: string, ratings: Entry[], isOffered: boolean}} Row */

const SPARKLINE = { width: 44, height: 18, maxPoints: 88 };

/** @type {Panel<Row>} */
export const mediatorPanel = {
  title: (store) => store.cast.offering("mediator").length > 0 && "Mediator",
  filters: ({ cast }) => cast.offering("mediator").map(({ name }) => [name, name]),
  rows,
  idOf: ({ provider }) => `agent:${provider}`,
  wordsOf: ({ provider, role }) => `${provider} ${role}`,
  cellsOf: ({ provider, role, ratings, isOffered }, { tick }) => {
    const rating = lastRow(ratings, tick)?.[3];
    const record = rating ? `asked ${Math.round(rating.asked)}, served ${Math.round(rating.served)}` : "no record";
    const name = [provider, html("span", { class: "faint" }, ` ${inWords(role)}`)];
    const rates = ["reliability", "quality"].map((key) => rateCell(ratings, key, tick));
    return cells(null, name, isOffered ? record : `${record}, not on offer`, ...rates);
  },
  headings: () => [
    html("span", { class: "text" }, "The mediator believes that it"),
    html("span", { class: "rate" }, "turns up"),
    html("span", { class: "rate" }, "does well"),
  ],
  note: (store) =>
    store.thoughts.size === 0 && "In a society this large, the mediator gives its beliefs only as the run ends.",
  empty: "Nobody has advertised.",
};

/**
 * Each role that a provider of the mediator's side advertises, or in which the mediator has rated one.
 * @param {Moment} moment
 * @param {string} mediator
 */
function rows({ store, tick }, mediator) {
  const side = store.cast.agents.get(mediator)?.side;
  /** @type {Map<string, Row>} */
  const rows = new Map();
  for (const [key, ratings] of store.ratings) {
    const [ratedAt, , source, { provider, role }] = ratings[0];
    if (source === mediator && ratedAt <= tick) rows.set(key, { provider, role, ratings, isOffered: false });
  }
  for (const [provider, adverts] of store.adverts) {
    // A neutral mediator serves every side.
    if (side !== "green" && store.cast.agents.get(provider)?.side !== side) continue;
    for (const role of lastRow(adverts, tick)?.[3].roles ?? []) {
      const key = `${mediator} ${provider} ${role}`;
      rows.set(key, { provider, role, ratings: store.ratings.get(key) ?? [], isOffered: true });
    }
  }
  const collator = new Intl.Collator("en", { numeric: true });
  return [...rows].sort(([a], [b]) => collator.compare(a, b)).map(([, row]) => row);
}

/**
 * A belief at a tick, with a sparkline of it since the start.
 * @param {Entry[]} ratings
 * @param {string} key
 * @param {number} tick
 */
function rateCell(ratings, key, tick) {
  const { width, height, maxPoints } = SPARKLINE;
  const count = countUpTo(ratings, tick, tickOf);
  if (count === 0) return html("span", { class: "rate faint" }, "–");
  const step = Math.ceil(count / maxPoints);
  let path = "";
  for (let index = (count - 1) % step; index < count; index += step) {
    const [ratedAt, , , rating] = ratings[index];
    const x = ((width * ratedAt) / Math.max(tick, 1)).toFixed(1);
    const y = (height * (1 - rating[key])).toFixed(1);
    path += path ? `H${x}V${y}` : `M${x} ${y}`;
  }
  const sparkline = svg("svg", { class: "spark", width, height }, svg("path", { d: `${path}H${width}` }));
  return html("span", { class: "rate", "data-rate": key }, sparkline, percent(ratings[count - 1][3][key]));
}
