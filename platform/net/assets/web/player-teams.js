// What a person who plays is told of their teams: an invitation to answer, or the job that they have taken on.

import { html } from "./dom.js";

/** @import {Option} from "./dom.js" */
/** @import {Percept, Point} from "./types.js" */

/** @typedef {{request: string, role: string, subject?: string | null, place?: Point | null}} Job */
/**
 * @typedef {object} TeamView
 * @property {(Job & {answer_by: number}) | null} invitation
 * @property {(Job & {deadline: number, partners: {agent: string, role: string}[], should_wait: boolean}) | null} duty
 * @property {{to: string, place: Point} | null} delivery
 * @property {string | null} last_outcome
 */

/** The outcomes that are worth telling. The others only mean that the team is over. */
const OUTCOME_TEXTS = new Map([
  ["succeeded", "Your last team succeeded."],
  ["failed", "Your last team failed."],
]);

/**
 * The choices of what to offer the mediator.
 * @param {{roles: string[], classes: string[]}} offers What a player of the chosen side may offer.
 * @returns {Option[]}
 */
export function offerOptions({ roles, classes }) {
  /** @type {Option[]} */
  const options = [];
  if (roles.length) options.push(["any", "Invite me in any role"]);
  for (const name of classes) options.push([name, `Play the ${name} class`]);
  for (const role of roles) options.push([role, `Invite me only as ${role}`]);
  options.push(["", "Do not invite me"]);
  return options;
}

/**
 * The text of the notice about teams, which is empty if there is nothing to tell.
 * @param {TeamView} view
 * @param {Percept} percept
 */
export function teamNotice({ invitation, duty, delivery, last_outcome: lastOutcome }, percept) {
  /** @param {number} time */
  const secondsTo = (time) => Math.max(0, Math.ceil(time - percept.time));
  if (invitation) {
    return [
      html("b", {}, "Invitation: "),
      `${describe(invitation, percept)} (${secondsTo(invitation.answer_by)} s) `,
      html("button", { "data-reply": "accept" }, "Accept ", html("kbd", {}, "Y")),
      html("button", { "data-reply": "decline" }, "Decline ", html("kbd", {}, "N")),
    ];
  }
  if (delivery) return [html("b", {}, "Your load: "), `bring it to the ${delivery.to} that is ringed on the map.`];
  if (duty) {
    const partners = duty.partners.map(({ agent, role }) => `, with ${agent} as ${role}`).join("");
    const pace = duty.should_wait ? "Wait here for the others." : `${secondsTo(duty.deadline)} s left.`;
    return [html("b", {}, "Your team: "), `${describe(duty, percept)}${partners}. ${pace}`];
  }
  return [OUTCOME_TEXTS.get(lastOutcome ?? "") ?? ""];
}

/**
 * @param {Job} job
 * @param {Percept} percept
 */
function describe({ request, role, subject, place }, { body }) {
  const about = subject ? ` (${subject.replaceAll("-", " ")})` : "";
  const metres = place && body && Math.round(Math.hypot(place[0] - body.position[0], place[1] - body.position[1]));
  return `${request}${about} as ${role}${metres ? `, ${metres} m away` : ""}`;
}
