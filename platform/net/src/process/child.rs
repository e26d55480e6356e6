//! A child process that ends with its agent, and takes its process group with it.

use std::collections::BTreeSet;
use std::io;
use std::process::{self, Stdio};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use greenroom_agents::runtime::Launch;
use tokio::io::BufReader;
use tokio::process::{ChildStdin, ChildStdout};

/// The ids of the children that are running, for a way out that runs no destructors.
static RUNNING: Mutex<BTreeSet<u32>> = Mutex::new(BTreeSet::new());

pub(super) struct Child {
    /// `None` once it has been closed, which tells the child that the run is over.
    pub(super) input: Option<ChildStdin>,
    pub(super) output: BufReader<ChildStdout>,
    /// The standard library's, since tokio's cannot be waited for in `drop`.
    process: Running,
}

struct Running(Option<process::Child>);

impl Child {
    pub(super) fn start(launch: &Launch) -> io::Result<Self> {
        let mut command = process::Command::new(&launch.program);
        command
            .args(&launch.arguments)
            .current_dir(&launch.folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        // Otherwise a set of strings in a Python role would have a new order in every run.
        command.env("PYTHONHASHSEED", "0");
        command.env("GREENROOM_ROLE", "1");
        // A group of its own lets its children be ended with it, and spares it the terminal's Ctrl-C.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);

        let mut started = command.spawn()?;
        RUNNING.lock().unwrap_or_else(PoisonError::into_inner).insert(started.id());
        let pipes = started.stdin.take().zip(started.stdout.take());
        let process = Running(Some(started));
        let (input, output) = pipes.ok_or_else(|| io::Error::other("it has no pipes"))?;
        Ok(Self {
            input: Some(ChildStdin::from_std(input)?),
            output: BufReader::new(ChildStdout::from_std(output)?),
            process,
        })
    }

    /// Waits for it to exit by itself, but no longer than `patience`.
    pub(super) async fn linger(&mut self, patience: Duration) {
        let deadline = Instant::now() + patience;
        while Instant::now() < deadline
            && self.process.0.as_mut().is_some_and(|process| matches!(process.try_wait(), Ok(None)))
        {
            tokio::time::sleep(Duration::from_millis(2)).await;
        }
    }

    /// Ends it if it has not ended, and tells how it did.
    pub(super) fn end(&mut self) -> Option<process::ExitStatus> {
        self.process.end()
    }
}

impl Running {
    fn end(&mut self) -> Option<process::ExitStatus> {
        let mut process = self.0.take()?;
        RUNNING.lock().unwrap_or_else(PoisonError::into_inner).remove(&process.id());
        end_group(process.id());
        let _ = process.kill();
        process.wait().ok()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.end();
    }
}

pub fn end_all_processes() {
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner).iter().copied().for_each(end_group);
}

#[cfg(unix)]
fn end_group(leader: u32) {
    use rustix::process::{Pid, Signal, kill_process_group};
    if let Some(group) = leader.try_into().ok().and_then(Pid::from_raw) {
        // It fails only if they have all ended already.
        let _ = kill_process_group(group, Signal::KILL);
    }
}

#[cfg(not(unix))]
fn end_group(_leader: u32) {}
