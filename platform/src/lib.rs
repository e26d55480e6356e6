//! Greenroom: compose societies of agents in a file, run them in a shared game world, and study how they
//! form teams and how well the action gets reported.
//!
//! ```
//! use greenroom::{Platform, Recipe, Run, RunOptions};
//!
//! let recipe = Recipe::new("newsroom").seed(3).set("world.duration", "2m");
//! let society = Platform::new().prepare(&recipe)?;
//! let summary = Run::start(&society, RunOptions::new())?.play()?;
//! assert_eq!(summary.ticks, 1200);
//! # Ok::<(), greenroom::Error>(())
//! ```
//!
//! To add a role, implement [`Role`](prelude::Role) and register it with [`Platform::role`].

mod cli;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod fuzz;
mod macros;
mod platform;
pub mod testkit;

pub use greenroom_config::Error;
pub use greenroom_engine::loading::Recipe;
pub use greenroom_engine::metrics::Metrics;
pub use greenroom_engine::outlets::Console;
pub use greenroom_engine::registry::RoleOptions;
pub use greenroom_engine::run::{Run, RunOptions};
pub use greenroom_engine::society::Society;
pub use greenroom_engine::summary::{Failure, RepeatsFrom, Summary};
pub use platform::Platform;

/// What a role's author needs.
pub mod prelude {
    pub use glam::Vec3;
    pub use greenroom_agents::runtime::{
        AnyMessage, Context, Message, Notion, Offer, On, Prepared, Role, Routes, Setup, Thoughts,
    };
    pub use greenroom_agents::{Membership, Navigator, Teammate};
    pub use greenroom_world::bodies::{BodyPlan, Skill};
    pub use greenroom_world::{AgentId, Name, Percept, Problem, Senses, Side, Span, Time};

    pub use crate::{Platform, config, message};
}

pub use greenroom_agents::messages;
// For the macros, and for plug-ins that want no dependencies of their own.
pub use {glam, schemars, serde, serde_json};

/// Choosing by a weighted sum of named features, for any role.
pub mod weights {
    pub use greenroom_agents::weights::{Choice, KeepEven, Model, Weight, Weights};
}

/// What an agent can sense and know, and what an observer can see.
pub mod world {
    pub use greenroom_agents::runtime::{Directory, Profile, Setting};
    pub use greenroom_world::annotations::{
        Act, Advice, Annotation, Conditions, Counsel, Counsellor, Duty, Emotion, Job, Meaning, Move, Reading,
        Response, Standing, Step,
    };
    pub use greenroom_world::bodies::{Body, Gait, Hurt, Item, Physics, Projectile, Strike, Weapon};
    pub use greenroom_world::{
        Action, Channel, Deed, Event, HeldWeapon, Leader, Location, Object, ObjectState, OwnBody, Percept,
        Phase, Remark, Rng, Scene, Scores, SeenObject, Sighting, Site, Sites, Sound, Stage, Utterance,
        Warning,
    };
}

/// The seams besides roles: what else can be registered with a [`Platform`].
pub mod seams {
    pub use greenroom_agents::Command;
    pub use greenroom_agents::editor::{Belief, Correspondent, Newsroom, Picture, Strategy};
    pub use greenroom_agents::reporter::Inference;
    pub use greenroom_agents::runtime::{
        Cue, Document, Envelope, Fault, FinishOrder, Launch, Link, Loader, Maker, OfferRule, Reply,
    };
    pub use greenroom_engine::outlets::{Dispatch, Outlet, Setback, Venue};
    pub use greenroom_engine::records::{Observer, Records};
    pub use greenroom_engine::scenario::Scenario;
    pub use greenroom_ontology::scoring::{
        Candidate, Circumstances, Estimate, Factor, Inquiry, Luck, MemberResult, Rate, Scorer, Slot,
        TeamResult,
    };
    pub use greenroom_ontology::{Advert, Constraint, Constraints, Matching, RoleSpec, Team, Trip};
    pub use greenroom_world::annotations::Advisor;
    pub use greenroom_world::games::{
        Class, Credentials, EventKind, Field, Fixture, Game, Goal, Incident, IncidentKind, Judge, Mutator,
        Objective, RequestSpec, Rulebook, Rules, Verb,
    };
    pub use greenroom_world::spaces::{Exit, Extent, Mark, Space};
}
