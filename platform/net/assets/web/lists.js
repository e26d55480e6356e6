// Helpers for lists.

/**
 * How many items have a key of at most `limit`, found by binary search. The list must be in order of that key.
 * @template T
 * @param {T[]} list
 * @param {number} limit
 * @param {(item: T) => number} keyOf
 */
export function countUpTo(list, limit, keyOf) {
  let low = 0;
  let high = list.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (keyOf(list[middle]) <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * The list under a key, which is added if it is missing.
 * @template T
 * @param {Map<string, T[]>} lists
 * @param {string} key
 */
export function listIn(lists, key) {
  if (!lists.has(key)) lists.set(key, []);
  return /** @type {T[]} */ (lists.get(key));
}

/**
 * The items without repeats, in order of first appearance.
 * @template T
 * @param {Iterable<T>} items
 */
export function unique(items) {
  return [...new Set(items)];
}
