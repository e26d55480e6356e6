//! Dead and watching agents sleep only to save time, so a run must be the same as if they had stayed awake.

use greenroom_agents::messages::Claim;
use greenroom_agents::reporter::{
    BombInference, CtfInference, DeathInference, DominationInference, Inference, Plain,
};
use greenroom_engine::loading::Recipe;
use greenroom_engine::run::{Run, RunOptions};
use greenroom_world::{Percept, Stage};

use super::Platform;

/// An inference that never says that it is idle, which keeps its agent awake.
#[derive(Default)]
struct Wakeful<I>(I);

impl<I: Inference> Inference for Wakeful<I> {
    fn observe(&mut self, percept: &Percept, stage: &Stage, claims: &mut Vec<Claim>) {
        self.0.observe(percept, stage, claims);
    }

    fn forget(&mut self) {
        self.0.forget();
    }
}

fn check<I: Inference + Default + 'static>(game: &str, strategy: &str) {
    let recipe = Recipe::new("newsroom")
        .set("world.game", game)
        .set("world.duration", "4m")
        .set("agents.editor.strategy", strategy)
        .set("agents.editor.wants", "[key, kill, quote, gathering]")
        .set("agents.reporters.avoids_fire", true)
        .set("agents.reporters.lies", "[1, 0, 0, 0]");
    let digest = |platform: Platform| {
        let society = platform.prepare(&recipe).unwrap();
        Run::start(&society, RunOptions::new()).unwrap().play().unwrap().digest
    };
    assert_eq!(digest(Platform::new()), digest(Platform::new().inference::<Wakeful<I>>(game)), "{game}");
}

#[test]
fn sleeping_changes_no_run() {
    check::<CtfInference>("ctf", "dynamic");
    check::<CtfInference>("ctf", "predictive");
    check::<BombInference>("bomb", "static");
    check::<DominationInference>("domination", "mediated");
    check::<Plain>("king-of-the-hill", "dynamic");
    check::<DeathInference>("deathmatch", "roam");
}
