//! The parts that Greenroom ships. They are registered by the same methods as a user's.

use greenroom_agents::character::Character;
use greenroom_agents::dispatcher::Dispatcher;
use greenroom_agents::editor::{Dynamic, Editor, Mediated, Predictive, Roam, Static};
use greenroom_agents::language_model::LanguageModel;
use greenroom_agents::mediator::Mediator;
use greenroom_agents::participant::Participant;
use greenroom_agents::person::Person;
use greenroom_agents::presenter::{Presenter, STANDARD_WORDING};
use greenroom_agents::provider::Provider;
use greenroom_agents::reporter::{
    BombInference, CtfInference, DeathInference, DominationInference, IncidentInference, Omniscient, Reporter,
};
use greenroom_agents::requester::Requester;
use greenroom_agents::runtime::{Offer, Remote};
use greenroom_engine::loading::EMPTY_SOCIETY;
use greenroom_engine::maps::ArenaCache;
use greenroom_engine::observers::behaviour::Behaviour;
use greenroom_engine::observers::{self, History, News, Privacy, Statistics, Teams};
use greenroom_engine::outlets::ConsoleOutlet;
use greenroom_engine::registry::{GuestRole, RoleOptions};
use greenroom_lab::environment::learner_role;
use greenroom_lab::play::{AdventureScenario, person_at_prompt_role};
use greenroom_net::gamebots::bot_role;
use greenroom_net::model::ChatCompletions;
use greenroom_net::outlets::{Irc, Page, Webhook};
use greenroom_net::process::Process;
use greenroom_net::process::ProcessScorers;
use greenroom_ontology::scoring::{FirstFit, Lu, NaiveBayes, Nearest, Oracle, Planner, Random};
use greenroom_script::RhaiScorers;
use greenroom_script::Script;
use greenroom_world::annotations::Coach;
use greenroom_world::games::{Bomb, Classes, Ctf, Deathmatch, Domination, Free, Incidents};
use greenroom_world::spaces::Plane;
use greenroom_world::{Problem, Side};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Platform;

/// Registers every built-in part.
pub(super) fn register(platform: Platform) -> Platform {
    let platform = roles(platform);
    let platform = guest_roles(platform);
    let platform = worlds(platform);
    let platform = parts_of_roles(platform);
    let platform = outputs(platform);
    let platform = maps_and_societies(platform);
    experiments(platform)
}

fn roles(platform: Platform) -> Platform {
    platform
        .role::<Participant>("participant")
        .role::<Reporter>("reporter")
        .role_with::<Omniscient>("omniscient", RoleOptions::new().open_about_truth())
        .role::<Editor>("editor")
        .role::<Presenter>("presenter")
        .role_with::<Mediator>("mediator", RoleOptions::new().open_about_truth())
        .role::<Dispatcher>("dispatcher")
        .role::<Provider>("provider")
        .role::<Requester>("requester")
        .role::<Character>("character")
        .role_with::<Script>("script", RoleOptions::new().needing_program())
        .role_with::<Remote<Process>>("process", RoleOptions::new().needing_program())
        .role_with::<LanguageModel>("language-model", RoleOptions::new().needing_program())
        .model_client::<ChatCompletions>()
}

/// The roles of those who join from outside the society file. A neutral guest is a reporter.
fn guest_roles(platform: Platform) -> Platform {
    platform
        .guest_role("person", GuestRole::of::<Person>().offering(Side::Green, Offer::REPORTER))
        .guest_role("person", person_at_prompt_role())
        .guest_role("bot", bot_role().offering(Side::Green, Offer::REPORTER))
        .guest_role("learner", learner_role().offering(Side::Green, Offer::REPORTER))
}

/// Games with their inferences, mutators, themes, spaces and scenarios.
fn worlds(platform: Platform) -> Platform {
    let arenas = ArenaCache::default();
    platform
        .game::<Ctf>("ctf")
        .game::<Deathmatch>("deathmatch")
        .game::<Domination>("domination")
        .game::<Bomb>("bomb")
        .game_script("king-of-the-hill", include_str!("../../assets/rules/king-of-the-hill.rhai"))
        .game::<Incidents>("incidents")
        .game::<Free>("free")
        .inference::<IncidentInference>("incidents")
        .inference::<CtfInference>("ctf")
        .inference::<DeathInference>("deathmatch")
        .inference::<DominationInference>("domination")
        .inference::<BombInference>("bomb")
        .mutator::<Classes>("classes")
        .mutator_script("low-gravity", include_str!("../../assets/rules/low-gravity.rhai"))
        .mutator_script("one-hit-kills", include_str!("../../assets/rules/one-hit-kills.rhai"))
        .mutator_script("set-skill", include_str!("../../assets/rules/set-skill.rhai"))
        .theme("arena", include_str!("../../assets/themes/arena.toml"))
        .theme("wizards", include_str!("../../assets/themes/wizards.toml"))
        .space_for_sides("arena", move |config, loader, seed, sides| {
            arenas.build(&config, loader, seed, sides)
        })
        .space("plane", |config: PlaneConfig, _, _| config.build())
        .scenario::<AdventureScenario>("adventure")
}

/// The parts that roles and annotations choose from.
fn parts_of_roles(platform: Platform) -> Platform {
    platform
        .strategy::<Roam>("roam", "Every reporter roams between the places worth watching.")
        .strategy::<Static>("static", "One reporter watches each place for the whole run, and the rest roam.")
        .strategy::<Dynamic>(
            "dynamic",
            "When a watcher dies or gives chase, the closest idle reporter takes over.",
        )
        .strategy::<Predictive>(
            "predictive",
            "Tracks where the action is, and shares out posts and pursuits among all reporters at once.",
        )
        .strategy::<Mediated>(
            "mediated",
            "The mediator forms a crew of a watcher and a pursuer for each place.",
        )
        .scorer::<NaiveBayes>("naive-bayes", "Learns each provider's reliability and quality from outcomes.")
        .scorer::<Lu>(
            "lu",
            "Equations 1 and 3 of Lu's paper, on reliability and quality as stated or counted.",
        )
        .scorer::<Oracle>(
            "oracle",
            "A baseline: trusts what providers state, which is the truth if they disclose it.",
        )
        .scorer::<Nearest>(
            "nearest",
            "A baseline: takes the providers with the shortest routes to the place.",
        )
        .scorer::<Planner>(
            "planner",
            "A baseline: plans by travel times as naive-bayes does, and learns nothing.",
        )
        .scorer_loader::<RhaiScorers>("script")
        .scorer_loader::<ProcessScorers>("process")
        .scorer::<FirstFit>("first-fit", "A baseline: takes the cheapest providers, in order of name.")
        .scorer::<Random>("random", "A baseline: takes providers at random.")
        .advisor::<Coach>(
            "coach",
            "Suggests a move for each of the game's objectives, and says how the score stands.",
        )
}

/// Where commentary goes and how it is worded, and the observers that write a run's records.
fn outputs(platform: Platform) -> Platform {
    platform
        .outlet::<ConsoleOutlet>("console")
        .outlet::<Page>("page")
        .outlet::<Webhook>("webhook")
        .outlet::<Irc>("irc")
        .wording("wording", STANDARD_WORDING)
        .observer(History::new)
        .observer(Statistics::new)
        .observer(Behaviour::new)
        .observer(News::new)
        .observer(Privacy::new)
        .observer(Teams::new)
        .observer(observers::Incidents::new)
}

fn maps_and_societies(platform: Platform) -> Platform {
    platform
        .map("bastion", include_str!("../../assets/maps/bastion.map"))
        .map("meadow", include_str!("../../assets/maps/meadow.map"))
        .map("warren", include_str!("../../assets/maps/warren.map"))
        .map("terraces", include_str!("../../assets/maps/terraces.map"))
        .map("frontier", include_str!("../../assets/maps/frontier.map"))
        .map("ward", include_str!("../../assets/maps/ward.map"))
        .society("newsroom", include_str!("../../assets/societies/newsroom.toml"))
        .society("bazaar", include_str!("../../assets/societies/bazaar.toml"))
        .society("broadcast", include_str!("../../assets/societies/broadcast.toml"))
        .society("rivals", include_str!("../../assets/societies/rivals.toml"))
        .society("sports", include_str!("../../assets/societies/sports.toml"))
        .society("tomb", include_str!("../../assets/societies/tomb.toml"))
        .society("ferry", include_str!("../../assets/societies/ferry.toml"))
        .society("town", include_str!("../../assets/societies/town.toml"))
        .society("firms", include_str!("../../assets/societies/firms.toml"))
        .society("three-way", include_str!("../../assets/societies/three-way.toml"))
        .society("hospital", include_str!("../../assets/societies/hospital.toml"))
        .society("troupe", include_str!("../../assets/societies/troupe.toml"))
        .society(EMPTY_SOCIETY, "# No keys at all, for a society that is given whole by --set or in a study.")
        .default_society("newsroom")
}

fn experiments(platform: Platform) -> Platform {
    platform
        .tournament("cup", include_str!("../../assets/tournaments/cup.toml"))
        .market("lu", include_str!("../../assets/markets/lu.toml"))
        .market("storm", include_str!("../../assets/markets/storm.toml"))
        .study("calibration", include_str!("../../assets/studies/calibration.toml"))
        .study("coverage", include_str!("../../assets/studies/coverage.toml"))
        .study("defuse", include_str!("../../assets/studies/defuse.toml"))
        .study("dispatch", include_str!("../../assets/studies/dispatch.toml"))
        .study("editors", include_str!("../../assets/studies/editors.toml"))
        .study("fairness", include_str!("../../assets/studies/fairness.toml"))
        .study("games", include_str!("../../assets/studies/games.toml"))
        .study("learning", include_str!("../../assets/studies/learning.toml"))
        .study("newsroom-strategies", include_str!("../../assets/studies/newsroom-strategies.toml"))
        .study("noisy-senses", include_str!("../../assets/studies/noisy-senses.toml"))
        .study("predictive", include_str!("../../assets/studies/predictive.toml"))
        .study("privacy", include_str!("../../assets/studies/privacy.toml"))
        .study("range", include_str!("../../assets/studies/range.toml"))
        .study("rivalry", include_str!("../../assets/studies/rivalry.toml"))
        .study("slack", include_str!("../../assets/studies/slack.toml"))
        .study("staffing", include_str!("../../assets/studies/staffing.toml"))
        .study("teams", include_str!("../../assets/studies/teams.toml"))
        .study("teamwork", include_str!("../../assets/studies/teamwork.toml"))
        .study("three-way-fairness", include_str!("../../assets/studies/three-way-fairness.toml"))
        .study("together", include_str!("../../assets/studies/together.toml"))
        .study("trust", include_str!("../../assets/studies/trust.toml"))
}

/// An open square that wraps at its edges.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct PlaneConfig {
    /// The length of its side, in metres.
    size: f32,
}

impl Default for PlaneConfig {
    fn default() -> Self {
        Self { size: 100.0 }
    }
}

impl PlaneConfig {
    /// On a larger plane, single precision could not tell one step of a body from the next.
    const MAX_SIZE_METRES: f32 = 100_000.0;

    fn build(&self) -> Result<Plane, Problem> {
        Problem::check_range("size", self.size, 1.0..=Self::MAX_SIZE_METRES)?;
        Ok(Plane::new(self.size))
    }
}
