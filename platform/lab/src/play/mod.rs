//! Playing a text adventure at a prompt. The person is one more agent of the run, and each turn is one second of it.
//!
//! The `parser` turns a typed line into a command, the `keyboard` role carries that out in the world, and the
//! `narrator` puts what happens into words.

mod english;
mod keyboard;
mod narrator;
mod nouns;
mod parser;
mod scenario;
mod surroundings;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use greenroom_config::Error;
use greenroom_engine::registry::Registry;
use greenroom_engine::run::{Guests, Run, RunOptions};
use greenroom_engine::society::Society;
use greenroom_engine::summary::Summary;
use greenroom_world::games::Adventure;
use greenroom_world::{AgentId, Name, Problem, Side, Span};
pub use keyboard::person_at_prompt_role;
pub use scenario::AdventureScenario;

use self::keyboard::{Intent, Keyboard};
use self::narrator::Narrator;
use self::parser::Command;
use self::surroundings::Surroundings;

const TURN: Span = Span::seconds(1);
const GUEST_GROUP: Name = Name::fixed("people");
const PLAYER_NAME: &str = "you";

/// An adventure that a person is playing. All that it tells them comes as a list of paragraphs.
pub struct Session<'a> {
    society: &'a Society,
    adventure: Arc<Adventure>,
    run: Run<'a>,
    player: AgentId,
    keyboard: Keyboard,
    /// What the narrator has written since the last turn.
    narration: Rc<RefCell<Vec<String>>>,
    /// The thing that the word "it" stands for.
    last_thing: Option<Name>,
    is_over: bool,
}

impl<'a> Session<'a> {
    /// Starts the run with the person in it, and returns the opening text too.
    pub fn start(
        registry: &'a Registry,
        society: &'a Society,
        options: RunOptions,
    ) -> Result<(Self, Vec<String>), Error> {
        let Some(adventure) = society.scenario::<Adventure>() else {
            let problem = Problem::new(format!("`{}` is not an adventure", society.name));
            return Err(problem.help("try `greenroom play tomb`, or watch it with `greenroom serve`").into());
        };
        let mut run = Run::start(society, options)?;
        let keyboard = Keyboard::default();
        let mut guests = Guests::new(registry, society, GUEST_GROUP);
        let pattern = guests.pattern::<Keyboard>(Side::Red, &[], |config| *config = keyboard.clone())?;
        let player = guests.admit_as_any(&mut run, PLAYER_NAME, &pattern)?;
        run.mark_live_if(true);

        let narration = Rc::default();
        run.add_observer(Box::new(Narrator::new(society, adventure.clone(), player, Rc::clone(&narration))));
        let mut session =
            Self { society, adventure, run, player, keyboard, narration, last_thing: None, is_over: false };
        let opening = session.open()?;
        Ok((session, opening))
    }

    /// Whether the adventure has been solved, time is up, or the person has quit.
    pub fn is_over(&self) -> bool {
        self.is_over
    }

    /// Returns the answer to a typed line. Only doing, saying or waiting takes a turn.
    pub fn respond(&mut self, line: &str) -> Result<Vec<String>, Error> {
        let here = self.surroundings();
        let command = match parser::parse(line, &here, self.last_thing) {
            Ok(command) => command,
            Err(reply) => return Ok(vec![reply]),
        };
        match command {
            Command::Look => Ok(here.look()),
            Command::Inventory => Ok(here.inventory()),
            Command::Help => Ok(parser::help(&here)),
            Command::Quit => {
                self.is_over = true;
                Ok(Vec::new())
            }
            Command::Wait => Ok(or_if_empty(self.play_turn(None)?, "Time passes.")),
            Command::Say(text) => {
                Ok(or_if_empty(self.play_turn(Some(Intent::Say(text)))?, "Nobody answers."))
            }
            Command::Do(deed) => {
                if self.adventure.things.contains_key(&deed.target) {
                    self.last_thing = Some(deed.target);
                }
                self.play_turn(Some(Intent::Do(deed)))
            }
        }
    }

    /// Ends the run and completes its records.
    pub fn finish(self) -> Result<Summary, Error> {
        self.run.finish()
    }

    /// Plays a first turn, in which the person's body appears, and returns the opening text.
    fn open(&mut self) -> Result<Vec<String>, Error> {
        let first_turn = self.play_turn(None)?;
        let mut opening = Vec::new();
        for text in [self.adventure.title.to_uppercase(), self.adventure.intro.clone()] {
            if !text.is_empty() {
                opening.extend([text, String::new()]);
            }
        }
        opening.extend(self.surroundings().look());
        opening.extend(first_turn);
        opening.push("(Type `help` for the commands.)".into());
        Ok(opening)
    }

    fn play_turn(&mut self, intent: Option<Intent>) -> Result<Vec<String>, Error> {
        self.keyboard.replace_intent(intent);
        for _ in 0..TURN.ticks() {
            let has_ticked = self.run.tick()?;
            if !has_ticked || self.run.is_over() {
                self.is_over = true;
            }
        }
        let mut narration = self.narration.take();
        let is_time_up = self.run.is_over() && !self.run.scene().is_over;
        if is_time_up {
            narration.push("*** Time is up. ***".into());
        }
        Ok(narration)
    }

    fn surroundings(&self) -> Surroundings<'_> {
        Surroundings::new(&self.adventure, &self.society.setting.stage, self.run.scene(), self.player)
    }
}

fn or_if_empty(narration: Vec<String>, fallback: &str) -> Vec<String> {
    if narration.is_empty() { vec![fallback.to_owned()] } else { narration }
}
