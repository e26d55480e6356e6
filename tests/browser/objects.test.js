// How the pages draw a game's objects from its header. These need neither Greenroom nor a browser.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { ObjectKinds } from "../../platform/net/assets/web/objects.js";
import { colourOfSide, NO_SIDE_COLOUR } from "../../platform/net/assets/web/sides.js";

function kindsFor(objectKinds, eventKinds) {
  const objects = objectKinds.map((kind) => ({ kind }));
  return new ObjectKinds({ objects, sides: ["red", "blue"], kinds: eventKinds.map((kind) => ({ kind })) });
}

test("the header of a format 1 replay is enough to tell flags from bases", () => {
  const packed = readFileSync(new URL("../samples/format-1/run/replay.jsonl.gz", import.meta.url));
  const header = JSON.parse(gunzipSync(packed).toString().split("\n")[0]);
  const kinds = new ObjectKinds(header);
  const shapes = header.objects.map((object) => kinds.shapeOf({ ...object, state: "home" }));
  assert.deepEqual(shapes, ["flag", "pad", "flag", "pad"]);
});

test("a side's object is a flag if an event says that it is carried, or once it is seen to be", () => {
  const crown = { kind: "crown", side: "red", state: "home" };
  assert.equal(kindsFor(["crown"], ["crown-take"]).shapeOf(crown), "flag");
  const kinds = kindsFor(["crown"], ["theft", "crown-polish"]);
  assert.equal(kinds.shapeOf(crown), "pad");
  kinds.observe("crown", "red", "carried");
  assert.equal(kinds.shapeOf(crown), "flag");
});

test("a bomb is a load, and only a state that is named after an event is an alert", () => {
  const kinds = kindsFor(["bomb", "site"], ["bomb-drop", "bomb-pickup", "bomb-plant"]);
  assert.deepEqual([...kinds.portable], ["bomb"]);
  assert.equal(kinds.shapeOf({ kind: "bomb", side: null, state: "dropped" }), "load");
  const colours = ["planted", "dropped", "blue"].map((state) => kinds.colourOf({ side: null, state }));
  assert.deepEqual(colours, ["#ff4d6d", NO_SIDE_COLOUR, colourOfSide("blue")]);
});

test("an incident is named while it is open, and its colour says how it ended", () => {
  const kinds = new ObjectKinds({ objects: [], kinds: [], incidents: { "gas-leak": "gas leak" } });
  const [open, resolved, lost] = ["gas-leak", "resolved", "lost"].map((state) =>
    kinds.style({ kind: "gas-leak", side: null, state }),
  );
  assert.deepEqual(open.incident, { name: "gas leak", isOpen: true });
  assert.equal(resolved.incident.isOpen, false);
  assert.equal(new Set([open.colour, resolved.colour, lost.colour]).size, 3);
});

test("a game's own states are coloured by the events that lead into and out of them", () => {
  const events = [
    { kind: "breakdown", change: ["home", "blocked"] },
    { kind: "mend", change: ["blocked", "mended"], scores: true },
    { kind: "tow", change: ["blocked", "towed"] },
  ];
  const kinds = new ObjectKinds({ objects: [], kinds: events });
  const states = ["blocked", "mended", "towed", "foggy", "icy"];
  for (const state of states) kinds.observe("junction", null, state);
  kinds.observe("garage", null, "home");
  const colours = states.map((state) => kinds.colourOf({ side: null, state }));
  assert.deepEqual([colours[0], new Set(colours).size], ["#ff4d6d", states.length]);
  assert.notEqual(kinds.outlineOf("junction"), kinds.outlineOf("garage"));
});
