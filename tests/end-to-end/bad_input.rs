//! Bad input exits 2 before anything runs, and names the file, the line, the value and what would work.

use crate::desk::Desk;

/// `text` follows a first line that extends the newsroom.
#[track_caller]
fn refuses(text: &str, parts: &[&str]) {
    let desk = Desk::new();
    desk.write("my.toml", format!("extends = \"newsroom\"\n{text}"));
    desk.refuses("run my.toml", parts);
    desk.refuses("check my.toml", parts);
}

#[test]
fn unknown_keys() {
    refuses("sede = 3", &["my.toml:2:", "`sede`", "did you mean `seed`"]);
    refuses("[world]\nduraton = '5m'", &["my.toml:3:", "world.duraton", "did you mean `duration`"]);
    refuses(
        "[agents.red]\nskil = 'expert'",
        &["my.toml:3:", "agents.red.skil", "did you mean `skill`", "count"],
    );
    refuses(
        "[agents.red.weights]\natack = 1",
        &["my.toml:3:", "agents.red.weights.atack", "did you mean `attack`"],
    );
    refuses("[world.rules]\nlives = 3", &["my.toml:3:", "`lives`", "flag_timeout"]);
    refuses("[agents.red]\ncount = 0\nweights.atack = 1", &["my.toml:4:", "`atack`"]);
}

#[test]
fn unknown_names() {
    refuses(
        "[agents.eyes]\nrole = 'reportr'",
        &["my.toml:3:", "no role named `reportr`", "did you mean `reporter`"],
    );
    refuses("[world]\nmap = 'bastoin'", &["my.toml:3:", "`bastoin`", "did you mean `bastion`", "path"]);
    refuses("[world]\nmap = 'gone.map'", &["my.toml:3:", "`gone.map`", "no such file"]);
    refuses("[world]\ngame = 'chess'", &["my.toml:3:", "`chess`", "ctf"]);
    refuses("[world]\nkey_events = ['goal']", &["my.toml:3:", "`goal`", "kill"]);
    refuses(
        "[agents.editor]\nstrategy = 'psychic'",
        &["my.toml:3:", "`psychic`", "dynamic, mediated, predictive, roam, static"],
    );
    refuses(
        "[agents.red]\nskill = 'godlike'",
        &["my.toml:3:", "`godlike`", "novice, average, adept, expert"],
    );
    refuses("[agents.red]\noffers = ['pilot']", &["my.toml:3:", "`pilot`", "runner"]);
    refuses("[agents.red]\nmediator = 'broker'", &["my.toml:3:", "`broker`", "choose from: mediator"]);
    refuses("[requests.raid]\noutputs = ['flag-caried']", &["my.toml:3:", "did you mean `flag-carried`"]);
    refuses("[requests.raid]\nsuccess = 'goal'", &["my.toml:3:", "`goal`", "flag-capture"]);
}

#[test]
fn wrong_types_and_ranges() {
    refuses("[agents.red]\ncount = 'three'", &["my.toml:3:", "\"three\"", "a whole number"]);
    refuses("[agents.red]\ncount = -1", &["my.toml:3:", "`-1`", "0 or more"]);
    refuses("[agents.red]\ncount = 9999999999", &["my.toml:3:", "9999999999", "at most 150000"]);
    refuses("seed = 1.5", &["my.toml:2:", "`1.5`", "a whole number"]);
    refuses("world = 3", &["my.toml:2:", "`3`", "a table"]);
    refuses("[world]\nduration = 20", &["my.toml:3:", "`20`", "\"20m\""]);
    refuses("[world]\nduration = '0s'", &["my.toml:3:", "`0s`", "from 100ms"]);
    refuses("[agents.red]\nweights = { attack = -1 }", &["my.toml:3:", "weights.attack", "`-1`", "from 0"]);
    refuses("[agents.red]\nweights = { attack = nan }", &["my.toml:3:", "a number"]);
    refuses("[agents.red]\nskill = ['novice', 'expert']", &["my.toml:3:", "2 values", "count is 3"]);
    refuses("[agents.red]\nweights.attack = { uniform = [1, 0] }", &["my.toml:3:", "[LOW, HIGH]"]);
}

#[test]
fn groups_that_make_no_sense() {
    refuses("[agents.red-1]\nrole = 'reporter'", &["my.toml:2:", "`red-1` collides", "`red`", "rename"]);
    refuses("[agents.reporter]\ncount = 2", &["my.toml:2:", "has no `role`", "reporters"]);
    refuses("[agents.'a b']\nrole = 'reporter'", &["my.toml:2:", "`a b`", "letters"]);
    refuses("[agents.extra]\nrole = 'participant'", &["my.toml:2:", "side = \"red\""]);
    refuses("[agents.reporters]\nside = 'red'", &["my.toml:3:", "green"]);
    refuses("[agents.editor]\noffers = ['guard']", &["my.toml:3:", "takes no `invite` messages"]);
    refuses("[agents.red]\noffers = ['mediator']", &["my.toml:3:", "takes no `recruit` messages"]);
}

#[test]
fn cycles() {
    refuses("[concepts]\na = ['b']\nb = ['a']", &["my.toml:3:", "a -> b -> a"]);
    let desk = Desk::new();
    desk.write("a.toml", "extends = 'sub/b.toml'").write("sub/b.toml", "\nextends = '../a.toml'");
    desk.refuses("run a.toml", &["b.toml:2:", "a.toml -> sub/b.toml -> a.toml", "remove one"]);
}

#[test]
fn broken_files() {
    refuses("[world\ngame = 'ctf'", &["my.toml:2:", "not valid TOML"]);
    refuses("seed = 1\nseed = 2", &["my.toml:3:", "duplicate"]);
    let desk = Desk::new();
    desk.write("latin.toml", b"seed = 1\n# caf\xe9").refuses("run latin.toml", &["latin.toml:2:", "UTF-8"]);
    desk.write("empty.toml", "").refuses("run empty.toml", &["empty.toml", "no agents"]);
    desk.refuses("run newsrom", &["did you mean `newsroom`"]);
    desk.refuses("run --set world.map=./", &["not an ordinary file"]);
}

#[test]
fn bad_maps() {
    let desk = Desk::new();
    desk.write("ragged.map", "R....\n...\n....B")
        .write("my.toml", "extends = 'newsroom'\nworld.map = 'ragged.map'");
    desk.refuses("run my.toml", &["ragged.map:2:", "3 cells", "make every row 5"]);
    desk.refuses("check ragged.map", &["ragged.map:2:"]);
    desk.write("split.map", "R.#.B")
        .refuses("run --set world.map=split.map", &["split.map", "no route", "blue base"]);
    desk.write("half.map", "R....").refuses("run --set world.map=half.map", &["half.map", "put a B"]);
}

#[test]
fn bad_flags_name_the_flag() {
    let desk = Desk::new();
    desk.refuses("run --set agents.red.count=-2", &["--set agents.red.count=-2", "0 or more"]);
    desk.refuses(
        "run --set agents.red.skil=expert",
        &["--set agents.red.skil=expert", "did you mean `skill`"],
    );
    desk.refuses("run --set count", &["KEY=VALUE"]);
    desk.refuses("run --set world..map=x", &["dotted key"]);
    desk.refuses("run --threads 0", &["--threads"]);
}

#[test]
fn a_terminal_escape_in_a_file_is_spelled_out() {
    refuses("[agents.red]\nskill = \"\\u001b[31m\"", &["`\\u{1b}[31m`"]);
}

#[test]
fn what_an_editor_leaves_unseen_is_named() {
    let desk = Desk::new();
    desk.write("bare.toml", "seed = 1".encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>());
    desk.refuses("run bare.toml", &["UTF-16 with a byte order mark"]);
    desk.write("my.rhai", "fn step(cx)\u{a0}{}");
    desk.refuses("run --set agents.x.role=script --set agents.x.file=my.rhai", &["non-breaking space"]);
}

#[test]
fn keys_that_would_do_nothing() {
    refuses("annotations.red-psot = false", &["my.toml:2:", "no annotation named `red-psot`", "`red-post`"]);
    refuses("world.mutators.low-gravty = false", &["my.toml:2:", "did you mean `low-gravity`"]);
    refuses("[world.mutators.set-skill]\nwho = 'rde'", &["my.toml:2:", "`rde`", "did you mean `red`"]);
    refuses("agents.editor.wants = []", &["my.toml:2:", "publish nothing"]);
    let desk = Desk::new();
    desk.run("check troupe --set annotations.coach=false --set annotations.red-post=false");
    desk.write("own.toml", "extends = 'newsroom'\nworld.mutators.own.file = 'own.rhai'")
        .run("check own.toml --set world.mutators.own=false");
}

#[test]
fn a_windows_path_between_double_quotes() {
    refuses("world.map = \"D:\\games\\yard.map\"", &["my.toml:2:", "backslash", "forward slashes"]);
}
