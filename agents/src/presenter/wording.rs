//! Sentences. Those about events come from the rulebook, so a presenter knows no game.

use std::collections::BTreeMap;

use glam::Vec3;
use greenroom_world::games::EventKind;
use greenroom_world::{Name, Scores, Side, Stage, Time};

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
        let what = format!("{} {}", before.subject, before.kind.as_str().replace('-', " "));
        if story.withdrawn {
            (!told.withdrawn).then(|| format!("We withdraw our story of the {what}."))
        } else if (before.kind, before.subject) != (now.kind, now.subject) {
            Some(format!("A correction: {}", self.sentence(now, cx)))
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
        let sentences =
            |event: &'_ EventKind| if named { event.named.clone() } else { event.unnamed.clone() };
        let own = stage.rulebook.event(claim.kind).map(sentences).filter(|sentences| !sentences.is_empty());
        let sentences = own.unwrap_or_else(|| sentences(&plain));
        let last =
            self.last_used.entry((claim.kind, named)).or_insert_with(|| cx.rng().below(sentences.len()));
        *last = (*last + 1 + cx.rng().below(sentences.len() - 1)) % sentences.len();

        let opponent = Side::named(claim.subject.as_str()).and_then(Side::opponent);
        let opponent = opponent.map_or("their opponents", |side| side.name().as_str());
        fill(&sentences[*last], |blank| match blank {
            "player" => claim.player.map(|player| player.to_string()),
            "subject" => Some(claim.subject.to_string()),
            "Subject" => Some(capital(claim.subject.as_str())),
            "opponent" => Some(opponent.to_owned()),
            "Opponent" => Some(capital(opponent)),
            "place" => Some(claim.place.map_or("somewhere".into(), |place| describe(place, stage))),
            _ => None,
        })
    }
}

/// Fills each `{blank}` once, so that a value with braces in it stays text.
fn fill(template: &str, value: impl Fn(&str) -> Option<String>) -> String {
    let mut pieces = template.split('{');
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |text, piece| {
        match piece.split_once('}').and_then(|(blank, rest)| Some((value(blank)?, rest))) {
            Some((value, rest)) => text + &value + rest,
            None => text + "{" + piece,
        }
    })
}

fn capital(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// A place, by the nearest of those worth watching.
fn describe(place: Vec3, stage: &Stage) -> String {
    let landmarks = stage.rulebook.watch.iter().filter_map(|&id| stage.object(id));
    let mut by_distance: Vec<_> =
        landmarks.map(|object| (stage.space.distance(object.home, place), object)).collect();
    by_distance.sort_by(|a, b| a.0.total_cmp(&b.0));
    let name = |id: Name| id.as_str().replace('-', " ");
    match by_distance[..] {
        [(metres, nearest), ..] if metres < AT_A_PLACE_METRES => format!("right by the {}", name(nearest.id)),
        [(near, _), (far, _), ..] if near > 0.6 * far => "in midfield".into(),
        [(metres, nearest), ..] => format!("{metres:.0} metres from the {}", name(nearest.id)),
        [] => "out in the field".into(),
    }
}

pub(super) fn opening(setting: &Setting) -> String {
    let clock = Time::START + setting.duration;
    format!("Welcome to {}. The clock runs to {clock}, and we are under way.", setting.stage.rulebook.title)
}

pub(super) fn score(before: Scores, now: Scores, sides: &[Side]) -> String {
    if let [only] = sides {
        return format!("That makes {} so far.", now.of(*only));
    }
    let Some(leader) = now.leader() else { return format!("All square at {} each.", now.red) };
    let (name, tally) = (capital(leader.name().as_str()), tally(now));
    let margin = |scores: Scores| (scores.red - scores.blue).abs();
    match before.leader() {
        None if before == Scores::default() => format!("{name} open the scoring: {tally}."),
        Some(same) if same == leader && margin(now) > margin(before) => {
            format!("{name} stretch their lead to {tally}.")
        }
        Some(same) if same == leader => format!("{name} still lead, but it is {tally} now."),
        _ => format!("{name} go ahead, {tally}."),
    }
}

pub(super) fn closing(scores: Scores, sides: &[Side], is_full_time: bool) -> String {
    if sides.len() < 2 {
        let total =
            sides.first().map(|side| format!(", with a score of {}", scores.of(*side))).unwrap_or_default();
        return format!("{}{total}.", if is_full_time { "Time is up" } else { "We must leave it there" });
    }
    match (scores.leader(), is_full_time) {
        (Some(winner), true) => format!("Full time, and {winner} win it {}.", tally(scores)),
        (None, true) => format!("Full time, and it ends level at {} each.", scores.red),
        (_, false) => format!("We must leave it there, at red {}, blue {}.", scores.red, scores.blue),
    }
}

fn tally(scores: Scores) -> String {
    format!("{}-{}", scores.red.max(scores.blue), scores.red.min(scores.blue))
}
