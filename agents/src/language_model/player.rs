//! A model with a body. It chooses among the options that the game offers, and a participant carries the choice out.

use std::collections::VecDeque;

use greenroom_world::Problem;
use serde_json::{Map, Value, json};

use super::conversation::Briefing;
use super::keys::ModelKeys;
use super::shape::{Field, Shape};
use crate::participant::{Opening, Participant, ParticipantConfig};
use crate::runtime::{Context, Offer, Role, Setup};

const PROMPT: &str = include_str!("prompts/player.txt");
const MAX_SIGHTINGS: usize = 8;
/// It is shown this many of the last lines that it has heard.
const MAX_CHAT_LINES: usize = 8;
const MAX_LINE_CHARS: usize = 140;

pub(super) struct PlayerJob {
    pub(super) participant: Participant,
    /// The options of the last question.
    openings: Vec<Opening>,
    chat: VecDeque<Value>,
}

impl PlayerJob {
    /// Prepares the participant, and gives the standard prompt.
    pub(super) fn prepare(
        keys: &ModelKeys,
        participant: &mut ParticipantConfig,
        setup: &mut Setup,
    ) -> Result<&'static str, Problem> {
        participant.skill = keys.skill.unwrap_or_default();
        participant.pace = keys.pace.unwrap_or(participant.pace);
        participant.chats = false;
        Participant::prepare(participant, setup).map_err(|problem| match problem.key() {
            Some("side") => problem.also("or give it a job, as with offers = [\"editor\"]"),
            _ => problem,
        })?;
        // Only the model says where it goes.
        setup.offers.retain(|&offer| offer != Offer::SETS_OUT);
        setup.offers.push(Offer::PARTICIPANT);
        Ok(PROMPT)
    }

    pub(super) fn new(config: &ParticipantConfig) -> Self {
        Self { participant: Participant::directed(config), openings: Vec::new(), chat: VecDeque::new() }
    }

    pub(super) fn step(&mut self, cx: &mut Context) {
        for remark in &cx.percept().chat {
            self.chat
                .push_back(json!({ "speaker": remark.speaker, "side": remark.side, "text": remark.text }));
        }
        self.chat.drain(..self.chat.len().saturating_sub(MAX_CHAT_LINES));
        self.participant.step(cx);
    }

    /// `None` if there is nothing to choose, as while it is dead or delivers what it carries.
    pub(super) fn brief(&mut self, cx: &Context) -> Option<Briefing> {
        let percept = cx.percept();
        let body = percept.body?;
        self.openings = self.participant.openings(cx);
        if self.openings.len() < 2 {
            return None;
        }
        let options: Map<String, Value> =
            self.openings.iter().map(|opening| (opening.name.clone(), opening.facts.clone())).collect();
        let in_sight = percept.sightings.iter().take(MAX_SIGHTINGS);
        let in_sight = in_sight.map(
            |other| json!({ "name": other.id, "side": other.side, "metres": other.distance.round() as u32 }),
        );
        let health = (100.0 * body.health).round() as u32;
        let data = json!({
            "you": { "name": body.id, "side": body.side, "health": health, "weapon": body.weapon },
            "phase": percept.phase.map(|phase| phase.name),
            "in_sight": Vec::from_iter(in_sight),
            "chat": std::mem::take(&mut self.chat),
            "options": options,
        });
        let names = self.openings.iter().map(|opening| &opening.name);
        let fields =
            vec![Field::new("option", Shape::one_of(names)), Field::new("say", Shape::Text(MAX_LINE_CHARS))];
        Some(Briefing { data, fields })
    }

    pub(super) fn obey(&mut self, answer: &Value, cx: &mut Context) -> Result<(), String> {
        let chosen = self.openings.iter().find(|opening| answer["option"] == opening.name);
        self.participant.follow(chosen.ok_or("the model chose none of its options")?, cx);
        if let Some(line) = answer["say"].as_str().filter(|line| !line.trim().is_empty()) {
            cx.say_to_side(line);
        }
        Ok(())
    }
}
