//! Sentences. Those about events come from the rulebook, so a presenter knows no game.

use std::collections::BTreeMap;

use glam::Vec3;
use greenroom_world::games::EventKind;
use greenroom_world::{Name, Side, Stage, Time};
use serde_json::Value;

use crate::messages::{Basis, Claim, Standing, Story};
use crate::runtime::{Context, Setting};

const AT_A_PLACE_METRES: f32 = 8.0;

#[derive(Debug, Default)]
pub(super) struct Wording {
    /// The sentence last used for each kind, named or not, so that none comes twice running.
    last_used: BTreeMap<(Name, bool), usize>,
}

impl Wording {
    pub(super) fn story(&mut self, story: &Story, cx: &mut Context) -> String {
        let sentence = self.sentence(&story.claim, cx);
        match (story.status, story.claim.basis) {
            (_, Basis::Witnessed) => sentence,
            (Standing::Conflicting, _) => format!("{sentence} Our reporters differ on that."),
            (Standing::Unconfirmed, Basis::Guessed) => {
                let hedges = [
                    "That is unconfirmed.",
                    "Or so our reporter believes.",
                    "We have one reporter's word for it.",
                ];
                format!("{sentence} {}", hedges[cx.rng().below(hedges.len())])
            }
            _ => sentence,
        }
    }

    /// What to say when a story that was told has changed, if the change is one that a listener would mind.
    pub(super) fn correction(&mut self, told: &Story, story: &Story, cx: &mut Context) -> Option<String> {
        let (before, now) = (&told.claim, &story.claim);
        let stage = &cx.setting().stage;
        let what = format!("{} {}", subject(before, stage), stage.rulebook.call(before.kind));
        if story.withdrawn {
            (!told.withdrawn).then(|| format!("We withdraw our story of the {what}."))
        } else if (before.kind, before.subject) != (now.kind, now.subject) {
            Some(format!("A correction: {}", self.sentence(now, cx)))
        } else if cx.directory().profile(now.subject.into()).is_some() && now.player != before.player {
            // "The red-1 frag was blue-2" would not say who did what to whom.
            let opening = if before.player.is_some() { "A correction" } else { "We now hear more" };
            now.player.map(|_| format!("{opening}: {}", self.sentence(now, cx)))
        } else {
            now.player.filter(|_| now.player != before.player).map(|player| match before.player {
                Some(wrong) => format!("A correction: that {what} was {player}, not {wrong}."),
                None => format!("We now hear that the {what} was {player}."),
            })
        }
    }

    fn sentence(&mut self, claim: &Claim, cx: &mut Context) -> String {
        let (stage, plain) = (&cx.setting().stage, EventKind::new(claim.kind));
        let named = claim.player.is_some();
        let value = |blank: &str| blank_value(blank, claim, stage);
        // One that speaks of what the claim does not say is passed over.
        let sentences = |event: &EventKind| -> Vec<String> {
            let templates = if named { &event.named } else { &event.unnamed };
            templates.iter().filter_map(|template| fill(template, value)).collect()
        };
        let own = stage.rulebook.event(claim.kind).map(sentences).filter(|sentences| !sentences.is_empty());
        let mut sentences = own.unwrap_or_else(|| sentences(&plain));
        sentences.extend(sentences.is_empty().then(|| format!("{}: {}.", claim.subject, claim.kind)));
        let last =
            self.last_used.entry((claim.kind, named)).or_insert_with(|| cx.rng().below(sentences.len()));
        *last = (*last + 1 + cx.rng().below(sentences.len() - 1)) % sentences.len();
        sentences.swap_remove(*last)
    }
}

fn blank_value(blank: &str, claim: &Claim, stage: &Stage) -> Option<String> {
    match blank {
        "player" => claim.player.map(|player| player.to_string()),
        "subject" => Some(subject(claim, stage)),
        "opponent" => {
            let opponent = Side::named(claim.subject.as_str()).and_then(Side::opponent);
            Some(opponent.map_or("their opponents".into(), |side| side.to_string()))
        }
        "place" => Some(claim.place.map_or("somewhere".into(), |place| describe(place, stage))),
        _ if blank.to_lowercase() != blank => {
            blank_value(&blank.to_lowercase(), claim, stage).map(|value| capital(&value))
        }
        _ => match claim.data.get(blank)? {
            Value::String(text) => Some(stage.rulebook.names.get(text).unwrap_or(text).clone()),
            Value::Number(number) => Some(number.to_string()),
            _ => None,
        },
    }
}

/// An object is called what the theme calls it. Any other subject, such as a player, keeps its name.
fn subject(claim: &Claim, stage: &Stage) -> String {
    stage
        .object(claim.subject)
        .map_or_else(|| claim.subject.to_string(), |object| stage.rulebook.call(object.id))
}

/// Fills each `{blank}` once, so that a value with braces in it stays text. `None` if one has no value.
fn fill(template: &str, value: impl Fn(&str) -> Option<String>) -> Option<String> {
    let mut pieces = template.split('{');
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.try_fold(start, |text, piece| match piece.split_once('}') {
        Some((blank, rest)) => Some(text + value(blank)?.as_str() + rest),
        None => Some(text + "{" + piece),
    })
}

pub(super) fn capital(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// A place, by the nearest of those worth watching.
fn describe(place: Vec3, stage: &Stage) -> String {
    let landmarks = stage.rulebook.watch.iter().filter_map(|&id| stage.object(id));
    let mut by_distance: Vec<_> =
        landmarks.map(|object| (stage.space.distance(object.home, place), object)).collect();
    by_distance.sort_by(|a, b| a.0.total_cmp(&b.0));
    let name = |id: Name| stage.rulebook.call_the(id);
    match by_distance[..] {
        [(metres, nearest), ..] if metres < AT_A_PLACE_METRES => format!("right by {}", name(nearest.id)),
        [(near, _), (far, _), ..] if near > 0.6 * far => "in midfield".into(),
        [(metres, nearest), ..] => format!("some {metres:.0} metres from {}", name(nearest.id)),
        [] => "out in the field".into(),
    }
}

pub(super) fn opening(setting: &Setting) -> String {
    let clock = Time::START + setting.duration;
    format!("Welcome to {}. The clock runs to {clock}, and we are under way.", setting.stage.rulebook.title)
}
