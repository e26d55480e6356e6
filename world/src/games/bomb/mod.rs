//! Rounds of plant and defuse, as in Machado et al., "Characterizing and Modeling Agents in Digital Games",
//! section 5.2.

mod rulebook;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Game;
use crate::action::Deed;
use crate::field::{Field, Rules};
use crate::mark::Mark;
use crate::name::{AgentId, Name};
use crate::object::{Object, ObjectState};
use crate::problem::Problem;
use crate::rulebook::{Rulebook, Verb};
use crate::side::Side;
use crate::sound::Sound;
use crate::time::{Span, Time};

/// The pause between two rounds.
const INTERVAL: Span = Span::seconds(3);
/// A planted bomb beeps once a second, so that defenders can find it by ear.
const BEEP_EVERY_TICKS: u64 = 10;
/// What planting or defusing adds to the player's own points.
const POINTS_FOR_DEED: i64 = 3;

/// Bomb: in each round one side tries to plant a bomb at a site, and the other to stop or defuse it.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct BombConfig {
    /// Who has the bomb.
    pub attackers: Attackers,
    /// How long they have to plant it.
    pub round: Span,
    /// How long planting takes.
    pub plant: Span,
    /// The time from planting to the explosion.
    pub fuse: Span,
    /// How long defusing takes.
    pub defuse: Span,
}

impl Default for BombConfig {
    fn default() -> Self {
        Self {
            attackers: Attackers::Alternate,
            round: Span::seconds(120),
            plant: Span::seconds(3),
            fuse: Span::seconds(40),
            defuse: Span::seconds(7),
        }
    }
}

/// Which side has the bomb.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Attackers {
    /// Each in turn, the first by lot.
    Alternate,
    /// Red, in every round.
    Red,
    /// Blue, in every round.
    Blue,
}

/// The rules of Bomb. A side scores 1 for each round that it wins, and the dead wait for the next.
#[derive(Debug)]
pub struct Bomb {
    config: BombConfig,
    /// The attackers of this round, or of the last. It is `None` before the first.
    attackers: Option<Side>,
    state: RoundState,
    round_began_at: Time,
    /// Who is planting or defusing.
    at_work: Vec<Work>,
}

#[derive(Debug, Clone, Copy)]
enum RoundState {
    /// Between two rounds.
    Interval,
    /// This side has the bomb to plant.
    Attack(Side),
    /// The fuse is burning.
    Planted { attackers: Side, site: Object, planter: AgentId },
}

/// A deed that a player has kept up without a break.
#[derive(Debug, Clone, Copy)]
struct Work {
    player: AgentId,
    deed: Deed,
    since: Time,
}

impl Bomb {
    /// The kind and the id of the bomb.
    pub const BOMB: Name = Name::fixed("bomb");
    /// The state of the bomb, and of its site, from planting to the end of the round.
    pub const PLANTED: Name = Name::fixed("planted");
    /// The phase between rounds.
    pub const INTERVAL: Name = Name::fixed("interval");
    /// The verb for the carrier to use on a site.
    pub const PLANT: Verb = Verb::new(Name::fixed("plant"), 2.5);
    /// The verb for a defender to use on the site.
    pub const DEFUSE: Verb = Verb::new(Name::fixed("defuse"), 2.5);
    /// How near an attacker must come to pick the bomb up, in metres.
    pub const TOUCH: f32 = 1.0;
    /// The carrier died or left. The subject is the bomb.
    pub const DROP: Name = Name::fixed("bomb-drop");
    /// An attacker took the bomb from where it lay.
    pub const PICKUP: Name = Name::fixed("bomb-pickup");
    /// The bomb was planted. The subject is the site.
    pub const PLANTING: Name = Name::fixed("bomb-plant");
    /// It was defused. The subject is the site.
    pub const DEFUSAL: Name = Name::fixed("bomb-defuse");
    /// It went off. The subject is the site, and the player whoever planted it.
    pub const EXPLOSION: Name = Name::fixed("bomb-explode");
    /// A round was won. The subject is the side, and the data say `by` what, and in how many `seconds`.
    pub const ROUND: Name = Name::fixed("round-win");

    /// The phases in which this side has the bomb to plant, and has planted it.
    pub fn phases(attackers: Side) -> [Name; 2] {
        match attackers {
            Side::Red => [Name::fixed("red-attacks"), Name::fixed("red-planted")],
            _ => [Name::fixed("blue-attacks"), Name::fixed("blue-planted")],
        }
    }

    /// The rulebook lists the bomb first.
    fn bomb(field: &mut Field) -> &mut Object {
        &mut field.objects()[0]
    }

    fn begin_round(&mut self, field: &mut Field) {
        let attackers = match self.config.attackers {
            Attackers::Red => Side::Red,
            Attackers::Blue => Side::Blue,
            Attackers::Alternate => match self.attackers.and_then(Side::opponent) {
                Some(last_defenders) => last_defenders,
                None => Side::PLAYING[field.rng().below(2)],
            },
        };
        // Everybody starts the first round fresh anyway.
        let is_first_round = self.attackers.is_none();
        if !is_first_round {
            let players: Vec<AgentId> = field
                .scene()
                .bodies
                .iter()
                .filter(|body| body.side != Side::Green)
                .map(|body| body.id)
                .collect();
            for player in players {
                field.respawn(player);
            }
        }
        Self::hand_out(field, attackers);
        let [attack_phase, _] = Self::phases(attackers);
        field.begin_phase(attack_phase, Some(self.config.round));
        self.attackers = Some(attackers);
        self.state = RoundState::Attack(attackers);
        self.round_began_at = field.time();
    }

    /// Gives the bomb to an attacker drawn by lot.
    fn hand_out(field: &mut Field, attackers: Side) {
        let own: Vec<AgentId> =
            field.players().filter(|body| body.side == attackers).map(|body| body.id).collect();
        if let Some(&carrier) = field.rng().pick(&own) {
            Self::bomb(field).give_to(carrier);
        }
    }

    /// Drops the bomb if its carrier is gone, and lets an attacker pick it up.
    fn follow_bomb(field: &mut Field, attackers: Side) {
        let Object { state, carrier, position, .. } = *Self::bomb(field);
        if carrier.is_some_and(|carrier| field.body(carrier).is_none()) {
            Self::bomb(field).drop_here();
            field.happened(Self::DROP, Self::BOMB, carrier, position);
        } else if state == ObjectState::STOWED {
            // The round began before any attacker had joined.
            Self::hand_out(field, attackers);
        } else if state == ObjectState::DROPPED
            && let Some((player, _)) =
                field.nearest_player(position, Self::TOUCH, |body| body.side == attackers)
        {
            Self::bomb(field).give_to(player);
            field.happened(Self::PICKUP, Self::BOMB, Some(player), position);
        }
    }

    /// Notes who is at an allowed deed. Gives whoever has now kept it up for as long as it `takes`, and the site.
    fn advance_work(
        &mut self,
        field: &mut Field,
        takes: Span,
        is_allowed: impl Fn(&Field, AgentId, Deed) -> bool,
    ) -> Option<(AgentId, Object)> {
        let now = field.time();
        let at_work_before = std::mem::take(&mut self.at_work);
        for (player, deed) in field.deeds() {
            if !is_allowed(field, player, deed) {
                continue;
            }
            let earlier = at_work_before.iter().find(|work| work.player == player && work.deed == deed);
            self.at_work.push(Work { player, deed, since: earlier.map_or(now, |work| work.since) });
        }
        let is_done = |work: &&Work| {
            let rate = field.scene().body(work.player).map_or(1.0, |body| body.work_rate);
            // The present tick counts as work too.
            now + Span::TICK - work.since >= takes.scaled(1.0 / f64::from(rate))
        };
        let &Work { player, deed, .. } = self.at_work.iter().find(is_done)?;
        let site = *field.object(deed.target).filter(|object| object.kind == Mark::SITE)?;
        field.body(player)?.points += POINTS_FOR_DEED;
        Some((player, site))
    }

    /// Plays one tick of a round in which the bomb is not planted yet.
    fn attack(&mut self, field: &mut Field, attackers: Side, defenders: Side) {
        if is_wiped_out(field, attackers) {
            return self.end_round(field, defenders, "elimination");
        } else if is_wiped_out(field, defenders) {
            return self.end_round(field, attackers, "elimination");
        } else if is_time_up(field) {
            return self.end_round(field, defenders, "time");
        }
        Self::follow_bomb(field, attackers);
        let carrier = Self::bomb(field).carrier;
        let may_plant =
            |_: &Field, player, deed: Deed| deed.verb == Self::PLANT.name && Some(player) == carrier;
        if let Some((planter, site)) = self.advance_work(field, self.config.plant, may_plant) {
            if let Some(site) = field.object(site.id) {
                site.state = Self::PLANTED;
            }
            let bomb = Self::bomb(field);
            bomb.state = Self::PLANTED;
            bomb.carrier = None;
            bomb.position = site.home;
            field.happened(Self::PLANTING, site.id, Some(planter), site.home);
            let [_, planted_phase] = Self::phases(attackers);
            field.begin_phase(planted_phase, Some(self.config.fuse));
            self.state = RoundState::Planted { attackers, site, planter };
        }
    }

    /// Plays one tick while the fuse burns.
    fn count_down(
        &mut self,
        field: &mut Field,
        attackers: Side,
        defenders: Side,
        site: Object,
        planter: AgentId,
    ) {
        let may_defuse = |field: &Field, player, deed: Deed| {
            let is_defender = field.scene().body(player).is_some_and(|body| body.side == defenders);
            is_defender && deed.verb == Self::DEFUSE.name && deed.target == site.id
        };
        if let Some((defuser, _)) = self.advance_work(field, self.config.defuse, may_defuse) {
            field.happened(Self::DEFUSAL, site.id, Some(defuser), site.home);
            self.end_round(field, defenders, "defusal");
        } else if is_time_up(field) {
            field.happened(Self::EXPLOSION, site.id, Some(planter), site.home);
            field.sound(Sound::BLAST, site.home);
            self.end_round(field, attackers, "explosion");
        } else if is_wiped_out(field, defenders) {
            self.end_round(field, attackers, "elimination");
        } else if field.time().tick().is_multiple_of(BEEP_EVERY_TICKS) {
            field.sound(Name::fixed("beep"), site.home);
        }
    }

    fn end_round(&mut self, field: &mut Field, winners: Side, by: &str) {
        let seconds = (field.time() - self.round_began_at).as_seconds();
        let place = Self::bomb(field).position;
        let win = field.happened(Self::ROUND, winners.name(), None, place);
        win.place = None;
        win.data = json!({ "by": by, "attackers": self.attackers, "seconds": seconds });
        field.score(winners, 1);
        Self::bomb(field).stow();
        for site in field.objects().iter_mut().filter(|object| object.kind == Mark::SITE) {
            site.send_home();
        }
        field.begin_phase(Self::INTERVAL, Some(INTERVAL));
        self.state = RoundState::Interval;
        self.at_work.clear();
    }
}

fn is_time_up(field: &Field) -> bool {
    field.scene().phase.and_then(|phase| phase.ends).is_none_or(|ends| field.time() >= ends)
}

/// Whether all of a side's players are dead. A side with no players never is, so that the other can practise.
fn is_wiped_out(field: &Field, side: Side) -> bool {
    let mut own = field.scene().bodies.iter().filter(|body| body.side == side).peekable();
    own.peek().is_some() && own.all(|body| !body.is_alive())
}

impl Rules for Bomb {
    fn tick(&mut self, field: &mut Field) {
        let opponent_of = |side: Side| side.opponent().unwrap_or(side);
        match self.state {
            RoundState::Interval if is_time_up(field) => self.begin_round(field),
            RoundState::Interval => {}
            RoundState::Attack(attackers) => self.attack(field, attackers, opponent_of(attackers)),
            RoundState::Planted { attackers, site, planter } => {
                self.count_down(field, attackers, opponent_of(attackers), site, planter)
            }
        }
    }
}

impl Game for Bomb {
    type Config = BombConfig;

    fn check(config: &BombConfig) -> Result<(), Problem> {
        let BombConfig { round, plant, fuse, defuse, .. } = *config;
        for (key, span) in [("round", round), ("plant", plant), ("fuse", fuse), ("defuse", defuse)] {
            Problem::check_range(key, span, Span::TICK..=Span::LONGEST_RUN)?;
        }
        Ok(())
    }

    fn new(config: &BombConfig) -> Self {
        Self {
            config: config.clone(),
            attackers: None,
            state: RoundState::Interval,
            round_began_at: Time::START,
            at_work: Vec::new(),
        }
    }

    fn rulebook(_: &BombConfig) -> Rulebook {
        rulebook::build()
    }
}

#[cfg(test)]
mod tests;
