// Starts the main page on a live run, on a server's replay, or on the replay that an exported file has inside it.

import { download } from "./capture.js";
import { connect, requestAccess, tokenQuery } from "./connection.js";
import { byId, html, notify } from "./dom.js";
import { Playback } from "./playback.js";
import { Store, readReplay } from "./store.js";
import { WatchPage } from "./watch-page.js";

/** @import {Access} from "./connection.js" */

/** @param {string} path */
async function fetchFromServer(path) {
  const response = await fetch(`${path}${tokenQuery}`);
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/**
 * Shows the links to what the server has besides this page.
 * @param {Access} access
 * @param {WatchPage} page
 */
function showLinks({ live, over, replay, report, play_token: playToken }, page) {
  const playLink = byId("play-link", HTMLAnchorElement);
  playLink.hidden = !live || over;
  playLink.hash = playToken ? `token=${playToken}` : "";
  byId("audience-link").hidden = false;
  byId("report-link").hidden = !report;
  byId("report-link", HTMLAnchorElement).search = tokenQuery;
  byId("save-page").hidden = !replay || !over;
  byId("save-page").onclick = () =>
    fetchFromServer("/export")
      .then(async (response) => download(await response.blob(), `${page.labels().name}.html`))
      .catch((error) => notify(`The replay cannot be saved: ${error.message}`));
}

/** @param {Access} access */
function watchLive(access) {
  const send = connect("watch", (message) => {
    if (message.header) page.open(new Store(message.header, true));
    page.store?.add(message);
    if ("paused" in message) playback.serverPace = { isPaused: message.paused, speed: message.speed };
    if (message.over) onEnd(page);
  });
  const playback = new Playback(send);
  let isLoading = false;
  const page = new WatchPage(playback, async () => {
    if (isLoading) return;
    isLoading = true;
    await loadEarlierFrames(page);
    isLoading = false;
  });
  showLinks(access, page);
}

/**
 * A live page has frames only since it opened. It takes earlier ones from the run's replay so far.
 * @param {WatchPage} page
 */
async function loadEarlierFrames({ store, playback }) {
  if (!store) return;
  try {
    store.addEarlier(readReplay(await (await fetchFromServer("/replay")).text()));
  } catch {
    notify("There is no replay to look back in, so the map goes back only to when this page opened.");
  }
  if (playback.tick < store.firstTick) playback.pauseAt(store.firstTick);
}

/** @param {WatchPage} page */
async function onEnd(page) {
  page.playback.takeOver();
  byId("source").textContent = "Ended";
  byId("play-link").hidden = true;
  const access = await requestAccess("watch");
  if (!access?.stays) {
    notify("The run has ended. To go through it again, give its folder to “greenroom replay”.");
    return;
  }
  showLinks(access, page);
  const replay = html("button", { class: "link", id: "open-replay" }, "Open its replay");
  replay.onclick = () => {
    page.playback.pauseAt(0);
    page.saveAddress(true);
    location.reload();
  };
  const report = html("a", { href: `/report${tokenQuery}`, target: "_blank" }, "Read its report");
  notify("The run has ended.", access.replay && replay, access.report && report);
}

/** @param {Promise<Response>} loading */
async function watchReplay(loading) {
  notify("Loading the replay…");
  const store = readReplay(await (await loading).text());
  const page = new WatchPage(new Playback(null), () => page.playback.pauseAt(store.firstTick));
  page.open(store);
  notify(store.isOver ? "" : "This run is incomplete. Its replay is cut off, and plays as far as it goes.");
  return page;
}

/** @param {string} base64 A gzipped replay. */
async function unpack(base64) {
  const { body } = await fetch(`data:application/gzip;base64,${base64}`);
  return new Response(body?.pipeThrough(new DecompressionStream("gzip")));
}

async function start() {
  const embedded = document.getElementById("embedded-replay");
  if (embedded) {
    await watchReplay(unpack(embedded.textContent ?? ""));
    return;
  }
  const access = await requestAccess("watch");
  if (access?.over && access.replay) showLinks(access, await watchReplay(fetchFromServer("/replay")));
  else if (access) watchLive(access);
}

await start().catch((error) => notify(`This replay cannot be read: ${error.message}`));
