// The panel of every agent, with what it is doing.

import { html } from "./dom.js";
import { unique } from "./lists.js";
import { cells } from "./row-list.js";
import { inWords } from "./rulebook.js";

/** @import {Option} from "./dom.js" */
/** @import {Panel} from "./sidebar.js" */
/** @import {Agent} from "./types.js" */

const collator = new Intl.Collator("en", { numeric: true });

/** @type {Panel<Agent & {group: string}>} */
export const agentsPanel = {
  title: () => "Agents",
  filters: ({ cast }) => {
    const groups = unique([...cast.agents.values()].map((agent) => agent.group)).sort();
    return [["", "All groups"], ...groups.map((group) => /** @type {Option} */ ([group, group]))];
  },
  rows: ({ store }, group) =>
    [...store.cast.agents.values()]
      .filter((agent) => !group || agent.group === group)
      .sort((a, b) => collator.compare(a.name, b.name)),
  idOf: ({ name }) => `agent:${name}`,
  wordsOf: ({ name, side, offers }, { cast }) => [name, side, ...offers, ...cast.conceptsOf(name)].join(" "),
  cellsOf: (agent, { store, tick }) => {
    const name = html("b", { style: `color: ${store.cast.lookOf(agent.name).colour}` }, agent.name);
    const roles = unique([agent.role, ...store.cast.teamRolesOf(agent)]).map(inWords);
    const first = [name, html("span", { class: "faint" }, ` ${roles.join(", ")}`)];
    return cells(null, first, store.thoughtsAt(agent.name, tick).doing);
  },
  empty: "This society has no agents.",
};
