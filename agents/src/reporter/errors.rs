//! The errors that a society can give a reporter, in any game: it leaves things out, gets them wrong, and makes them up.

use std::collections::BTreeMap;

use greenroom_world::games::EventKind;
use greenroom_world::{AgentId, Name, Side, Site, Span, Stage, Time};
use serde_json::json;

use super::inference::outbreak_claim;
use crate::messages::{Basis, Claim, Notes};
use crate::runtime::Context;

/// After an error about a subject, its notes are left out for this long, or they would put the error right.
const UNNOTED_FOR: Span = Span::seconds(30);

#[derive(Debug, Default)]
pub(super) struct Errors {
    misses: f64,
    mistakes: f64,
    /// In a minute.
    lies: f64,
    next_lie_at: Option<Time>,
    /// The subjects of its latest claims that it missed or mistook, each with when.
    muddled: BTreeMap<Name, Time>,
}

impl Errors {
    pub(super) fn new(misses: f64, mistakes: f64, lies: f64) -> Self {
        Self { misses, mistakes, lies, ..Self::default() }
    }

    /// What the reporter says, given what it has seen. One without errors draws no random number.
    pub(super) fn distort(&mut self, seen: Vec<Claim>, cx: &mut Context) -> Vec<Claim> {
        let now = cx.time();
        let mut said = Vec::new();
        for claim in seen {
            if self.misses > 0.0 && cx.rng().chance(self.misses) {
                self.muddled.insert(claim.subject, now);
            } else if self.mistakes > 0.0 && cx.rng().chance(self.mistakes) {
                self.muddled.insert(claim.subject, now);
                said.extend(mistake(claim, cx));
            } else {
                self.muddled.remove(&claim.subject);
                said.push(claim);
            }
        }
        // Lies are a Poisson process.
        while self.lies > 0.0 && self.next_lie_at.is_none_or(|time| time <= now) {
            if self.next_lie_at.is_some() && cx.percept().body.is_some() {
                said.extend(lie(cx));
            }
            let wait = Span::seconds(60).scaled(cx.rng().exponential() / self.lies);
            self.next_lie_at = Some(self.next_lie_at.unwrap_or(now) + wait.max(Span::TICK));
        }
        said
    }

    pub(super) fn next_lie_at(&self) -> Option<Time> {
        self.next_lie_at
    }

    /// Takes out of some notes the objects that the reporter has lately been wrong about.
    pub(super) fn censor(&mut self, notes: &mut Notes, now: Time, stage: &Stage) {
        self.muddled.retain(|_, time| now - *time < UNNOTED_FOR);
        let is_muddled = |object: Name| {
            stage.object(object).is_some_and(|object| self.muddled.contains_key(&object.subject()))
        };
        notes.spells.retain(|spell| !is_muddled(spell.object));
    }
}

/// The claim with another kind, subject or player, as a lot decides. `None` if nothing about it could be different.
fn mistake(claim: Claim, cx: &mut Context) -> Option<Claim> {
    let stage = &cx.setting().stage;
    let rulebook = &stage.rulebook;
    let mut wrong = Vec::new();

    // A kind is mistaken for another that could have happened to the same subject just then.
    let before = |kind: &EventKind| kind.change.map(|(before, _)| before);
    let state_before = rulebook.event(claim.kind).and_then(before);
    let is_alike =
        |kind: &&EventKind| kind.name != claim.kind && state_before.is_some() && before(kind) == state_before;
    let kinds: Vec<Name> = rulebook.events.iter().filter(is_alike).map(|kind| kind.name).collect();
    if let Some(&kind) = cx.rng().pick(&kinds) {
        wrong.push(if rulebook.incidents.contains_key(&kind) {
            outbreak_claim(kind, claim.subject, stage, cx.time())
        } else {
            Claim { kind, ..claim.clone() }
        });
    }

    if let Some(site) = stage.sites.get(claim.subject) {
        let others = stage.sites.all().iter().filter(|other| other.id != site.id && other.mark == site.mark);
        let metres = |other: &&Site| other.position.distance(site.position);
        if let Some(neighbour) = others.min_by(|one, other| metres(one).total_cmp(&metres(other))) {
            wrong.push(Claim { subject: neighbour.id, place: Some(neighbour.position), ..claim.clone() });
        }
    } else if let Some(kind) = rulebook.event(claim.kind) {
        let mut subjects = possible_subjects(kind, cx);
        subjects.retain(|&subject| subject != claim.subject);
        if let Some(&subject) = cx.rng().pick(&subjects) {
            wrong.push(Claim { subject, ..claim.clone() });
        }
    }

    if claim.player.is_some() {
        let mut others = players(cx);
        others.retain(|&(player, _)| Some(player) != claim.player);
        if let Some(&(player, _)) = cx.rng().pick(&others) {
            wrong.push(Claim { player: Some(player), ..claim });
        }
    }
    cx.rng().pick(&wrong).cloned()
}

/// A made-up claim: of an incident at any site, or in another game of any key event.
fn lie(cx: &mut Context) -> Option<Claim> {
    let stage = &cx.setting().stage;
    let incidents: Vec<_> = stage.rulebook.incidents.iter().collect();
    if !incidents.is_empty() {
        let &(&name, kind) = cx.rng().pick(&incidents)?;
        let sites: Vec<Name> =
            stage.sites.all().iter().filter(|site| site.mark == kind.at).map(|site| site.id).collect();
        let &site = cx.rng().pick(&sites)?;
        return Some(outbreak_claim(name, site, stage, cx.time()));
    }
    let kinds: Vec<&EventKind> = stage.rulebook.events.iter().filter(|kind| kind.key).collect();
    let &kind = cx.rng().pick(&kinds)?;
    let subjects = possible_subjects(kind, cx);
    let &subject = cx.rng().pick(&subjects)?;
    let players = players(cx);
    let player = cx.rng().pick(&players).copied();
    let mut claim = Claim::new(kind.name, subject, player.map(|(player, _)| player));
    claim.basis = Basis::Witnessed;
    claim.place = cx.percept().body.map(|body| body.position);
    if let Some((_, side)) = player
        && kind.change.is_some_and(|(_, after)| after == "side")
    {
        claim.data = json!({ "side": side });
    }
    Some(claim)
}

/// What an event of this kind could be said to have happened to: the game's objects, or for a death the players.
fn possible_subjects(kind: &EventKind, cx: &Context) -> Vec<Name> {
    let objects = &cx.setting().stage.objects;
    if kind.is_death || objects.is_empty() {
        return players(cx).into_iter().map(|(player, _)| player.name()).collect();
    }
    let mut subjects: Vec<Name> = objects.iter().map(|object| object.subject()).collect();
    subjects.sort();
    subjects.dedup();
    subjects
}

fn players(cx: &Context) -> Vec<(AgentId, Side)> {
    let everybody = cx.directory().everybody();
    let playing = everybody.iter().filter(|agent| agent.has_body && agent.side != Side::Green);
    playing.map(|agent| (agent.id, agent.side)).collect()
}
