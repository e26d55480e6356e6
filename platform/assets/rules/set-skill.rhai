// Changes how well some players aim. Give it a `start`.

const KEYS = #{
    who: "red", // Whose skill changes: a side, a group or an agent.
    skill: "expert", // Their new skill: novice, average, adept or expert.
};

fn check() {
    if keys.skill !in ["novice", "average", "adept", "expert"] {
        throw `there is no skill named ${keys.skill}: give novice, average, adept or expert`;
    }
}

fn rulebook() {
    #{ players: [keys.who] }
}

// A group's agents are named GROUP-1, GROUP-2 and so on.
fn is_in_group(id, group) {
    if !id.starts_with(group + "-") { return false; }
    for letter in id.sub_string(group.len() + 1) {
        if letter !in "0123456789" { return false; }
    }
    true
}

fn start(field) {
    let found = false;
    for player in field.players {
        if player.side == keys.who || player.id == keys.who || is_in_group(player.id, keys.who) {
            field.set_skill(player.id, keys.skill);
            found = true;
        }
    }
    if !found { throw `no player is ${keys.who}: give a side, a group or an agent that is playing by then`; }
}
