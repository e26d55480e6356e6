// Starting Greenroom and Chromium for the tests and the benchmark.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const PAGE_TIMEOUT_MS = 60000;
const WAIT_TIMEOUT_MS = 90000;
const POLL_INTERVAL_MS = 25;
/** `FRAME_DELAY_MS=300 npm test` holds back every frame, to expose a test that reads a page before it is redrawn. */
const FRAME_DELAY_MS = Number(process.env.FRAME_DELAY_MS ?? 0);

export const BINARY = resolve(
  process.env.GREENROOM_BIN ?? fileURLToPath(new URL("../../target/debug/greenroom", import.meta.url)),
);
export const folder = mkdtempSync(join(tmpdir(), "greenroom-"));
const running = new Set();
process.on("exit", () => {
  for (const child of running) child.kill("SIGKILL");
  rmSync(folder, { recursive: true, force: true });
});

/** Runs a command to its end, and gives its JSON. The arguments are split at spaces. */
export function run(line) {
  return JSON.parse(
    execFileSync(BINARY, [...line.split(" "), "--json"], {
      cwd: folder,
      stdio: ["ignore", "pipe", "ignore"],
      maxBuffer: 1e8,
    }),
  );
}

/** The lines of one of a run's records, such as `teams`. */
export function records(out, name) {
  const lines = readFileSync(join(folder, out, `${name}.jsonl`), "utf8").split("\n");
  return lines.filter(Boolean).map((line) => JSON.parse(line));
}

/** Starts `serve` or `replay`, and returns once it is listening. A person at a terminal would not ask for `json`. */
export async function start(line, { port = 0, json = true } = {}) {
  const ports = `--port ${port}` + (line.startsWith("serve") ? " --bot-port 0 --viz-port 0" : "");
  const child = spawn(BINARY, `${line} ${json ? "--json " : ""}${ports}`.split(" "), { cwd: folder });
  running.add(child);
  const ended = once(child, "close").then(([status]) => {
    running.delete(child);
    return status;
  });
  const errors = [];
  child.stderr.on("data", (text) => errors.push(text));
  const failed = ended.then(() => [JSON.stringify({ error: errors.join("") })]);
  const [firstLine] = await Promise.race([once(createInterface(child.stdout), "line"), failed]);
  const hello = firstLine.startsWith("{") ? JSON.parse(firstLine) : { web: firstLine.match(/\/\/([^/]+)/)[1] };
  if (hello.error !== undefined) throw new Error(hello.error);
  const stop = (signal = "SIGINT") => {
    child.kill(signal);
    return ended;
  };
  return {
    ...hello,
    url: `http://${hello.web}`,
    port: Number(hello.web.split(":").at(-1)),
    pid: child.pid,
    ended,
    stop,
    errors: () => errors.join(""),
  };
}

export function launch() {
  const paths = process.env.PATH.split(delimiter).flatMap((path) =>
    ["chromium", "google-chrome"].map((name) => join(path, name)),
  );
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? paths.find(existsSync),
    args: ["--disable-quic", "--enable-unsafe-swiftshader"],
  });
}

/** A page whose errors, and requests to anywhere but its own server, are gathered in `faults`. */
export async function open(browser, url, viewport = { width: 1100, height: 700 }) {
  const page = await browser.newPage({ viewport });
  page.setDefaultTimeout(PAGE_TIMEOUT_MS);
  page.faults = [];
  page.on("pageerror", (error) => page.faults.push(error.stack));
  page.on("console", (line) => {
    if (line.text().includes("Content Security Policy")) page.faults.push(line.text());
  });
  page.on("request", (request) => {
    if (!/^(data|blob):/.test(request.url()) && new URL(request.url()).origin !== new URL(url).origin)
      page.faults.push(request.url());
  });
  if (FRAME_DELAY_MS > 0) await page.addInitScript(delayFrames, FRAME_DELAY_MS);
  await page.goto(url);
  return page;
}

/** Runs in a page, and makes its frames as late as those of a busy machine. */
function delayFrames(delayMs) {
  const request = window.requestAnimationFrame;
  window.requestAnimationFrame = (callback) => setTimeout(() => request(callback), delayMs);
}

/** Polls until a condition gives a truthy value, and returns that. */
export async function until(condition) {
  const deadline = Date.now() + WAIT_TIMEOUT_MS;
  while (Date.now() < deadline) {
    const value = await condition();
    if (value) return value;
    await new Promise((wake) => setTimeout(wake, POLL_INTERVAL_MS));
  }
  throw new Error(`timed out waiting for ${condition}`);
}

export const tickOf = async (page) => Number(await page.getAttribute("#clock", "data-tick"));
