// What the main page shows, kept after the `#` of its address, so that a link, a reload and Back all lead to the same.

/** The keys of a link, besides a server's `token`. `t` is in seconds, and `at` is a map's centre and zoom. */
const KEYS = /** @type {const} */ (["t", "view", "camera", "at", "layers", "panel", "filter", "search", "select"]);

/** @typedef {Record<(typeof KEYS)[number], string>} Address An empty value is the default. */

/** @returns {Address} */
export function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  return /** @type {Address} */ (Object.fromEntries(KEYS.map((key) => [key, given.get(key) ?? ""])));
}

/**
 * Puts values after the `#`, and leaves any others there.
 * @param {Record<string, string>} values
 * @param {boolean} isNewPlace Whether Back is to lead to the present address.
 */
export function writeAddress(values, isNewPlace) {
  const parameters = new URLSearchParams(location.hash.slice(1));
  for (const [key, value] of Object.entries(values)) {
    if (value) parameters.set(key, value);
    else parameters.delete(key);
  }
  // These two mean nothing to a browser here, and a link is easier to read with them as they are.
  const text = String(parameters).replaceAll("%3A", ":").replaceAll("%2C", ",");
  if (text === location.hash.slice(1)) return;
  if (isNewPlace) history.pushState(null, "", `#${text}`);
  else history.replaceState(null, "", `#${text}`);
}
