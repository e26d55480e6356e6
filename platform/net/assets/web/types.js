// The shapes that the server sends, as docs/viewer.md describes them. Only the type checker reads this file.

/** @typedef {string} Side Red, blue, green, or one that the society names. */
/** @typedef {[number, number, number]} Point */
/** @typedef {{kind: string, name: string, key: boolean, scores: boolean, death: boolean, change?: [before: string, after: string] | null}} Kind */
/** @typedef {{name: string, role: string, side: Side, offers: string[], group?: string, body?: boolean}} Agent */
/** @typedef {{x: number, y: number}} Position */
/** @typedef {[id: string, name: string, x: number, y: number]} Place */
/** @typedef {{colour: string, shape: import("./glyphs.js").Shape, isReporter: boolean}} Look How an agent is drawn. */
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
 * @property {Record<string, Record<string, number>>} [needs] What each kind of incident needs.
 * @property {Record<string, string[]>} [roles] The concepts that each role in a team supplies.
 * @property {boolean} [armed]
 * @property {Place[]} [sites] Where incidents can break out.
 * @property {Place[]} [landmarks] Where loads are carried to.
 * @property {Place[]} [places] An adventure's.
 * @property {{id: string, from: Point, to: Point}[]} [exits]
 * @property {Record<Side, string>} [lineups] Who plays each side, in a tournament.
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
/** @typedef {[tick: number, kind: string, from: string, body: any, number?: number]} Entry */
/** @typedef {Partial<Frame> & {tick: number, bodies: number[]}} EncodedFrame */
/**
 * A line of a replay, or a message from a live run. `gap` means that entries before these in `log` were lost.
 * @typedef {{frames?: EncodedFrame[], mail?: Mail[], thoughts?: Thoughts[], log?: Entry[], gap?: boolean, end?: number, over?: boolean}} Stretch
 */
/** @typedef {{agent: string, role: string}} Member */
/** @typedef {{expression: string, slots: string[][], roles: string[][], accept: number, cost: number}} Candidate */
/** @typedef {{agent: string, role: string, answer: string, arrives?: number, arrived?: number, went_well?: boolean}} Invitation */
/** @typedef {{prior: number, probability: number, factors: {feature: string, value: string, ratio: number}[]}} Estimate */
/** @typedef {{agent: string, metres?: number, seconds?: number, chance?: number, reliability: Estimate, quality: Estimate}} Reason */
/**
 * A mediator's account of a request for a team, as docs/records.md describes it. Its times are in seconds.
 * @typedef {object} TeamLog
 * @property {number} team
 * @property {string} request
 * @property {string} requester
 * @property {Side} side
 * @property {string | null} subject
 * @property {Point | null} place
 * @property {number | null} [deadline]
 * @property {number | null} [choice]
 * @property {Candidate[]} candidates
 * @property {string | null} chosen The `expression` of a candidate.
 * @property {boolean} [explored]
 * @property {Reason[]} [reasons]
 * @property {string[]} missing The concepts that no free provider supplies.
 * @property {Invitation[]} invitations
 * @property {{members: Member[], replaced?: Member[]} | null} terms The team, once it is formed.
 * @property {string | null} believed How the mediator believes that it ended, once it has.
 * @property {string} [because]
 * @property {Record<string, unknown>} [outputs]
 */
/**
 * A request for a team, with all that is known of it.
 * @typedef {object} Team
 * @property {"team"} type
 * @property {string} id
 * @property {number} tick When it was asked for.
 * @property {string} source The mediator.
 * @property {TeamLog} log The mediator's last account.
 * @property {{tick: number, members: Member[]}[]} accounts Its members at each account.
 * @property {{tick: number, agents: string[]}[]} dismissals
 * @property {number} [formedAt]
 * @property {number} [endedAt]
 * @property {string} [outcome] What really came of it.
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
 * What an event and a claim both have.
 * @typedef {object} Fact
 * @property {number} tick When it happened or was first said.
 * @property {string} kind
 * @property {string} subject
 * @property {string | null} player
 * @property {Point} [place]
 * @property {any} [data]
 */
/**
 * An event. `lasts` says that it can be claimed until the next such event of its subject. `claims` are those that the
 * run has matched with it, and `episode` is the events from the one that opened its subject to the one that ends it.
 * @typedef {Fact & {type: "event", id: string, players?: string[], lasts?: boolean, claims: Claim[], episode: Happening[]}} Happening
 */
/**
 * A claim in one wording. `at` is when it was noticed, in seconds. Only the audience is told the `sides` that it is about.
 * @typedef {Fact & {at?: number | null, text?: string, importance?: number, withdrawn?: boolean, status?: string,
 *   confidence?: number, reporters?: string[], sides?: Side[]}} Wording
 */
/** @typedef {{id: string, source: string, verdict?: {isFalse: boolean, credit: number, event?: Happening}}} Judged */
/** @typedef {Wording & Judged & {type: "report"}} Report */
/** @typedef {Wording & Judged & {type: "story", wordings: Wording[]}} Story It has the keys of its last wording. */
/** @typedef {Report | Story} Claim */
/** @typedef {Happening | Claim | Team} Item */
/**
 * The moment that the main page shows, and what is selected: at most one of an item, an agent and a message.
 * @typedef {object} Moment
 * @property {import("./store.js").Store} store
 * @property {number} tick
 * @property {Scene} scene
 * @property {import("./situation.js").Matter[]} matters
 * @property {string} selection Its id, or "".
 * @property {Item} [item]
 * @property {string} [agent]
 * @property {Mail} [message]
 */
/** @typedef {{name: string, side: Side, look: Look, x: number, y: number, z: number, facing: number, health: number, isFiring: boolean, isHit: boolean}} Body */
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
 * @property {string | null} carrier
 * @property {import("./glyphs.js").Shape} outline That of a pad.
 * @property {"flag" | "load" | "pad"} shape A load is anything else that is carried or dropped, and a pad is a place.
 * @property {string} colour
 * @property {{name: string, isOpen: boolean}} [incident] What its kind is called, if it is an incident.
 */
/** @typedef {{bodies: Body[], things: Thing[], items: [string, Point][], shots: Point[]}} Scene In metres and radians. */
/** @typedef {{x: number, y: number, z: number, yaw: number, pitch: number}} Camera */

export {};
