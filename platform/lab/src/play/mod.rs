//! A text adventure at a prompt. The person is one more agent of the run, and each turn is a second of it.

mod narrator;
mod parser;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::{Arc, Mutex, PoisonError};

use greenroom_agents::runtime::{Context, Role};
use greenroom_config::Error;
use greenroom_engine::registry::Registry;
use greenroom_engine::run::{Guests, Run, RunOptions};
use greenroom_engine::society::Society;
use greenroom_engine::summary::Summary;
use greenroom_world::games::Adventure;
use greenroom_world::{AgentId, Deed, Name, Percept, Problem, Side, Span};
use schemars::JsonSchema;
use serde::Deserialize;

use self::narrator::{Narrator, Surroundings};
use self::parser::Wish;

const TURN: Span = Span::seconds(1);

pub struct Session<'a> {
    society: &'a Society,
    adventure: &'a Adventure,
    run: Run<'a>,
    player: AgentId,
    intent: Arc<Mutex<Option<Intent>>>,
    told: Rc<RefCell<Vec<String>>>,
    /// The thing that was last named.
    it: Option<Name>,
    pub is_over: bool,
}

enum Intent {
    Do(Deed),
    Say(String),
}

/// The person at the prompt.
#[derive(Default, Deserialize, JsonSchema)]
struct Keyboard {
    #[serde(skip)]
    intent: Arc<Mutex<Option<Intent>>>,
}

impl Role for Keyboard {
    type Config = Self;

    fn new(config: &Self) -> Self {
        Self { intent: config.intent.clone() }
    }

    fn step(&mut self, cx: &mut Context) {
        match self.intent.lock().unwrap_or_else(PoisonError::into_inner).take() {
            Some(Intent::Do(Deed { verb, target })) => cx.use_verb(verb, target),
            Some(Intent::Say(text)) => cx.say(&text),
            None => {}
        }
    }
}

impl<'a> Session<'a> {
    /// Also gives the opening.
    pub fn start(
        registry: &'a Registry,
        society: &'a Society,
        options: RunOptions,
    ) -> Result<(Self, Vec<String>), Error> {
        let not_one = || {
            Problem::new(format!("`{}` is not an adventure", society.name))
                .help("try `greenroom play tomb`, or watch it with `greenroom serve`")
        };
        let (adventure, intent) = (society.adventure.as_ref().ok_or_else(not_one)?, Arc::default());
        let (mut run, mut guests) = (
            Run::start(society, options)?,
            Guests::new(registry, society, Name::fixed("people"), Name::fixed("person")),
        );
        let pattern = guests.pattern::<Keyboard>(Side::Red, |config| config.intent = Arc::clone(&intent))?;
        let (player, told) = (guests.admit_as_any(&mut run, "you", &pattern)?, Rc::default());
        run.mark_live_if(true);
        run.add_observer(Box::new(Narrator::new(society, adventure.clone(), player, Rc::clone(&told))));
        let mut session = Self { society, adventure, run, player, intent, told, it: None, is_over: false };
        let first_turn = session.turn(None)?;
        let opening = [adventure.title.to_uppercase(), adventure.intro.clone()]
            .into_iter()
            .filter(|text| !text.is_empty());
        let opening = opening
            .flat_map(|text| [text, String::new()])
            .chain(session.around(|here| here.look()))
            .chain(first_turn);
        Ok((session, opening.chain(["(Type `help` for the commands.)".into()]).collect()))
    }

    /// Gives what is told in answer to a line. Only a deed, a word or a wait takes a turn.
    pub fn obey(&mut self, line: &str) -> Result<Vec<String>, Error> {
        Ok(match self.around(|here| parser::parse(line, here, self.it)) {
            Err(reply) => vec![reply],
            Ok(Wish::Look) => self.around(|here| here.look()),
            Ok(Wish::Inventory) => self.around(|here| here.belongings()),
            Ok(Wish::Help) => self.around(parser::help),
            Ok(Wish::Quit) => {
                self.is_over = true;
                Vec::new()
            }
            Ok(Wish::Wait) => Some(self.turn(None)?)
                .filter(|told| !told.is_empty())
                .unwrap_or_else(|| vec!["Time passes.".into()]),
            Ok(Wish::Say(text)) => Some(self.turn(Some(Intent::Say(text)))?)
                .filter(|told| !told.is_empty())
                .unwrap_or_else(|| vec!["Nobody answers.".into()]),
            Ok(Wish::Do(deed)) => {
                self.it = Some(deed.target).filter(|id| self.adventure.things.contains_key(id)).or(self.it);
                self.turn(Some(Intent::Do(deed)))?
            }
        })
    }

    fn turn(&mut self, intent: Option<Intent>) -> Result<Vec<String>, Error> {
        *self.intent.lock().unwrap_or_else(PoisonError::into_inner) = intent;
        for _ in 0..TURN.ticks() {
            self.is_over |= !self.run.tick()? || self.run.is_over();
        }
        let is_late = self.run.is_over() && !self.run.scene().is_over;
        Ok(self.told.take().into_iter().chain(is_late.then(|| "*** Time is up. ***".into())).collect())
    }

    fn around<T>(&self, look: impl FnOnce(&Surroundings) -> T) -> T {
        let (stage, mut percept) = (&self.society.setting.stage, Percept::default());
        self.run.scene().perceive(self.player, stage, &mut percept);
        look(&Surroundings { adventure: self.adventure, stage, percept: &percept, player: self.player })
    }

    pub fn finish(self) -> Result<Summary, Error> {
        self.run.finish()
    }
}
