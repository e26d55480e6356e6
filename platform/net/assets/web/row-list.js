// A list of any length, of which only the rows in view are in the page. The arrow keys move in it, and Enter selects.

import { html, setChildren } from "./dom.js";
import { clamp } from "./units.js";

/** @import {Child} from "./dom.js" */
/**
 * @typedef {object} Rows
 * @property {number} count
 * @property {(index: number) => string} idOf
 * @property {(index: number) => Child[]} cellsOf
 * @property {number} pastCount How many rows are not in the future.
 * @property {number} selected The index of the selected row, or -1.
 * @property {boolean} followsTime Whether the list scrolls to keep the present in view.
 */

/** The height of every row, which the style sheet also has. */
const ROW_PIXELS = 48;
/** So many rows beyond each edge are drawn too, so that scrolling shows no gap. */
const SPARE_ROWS = 4;

export class RowList {
  /**
   * @param {HTMLElement} element
   * @param {(id: string) => void} onSelect
   */
  constructor(element, onSelect) {
    this.element = element;
    this.sheet = element.appendChild(html("div"));
    /** @type {Rows | null} */
    this.rows = null;
    /** The index of the row that the keyboard is on. */
    this.cursor = 0;
    element.onscroll = () => this.drawRows();
    element.onkeydown = (event) => {
      if (this.handleKey(event.key, onSelect)) event.preventDefault();
    };
    element.onpointerdown = ({ target }) => {
      const index = /** @type {Element} */ (target).closest("[aria-posinset]")?.getAttribute("aria-posinset");
      if (index) this.cursor = Number(index) - 1;
    };
  }

  /**
   * @param {string} key
   * @param {(id: string) => void} onSelect
   */
  handleKey(key, onSelect) {
    if (!this.rows?.count) return false;
    const page = Math.floor(this.element.clientHeight / ROW_PIXELS);
    /** @type {Record<string, number>} */
    const moves = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: Infinity, Home: -Infinity };
    if (key === "Enter" || key === " ") onSelect(this.rows.idOf(this.cursor));
    else if (Object.hasOwn(moves, key)) this.cursor = clamp(this.cursor + moves[key], 0, this.rows.count - 1);
    else return false;
    this.reveal(this.cursor);
    this.drawRows();
    return true;
  }

  /**
   * @param {Rows} rows
   * @param {boolean} isNewList Whether the panel or its filters have changed.
   */
  show(rows, isNewList) {
    const before = isNewList ? null : this.rows;
    this.rows = rows;
    this.sheet.style.height = `${rows.count * ROW_PIXELS}px`;
    // A list that moved by itself under the pointer or the cursor would make the next click or key miss.
    const isInUse = before && this.element.matches(":hover, :focus-visible");
    if (!before) this.element.scrollTop = 0;
    if (rows.selected >= 0 && rows.selected !== before?.selected && !isInUse) this.moveTo(rows.selected);
    else if (rows.followsTime && rows.pastCount !== before?.pastCount && !isInUse) this.moveTo(rows.pastCount - 1);
    this.cursor = clamp(this.cursor, 0, Math.max(0, rows.count - 1));
    this.drawRows();
  }

  /** @param {number} index */
  moveTo(index) {
    this.cursor = Math.max(0, index);
    this.reveal(this.cursor);
  }

  /** @param {number} index */
  reveal(index) {
    const { element } = this;
    element.scrollTop = clamp(element.scrollTop, (index + 1) * ROW_PIXELS - element.clientHeight, index * ROW_PIXELS);
  }

  drawRows() {
    const { rows, element } = this;
    if (!rows) return;
    const first = Math.max(0, Math.floor(element.scrollTop / ROW_PIXELS) - SPARE_ROWS);
    const end = Math.min(rows.count, first + Math.ceil(element.clientHeight / ROW_PIXELS) + 2 * SPARE_ROWS);
    const drawn = [];
    for (let index = first; index < end; index++) {
      const attributes = {
        id: `row-${index}`,
        role: "option",
        class: ["row", index >= rows.pastCount && "later", index === this.cursor && "cursor"].filter(Boolean).join(" "),
        style: `top: ${index * ROW_PIXELS}px`,
        "data-select": rows.idOf(index),
        "aria-selected": String(index === rows.selected),
        "aria-posinset": index + 1,
        "aria-setsize": rows.count,
      };
      drawn.push(html("div", attributes, rows.cellsOf(index)));
    }
    setChildren(this.sheet, drawn);
    element.setAttribute("aria-activedescendant", `row-${this.cursor}`);
  }
}

/**
 * The cells of a usual row: a time, two lines of text, and what stands at the right.
 * @param {Child} time
 * @param {Child | Child[]} first
 * @param {Child | Child[]} second
 * @param {...Child} right
 * @returns {Child[]}
 */
export function cells(time, first, second, ...right) {
  const text = html("span", { class: "text" }, html("span", {}, first), html("span", { class: "faint" }, second));
  return [time && html("time", {}, time), text, ...right];
}
