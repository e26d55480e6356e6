// Every society on the main page: its figures are the run's, and it is drawn from its own rulebook.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { folder, records, run, until } from "./support.js";
import {
  PHONE,
  WIDE,
  checkFigures,
  chooseFilter,
  percent,
  screenshot,
  search,
  seek,
  selectAgent,
  serve,
  showPanel,
  visibleValues,
  visit,
  waitForRows,
  waitForText,
  watch,
} from "./visits.js";

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const END = "t=99999";
const legend = (page) => page.locator("#legend li").allTextContents();
/** The words that are written on a canvas in the next frames. */
const wordsDrawn = (page) =>
  page.evaluate(async () => {
    const words = new Set();
    const { fillText } = CanvasRenderingContext2D.prototype;
    CanvasRenderingContext2D.prototype.fillText = function (text, ...rest) {
      words.add(text);
      fillText.call(this, text, ...rest);
    };
    for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
    CanvasRenderingContext2D.prototype.fillText = fillText;
    return [...words];
  });

const PANELS = {
  bazaar: ["teams", "mediator", "agents", "messages"],
  sports: ["teams", "mediator", "agents", "messages"],
  tomb: ["newsroom", "agents"],
  town: ["now", "newsroom", "teams", "mediator", "agents", "messages"],
};

for (const society of readdirSync(path("../../platform/assets/societies")).map((file) => file.replace(".toml", ""))) {
  test(`at the end of ${society}, the page's figures, teams and beliefs are those of the records`, async () => {
    const { metrics, agents } = run(`run ${society} -q --set world.duration=3m --out ${society}`);
    const page = await watch(await serve(`replay ${society}`), END);
    const panels = await visibleValues(page, "panel");
    if (society in PANELS) assert.deepEqual(panels, PANELS[society]);
    assert.ok((await checkFigures(page, metrics)) > 0);
    for (const score of await page.locator("#score > span:has(b)").allTextContents()) {
      const [side, points] = score.split(" ");
      assert.equal(Number(points), metrics[`score.${side === "score" ? "red" : side}`]);
    }
    await showPanel(page, "agents");
    await waitForRows(page, agents.length);

    if (metrics.reports > 0) {
      await showPanel(page, "newsroom", "false");
      await waitForRows(page, metrics["false.reports"] + metrics["false.stories"]);
      await chooseFilter(page, "stories");
      await waitForRows(page, metrics.stories);
    }
    assert.equal(
      panels.includes("teams"),
      agents.some(({ offers }) => offers.includes("mediator")),
    );
    if (!panels.includes("teams")) return;
    const teams = records(society, "teams");
    for (const outcome of ["succeeded", "failed"]) {
      await showPanel(page, "teams", outcome);
      await waitForRows(page, teams.filter((team) => team.outcome === outcome).length);
    }
    const { agent: mediator, body: rating } = records(society, "ratings").at(-1);
    await showPanel(page, "mediator");
    if (await page.isVisible("#filter")) await chooseFilter(page, mediator);
    await search(page, `${rating.provider} ${rating.role}`);
    await waitForRows(page, 1);
    const rates = await page.locator(".row .rate").allTextContents();
    assert.deepEqual(rates, [percent(rating.reliability), percent(rating.quality)]);
  });
}

test("a town has its services, its incidents with their needs and time, and the editor's belief beside the truth", async () => {
  const liar = "--set agents.reporters.lies=[1,0,0,0,0,0,0,0] --set agents.editor.verification=at-once";
  const { metrics } = run(`run town -q --set world.duration=8m ${liar} --out liar`);
  assert.ok(metrics["false.stories"] > 0 && metrics["incidents.resolved"] > 0);
  const server = await serve("replay liar");
  const fire = records("liar", "events").find(({ kind }) => kind === "fire");
  const page = await watch(server, `t=${fire.time}`, { width: 1440, height: 900 });
  const keys = await legend(page);
  for (const key of ["pumps: water", "ladders: height", "reporter", "team's route"]) assert.ok(keys.includes(key), key);
  const left = Math.ceil(fire.data.until - fire.time);
  const countdown = `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`;
  await waitForText(page, ".row", new RegExp(`fire at .*${countdown} left · needs height, waternothing`));
  assert.ok((await wordsDrawn(page)).includes(`fire ${countdown}`));

  const { time: toldAt } = records("liar", "stories").find(
    ({ kind, subject }) => kind === "fire" && subject === fire.subject,
  );
  await seek(page, Math.round(10 * toldAt) + 50);
  await waitForText(page, ".row", /fire at .*sent: .*pumps-\d.*fire/);
  const withRoutes = await screenshot(page, "#map");
  await page.uncheck("#show-teams");
  await until(async () => !(await screenshot(page, "#map")).equals(withRoutes));

  await showPanel(page, "newsroom", "false");
  await page
    .locator(".row", { hasText: /^\d\d:\d\d(fire|crash|affray) at .*story by editor/ })
    .first()
    .click();
  await waitForText(page, "#details", "The claim is false");
  await waitForText(page, "#details", /reporters-1: \w+ false/);
  await showPanel(page, "now");
  await waitForText(page, ".row", /^nothing at .*(fire|crash|affray)/);
  assert.ok((await wordsDrawn(page)).some((words) => /^(fire|crash|affray)\?$/.test(words)));

  await seek(page, 4800);
  assert.equal(await checkFigures(page, metrics), 10);
});

test("a user's game in Rhai has its own groups, objects and states, and its breakdowns can be followed", async () => {
  run(`run ${path("../../platform/examples/roadside/society.toml")} -q --set world.duration=2m --out roadside`);
  const events = records("roadside", "events");
  const mended = events.find(({ kind }) => kind === "mended");
  const page = await watch(await serve("replay roadside"), `t=${mended.time - 1}`);
  const keys = await legend(page);
  for (const key of ["mechanics: repairs", "wardens: traffic control", "junction", "blocked"])
    assert.ok(keys.includes(key), key);
  const name = mended.subject.replace("-", " ");
  assert.ok((await wordsDrawn(page)).includes(`${name}: blocked`));
  await page.locator(".row", { hasText: `${name} breakdown` }).click();
  await waitForText(page, "#details", `${name} mended, by ${mended.players.join(", ")}`);
  await waitForText(page, "#ending", /Outcome\s*succeeded/);
});

test("a green body that is no reporter is drawn as its own group", async () => {
  run(`run ${path("../../platform/examples/gossip/script.toml")} -q --set world.duration=5s --out gossip`);
  const page = await watch(await serve("replay gossip"), END);
  assert.ok((await legend(page)).includes("crowd"));
  assert.ok(!(await legend(page)).includes("reporter"));
});

test("an adventure has its places, its things and its deeds", async () => {
  run("run tomb -q --out adventure");
  const page = await watch(await serve("replay adventure"), "t=0.2", WIDE);
  const words = await wordsDrawn(page);
  for (const word of ["queen's chamber", "sunken steps", "pip", "bronze heron", "north, shut"])
    assert.ok(words.includes(word), word);
  await page.locator(".row", { hasText: "pull chain" }).click();
  await waitForText(page, "#ticker", "Up it comes, shrieking");
  assert.ok((await wordsDrawn(page)).includes("chain: raised"));
});

test("a society without bodies opens on its agents, and shows what its team delivered", async () => {
  run("run sports -q --out question");
  const page = await visit(`${(await serve("replay question")).url}/#${END}`);
  await waitForText(page, "#ticker", "best-city: Melbourne");
  assert.deepEqual(await visibleValues(page, "view"), ["society"]);
  assert.ok((await wordsDrawn(page)).includes("as soccer source"));
  await page.click(".row");
  await waitForText(page, "#ending", /best city\s*Melbourne/);
});

for (const game of ["ctf", "domination", "deathmatch", "incidents"]) {
  test(`five sides of ${game} have their scores and colours in the page and the report`, async () => {
    const { metrics } = run(`run ${path(`../samples/five-sides/${game}.toml`)} -q --out five-${game}`);
    const sides = ["lions", "sharks", "owls", "bees", "ants"];
    const page = await watch(await serve(`replay five-${game}`), END);
    const shown = page.locator("#score > span");
    assert.deepEqual(
      (await shown.allTextContents()).slice(0, sides.length),
      sides.map((side) => `${side} ${metrics[`score.${side}`]}`),
    );
    const colours = await shown.evaluateAll((spans) => spans.map((span) => span.style.color).filter(Boolean));
    assert.equal(new Set(colours).size, sides.length);
    assert.equal(colours[0], "rgb(218, 165, 32)");

    const report = readFileSync(join(folder, `five-${game}`, "report.html"), "utf8");
    const headline = sides.map((side) => report.match(new RegExp(`color:(#\\w+)">${side}\u00a0(\\d+)`, "i")));
    assert.deepEqual(
      headline.map((match) => Number(match[2])),
      sides.map((side) => metrics[`score.${side}`]),
    );
    assert.equal(new Set(headline.map((match) => match[1])).size, sides.length);
  });
}

test("every arena game can be watched in every view, and no panel overflows a phone", async () => {
  const games = ["bomb", "domination", "king-of-the-hill", "deathmatch --set world.rules.free_for_all=true"];
  for (const [number, game] of games.entries()) {
    run(`run --set world.game=${game} -q --set world.duration=40s --out game-${number}`);
    const page = await watch(await serve(`replay game-${number}`), "t=39&select=agent:red-1", PHONE);
    for (const group of ["panel", "view"]) {
      for (const value of await visibleValues(page, group)) {
        await page.check(`[name=${group}][value=${value}]`);
        await page.waitForSelector(`body[data-${group}=${value}]`);
        assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), value);
      }
    }
  }
});

test("a stored replay of format 1 opens whole, and in its run's folder has the teams' outcomes too", async () => {
  const page = await watch(await serve(`replay ${path("samples/format-1.jsonl.gz")}`), "t=40");
  await waitForText(page, ".row", /blue flag takeby red-1✓ ×\d✓/);
  await selectAgent(page, "red-1");
  await waitForText(page, "#doing", "delivering");
  await showPanel(page, "teams", "formed");
  await page.locator(".row", { hasText: "defence" }).first().click();
  await waitForText(page, "#asked", "guard");
  await waitForText(page, "#ending", /Outcome\s*not recorded/);
  assert.equal(await page.isHidden("#notice"), true);

  const stored = path("../samples/format-1/run");
  const { metrics } = JSON.parse(readFileSync(join(stored, "run.json")));
  assert.ok(metrics["teams.formed"] > 0);
  assert.equal(await checkFigures(await watch(await serve(`replay ${stored}`), END), metrics), 7);
});
