//! Doyle's stupid agent in a smart environment: it has a personality and feelings, and knows no domain.

mod feelings;
mod memory;
mod options;
mod personality;

use std::collections::BTreeMap;
use std::sync::Arc;

use greenroom_ontology::Advert;
use greenroom_world::annotations::{Advice, Emotion, Move, Standing};
use greenroom_world::bodies::{Body, BodyPlan, Skill};
use greenroom_world::{AgentId, Event, Name, OwnBody, Problem, Side, Span, Time};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use options::Temperament;

use self::feelings::Feelings;
use self::memory::Memory;
use self::options::{Idea, Scored, Show, Situation, Topic};
use self::personality::Personality;
use crate::messages::{Advertise, Gesture};
use crate::runtime::{Context, Notion, On, Prepared, Role, Routes, Setup, Thoughts};
use crate::weights::{Choice, Weights};
use crate::{Membership, Navigator, Teammate, outsider};

/// It asks the world and chooses once a second, in mid-second, so that a person's deed on the second comes first.
const BEAT_TICKS: u64 = 10;
const ASKS_AT: u64 = 4;
const INERTIA: f32 = 0.1;
/// How long it stays where a place suggests, before it has had enough.
const LINGERS_FOR: Span = Span::seconds(8);

/// Knows no game and no puzzle: it has a personality and feelings, and takes the rest from the world's annotations.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct CharacterConfig {
    /// timid, bold or robotic. It gives the defaults of `feels`, `fades`, `gestures` and `phrases`.
    pub personality: String,
    /// How strongly it feels fear, joy, anger, sorrow or wonder, where a typical agent has 1.
    pub feels: BTreeMap<Emotion, f32>,
    /// The time in which a feeling halves.
    pub fades: Option<Span>,
    /// What it does to show each emotion.
    pub gestures: BTreeMap<Emotion, Vec<String>>,
    /// Its ways to put a clue, try, warning, fact, offer, praise, role, ahead, even or behind.
    pub phrases: BTreeMap<String, Vec<String>>,
    /// How much it cares for each feature of a choice.
    pub weights: Weights<Temperament>,
    /// How long a companion may be stuck on one step before it takes over.
    pub patience: Span,
    /// How long it keeps a post in mind after leaving the place that told of it.
    pub keeps_for: Span,
    /// How well it aims, and the level at which games advise it.
    pub skill: Skill,
    #[serde(skip)]
    manner: Prepared<Arc<Personality>>,
    #[serde(skip)]
    advert: (Vec<Name>, Advert),
}

impl Default for CharacterConfig {
    fn default() -> Self {
        let (feels, fades, gestures, phrases, weights, skill, manner, advert) = Default::default();
        let (personality, patience, keeps_for) = ("bold".into(), Span::seconds(15), Span::seconds(60));
        Self {
            personality,
            feels,
            fades,
            gestures,
            phrases,
            weights,
            patience,
            keeps_for,
            skill,
            manner,
            advert,
        }
    }
}

/// The `character` role.
pub struct Character {
    personality: Arc<Personality>,
    weights: Weights<Temperament>,
    patience: Span,
    keeps_for: Span,
    feelings: Feelings,
    memory: Memory,
    last: BTreeMap<Topic, Time>,
    standing: Option<Standing>,
    is_spoken_to: bool,
    stroll: Option<Move>,
    /// The move in hand, with what it is for and since when.
    course: Option<(Topic, Move, Time)>,
    choice: Option<Choice<Idea>>,
    considered: Vec<Scored>,
    navigator: Navigator,
    membership: Membership,
    advert: (Vec<Name>, Advert),
}

impl Role for Character {
    type Config = CharacterConfig;

    fn prepare(config: &mut CharacterConfig, setup: &mut Setup) -> Result<(), Problem> {
        let mut personality =
            Personality::named(&config.personality).map_err(|problem| problem.at_key("personality"))?;
        config
            .feels
            .values()
            .try_for_each(|&strength| Problem::check_range("feels", strength, 0.0..=100.0))?;
        personality.feels.extend(&config.feels);
        personality.fades = config.fades.unwrap_or(personality.fades);
        Problem::check_range("fades", personality.fades, Span::TICK..=Span::LONGEST_RUN)?;
        personality.gestures.extend(config.gestures.clone());
        for (kind, phrases) in &config.phrases {
            personality.rephrase(kind, phrases).map_err(|problem| problem.at_key(kind).at_key("phrases"))?;
        }
        personality
            .leanings
            .iter()
            .for_each(|(name, factor)| config.weights.set(name, config.weights.get(name) * factor));
        config.manner.set(Arc::new(personality));
        config.advert = (setup.group_offers.clone(), setup.advert.clone());
        Ok(())
    }

    fn body(config: &CharacterConfig) -> Option<BodyPlan> {
        Some(config.skill.into())
    }

    fn new(config: &CharacterConfig) -> Self {
        Self {
            personality: config.manner.get().clone(),
            weights: config.weights.clone(),
            patience: config.patience,
            keeps_for: config.keeps_for,
            feelings: Feelings::default(),
            memory: Memory::default(),
            last: BTreeMap::new(),
            standing: Some(Standing::Even),
            is_spoken_to: false,
            stroll: None,
            course: None,
            choice: None,
            considered: Vec::new(),
            navigator: Navigator::default(),
            membership: Membership::default(),
            advert: config.advert.clone(),
        }
    }

    fn routes(routes: &mut Routes<Self>) {
        routes.on::<Event>().sends::<Gesture>().sends::<Advertise>().teams();
    }

    fn step(&mut self, cx: &mut Context) {
        let (percept, has_company) = (cx.percept(), has_company(cx));
        self.feelings.take_in(percept, &self.personality);
        self.memory.take_in(percept, &cx.setting().stage, self.keeps_for, has_company);
        self.membership.report_death(cx);
        let Some(body) = &percept.body else { return self.course = None };
        self.is_spoken_to |= percept.chat.iter().any(|remark| !is_character(remark.speaker, cx));
        match cx.time().tick() % BEAT_TICKS {
            ASKS_AT => cx.ask_world(),
            tick if tick == ASKS_AT + 1 => self.beat(body, has_company, cx),
            _ => {}
        }
        self.proceed(cx);
        let stage = &cx.setting().stage;
        if let Some(foe) =
            percept.sightings.iter().find(|other| stage.rulebook.are_foes(body.side, other.side))
        {
            outsider::best_weapon(percept, stage).into_iter().for_each(|weapon| cx.wield(weapon));
            cx.fire_at(foe.position + Body::CHEST);
        } else if let Some(direction) = body.hit_from {
            cx.look_along(direction);
        }
    }

    fn explain(&self, _: &Context) -> Thoughts {
        let name = |Idea { topic: (sort, source), .. }: &Idea| {
            source.map_or((*sort).to_owned(), |source| format!("{sort}: {source}"))
        };
        let felt = self.feelings.all().filter(|(_, level)| *level >= 0.15);
        let strength = |level| Name::fixed(if level < 0.5 { "mild" } else { "strong" });
        Thoughts {
            options: self
                .considered
                .iter()
                .map(|(idea, features)| (name(idea), self.weights.worth(features)))
                .collect(),
            beliefs: felt
                .map(|(emotion, level)| Notion::new(emotion.name(), strength(level), None))
                .collect(),
            ..Thoughts::doing(
                self.choice
                    .as_ref()
                    .map_or("nothing".into(), |choice| format!("{}, for {choice}", name(&choice.option))),
            )
        }
    }
}

fn is_character(agent: greenroom_world::AgentId, cx: &Context) -> bool {
    cx.directory().profile(agent).is_some_and(|other| other.role == cx.me().role)
}

/// Whether it sees a player of its side that is not another character.
fn has_company(cx: &Context) -> bool {
    let (side, rulebook) = (cx.me().side, &cx.setting().stage.rulebook);
    let allies = cx
        .percept()
        .sightings
        .iter()
        .filter(|other| side != Side::Green && rulebook.are_allies(side, other.side));
    allies.filter_map(|ally| ally.id).any(|ally| !is_character(ally, cx))
}

impl Character {
    fn beat(&mut self, body: &OwnBody, has_company: bool, cx: &mut Context) {
        let (percept, now) = (cx.percept(), cx.time());
        self.advertise(cx);
        self.feelings
            .all()
            .for_each(|(emotion, level)| cx.count(&format!("felt.{}", emotion.name()), level.into()));
        self.stroll = self.stroll.or_else(|| Some(Move::to(cx.space().anywhere(cx.rng()), 2.0)));
        self.stroll.take_if(|stroll| stroll.place.distance(body.position) <= stroll.within);
        if let Some((topic @ ("respond", _), _, since)) = self.course
            && now - since >= LINGERS_FOR
        {
            self.last.insert(topic, now);
        }
        let situation = Situation {
            percept,
            body,
            stage: &cx.setting().stage,
            feelings: &self.feelings,
            memory: &self.memory,
            last: &self.last,
            has_company,
            is_spoken_to: std::mem::take(&mut self.is_spoken_to),
            patience: self.patience,
            standing: self.standing,
            duty: self.membership.duty(now).map(|(role, _)| role),
            stroll: self.stroll,
        };
        self.considered = situation.options();
        let held = self.course.map(|(topic, next, _)| (topic, Some(next.place)));
        let is_held = |idea: &Idea| held == Some((idea.topic, idea.next.map(|next| next.place)));
        self.choice = self.weights.choose(self.considered.iter().cloned(), INERTIA, is_held);
        match self.choice.as_ref().map(|choice| choice.option.clone()) {
            Some(idea) => self.take_up(idea, cx),
            None => self.course = None,
        }
    }

    fn take_up(&mut self, Idea { topic, next, show }: Idea, cx: &mut Context) {
        let (now, (sort, source)) = (cx.time(), topic);
        cx.count(&format!("chose.{sort}"), 1.0);
        let since = self.course.filter(|(own, ..)| *own == topic).map(|(.., since)| since);
        // Words and gestures do not stop it where it is going.
        self.course = next.map(|next| (topic, next, since.unwrap_or(now))).or(self.course);
        if next.is_none_or(|next| next.deed.is_some()) {
            self.last.insert(topic, now);
        }
        self.memory.prompts.retain(|(reading, _)| ("respond", Some(reading.id)) != topic);
        if let Some(progress) = source.and_then(|id| self.memory.puzzles.get_mut(&id)) {
            progress.hints_given += usize::from(sort == "hint");
            progress.is_leading |= sort == "offer";
        }
        if sort == "standing" {
            let readings = cx.percept().annotations.iter().filter(|reading| Some(reading.id) == source);
            self.standing =
                readings
                    .filter_map(|reading| {
                        if let Advice::Game(counsel) = &reading.advice { counsel.standing } else { None }
                    })
                    .next();
        }
        let (manner, stage) = (&self.personality, &cx.setting().stage);
        let line = match show.filter(|_| since.is_none()) {
            Some(Show::Gesture(emotion)) => {
                let text =
                    manner.gestures.get(&emotion).and_then(|gestures| cx.rng().pick(gestures)).cloned();
                return text.into_iter().for_each(|text| cx.record(Gesture { emotion, text }));
            }
            Some(Show::Meaning(meaning)) => manner.word(&meaning, stage, cx.rng()),
            Some(Show::Phrase(kind)) => manner.phrase(kind, &[], cx.rng()),
            Some(Show::Role(role)) => {
                manner.phrase("role", &[("role", &stage.rulebook.call(role))], cx.rng())
            }
            None => None,
        };
        line.iter().for_each(|line| cx.say(line));
    }

    fn proceed(&mut self, cx: &mut Context) {
        let Some((_, next, _)) = self.course else { return };
        if !self.navigator.go_to(cx, next.place, next.within) {
            return;
        }
        match (next.deed, next.look, cx.percept().body) {
            (Some(deed), ..) => {
                cx.use_verb(deed.verb, deed.target);
                self.course.take_if(|_| !next.is_sustained);
            }
            (None, Some(place), _) => cx.look_at(place),
            (None, None, body) => body.iter().for_each(|body| cx.look_along(body.facing.rotate_z(0.4))),
        }
    }

    /// Tells the mediator of any role that it has learned, if the ontology has it.
    fn advertise(&mut self, cx: &mut Context) {
        let ((roles, advert), ontology) = (&mut self.advert, &cx.setting().ontology);
        let known = roles.len();
        for &(role, ..) in
            self.memory.jobs.values().filter(|(role, ..)| ontology.role_id(role.as_str()).is_some())
        {
            roles.extend((!roles.contains(&role)).then_some(role));
        }
        if roles.len() > known {
            let described = roles.iter().copied().filter(|role| ontology.role_id(role.as_str()).is_some());
            cx.send_all(cx.mediator(), Advertise { roles: described.collect(), advert: advert.clone() });
        }
    }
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
