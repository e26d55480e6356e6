// What spectators cost a run, and how fast the map is drawn. Give it a release build in GREENROOM_BIN. Linux only.
//
//   npm run bench -- [--map EXTRACT.osm.pbf] [--frames-only]

import { once } from "node:events";
import { copyFileSync, readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { parseArgs } from "node:util";
import WebSocket from "ws";
import { folder, launch, open, run, start, tickOf, until } from "./support.js";

const { values } = parseArgs({ options: { map: { type: "string" }, "frames-only": { type: "boolean" } } });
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
const SERVED_RUNS = [
  ["Default match at speed 20", "--speed 20"],
  ["1,000 bodies in real time", THOUSAND_BODIES],
];
for (const [label, keys] of values["frames-only"] ? [] : SERVED_RUNS) {
  const alone = await measureTickRate(label, keys, 0);
  const watched = await measureTickRate(label, keys, 100);
  console.log(`  ratio ${(watched / alone).toFixed(3)}`);
}

/** Opens a run's replay, because that brings ten ticks a second however long the crowd took to play them. */
async function measureFrameRate(label, out, seconds, zoom) {
  const server = await start(`replay ${out}`);
  const opening = performance.now();
  const page = await open(browser, `${server.url}/#view=map&t=${seconds}`, { width: 1440, height: 860 });
  await page.waitForSelector("body[data-view] #clock[data-tick]");
  const openingSeconds = (performance.now() - opening) / 1000;
  for (let press = 0; press < zoom; press++) await page.click("#zoom-in");
  await page.click("#pause");
  await until(async () => (await tickOf(page)) > 10 * seconds + 10);
  const frames = await page.evaluate(async () => {
    const times = [];
    while (times.length < 2 || times.at(-1) - times[0] < 10000) times.push(await new Promise(requestAnimationFrame));
    return (1000 * (times.length - 1)) / (times.at(-1) - times[0]);
  });
  console.log(`${label}: opens in ${openingSeconds.toFixed(1)} s, ${frames.toFixed(0)} frames a second`);
  await Promise.all([page.close(), server.stop("SIGKILL")]);
}

const browser = await launch();
run(`run -q --out crowd --set world.duration=20s ${THOUSAND_BODIES}`);
await measureFrameRate("1,000 bodies in Capture the Flag", "crowd", 0, 0);
if (values.map) {
  const services = ["pumps", "ladders", "medics", "police"].map((group) => `--set agents.${group}.count=220`);
  const incidents = ["fire", "crash", "affray"].map((kind) => `--set world.rules.kinds.${kind}.every=3s`);
  copyFileSync(values.map, join(folder, "town.osm.pbf"));
  const keys = `${services.join(" ")} --set agents.reporters.count=120 ${incidents.join(" ")}`;
  run(`run town -q --out town --set world.map=town.osm.pbf --set world.duration=3m ${keys}`);
  await measureFrameRate("1,000 bodies in town, with an incident each second", "town", 150, 0);
  await measureFrameRate("The same, zoomed in four times", "town", 150, 3);
}
await browser.close();
