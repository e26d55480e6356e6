// A run's events, reports, stories and teams, each as one item with all that the log has said of it.
//
// Nothing is scored here. The run's own `verdict` entries tie each claim to its event, and its `team-outcome` entries
// say how each team really did.

import { countUpTo, listIn } from "./lists.js";

/** @import {Phases} from "./phases.js" */
/** @import {Rulebook} from "./rulebook.js" */
/** @import {Claim, Entry, Happening, Item, Report, Story, Team, Wording} from "./types.js" */

export class Ledger {
  /**
   * @param {Rulebook} rulebook
   * @param {Phases} phases
   */
  constructor(rulebook, phases) {
    this.rulebook = rulebook;
    this.phases = phases;
    /** @type {Map<string, Item>} By the id that a link gives. */
    this.items = new Map();
    /** @type {Happening[]} In order of time, like the next three. */
    this.events = [];
    /** @type {Report[]} */
    this.reports = [];
    /** @type {Story[]} */
    this.stories = [];
    /** @type {Team[]} */
    this.teams = [];
    /** @type {Map<string, Happening[]>} The events that change their subject's state, by subject. */
    this.changes = new Map();
    /** The numbers that the next event and the next report have, unless they bring their own. */
    this.nextNumber = { event: 0, report: 0 };
    /** @type {Map<string, Entry>} The outcomes of teams whose first account has yet to be read. */
    this.earlyOutcomes = new Map();
  }

  /**
   * Takes an entry of the log. Returns false if it is of a kind that the ledger does not keep.
   * @param {Entry} entry
   */
  add(entry) {
    const [, kind] = entry;
    if (kind === "event") this.addEvent(entry);
    else if (kind === "report") this.addReport(entry);
    else if (kind === "story") this.addWording(entry);
    else if (kind === "team-log") this.addTeamAccount(entry);
    else if (kind === "team-outcome") this.addTeamOutcome(entry);
    else if (kind === "dismiss") this.addDismissal(entry);
    else if (kind === "verdict") this.addVerdict(entry);
    else return false;
    return true;
  }

  /**
   * @template {Item} T
   * @param {T[]} list
   * @param {T} item
   */
  keep(list, item) {
    list.push(item);
    this.items.set(item.id, item);
    return item;
  }

  /** @param {Entry} entry */
  addEvent([tick, , , body, number = this.nextNumber.event]) {
    this.nextNumber.event = number + 1;
    /** @type {Happening} */
    const event = { ...body, type: "event", id: `event:${number}`, tick, claims: [], episode: [] };
    const change = this.rulebook.changeOf(event.kind);
    if (change) {
      const changes = listIn(this.changes, event.subject);
      const previous = changes.at(-1);
      const fits = previous && [this.rulebook.changeOf(previous.kind)?.after, "any"].includes(change.before);
      // The event itself may begin a phase, as planting a bomb does.
      if (previous && fits && this.isOpenAt(previous, tick - 1)) event.episode = previous.episode;
      changes.push(event);
    }
    event.episode.push(event);
    this.keep(this.events, event);
  }

  /**
   * Whether an event left its subject open, and no new phase has reset it by a tick.
   * @param {Happening} event
   * @param {number} tick
   */
  isOpenAt(event, tick) {
    const state = this.rulebook.changeOf(event.kind)?.after;
    return this.rulebook.leavesOpen(event.kind) && !this.phases.hasUndone(event, state, tick);
  }

  /** @param {Entry} entry */
  addReport([tick, , source, body, number = this.nextNumber.report]) {
    this.nextNumber.report = number + 1;
    this.keep(this.reports, { ...body, type: "report", id: `report:${number}`, tick, source });
  }

  /** @param {Entry} entry */
  addWording([tick, , source, body]) {
    const id = `story:${source}:${body.id}`;
    const known = this.items.get(id);
    /** @type {Wording} */
    const wording = { withdrawn: false, ...body, tick };
    /** @type {Story} */
    const story = known?.type === "story" ? known : { ...wording, type: "story", id, source, wordings: [] };
    Object.assign(story, wording, { id, tick: story.tick });
    story.wordings.push(wording);
    if (!known) this.keep(this.stories, story);
    if (!this.rulebook.isKey(story.kind)) this.judge(story, undefined);
  }

  /** @param {Entry} entry */
  addTeamAccount([tick, , source, log]) {
    const id = `team:${source}:${log.team}`;
    const known = this.items.get(id);
    /** @type {Team} */
    const team = known?.type === "team" ? known : { type: "team", id, tick, source, log, accounts: [], dismissals: [] };
    if (!known) this.keep(this.teams, team);
    team.log = log;
    team.accounts.push({ tick, members: log.terms?.members ?? [] });
    if (log.terms) team.formedAt ??= tick;
    if (log.believed) team.endedAt = tick;
    const outcome = this.earlyOutcomes.get(id);
    if (outcome) this.addTeamOutcome(outcome);
  }

  /** @param {Entry} entry */
  addTeamOutcome(entry) {
    const [tick, , source, body] = entry;
    const id = `team:${source}:${body.team}`;
    const team = this.items.get(id);
    if (team?.type !== "team") {
      this.earlyOutcomes.set(id, entry);
      return;
    }
    this.earlyOutcomes.delete(id);
    team.outcome = body.outcome;
    team.endedAt = tick;
  }

  /** @param {Entry} entry */
  addDismissal([tick, , source, body]) {
    const team = this.items.get(`team:${source}:${body.team}`);
    if (team?.type === "team") team.dismissals.push({ tick, agents: body.agents });
  }

  /** @param {Entry} entry */
  addVerdict([, , source, { report, story, event, credit }]) {
    const claim = this.items.get(story === undefined ? `report:${report}` : `story:${source}:${story}`);
    if (claim?.type !== "report" && claim?.type !== "story") return;
    const matched = this.items.get(`event:${event}`);
    const verdict = { isFalse: event === null, credit, event: matched?.type === "event" ? matched : undefined };
    if (this.rulebook.isKey(claim.kind)) this.judge(claim, verdict);
  }

  /**
   * @param {Claim} claim
   * @param {Claim["verdict"]} verdict
   */
  judge(claim, verdict) {
    const earlier = claim.verdict?.event;
    if (earlier) earlier.claims = earlier.claims.filter((other) => other !== claim);
    claim.verdict = verdict;
    verdict?.event?.claims.push(claim);
  }

  /**
   * Drops what is older than a tick, but for teams that are still at work.
   * @param {number} tick
   */
  forgetBefore(tick) {
    /** @param {Item} item */
    const isKept = (item) => item.tick >= tick || (item.type === "team" && item.endedAt === undefined);
    this.items = new Map([...this.items].filter(([, item]) => isKept(item)));
    this.events = this.events.filter(isKept);
    this.reports = this.reports.filter(isKept);
    this.stories = this.stories.filter(isKept);
    this.teams = this.teams.filter(isKept);
    for (const [subject, events] of this.changes) this.changes.set(subject, events.filter(isKept));
  }

  /**
   * The last event up to a tick that changed a subject's state.
   * @param {string} subject
   * @param {number} tick
   */
  lastChange(subject, tick) {
    return lastUpTo(this.changes.get(subject) ?? [], tick);
  }

  /**
   * The teams that have formed and are at work at a tick.
   * @param {number} tick
   */
  teamsAtWork(tick) {
    return upTo(this.teams, tick).filter((team) => isAtWork(team, tick));
  }
}

/**
 * The items of a list in order of time, up to a tick.
 * @template {{tick: number}} T
 * @param {T[]} list
 * @param {number} tick
 */
export function upTo(list, tick) {
  return list.slice(
    0,
    countUpTo(list, tick, (item) => item.tick),
  );
}

/**
 * The last of them.
 * @template {{tick: number}} T
 * @param {T[]} list
 * @param {number} tick
 * @returns {T | undefined}
 */
export function lastUpTo(list, tick) {
  return list[countUpTo(list, tick, (item) => item.tick) - 1];
}

/**
 * A mediator that learns from the news lets the members go before it ends the team, and they may then join another.
 * @param {Team} team
 * @param {number} tick
 */
export function isAtWork(team, tick) {
  const { formedAt = Infinity, endedAt = Infinity, dismissals } = team;
  if (tick < formedAt || tick >= endedAt) return false;
  const dismissed = dismissals.filter((one) => one.tick > formedAt && one.tick <= tick).flatMap((one) => one.agents);
  return membersAt(team, tick).some((member) => !dismissed.includes(member.agent));
}

/**
 * A team's members at a tick. Before it formed, they are its last.
 * @param {Team} team
 * @param {number} tick
 */
export function membersAt({ accounts, formedAt = Infinity, log }, tick) {
  return (tick >= formedAt ? lastUpTo(accounts, tick)?.members : log.terms?.members) ?? [];
}

/**
 * The best credit that the reports, or the stories, earned for an event.
 * @param {Happening} event
 * @param {Claim["type"]} type
 */
export function creditOf(event, type) {
  return event.claims.reduce((best, claim) => Math.max(best, (claim.type === type && claim.verdict?.credit) || 0), 0);
}
