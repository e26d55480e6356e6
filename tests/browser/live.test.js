// The main page and the audience's on a live run, and the links of a server that is not on the loopback address.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { folder, records, run, tickOf, until } from "./support.js";
import { PHONE, checkFigures, screenshot, selectAgent, serve, showPanel, visit, waitForText, watch } from "./visits.js";

const summaryOf = (out) => JSON.parse(readFileSync(join(folder, out, "run.json")));

test("a live run is watched, paused, stepped and sped up, and ends as it would have unwatched", async () => {
  const server = await serve("serve -q --paused --set world.duration=2m --out watched");
  const page = await watch(server);
  const first = await screenshot(page, "#map");
  await waitForText(page, "#pause", "Play");
  await page.click("#step");
  await until(async () => (await tickOf(page)) === 1);
  await page.click("#pause");
  await until(async () => (await tickOf(page)) > 10);
  await page.click("#pause");
  await waitForText(page, "#pause", "Play");
  const late = await watch(server);
  assert.equal(await tickOf(late), await tickOf(page));
  await selectAgent(late, "red-1");
  await late.waitForSelector("#doing");
  assert.notDeepEqual(await screenshot(page, "#map"), first);
  await page.selectOption("#speed", "64");
  await page.click("#pause");
  await waitForText(page, "#notice", "give its folder to");
  assert.equal(await server.ended, 0, "with --json, the server ends with the run");
  const { digest, reproducible, metrics } = summaryOf("watched");
  assert.deepEqual([digest, reproducible], [run("run -q --set world.duration=2m").digest, true]);
  await until(async () => (await tickOf(page)) === 1200);
  assert.equal(await checkFigures(page, metrics), 7);
});

test("a page that is reloaded has the earlier messages, and can look back to before it opened", async () => {
  const page = await watch(await serve("serve -q --speed 16 --set world.duration=10h"));
  await waitForText(page, ".row", "flag take");
  await until(async () => (await tickOf(page)) > 600);
  await page.click("#pause");
  await waitForText(page, "#pause", "Play");
  await showPanel(page, "messages", "advertise");
  await until(() => page.url().includes("filter=advertise"));
  await page.reload();
  await waitForText(page, ".row", "advertise");
  await page.locator("#list").press("Home");
  await waitForText(page, ".row", /00:00advertise red-1 → mediator/);
  const now = await tickOf(page);
  const present = await screenshot(page, "#map");

  await showPanel(page, "newsroom");
  await page.locator(".row", { hasText: "flag take" }).first().click();
  await waitForText(page, "#details", "Who saw it");
  const then = await tickOf(page);
  assert.ok(then < now);
  await page.keyboard.press("Escape");
  await page.waitForSelector("#details", { state: "hidden" });
  assert.notDeepEqual(await screenshot(page, "#map"), present);
  assert.equal(await tickOf(page), then);
  await page.click("#follow");
  await until(async () => (await tickOf(page)) === now);
});

test("when a run ends its pages stay, and lead to the replay and the report", async () => {
  const server = await serve("serve -q --paused --speed 64 --set world.duration=1m --out stays", { json: false });
  const page = await watch(server);
  await page.click("#pause");
  await waitForText(page, "#notice", "The run has ended");
  const report = await visit(await page.$eval("#notice a", (link) => link.href));
  await waitForText(report, "footer", summaryOf("stays").digest);
  await page.click("#open-replay");
  await waitForText(page, "#source", "Replay");
  await until(async () => (await tickOf(page)) === 0);
  await waitForText(await visit(`${server.url}/play`), "#notice", "The match is over");
  await waitForText(await visit(`${server.url}/audience`), "#score", "ended");
  assert.equal(await server.stop(), 0);

  const unwatched = await serve("serve -q --speed 64 --set world.duration=10s", { json: false });
  assert.equal(await unwatched.ended, 0);
});

test("a page finds its server again by itself", async () => {
  const first = await serve("serve -q --seed 1");
  const page = await watch(first);
  await first.stop("SIGKILL");
  await waitForText(page, "#notice", "Trying again");
  await serve("serve -q --seed 2", { port: first.port });
  await waitForText(page, "#title", "seed 2");
  await page.waitForSelector("#notice", { state: "hidden" });
});

test("the links of --host open their pages, keep their tokens, and open no more than they should", async () => {
  const server = await serve("serve -q --host 0.0.0.0 --out hosted");
  const url = `http://127.0.0.1:${server.port}`;
  const page = await watch({ url }, `token=${server.token}`);
  await selectAgent(page, "red-1");
  await page.reload();
  await page.waitForSelector("#doing");
  const player = await visit(await page.$eval("#play-link", (link) => link.href), { width: 500, height: 400 });
  assert.ok(player.url().endsWith(`#token=${server.play_token}`));
  await player.fill("#name", "ada");
  await player.click("#join button");
  await player.waitForSelector("body[data-place]");
  for (const path of ["/", "/play", `/#token=${server.play_token}`]) {
    await waitForText(await visit(url + path), "#notice", "needs the link with a token");
  }
  await waitForText(await visit(`${url}/audience`), "#score", "red");
  await server.stop();

  const replay = await serve("replay hosted --host 0.0.0.0");
  const refused = await visit(`http://127.0.0.1:${replay.port}/`);
  await waitForText(refused, "#notice", "needs the link with a token");
  await refused.evaluate((token) => (location.hash = `view=map&token=${token}`), replay.token);
  await refused.waitForSelector("#report-link");
  await waitForText(await visit(await refused.$eval("#report-link", (link) => link.href)), "td", "ada");
});

test("the audience's stories about a side are that side's whatever its groups are called, and a choice survives a reload", async () => {
  const groups = 'blue.side = "red"\nred.side = "blue"';
  writeFileSync(join(folder, "swapped.toml"), `extends = "newsroom"\n[agents]\n${groups}\n`);
  run("run swapped.toml -q --set world.game=domination --set world.duration=3m --out swapped");
  const stories = records("swapped", "stories");
  const byRed = stories.filter(({ player }) => player?.startsWith("blue-"));
  assert.ok(byRed.length > 0 && byRed.length < stories.length);
  const page = await visit(`${(await serve("replay swapped")).url}/audience`, PHONE);
  const shown = () => page.locator("#stories li:has(time)").allTextContents();
  await until(async () => (await shown()).length === stories.length);
  await page.selectOption("#who", "red");
  await page.reload();
  await until(async () => (await shown()).length === byRed.length);
  assert.equal(await page.inputValue("#who"), "red");
  assert.ok((await shown()).every((text) => text.includes("blue-")));
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
});

test("the audience can reach every story, and filter them by kind", async () => {
  const { metrics } = run(
    "run -q --set world.game=deathmatch --set world.duration=8m --set agents.red.count=12 --set agents.blue.count=12 --set agents.reporters.count=10 --out many",
  );
  assert.ok(metrics.stories > 200);
  const page = await visit(`${(await serve("replay many")).url}/audience`, PHONE);
  await page.waitForSelector("#earlier");
  while (await page.isVisible("#earlier")) await page.click("#earlier");
  assert.equal(await page.locator("#stories time").count(), metrics.stories);
  await page.goto(`${page.url()}#kind=quote`);
  await page.reload();
  await waitForText(page, "#stories", "No such stories");
});
