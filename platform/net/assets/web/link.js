// The connection to the server, which comes back by itself.

import { notify } from "./dom.js";

const LONGEST_PAUSE_MS = 4000;
const token = new URLSearchParams(location.hash.slice(1)).get("token");
export const query = token ? `?token=${encodeURIComponent(token)}` : "";

/**
 * Asks whether this page is let in, since a refused WebSocket does not say why. Null if it is not.
 * @param {"watch" | "play"} page
 * @returns {Promise<{live: boolean, play_token: string | null} | null>}
 */
export async function access(page) {
  const answer = await fetch(`/${page}/access${query}`).catch(() => null);
  if (answer?.ok) return answer.json();
  notify(answer ? await answer.text() : "Greenroom is not running here any more.");
  return null;
}

/**
 * Each connection begins with a header, after which the page must start afresh.
 * @param {"watch" | "play" | "audience"} page
 * @param {(message: any) => void} hear
 * @returns {(message: unknown) => void} A way to send, which does nothing while the line is down.
 */
export function connect(page, hear) {
  /** @type {WebSocket} */
  let socket;
  let [pause, isOver] = [250, false];
  const open = () => {
    socket = new WebSocket(`${location.protocol.replace("http", "ws")}//${location.host}/${page}/socket${query}`);
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      if (message.header) notify("");
      [pause, isOver] = [250, message.over ?? isOver];
      hear(message);
    };
    socket.onclose = () => {
      if (isOver) return;
      notify("The connection is lost. Trying again…");
      setTimeout(open, pause);
      pause = Math.min(pause * 2, LONGEST_PAUSE_MS);
    };
  };
  open();
  return (message) => socket.readyState === WebSocket.OPEN && socket.send(JSON.stringify(message));
}
