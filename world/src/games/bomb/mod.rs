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

const INTERVAL: Span = Span::seconds(3);
const BEEP_EVERY_TICKS: u64 = 10;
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
        let [round, plant, fuse, defuse] = [120, 3, 40, 7].map(Span::seconds);
        Self { attackers: Attackers::Alternate, round, plant, fuse, defuse }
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
    /// Those of this round, or of the last.
    attackers: Option<Side>,
    play: Play,
    began_at: Time,
    /// Who is planting or defusing, and since when without a break.
    at_work: Vec<(AgentId, Deed, Time)>,
}

#[derive(Debug, Clone, Copy)]
enum Play {
    Interval,
    Attack(Side),
    Planted { attackers: Side, site: Object, planter: AgentId },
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
            Side::Red => ["red-attacks", "red-planted"],
            _ => ["blue-attacks", "blue-planted"],
        }
        .map(Name::fixed)
    }

    /// The rulebook lists the bomb first.
    fn bomb(field: &mut Field) -> &mut Object {
        &mut field.objects()[0]
    }

    fn begin_round(&mut self, field: &mut Field) {
        let attackers = match self.config.attackers {
            Attackers::Red => Side::Red,
            Attackers::Blue => Side::Blue,
            Attackers::Alternate => {
                self.attackers.and_then(Side::opponent).unwrap_or_else(|| Side::PLAYING[field.rng().below(2)])
            }
        };
        let players: Vec<AgentId> =
            field.scene().bodies.iter().filter(|body| body.side != Side::Green).map(|body| body.id).collect();
        // All start the first round fresh anyway.
        players.into_iter().filter(|_| self.attackers.is_some()).for_each(|player| field.respawn(player));
        Self::hand_out(field, attackers);
        field.begin_phase(Self::phases(attackers)[0], Some(self.config.round));
        (self.attackers, self.play, self.began_at) = (Some(attackers), Play::Attack(attackers), field.time());
    }

    fn hand_out(field: &mut Field, attackers: Side) {
        let own: Vec<AgentId> =
            field.players().filter(|body| body.side == attackers).map(|body| body.id).collect();
        if let Some(&carrier) = field.rng().pick(&own) {
            Self::bomb(field).give_to(carrier);
        }
    }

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

    /// Whoever has now kept at an allowed deed for long enough, and its site.
    fn finisher(
        &mut self,
        field: &mut Field,
        takes: Span,
        is_allowed: impl Fn(&Field, AgentId, Deed) -> bool,
    ) -> Option<(AgentId, Object)> {
        let (now, before) = (field.time(), std::mem::take(&mut self.at_work));
        for (player, deed) in
            field.deeds().into_iter().filter(|&(player, deed)| is_allowed(field, player, deed))
        {
            let earlier = before.iter().find(|work| (work.0, work.1) == (player, deed));
            self.at_work.push(earlier.copied().unwrap_or((player, deed, now)));
        }
        let &(player, deed, _) = self.at_work.iter().find(|work| now + Span::TICK - work.2 >= takes)?;
        let site = *field.object(deed.target).filter(|object| object.kind == Mark::SITE)?;
        field.body(player)?.points += POINTS_FOR_DEED;
        Some((player, site))
    }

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
        if let Some((planter, site)) = self.finisher(field, self.config.plant, may_plant) {
            field.object(site.id).into_iter().for_each(|site| site.state = Self::PLANTED);
            let bomb = Self::bomb(field);
            (bomb.state, bomb.carrier, bomb.position) = (Self::PLANTED, None, site.home);
            field.happened(Self::PLANTING, site.id, Some(planter), site.home);
            field.begin_phase(Self::phases(attackers)[1], Some(self.config.fuse));
            self.play = Play::Planted { attackers, site, planter };
        }
    }

    fn count_down(
        &mut self,
        field: &mut Field,
        [attackers, defenders]: [Side; 2],
        site: Object,
        planter: AgentId,
    ) {
        let may_defuse = |field: &Field, player, deed: Deed| {
            let is_defender = field.scene().body(player).is_some_and(|body| body.side == defenders);
            is_defender && (deed.verb, deed.target) == (Self::DEFUSE.name, site.id)
        };
        if let Some((defuser, _)) = self.finisher(field, self.config.defuse, may_defuse) {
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
        let (seconds, place) = ((field.time() - self.began_at).as_seconds(), Self::bomb(field).position);
        let won = field.happened(Self::ROUND, winners.name(), None, place);
        (won.place, won.data) = (None, json!({ "by": by, "attackers": self.attackers, "seconds": seconds }));
        field.score(winners, 1);
        Self::bomb(field).stow();
        field.objects().iter_mut().filter(|object| object.kind == Mark::SITE).for_each(Object::send_home);
        field.begin_phase(Self::INTERVAL, Some(INTERVAL));
        self.play = Play::Interval;
        self.at_work.clear();
    }
}

fn is_time_up(field: &Field) -> bool {
    field.scene().phase.and_then(|phase| phase.ends).is_none_or(|ends| field.time() >= ends)
}

/// A side that has no players is not, so that the other can practise.
fn is_wiped_out(field: &Field, side: Side) -> bool {
    let mut own = field.scene().bodies.iter().filter(|body| body.side == side).peekable();
    own.peek().is_some() && own.all(|body| !body.is_alive())
}

impl Rules for Bomb {
    fn tick(&mut self, field: &mut Field) {
        let others = |side: Side| side.opponent().unwrap_or(side);
        match self.play {
            Play::Interval if is_time_up(field) => self.begin_round(field),
            Play::Interval => {}
            Play::Attack(attackers) => self.attack(field, attackers, others(attackers)),
            Play::Planted { attackers, site, planter } => {
                self.count_down(field, [attackers, others(attackers)], site, planter)
            }
        }
    }
}

impl Game for Bomb {
    type Config = BombConfig;

    fn check(config: &BombConfig) -> Result<(), Problem> {
        let BombConfig { round, plant, fuse, defuse, .. } = *config;
        [("round", round), ("plant", plant), ("fuse", fuse), ("defuse", defuse)]
            .into_iter()
            .try_for_each(|(key, span)| Problem::check_range(key, span, Span::TICK..=Span::LONGEST_RUN))
    }

    fn new(config: &BombConfig) -> Self {
        Self {
            config: config.clone(),
            attackers: None,
            play: Play::Interval,
            began_at: Time::START,
            at_work: Vec::new(),
        }
    }

    fn rulebook(_: &BombConfig) -> Rulebook {
        rulebook::write()
    }
}

#[cfg(test)]
mod tests;
