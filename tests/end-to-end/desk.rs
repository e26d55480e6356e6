//! A scratch folder in which to run the binary as a user would.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::Value;

pub struct Desk(tempfile::TempDir);

pub struct Finished {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Desk {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn lines(&self, name: &str) -> Vec<Value> {
        self.read(name).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The rows of a CSV file, by heading.
    pub fn rows(&self, name: &str) -> Vec<BTreeMap<String, String>> {
        csv::Reader::from_path(self.path(name)).unwrap().deserialize().map(Result::unwrap).collect()
    }

    /// The arguments are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_greenroom"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path()).env_remove("RUST_LOG");
        command
    }

    pub fn attempt(&self, arguments: &str) -> Finished {
        Self::finish(self.command(arguments))
    }

    /// Runs a line as a user's shell would. In it, `$GREENROOM` is the binary.
    #[cfg(unix)]
    pub fn shell(&self, line: &str) -> Finished {
        let mut shell = Command::new("sh");
        shell.args(["-c", line]).current_dir(self.0.path()).env("GREENROOM", env!("CARGO_BIN_EXE_greenroom"));
        Self::finish(shell)
    }

    pub fn finish(mut command: Command) -> Finished {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Finished { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// The standard output of a command that must succeed.
    pub fn run(&self, arguments: &str) -> String {
        let finished = self.attempt(arguments);
        assert_eq!(finished.status, Some(0), "greenroom {arguments}: {}", finished.stderr);
        finished.stdout
    }

    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{arguments} --json"))).unwrap()
    }

    /// The JSON of a command, whatever its exit status.
    pub fn json_of_any(&self, arguments: &str) -> Value {
        let finished = self.attempt(&format!("{arguments} --json"));
        serde_json::from_str(&finished.stdout).expect(&finished.stderr)
    }

    /// Checks that a command exits 2 with nothing run, and that its error has each of `parts`.
    #[track_caller]
    pub fn refuses(&self, arguments: &str, parts: &[&str]) {
        let Finished { status, stdout, stderr } = self.attempt(arguments);
        assert_eq!((status, stdout.as_str()), (Some(2), ""), "greenroom {arguments}: {stderr}");
        assert!(!self.path("runs").exists() && !self.path("studies").exists());
        for part in parts {
            assert!(stderr.contains(part), "`{part}` is not in:\n{stderr}");
        }
    }
}

pub fn wait_for(mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !condition() {
        assert!(Instant::now() < deadline);
        std::thread::sleep(Duration::from_millis(2));
    }
}

/// A record's text, unpacked if it is compressed.
pub fn text_of(path: &std::path::Path) -> String {
    let file = std::fs::File::open(path).unwrap();
    if path.extension().is_some_and(|extension| extension == "gz") {
        std::io::read_to_string(flate2::read::MultiGzDecoder::new(file)).unwrap()
    } else {
        std::io::read_to_string(file).unwrap()
    }
}
