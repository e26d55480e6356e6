//! A society and a map from a seed. A built-in role gets no restart, so that any panic of its own shows.

use greenroom::world::Rng;

const GAMES: &str = "'ctf'|'ctf'|'ctf'|'domination'|'bomb'|'deathmatch'|'king-of-the-hill'";
const GAMES_OF_MANY_SIDES: &str = "'ctf'|'domination'|'deathmatch'";
const SIDES: [&[&str]; 5] = [
    &["red", "blue"],
    &["red", "blue"],
    &["red", "blue"],
    &["north", "south", "east"],
    &["red", "owls", "bees", "ants"],
];

struct Draft {
    rng: Rng,
    text: String,
    sides: &'static [&'static str],
    has_incidents: bool,
}

impl Draft {
    /// Adds a key with one of its values, which are parted by `|`. An empty one leaves the key out.
    fn key<'a>(&mut self, key: &str, values: &'a str) -> &'a str {
        let value = self.rng.pick(&Vec::from_iter(values.split('|'))).unwrap().trim();
        if !value.is_empty() {
            self.text += &format!("{key} = {value}\n");
        }
        value
    }

    fn keys(&mut self, keys: &[(&str, &str)]) {
        for (key, values) in keys {
            self.key(key, values);
        }
    }

    fn group(&mut self, name: &str, role: &str, keys: &[(&str, &str)]) {
        self.text += &format!("\n[agents.{name}]\nrole = '{role}'\n");
        self.key("max_restarts", if role == "gremlin" { "0|2|50" } else { "0" });
        self.keys(keys);
        self.keys(&[
            ("join", "||||||'0.1s'|'7s'"),
            ("leave", "|||||||'9s'|'25s'"),
            ("churn", "|||||{ stay = '10s', away = '2s' }|{ stay = '1s', away = '0.3s' }"),
            (
                "network",
                "||||||||||{ loss = 0.5 }|{ loss = 1 }|{ jitter = '3s' }|{ bandwidth = 3 }|{ outages = [{ from = '4s', to = '11s' }] }",
            ),
        ]);
    }

    /// Any side, or green.
    fn any_side(&self) -> String {
        self.sides.iter().map(|side| format!("'{side}'|")).collect::<String>() + "'green'"
    }

    /// Returns whether it has a topology.
    fn network(&mut self) -> bool {
        self.keys(&[
            ("network.loss", "|||0.1|0.2"),
            ("network.delay", "|||'100ms'|'300ms'"),
            ("network.jitter", "||||'1s'"),
            ("network.bandwidth", "|||||||40"),
        ]);
        let range = self.key("network.range", "|||||8|40");
        let links = self.key("network.links", "|||||||'ring'|'star'|'small-world'");
        if !range.is_empty() || !links.is_empty() {
            self.key("network.relays", "|1|6");
        }
        !links.is_empty()
    }

    fn world(&mut self) {
        self.keys(&[
            ("annotations.coach.game.advisor", "'coach'"),
            ("world.duration", "'0.1s'|'12s'|'30s'|'30s'|'45s'|'70s'"),
            ("world.score_limit", "||||2"),
            ("world.mutators.low-gravity", "||||{ start = '5s' }"),
            ("world.bodies.speed", "|7|10"),
            ("world.bodies.solid", "|||false"),
            ("world.bodies.field_of_view", "||20|360"),
            ("world.bodies.position_noise", "|||0.5"),
            ("world.bodies.recognition_noise", "|||0.4"),
        ]);
        if self.has_incidents || self.sides != SIDES[0] {
            self.key("world.sides", &format!("{:?}", self.sides));
        }
    }

    /// Returns the game.
    fn match_in_arena(&mut self) -> &'static str {
        self.keys(&[
            ("annotations.death", "|{ event = 'kill', emotion = { fear = 0.5 } }"),
            ("world.key_events", "||['kill']"),
            ("world.theme", "||'wizards'"),
            ("world.mutators.one-hit-kills", "|||{}"),
            ("world.bodies.respawn", "|'0.1s'|'2s'"),
            ("world.bodies.friendly_fire", "||false"),
        ]);
        if self.sides != SIDES[0] {
            self.key("world.map", "'generated'");
            return self.key("world.game", GAMES_OF_MANY_SIDES);
        }
        let maps =
            "'own.map'|'own.map'|'own.map'|'generated'|'generated'|'bastion'|'meadow'|'warren'|'terraces'";
        if self.key("world.map", maps) == "'generated'" {
            self.key("world.size", "45|45|46|60|60|260");
        }
        self.key("world.game", GAMES)
    }

    /// Returns the game.
    fn incidents(&mut self) -> &'static str {
        let has_bases = self.sides.iter().all(|side| SIDES[0].contains(side));
        let map =
            self.key("world.map", if has_bases { "'own.map'|'own.map'|'warren'|'town'" } else { "'town'" });
        if map == "'town'" {
            self.key("world.size", "200");
        }
        for kind in ["fire", "crash"] {
            let keys = [
                ("needs", "{ water = 1 }|{ water = 2 }|{ water = 1, aid = 1 }|{ aid = 1 }"),
                ("every", "'2s'|'6s'|'20s'"),
                ("work", "'0.1s'|'2s'|'5s'"),
                ("lasts", "'8s'|'40s'|{ uniform = ['6s', '60s'] }"),
                ("value", "|3"),
                ("seen_from", "||5|100"),
                ("seen_over_walls", "|true"),
                ("hot_spots", "||{ count = 1, radius = 10 }"),
                ("spreads", "||{ chance = 1 }|{ chance = 0.5, kind = 'crash' }"),
            ];
            let mut needs = "";
            for (key, values) in keys {
                let value = self.key(&format!("world.rules.kinds.{kind}.{key}"), values);
                if key == "needs" {
                    needs = value;
                }
            }
            if needs.contains("aid") && map != "'warren'" {
                let mark = if map == "'town'" { "hospital" } else { "hill" };
                self.key(
                    &format!("world.rules.kinds.{kind}.carry"),
                    &format!("|{{ by = 'aid', to = '{mark}' }}"),
                );
            }
        }
        self.keys(&[("concepts.water", "[]"), ("concepts.aid", "[]")]);
        self.keys(&[("roles.pump.outputs", "['water']"), ("roles.medic.outputs", "['aid']")]);
        self.key("world.game", "'incidents'")
    }

    fn players(&mut self) {
        let usual_counts = if self.has_incidents { "4|6|8" } else { "0|1|2|3|3|3|4|4|5|6|6|6" };
        let counts = if self.rng.chance(0.08) { "18|36" } else { usual_counts };
        for side in self.sides {
            self.group(
                side,
                "participant",
                &[
                    ("side", &format!("'{side}'")),
                    ("count", counts),
                    ("reliability", "||0.5"),
                    ("anonymous", "||||true"),
                ],
            );
            if !self.has_incidents {
                self.keys(&[
                    ("skill", "|{ choice = ['novice', 'expert'] }"),
                    (
                        "weights",
                        "||{ preset = 'raider' }|{ attack = { uniform = [0, 1] }, team = 2 }|{ drive = 0 }",
                    ),
                    ("keeps_even", "|||1"),
                    ("press", "||'shun'|'court'"),
                ]);
                continue;
            }
            self.keys(&[
                ("offers", "['pump', 'medic']|{ each = [['pump'], ['medic']] }"),
                ("quality", "||0.5"),
            ]);
            self.group(
                &format!("dispatch-{side}"),
                "dispatcher",
                &[("side", &format!("'{side}'")), ("least_confidence", "||0.6")],
            );
        }
    }
}

pub fn society(seed: u64) -> String {
    let mut rng = Rng::stream(seed, "society", "");
    let has_incidents = rng.chance(0.35);
    let mut sides = *rng.pick(&SIDES).unwrap();
    if has_incidents && rng.chance(0.5) {
        sides = &sides[..1];
    }
    let mut draft = Draft { rng, text: format!("seed = {seed}\n"), sides, has_incidents };
    let has_links = draft.network();
    draft.world();
    let game = if has_incidents { draft.incidents() } else { draft.match_in_arena() };
    draft.players();
    let any_side = draft.any_side();
    draft.group(
        "characters",
        "character",
        &[("side", &any_side), ("count", "0|0|1|2"), ("personality", "|'timid'|'robotic'")],
    );
    draft.group(
        "reporters",
        "reporter",
        &[
            ("count", "0|1|2|4|4"),
            ("avoids_fire", if has_incidents { "" } else { "|true" }),
            ("keeps_clear", "|2"),
            ("falls_back_at", if has_incidents { "" } else { "|0.5" }),
            ("misses", "|||0.3"),
            ("mistakes", "|||0.3"),
            ("lies", "|||10"),
        ],
    );
    draft.group(
        "mediator",
        "mediator",
        &[
            ("count", if has_incidents { "0|1|1|1|2" } else { "1|1|1|2" }),
            ("scorer", "||'lu'|'random'|'first-fit'|'nearest'"),
            ("evidence", "|'press'"),
            ("alternates", "||0"),
        ],
    );
    let strategies = "'roam'|'static'|'dynamic'|'predictive'";
    let has_crews = !["'deathmatch'", "'incidents'"].contains(&game);
    draft.group(
        "editor",
        "editor",
        &[
            ("strategy", &format!("{strategies}{}", if has_crews { "|'mediated'" } else { "" })),
            ("verification", "||'at-once'|'confirmation'|'weighed'"),
            ("embargo", "|||'4s'"),
            ("wants", if has_incidents { "" } else { "||['key', 'kill', 'quote']" }),
        ],
    );
    draft.group("presenter", "presenter", &[("format", "|'ticker'|'alerts'|'recap'")]);
    draft.group(
        "gremlins",
        "gremlin",
        &[
            ("side", &any_side),
            ("count", "0|1|2"),
            ("spawn_limit", if has_links { "" } else { "|3" }),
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
