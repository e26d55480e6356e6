// The right of the main page: the tabs of the panels that the society has, and the chosen panel's figures and list.

import { agentsPanel } from "./agents-panel.js";
import { byId, html, setChildren, setOptions } from "./dom.js";
import { countUpTo } from "./lists.js";
import { mediatorPanel } from "./mediator-panel.js";
import { messagesPanel } from "./messages-panel.js";
import { newsroomPanel } from "./newsroom-panel.js";
import { nowPanel } from "./now-panel.js";
import { RowList } from "./row-list.js";
import { teamsPanel } from "./teams-panel.js";

/** @import {Child, Option} from "./dom.js" */
/** @import {Store} from "./store.js" */
/** @import {Moment} from "./types.js" */
/**
 * One panel, which lists rows of one type.
 * @template Row
 * @typedef {object} Panel
 * @property {(store: Store) => string | false} title False if the society has nothing for it.
 * @property {(store: Store) => Option[]} filters The first is the default.
 * @property {(moment: Moment, filter: string) => Row[]} rows
 * @property {(row: Row) => number} [tickOf] For rows in order of time. They are then the same at every moment.
 * @property {(row: Row, store: Store) => string} idOf What a click on a row selects.
 * @property {(row: Row, store: Store) => string} wordsOf What a search looks in.
 * @property {(row: Row, moment: Moment) => Child[]} cellsOf
 * @property {(moment: Moment) => Child | Child[]} [headings] What stands above the rows.
 * @property {(moment: Moment) => Figure[]} [figures]
 * @property {(store: Store) => string | false} [note] What the list leaves out.
 * @property {string} empty What to say if there are no rows.
 */
/** @typedef {{metric: string, label: string, isShare?: boolean}} Figure */

/** @type {[name: string, panel: Panel<any>][]} */
const PANELS = [
  ["now", nowPanel],
  ["newsroom", newsroomPanel],
  ["teams", teamsPanel],
  ["mediator", mediatorPanel],
  ["agents", agentsPanel],
  ["messages", messagesPanel],
];

export class Sidebar {
  /** @param {(id: string) => void} onSelect */
  constructor(onSelect) {
    this.list = new RowList(byId("list"), onSelect);
    this.filter = byId("filter", HTMLSelectElement);
    this.search = byId("search", HTMLInputElement);
    /** The rows that passed the filters, and what they were made from. */
    this.shown = { rows: /** @type {unknown[]} */ ([]), choice: "", source: "", selection: "", selected: -1 };
  }

  /**
   * The panels that the society has. The first is the one that the page opens on.
   * @param {Store} store
   */
  panels(store) {
    const names = PANELS.filter(([, panel]) => panel.title(store)).map(([name]) => name);
    // Where nothing lasts for long, what is open now is mostly nothing.
    const isNowBrief = names[0] === "now" && store.header.armed !== false;
    return isNowBrief ? [...names.slice(1), "now"] : names;
  }

  /**
   * @param {Moment} moment
   * @param {{panel: string, filter: string, search: string}} choice
   */
  draw(moment, choice) {
    const { store, tick } = moment;
    for (const [name, panel] of PANELS) {
      const tab = byId(`tab-${name}`);
      tab.hidden = !panel.title(store);
      setChildren(/** @type {Element} */ (tab.lastElementChild), panel.title(store));
    }
    const [, panel] = PANELS.find(([name]) => name === choice.panel) ?? PANELS[0];
    const filters = panel.filters(store);
    const [filter] = filters.find(([value]) => value === choice.filter) ?? filters[0] ?? [""];
    setOptions(this.filter, filters);
    if (this.filter.value !== filter) this.filter.value = filter;
    if (this.search.value !== choice.search) this.search.value = choice.search;
    this.filter.hidden = filters.length < 2;
    setChildren(byId("figures"), drawFigures(panel.figures?.(moment) ?? [], store.figuresAt(tick)));
    setChildren(byId("headings"), panel.headings?.(moment));

    const isNewList = this.chooseRows(panel, moment, { ...choice, filter });
    const { rows, selected } = this.shown;
    this.list.element.hidden = rows.length === 0;
    this.list.show(
      {
        count: rows.length,
        idOf: (index) => panel.idOf(rows[index], store),
        cellsOf: (index) => panel.cellsOf(rows[index], moment),
        pastCount: panel.tickOf ? countUpTo(rows, tick, panel.tickOf) : rows.length,
        selected,
        followsTime: Boolean(panel.tickOf),
      },
      isNewList,
    );
    const isFiltered = choice.search || filter !== (filters[0]?.[0] ?? "");
    let count = `${rows.length.toLocaleString("en")} ${rows.length === 1 ? "row" : "rows"}.`;
    if (rows.length === 0) count = isFiltered ? "Nothing matches." : panel.empty;
    const gap = store.hasGap && panel.tickOf && "This page no longer has the oldest. The replay will.";
    setChildren(byId("list-note"), [count, panel.note?.(store), gap].filter(Boolean).join(" "));
  }

  /**
   * Filters the panel's rows, unless nothing has changed. Returns whether the user has asked for another list.
   * @param {Panel<any>} panel
   * @param {Moment} moment
   * @param {{panel: string, filter: string, search: string}} wanted
   */
  chooseRows(panel, moment, wanted) {
    const { store, selection } = moment;
    const { shown } = this;
    const choice = JSON.stringify([wanted.panel, wanted.filter, wanted.search, store.header.name, store.header.seed]);
    const source = panel.tickOf ? String(store.version) : `${store.version} ${moment.tick}`;
    const isNewList = choice !== shown.choice;
    const isStale = isNewList || source !== shown.source;
    if (isStale) {
      const matches = matcherFor(wanted.search, store);
      const rows = panel.rows(moment, wanted.filter);
      shown.rows = wanted.search.trim() ? rows.filter((row) => matches(panel.wordsOf(row, store))) : rows;
    }
    if (isStale || selection !== shown.selection) shown.selected = indexOfSelected(panel, shown.rows, moment);
    Object.assign(shown, { choice, source, selection });
    return isNewList;
  }
}

/**
 * @param {Panel<any>} panel
 * @param {unknown[]} rows
 * @param {Moment} moment
 */
function indexOfSelected(panel, rows, { store, selection, item, message }) {
  if (panel.tickOf) return rows.indexOf(message ?? item);
  return rows.findIndex((row) => panel.idOf(row, store) === selection);
}

/**
 * A test of whether a text has every word of a search. An agent's name and a team's number must stand alone, so
 * `red-1` is not `red-10`.
 * @param {string} search
 * @param {Store} store
 * @returns {(text: string) => boolean}
 */
function matcherFor(search, { cast }) {
  const words = search.split(/\s+/).filter(Boolean);
  return (text) =>
    words.every((word) =>
      cast.agents.has(word) || /^#\d+$/.test(word)
        ? text.split(" ").includes(word)
        : text.toLowerCase().includes(word.toLowerCase()),
    );
}

/**
 * @param {Figure[]} figures
 * @param {Record<string, number | null>} values
 */
function drawFigures(figures, values) {
  return figures.map(({ metric, label, isShare }) => {
    const value = values[metric] ?? null;
    const share = value === null ? "–" : `${Math.round(100 * value)}%`;
    return html(
      "div",
      {},
      html("b", { "data-metric": metric }, isShare ? share : (value ?? 0)),
      html("span", {}, label),
    );
  });
}
