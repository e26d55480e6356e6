// Boxes in WebGL: all that the 3D view is made of.

/** @import {Camera} from "./types.js" */

const SKY = [0.42, 0.52, 0.65];
const FLOATS_A_CORNER = 6;
const VERTEX = `
attribute vec3 place, colour;
uniform vec3 eye, right, up, ahead;
uniform vec2 lens;
varying vec3 tint, spot;
varying float depth;
void main() {
  vec3 away = place - eye;
  depth = dot(away, ahead);
  gl_Position = vec4(dot(away, right) * lens.x, dot(away, up) * lens.y, depth * 1.001 - 0.2, depth);
  tint = colour;
  spot = place;
}`;
const FRAGMENT = `
precision highp float;
varying vec3 tint, spot;
varying float depth;
uniform float tiled;
void main() {
  vec3 tile = floor(spot + 0.01);
  float shade = 1.0 - tiled * 0.06 * mod(tile.x + tile.y + tile.z, 2.0);
  gl_FragColor = vec4(mix(tint * shade, vec3(${SKY.join(", ")}), smoothstep(15.0, 130.0, depth)), 1.0);
}`;
/** Each face but the bottom: its corners, as bits for x, y and z, and how well it is lit. @type {[number[], number][]} */
const FACES = [
  [[4, 5, 7, 6], 1],
  [[0, 1, 5, 4], 0.62],
  [[2, 3, 7, 6], 0.78],
  [[0, 2, 6, 4], 0.7],
  [[1, 3, 7, 5], 0.86],
];

/**
 * Adds a box to a list of corners.
 * @param {number[]} mesh
 * @param {number[]} foot The middle of its bottom.
 * @param {number[]} size
 * @param {number[]} colour From 0 to 255.
 * @param {number} yaw
 * @param {number} top How well its top is lit.
 */
export function addBox(mesh, [x, y, z], [length, width, height], colour, yaw = 0, top = 1) {
  const [cos, sin] = [Math.cos(yaw), Math.sin(yaw)];
  for (const [[a, b, c, d], light] of FACES) {
    for (const corner of [a, b, c, a, c, d]) {
      const [along, across] = [((corner & 1) - 0.5) * length, (((corner >> 1) & 1) - 0.5) * width];
      mesh.push(x + along * cos - across * sin, y + along * sin + across * cos, z + (corner >> 2) * height);
      for (const part of colour) mesh.push((part / 255) * (light === 1 ? top : light));
    }
  }
}

/**
 * A camera's axes, and how much it magnifies across and up.
 * @param {Camera} camera
 * @param {HTMLCanvasElement} canvas
 * @param {number} degrees The width of its view.
 */
export function optics({ x, y, z, yaw, pitch }, canvas, degrees) {
  const [cos, sin, level, rise] = [Math.cos(yaw), Math.sin(yaw), Math.cos(pitch), Math.sin(pitch)];
  const across = 1 / Math.tan((degrees * Math.PI) / 360);
  return {
    eye: [x, y, z],
    ahead: [cos * level, sin * level, rise],
    right: [-sin, cos, 0],
    up: [-cos * rise, -sin * rise, level],
    lens: [across, (across * canvas.width) / canvas.height],
  };
}

export class Renderer {
  /** @param {WebGLRenderingContext} gl */
  constructor(gl) {
    this.gl = gl;
    this.program = gl.createProgram();
    for (const [type, source] of /** @type {const} */ ([
      [gl.VERTEX_SHADER, VERTEX],
      [gl.FRAGMENT_SHADER, FRAGMENT],
    ])) {
      const shader = /** @type {WebGLShader} */ (gl.createShader(type));
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(this.program, shader);
    }
    gl.linkProgram(this.program);
    gl.useProgram(this.program);
    gl.enable(gl.DEPTH_TEST);
    gl.clearColor(SKY[0], SKY[1], SKY[2], 1);
    this.layers = {
      ground: { buffer: gl.createBuffer(), corners: 0 },
      figures: { buffer: gl.createBuffer(), corners: 0 },
    };
  }

  /**
   * @param {"ground" | "figures"} name
   * @param {number[]} mesh
   */
  load(name, mesh) {
    const { gl } = this;
    gl.bindBuffer(gl.ARRAY_BUFFER, this.layers[name].buffer);
    gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(mesh), gl.DYNAMIC_DRAW);
    this.layers[name].corners = mesh.length / FLOATS_A_CORNER;
  }

  /** @param {ReturnType<typeof optics>} view */
  draw({ lens, ...axes }) {
    const { gl, program } = this;
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.uniform2fv(gl.getUniformLocation(program, "lens"), lens);
    for (const [name, axis] of Object.entries(axes)) gl.uniform3fv(gl.getUniformLocation(program, name), axis);
    for (const [name, { buffer, corners }] of Object.entries(this.layers)) {
      gl.uniform1f(gl.getUniformLocation(program, "tiled"), Number(name === "ground"));
      gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
      ["place", "colour"].forEach((attribute, number) => {
        gl.enableVertexAttribArray(gl.getAttribLocation(program, attribute));
        gl.vertexAttribPointer(
          gl.getAttribLocation(program, attribute),
          3,
          gl.FLOAT,
          false,
          4 * FLOATS_A_CORNER,
          12 * number,
        );
      });
      gl.drawArrays(gl.TRIANGLES, 0, corners);
    }
  }
}
