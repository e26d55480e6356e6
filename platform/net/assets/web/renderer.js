// A small WebGL renderer. The 3D view is made only of boxes, so it needs no library.
//
// A mesh is a flat list of triangles' vertices, each a position and then a colour.

/** @import {Camera} from "./types.js" */

/** @typedef {ReturnType<typeof projectionFor>} Projection */

const SKY = [0.42, 0.52, 0.65];
const FLOATS_PER_VERTEX = 6;
const BYTES_PER_FLOAT = 4;
/** A perspective projection, which clips at 0.1 m and at 200 m. */
const VERTEX_SHADER_SOURCE = `
attribute vec3 position, colour;
uniform vec3 eye, right, up, ahead;
uniform vec2 lens;
varying vec3 tint, worldPosition;
varying float depth;
void main() {
  vec3 offset = position - eye;
  depth = dot(offset, ahead);
  gl_Position = vec4(dot(offset, right) * lens.x, dot(offset, up) * lens.y, depth * 1.001 - 0.2, depth);
  tint = colour;
  worldPosition = position;
}`;
/** Adds a faint checkerboard to the ground, and fades to the sky from 15 m to 130 m. */
const FRAGMENT_SHADER_SOURCE = `
precision highp float;
varying vec3 tint, worldPosition;
varying float depth;
uniform float tiled;
void main() {
  vec3 tile = floor(worldPosition + 0.01);
  float shade = 1.0 - tiled * 0.06 * mod(tile.x + tile.y + tile.z, 2.0);
  gl_FragColor = vec4(mix(tint * shade, vec3(${SKY.join(", ")}), smoothstep(15.0, 130.0, depth)), 1.0);
}`;
/** A box's faces, but for the bottom. Bits 0, 1 and 2 of a corner's number are its x, y and z. */
const TOP_CORNERS = [4, 5, 7, 6];
const SIDE_FACES = [
  { corners: [0, 1, 5, 4], light: 0.62 },
  { corners: [2, 3, 7, 6], light: 0.78 },
  { corners: [0, 2, 6, 4], light: 0.7 },
  { corners: [1, 3, 7, 5], light: 0.86 },
];

/**
 * Adds a box to a mesh.
 * @param {number[]} mesh
 * @param {number[]} base The middle of its bottom.
 * @param {number[]} size
 * @param {number[]} colour From 0 to 255.
 * @param {number} yaw
 * @param {number} topLight How well its top is lit, up to 1.
 */
export function addBox(mesh, [x, y, z], [length, width, height], colour, yaw = 0, topLight = 1) {
  const cos = Math.cos(yaw);
  const sin = Math.sin(yaw);
  /** @type {(corners: number[], light: number) => void} */
  const addFace = ([a, b, c, d], light) => {
    for (const corner of [a, b, c, a, c, d]) {
      const along = ((corner & 1) - 0.5) * length;
      const across = (((corner >> 1) & 1) - 0.5) * width;
      const up = (corner >> 2) * height;
      mesh.push(x + along * cos - across * sin, y + along * sin + across * cos, z + up);
      for (const channel of colour) mesh.push((channel / 255) * light);
    }
  };
  addFace(TOP_CORNERS, topLight);
  for (const { corners, light } of SIDE_FACES) addFace(corners, light);
}

/**
 * A camera's position and axes, and as `lens` its horizontal and vertical focal lengths.
 * @param {Camera} camera
 * @param {HTMLCanvasElement} canvas
 * @param {number} degrees The horizontal field of view.
 */
export function projectionFor({ x, y, z, yaw, pitch }, canvas, degrees) {
  const cosYaw = Math.cos(yaw);
  const sinYaw = Math.sin(yaw);
  const cosPitch = Math.cos(pitch);
  const sinPitch = Math.sin(pitch);
  const focalLength = 1 / Math.tan((degrees * Math.PI) / 360);
  return {
    eye: [x, y, z],
    ahead: [cosYaw * cosPitch, sinYaw * cosPitch, sinPitch],
    right: [-sinYaw, cosYaw, 0],
    up: [-cosYaw * sinPitch, -sinYaw * sinPitch, cosPitch],
    lens: [focalLength, (focalLength * canvas.width) / canvas.height],
  };
}

export class Renderer {
  /** @param {WebGLRenderingContext} gl */
  constructor(gl) {
    this.gl = gl;
    this.program = gl.createProgram();
    this.attachShader(gl.VERTEX_SHADER, VERTEX_SHADER_SOURCE);
    this.attachShader(gl.FRAGMENT_SHADER, FRAGMENT_SHADER_SOURCE);
    gl.linkProgram(this.program);
    gl.useProgram(this.program);
    gl.enable(gl.DEPTH_TEST);
    gl.clearColor(SKY[0], SKY[1], SKY[2], 1);
    this.layers = {
      ground: { buffer: gl.createBuffer(), vertexCount: 0 },
      figures: { buffer: gl.createBuffer(), vertexCount: 0 },
    };
  }

  /**
   * @param {number} type
   * @param {string} source
   */
  attachShader(type, source) {
    const { gl } = this;
    const shader = /** @type {WebGLShader} */ (gl.createShader(type));
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(this.program, shader);
  }

  /**
   * Replaces a layer's mesh.
   * @param {"ground" | "figures"} name
   * @param {number[]} mesh
   */
  load(name, mesh) {
    const { gl } = this;
    gl.bindBuffer(gl.ARRAY_BUFFER, this.layers[name].buffer);
    gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(mesh), gl.DYNAMIC_DRAW);
    this.layers[name].vertexCount = mesh.length / FLOATS_PER_VERTEX;
  }

  /** @param {Projection} projection */
  draw({ lens, ...axes }) {
    const { gl, program } = this;
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.uniform2fv(gl.getUniformLocation(program, "lens"), lens);
    for (const [name, axis] of Object.entries(axes)) gl.uniform3fv(gl.getUniformLocation(program, name), axis);
    for (const [name, { buffer, vertexCount }] of Object.entries(this.layers)) {
      gl.uniform1f(gl.getUniformLocation(program, "tiled"), Number(name === "ground"));
      gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
      this.bindAttribute("position", 0);
      this.bindAttribute("colour", 3);
      gl.drawArrays(gl.TRIANGLES, 0, vertexCount);
    }
  }

  /**
   * Has an attribute read three floats of each vertex in the bound buffer.
   * @param {string} name
   * @param {number} firstFloat
   */
  bindAttribute(name, firstFloat) {
    const { gl } = this;
    const location = gl.getAttribLocation(this.program, name);
    gl.enableVertexAttribArray(location);
    const stride = BYTES_PER_FLOAT * FLOATS_PER_VERTEX;
    gl.vertexAttribPointer(location, 3, gl.FLOAT, false, stride, BYTES_PER_FLOAT * firstFloat);
  }
}
