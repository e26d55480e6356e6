// The page's WebSocket to the server, which reconnects with exponential backoff.

import { notify } from "./dom.js";

/**
 * What the server has. `stays` says that it goes on serving now that its live run is `over`.
 * @typedef {Record<"live" | "over" | "stays" | "replay" | "report", boolean> & {play_token: string | null}} Access
 */

const FIRST_RETRY_MS = 250;
const MAX_RETRY_MS = 4000;
/**
 * The server sends something every second. A connection can die with neither end being told, so one that is silent for
 * this many checks in a row is given up. Checks are counted, and not the time, since a busy page makes none.
 */
const WATCHDOG = { intervalMs: 1000, silentChecks: 4 };

/** The link has its token after the `#`, so that it is not sent with the request for the page itself. */
const token = new URLSearchParams(location.hash.slice(1)).get("token");
export const tokenQuery = token ? `?token=${encodeURIComponent(token)}` : "";
// Pasting a link that differs only after the `#` does not load the page again.
addEventListener("hashchange", () => {
  if (new URLSearchParams(location.hash.slice(1)).get("token") !== token) location.reload();
});

/**
 * Asks whether this page is allowed in, since a refused WebSocket does not say why. If it is not, this shows the
 * reason and gives null.
 * @param {"watch" | "play"} page
 * @returns {Promise<Access | null>}
 */
export async function requestAccess(page) {
  const answer = await fetch(`/${page}/access${tokenQuery}`).catch(() => null);
  if (answer?.ok) return answer.json();
  notify(answer ? await answer.text() : "Greenroom is not running here any more.");
  return null;
}

/**
 * Connects, and stays connected until the run is over. Each connection begins with a header, on which the page must
 * start afresh.
 * @param {"watch" | "play" | "audience"} page
 * @param {(message: any) => void} onMessage
 * @returns {(message: unknown) => boolean} Sends a message, or returns false while there is no connection.
 */
export function connect(page, onMessage) {
  const scheme = location.protocol.replace("http", "ws");
  const url = `${scheme}//${location.host}/${page}/socket${tokenQuery}`;
  /** @type {WebSocket | null} */
  let socket = null;
  let retryMs = FIRST_RETRY_MS;
  let silentChecks = 0;
  let isOver = false;

  function open() {
    silentChecks = 0;
    socket = new WebSocket(url);
    socket.onmessage = ({ data }) => {
      silentChecks = 0;
      const message = JSON.parse(data);
      if (message.header) notify("");
      retryMs = FIRST_RETRY_MS;
      isOver = message.over ?? isOver;
      if (data !== "{}") onMessage(message);
    };
    socket.onclose = giveUp;
  }

  function giveUp() {
    if (!socket) return;
    socket.onmessage = null;
    socket.onclose = null;
    socket.close();
    socket = null;
    if (isOver) return;
    notify("The connection is lost. Trying again…");
    setTimeout(open, retryMs);
    retryMs = Math.min(retryMs * 2, MAX_RETRY_MS);
  }

  open();
  setInterval(() => {
    if (++silentChecks > WATCHDOG.silentChecks) giveUp();
  }, WATCHDOG.intervalMs);
  return (message) => {
    const isOpen = socket?.readyState === WebSocket.OPEN;
    if (isOpen) socket?.send(JSON.stringify(message));
    return isOpen;
  };
}
