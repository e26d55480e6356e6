//! The `[adventure]` table of a society file, as a scenario that the platform can register.

use std::collections::BTreeMap;
use std::sync::Arc;

use greenroom_engine::scenario::Scenario;
use greenroom_world::annotations::Annotation;
use greenroom_world::bodies::Physics;
use greenroom_world::games::{Adventure, Rules};
use greenroom_world::{Name, Problem, Stage};

/// The scenario of a text adventure.
pub struct AdventureScenario;

impl Scenario for AdventureScenario {
    type Config = Adventure;

    /// Everybody travels together, and nothing changes except by their own deeds.
    const IS_ALL_WITNESSED: bool = true;

    fn stage(adventure: &Adventure, physics: Physics) -> Result<Stage, Problem> {
        adventure.stage(physics)
    }

    fn rules(adventure: &Arc<Adventure>) -> Box<dyn Rules> {
        adventure.rules()
    }

    fn check_annotations(
        adventure: &Adventure,
        annotations: &BTreeMap<Name, Annotation>,
    ) -> Result<Option<String>, Problem> {
        adventure.check_puzzles(annotations)
    }
}
