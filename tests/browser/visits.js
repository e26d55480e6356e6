// What the tests of the pages share: one browser for each file of tests, and the usual steps on the main page.

import assert from "node:assert/strict";
import { after, afterEach, before } from "node:test";
import { launch, open, start, tickOf, until } from "./support.js";

export const HTML_INJECTION = "<img src=x onerror=alert(1)> & <b>bold</b></script>";
export const WIDE = { width: 1440, height: 860 };
export const PHONE = { width: 390, height: 780 };
let browser;
const pages = [];
const servers = [];

before(async () => {
  browser = await launch();
});
afterEach(async () => {
  const faults = pages.flatMap((page) => page.faults);
  await Promise.all(pages.splice(0).map((page) => page.close()));
  await Promise.all(servers.splice(0).map((server) => server.stop()));
  assert.deepEqual(faults, []);
});
after(() => browser.close());

/** Starts a server that is stopped after the test. */
export async function serve(line, options) {
  servers.push(await start(line, options));
  return servers.at(-1);
}

/** Opens a page that is closed after the test, which fails if the page has had any fault. */
export async function visit(url, viewport) {
  pages.push(await open(browser, url, viewport));
  return pages.at(-1);
}

/** Opens the main page. Only the map is shown, since drawing in 3D without a graphics card is slow. */
export async function watch(server, address = "", viewport = undefined) {
  const page = await visit(`${server.url}/#view=map&${address}`, viewport);
  await page.waitForSelector("body[data-view] #clock[data-tick]");
  return page;
}

export async function seek(page, tick) {
  // A step always pauses, where the pause button would restart a replay that has just ended.
  await page.click("#step");
  await page.fill("#seek", String(tick));
  await until(async () => (await tickOf(page)) === tick);
}

export async function showPanel(page, panel, filter) {
  await page.check(`[name=panel][value=${panel}]`);
  await page.waitForSelector(`body[data-panel=${panel}]`);
  if (filter !== undefined) await chooseFilter(page, filter);
}

export async function chooseFilter(page, filter) {
  await page.selectOption("#filter", filter);
  await nextFrame(page);
}

export async function search(page, words) {
  await page.fill("#search", words);
  await nextFrame(page);
}

/** The page redraws its list in the frame after a choice. Until then, the rows are those of the choice before. */
function nextFrame(page) {
  return page.evaluate(() => new Promise(requestAnimationFrame));
}

/** Finds an agent in the list of all, and selects it. */
export async function selectAgent(page, name) {
  await showPanel(page, "agents");
  await search(page, name);
  await waitForText(page, "#list-note", /^1 row/);
  await page.click(`.row[data-select="agent:${name}"]`);
  await waitForText(page, "#details-title", name);
}

export const waitForText = (page, selector, text) => page.locator(selector).filter({ hasText: text }).first().waitFor();
export const waitForRows = (page, count) =>
  waitForText(page, "#list-note", count === 0 ? /^No/ : new RegExp(`^${count.toLocaleString("en")} rows?\\.`));
export const screenshot = (page, id) => page.locator(id).screenshot();
export const percent = (share) => (share === null ? "–" : `${Math.round(100 * share)}%`);

/** Checks the figures of each panel against a run's metrics, and gives how many there were. */
export async function checkFigures(page, metrics) {
  let count = 0;
  for (const panel of await visibleValues(page, "panel")) {
    await showPanel(page, panel);
    for (const figure of await page.locator("#figures b").all()) {
      const metric = await figure.getAttribute("data-metric");
      const wanted = metric.startsWith("coverage.") ? percent(metrics[metric]) : String(metrics[metric]);
      assert.equal(await figure.textContent(), wanted, metric);
      count++;
    }
  }
  return count;
}

/** The views or the panels that a page offers. */
export function visibleValues(page, group) {
  return page
    .locator(`label:not([hidden]) > [name=${group}]`)
    .evaluateAll((radios) => radios.map(({ value }) => value));
}
