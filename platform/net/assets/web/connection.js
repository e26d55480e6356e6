// The page's WebSocket to the server, which reconnects with exponential backoff.

import { notify } from "./dom.js";

const FIRST_RETRY_MS = 250;
const MAX_RETRY_MS = 4000;

/** The link has its token after the `#`, so that it is not sent with the request for the page itself. */
const token = new URLSearchParams(location.hash.slice(1)).get("token");
export const tokenQuery = token ? `?token=${encodeURIComponent(token)}` : "";

/**
 * Asks whether this page is allowed in, since a refused WebSocket does not say why. If it is not, this shows the
 * reason and gives null.
 * @param {"watch" | "play"} page
 * @returns {Promise<{live: boolean, play_token: string | null} | null>}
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
 * @returns {(message: unknown) => void} Sends a message, or drops it while there is no connection.
 */
export function connect(page, onMessage) {
  const scheme = location.protocol.replace("http", "ws");
  const url = `${scheme}//${location.host}/${page}/socket${tokenQuery}`;
  /** @type {WebSocket} */
  let socket;
  let retryMs = FIRST_RETRY_MS;
  let isOver = false;

  function open() {
    socket = new WebSocket(url);
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      if (message.header) notify("");
      retryMs = FIRST_RETRY_MS;
      isOver = message.over ?? isOver;
      onMessage(message);
    };
    socket.onclose = () => {
      if (isOver) return;
      notify("The connection is lost. Trying again…");
      setTimeout(open, retryMs);
      retryMs = Math.min(retryMs * 2, MAX_RETRY_MS);
    };
  }

  open();
  return (message) => {
    if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
  };
}
