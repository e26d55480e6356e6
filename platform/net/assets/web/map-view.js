// The world from above.

import { COLOURS, fit, penFor } from "./dom.js";
import { Terrain } from "./terrain.js";

/** @import {Body, Header, Notion, Scene, Thing} from "./types.js" */
/**
 * What is drawn besides the scene.
 * @typedef {object} Overlay
 * @property {Body[]} [viewers] Those whose field of view is shown.
 * @property {string[][]} [teams] Each team's members.
 * @property {[number, number, number][]} [heat] Places, each with a weight up to 1.
 * @property {string | null} [chosen]
 * @property {Body[]} [trail]
 * @property {Notion[]} [beliefs]
 */

/** With more bodies than this, each is only a dot. */
const DETAILED_UP_TO = 80;
const TURN = 2 * Math.PI;

export class MapView {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {(name: string | null) => void} [choose] Without it, the view cannot be moved.
   */
  constructor(canvas, choose) {
    this.canvas = canvas;
    this.pen = penFor(canvas);
    /** @type {{header: Header, terrain: Terrain, picture: HTMLCanvasElement} | null} */
    this.world = null;
    /** @type {Body[]} */
    this.bodies = [];
    /** @type {number[][]} Where this frame has labels, so that none is written over another. */
    this.labels = [];
    this.zoom = 1;
    this.panX = 0;
    this.panY = 0;
    this.scale = 1;
    this.left = 0;
    this.top = 0;
    if (choose) this.listen(choose);
  }

  /** @param {Header} header */
  open(header) {
    const terrain = new Terrain(header);
    this.world = { header, terrain, picture: terrain.picture() };
  }

  /** @param {(name: string | null) => void} choose */
  listen(choose) {
    let dragged = 0;
    this.canvas.onpointerdown = () => (dragged = 0);
    this.canvas.onpointermove = ({ buttons, movementX, movementY }) => {
      if (!buttons) return;
      dragged += Math.hypot(movementX, movementY);
      [this.panX, this.panY] = [this.panX + movementX, this.panY + movementY];
    };
    this.canvas.onclick = ({ offsetX, offsetY }) => {
      /** @param {Body} body */
      const gap = (body) =>
        Math.hypot(this.left + body.x * this.scale - offsetX, this.top + body.y * this.scale - offsetY);
      if (dragged < 5)
        choose(this.bodies.filter((body) => gap(body) < 20).sort((a, b) => gap(a) - gap(b))[0]?.name ?? null);
    };
    this.canvas.ondblclick = () => ([this.zoom, this.panX, this.panY] = [1, 0, 0]);
    this.canvas.onwheel = (event) => {
      event.preventDefault();
      const factor = Math.min(Math.max(this.zoom * Math.exp(-event.deltaY / 500), 1), 200) / this.zoom;
      const [x, y] = [event.offsetX - this.canvas.clientWidth / 2, event.offsetY - this.canvas.clientHeight / 2];
      [this.zoom, this.panX, this.panY] = [
        this.zoom * factor,
        x + (this.panX - x) * factor,
        y + (this.panY - y) * factor,
      ];
    };
  }

  /**
   * @param {Scene} scene
   * @param {Overlay} overlay
   */
  draw(scene, overlay) {
    if (!this.world) return;
    const { canvas, pen } = this;
    const { terrain, picture, header } = this.world;
    const ratio = fit(canvas);
    this.scale = 0.98 * this.zoom * Math.min(canvas.clientWidth / terrain.width, canvas.clientHeight / terrain.depth);
    this.left = this.panX + (canvas.clientWidth - terrain.width * this.scale) / 2;
    this.top = this.panY + (canvas.clientHeight - terrain.depth * this.scale) / 2;
    [this.bodies, this.labels] = [scene.bodies, []];
    pen.setTransform(ratio, 0, 0, ratio, 0, 0);
    pen.clearRect(0, 0, canvas.width, canvas.height);
    pen.translate(this.left, this.top);
    pen.imageSmoothingEnabled = false;
    pen.drawImage(picture, 0, 0, terrain.width * this.scale, terrain.depth * this.scale);
    Object.assign(pen, { font: "11px system-ui, sans-serif", textAlign: "center", lineJoin: "round" });
    for (const [x, y, weight] of overlay.heat ?? []) this.glow(x, y, weight);
    for (const viewer of (overlay.viewers ?? []).slice(0, 24)) this.fieldOfView(viewer, terrain, header);
    for (const [kind, [x, y]] of scene.items) this.item(kind, x, y);
    this.line(overlay.trail ?? [], "#ffffff90", 1.5);
    for (const names of (overlay.teams ?? []).slice(0, 100)) {
      const members = scene.bodies.filter((body) => body.health > 0 && names.includes(body.name));
      if (members.length > 1) this.line(members, `${COLOURS[members[0].side]}b0`, 1.5, [4, 4]);
    }
    for (const body of scene.bodies.filter((own) => own.isFiring).slice(0, 200)) {
      const metres = terrain.reach(body.x, body.y, body.facing, Math.min(header.sight, 12));
      this.line(
        [body, { x: body.x + Math.cos(body.facing) * metres, y: body.y + Math.sin(body.facing) * metres }],
        "#ffe9a8a0",
        1,
      );
    }
    for (const [x, y] of scene.shots) this.disc(x, y, 3, "#ffe9a8");
    for (const thing of scene.things.filter((own) => !own.isCarried)) this.thing(thing);
    if (scene.bodies.length > DETAILED_UP_TO) this.dots(scene.bodies);
    for (const body of scene.bodies) {
      if (scene.bodies.length <= DETAILED_UP_TO || body.name === overlay.chosen)
        this.body(body, body.name === overlay.chosen);
    }
    for (const thing of scene.things.filter((own) => own.isCarried)) this.thing(thing);
    for (const [about, , place, age] of overlay.beliefs ?? []) {
      // What it has in view just now needs no mark.
      if (!place || age === 0) continue;
      this.disc(place[0] + 0.5, place[1] + 0.5, 13, null, "#ffffff", [3, 3]);
      this.label(`${about}?`, place[0] + 0.5, place[1] + 0.5, 26, "#ffffff");
    }
  }

  /**
   * @param {{x: number, y: number}[]} points
   * @param {string} colour
   * @param {number} width
   * @param {number[]} dashes
   */
  line(points, colour, width, dashes = []) {
    const { pen, scale } = this;
    pen.beginPath();
    for (const { x, y } of points) pen.lineTo(x * scale, y * scale);
    Object.assign(pen, { strokeStyle: colour, lineWidth: width }).setLineDash(dashes);
    pen.stroke();
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {number} pixels
   * @param {string | CanvasGradient | null} fill
   * @param {string} [edge]
   * @param {number[]} dashes
   */
  disc(x, y, pixels, fill, edge, dashes = []) {
    const { pen, scale } = this;
    pen.beginPath();
    pen.arc(x * scale, y * scale, pixels, 0, TURN);
    pen.setLineDash(dashes);
    if (fill) Object.assign(pen, { fillStyle: fill }).fill();
    if (edge) Object.assign(pen, { strokeStyle: edge, lineWidth: 1.5 }).stroke();
  }

  /**
   * @param {string} text
   * @param {number} x
   * @param {number} y
   * @param {number} below In pixels.
   * @param {string} colour
   */
  label(text, x, y, below, colour) {
    const { pen, scale } = this;
    if (scale < 5 && colour !== "#ffffff") return;
    Object.assign(pen, { strokeStyle: "#0b0e13", lineWidth: 3, fillStyle: colour }).setLineDash([]);
    const half = pen.measureText(text).width / 2;
    const middle = Math.min(Math.max(x * scale, half - this.left), this.canvas.clientWidth - this.left - half);
    if (Math.abs(middle - x * scale) > half) return;
    const top = y * scale + below;
    if (this.labels.some(([other, up, reach]) => Math.abs(other - middle) < reach + half && Math.abs(up - top) < 11))
      return;
    this.labels.push([middle, top, half]);
    pen.strokeText(text, middle, y * scale + below);
    pen.fillText(text, middle, y * scale + below);
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {number} weight
   */
  glow(x, y, weight) {
    const [left, top, radius] = [x * this.scale, y * this.scale, Math.max(12, 4 * this.scale)];
    const glow = this.pen.createRadialGradient(left, top, 0, left, top, radius);
    glow.addColorStop(0, `rgb(255 60 160 / ${0.75 * weight})`);
    glow.addColorStop(1, "rgb(255 60 160 / 0)");
    this.disc(x, y, radius, glow);
  }

  /**
   * @param {Body} body
   * @param {Terrain} terrain
   * @param {Header} header
   */
  fieldOfView({ x, y, facing, side }, terrain, { sight, field_of_view: degrees }) {
    const { pen, scale } = this;
    pen.beginPath();
    pen.moveTo(x * scale, y * scale);
    for (let ray = 0; ray <= 40; ray++) {
      const angle = facing + (ray / 40 - 0.5) * (degrees / 360) * TURN;
      const metres = terrain.reach(x, y, angle, Math.min(sight, 100));
      pen.lineTo((x + Math.cos(angle) * metres) * scale, (y + Math.sin(angle) * metres) * scale);
    }
    Object.assign(pen, { fillStyle: `${COLOURS[side]}24` }).fill();
  }

  /**
   * @param {string} kind
   * @param {number} x
   * @param {number} y
   */
  item(kind, x, y) {
    const pixels = Math.min(7, Math.max(1.5, 0.6 * this.scale));
    this.disc(x, y, pixels, "#9aa7b8");
    if (pixels > 4)
      Object.assign(this.pen, { fillStyle: "#10141b" }).fillText(
        kind === "health" ? "+" : kind[0],
        x * this.scale,
        y * this.scale + 3.5,
      );
  }

  /** @param {Thing} thing */
  thing({ id, kind, side, state, x, y, isCarried }) {
    const owner = side ?? (state === "red" || state === "blue" ? state : "none");
    const colour = state === "planted" ? "#ff4d6d" : COLOURS[owner];
    if (!isCarried && state !== "dropped" && kind !== "flag") {
      this.disc(x, y, Math.max(5, 1.6 * this.scale), `${colour}30`, colour);
      if (!side)
        this.label(
          this.world?.header.objects.find((object) => object.id === id)?.name ?? id,
          x,
          y,
          y < 5 ? 1.6 * this.scale + 13 : -1.6 * this.scale - 5,
          colour,
        );
      return;
    }
    if (kind !== "flag") return this.disc(x, y - 9 / this.scale, 5, colour, "#ffffff");
    const { pen, scale } = this;
    pen.beginPath();
    for (const [right, up] of [
      [0, 0],
      [0, 20],
      [13, 15],
      [0, 10],
    ])
      pen.lineTo(x * scale + right, y * scale - up);
    Object.assign(pen, { fillStyle: colour, strokeStyle: "#ffffff", lineWidth: 1.5 }).setLineDash([]);
    pen.fill();
    pen.stroke();
  }

  /** @param {Body[]} bodies */
  dots(bodies) {
    const { pen, scale } = this;
    const size = Math.min(10, Math.max(3, scale * 0.8));
    for (const side of /** @type {const} */ (["green", "red", "blue"])) {
      pen.fillStyle = COLOURS[side];
      for (const body of bodies) {
        if (body.side === side && body.health > 0)
          pen.fillRect(body.x * scale - size / 2, body.y * scale - size / 2, size, size);
      }
    }
  }

  /**
   * @param {Body} body
   * @param {boolean} isChosen
   */
  body({ name, side, x, y, facing, health, isHit }, isChosen) {
    const [colour, pixels] = [COLOURS[side], Math.min(10, Math.max(3.5, 0.6 * this.scale))];
    if (isChosen) this.disc(x, y, pixels + 5, null, "#ffffff");
    if (health <= 0) {
      const arm = (0.7 * pixels) / this.scale;
      for (const slant of [arm, -arm])
        this.line(
          [
            { x: x - arm, y: y - slant },
            { x: x + arm, y: y + slant },
          ],
          `${colour}80`,
          2,
        );
      return;
    }
    const nose = (1.9 * pixels) / this.scale;
    this.line(
      [
        { x, y },
        { x: x + Math.cos(facing) * nose, y: y + Math.sin(facing) * nose },
      ],
      colour,
      2,
    );
    // The press is hollow, so that colour is not all that tells it from the players.
    this.disc(x, y, pixels, "#10141b", isHit ? "#ffffff" : colour);
    this.disc(x, y, pixels * (side === "green" ? 0.3 : Math.sqrt(health)), colour);
    if (side !== "green" || isChosen) this.label(name, x, y, pixels + 12, isChosen ? "#ffffff" : colour);
  }
}
