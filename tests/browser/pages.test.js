// The main page on a replay: its lists, details, links, and what it can save.

import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { folder, records, run, tickOf, until } from "./support.js";
import {
  HTML_INJECTION,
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
  visit,
  waitForRows,
  waitForText,
  watch,
} from "./visits.js";

let recorded;

before(() => {
  recorded = run(
    "run -q --set world.duration=6m --set agents.editor.verification=at-once --set agents.reporters.count=2 --out recorded",
  );
});

const tickAt = ({ time }) => Math.round(10 * time);
const selectedRow = (page) => page.getAttribute(".row[aria-selected=true]", "data-select");

async function download(page, button) {
  const [file] = await Promise.all([page.waitForEvent("download"), page.click(button)]);
  const path = join(folder, file.suggestedFilename());
  await file.saveAs(path);
  return path;
}

test("a replay seeks both ways, and its figures grow to the run's", async () => {
  const page = await watch(await serve("replay recorded"), "t=30");
  const { metrics } = recorded;
  const early = await screenshot(page, "#map");
  assert.ok(Number(await page.textContent("[data-metric='events.key']")) < metrics["events.key"]);
  await seek(page, 3600);
  await waitForRows(page, metrics["events.key"] + metrics["false.reports"] + metrics["false.stories"]);
  assert.equal(await checkFigures(page, metrics), 7);
  const plain = await screenshot(page, "#map");
  await page.check("#show-missed");
  await until(async () => !(await screenshot(page, "#map")).equals(plain));
  await page.uncheck("#show-missed");
  await seek(page, 300);
  await until(async () => (await screenshot(page, "#map")).equals(early));
});

test("the keys work after a list has been used, and Escape closes the details", async () => {
  const page = await watch(await serve("replay recorded"), "t=30&select=agent:red-1");
  await page.focus("#speed");
  await page.selectOption("#speed", "0.25");
  await page.keyboard.press("Period");
  await until(async () => (await tickOf(page)) === 301);
  await page.keyboard.press("Comma");
  await until(async () => (await tickOf(page)) === 300);
  await page.keyboard.press("KeyK");
  await waitForText(page, "#pause", "Pause");
  await page.keyboard.press("Escape");
  await page.waitForSelector("#details", { state: "hidden" });
});

test("a click on a row or a mark pauses at its event and marks it, and a double click does no more", async () => {
  const page = await watch(await serve("replay recorded"), "t=300", WIDE);
  const events = records("recorded", "events");
  const tickOfId = (id) => tickAt(events[Number(id.split(":")[1])]);
  const row = page.locator(".row[data-select^=event]:not(.later)").nth(6);
  const id = await row.getAttribute("data-select");
  await page.click("#pause");
  await row.hover();
  const box = await page.locator(`.row[data-select="${id}"]`).boundingBox();
  await page.mouse.dblclick(box.x + 100, box.y + 20, { delay: 150 });
  await waitForText(page, "#pause", "Play");
  assert.deepEqual([await selectedRow(page), await tickOf(page)], [id, tickOfId(id)]);
  assert.deepEqual(await page.locator(`.row[data-select="${id}"]`).boundingBox(), box);
  assert.equal(await page.locator("#marks .selected").count(), 1);

  const mark = await page.locator("#marks line").first().boundingBox();
  await page.mouse.click(mark.x + mark.width / 2, mark.y + mark.height - 2);
  const first = events.findIndex(({ kind }) => kind.startsWith("flag"));
  await until(async () => (await tickOf(page)) === tickAt(events[first]));
  await page.waitForSelector(`.row[aria-selected=true][data-select="event:${first}"]`);
});

test("the keyboard reaches the first and the last of thousands of rows, and lists can be filtered", async () => {
  const page = await watch(await serve("replay recorded"), "t=100&panel=messages&filter=*");
  const count = Number(await page.getAttribute(".row", "aria-setsize"));
  assert.ok(count > 2000);
  await page.focus("#search");
  await page.keyboard.press("Tab");
  for (const [keys, position] of [
    [["End"], count],
    [["Home", "ArrowDown"], 2],
  ]) {
    for (const key of [...keys, "Enter"]) await page.keyboard.press(key);
    await page.waitForSelector(`.row[aria-selected=true][aria-posinset="${position}"]`);
  }
  await chooseFilter(page, "report");
  await search(page, "reporters-2");
  await waitForRows(page, records("recorded", "reports").filter(({ source }) => source === "reporters-2").length);
  await page.click(".row");
  await waitForText(page, "#details pre", '"kind": "flag-');

  const storyVerdicts = async () => (await page.locator(".row .verdict:last-child").allTextContents()).join();
  await showPanel(page, "newsroom");
  assert.match(await storyVerdicts(), /✓/);
  await chooseFilter(page, "missed");
  assert.match(await storyVerdicts(), /missed/);
  assert.doesNotMatch(await storyVerdicts(), /✓/);
});

test("an incident is followed from its outbreak to its end, and its story and team lead to the same chain", async () => {
  run("run town -q --set world.duration=3m --out town");
  const team = records("town", "teams").find(({ outcome, terms }) => outcome === "succeeded" && terms.replaced);
  const { subject } = team;
  const outbreak = records("town", "events").findIndex((event) => event.subject === subject);
  const story = records("town", "stories").find((story) => story.subject === subject);
  const server = await serve("replay town");
  for (const id of [`event:${outbreak}`, `story:editor:${story.id}`, `team:mediator:${team.team}`]) {
    const page = await watch(server, `t=0&select=${id}`, WIDE);
    const part = (heading) => page.locator("#details section", { hasText: heading }).innerText();
    assert.match(
      await part("What happened"),
      new RegExp(`${team.request} resolved at .*by .*${team.terms.members[0].agent}`),
    );
    const seen = await part("Who saw it");
    for (const report of records("town", "reports"))
      if (report.subject === subject) assert.ok(seen.includes(report.source));
    assert.match(await part("What was published"), /needs/);
    const [reason] = team.reasons;
    assert.ok((await part("Why these were chosen")).includes(`${Math.round(reason.metres)} m`));
    const asked = await part("Who was asked");
    assert.match(asked, new RegExp(`${team.terms.replaced[0].agent}\\s[^]*was replaced`));
    assert.match(asked, /came at \d\d:\d\d/);
    assert.match(await part("How it ended"), /Outcome\s+succeeded/);
    await page.locator("#details section", { hasText: "What was published" }).locator(".time").first().click();
    await until(async () => (await tickOf(page)) === tickAt(story));
  }
});

test("a team has its outcome and the mediator's belief, each labelled, and its chosen candidate whatever its rank", async () => {
  run(
    "run -q --seed 7 --set world.game=bomb --set agents.mediator.evidence=press --set agents.reporters.count=1 --out bomb",
  );
  const teams = records("bomb", "teams");
  const server = await serve("replay bomb");
  const open = (team, time) => watch(server, `t=${time}&panel=teams&select=team:mediator:${team.team}`);

  const isJudged = (outcome) => ["succeeded", "failed"].includes(outcome);
  const misjudged = teams.filter(
    ({ outcome, believed }) => isJudged(outcome) && isJudged(believed) && outcome !== believed,
  );
  const page = await open(misjudged[0], misjudged[0].ended);
  const { outcome, believed } = misjudged[0];
  assert.match(
    await page.innerText("#ending"),
    new RegExp(`Outcome\\s+${outcome}[^]*The mediator believes\\s+${believed}`),
  );
  await chooseFilter(page, "misjudged");
  await waitForRows(page, misjudged.length);

  const rankOf = ({ candidates, chosen }) => candidates.findIndex(({ expression }) => expression === chosen);
  run("run -q --set world.duration=20s --out explorer");
  const [unlikely] = records("explorer", "teams").toSorted((a, b) => rankOf(b) - rankOf(a));
  assert.ok(rankOf(unlikely) >= 2);
  const other = await watch(await serve("replay explorer"), `t=${unlikely.time}&select=team:mediator:${unlikely.team}`);
  assert.equal(await other.locator(".candidate").count(), unlikely.candidates.length);
  assert.equal(await other.getAttribute(".candidate.chosen svg", "aria-label"), unlikely.chosen);
  assert.match(await other.innerText("#why"), /took the (third|fourth|fifth) of/);

  const unfinished = records("recorded", "teams").find(({ outcome, terms }) => outcome === "unfinished" && terms);
  const ended = await watch(
    await serve("replay recorded"),
    `t=360&panel=teams&select=team:mediator:${unfinished.team}`,
  );
  assert.match(await ended.innerText("#ending"), /unfinished: the run ended first/);
  assert.doesNotMatch(await ended.innerText("#list"), /at work/);
});

test("what a new round has reset is no longer open, and its account ends with its round", async () => {
  run("run -q --set world.game=bomb --set world.map=warren --set world.duration=4m --out rounds");
  const events = records("rounds", "events");
  const roundOf = ({ time }) => events.filter((event) => event.kind === "round-win" && event.time < time).length;
  const server = await serve("replay rounds");
  let openCount = 0;
  // The last kill of a round is long after the round began.
  for (const win of events.filter(({ kind }) => kind === "round-win")) {
    const kill = events.findLast(({ kind, time }) => kind === "kill" && time <= win.time);
    const page = await watch(server, `t=${kill.time}&panel=now`);
    await waitForText(page, "#list-note", /row|Nothing/);
    for (const row of await page.locator('.row[data-select^="event:"]').all()) {
      const event = events[(await row.getAttribute("data-select")).split(":")[1]];
      assert.equal(roundOf(event), roundOf(kill));
      openCount++;
    }
  }
  assert.ok(openCount > 0);
  const index = events.findLastIndex(({ kind }) => kind === "bomb-drop");
  const isInRound = (event) => event.subject === "bomb" && roundOf(event) === roundOf(events[index]);
  const page = await watch(server, `t=0&select=event:${index}`);
  const steps = page.locator("#details section", { hasText: "What happened" }).locator(".time");
  assert.ok(roundOf(events[index]) > 0);
  assert.ok((await steps.count()) <= events.filter(isInRound).length);
});

test("a member who has been let go is no longer shown at work, and a team's number finds that team alone", async () => {
  run("run town -q --set world.duration=8m --set agents.reporters.count=3 --out slow-news");
  const server = await serve("replay slow-news");
  // The mediator keeps a team open while it waits for the story, though its members have moved on.
  const formed = records("slow-news", "teams").filter(({ terms }) => terms);
  const overlaps = formed.flatMap((first) =>
    formed.flatMap((next) => {
      const member = next.terms.members.find(({ agent }) => first.terms.members.some((own) => own.agent === agent));
      const time = (member?.from ?? next.terms.from) + 1;
      return member && first.terms.from < next.terms.from && time < first.ended ? [{ ...member, time }] : [];
    }),
  );
  assert.ok(overlaps.length > 0);
  for (const { agent, time } of overlaps.slice(0, 3)) {
    const page = await watch(server, `t=${time}&panel=teams&search=${agent}`);
    await waitForText(page, ".row", "at work");
    assert.equal(await page.locator(".row", { hasText: new RegExp(`at work: .*${agent}(?!\\d)`) }).count(), 1);
  }
  assert.ok(records("slow-news", "teams").some(({ team }) => team === 10));
  await waitForRows(await watch(server, "t=480&panel=teams&search=%231"), 1);
});

test("an incident's account has the false claims that were made about it", async () => {
  run("run town -q --set world.duration=5m --set agents.reporters.mistakes=0.5 --out muddled");
  const events = records("muddled", "events");
  const isMistakeAbout = (report, event) =>
    report.subject === event.subject &&
    report.time >= event.time &&
    report.time < event.time + 30 &&
    !report.kind.startsWith(event.kind);
  const reports = records("muddled", "reports");
  const index = events.findIndex((event) => event.data?.until && reports.some((one) => isMistakeAbout(one, event)));
  const page = await watch(await serve("replay muddled"), `t=0&select=event:${index}`);
  await waitForText(page, "#details section:has-text('Who saw it') .tag", "false");
});

test("a mediator that starts from experience is shown to believe what it learned there", async () => {
  run("run bazaar -q --set world.duration=300s --out taught");
  run("run bazaar -q --set world.duration=20s --set agents.mediator.experience=taught/experience.jsonl --out pupil");
  const [{ body: best }] = records("taught", "ratings").toSorted((a, b) => b.body.asked - a.body.asked);
  const page = await watch(await serve("replay pupil"), `t=0&panel=mediator&search=${best.provider}`);
  await waitForRows(page, 1);
  assert.deepEqual(await page.locator(".row .rate").allTextContents(), [
    percent(best.reliability),
    percent(best.quality),
  ]);
});

test("an agent's reason comes to the worth of its best option, and its messages are found however old", async () => {
  const page = await watch(await serve("replay recorded"), "t=0&select=agent:blue-1");
  let checked = 0;
  for (let tick = 2000; tick < 2800; tick += 40) {
    await page.fill("#seek", String(tick));
    await until(async () => (await tickOf(page)) === tick);
    const reason = (await page.textContent("#doing")).split(", for ")[1];
    if (!reason) continue;
    const [terms, bonus = "1"] = reason.replace(/^\(| as its present task$/g, "").split(") × ");
    const products = terms.split(" + ").map((term) => term.match(/[\d.]+/g).reduce((a, b) => a * b));
    const worth = Number(await page.textContent("#options tr:first-child.chosen .number"));
    assert.ok(Math.abs(bonus * products.reduce((a, b) => a + b) - worth) < 0.03, `${reason} is not ${worth}`);
    checked++;
  }
  assert.ok(checked > 5);
  await selectAgent(page, "reporters-1");
  await waitForText(page, "#doing", /as assigned/);

  run("run bazaar -q --set world.duration=2000s --out long");
  const [{ body: idlest }] = records("long", "ratings").toSorted((a, b) => a.body.asked - b.body.asked);
  const late = await watch(await serve("replay long"), `t=2000&select=agent:${idlest.provider}`);
  await waitForText(late, "#details li", "invite from mediator");
});

test("with --trace a replay has the body of every message", async () => {
  run("run bazaar -q --trace --set world.duration=10s --set agents.customer.every=1s --out traced");
  const deliveries = records("traced", "messages").filter(({ kind }) => kind === "deliver");
  assert.ok(deliveries.length > 10);
  const page = await watch(await serve("replay traced"), "t=10&panel=messages&filter=deliver");
  await waitForRows(page, deliveries.length);
  await page.locator(".row").last().click();
  assert.deepEqual(JSON.parse(await page.textContent("#details pre")), deliveries.at(-1).body);
});

test("a link has the moment, view, panel, filter and selection, and survives a reload and Back", async () => {
  const page = await watch(await serve("replay recorded"), "t=0");
  const state = async () => ({
    tick: await tickOf(page),
    ...(await page.evaluate(() => ({ ...document.body.dataset }))),
    filter: await page.inputValue("#filter"),
    details: await page.textContent("#details-title"),
    misses: await page.isChecked("#show-missed"),
    map: (await screenshot(page, "#map")).toString("base64"),
  });
  await page.check("#show-missed");
  await showPanel(page, "teams", "failed");
  await page.locator(".row", { hasText: "failed" }).nth(1).click();
  await page.click("#zoom-in");
  await until(() => /select=team.*at=|at=.*select=team/.test(page.url()));
  const link = page.url();
  const { map, ...first } = await state();
  await page.reload();
  await page.waitForSelector(".row[aria-selected=true]");
  const { map: reloadedMap, ...reloaded } = await state();
  assert.deepEqual([reloaded, page.url()], [first, link]);
  assert.ok(Math.abs(reloadedMap.length / map.length - 1) < 0.1);

  await showPanel(page, "newsroom");
  await page.locator(".row").first().click();
  await until(async () => (await tickOf(page)) !== first.tick);
  await page.goBack();
  await page.goBack();
  await page.waitForSelector("body[data-panel=teams] .row[aria-selected=true]");
  assert.deepEqual({ ...(await state()), map }, { ...first, map });

  await page.goto(link.replace(/#.*/, "#t=nonsense&view=x&panel=x&at=1,x&select=team:nobody:1"));
  await waitForText(page, "#details-title", "Not found");
});

test("a click on a body selects it", async () => {
  writeFileSync(join(folder, "cell.map"), "#######\n#..r..#\n#R...B#\n#######");
  run(
    "run -q --set world.map=cell.map --set world.duration=1s --set agents.red.count=1 --set agents.blue.count=0 --set agents.reporters.count=0 --out cell",
  );
  const page = await watch(await serve("replay cell"), "t=0");
  const { width, height } = await page.locator("#map").boundingBox();
  await page.click("#map", { position: { x: width / 2, y: height / 2 - 0.49 * Math.min(width / 7, height / 4) } });
  await waitForText(page, "#details", /participant.*side red/);
});

test("the 3D view cuts to the top story, follows an agent, and can be flown", async () => {
  const story = records("recorded", "stories").find(({ kind, player }) => kind === "flag-capture" && player);
  const { url } = await serve("replay recorded");
  const page = await visit(`${url}/#view=world&t=${story.time + 0.2}&select=agent:reporters-1`, {
    width: 1300,
    height: 520,
  });
  await waitForText(page, "#caption", story.player);
  const seen = [await screenshot(page, "#world")];
  await page.selectOption("#camera", "follow");
  await waitForText(page, "#caption", "reporters-1");
  seen.push(await screenshot(page, "#world"));
  await page.hover("#labels");
  await page.mouse.wheel(0, -400);
  await waitForText(page, "#caption", "Drag to look");
  seen.push(await screenshot(page, "#world"), readFileSync(await download(page, "#save-picture")));
  assert.ok(
    seen.every((image) => image.length > 15000),
    "a view with nothing in it packs into less",
  );
});

test("the news is read aloud only when that is asked for", async () => {
  const page = await watch(await serve("replay recorded"));
  await page.evaluate(() => (speechSynthesis.speak = ({ text }) => (window.spoken ??= []).push(text)));
  await page.selectOption("#speed", "16");
  await waitForText(page, "#ticker", "flag");
  assert.equal(await page.evaluate(() => window.spoken), undefined);
  await page.check("#aloud");
  await page.selectOption("#speed", "4");
  await page.waitForFunction(() => window.spoken?.length > 0);
});

test("the view is saved as a picture at twice its size, and a stretch as a video that plays", async () => {
  const page = await watch(await serve("replay recorded"), "t=61");
  const picture = await download(page, "#save-picture");
  assert.match(picture, /newsroom-seed7-01m01s\.png$/);
  const png = readFileSync(picture);
  assert.equal(png.readUInt32BE(16), 2 * (await page.locator("#views").boundingBox()).width);
  assert.ok(png.length > 30000);

  await page.selectOption("#speed", "4");
  await page.click("#save-video");
  await page.fill("#video-to", "00:30");
  await page.click("#video-record");
  assert.match(await page.$eval("#video-to", (input) => input.validationMessage), /before the end/);
  await page.fill("#video-from", "00:22");
  const video = await download(page, "#video-record");
  assert.equal(await tickOf(page), 300);
  const player = await visit(pathToFileURL(video).href);
  await player.waitForFunction(() => document.querySelector("video").ended);
  const { duration, videoWidth } = await player.$eval("video", ({ duration, videoWidth }) => ({
    duration,
    videoWidth,
  }));
  assert.ok(duration > 1 && videoWidth > 500, `${duration} s, ${videoWidth} wide`);
});

test("an exported replay opens with no server, and names and chat stay text in it", async () => {
  const code = `fn step(cx) { if cx.time == 1.0 { cx.say(${JSON.stringify(HTML_INJECTION)}); } }`;
  const name = "<img src=x onerror=alert(2)>";
  const society = `extends = "newsroom"\n[world]\nduration = "1m"\n[agents.heckler]\nrole = "script"\ncode = '''${code}'''\n`;
  writeFileSync(join(folder, `${name.replaceAll(" ", "\u00a0")}.toml`), society);
  const { metrics } = run(`run ${name.replaceAll(" ", "\u00a0")}.toml -q --out heckled`);
  const server = await serve("replay heckled");
  const saved = await download(await watch(server), "#save-page");
  await server.stop();
  assert.ok(run("replay heckled --export talk.html").complete);
  assert.ok(readFileSync(saved).equals(readFileSync(join(folder, "talk.html"))));
  assert.throws(() => run("replay heckled --export talk.html"));

  const page = await visit(
    `${pathToFileURL(join(folder, "talk.html"))}#view=map&t=60&panel=newsroom&filter=chat&search=heckler`,
  );
  await waitForText(page, ".row", HTML_INJECTION);
  await waitForText(page, "#title", "onerror=alert(2)>");
  assert.equal(await checkFigures(page, metrics), 7);
  await seek(page, 15);
  await waitForText(page, "#chat", HTML_INJECTION);
  assert.equal(await page.locator("img, nav a:visible").count(), 0);
  assert.ok(existsSync(await download(page, "#save-picture")));
});

test("a truncated replay plays as far as it goes, and says so", async () => {
  const whole = readFileSync(join(folder, "recorded/replay.jsonl.gz"));
  mkdirSync(join(folder, "torn"));
  writeFileSync(join(folder, "torn/replay.jsonl.gz"), whole.subarray(0, whole.length / 2));
  const server = await serve("replay torn");
  const page = await watch(server);
  await waitForText(page, "#notice", "cut off");
  const last = Number(await page.getAttribute("#seek", "max"));
  assert.ok(last > 1200 && last < 2400, String(last));
  await seek(page, last);
  assert.match(server.errors(), /cut off/);
});
