// The shapes that the server sends, as docs/viewer.md describes them. Only the type checker reads this file.

/** @typedef {"red" | "blue" | "green"} Side */
/** @typedef {[number, number, number]} Point */
/** @typedef {{kind: string, name: string, key: boolean, scores: boolean, death: boolean}} Kind */
/** @typedef {{name: string, role: string, side: Side, offers: string[]}} Agent */
/** @typedef {{id: string, kind: string, side: Side | null, home: Point, name: string}} Fixture */
/**
 * @typedef {object} Header
 * @property {string} title
 * @property {number} ticks
 * @property {Side[]} sides
 * @property {boolean} free_for_all
 * @property {Kind[]} kinds
 * @property {[number, number] | null} size
 * @property {string[] | null} map
 * @property {Fixture[]} objects
 * @property {number} sight
 * @property {number} field_of_view
 * @property {string} [name]
 * @property {number} [seed]
 * @property {string | null} [editor]
 * @property {Agent[]} [agents]
 */
/** @typedef {{red: number, blue: number, best?: {player: string, points: number}}} Scores */
/** @typedef {[Scores, {name: string, since: number} | null]} Board */
/** @typedef {[id: string, kind: string, side: Side | null, state: string, carrier: string | null, place: Point | null]} ObjectRow */
/** @typedef {{tick: number, cast: string[], bodies: ArrayLike<number>, objects: ObjectRow[], items: [string, Point][], board: Board, shots: Point[]}} Frame */
/** @typedef {[tick: number, from: string, to: string[], kind: string, body: string | null]} Mail */
/** @typedef {[about: string, state: string, place: [number, number] | null, age: number | null]} Notion */
/** @typedef {[tick: number, agent: string, doing: string, options: [string, number][], beliefs: Notion[], sights: Notion[]]} Thoughts */
/** @typedef {[tick: number, kind: string, from: string, body: any]} Entry */
/** @typedef {{frames?: (Partial<Frame> & {tick: number, bodies: number[]})[], mail?: Mail[], thoughts?: Thoughts[], log?: Entry[], gap?: boolean}} Stretch */
/**
 * An event, a report or a story.
 * @typedef {object} Claim
 * @property {number} tick When it happened or was first said.
 * @property {number} at When it was noticed, in seconds.
 * @property {string} source
 * @property {string} kind
 * @property {string} subject
 * @property {string | null} player
 * @property {Point} [place]
 * @property {string} [text]
 * @property {number} [importance]
 * @property {boolean} [withdrawn]
 * @property {string} [basis]
 */
/** @typedef {{name: string, side: Side, x: number, y: number, z: number, facing: number, health: number, isFiring: boolean, isHit: boolean}} Body */
/** @typedef {{id: string, kind: string, side: Side | null, state: string, x: number, y: number, z: number, isCarried: boolean}} Thing */
/** @typedef {{bodies: Body[], things: Thing[], items: [string, Point][], shots: Point[]}} Scene In metres and radians. */
/** @typedef {{x: number, y: number, z: number, yaw: number, pitch: number}} Camera */

export {};
