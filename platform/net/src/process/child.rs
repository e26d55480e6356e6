//! Starts and ends a role's child process. Whatever the child has started is killed with it, as its process group.

use std::collections::BTreeSet;
use std::io;
use std::process::{self, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use greenroom_agents::runtime::Launch;
use tokio::io::BufReader;
use tokio::process::{ChildStdin, ChildStdout};

const EXIT_POLL_INTERVAL: Duration = Duration::from_millis(2);

/// The ids of the children that are running, for [`end_all_processes`].
static RUNNING: Mutex<BTreeSet<u32>> = Mutex::new(BTreeSet::new());

pub(super) struct Child {
    /// `None` once it has been closed, which tells the child that the run is over.
    pub(super) input: Option<ChildStdin>,
    pub(super) output: BufReader<ChildStdout>,
    process: KillOnDrop,
}

/// The standard library's child, since tokio's cannot be waited for in `drop`. `None` once it has been killed.
struct KillOnDrop(Option<process::Child>);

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
        // Tells the Python package to keep standard output for the answers.
        command.env("GREENROOM_ROLE", "1");
        // In a group of its own, its children can be killed with it. The terminal's Ctrl-C then reaches only
        // Greenroom, which lets the child finish its last step.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);

        let mut started = command.spawn()?;
        running().insert(started.id());
        let pipes = started.stdin.take().zip(started.stdout.take());
        let process = KillOnDrop(Some(started));
        let (input, output) = pipes.ok_or_else(|| io::Error::other("it has no pipes"))?;
        Ok(Self {
            input: Some(ChildStdin::from_std(input)?),
            output: BufReader::new(ChildStdout::from_std(output)?),
            process,
        })
    }

    pub(super) fn close_input(&mut self) {
        self.input = None;
    }

    /// Waits for the child to exit by itself, but no longer than `timeout`.
    pub(super) async fn wait_for_exit(&mut self, timeout: Duration) {
        let deadline = Instant::now() + timeout;
        while Instant::now() < deadline && self.process.is_running() {
            tokio::time::sleep(EXIT_POLL_INTERVAL).await;
        }
    }

    /// Kills the child if it is still running, and returns its exit status.
    pub(super) fn kill(&mut self) -> Option<process::ExitStatus> {
        self.process.kill()
    }
}

impl KillOnDrop {
    fn is_running(&mut self) -> bool {
        self.0.as_mut().is_some_and(|process| matches!(process.try_wait(), Ok(None)))
    }

    fn kill(&mut self) -> Option<process::ExitStatus> {
        let mut process = self.0.take()?;
        running().remove(&process.id());
        kill_group(process.id());
        let _ = process.kill();
        process.wait().ok()
    }
}

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Kills every role's process. Call this before an exit that runs no destructors.
pub fn end_all_processes() {
    for &id in running().iter() {
        kill_group(id);
    }
}

fn running() -> MutexGuard<'static, BTreeSet<u32>> {
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(unix)]
fn kill_group(leader: u32) {
    use rustix::process::{Pid, Signal, kill_process_group};
    if let Some(group) = leader.try_into().ok().and_then(Pid::from_raw) {
        // This fails only if all the group's processes have already ended.
        let _ = kill_process_group(group, Signal::KILL);
    }
}

#[cfg(not(unix))]
fn kill_group(_leader: u32) {}
