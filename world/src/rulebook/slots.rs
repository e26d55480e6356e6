//! Whether some agents make a whole crew: bipartite matching of slots with agents, by augmenting paths.

/// For each of so many `slots`, the index of a different agent that `can_fill` it, or `None` if there is no such crew.
/// `can_fill` takes a slot's index and an agent's.
pub fn fill_slots(
    slots: usize,
    agents: usize,
    can_fill: &dyn Fn(usize, usize) -> bool,
) -> Option<Vec<usize>> {
    let mut slot_of_agent = vec![None; agents];
    for slot in 0..slots {
        if !seat(slot, &mut slot_of_agent, &mut vec![false; agents], can_fill) {
            return None;
        }
    }
    let mut crew = vec![0; slots];
    for (agent, slot) in slot_of_agent.into_iter().enumerate() {
        if let Some(slot) = slot {
            crew[slot] = agent;
        }
    }
    Some(crew)
}

/// Finds an agent for a slot. It may take one from another slot, if that can be given somebody else.
fn seat(
    slot: usize,
    slot_of_agent: &mut [Option<usize>],
    is_tried: &mut [bool],
    can_fill: &dyn Fn(usize, usize) -> bool,
) -> bool {
    for agent in 0..slot_of_agent.len() {
        if is_tried[agent] || !can_fill(slot, agent) {
            continue;
        }
        is_tried[agent] = true;
        if slot_of_agent[agent].is_none_or(|other| seat(other, slot_of_agent, is_tried, can_fill)) {
            slot_of_agent[agent] = Some(slot);
            return true;
        }
    }
    false
}
