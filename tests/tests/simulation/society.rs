//! A society and a map from a seed. A built-in role gets no restart, so that any panic of its own shows.

use greenroom::world::Rng;

struct Draft {
    rng: Rng,
    text: String,
}

impl Draft {
    /// Adds a key with one of its values, which are parted by `|`. An empty one leaves the key out.
    fn key<'a>(&mut self, key: &str, values: &'a str) -> &'a str {
        let value = self.rng.pick(&Vec::from_iter(values.split('|'))).unwrap().trim();
        self.text.extend((!value.is_empty()).then(|| format!("{key} = {value}\n")));
        value
    }

    fn keys(&mut self, keys: &[(&str, &str)]) {
        keys.iter().for_each(|(key, values)| _ = self.key(key, values));
    }

    fn group(&mut self, name: &str, role: &str, keys: &[(&str, &str)]) {
        self.text += &format!("\n[agents.{name}]\nrole = '{role}'\n");
        self.key("max_restarts", if role == "gremlin" { "0|2|50" } else { "0" });
        self.keys(keys);
        self.keys(&[
            ("join", "||||||'0.1s'|'7s'"),
            ("leave", "|||||||'9s'|'25s'"),
            ("churn", "|||||{ stay = '10s', away = '2s' }|{ stay = '1s', away = '0.3s' }"),
            ("network", "|||||||{ loss = 0.5 }|{ loss = 1 }|{ jitter = '3s' }"),
        ]);
    }
}

pub fn society(seed: u64) -> String {
    let mut draft = Draft { rng: Rng::stream(seed, "society", ""), text: format!("seed = {seed}\n") };
    draft.keys(&[
        ("network", "||{ loss = 0.1 }|{ delay = '300ms' }|{ loss = 0.2, delay = '100ms', jitter = '1s' }"),
        ("annotations.coach.game.advisor", "'coach'"),
        ("annotations.death", "|{ event = 'kill', emotion = { fear = 0.5 } }"),
        ("world.duration", "'0.1s'|'12s'|'30s'|'30s'|'45s'|'70s'"),
        ("world.score_limit", "||||2"),
        ("world.key_events", "||['kill']"),
        ("world.theme", "||'wizards'"),
        ("world.mutators.low-gravity", "||||{ start = '5s' }"),
        ("world.mutators.one-hit-kills", "|||{}"),
        ("world.bodies.speed", "|7|10"),
        ("world.bodies.respawn", "|'0.1s'|'2s'"),
        ("world.bodies.solid", "|||false"),
        ("world.bodies.friendly_fire", "||false"),
        ("world.bodies.field_of_view", "||20|360"),
        ("world.bodies.position_noise", "|||0.5"),
        ("world.bodies.recognition_noise", "|||0.4"),
    ]);
    let game =
        draft.key("world.game", "'ctf'|'ctf'|'ctf'|'domination'|'bomb'|'deathmatch'|'king-of-the-hill'");
    let maps = "'own.map'|'own.map'|'own.map'|'generated'|'generated'|'bastion'|'meadow'|'warren'|'terraces'";
    if draft.key("world.map", maps) == "'generated'" {
        draft.key("world.size", "45|45|46|60|60|260");
    }
    let counts = if draft.rng.chance(0.08) { "18|36" } else { "0|1|2|3|3|3|4|4|5|6|6|6" };
    for side in ["red", "blue"] {
        draft.group(
            side,
            "participant",
            &[
                ("side", &format!("'{side}'")),
                ("count", counts),
                ("skill", "|{ choice = ['novice', 'expert'] }"),
                (
                    "weights",
                    "||{ preset = 'raider' }|{ attack = { uniform = [0, 1] }, team = 2 }|{ drive = 0 }",
                ),
                ("keeps_even", "|||1"),
                ("reliability", "||0.5"),
                ("press", "||'shun'|'court'"),
                ("anonymous", "||||true"),
            ],
        );
    }
    draft.group(
        "characters",
        "character",
        &[("side", "'red'|'blue'|'green'"), ("count", "0|0|1|2"), ("personality", "|'timid'|'robotic'")],
    );
    draft.group(
        "reporters",
        "reporter",
        &[("count", "0|1|2|4|4"), ("avoids_fire", "|true"), ("keeps_clear", "|2"), ("falls_back_at", "|0.5")],
    );
    draft.group(
        "mediator",
        "mediator",
        &[
            ("count", "1|1|1|2"),
            ("scorer", "|'lu'|'random'|'first-fit'"),
            ("evidence", "|'press'"),
            ("alternates", "||0"),
        ],
    );
    let strategies = "'roam'|'static'|'dynamic'|'predictive'";
    draft.group(
        "editor",
        "editor",
        &[
            ("strategy", &format!("{strategies}{}", if game == "'deathmatch'" { "" } else { "|'mediated'" })),
            ("verification", "||'at-once'|'confirmation'"),
            ("embargo", "|||'4s'"),
            ("wants", "||['key', 'kill', 'quote']"),
        ],
    );
    draft.group("presenter", "presenter", &[("format", "|'ticker'|'alerts'|'recap'")]);
    draft.group(
        "gremlins",
        "gremlin",
        &[
            ("side", "'red'|'blue'|'green'"),
            ("count", "0|1|2"),
            ("spawn_limit", "|3"),
            ("panics", "0|0.002|0.05|1"),
            ("offers", "|['participant']|['reporter']|['reader', 'participant']|['reporter', 'presenter']"),
        ],
    );
    draft.text
}

/// A small and rough one, with ledges, pits, water and dead ends.
pub fn map(seed: u64) -> String {
    let mut rng = Rng::stream(seed, "map", "");
    let (columns, rows) = (8 + rng.below(24), 3 + rng.below(12));
    let ground = *rng.pick(&[".", "..........#", "..............#o~1", "..........111123#"]).unwrap();
    let mut cells: Vec<char> =
        (0..columns * rows).map(|_| *rng.pick(ground.as_bytes()).unwrap() as char).collect();
    let mut free: Vec<usize> = (0..cells.len()).collect();
    "RBPPPSSHhafl".chars().for_each(|mark| cells[free.swap_remove(rng.below(free.len()))] = mark);
    let grid: Vec<String> = cells.chunks(columns).map(String::from_iter).collect();
    format!(
        "P = point\nS = site\nH = hill\nh = health\na = armour\nf = rifle\nl = launcher\n{}",
        grid.join("\n")
    )
}
