//! The lines that tell a client of its teams: an invitation, a muster, a dismissal, and a load to deliver. Only a client that has
//! offered roles is sent any, since the original protocol has none.

use glam::Vec3;
use greenroom_agents::messages::Dismiss;
use greenroom_agents::outsider::{Delivery, Duty, OpenInvitation};
use greenroom_world::{Name, Time};
use serde_json::json;

use super::ids::IdTable;
use super::wire::{self, Line, Lines};

pub(super) fn write_invitation(ids: &IdTable, open: &OpenInvitation, lines: &mut Lines) {
    let invite = open.invite;
    let mut line = lines.add("IVT");
    line.with("Id", invite.team).with("Request", word(invite.request)).with("Role", word(invite.role));
    add_goal(&mut line, ids, invite.subject, invite.place);
    line.with_optional("Deadline", invite.deadline.map(seconds)).with("AnswerBy", seconds(open.answer_by));
}

pub(super) fn write_muster(ids: &IdTable, duty: &Duty, lines: &mut Lines) {
    let mut line = lines.add("MUS");
    line.with("Id", duty.team).with("Request", word(duty.request)).with("Role", word(duty.role));
    add_goal(&mut line, ids, duty.subject, duty.place);
    line.with("Deadline", seconds(duty.deadline));
    line.with_optional("Gather", duty.gather.map(|metres| format!("{:.6}", IdTable::length(metres))));
    line.with_list(
        "Partners",
        duty.partners.iter().map(|member| (ids.player(member.agent).id, word(member.role))),
    );
}

pub(super) fn write_dismissal(dismiss: &Dismiss, lines: &mut Lines) {
    let outcome = json!(dismiss.outcome);
    lines.add("DIS").with("Id", dismiss.team).with("Outcome", outcome.as_str().unwrap_or(wire::NONE));
}

pub(super) fn write_delivery(ids: &IdTable, delivery: Delivery, lines: &mut Lines) {
    lines.add("DLV").with("To", word(delivery.to)).with("Location", ids.location(delivery.place));
}

/// Adds the id of the object that a team is about, and its place.
fn add_goal(line: &mut Line, ids: &IdTable, subject: Option<Name>, place: Option<Vec3>) {
    let object =
        subject.and_then(|subject| ids.stage.object_of(subject)).and_then(|object| ids.object(object.id));
    let target = object.map(|info| info.id.clone()).or_else(|| subject.map(word));
    line.with_optional("Target", target).with_optional("Location", place.map(|place| ids.location(place)));
}

fn word(name: Name) -> String {
    wire::word(name.as_str())
}

/// A time in the form of a batch's `Time`.
fn seconds(time: Time) -> String {
    format!("{:.6}", time.as_seconds())
}
