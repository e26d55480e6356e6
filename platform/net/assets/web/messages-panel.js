// The latest messages, as a sequence diagram.

import { clock, html, nothing, offer, part, show, svg } from "./dom.js";
import { countUpTo } from "./store.js";

/** @import {Store} from "./store.js" */
/** @import {Mail} from "./types.js" */

const MESSAGES_SHOWN = 24;
const MOST_LANES = 14;
/** These go out every second or two, and would hide the rest. */
export const ROUTINE = ["callout", "status", "notes"];

export class MessagesPanel {
  constructor() {
    this.agents = part("mail-agent", HTMLSelectElement);
    this.kinds = part("mail-kind", HTMLSelectElement);
    /** @type {Mail[]} */
    this.shown = [];
    /** @type {Set<string>} */
    this.kindsSeen = new Set();
    part("diagram").onpointerdown = ({ target }) => {
      const mail =
        this.shown[Number(/** @type {Element} */ (target).closest("[data-row]")?.getAttribute("data-row") ?? -1)];
      if (!mail) return;
      const body = mail[4]
        ? JSON.stringify(JSON.parse(mail[4]), null, 1)
        : "Its body was not kept. Run with --trace to keep all.";
      show(part("mail-body"), html("h2", {}, `${mail[3]} from ${mail[1]}, ${clock(mail[0])}`), html("pre", {}, body));
    };
  }

  /**
   * @param {Store} store
   * @param {number} tick
   */
  draw(store, tick) {
    const mail = store.mail
      .slice(
        0,
        countUpTo(store.mail, tick, (own) => own[0]),
      )
      .slice(-20000);
    for (const own of mail) this.kindsSeen.add(own[3]);
    /** @param {Iterable<string>} names */
    const choices = (names) =>
      [...names]
        .sort()
        .slice(0, 500)
        .map((name) => /** @type {[string, string]} */ ([name, name]));
    offer(this.agents, [["", "All agents"], ...choices(store.names(tick))]);
    offer(this.kinds, [["", "All but routine"], ["*", "All kinds"], ...choices(this.kindsSeen)]);
    const [agent, kind] = [this.agents.value, this.kinds.value];
    this.shown = mail
      .filter(
        ([, from, to, own]) =>
          (!agent || from === agent || to.includes(agent)) &&
          (kind ? kind === "*" || own === kind : !ROUTINE.includes(own)),
      )
      .slice(-MESSAGES_SHOWN);
    show(
      part("diagram"),
      this.shown.length ? diagram(this.shown, part("diagram").clientWidth) : nothing("No such messages yet."),
    );
  }
}

/**
 * @param {Mail[]} mail
 * @param {number} width
 */
function diagram(mail, width) {
  const lanes = [...new Set(mail.flatMap(([, from, to]) => [from, ...to]).reverse())].slice(0, MOST_LANES).sort();
  const [margin, head, line] = [44, 76, 22];
  /** @param {string} name */
  const x = (name) => Math.round(margin + ((lanes.indexOf(name) + 0.4) * (width - margin - 26)) / lanes.length);
  const height = head + mail.length * line + 6;
  const heads = lanes.map((name) => [
    svg("line", { class: "lane", x1: x(name), x2: x(name), y1: head - 4, y2: height }),
    svg("text", { transform: `translate(${x(name)} ${head - 8}) rotate(-55)` }, name),
  ]);
  const rows = mail.map(([tick, from, to, kind], row) => {
    const [y, ends] = [
      head + (row + 0.8) * line,
      lanes.includes(from) ? to.filter((name) => lanes.includes(name)) : [],
    ];
    const arrows = ends.map((name) =>
      svg("path", {
        d: `M${x(from)} ${y}H${x(name)}m${Math.sign(x(from) - x(name)) * 5} -3L${x(name)} ${y}l${Math.sign(x(from) - x(name)) * 5} 3`,
      }),
    );
    const middle = ends.length ? (x(from) + x(ends[0])) / 2 : width / 2;
    return svg(
      "g",
      { "data-row": row, "data-kind": kind },
      svg("rect", { x: 0, y: y - line + 5, width, height: line }),
      svg("text", { class: "faint", x: 0, y }, clock(tick)),
      arrows,
      svg("text", { class: "kind", x: middle, y: y - 4 }, kind),
    );
  });
  return svg("svg", { class: "sequence", width, height }, heads.flat(), rows);
}
