//! What `RUST_LOG` shows, and that logging cannot end a run.

use std::process::Command;

use crate::desk::Desk;

fn with_debug_log(desk: &Desk, arguments: &str) -> Command {
    let mut command = desk.command(arguments);
    command.env("RUST_LOG", "debug");
    command
}

#[test]
fn the_debug_log_follows_a_story_from_its_editor_to_its_outlet() {
    let desk = Desk::new();
    let finished = Desk::finish(with_debug_log(&desk, "run --seed 7 --set world.duration=4m --no-replay"));
    assert_eq!(finished.status, Some(0));
    let log = finished.stderr;
    let in_run = r#"run{society="newsroom" seed=7}"#;
    assert!(log.contains(&format!("{in_run}: the run starts tick=0")));
    assert!(log.contains(&format!("{in_run}: the run ends tick=2400")));

    let delivery =
        log.lines().find(|line| line.contains("delivered a bulletin") && line.contains("story=")).unwrap();
    assert!(delivery.contains(in_run) && delivery.contains("outlet=console"), "{delivery}");
    let story = delivery.split(' ').find(|field| field.starts_with("story=")).unwrap();
    let trail: Vec<&str> = log.lines().filter(|line| line.split(' ').any(|field| field == story)).collect();
    for step in ["sends a story", "tells a story", "queues a bulletin"] {
        let line = trail.iter().find(|line| line.contains(step)).expect(step);
        for field in [in_run, "tick=", "agent=", "uuid="] {
            assert!(line.contains(field), "`{field}` is not in: {line}");
        }
    }
}

#[test]
fn a_run_that_logs_goes_on_when_nobody_reads_standard_error() {
    let desk = Desk::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = with_debug_log(&desk, "run --set world.duration=20s --json");
    command.stderr(writer);
    let finished = Desk::finish(command);
    assert_eq!(finished.status, Some(0));
    assert!(finished.stdout.contains("\"ticks\": 200"));
}

#[cfg(unix)]
#[test]
fn a_run_that_logs_goes_on_when_standard_error_is_closed() {
    let finished =
        Desk::new().shell("RUST_LOG=debug \"$GREENROOM\" run --set world.duration=20s --json 2>&-");
    assert_eq!(finished.status, Some(0));
    assert!(finished.stdout.contains("\"ticks\": 200"));
}
