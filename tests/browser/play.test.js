// The page on which a person plays.

import assert from "node:assert/strict";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { folder, records, until } from "./support.js";
import { HTML_INJECTION, selectAgent, serve, visit, waitForText, watch } from "./visits.js";

const SMALL = { width: 760, height: 460 };
const NO_OTHERS = "--set agents.red.count=0 --set agents.blue.count=0 --set agents.reporters.count=0";
const placeOf = async (page) => (await page.getAttribute("body", "data-place"))?.split(" ").map(Number);

async function play(url, name, choices = {}) {
  const page = await visit(`${url}/play`, SMALL);
  await page.fill("#name", name);
  for (const [id, value] of Object.entries(choices)) await page.selectOption(`#${id}`, value);
  await page.click("#join button");
  await page.waitForSelector("body[data-side]");
  return page;
}

async function walk(page) {
  const [x, y] = await placeOf(page);
  await page.keyboard.down("KeyW");
  await until(async () => Math.hypot((await placeOf(page))[0] - x, (await placeOf(page))[1] - y) > 2);
  await page.keyboard.up("KeyW");
}

/** A proxy whose connections can be made to fall silent with neither end being told, as when a network fails. */
async function unreliableLink(server) {
  const pairs = [];
  let isDown = false;
  const proxy = createServer((near) => {
    if (isDown) return near.destroy();
    const far = connect(server.port, "127.0.0.1");
    for (const socket of [near, far]) socket.on("error", () => {}).unref();
    near.pipe(far).pipe(near);
    pairs.push([near, far]);
  });
  await once(proxy.listen(0, "127.0.0.1").unref(), "listening");
  // It stays down until it is restored, since a page that reconnects at once shows its notice too briefly to be found.
  const drop = () => {
    isDown = true;
    for (const socket of pairs.splice(0).flat()) socket.unpipe().resume();
  };
  const restore = () => (isDown = false);
  return { url: `http://127.0.0.1:${proxy.address().port}`, drop, restore };
}

test("a person joins, moves, gives an order that is heeded, and chats in plain text", async () => {
  const server = await serve(
    "serve -q --speed 2 --set agents.blue.count=0 --set agents.red.weights.attack=0 --set world.bodies.earshot=500 --set agents.editor.wants=[quote]",
  );
  const page = await visit(`${server.url}/play`, SMALL);
  const watcher = await watch(server);
  const audience = await visit(`${server.url}/audience`);
  await page.fill("#name", "red-1");
  await page.click("#join button");
  await waitForText(page, "#refusal", "is taken");
  await page.fill("#name", "ada");
  await page.click("#join button");
  await page.waitForSelector("body[data-side]");
  await walk(page);
  await page.keyboard.press("KeyC");
  await waitForText(page, "#chat", "I have your back");
  await selectAgent(watcher, "red-1");
  await waitForText(watcher, "#doing", "heeding ada: cover me");
  await watcher.click("#details > header button");
  await page.keyboard.press("Enter");
  await page.fill("#line", HTML_INJECTION);
  await page.keyboard.press("Enter");
  for (const [tab, selector] of [
    [page, "#chat"],
    [watcher, "#ticker"],
    [audience, "#stories"],
  ]) {
    await waitForText(tab, selector, HTML_INJECTION);
    assert.equal(await tab.locator("img").count(), 0);
  }
  await server.stop();
  await waitForText(page, "#notice", "The match is over");
});

test("the keys work after the list of channels has been used, and after Escape has left the chat", async () => {
  const page = await play((await serve(`serve -q --speed 2 ${NO_OTHERS}`)).url, "ada");
  await page.focus("#channel");
  await walk(page);
  await page.keyboard.press("Enter");
  await page.keyboard.type("was");
  await page.keyboard.press("Escape");
  await page.keyboard.press("KeyX");
  await waitForText(page, "#chat", "Hold position");
  assert.equal(await page.inputValue("#line"), "was");
});

test("a person is invited, accepts with a click, and is shown their team", async () => {
  const escort = "--set agents.red.count=1 --set agents.red.offers=[escort] --set agents.red.weights.defend=0";
  const server = await serve(`serve -q --set agents.blue.count=0 ${escort}`);
  const page = await play(server.url, "ada", { offers: "runner" });
  await waitForText(page, "#team", "Invitation: raid (blue) as runner");
  await page.click("[data-reply=accept]");
  await waitForText(page, "#team", /Your team:.*with red-1 as escort/);
});

test("a seat is kept over a reload and over a connection that dies silently, and is given up by leaving", async () => {
  const server = await serve(`serve -q ${NO_OTHERS} --out kept`);
  const link = await unreliableLink(server);
  const page = await play(link.url, "ada", { side: "blue" });
  await walk(page);
  await page.reload();
  await page.waitForSelector("body[data-side=blue]");
  link.drop();
  await waitForText(page, "#notice", "The connection is lost");
  link.restore();
  await page.waitForSelector("#notice", { state: "hidden" });
  await walk(page);

  const stranger = await visit(`${server.url}/play`, SMALL);
  await stranger.fill("#name", "ada");
  await stranger.click("#join button");
  await waitForText(stranger, "#refusal", "is taken");
  const changes = () => records("kept", "agents").map(({ change }) => change);
  assert.deepEqual(changes(), ["joined"]);
  await page.click("#leave");
  await until(() => changes().includes("left"));
  await stranger.click("#join button");
  await stranger.waitForSelector("body[data-side=red]");
});

test("a person sees their shots, is told of chat that the dead cannot say, leads by name, and is in the report", async () => {
  writeFileSync(join(folder, "range.map"), "##########\n#Rr....bB#\n##########");
  const game = "--set world.game=deathmatch --set world.rules.free_for_all=true --set world.bodies.respawn=60s";
  const range = "--set world.map=range.map --set world.bodies.solid=false";
  const server = await serve(`serve -q --speed 2 ${range} ${game} ${NO_OTHERS} --out duel`);
  const ada = await play(server.url, "ada");
  const bob = await play(server.url, "bob", { side: "blue" });
  // They appear anywhere, facing the longer end of the corridor. So the one who is further from its middle faces the other.
  const offCentre = async (page) => (await until(async () => (await placeOf(page))[0])) - 5;
  const [adaX, bobX] = [await offCentre(ada), await offCentre(bob)];
  if (adaX === bobX) await walk(bob);
  const [shooter, victim, name] = Math.abs(adaX) >= Math.abs(bobX) ? [ada, bob, "ada"] : [bob, ada, "bob"];
  const isTracerDrawn = () => {
    const canvas = document.getElementById("labels");
    return canvas.getContext("2d").getImageData(0.612 * canvas.width, canvas.height - 2, 1, 1).data[3] > 0;
  };
  assert.equal(await shooter.evaluate(isTracerDrawn), false);
  const isHitMarked = () => document.body.dataset.struck === "true";
  const seen = [shooter.waitForFunction(isTracerDrawn), shooter.waitForFunction(isHitMarked)];
  await shooter.keyboard.down("KeyF");
  await Promise.all(seen);
  await waitForText(victim, "#vitals", "You are down");
  await victim.keyboard.press("Enter");
  await victim.fill("#line", "good shot");
  await victim.keyboard.press("Enter");
  await waitForText(victim, "#chat", "Not sent, since you cannot speak while you are down: good shot");
  await waitForText(await visit(`${server.url}/audience`), "#score", `${name} leads with 1`);
  await server.stop();
  const report = await visit(pathToFileURL(join(folder, "duel/report.html")).href);
  assert.deepEqual(
    (await report.locator("tr", { hasText: name }).first().locator("td").allTextContents()).slice(0, 4),
    [name, "1", "1", "0"],
  );
});
