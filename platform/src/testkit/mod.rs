//! Testing a role: by hand with [`rehearse`], and against what every role must do with [`Conformance`].
//!
//! ```
//! use greenroom::messages::{Assign, Assignment, Status};
//! # use greenroom::prelude::*;
//! # use greenroom::testkit::rehearse;
//! struct Obedient;
//! impl Role for Obedient {
//!     type Config = ();
//!     fn new(_: &()) -> Self { Obedient }
//! }
//! impl On<Assign> for Obedient {
//!     fn on(&mut self, _: &Assign, from: AgentId, cx: &mut Context) { cx.send(from, Status::default()); }
//! }
//!
//! let mut agent = rehearse::<Obedient>(&Platform::new(), &greenroom::Recipe::new("newsroom"), Side::Green, "")?;
//! agent.receive("editor", Assign::new(Assignment::Roam)).step();
//! assert_eq!(agent.sent::<Status>()[0].0, [AgentId::new("editor")]);
//! # Ok::<(), Problem>(())
//! ```

mod conformance;
mod fuzzer;

pub use conformance::Conformance;
use greenroom_agents::runtime::{Profile, Role};
pub use greenroom_agents::testkit::Rehearsal;
use greenroom_engine::loading::{Recipe, prepare_role};
use greenroom_world::{AgentId, Name, Problem, Side};

use crate::Platform;

/// The name of the agent, or of the group, that is being tested.
const SUBJECT: Name = Name::fixed("subject");

/// One agent named `subject`, with the role `R` and its `keys` in TOML, to be stepped by hand. It knows the
/// recipe's map and rules, and finds the recipe's agents in its directory, but none of them runs.
pub fn rehearse<R: Role>(
    platform: &Platform,
    recipe: &Recipe,
    side: Side,
    keys: &str,
) -> Result<Rehearsal<R>, Problem> {
    let society = platform.prepare(recipe)?;
    let config = prepare_role::<R>(&platform.registry, &society, side, keys)?;
    let profile = Profile::new(society.seed, AgentId::from(SUBJECT), SUBJECT, SUBJECT, side);
    let mut rehearsal = Rehearsal::new(society.setting.clone(), profile, &config);
    for agent in society.agents() {
        rehearsal.meet_profile(agent.clone());
    }
    Ok(rehearsal)
}
