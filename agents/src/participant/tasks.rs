//! The weights of a participant's utility function: how much it values each [`Task`].

pub use crate::messages::Task;
use crate::weights::{Model, Weight};

/// A participant's weights. Each feature belongs to one task, except `team`, which is added to every task that serves
/// the participant's team. A weight is multiplied by the one that it is `under`.
#[derive(Debug)]
pub struct Player;

impl Model for Player {
    const WEIGHTS: &'static [Weight] = &[
        Weight::new("attack", 0.7, "For going after the enemy's flag, or a place that is not its side's.")
            .under("aggression"),
        Weight::new("defend", 0.6, "For guarding what is its side's.").under("duty"),
        Weight::new("escort", 0.6, "For staying with its side's carrier, or with its team.").under("loyalty"),
        Weight::new("chase", 0.9, "For hunting the enemy's carrier.").under("aggression"),
        Weight::new("return", 1.0, "For reaching its own dropped flag or bomb.").under("duty"),
        Weight::new("use", 0.9, "For using one of the game's verbs, such as defusing.").under("duty"),
        Weight::new("hunt", 0.7, "For seeking opponents out, in a game where that is an objective.")
            .under("aggression"),
        Weight::new("collect", 0.9, "For fetching the pick-ups that it sees and needs.").under("caution"),
        Weight::new("cover", 0.9, "For hiding when hurt.").under("caution"),
        Weight::new("team", 0.3, "For doing what its team asks of it.").under("loyalty"),
        Weight::new("aggression", 1.0, "For going after the enemy.").under("drive"),
        Weight::new("duty", 1.0, "For looking after what is its side's.").under("drive"),
        Weight::new("loyalty", 1.0, "For working with others.").under("drive"),
        Weight::new("caution", 1.0, "For looking after itself."),
        Weight::new("drive", 1.0, "For all that wins the game."),
    ];
    const PRESETS: &'static [(&'static str, &'static [(&'static str, f32)])] = &[
        ("raider", &[("aggression", 1.5), ("defend", 0.2), ("caution", 0.5)]),
        ("guard", &[("duty", 1.5), ("attack", 0.2)]),
        ("wingman", &[("loyalty", 2.0)]),
        ("survivor", &[("caution", 2.0)]),
    ];
}
