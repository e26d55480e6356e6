// Changes how well some players aim. Give it a `start`.

const KEYS = #{
    who: "red", // A side, a group or an agent.
    skill: "expert", // novice, average, adept or expert.
};

fn check() {
    if keys.skill !in ["novice", "average", "adept", "expert"] {
        throw `there is no skill named ${keys.skill}: give novice, average, adept or expert`;
    }
}

fn start(field) {
    let found = false;
    for player in field.players {
        if player.side == keys.who || player.id == keys.who || player.id.starts_with(keys.who + "-") {
            field.set_skill(player.id, keys.skill);
            found = true;
        }
    }
    if !found { throw `no player is ${keys.who}: give a side, a group or an agent that is playing by then`; }
}
