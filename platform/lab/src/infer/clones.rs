//! Writing a society file whose participants have the estimated weights, and so play like the originals.

use std::collections::BTreeSet;

use greenroom_world::Side;

use super::model::Player;

const HEADER: &str = "# Clones from `greenroom infer`. Copy a group into a society, or run this to add them to the default.\n\n\
                      extends = \"newsroom\"\n";
/// A clone's weights add up to what a participant's do by default, so that the two can be mixed.
const SUM_OF_WEIGHTS: f64 = 7.5;
/// How many characters of a player's name go into its group's.
const MAX_NAME_LENGTH: usize = 40;

/// The text of a society file with a group for each player.
pub fn clone_society(players: &[Player]) -> String {
    let mut text = HEADER.to_owned();
    let mut groups = BTreeSet::new();
    for player in players {
        let group = unused_group_name(&player.name, &groups);
        let side = Side::named(&player.summary.side.to_lowercase()).unwrap_or(Side::Red);
        text.push_str(&format!("\n[agents.{group}]\nrole = \"participant\"\nside = \"{side}\"\n"));
        if !player.is_familiar {
            text.push_str("# No participant plays like this player, so the clone will not either.\n");
        }
        for (name, share) in &player.estimates {
            let weight = share.estimate * SUM_OF_WEIGHTS;
            let comment = if share.told { "" } else { " # a guess" };
            text.push_str(&format!("weights.{name} = {weight:.3}{comment}\n"));
        }
        groups.insert(group);
    }
    text
}

/// A valid name for the group of a player's clone, numbered if it is `taken`.
fn unused_group_name(player: &str, taken: &BTreeSet<String>) -> String {
    let make_valid = |letter: char| if letter.is_ascii_alphanumeric() { letter } else { '-' };
    let stem: String = player.chars().take(MAX_NAME_LENGTH).map(make_valid).collect();
    let mut name = format!("clone-of-{stem}");
    let mut number = 1;
    while taken.contains(&name) {
        number += 1;
        name = format!("clone-of-{stem}_{number}");
    }
    name
}
