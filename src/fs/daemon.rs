//! The process that serves a mount: how it detaches from the command that started it, and its limits.

use std::fs::File;
use std::io::{self, PipeWriter, Read, Write};

use anyhow::{Context, bail};
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::sys::wait::{WaitStatus, waitpid};
use nix::unistd::{self, ForkResult};

/// Which of the two processes [`fork`] has returned in.
pub enum ForkOutcome {
    /// The command, once the daemon is ready.
    Ready,
    /// The command, once the daemon has said why it cannot start, and has ended.
    Failed,
    /// The daemon, at once.
    Daemon(StartingDaemon),
}

/// A daemon that the command is waiting for. So far it shares the command's stderr, directory and Ctrl-C.
pub struct StartingDaemon(PipeWriter);

/// Starts the daemon as a child process. The parent waits for one byte on a pipe, which
/// [`StartingDaemon::detach`] sends.
///
/// Call this before any thread is started.
pub fn fork() -> anyhow::Result<ForkOutcome> {
    let (mut reader, writer) = io::pipe().context("cannot start the daemon")?;
    // SAFETY: the process has one thread, so the child inherits no lock that another thread holds.
    #[allow(unsafe_code)]
    let forked = unsafe { unistd::fork() }.context("cannot start the daemon")?;
    let ForkResult::Parent { child } = forked else { return Ok(ForkOutcome::Daemon(StartingDaemon(writer))) };
    drop(writer);
    if reader.read_exact(&mut [0]).is_ok() {
        return Ok(ForkOutcome::Ready);
    }
    match waitpid(child, None) {
        Ok(WaitStatus::Signaled(_, signal, _)) => bail!("the daemon got {signal} before it was ready"),
        _ => Ok(ForkOutcome::Failed),
    }
}

impl StartingDaemon {
    /// Detaches from the terminal and the working directory, and lets the command return.
    pub fn detach(mut self) -> io::Result<()> {
        let null = File::options().read(true).write(true).open("/dev/null")?;
        unistd::setsid()?;
        unistd::chdir("/")?;
        unistd::dup2_stdin(&null)?;
        unistd::dup2_stdout(&null)?;
        unistd::dup2_stderr(&null)?;
        self.0.write_all(&[0])
    }
}

/// Every package of a folder stays open, and the usual soft limit is 1,024 files. If this fails, each package
/// that cannot be opened is reported.
pub fn raise_file_limit() {
    if let Ok((_, hard)) = getrlimit(Resource::RLIMIT_NOFILE) {
        let _ = setrlimit(Resource::RLIMIT_NOFILE, hard, hard);
    }
}
