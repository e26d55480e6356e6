// What spectators cost a run, and how fast the map is drawn. Give it a release build in GREENROOM_BIN. Linux only.

import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import WebSocket from "ws";
import { launch, open, run, start, tickOf, until } from "./support.js";

const SECONDS = 30;
const pause = (seconds) => new Promise((wake) => setTimeout(wake, 1000 * seconds));
const megabytes = (pid) => Number(readFileSync(`/proc/${pid}/status`, "utf8").match(/VmRSS:\s*(\d+)/)[1]) / 1024;

/** A bare socket, so that the benchmark spends next to nothing on it. */
function spectator(server, reads) {
  const socket = connect(server.port, "127.0.0.1").on("error", () => {});
  socket.write(
    `GET /watch/socket HTTP/1.1\r\nHost: ${server.web}\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n`,
  );
  return reads ? socket.resume() : socket.pause();
}

async function measureTickRate(label, keys, count) {
  const server = await start(`serve -q --set world.duration=100h ${keys}`);
  const crowd = Array.from({ length: count }, (_, number) => spectator(server, number > 0));
  // The audience's clock is the measure, with or without the crowd.
  const clock = new WebSocket(`ws://${server.web}/audience/socket`);
  const reading = async () => {
    for (;;) {
      const { tick } = JSON.parse((await once(clock, "message"))[0]);
      if (tick !== undefined) return { tick, time: performance.now() / 1000, memory: megabytes(server.pid) };
    }
  };
  await pause(SECONDS / 3);
  const first = await reading();
  await pause((2 * SECONDS) / 3);
  const last = await reading();
  const rate = (last.tick - first.tick) / (last.time - first.time);
  console.log(
    `${label}, ${count} spectators: ${rate.toFixed(1)} ticks a second, ${first.memory.toFixed(1)} then ${last.memory.toFixed(1)} MB`,
  );
  for (const socket of crowd) socket.destroy();
  await server.stop("SIGKILL");
  return rate;
}

const THOUSAND_BODIES =
  "--set world.map=generated --set world.size=400 --set agents.red.count=498 --set agents.blue.count=498 --set agents.mediator.count=0";
for (const [label, keys] of [
  ["Default match at speed 20", "--speed 20"],
  ["1,000 bodies in real time", THOUSAND_BODIES],
]) {
  const alone = await measureTickRate(label, keys, 0);
  const watched = await measureTickRate(label, keys, 100);
  console.log(`  ratio ${(watched / alone).toFixed(3)}`);
}

// A replay, because it brings ten ticks a second however long the crowd took to play them.
run(`run -q --out crowd --set world.duration=20s ${THOUSAND_BODIES}`);
const server = await start("replay crowd");
const browser = await launch();
const page = await open(browser, server.url, { width: 1440, height: 860 });
await page.check("[name=view][value=map]");
await until(async () => (await tickOf(page)) > 20);
const firstTick = await tickOf(page);
const frames = await page.evaluate(async () => {
  const times = [];
  while (times.length < 2 || times.at(-1) - times[0] < 10000) times.push(await new Promise(requestAnimationFrame));
  return (1000 * (times.length - 1)) / (times.at(-1) - times[0]);
});
const ticks = (await tickOf(page)) - firstTick;
console.log(`The map with 1,000 bodies: ${frames.toFixed(0)} frames a second, over ${ticks} ticks`);
await Promise.all([browser.close(), server.stop("SIGKILL")]);
