// The web server, without a browser: who is let in, and what each kind of connection is told.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import WebSocket from "ws";
import { folder, start, until } from "./support.js";

async function status(server, path, headers = {}) {
  const [answer] = await once(get({ host: "127.0.0.1", port: server.port, path, headers, agent: false }), "response");
  answer.resume();
  return answer.statusCode;
}

/** A socket that gathers what it receives, or null if it is refused. */
async function socket(server, path, options = {}) {
  const client = Object.assign(new WebSocket(`ws://127.0.0.1:${server.port}${path}`, options), { received: [] });
  client.on("message", (text) => client.received.push(JSON.parse(text)));
  client.say = (message) => client.send(JSON.stringify(message));
  client.last = (key) => client.received.findLast((message) => key in message)?.[key];
  return once(client, "open").then(
    () => client.on("error", () => {}),
    () => null,
  );
}

async function joined(server, name, side) {
  const player = await socket(server, "/play/socket");
  player.say({ name, side });
  await until(() => player.last("percept") ?? player.last("refused"));
  return player;
}

test("on the loopback address it refuses another site's origin or host", async () => {
  const server = await start("serve -q --paused");
  assert.match(server.web, /^127\.0\.0\.1:/);
  assert.equal(await status(server, "/", { Host: `localhost:${server.port}` }), 200);
  assert.equal(await status(server, "/../Cargo.toml"), 404);
  for (const host of ["evil.test", `127.0.0.1.evil.test:${server.port}`])
    assert.equal(await status(server, "/", { Host: host }), 403);
  for (const page of ["watch", "play", "audience"]) {
    for (const origin of ["http://evil.test", "null", "http://127.0.0.1:1"])
      assert.equal(await socket(server, `/${page}/socket`, { origin }), null);
    assert.ok(await socket(server, `/${page}/socket`, { origin: server.url }));
  }
  await server.stop();
});

test("on any other address only the audience needs no token, and a player's token shows no more than play", async () => {
  const server = await start("serve -q --paused --host 0.0.0.0 --out open");
  const admittedWith = (token) =>
    Promise.all(
      ["watch", "play", "audience"].map(async (page) =>
        Boolean(await socket(server, `/${page}/socket?token=${token}`)),
      ),
    );
  assert.deepEqual(await admittedWith("guess"), [false, false, true]);
  assert.deepEqual(await admittedWith(server.play_token), [false, true, true]);
  assert.deepEqual(await admittedWith(server.token), [true, true, true]);
  await server.stop();
  const replay = await start("replay open --host 0.0.0.0");
  assert.deepEqual(
    [await status(replay, "/replay"), await status(replay, `/replay?token=${replay.token}`)],
    [403, 200],
  );
  for (const path of ["/export", "/report"]) {
    const statuses = [
      await status(replay, `${path}?token=${replay.play_token}`),
      await status(replay, `${path}?token=${replay.token}`),
    ];
    assert.deepEqual(statuses, [403, 200]);
  }
  await replay.stop();
});

test("the audience gets stories and the score, and has no say over the clock", async () => {
  const server = await start("serve -q --speed 40 --set world.duration=3m --set agents.red.anonymous=true");
  const audience = await socket(server, "/audience/socket");
  audience.say({ pause: true });
  await until(() => audience.last("over"));
  const entries = audience.received.flatMap((message) => message.log ?? []);
  assert.ok(entries.length > 5 && entries.every(([, kind]) => kind === "story"));
  assert.doesNotMatch(JSON.stringify(audience.received), /"frames"|"place"|"seed"|reporters|red-\d/);
  assert.equal(await server.ended, 0);
});

test("a player is sent its own percepts and nothing else, and keeps its name until it leaves", async () => {
  const server = await start(
    "serve -q --speed 4 --set world.map=frontier --set agents.blue.pace=0.25 --set agents.red.pace=0.25 --out played",
  );
  const ada = await joined(server, "ada", "red");
  const watcher = await socket(server, "/watch/socket");
  await until(() => ada.received.length > 20);
  const keys = new Set(ada.received.flatMap(Object.keys));
  assert.deepEqual([...keys].sort(), [
    "assignment",
    "filed",
    "header",
    "joined",
    "key",
    "lines",
    "percept",
    "shots",
    "side",
    "teams",
  ]);
  const percepts = ada.received.flatMap((message) => message.percept ?? []);
  assert.ok(
    percepts.every(({ body, sightings }) => body.id === "ada" && sightings.every((seen) => seen.distance <= 20)),
  );
  assert.doesNotMatch(JSON.stringify(ada.received.slice(0, 20)), /blue-\d|"seed"/);
  for (const name of ["ada", "red-1", "red", "blue-flag", "world", "<b>", "a b", ""]) {
    assert.match((await joined(server, name, "blue")).last("refused"), /taken|will not do/, name);
  }
  const back = await socket(server, "/play/socket");
  back.say({ name: "ada", side: "blue", key: ada.last("key") });
  await until(() => back.last("percept") && ada.last("replaced"));
  assert.equal(back.last("side"), "red");
  back.say({ leave: true });
  await until(() => !watcher.last("frames")[0].cast.includes("ada"));
  assert.equal((await joined(server, "ada", "green")).last("percept").body.side, "green");
  await server.stop();
  assert.equal(JSON.parse(readFileSync(join(folder, "played/run.json"))).reproducible, false);
});

test("a person who reports is deployed, and files what comes into view", async () => {
  const server = await start("serve -q --speed 100 --set agents.reporters.count=1 --set world.duration=10h");
  const lois = await joined(server, "lois", "green");
  await until(() => lois.last("assignment")?.watch && lois.last("filed").some((line) => line.includes("flag capture")));
  await server.stop();
});

test("nonsense, a flood and an oversized message harm nobody", async () => {
  const server = await start("serve -q --speed 10");
  const player = await joined(server, "rogue", "red");
  const badWatcher = await socket(server, "/watch/socket");
  const watcher = await socket(server, "/watch/socket");
  for (const text of [
    "{",
    "[]",
    '{"speed":"x"}',
    '{"speed":-1e308}',
    '{"speed":10}',
    '{"facing":1e300,"movement":[1e300,-1e300],"weapon":99}',
  ]) {
    for (const client of [player, badWatcher]) client.send(text);
  }
  for (let count = 0; count < 5000; count++) player.say({ movement: [1, 0], say: { channel: "global", text: "x" } });
  badWatcher.send("x".repeat(100000));
  await once(badWatcher, "close");
  const tick = await until(() => watcher.last("frames")?.[0].tick);
  await until(() => watcher.last("frames")[0].tick > tick + 50 && player.last("percept").time * 10 > tick + 50);
  await server.stop();
  assert.doesNotMatch(server.errors(), /panic|Restarts|Refused/);
});

test("the audience of a free-for-all is told the leader, unless that has opted out", async () => {
  const game = "--set world.game=deathmatch --set world.rules.free_for_all=true --set world.duration=10h";
  for (const [isAnonymous, name] of [
    [false, /^(red|blue)-\d$/],
    [true, /^Somebody$/],
  ]) {
    const server = await start(
      `serve -q --speed 200 ${game} --set agents.red.anonymous=${isAnonymous} --set agents.blue.anonymous=${isAnonymous}`,
    );
    const audience = await socket(server, "/audience/socket");
    assert.match((await until(() => audience.last("scores")?.best)).player, name);
    await server.stop();
  }
});

test("a spectator that never reads is cut off", { skip: process.platform !== "linux" }, async () => {
  const server = await start(
    "serve -q --no-replay --speed 5 --set world.duration=10h --set agents.red.count=30 --set agents.blue.count=30",
  );
  const stalled = await socket(server, "/watch/socket");
  stalled.pause();
  const port = server.port.toString(16).toUpperCase().padStart(4, "0");
  const isHeld = () => new RegExp(`: 0100007F:${port} 0100007F:\\w+ 01 `).test(readFileSync("/proc/net/tcp", "utf8"));
  assert.ok(isHeld());
  await until(() => !isHeld());
  await server.stop();
});

test("a person can shoot an opponent, and plant the bomb", async () => {
  writeFileSync(join(folder, "range.map"), "X = site\n\n#########\n#R.rX.bB#\n#########");
  const server = await start(
    "serve -q --speed 5 --set world.map=range.map --set world.game=bomb --set world.rules.round=20s --set world.duration=10h --set agents.red.count=0 --set agents.blue.count=0 --set agents.reporters.count=0",
  );
  const ada = await joined(server, "ada", "red");
  const bob = await joined(server, "bob", "blue");
  const steer = (player, controls) =>
    player.on("message", () => player.last("percept").body && player.say(controls(player.last("percept"))));
  for (const player of [ada, bob])
    steer(player, ({ body }) => ({
      facing: 0,
      movement: [Math.max(-1, Math.min(1, 0.4 * (4.5 - body.position[0]))), 0],
      use: true,
    }));
  await until(
    () =>
      ada.last("percept").phase?.name.includes("defuse") ||
      ada.last("percept").objects.some(({ state }) => state === "planted"),
  );
  await server.stop();

  const range = await start(
    "serve -q --speed 5 --set world.map=range.map --set agents.red.count=0 --set agents.blue.count=0 --set agents.reporters.count=0",
  );
  const shooter = await joined(range, "ada", "red");
  await joined(range, "bob", "blue");
  shooter.say({ facing: 0, fire: true });
  await until(() =>
    shooter.received.some(({ percept }) => percept?.body?.struck?.killed && percept.body.struck.id === "bob"),
  );
  await range.stop();
});
