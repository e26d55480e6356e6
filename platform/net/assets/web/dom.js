// Building pages. Text only ever goes in as text.

/** @typedef {Node | string | number | null | undefined | false} Child */

export const COLOURS = { red: "#ff7a45", blue: "#4aa8ff", green: "#3fd6a0", none: "#e8c86a" };

/**
 * @template {Element} E
 * @param {E} element
 * @param {Record<string, string | number | boolean | EventListener | undefined>} attributes A function listens for the event of that name.
 * @param {(Child | Child[])[]} children
 * @returns {E}
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== undefined && value !== false) element.setAttribute(name, String(value));
  }
  for (const child of children.flat()) {
    if (child instanceof Node) element.append(child);
    else if (child || child === 0) element.append(String(child));
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Parameters<typeof fill>[1]} attributes
 * @param {...(Child | Child[])} children
 */
export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Parameters<typeof fill>[1]} attributes
 * @param {...(Child | Child[])} children
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * The page's element with this id.
 * @template {HTMLElement} [E=HTMLElement]
 * @param {string} id
 * @param {new () => E} [type]
 * @returns {E}
 */
export function part(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof (type ?? HTMLElement))) throw new Error(`the page has no ${id}`);
  return /** @type {E} */ (element);
}

/**
 * Replaces an element's contents only if they differ, so that what is being read or clicked stays put.
 * @param {Element} element
 * @param {...(Child | Child[])} children
 */
export function show(element, ...children) {
  const next = html("div", {}, ...children).childNodes;
  const wanted = [...next];
  wanted.forEach((node, place) => {
    const present = element.childNodes[place];
    if (!present) element.append(node);
    else if (!present.isEqualNode(node)) present.replaceWith(node);
  });
  while (element.childNodes.length > wanted.length) element.lastChild?.remove();
}

/**
 * Gives a list its choices, keeping the one that is chosen.
 * @param {HTMLSelectElement} select
 * @param {[value: string, label: string][]} choices
 */
export function offer(select, choices) {
  const chosen = select.value;
  show(
    select,
    choices.map(([value, label]) => html("option", { value }, label)),
  );
  if (choices.some(([value]) => value === chosen) && select.value !== chosen) select.value = chosen;
}

/** @param {number} tick */
export function clock(tick) {
  const seconds = Math.floor(tick / 10);
  return [Math.floor(seconds / 60), seconds % 60].map((number) => String(number).padStart(2, "0")).join(":");
}

/** @param {number | null} share */
export function percent(share) {
  return share === null ? "–" : `${Math.round(share * 100)}%`;
}

/** @param {number} share */
export function meter(share) {
  return html("meter", { min: 0, max: 1, value: share.toFixed(2) });
}

/** @param {string} text */
export function nothing(text) {
  return html("p", { class: "faint" }, text);
}

/** @param {string} text An empty one hides the notice. */
export function notify(text) {
  const notice = part("notice");
  notice.textContent = text;
  notice.hidden = !text;
}

/**
 * @param {import("./types.js").Header} header
 * @param {import("./types.js").Scores} scores
 * @returns {Child[]}
 */
export function scoreline(header, scores) {
  if (header.free_for_all) return [scores.best && `${scores.best.player} leads with ${scores.best.points}`];
  return header.sides.map((side) =>
    html("span", { class: side }, `${side} `, html("b", {}, side === "red" ? scores.red : scores.blue)),
  );
}

/**
 * Matches a canvas to its size on the page. Gives the pixels in one of the page's.
 * @param {HTMLCanvasElement} canvas
 */
export function fit(canvas) {
  const ratio = Math.min(devicePixelRatio, 2);
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((size) =>
    Math.max(1, Math.round(size * ratio)),
  );
  if (canvas.width !== width || canvas.height !== height) [canvas.width, canvas.height] = [width, height];
  return ratio;
}

/** @param {HTMLCanvasElement} canvas */
export function penFor(canvas) {
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
}

/** The keys that are down, other than while typing. */
export function heldKeys() {
  /** @type {Set<string>} */
  const keys = new Set();
  addEventListener("keydown", (event) => isTyping(event) || keys.add(event.code));
  addEventListener("keyup", (event) => keys.delete(event.code));
  addEventListener("blur", () => keys.clear());
  return keys;
}

/** @param {Event} event */
export function isTyping({ target }) {
  return target instanceof HTMLSelectElement || (target instanceof HTMLInputElement && target.type === "text");
}
