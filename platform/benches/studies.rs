//! `cargo bench --bench studies`: how a study scales with jobs and with runs, as ratios.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// Each of its runs has a few teams.
const SHORT_STUDY: &str = r#"
baseline = 1
keep = ["teams"]
set."world.duration" = "5s"
vary."agents.reporters.count" = { from = 1, to = 4 }
"#;

fn main() {
    let folder = tempfile::tempdir().expect("a scratch folder");
    let best_seconds = |jobs: u32| {
        let times =
            (0..5).map(|_| measure(folder.path(), &format!("calibration --seeds 40 --jobs {jobs}")).0);
        times.min().unwrap_or_default().as_secs_f64()
    };
    let one = best_seconds(1);
    let two = best_seconds(2);
    println!(
        "40 matches, best of five: {one:.2} s with one job, {two:.2} s with two: {:.2} times as fast",
        one / two
    );

    fs::write(folder.path().join("short.toml"), SHORT_STUDY).expect("a study file");
    let [few, many] =
        [250, 2_500].map(|seeds| measure(folder.path(), &format!("short.toml --seeds {seeds} --jobs 2")).1);
    match few {
        0 => println!("Memory is measured only on Linux."),
        _ => println!(
            "Peak memory of all processes: {few} kB for 1,000 runs that keep their teams, {many} kB for 10,000: {:.2} times",
            many as f64 / few as f64
        ),
    }
}

/// The time that a study takes, and the sum of its processes' peak memory in kB.
fn measure(folder: &Path, arguments: &str) -> (Duration, u64) {
    let out = tempfile::tempdir_in(folder).expect("a scratch folder");
    let start = Instant::now();
    let mut command = Command::new(env!("CARGO_BIN_EXE_greenroom"));
    command.args(["study", "--quiet"]).args(arguments.split(' ')).arg("--out").arg(out.path());
    let mut study = command.current_dir(folder).stdout(Stdio::null()).spawn().expect("the program");
    let mut peaks = BTreeMap::new();
    let status = loop {
        let parent = study.id().to_string();
        let workers =
            fs::read_to_string(format!("/proc/{parent}/task/{parent}/children")).unwrap_or_default();
        for process in workers.split_whitespace().chain([parent.as_str()]) {
            if let Some(peak) = peak_kilobytes(process) {
                peaks.insert(process.to_owned(), peak);
            }
        }
        match study.try_wait().expect("a child to wait for") {
            Some(status) => break status,
            None => std::thread::sleep(Duration::from_millis(10)),
        }
    };
    assert!(status.success());
    (start.elapsed(), peaks.values().sum())
}

/// A process's peak resident memory, as Linux reports it.
fn peak_kilobytes(process: &str) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?.parse().ok()
}
