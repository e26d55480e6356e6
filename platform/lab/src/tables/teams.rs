//! The tables `teams` and `invitations`, from the lines of `teams.jsonl`.

use greenroom_config::Error;
use serde_json::{Value, json};

use super::{Row, Visit, flat_row, items};

pub(super) const TEAM_COLUMNS: [&str; 20] = [
    "time",
    "mediator",
    "team",
    "side",
    "request",
    "subject",
    "x",
    "y",
    "z",
    "requester",
    "formed",
    "ended",
    "outcome",
    "believed",
    "because",
    "accept",
    "explored",
    "size",
    "members",
    "replaced",
];
pub(super) const INVITATION_COLUMNS: [&str; 14] = [
    "time",
    "mediator",
    "team",
    "request",
    "agent",
    "role",
    "answer",
    "arrives",
    "arrived",
    "went_well",
    "metres",
    "reliability",
    "quality",
    "outcome",
];

/// One request for a team.
pub(super) fn team_row(line: &Value) -> Row {
    let agents_in =
        |list: &Value| -> Value { items(list).iter().map(|member| member["agent"].clone()).collect() };
    let terms = &line["terms"];
    let chosen = items(&line["candidates"]).iter().find(|team| team["expression"] == line["chosen"]);
    let mut row = json!({
        "mediator": line["source"],
        "formed": terms["from"],
        "accept": chosen.map(|team| &team["accept"]),
        "size": items(&terms["members"]).len(),
        "members": agents_in(&terms["members"]),
        "replaced": agents_in(&terms["replaced"]),
    });
    let copied = [
        "time",
        "team",
        "side",
        "request",
        "subject",
        "place",
        "requester",
        "ended",
        "outcome",
        "believed",
        "because",
        "explored",
    ];
    for key in copied {
        row[key] = line[key].clone();
    }
    flat_row(row)
}

/// Each invitation of one request. The mediator's estimates are those of when it chose, and only of a first choice.
pub(super) fn each_invitation(line: &Value, visit: Visit<Row>) -> Result<(), Error> {
    for invitation in items(&line["invitations"]) {
        let reason = items(&line["reasons"]).iter().find(|reason| reason["agent"] == invitation["agent"]);
        let reason = reason.unwrap_or(&Value::Null);
        let mut row = json!({
            "mediator": line["source"],
            "metres": reason["metres"],
            "reliability": reason["reliability"]["probability"],
            "quality": reason["quality"]["probability"],
        });
        for key in ["time", "team", "request", "outcome"] {
            row[key] = line[key].clone();
        }
        for key in ["agent", "role", "answer", "arrives", "arrived", "went_well"] {
            row[key] = invitation[key].clone();
        }
        visit(flat_row(row))?;
    }
    Ok(())
}
