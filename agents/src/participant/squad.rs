//! Whom a participant sends its callouts to.
//!
//! Usually that is its whole side. In a large match the number of messages would grow with the square of the
//! number of players, so they are split into squads, in order of name.

use greenroom_world::AgentId;

use crate::Membership;
use crate::runtime::{Context, Offer};

/// A match with more participants than this is split into squads.
const MAX_PLAYERS_WITHOUT_SQUADS: usize = 32;
const SQUAD_SIZE: usize = 6;

pub(super) fn is_large_match(cx: &Context) -> bool {
    cx.directory().offering(Offer::PARTICIPANT).len() > MAX_PLAYERS_WITHOUT_SQUADS
}

/// The listeners of a participant: its side, or in a large match its squad and its team.
pub(super) fn listeners(cx: &Context, membership: &Membership) -> Vec<AgentId> {
    let me = cx.me();
    let rulebook = &cx.setting().stage.rulebook;
    // The directory lists agents in order of name.
    let players = cx.directory().offering(Offer::PARTICIPANT);
    let has_squads = players.len() > MAX_PLAYERS_WITHOUT_SQUADS;
    let candidates = if has_squads {
        let own_index = players.partition_point(|player| player.id < me.id);
        players.chunks(SQUAD_SIZE).nth(own_index / SQUAD_SIZE).unwrap_or_default()
    } else {
        &players
    };
    let allies = candidates.iter().filter(|player| rulebook.are_allies(player.side, me.side));
    let mut listeners: Vec<AgentId> = allies.map(|player| player.id).collect();
    if has_squads && let Some((_, muster)) = membership.duty(cx.time()) {
        let is_player = |agent: &AgentId| players.binary_search_by_key(agent, |player| player.id).is_ok();
        listeners.extend(muster.terms.members.iter().map(|member| member.agent).filter(is_player));
        listeners.sort_unstable();
        listeners.dedup();
    }
    listeners.retain(|&agent| agent != me.id);
    listeners
}

/// The listeners of a body that is steered from outside: its side, or in a large match its first few allies.
/// It cannot use the squad of its own name, since that name may sort among its enemies'.
pub(crate) fn listeners_of_outsider(cx: &Context) -> Vec<AgentId> {
    let rulebook = &cx.setting().stage.rulebook;
    let players = cx.directory().offering(Offer::PARTICIPANT);
    let limit = if is_large_match(cx) { SQUAD_SIZE } else { MAX_PLAYERS_WITHOUT_SQUADS };
    let allies = players.iter().filter(|player| rulebook.are_allies(player.side, cx.me().side));
    allies.map(|player| player.id).take(limit).collect()
}
