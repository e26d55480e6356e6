// The shapes that the server sends, as docs/viewer.md describes them. Only the type checker reads this file.

/** @typedef {string} Side Red, blue, green, or one that the society names. */
/** @typedef {[number, number, number]} Point */
/** @typedef {{kind: string, name: string, key: boolean, scores: boolean, death: boolean}} Kind */
/** @typedef {{name: string, role: string, side: Side, offers: string[]}} Agent */
/** @typedef {{id: string, kind: string, side: Side | null, home: Point, name: string}} Fixture */
/**
 * @typedef {object} Header
 * @property {Record<string, {roles: string[], classes: string[]}>} [offers] What a person on each side can offer.
 * @property {string} title
 * @property {number} ticks
 * @property {Side[]} sides
 * @property {Record<Side, string> | null} [colours] Those of the sides that the society names.
 * @property {boolean} free_for_all
 * @property {Kind[]} kinds
 * @property {[number, number] | null} size
 * @property {string[] | null} map
 * @property {string} [credit] Whom to credit for the map.
 * @property {Fixture[]} objects
 * @property {Record<string, string> | null} [incidents] What each kind of incident is called.
 * @property {number} sight
 * @property {number} field_of_view
 * @property {string} [name]
 * @property {number} [seed]
 * @property {string | null} [editor]
 * @property {Agent[]} [agents]
 */
/** @typedef {Record<Side, number> & {best?: {player: string, points: number}}} Scores */
/** @typedef {[Scores, {name: string, since: number} | null]} Board */
/** @typedef {[id: string, kind: string, side: Side | null, state: string, carrier: string | null, place: Point | null]} ObjectRow */
/** @typedef {{tick: number, cast: string[], bodies: ArrayLike<number>, objects: ObjectRow[], items: [string, Point][], board: Board, shots: Point[], sides: Side[]}} Frame */
/** @typedef {[tick: number, from: string, to: string[], kind: string, body: string | null]} Mail */
/** @typedef {[about: string, state: string, place: [number, number] | null, age: number | null]} Notion A belief or a sight. */
/** @typedef {[tick: number, agent: string, doing: string, options: [string, number][], beliefs: Notion[], sights: Notion[]]} Thoughts */
/** @typedef {[tick: number, kind: string, from: string, body: any]} Entry */
/** @typedef {Partial<Frame> & {tick: number, bodies: number[]}} EncodedFrame */
/**
 * A line of a replay, or a message from a live run. `gap` means that entries before these in `log` were lost.
 * @typedef {{frames?: EncodedFrame[], mail?: Mail[], thoughts?: Thoughts[], log?: Entry[], gap?: boolean}} Stretch
 */
/** @typedef {{agent: string, role: string}} Member */
/** @typedef {{expression: string, slots: string[][], roles: string[][], accept: number, cost: number}} Candidate */
/**
 * A mediator's account of a request for a team.
 * @typedef {object} TeamRequest
 * @property {string} source The mediator.
 * @property {number} time In seconds.
 * @property {string} request
 * @property {string} requester
 * @property {Candidate[]} candidates
 * @property {string | null} chosen The `expression` of a candidate.
 * @property {string[]} missing The concepts that no free provider supplies.
 * @property {{agent: string, answer: string, went_well?: boolean}[]} invitations
 * @property {{members: Member[]} | null} terms The team, once it is formed.
 * @property {string | null} believed How the mediator believes that it ended, once it has.
 */
/** @typedef {{speaker: string, side: string, text: string}} Remark */
/**
 * @typedef {object} Sighting
 * @property {string | null} id Null for a body that is not recognised.
 * @property {Side} side
 * @property {Point} position
 * @property {Point} velocity
 * @property {Point} facing
 * @property {number | null} [health]
 * @property {boolean} [is_firing]
 */
/** @typedef {Sighting & {id: string, health: number, armour: number, weapon: string | null, hit_from: unknown}} OwnBody */
/**
 * What a player's body senses, as docs/messages.md describes it.
 * @typedef {object} Percept
 * @property {number} time In seconds.
 * @property {OwnBody | null} body Null while it is dead.
 * @property {Sighting[]} sightings
 * @property {Sighting[]} fallen
 * @property {{id: string, kind: string, side: Side | null, state: string, position: Point, carrier: string | null}[]} objects
 * @property {{kind: string, position: Point, is_there: boolean}[]} items
 * @property {{name: string, ammo: number | null}[]} weapons
 * @property {Remark[]} chat
 * @property {Scores} scores
 */
/** @typedef {string | Record<string, string> | null} Assignment A reporter's job, such as `{watch: "red-base"}`. */
/**
 * An event, a report or a story.
 * @typedef {object} Claim
 * @property {number} tick When it happened or was first said.
 * @property {number} at When it was noticed, in seconds.
 * @property {string} source
 * @property {string} kind
 * @property {string} subject
 * @property {string | null} player
 * @property {string[]} [players] Everybody who did an event, where there were several.
 * @property {boolean} [lasts] Whether an event can be claimed until the next such event of its subject.
 * @property {Point} [place]
 * @property {string} [text]
 * @property {number} [importance]
 * @property {boolean} [withdrawn]
 * @property {string} [basis]
 */
/** @typedef {{name: string, side: Side, x: number, y: number, z: number, facing: number, health: number, isFiring: boolean, isHit: boolean}} Body */
/**
 * One of the game's objects, ready to draw.
 * @typedef {object} Thing
 * @property {string} id
 * @property {string} kind
 * @property {Side | null} side
 * @property {string} state
 * @property {number} x
 * @property {number} y
 * @property {number} z
 * @property {boolean} isCarried
 * @property {"flag" | "load" | "pad"} shape A load is anything else that is carried or dropped, and a pad is a place.
 * @property {string} colour
 * @property {{name: string, isOpen: boolean}} [incident] What its kind is called, if it is an incident.
 */
/** @typedef {{bodies: Body[], things: Thing[], items: [string, Point][], shots: Point[]}} Scene In metres and radians. */
/** @typedef {{x: number, y: number, z: number, yaw: number, pitch: number}} Camera */

export {};
