//! The character: a believable agent that has a personality and emotions, and knows no domain.
//!
//! It follows Doyle, "Virtual Intelligence from Artificial Reality: Building Stupid Agents in Smart
//! Environments". What it can do in a place comes from the world's annotations. Once a second it reads them,
//! lists its `options`, and takes the one with the greatest weighted appeal.

mod behaviour;
mod config;
mod feelings;
mod memory;
mod options;
mod personality;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use config::{CharacterConfig, Temperament};
use greenroom_ontology::Advert;
use greenroom_world::annotations::{Advice, Move, Standing};
use greenroom_world::bodies::{Body, BodyPlan};
use greenroom_world::{AgentId, Event, Name, OwnBody, Percept, Problem, Side, Span, Time};

use self::behaviour::{Behaviour, Expression, Kind, Scored, Topic};
use self::feelings::Feelings;
use self::memory::Memory;
use self::options::{FAINTEST_SHOWN, Situation};
use self::personality::Personality;
use crate::messages::{Advertise, Gesture};
use crate::runtime::{Context, Notion, On, Role, Routes, Setup, Thoughts};
use crate::weights::{Choice, Weights};
use crate::{Membership, Navigator, Teammate, outsider};

/// A character asks the world for annotations once a second, and chooses in the next tick, when they arrive.
/// It does so in mid-second, so that a person's deed on the second comes first.
const TICKS_PER_CHOICE: u64 = 10;
const ASKS_AT_TICK: u64 = 4;
const CHOOSES_AT_TICK: u64 = ASKS_AT_TICK + 1;
/// The current behaviour counts this share more than the others, so that a character does not dither.
const INERTIA: f32 = 0.1;
/// How long a character keeps up a response that a place suggests, before it has had enough.
const LINGERS_FOR: Span = Span::seconds(8);
/// The end of a stroll need not be reached exactly.
const STROLL_WITHIN_METRES: f32 = 2.0;
/// This turn in each tick makes a full circle in about a second and a half.
const SCAN_RADIANS_PER_TICK: f32 = 0.4;
/// The viewer calls an emotion below this level mild.
const MILD_BELOW: f32 = 0.5;

/// The `character` role.
pub struct Character {
    personality: Arc<Personality>,
    weights: Weights<Temperament>,
    patience: Span,
    keeps_for: Span,
    feelings: Feelings,
    memory: Memory,
    /// When the character last finished with each topic.
    finished_at: BTreeMap<Topic, Time>,
    /// The standing in a game that it last remarked on.
    remarked_standing: Option<Standing>,
    /// Whether anybody but a character has spoken since the last choice.
    is_spoken_to: bool,
    /// Where it would wander to.
    stroll: Option<Move>,
    current_move: Option<CurrentMove>,
    /// The last choice and its options, which the viewer shows.
    last_choice: Option<Choice<Behaviour>>,
    last_options: Vec<Scored>,
    navigator: Navigator,
    membership: Membership,
    /// What its group offers, and the roles that it has learned since.
    offers: Vec<Name>,
    advert: Advert,
}

/// The move that a character is making.
#[derive(Debug, Clone, Copy)]
struct CurrentMove {
    topic: Topic,
    movement: Move,
    /// When the character took up this topic.
    since: Time,
}

impl Role for Character {
    type Config = CharacterConfig;

    fn prepare(config: &mut CharacterConfig, setup: &mut Setup) -> Result<(), Problem> {
        config.prepare(setup)
    }

    fn body(config: &CharacterConfig) -> Option<BodyPlan> {
        Some(config.skill.into())
    }

    fn new(config: &CharacterConfig) -> Self {
        Self {
            personality: config.full_personality.get().clone(),
            weights: config.weights.clone(),
            patience: config.patience,
            keeps_for: config.keeps_for,
            feelings: Feelings::default(),
            memory: Memory::default(),
            finished_at: BTreeMap::new(),
            remarked_standing: Some(Standing::Even),
            is_spoken_to: false,
            stroll: None,
            current_move: None,
            last_choice: None,
            last_options: Vec::new(),
            navigator: Navigator::default(),
            membership: Membership::default(),
            offers: config.offers.clone(),
            advert: config.advert.clone(),
        }
    }

    fn routes(routes: &mut Routes<Self>) {
        routes.on::<Event>().sends::<Gesture>().sends::<Advertise>().teams();
    }

    fn step(&mut self, cx: &mut Context) {
        let percept = cx.percept();
        let has_companion = sees_companion(cx);
        self.feelings.update(percept, &self.personality);
        self.memory.update(percept, &cx.setting().stage, self.keeps_for, has_companion);
        self.membership.step(cx);
        let Some(body) = &percept.body else {
            self.current_move = None;
            return;
        };
        self.is_spoken_to |= percept.chat.iter().any(|remark| !is_character(remark.speaker, cx));
        match cx.time().tick() % TICKS_PER_CHOICE {
            ASKS_AT_TICK => cx.ask_world(),
            CHOOSES_AT_TICK => {
                self.advertise_learned_roles(cx);
                self.count_feelings(cx);
                self.choose(body, has_companion, cx);
            }
            _ => {}
        }
        self.continue_move(body, cx);
        fight(body, cx);
    }

    fn explain(&self, _: &Context) -> Thoughts {
        let doing = match &self.last_choice {
            Some(choice) => format!("{}, for {choice}", choice.option.topic),
            None => "nothing".to_owned(),
        };
        let mut thoughts = Thoughts::doing(doing);
        for (behaviour, features) in &self.last_options {
            thoughts.options.push((behaviour.topic.to_string(), self.weights.worth(features)));
        }
        for (emotion, level) in self.feelings.all() {
            if level >= FAINTEST_SHOWN {
                let strength = if level < MILD_BELOW { "mild" } else { "strong" };
                thoughts.beliefs.push(Notion::new(emotion.name(), Name::fixed(strength), None));
            }
        }
        thoughts
    }
}

impl Character {
    /// Tells the mediator of any role that the character has learned, if the ontology has that role.
    fn advertise_learned_roles(&mut self, cx: &mut Context) {
        let ontology = &cx.setting().ontology;
        let is_in_ontology = |role: &Name| ontology.role_id(role.as_str()).is_some();
        let mut has_learned = false;
        for job in self.memory.jobs.values() {
            if is_in_ontology(&job.role) && !self.offers.contains(&job.role) {
                self.offers.push(job.role);
                has_learned = true;
            }
        }
        if has_learned {
            let roles = self.offers.iter().copied().filter(is_in_ontology).collect();
            cx.send_all(cx.mediator(), Advertise::new(roles).saying(self.advert.clone()));
        }
    }

    fn count_feelings(&self, cx: &mut Context) {
        for (emotion, level) in self.feelings.all() {
            cx.count(&format!("felt.{}", emotion.name()), level.into());
        }
    }

    /// Lists the options, and starts the best one.
    fn choose(&mut self, body: &OwnBody, has_companion: bool, cx: &mut Context) {
        let now = cx.time();
        if self.stroll.is_none() {
            self.stroll = Some(Move::to(cx.space().anywhere(cx.rng()), STROLL_WITHIN_METRES));
        }
        self.stroll.take_if(|stroll| stroll.place.distance(body.position) <= stroll.within);
        if let Some(current) = self.current_move
            && current.topic.kind == Kind::Respond
            && now - current.since >= LINGERS_FOR
        {
            self.finished_at.insert(current.topic, now);
        }
        let situation = Situation {
            percept: cx.percept(),
            body,
            stage: &cx.setting().stage,
            feelings: &self.feelings,
            memory: &self.memory,
            finished_at: &self.finished_at,
            has_companion,
            is_spoken_to: std::mem::take(&mut self.is_spoken_to),
            patience: self.patience,
            remarked_standing: self.remarked_standing,
            team_role: self.membership.duty(now).map(|(role, _)| role),
            stroll: self.stroll,
        };
        self.last_options = situation.options();
        let options = self.last_options.iter().cloned();
        self.last_choice = self.weights.choose(options, INERTIA, |behaviour| self.is_under_way(behaviour));
        match &self.last_choice {
            Some(choice) => self.start(choice.option.clone(), cx),
            None => self.current_move = None,
        }
    }

    /// Whether the behaviour is the move that the character is already making.
    fn is_under_way(&self, behaviour: &Behaviour) -> bool {
        let Some(current) = self.current_move else { return false };
        behaviour.topic == current.topic
            && behaviour.movement.is_some_and(|movement| movement.place == current.movement.place)
    }

    /// Starts a behaviour, or carries on with it if its topic is that of the current move.
    fn start(&mut self, behaviour: Behaviour, cx: &mut Context) {
        let Behaviour { topic, movement, expression } = behaviour;
        let now = cx.time();
        cx.count(&format!("chose.{}", topic.kind.name()), 1.0);
        let continued = self.current_move.filter(|current| current.topic == topic);
        // Words and gestures alone do not interrupt the current move.
        if let Some(movement) = movement {
            let since = continued.map_or(now, |current| current.since);
            self.current_move = Some(CurrentMove { topic, movement, since });
        }
        // A remark or a deed counts as done at once, while standing somewhere goes on.
        if movement.is_none_or(|movement| movement.deed.is_some()) {
            self.finished_at.insert(topic, now);
        }
        self.remember(topic, cx.percept());
        if continued.is_none()
            && let Some(expression) = expression
        {
            self.express(expression, cx);
        }
    }

    /// Notes that a topic has been taken up, so that the character does not repeat it.
    fn remember(&mut self, topic: Topic, percept: &Percept) {
        let Some(source) = topic.source else { return };
        match (topic.kind, self.memory.puzzles.get_mut(&source)) {
            (Kind::Respond, _) => self.memory.prompts.retain(|prompt| prompt.reading.id != source),
            (Kind::Hint, Some(progress)) => progress.hints_given += 1,
            (Kind::Offer, Some(progress)) => progress.is_leading = true,
            (Kind::RemarkOnStanding, _) => self.remarked_standing = standing_in(source, percept),
            _ => {}
        }
    }

    fn express(&self, expression: Expression, cx: &mut Context) {
        let personality = &self.personality;
        let stage = &cx.setting().stage;
        let line = match expression {
            Expression::Gesture(emotion) => {
                if let Some(gestures) = personality.gestures.get(&emotion)
                    && let Some(text) = cx.rng().pick(gestures)
                {
                    cx.record(Gesture { emotion, text: text.clone() });
                }
                return;
            }
            Expression::Meaning(meaning) => personality.put_into_words(&meaning, stage, cx.rng()),
            Expression::Phrase(kind) => personality.phrase(kind, &[], cx.rng()),
            Expression::Role(role) => {
                personality.phrase("role", &[("role", &stage.rulebook.call(role))], cx.rng())
            }
        };
        if let Some(line) = line {
            cx.say(&line);
        }
    }

    /// Walks to the place of the current move, and there does its deed or looks about.
    fn continue_move(&mut self, body: &OwnBody, cx: &mut Context) {
        let Some(CurrentMove { movement, .. }) = self.current_move else { return };
        let has_arrived = self.navigator.go_to(cx, movement.place, movement.within);
        if !has_arrived {
            return;
        }
        if let Some(deed) = movement.deed {
            cx.use_verb(deed.verb, deed.target);
            if !movement.is_sustained {
                self.current_move = None;
            }
        } else if let Some(point) = movement.look {
            cx.look_at(point);
        } else {
            cx.look_along(body.facing.rotate_z(SCAN_RADIANS_PER_TICK));
        }
    }
}

/// A reflex, whatever the behaviour: shoots at the nearest enemy, or else turns towards a hit.
fn fight(body: &OwnBody, cx: &mut Context) {
    let percept = cx.percept();
    let stage = &cx.setting().stage;
    if let Some(enemy) = percept.sightings.iter().find(|other| stage.rulebook.are_foes(body.side, other.side))
    {
        if let Some(weapon) = outsider::best_weapon(percept, stage) {
            cx.wield(weapon);
        }
        cx.fire_at(enemy.position + Body::CHEST);
    } else if let Some(direction) = body.hit_from {
        cx.look_along(direction);
    }
}

/// The standing that a game's annotation gives in this percept.
fn standing_in(annotation: Name, percept: &Percept) -> Option<Standing> {
    percept.annotations.iter().find_map(|reading| match &reading.advice {
        Advice::Game(counsel) if reading.id == annotation => counsel.standing,
        _ => None,
    })
}

fn is_character(agent: AgentId, cx: &Context) -> bool {
    cx.directory().profile(agent).is_some_and(|other| other.role == cx.me().role)
}

/// Whether a companion is in sight: a player of the same side that is not another character.
fn sees_companion(cx: &Context) -> bool {
    let side = cx.me().side;
    if side == Side::Green {
        return false;
    }
    let rulebook = &cx.setting().stage.rulebook;
    let allies = cx.percept().sightings.iter().filter(|other| rulebook.are_allies(side, other.side));
    allies.filter_map(|ally| ally.id).any(|ally| !is_character(ally, cx))
}

/// A character that offers `truth` is sent the events, but learns the truth from its annotations alone.
impl On<Event> for Character {
    fn on(&mut self, _: &Event, _: AgentId, _: &mut Context) {}
}

impl Teammate for Character {
    fn membership(&mut self) -> &mut Membership {
        &mut self.membership
    }
}
