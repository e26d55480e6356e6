//! Whom a participant keeps informed. In an army, all telling all would cost the square of its size.

use greenroom_world::AgentId;

use crate::Membership;
use crate::runtime::{Context, Offer};

const ARMY: usize = 32;
const SQUAD: usize = 6;

pub(super) fn is_in_army(cx: &Context) -> bool {
    cx.directory().offering(Offer::PARTICIPANT).len() > ARMY
}

/// Its side, or in an army the first few of it, for a body that is steered from outside. Its name may fall among its opponents'.
pub(crate) fn of_outsider(cx: &Context) -> Vec<AgentId> {
    let (players, rulebook) = (cx.directory().offering(Offer::PARTICIPANT), &cx.setting().stage.rulebook);
    let allies = players.iter().filter(|player| rulebook.are_allies(player.side, cx.me().side));
    allies.map(|player| player.id).take(if is_in_army(cx) { SQUAD } else { ARMY }).collect()
}

/// Its side; or in an army its team, and its squad of neighbours by name.
pub(super) fn listeners(cx: &Context, membership: &Membership) -> Vec<AgentId> {
    let (me, players, rulebook) =
        (cx.me(), cx.directory().offering(Offer::PARTICIPANT), &cx.setting().stage.rulebook);
    let place = players.partition_point(|player| player.id < me.id);
    let squad = if players.len() > ARMY {
        players.chunks(SQUAD).nth(place / SQUAD).unwrap_or_default()
    } else {
        &players
    };
    let allies = squad.iter().filter(|player| rulebook.are_allies(player.side, me.side));
    let mut listeners: Vec<AgentId> = allies.map(|player| player.id).collect();
    if let Some((_, muster)) = membership.duty(cx.time()).filter(|_| players.len() > ARMY) {
        let is_player = |agent: &AgentId| players.binary_search_by_key(agent, |player| player.id).is_ok();
        listeners.extend(muster.terms.members.iter().map(|member| member.agent).filter(is_player));
        listeners.sort_unstable();
        listeners.dedup();
    }
    listeners.retain(|&agent| agent != me.id);
    listeners
}
