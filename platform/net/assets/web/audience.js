// The audience's page: the editor's stories and the score, and nothing of the truth.

import { clock, html, offer, part, scoreline, show } from "./dom.js";
import { connect } from "./link.js";
import { Store } from "./store.js";

/** @import {Claim} from "./types.js" */

const STORIES_SHOWN = 200;
const [who, kind, least] = ["who", "kind", "least"].map((id) => part(id, HTMLSelectElement));
/** @type {Store | null} */
let store = null;

/** @param {Claim} story */
function isWanted({ player, subject, importance = 0, ...story }) {
  const isTheirs =
    !who.value ||
    [player, subject].some(
      (name) =>
        name === who.value ||
        (store?.header.sides.some((side) => side === who.value) && name?.startsWith(`${who.value}-`)),
    );
  return isTheirs && (!kind.value || story.kind === kind.value) && importance >= Number(least.value) - 0.001;
}

function draw() {
  if (!store) return;
  const stories = store.stories(Infinity);
  /** @type {(names: Iterable<string>, label: (name: string) => string) => [string, string][]} */
  const choices = (names, label) => [...new Set(names)].map((name) => [name, label(name)]);
  const players = stories.flatMap((story) => story.player ?? []).sort();
  offer(who, [["", "Everybody"], ...choices([...store.header.sides, ...players], (name) => `About ${name}`)]);
  offer(kind, [
    ["", "Any news"],
    ...choices(stories.map((story) => story.kind).sort(), (own) => store?.nameOfKind(own) ?? own),
  ]);
  const items = stories
    .filter(isWanted)
    .slice(-STORIES_SHOWN)
    .reverse()
    .map(({ at, text, withdrawn, importance }) =>
      html(
        "li",
        { class: importance === 1 ? "major" : undefined },
        html("time", {}, clock(at * 10)),
        withdrawn ? html("span", {}, html("s", {}, text), " Withdrawn.") : text,
      ),
    );
  show(part("stories"), items.length ? items : html("li", { class: "faint" }, "No such stories yet."));
}

connect("audience", (message) => {
  if (message.header) {
    store = new Store(message.header, true);
    show(part("title"), html("b", {}, message.header.title));
  }
  store?.add(message);
  if (store && "over" in message) {
    const ending = message.incomplete ? "incomplete" : "ended";
    show(
      part("score"),
      "red" in message && scoreline(store.header, message),
      html("span", { class: "faint" }, message.over ? ending : clock(message.tick)),
    );
  } else draw();
});
addEventListener("change", draw);
