// Helpers for building the pages. Text is always added as a text node, so that nothing an agent says can become markup.

/** @typedef {Node | string | number | null | undefined | false} Child Null, undefined, false and "" are left out. */
/** @typedef {[value: string, label: string]} Option */

/** More pixels than this to each of the page's would cost time and look no better. */
const MAX_PIXEL_RATIO = 2;

/**
 * @template {Element} E
 * @param {E} element
 * @param {Record<string, string | number | boolean | undefined>} attributes One that is undefined or false is left out.
 * @param {(Child | Child[])[]} children
 * @returns {E}
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) setAttribute(element, name, String(value));
  }
  for (const child of children.flat()) {
    if (child instanceof Node) element.append(child);
    else if (child || child === 0) element.append(String(child));
  }
  return element;
}

/**
 * The pages' security policy allows no `style` attribute, but does allow a script to set the same.
 * @param {Element} element
 * @param {string} name
 * @param {string} value
 */
function setAttribute(element, name, value) {
  if (name === "style") /** @type {HTMLElement} */ (element).style.cssText = value;
  else element.setAttribute(name, value);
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
export function byId(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof (type ?? HTMLElement))) throw new Error(`the page has no ${id}`);
  return /** @type {E} */ (element);
}

/**
 * Gives an element new contents by changing only what differs, so that what is being read, clicked or focused stays.
 * @param {Element} element
 * @param {...(Child | Child[])} children
 */
export function setChildren(element, ...children) {
  patchChildren(element, html("div", {}, ...children));
}

/**
 * @param {Element} element
 * @param {Element} model Its children are used up.
 */
function patchChildren(element, model) {
  const wanted = [...model.childNodes];
  for (const [index, node] of wanted.entries()) {
    const present = element.childNodes[index];
    if (!present) element.append(node);
    else if (present.isEqualNode(node)) continue;
    else if (present instanceof Element && node instanceof Element && present.tagName === node.tagName)
      patch(present, node);
    else present.replaceWith(node);
  }
  while (element.childNodes.length > wanted.length) element.lastChild?.remove();
}

/**
 * @param {Element} element
 * @param {Element} model
 */
function patch(element, model) {
  for (const name of element.getAttributeNames()) if (!model.hasAttribute(name)) element.removeAttribute(name);
  for (const { name, value } of model.attributes)
    if (element.getAttribute(name) !== value) setAttribute(element, name, value);
  patchChildren(element, model);
}

/**
 * Replaces a list's options, and keeps the one that is chosen.
 * @param {HTMLSelectElement} select
 * @param {Option[]} options
 */
export function setOptions(select, options) {
  const chosen = select.value;
  const elements = options.map(([value, label]) => html("option", { value }, label));
  setChildren(select, elements);
  if (options.some(([value]) => value === chosen) && select.value !== chosen) select.value = chosen;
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
export function faintText(text) {
  return html("p", { class: "faint" }, text);
}

/**
 * Shows a notice at the top of the page.
 * @param {string} text An empty one hides the notice.
 * @param {...Child} links
 */
export function notify(text, ...links) {
  const notice = byId("notice");
  notice.replaceChildren(...html("div", {}, text, ...links).childNodes);
  notice.hidden = !text;
}

/** @type {number | null} */
let forcedPixelRatio = null;

/**
 * Has canvases drawn with this many pixels to each of the page's, whatever the screen has.
 * @param {number} ratio
 * @param {() => void} draw
 */
export function withPixelRatio(ratio, draw) {
  forcedPixelRatio = ratio;
  try {
    draw();
  } finally {
    forcedPixelRatio = null;
  }
}

/**
 * Sizes a canvas's bitmap to match its size on the page. Returns the bitmap's pixels to each CSS pixel.
 * @param {HTMLCanvasElement} canvas
 */
export function fitCanvas(canvas) {
  const ratio = forcedPixelRatio ?? Math.min(devicePixelRatio, MAX_PIXEL_RATIO);
  const width = Math.max(1, Math.round(canvas.clientWidth * ratio));
  const height = Math.max(1, Math.round(canvas.clientHeight * ratio));
  if (canvas.width !== width || canvas.height !== height) {
    canvas.width = width;
    canvas.height = height;
  }
  return ratio;
}

/** @param {HTMLCanvasElement} canvas */
export function context2d(canvas) {
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
}

/** A set that is kept up to date with the codes of the keys that are down, other than while typing. */
export function heldKeys() {
  /** @type {Set<string>} */
  const keys = new Set();
  addEventListener("keydown", (event) => {
    if (!isTyping(event)) keys.add(event.code);
  });
  addEventListener("keyup", (event) => keys.delete(event.code));
  addEventListener("blur", () => keys.clear());
  return keys;
}

/**
 * Whether a key is for the page, and not for a text field or the browser.
 * @param {KeyboardEvent} event
 */
export function isShortcutAllowed(event) {
  return !isTyping(event) && !event.ctrlKey && !event.metaKey;
}

/** @param {Event} event */
function isTyping({ target }) {
  return target instanceof HTMLInputElement && target.type === "text";
}
