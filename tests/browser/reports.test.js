// The reports of runs, studies and tournaments, as a browser lays them out.

import assert from "node:assert/strict";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { folder, run } from "./support.js";
import { PHONE, visit, waitForText } from "./visits.js";

const report = (out) => visit(pathToFileURL(join(folder, out, "report.html")).href, PHONE);
const headings = (page) => page.locator("h2").allTextContents();

/** Checks that each of these is on a phone's screen with no scrolling to the side. */
async function assertInView(page, ...locators) {
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  for (const locator of locators) {
    assert.ok((await locator.count()) > 0, String(locator));
    for (const element of await locator.all()) {
      const { x, width } = await element.boundingBox();
      assert.ok(x >= 0 && x + width <= PHONE.width, `${await element.textContent()} ends at ${x + width}`);
    }
  }
}

test("a report has only the sections that its society has, with the answer or the deeds", async () => {
  run("run sports -q --out sports");
  const sports = await report("sports");
  assert.deepEqual(await headings(sports), ["What was delivered", "Teams", "Metrics"]);
  await waitForText(sports, "tr", /best-city\s*Melbourne/);
  run("run tomb -q --out tomb");
  const tomb = await report("tomb");
  assert.deepEqual(await headings(tomb), ["Timeline", "What was done", "Metrics"]);
  await waitForText(tomb, "tr", "pip: light lantern. The wick catches.");
  assert.doesNotMatch(await tomb.innerText("body"), /covered|missed/);
});

test("a town's main numbers fit a phone", async () => {
  run("run town -q --set world.duration=2m --out town");
  const page = await report("town");
  const column = (name) => page.locator("section > .scroll th", { hasText: name });
  await assertInView(page, page.locator(".share, .map"), column("Resolved").first(), column("Succeeded"));
});

test("a tournament's points fit a phone, and a match names its line-ups and colours a capture by who made it", async () => {
  const lineups = "[lineups.hawks]\ncount = 3\n[lineups.doves]\ncount = 1";
  writeFileSync(join(folder, "cup.toml"), `society = "newsroom"\nset = { "world.duration" = "3m" }\n${lineups}\n`);
  run("tournament cup.toml --out cup");
  const page = await report("cup");
  await assertInView(page, page.locator("th", { hasText: "Points" }), page.locator("td b"));
  const match = await report(
    join(
      "cup/matches",
      readdirSync(join(folder, "cup/matches")).find((name) => name.endsWith("doves-hawks")),
    ),
  );
  await waitForText(match, ".lineups", "doves plays red. hawks plays blue.");
  const colourOf = (locator) => locator.first().evaluate((element) => getComputedStyle(element).color);
  const capture = match.locator("path.marker", { hasText: /flag-capture, red, by blue-/ });
  assert.equal(await colourOf(capture), await colourOf(match.locator("h1 span", { hasText: "Blue" })));
});

test("a study answers its question in words, and its figures say what they leave out", async () => {
  const study = `
    question = "Do more reporters tell more?"
    society = "newsroom"
    seeds = 4
    outcomes = ["coverage.reports", "delay.reports"]
    set = { "world.duration" = "2m" }
    vary = { "agents.reporters.count" = [0, 4], "agents.editor.verification" = ["at-once", "logic"] }
    figures = [{ x = "agents.reporters.count", y = "delay.reports", kind = "bar" },
              { x = "agents.reporters.count", y = "coverage.reports", kind = "bar", y_range = [0, 0.3] }]`;
  writeFileSync(join(folder, "question.toml"), study);
  run("study question.toml --out study");
  const page = await report("study");
  await waitForText(
    page,
    ".answer",
    /coverage.reports: The mean is highest, .* for reporters count: 4.*; and lowest, 0.* for reporters count: 0/,
  );
  const figures = await page.locator("figure > svg").allTextContents();
  assert.match(figures[0], /^editor verification: at-once.*no data/);
  assert.match(figures.at(-1), /Cut off by the scale: 1 interval/);
  assert.doesNotMatch(figures.join(), /agents\./);
  await assertInView(page, page.locator(".cards td.number"));
});
