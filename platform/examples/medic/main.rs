//! A new role and a new verb in Capture the Flag: `cargo run --release --example medic`.

use greenroom::messages::Callout;
use greenroom::prelude::*;
use greenroom::seams::{EventKind, Field, Mutator, Rulebook, Rules, Verb};

const HEAL: Name = Name::fixed("heal");
/// How far away a player can be healed.
const REACH_METRES: f32 = 3.0;
/// A medic goes a little nearer than it must, since its patient may be moving.
const APPROACH_METRES: f32 = REACH_METRES - 0.5;

config! {
    /// Adds the verb `heal`, which restores a hurt player of one's own side.
    struct HealingConfig {
        /// The share of full health that one heal gives back.
        amount: f32 = 0.7,
    }
}

struct Healing {
    amount: f32,
}

impl Mutator for Healing {
    type Config = HealingConfig;

    fn amend(_: &HealingConfig, rulebook: &mut Rulebook) {
        rulebook.verbs.push(Verb::new(HEAL, REACH_METRES));
        let named = ["{player} patches up {subject}.", "{subject} is fit again, thanks to {player}."];
        rulebook.events.push(EventKind::new(HEAL).worded(&named, &["A medic gets to {subject}."]));
    }

    fn new(config: &HealingConfig) -> Self {
        Self { amount: config.amount.max(0.0) }
    }
}

impl Rules for Healing {
    fn tick(&mut self, field: &mut Field) {
        for (medic, deed) in field.deeds() {
            if deed.verb != HEAL {
                continue;
            }
            let medics_side = field.body(medic).map(|body| body.side);
            let Some(patient) = field.body(deed.target.into()) else { continue };
            if Some(patient.side) != medics_side || patient.health >= 1.0 {
                continue;
            }
            patient.health = (patient.health + self.amount).min(1.0);
            let place = patient.position;
            field.happened(HEAL, deed.target, Some(medic), place);
        }
    }
}

config! {
    /// Follows the runner of its team, and heals whoever on its side it sees hurt.
    struct MedicConfig {
        /// It heals those with less health than this.
        below: f32 = 0.7,
    }
}

struct Medic {
    below: f32,
    membership: Membership,
    navigator: Navigator,
    /// Where the runner last called out from.
    runner_at: Option<Vec3>,
}

impl Role for Medic {
    type Config = MedicConfig;

    /// Participants call out to whoever else on their side offers to play.
    fn prepare(_: &mut MedicConfig, setup: &mut Setup) -> Result<(), Problem> {
        setup.offers.push(Offer::PARTICIPANT);
        Ok(())
    }

    fn new(config: &MedicConfig) -> Self {
        Self {
            below: config.below,
            membership: Membership::default(),
            navigator: Navigator::default(),
            runner_at: None,
        }
    }

    fn routes(routes: &mut Routes<Self>) {
        routes.on::<Callout>().teams();
    }

    fn step(&mut self, cx: &mut Context) {
        if let Some((patient, position)) = self.nearest_patient(cx.percept()) {
            let has_arrived = self.navigator.go_to(cx, position, APPROACH_METRES);
            if has_arrived {
                cx.use_verb(HEAL, patient.name());
            }
        } else if let Some(position) = self.runner_at
            && self.membership.duty(cx.time()).is_some()
        {
            self.navigator.go_to(cx, position, REACH_METRES);
        }
    }
}

impl Medic {
    /// The nearest hurt player in sight. A percept gives the health only of players of one's own side.
    fn nearest_patient(&self, percept: &Percept) -> Option<(AgentId, Vec3)> {
        for other in &percept.sightings {
            let is_hurt = other.health.is_some_and(|health| health < self.below);
            if is_hurt && let Some(id) = other.id {
                return Some((id, other.position));
            }
        }
        None
    }
}

impl Teammate for Medic {
    fn membership(&mut self) -> &mut Membership {
        &mut self.membership
    }
}

impl On<Callout> for Medic {
    fn on(&mut self, callout: &Callout, from: AgentId, cx: &mut Context) {
        let role = self.membership.duty(cx.time()).and_then(|(_, team)| team.terms.role_of(from));
        if role == Some(Name::fixed("runner")) {
            self.runner_at = callout.position;
        }
    }
}

pub(crate) fn platform() -> Platform {
    let platform = Platform::new().role::<Medic>("medic").mutator::<Healing>("healing");
    platform.society("medic", include_str!("medic.toml")).default_society("medic")
}

fn main() -> std::process::ExitCode {
    platform().main()
}
