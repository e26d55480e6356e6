//! Each limit of `docs/limits.md` on what a user gives is refused by name.

use crate::desk::Desk;

#[test]
fn what_is_past_a_limit_is_refused_with_the_limit() {
    let desk = Desk::new();
    std::fs::File::create(desk.path("huge.toml")).unwrap().set_len(257 << 20).unwrap();
    desk.write("deep.toml", format!("x = {}{}", "[".repeat(100_000), "]".repeat(100_000)))
        .write("long.toml", format!("x = [{}]", "1,".repeat(4 << 20)))
        .write("upper.toml", format!("extends = 'lower.toml'\n#{}", " ".repeat(5 << 20)))
        .write("lower.toml", format!("extends = 'newsroom'\n#{}", " ".repeat(5 << 20)))
        .write("varied.toml", format!(
            "[agents.x]\nrole = 'script'\ncode = 'const KEYS = #{{ mood: 0.0, table: [] }}; fn step(cx) {{}}'\nbody = false\ncount = 5000\n\
             params = {{ mood = {{ uniform = [0, 1] }}, table = [{}] }}",
            "0,".repeat(5000)
        ))
        .write("deep.rhai", format!("fn step(cx) {{ {}1{} }}", "(".repeat(100_000), ")".repeat(100_000)))
        .write("deep.tmx", "<map>".repeat(100_000))
        .write("wide.map", (".".repeat(2049) + "\n").repeat(2048))
        .write("many.toml", "society = 'newsroom'\nseeds = 100000\nvary.'agents.red.count' = { from = 1, to = 101, step = 1 }");
    for (command, part) in [
        ("check huge.toml", "256 MB"),
        ("check long.toml", "at most 8 MB"),
        ("check upper.toml", "8 MB in all"),
        ("run --set agents.commentary.wording=lower.toml", "at most 1 MB"),
        ("check deep.toml", "80 deep"),
        ("run --set agents.x.role=script --set agents.x.file=deep.rhai", "deep.rhai:1"),
        ("map deep.tmx", "100"),
        ("map wide.map", "4194304"),
        ("run --set world.map=generated --set world.size=2048", "2047"),
        ("run --set agents.red.count=150001", "at most 150000"),
        ("run --set agents.editor.count=2001", "at most 2000"),
        ("run --set agents.red.count=20000", "20007 solid bodies are more than this space holds"),
        ("run --set agents.red.count=20000 --set world.bodies.solid=false", "too many to sense one another"),
        ("check varied.toml", "over 512 MB"),
        ("run --set world.duration=31days", "30days"),
        ("run --set a.b.c.d.e.f.g.h.i.j.k.l.m.n.o.p.q=1", "may have 16"),
        ("run --threads 257", "256"),
        ("study many.toml", "99009"),
    ] {
        desk.refuses(command, &[part]);
    }
}

#[cfg(unix)]
#[test]
fn a_device_or_a_pipe_is_refused_wherever_a_file_is_read() {
    let desk = Desk::new();
    assert_eq!(desk.shell("mkfifo pipe.map").status, Some(0));
    for file in ["pipe.map", "/dev/zero"] {
        for command in ["map ", "run --set world.map=", "infer ", "team ", "study ", "check "] {
            desk.refuses(&format!("{command}{file}"), &["not an ordinary file"]);
        }
    }
}
