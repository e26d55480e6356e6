//! An episode: one run, which advances a step at a time by its learners' actions.

use std::path::PathBuf;

use greenroom_config::Error;
use greenroom_engine::outlets::Console;
use greenroom_engine::run::{Run, RunOptions};
use greenroom_engine::society::Society;
use greenroom_world::{Percept, Problem, Scene};
use serde_json::json;

use super::features::FeatureVector;
use super::learner::{Choice, ControlledAgent};
use super::observation::ObservationLayout;
use super::picture;
use super::protocol::Answer;
use super::rewards::Rewards;
use super::route_cache::RouteCache;
use super::state::StateLayout;

pub(super) struct Episode<'a> {
    society: &'a Society,
    progress: Progress<'a>,
    learners: &'a [ControlledAgent],
    /// Each learner's layout of observations, on this episode's map.
    views: Vec<ObservationLayout>,
    route_cache: &'a mut RouteCache,
    rewards: Rewards,
    ticks_per_step: u32,
    /// Reused between observations, to avoid allocations.
    percept: Percept,
}

enum Progress<'a> {
    Playing(Box<Run<'a>>),
    /// The last scene is kept, since it can still be observed and rendered.
    Over(Box<Scene>),
}

impl Progress<'_> {
    fn scene(&self) -> &Scene {
        match self {
            Self::Playing(run) => run.scene(),
            Self::Over(scene) => scene,
        }
    }
}

pub(super) fn needs_reset() -> Problem {
    Problem::new("no episode is under way").help("call reset()")
}

impl<'a> Episode<'a> {
    pub(super) fn start(
        society: &'a Society,
        learners: &'a [ControlledAgent],
        route_cache: &'a mut RouteCache,
        ticks_per_step: u32,
        out: Option<PathBuf>,
    ) -> Result<Self, Error> {
        let mut options = RunOptions::new().console(Console::Off);
        if let Some(folder) = out {
            options = options.out(folder);
        }
        let mut run = Run::start(society, options)?;
        let stage = &society.setting.stage;
        let rewards = Rewards::new(stage, learners, run.scene());
        run.add_observer(rewards.observer());
        route_cache.use_map_of(stage);
        Ok(Self {
            society,
            progress: Progress::Playing(Box::new(run)),
            learners,
            views: learners.iter().map(|learner| learner.view.on_stage(stage)).collect(),
            route_cache,
            rewards,
            ticks_per_step,
            percept: Percept::default(),
        })
    }

    /// Plays one step. The answer has the rewards and observations, and after the last step the run's summary.
    pub(super) fn step(&mut self, choices: &[Choice]) -> Result<Answer, Error> {
        let Progress::Playing(run) = &mut self.progress else { return Err(needs_reset().into()) };
        for (learner, &choice) in self.learners.iter().zip(choices) {
            learner.choose(choice);
        }
        let mut is_over = false;
        for _ in 0..self.ticks_per_step {
            is_over = !run.tick()? || run.is_over();
            if is_over {
                break;
            }
        }
        let mut header = json!({ "rewards": self.rewards.collect(self.learners, run.scene()) });
        if is_over {
            let last_scene = Box::new(run.scene().clone());
            header["is_decided"] = last_scene.is_over.into();
            if let Progress::Playing(run) = std::mem::replace(&mut self.progress, Progress::Over(last_scene))
            {
                let summary = run.finish()?;
                header["summary"] = json!({
                    "seed": summary.seed,
                    "metrics": summary.metrics,
                    "digest": summary.digest,
                    "failures": summary.failures,
                });
            }
        }
        Ok(Answer { header, payload: self.observations() })
    }

    /// Every learner's observation in turn, as little-endian floats.
    pub(super) fn observations(&mut self) -> Vec<u8> {
        let setting = &self.society.setting;
        let mut features = FeatureVector::default();
        for (learner, view) in self.learners.iter().zip(&self.views) {
            self.progress.scene().perceive(learner.agent, &setting.stage, &mut self.percept);
            view.observe(&self.percept, &learner.team_view(), setting, self.route_cache, &mut features);
        }
        features.into_bytes()
    }

    pub(super) fn percept(&mut self, learner_index: usize) -> Option<&Percept> {
        let agent = self.learners.get(learner_index)?.agent;
        self.progress.scene().perceive(agent, &self.society.setting.stage, &mut self.percept);
        Some(&self.percept)
    }

    pub(super) fn state(&self, layout: &StateLayout) -> Answer {
        let mut features = FeatureVector::default();
        layout.write(self.progress.scene(), &self.society.setting, &mut features);
        Answer { header: json!({}), payload: features.into_bytes() }
    }

    /// The scene from above, as rows of RGB pixels.
    pub(super) fn render(&self) -> Answer {
        let picture = picture::draw(self.progress.scene(), &self.society.setting.stage);
        let header = json!({ "shape": [picture.height, picture.width, 3] });
        Answer { header, payload: picture.pixels.into_flattened() }
    }

    /// Ends the run and completes its records, unless it is over already.
    pub(super) fn close(self) -> Result<(), Error> {
        if let Progress::Playing(run) = self.progress {
            run.finish()?;
        }
        Ok(())
    }
}
