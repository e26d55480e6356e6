//! `cargo bench --bench studies`: how a study scales with jobs and with runs, as ratios.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

fn main() {
    let desk = tempfile::tempdir().expect("a scratch folder");
    let best = |jobs: u32| {
        let times = (0..5).map(|_| measure(desk.path(), &format!("calibration --seeds 40 --jobs {jobs}")).0);
        times.min().unwrap_or_default().as_secs_f64()
    };
    let (one, two) = (best(1), best(2));
    println!(
        "40 matches, best of five: {one:.2} s with one job, {two:.2} s with two: {:.2} times as fast",
        one / two
    );

    let study =
        "set.'world.duration' = '5s'\nvary.'agents.reporters.count' = { from = 1, to = 4 }\nbaseline = 1";
    fs::write(desk.path().join("short.toml"), study).expect("a study file");
    let [few, many] =
        [250, 2_500].map(|seeds| measure(desk.path(), &format!("short.toml --seeds {seeds} --jobs 2")).1);
    match few {
        0 => println!("Memory is measured only on Linux."),
        _ => println!(
            "Peak memory of all processes: {few} kB for 1,000 runs, {many} kB for 10,000: {:.2} times",
            many as f64 / few as f64
        ),
    }
}

/// The time that a study takes, and the sum of its processes' peak memory in kB.
fn measure(desk: &Path, arguments: &str) -> (Duration, u64) {
    let (out, start) = (tempfile::tempdir_in(desk).expect("a scratch folder"), Instant::now());
    let mut command = Command::new(env!("CARGO_BIN_EXE_greenroom"));
    command.args(["study", "--quiet"]).args(arguments.split(' ')).arg("--out").arg(out.path());
    let mut study = command.current_dir(desk).stdout(Stdio::null()).spawn().expect("the program");
    let mut peaks = std::collections::BTreeMap::new();
    let status = loop {
        let own = study.id().to_string();
        let workers = fs::read_to_string(format!("/proc/{own}/task/{own}/children")).unwrap_or_default();
        peaks.extend(
            workers
                .split_whitespace()
                .chain([own.as_str()])
                .filter_map(|id| Some((id.to_owned(), peak(id)?))),
        );
        match study.try_wait().expect("a child to wait for") {
            Some(status) => break status,
            None => std::thread::sleep(Duration::from_millis(10)),
        }
    };
    assert!(status.success());
    (start.elapsed(), peaks.values().sum())
}

fn peak(process: &str) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?.parse().ok()
}
