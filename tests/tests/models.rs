//! Weights and annotations in a plug-in's own parts.

#![allow(clippy::unwrap_used)]

use greenroom::prelude::*;
use greenroom::seams::Advisor;
use greenroom::weights::{Model, Weight, Weights};
use greenroom::world::{Advice, Counsel, Stage, Standing};
use greenroom::{Recipe, Run, RunOptions};

struct Nerve;

impl Model for Nerve {
    const WEIGHTS: &'static [Weight] = &[
        Weight::new("fight", 0.8, "For standing its ground.").under("temper"),
        Weight::new("flee", 0.5, "For running away."),
        Weight::new("temper", 1.0, "For all violence."),
    ];
    const PRESETS: &'static [(&'static str, &'static [(&'static str, f32)])] = &[("hare", &[("flee", 2.0)])];
}

config! { struct BeastConfig { weights: Weights<Nerve> = Weights::default() } }

struct Beast(Weights<Nerve>);

impl Role for Beast {
    type Config = BeastConfig;

    fn new(config: &BeastConfig) -> Self {
        Self(config.weights.clone())
    }

    fn step(&mut self, cx: &mut Context) {
        cx.ask_world();
        for reading in &cx.percept().annotations {
            let Advice::Game(Counsel { standing: Some(Standing::Even), .. }) = reading.advice else {
                continue;
            };
            let options = [("bites", [("fight", 1.0)]), ("runs", [("flee", 1.0)])];
            cx.count(self.0.choose(options, 0.0, |_| false).unwrap().option, 1.0);
        }
    }
}

#[derive(Default)]
struct Umpire;

impl Advisor for Umpire {
    fn advise(&mut self, _: &Percept, _: &Stage, _: f64) -> Result<Counsel, String> {
        Ok(Counsel::new(Some(Standing::Even), Vec::new()))
    }
}

#[test]
fn a_plug_ins_role_gets_presets_a_hierarchy_and_variation_and_its_advisor_is_asked() {
    let society = "world.duration = '0.2s'\nannotations.all.game.advisor = 'umpire'\nagents.beasts = { role = 'beast', count = 3 }";
    let platform = Platform::new()
        .role::<Beast>("beast")
        .advisor::<Umpire>("umpire", "Calls it even.")
        .society("den", society);
    let choices = |weights: &str| {
        let society = platform.prepare(&Recipe::new("den").set("agents.beasts.weights", weights)).unwrap();
        let metrics = Run::start(&society, RunOptions::new()).unwrap().play().unwrap().metrics;
        ["bites", "runs"].map(|choice| metrics.get(choice).unwrap_or(0.0))
    };
    assert_eq!(choices("{}"), [3.0, 0.0]);
    assert_eq!(choices("{ preset = 'hare' }"), [0.0, 3.0]);
    assert_eq!(choices("{ preset = 'hare', temper = [1, 3, 5] }"), [2.0, 1.0]);
}
