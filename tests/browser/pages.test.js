// The pages, in a real browser.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, before, test } from "node:test";
import { fileURLToPath } from "node:url";
import { folder, launch, open, run, start, tickOf, until } from "./support.js";

const HTML_INJECTION = "<img src=x onerror=alert(1)> & <b>bold</b>";
let browser, recorded, replay;
const pages = [];

before(async () => {
  browser = await launch();
  recorded = run(
    "run -q --set world.duration=6m --set agents.editor.verification=at-once --set agents.reporters.count=2 --out recorded",
  );
  replay = await start("replay recorded");
});
afterEach(async () => {
  for (const page of pages.splice(0)) {
    await page.close();
    assert.deepEqual(page.faults, []);
  }
});
after(() => Promise.all([browser.close(), replay.stop()]));

async function visit(url, viewport) {
  pages.push(await open(browser, url, viewport));
  return pages.at(-1);
}

/** Only the map is shown, since drawing in 3D without a graphics card is slow. */
async function watch(server) {
  const page = await visit(server.url);
  await page.check("[name=view][value=map]");
  await page.waitForSelector("body[data-view=map] #clock[data-tick]");
  return page;
}

async function seek(page, tick) {
  // A step always pauses, where the pause button would restart a replay that has just ended.
  await page.click("#step");
  await page.fill("#seek", String(tick));
  await until(async () => (await tickOf(page)) === tick);
}

const waitForText = (page, selector, text) => page.locator(selector).filter({ hasText: text }).first().waitFor();
const screenshot = (page, id) => page.locator(id).screenshot();

test("a live run is watched, paused, stepped and sped up, and ends as it would have unwatched", async () => {
  const server = await start("serve -q --paused --set world.duration=1m --out watched");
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
  await late.check("[value=agent]");
  await late.selectOption("#agent-name", "red-1");
  await late.waitForSelector("#doing");
  assert.notDeepEqual(await screenshot(page, "#map"), first);
  await page.selectOption("#speed", "64");
  await page.click("#pause");
  await waitForText(page, "#notice", "The run has ended");
  assert.equal(await server.ended, 0);
  const summary = JSON.parse(readFileSync(join(folder, "watched/run.json")));
  assert.deepEqual([summary.digest, summary.reproducible], [run("run -q --set world.duration=1m").digest, true]);
});

test("a replay seeks both ways, and at its end the page's figures are the run's", async () => {
  const page = await watch(replay);
  const { metrics } = recorded;
  await seek(page, 300);
  const early = await screenshot(page, "#map");
  await seek(page, 3600);
  await waitForText(page, "#figures b", new RegExp(`^${metrics["events.key"]}$`));
  const shares = ["reports", "stories"].map((name) => `${Math.round(100 * metrics[`coverage.${name}`])}%`);
  assert.deepEqual((await page.locator("#figures b").allTextContents()).slice(1), [
    ...shares,
    String(metrics["false.stories"]),
  ]);
  assert.equal(await page.textContent("#score"), `red ${metrics["score.red"]}blue ${metrics["score.blue"]}`);
  assert.equal(await page.locator("#marks line").count(), metrics["events.key"]);
  assert.equal(
    await page.locator("#truth td.false:not(:empty)").count(),
    metrics["false.reports"] + metrics["false.stories"],
  );
  assert.ok((await page.locator("#truth td.missed").count()) > 0);
  const plain = await screenshot(page, "#map");
  await page.check("#show-missed");
  assert.notDeepEqual(await screenshot(page, "#map"), plain);
  await page.uncheck("#show-missed");
  await seek(page, 300);
  await until(async () => (await screenshot(page, "#map")).equals(early));
  await page.keyboard.press("Comma");
  await until(async () => (await tickOf(page)) === 299);
});

test("the page scores a town as the run does, where news lasts, crews share the credit and a reporter lies", async () => {
  const liar = "--set agents.reporters.lies=[1,0,0,0,0,0,0,0] --set agents.editor.verification=at-once";
  const { metrics } = run(`run town -q --set world.duration=8m ${liar} --out town`);
  assert.ok(metrics["false.stories"] > 0 && metrics["incidents.resolved"] > 0);
  const server = await start("replay town");
  const page = await watch(server);
  await seek(page, 4800);
  await waitForText(page, "#figures b", new RegExp(`^${metrics["events.key"]}$`));
  const shares = ["reports", "stories"].map((name) => `${Math.round(100 * metrics[`coverage.${name}`])}%`);
  assert.deepEqual((await page.locator("#figures b").allTextContents()).slice(1), [
    ...shares,
    String(metrics["false.stories"]),
  ]);
  assert.match(await page.locator(".legend").innerText(), /^●\sparticipant\s+◎\sreporter\s+┄\steam\s+●\smissed$/);
  await server.stop();
});

for (const game of ["ctf", "domination", "deathmatch", "incidents"]) {
  test(`five sides of ${game} have their scores and colours in the page and the report`, async () => {
    const society = fileURLToPath(new URL(`../samples/five-sides/${game}.toml`, import.meta.url));
    const { metrics } = run(`run ${society} -q --out five-${game}`);
    const sides = ["lions", "sharks", "owls", "bees", "ants"];
    const server = await start(`replay five-${game}`);
    const page = await watch(server);
    await seek(page, Number(await page.getAttribute("#seek", "max")));
    const shown = page.locator("#score > span");
    assert.deepEqual(
      (await shown.allTextContents()).slice(0, sides.length),
      sides.map((side) => `${side} ${metrics[`score.${side}`]}`),
    );
    const colours = await shown.evaluateAll((spans) => spans.map((span) => span.style.color).filter(Boolean));
    assert.equal(new Set(colours).size, sides.length);
    assert.equal(colours[0], "rgb(218, 165, 32)");
    await server.stop();

    const report = readFileSync(join(folder, `five-${game}`, "report.html"), "utf8");
    const headline = sides.map((side) => report.match(new RegExp(`color:(#\\w+)">${side}\u00a0(\\d+)`, "i")));
    assert.deepEqual(
      headline.map((match) => Number(match[2])),
      sides.map((side) => metrics[`score.${side}`]),
    );
    assert.equal(new Set(headline.map((match) => match[1])).size, sides.length);
  });
}

test("an agent, the mediator and the messages can be inspected", async () => {
  const page = await watch(replay);
  await seek(page, 50);
  await page.check("[value=agent]");
  await page.selectOption("#agent-name", "red-1");
  await waitForText(page, "#agent tr.chosen", /attack|defend|escort|collect/);
  await waitForText(page, "#agent tr", /blue-flag.*home.*home/);
  await page.selectOption("#agent-name", "reporters-1");
  await waitForText(page, "#doing", /watch (red|blue)-base, as assigned/);
  await seek(page, 2000);
  await page.check("[value=mediator]");
  await waitForText(page, ".candidate", /(red|blue)-\d · (guard|runner).*\d+%/);
  await page.waitForSelector("#mediator .spark");
  await page.check("[value=messages]");
  await page.selectOption("#mail-kind", "report");
  await page.selectOption("#mail-agent", "reporters-2");
  await until(
    async () => (await page.locator("#diagram text[transform]").allTextContents()).join() === "editor,reporters-2",
  );
  await page.locator("#diagram g[data-kind=report] rect").last().click({ force: true });
  await waitForText(page, "#mail-body pre", '"kind": "flag-');
});

test("a click on a body chooses it", async () => {
  writeFileSync(join(folder, "cell.map"), "#######\n#..r..#\n#R...B#\n#######");
  run(
    "run -q --set world.map=cell.map --set world.duration=1s --set agents.red.count=1 --set agents.blue.count=0 --set agents.reporters.count=0 --out cell",
  );
  const server = await start("replay cell");
  const page = await watch(server);
  await seek(page, 0);
  const { width, height } = await page.locator("#map").boundingBox();
  await page.click("#map", { position: { x: width / 2, y: height / 2 - 0.49 * Math.min(width / 7, height / 4) } });
  await waitForText(page, "#agent-details", "participant · red");
  await server.stop();
});

test("the 3D view cuts to the top story, follows an agent, and can be flown", async () => {
  const page = await visit(replay.url, { width: 940, height: 520 });
  const story = JSON.parse(
    readFileSync(join(folder, "recorded/stories.jsonl"), "utf8")
      .split("\n")
      .find((line) => /flag-capture.*"player":"/.test(line)),
  );
  await page.check("[name=view][value=world]");
  await seek(page, Math.round(story.time * 10) + 2);
  await waitForText(page, "#caption", story.player);
  const seen = [await screenshot(page, "#world")];
  await page.check("[value=agent]");
  await page.selectOption("#agent-name", "reporters-1");
  await page.selectOption("#camera", "follow");
  await waitForText(page, "#caption", "reporters-1");
  seen.push(await screenshot(page, "#world"));
  await page.hover("#labels");
  await page.mouse.wheel(0, -400);
  await waitForText(page, "#caption", "Drag to look");
  seen.push(await screenshot(page, "#world"));
  assert.ok(
    seen.every((image) => image.length > 15000),
    "a view with nothing in it packs into less",
  );
});

test("the news is read aloud only when that is asked for", async () => {
  const page = await watch(replay);
  await page.evaluate(() => (speechSynthesis.speak = ({ text }) => (window.spoken ??= []).push(text)));
  await page.selectOption("#speed", "16");
  await waitForText(page, "#ticker", "flag");
  assert.equal(await page.evaluate(() => window.spoken), undefined);
  await page.check("#aloud");
  await page.selectOption("#speed", "4");
  await page.waitForFunction(() => window.spoken?.length > 0);
});

test("a person joins, moves, gives an order that is heeded, and chats in plain text", async () => {
  const server = await start(
    "serve -q --speed 2 --set agents.blue.count=0 --set agents.red.weights.attack=0 --set world.bodies.earshot=500 --set agents.editor.wants=[quote]",
  );
  const page = await visit(`${server.url}/play`, { width: 700, height: 420 });
  const watcher = await watch(server);
  const audience = await visit(`${server.url}/audience`);
  await page.fill("#name", "red-1");
  await page.click("#join button");
  await waitForText(page, "#refusal", "is taken");
  await page.fill("#name", "ada");
  await page.click("#join button");
  const place = async () => (await page.getAttribute("body", "data-place"))?.split(" ").map(Number);
  const [x, y] = await until(place);
  await page.keyboard.down("KeyW");
  await until(async () => Math.hypot((await place())[0] - x, (await place())[1] - y) > 2);
  await page.keyboard.up("KeyW");
  await page.keyboard.press("KeyC");
  await waitForText(page, "#chat", "I have your back");
  await watcher.check("[value=agent]");
  await watcher.selectOption("#agent-name", "red-1");
  await waitForText(watcher, "#doing", "heeding ada: cover me");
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

test("a person is invited, accepts, and is shown their team", async () => {
  const escort = "--set agents.red.count=1 --set agents.red.offers=[escort] --set agents.red.weights.defend=0";
  const server = await start(`serve -q --speed 2 --set agents.blue.count=0 ${escort}`);
  const page = await visit(`${server.url}/play`, { width: 700, height: 420 });
  await page.fill("#name", "ada");
  await page.selectOption("#offers", "runner");
  await page.click("#join button");
  await until(async () => {
    const notice = await page.textContent("#team");
    if (notice?.startsWith("Invitation: raid (blue) as runner")) await page.keyboard.press("KeyY");
    return notice?.startsWith("Your team:");
  });
  await waitForText(page, "#team", "with red-1 as escort");
  await server.stop();
});

test("the audience's page filters by interest, and no page overflows a phone", async () => {
  const phone = { width: 360, height: 700 };
  const page = await visit(`${replay.url}/audience`, phone);
  await until(async () => (await page.locator("#stories time").count()) === recorded.metrics.stories);
  await page.selectOption("#kind", "flag-capture");
  await until(async () => (await page.locator("#stories li").count()) === recorded.metrics["events.flag-capture"]);
  await page.selectOption("#kind", "");
  await page.selectOption("#who", "red-1");
  await until(async () =>
    (await page.locator("#stories li").allTextContents()).every((text) => text.includes("red-1")),
  );
  const main = await visit(replay.url, phone);
  await seek(main, 2000);
  for (const panel of ["newsroom", "agent", "mediator", "messages"]) {
    await main.check(`[value=${panel}]`);
    await main.waitForSelector(`#${panel}`);
    for (const tab of [page, main])
      assert.ok(await tab.evaluate(() => document.documentElement.scrollWidth <= innerWidth), panel);
  }
});

test("a page finds its server again by itself, and a player gets its seat back", async () => {
  const first = await start("serve -q --seed 1");
  const page = await watch(first);
  const player = await visit(`${first.url}/play`, { width: 500, height: 400 });
  await player.fill("#name", "ada");
  await player.click("#join button");
  await player.waitForSelector("body[data-place]");
  await first.stop("SIGKILL");
  await waitForText(page, "#notice", "Trying again");
  const second = await start("serve -q --seed 2", first.port);
  await waitForText(page, "#title", "seed 2");
  await page.waitForSelector("#notice", { state: "hidden" });
  await page.check("[value=agent]");
  await page.waitForSelector("#agent-name option[value=ada]", { state: "attached" });
  await second.stop();
});

test("a truncated replay plays as far as it goes, and says so", async () => {
  const whole = readFileSync(join(folder, "recorded/replay.jsonl.gz"));
  mkdirSync(join(folder, "torn"));
  writeFileSync(join(folder, "torn/replay.jsonl.gz"), whole.subarray(0, whole.length / 2));
  const server = await start("replay torn");
  const page = await watch(server);
  await waitForText(page, "#notice", "cut off");
  const last = Number(await page.getAttribute("#seek", "max"));
  assert.ok(last > 1200 && last < 2400, String(last));
  await seek(page, last);
  await server.stop();
  assert.match(server.errors(), /cut off/);
});

test("every game and space can be watched", async () => {
  const sets = ["bomb", "domination", "king-of-the-hill", "deathmatch --set world.rules.free_for_all=true"].map(
    (game) => `newsroom --set world.game=${game}`,
  );
  for (const [number, society] of [...sets, "sports"].entries()) {
    run(`run ${society} -q --set world.duration=40s --out game-${number}`);
    const server = await start(`replay game-${number}`);
    const page = await visit(server.url, { width: 940, height: 520 });
    await seek(page, 390);
    for (const panel of ["agent", "mediator", "messages", "newsroom"]) {
      await page.check(`[value=${panel}]`);
      await page.waitForSelector(`#${panel}`);
    }
    await pages.pop().close();
    assert.deepEqual(page.faults, [], society);
    await server.stop();
  }
});

test("a stored replay of format 1 opens whole", async () => {
  const server = await start(`replay ${fileURLToPath(new URL("samples/format-1.jsonl.gz", import.meta.url))}`);
  const page = await watch(server);
  await seek(page, 400);
  await waitForText(page, "#truth", /blue flag takeby red-1✓ ×\d✓/);
  await page.check("[value=agent]");
  await page.selectOption("#agent-name", "red-1");
  await waitForText(page, "#doing", "delivering");
  await page.check("[value=mediator]");
  await waitForText(page, ".candidate", "guard");
  assert.equal(await page.isHidden("#notice"), true);
  await server.stop();
});
