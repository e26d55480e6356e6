//! One run, stepped by its learners' choices.

use std::path::PathBuf;

use greenroom_config::Error;
use greenroom_engine::outlets::Console;
use greenroom_engine::run::{Run, RunOptions};
use greenroom_engine::society::Society;
use greenroom_world::{Percept, Problem, Scene};
use serde_json::{Value, json};

use super::compass::Compass;
use super::learner::{Choice, Seat};
use super::observation::{Sheet, View};
use super::rewards::Rewards;
use super::state::StateLayout;
use super::{Answer, picture};

pub(super) struct Episode<'a> {
    society: &'a Society,
    /// Or once that is over, its last scene.
    run: Result<Run<'a>, Scene>,
    seats: &'a [Seat],
    views: Vec<View>,
    compass: &'a mut Compass,
    rewards: Rewards,
    repeat: u32,
    percept: Percept,
}

pub(super) fn needs_reset() -> Problem {
    Problem::new("no episode is under way").help("call reset()")
}

impl<'a> Episode<'a> {
    pub(super) fn start(
        society: &'a Society,
        seats: &'a [Seat],
        compass: &'a mut Compass,
        repeat: u32,
        out: Option<PathBuf>,
    ) -> Result<Self, Error> {
        let options = out.into_iter().fold(RunOptions::new().console(Console::Off), RunOptions::out);
        let (mut run, stage) = (Run::start(society, options)?, &society.setting.stage);
        let rewards = Rewards::new(stage, seats, run.scene());
        run.add_observer(rewards.observer());
        compass.move_to(stage);
        let views = seats.iter().map(|seat| seat.view.on(stage)).collect();
        Ok(Self {
            society,
            run: Ok(run),
            seats,
            views,
            compass,
            rewards,
            repeat,
            percept: Percept::default(),
        })
    }

    fn scene(run: &'a Result<Run, Scene>) -> &'a Scene {
        run.as_ref().map_or_else(|last| last, Run::scene)
    }

    pub(super) fn step(&mut self, choices: &[Choice]) -> Result<Answer, Error> {
        let run = self.run.as_mut().map_err(|_| needs_reset())?;
        self.seats.iter().zip(choices).for_each(|(seat, &choice)| seat.choose(choice));
        let mut goes_on = true;
        for _ in 0..self.repeat {
            goes_on = run.tick()? && !run.is_over();
            if !goes_on {
                break;
            }
        }
        let mut head = json!({ "rewards": self.rewards.collect(self.seats, run.scene()) });
        if !goes_on {
            let last = run.scene().clone();
            head["is_decided"] = last.is_over.into();
            if let Ok(run) = std::mem::replace(&mut self.run, Err(last)) {
                let summary = run.finish()?;
                head["summary"] = json!({
                    "seed": summary.seed,
                    "metrics": summary.metrics,
                    "digest": summary.digest,
                    "failures": summary.failures,
                });
            }
        }
        Ok(self.observe(head))
    }

    /// Every learner's observation in turn, as little-endian floats.
    pub(super) fn observe(&mut self, head: Value) -> Answer {
        let (setting, mut sheet) = (&self.society.setting, Sheet::default());
        for (seat, view) in self.seats.iter().zip(&self.views) {
            Episode::scene(&self.run).perceive(seat.agent, &setting.stage, &mut self.percept);
            view.observe(&self.percept, setting, self.compass, &mut sheet);
        }
        (head, sheet.into_bytes())
    }

    pub(super) fn percept(&mut self, seat: usize) -> Option<&Percept> {
        Episode::scene(&self.run).perceive(
            self.seats.get(seat)?.agent,
            &self.society.setting.stage,
            &mut self.percept,
        );
        Some(&self.percept)
    }

    pub(super) fn state(&self, layout: &StateLayout) -> Answer {
        let mut sheet = Sheet::default();
        layout.write(Episode::scene(&self.run), &self.society.setting, &mut sheet);
        (json!({}), sheet.into_bytes())
    }

    pub(super) fn draw(&self) -> Answer {
        let picture = picture::draw(Episode::scene(&self.run), &self.society.setting.stage);
        (json!({ "shape": [picture.height, picture.width, 3] }), picture.pixels.into_flattened())
    }

    /// Completes the records of one that is not over.
    pub(super) fn abandon(self) -> Result<(), Error> {
        self.run.map_or(Ok(()), |run| run.finish().map(drop))
    }
}
