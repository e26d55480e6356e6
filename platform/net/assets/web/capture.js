// Saves the view as a picture, or a stretch of the run as a video, with its title, clock, legend and credit.

import { byId, context2d, html, notify, withPixelRatio } from "./dom.js";
import { DARK, FAINT, WHITE, drawKey } from "./glyphs.js";
import { FONT_FAMILY } from "./painter.js";
import { TICKS_PER_SECOND, formatTick, parseClock } from "./units.js";

/** @import {Key} from "./glyphs.js" */
/** @import {Playback} from "./playback.js" */
/** @typedef {{name: string, title: string, status: string, caption: string, keys: Key[], credit: string}} Labels */

/** The layout around the views, in pixels of the page. */
const FRAME = { top: 40, line: 20, margin: 14, keyWidth: 18, keyGap: 14 };
const PICTURE_PIXEL_RATIO = 2;
const VIDEO = { framesPerSecond: 30, bitsPerSecond: 6e6, seconds: 20 };
/** Slides take MP4 best, but not every browser can make it. */
const VIDEO_TYPES = ["video/mp4;codecs=avc1", "video/webm;codecs=vp9", "video/webm"];
/** A browser may still be reading a download for some time after it has begun. */
const DOWNLOAD_KEPT_MS = 60000;

export class Capture {
  /**
   * @param {Playback} playback
   * @param {() => void} redraw Draws the views now. WebGL's can be copied only just after that.
   * @param {() => Labels} labels
   */
  constructor(playback, redraw, labels) {
    this.playback = playback;
    this.redraw = redraw;
    this.labels = labels;
    /** @type {{recorder: MediaRecorder, canvas: HTMLCanvasElement, endTick: number} | null} */
    this.recording = null;
    const [from, to] = ["video-from", "video-to"].map((id) => byId(id, HTMLInputElement));
    const dialog = byId("video-dialog", HTMLDialogElement);
    byId("save-picture").onclick = () => this.savePicture();
    byId("save-video").hidden = !("MediaRecorder" in window);
    byId("save-video").onclick = () => {
      const start = playback.tick >= playback.lastTick ? 0 : playback.tick;
      const ticks = VIDEO.seconds * TICKS_PER_SECOND * playback.ownPace.speed;
      from.value = formatTick(start);
      to.value = formatTick(Math.min(start + ticks, playback.lastTick));
      to.setCustomValidity("");
      dialog.showModal();
    };
    dialog.oninput = () => to.setCustomValidity("");
    byId("video-cancel").onclick = () => dialog.close();
    byId("video-form").onsubmit = (event) => {
      event.preventDefault();
      const startTick = parseClock(from.value);
      const endTick = Math.min(parseClock(to.value), playback.lastTick);
      to.setCustomValidity(
        startTick < endTick ? "" : `Give a start before the end, and before ${formatTick(playback.lastTick)}.`,
      );
      if (!to.reportValidity()) return;
      dialog.close();
      this.record(startTick, endTick);
    };
  }

  savePicture() {
    const canvas = html("canvas");
    const labels = this.labels();
    withPixelRatio(PICTURE_PIXEL_RATIO, () => {
      this.redraw();
      sizeFor(canvas, labels, PICTURE_PIXEL_RATIO);
      compose(canvas, labels);
    });
    const name = fileName(labels, this.playback.tick, "png");
    canvas.toBlob((blob) => blob && download(blob, name));
  }

  /**
   * Plays from one tick to another at the chosen speed, and records that as it is shown.
   * @param {number} startTick
   * @param {number} endTick
   */
  record(startTick, endTick) {
    this.recording?.recorder.stop();
    const labels = this.labels();
    const canvas = html("canvas");
    sizeFor(canvas, labels, Math.min(devicePixelRatio, PICTURE_PIXEL_RATIO));
    const mimeType = VIDEO_TYPES.find((type) => MediaRecorder.isTypeSupported(type));
    const stream = canvas.captureStream(VIDEO.framesPerSecond);
    const recorder = new MediaRecorder(stream, { mimeType, videoBitsPerSecond: VIDEO.bitsPerSecond });
    recorder.ondataavailable = ({ data }) => {
      notify(data.size > 0 ? "" : "This browser recorded nothing. Try a longer stretch, or another browser.");
      if (data.size > 0) download(data, fileName(labels, startTick, data.type.includes("mp4") ? "mp4" : "webm"));
    };
    this.recording = { recorder, canvas, endTick };
    this.playback.seek(startTick);
    this.playback.pace.isPaused = false;
    notify(`Recording until ${formatTick(endTick)}. Keep this tab in front. Pause to end it early.`);
  }

  /** Adds the frame that has just been drawn to any video that is being made. */
  onFrame() {
    const { recording, playback } = this;
    if (!recording) return;
    compose(recording.canvas, this.labels());
    if (recording.recorder.state === "inactive") {
      recording.recorder.start();
    } else if (playback.tick >= recording.endTick || playback.pace.isPaused) {
      playback.pauseAt(Math.min(playback.tick, recording.endTick));
      recording.recorder.stop();
      this.recording = null;
    }
  }
}

/**
 * @param {Labels} labels
 * @param {number} tick
 * @param {string} extension
 */
function fileName({ name }, tick, extension) {
  return `${name}-${formatTick(tick).replace(":", "m")}s.${extension}`;
}

/**
 * @param {Blob} blob
 * @param {string} name
 */
export function download(blob, name) {
  const href = URL.createObjectURL(blob);
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_KEPT_MS);
}

/**
 * Where each of the legend's keys goes, in lines of this width.
 * @param {CanvasRenderingContext2D} context
 * @param {Key[]} keys
 * @param {number} width
 */
function layOutKeys(context, keys, width) {
  context.font = `12px ${FONT_FAMILY}`;
  let x = FRAME.margin;
  let line = 0;
  return keys.map((key) => {
    const keyWidth = FRAME.keyWidth + context.measureText(key.label).width;
    if (x > FRAME.margin && x + keyWidth > width - FRAME.margin) {
      x = FRAME.margin;
      line++;
    }
    x += keyWidth + FRAME.keyGap;
    return { key, x: x - keyWidth - FRAME.keyGap, line };
  });
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Labels} labels
 * @param {number} pixelRatio
 */
function sizeFor(canvas, { keys, credit }, pixelRatio) {
  const { clientWidth: width, clientHeight: height } = byId("views");
  const keyLines = (layOutKeys(context2d(canvas), keys, width).at(-1)?.line ?? -1) + 1;
  const lines = 1 + keyLines + Number(Boolean(credit));
  // Video encoders need even sizes.
  const even = (/** @type {number} */ pixels) => 2 * Math.round((pixels * pixelRatio) / 2);
  canvas.width = even(width);
  canvas.height = even(FRAME.top + height + lines * FRAME.line + FRAME.margin);
}

/**
 * Copies the views that are on the page, and writes the labels around them.
 * @param {HTMLCanvasElement} canvas
 * @param {Labels} labels
 */
function compose(canvas, { title, status, caption, keys, credit }) {
  const context = context2d(canvas);
  const views = byId("views");
  const { left, top, width, height } = views.getBoundingClientRect();
  const ratio = canvas.width / width;
  context.setTransform(ratio, 0, 0, ratio, 0, 0);
  context.fillStyle = DARK;
  context.fillRect(0, 0, width, canvas.height / ratio);
  for (const view of views.querySelectorAll("canvas")) {
    const box = view.getBoundingClientRect();
    if (box.width > 0) context.drawImage(view, box.left - left, FRAME.top + box.top - top, box.width, box.height);
  }
  /** @type {(text: string, y: number, font: string, colour: string, align?: CanvasTextAlign, share?: number) => void} */
  const write = (text, y, font, colour, align = "left", share = 1) => {
    Object.assign(context, { font: `${font} ${FONT_FAMILY}`, fillStyle: colour, textAlign: align });
    context.fillText(text, align === "left" ? FRAME.margin : width - FRAME.margin, y, share * width - 2 * FRAME.margin);
  };
  write(title, FRAME.top - FRAME.margin, "600 15px", WHITE, "left", 0.55);
  write(status, FRAME.top - FRAME.margin, "15px", WHITE, "right", 0.5);
  const captionY = FRAME.top + height + FRAME.line;
  write(caption, captionY, "14px", WHITE);
  for (const { key, x, line } of layOutKeys(context, keys, width)) {
    const y = captionY + (line + 1) * FRAME.line;
    drawKey(context, key, x + FRAME.keyWidth / 3, y - 4);
    context.fillStyle = FAINT;
    context.fillText(key.label, x + FRAME.keyWidth, y);
  }
  write(credit, canvas.height / ratio - FRAME.margin, "11px", FAINT, "right");
}
