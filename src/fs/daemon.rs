//! The process that serves a mount: how it detaches from the command that started it, and its limits.

use std::fs::{self, File};
use std::io::{self, PipeWriter, Read, Write};
use std::os::fd::RawFd;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use nix::libc;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::sys::signal::{self, SigHandler, Signal};
use nix::sys::wait::{WaitStatus, waitpid};
use nix::unistd::{self, ForkResult};

/// The folders in which a path can name a descriptor of this process.
const DESCRIPTOR_FOLDERS: [&str; 2] = ["/proc/self/fd", "/dev/fd"];

/// Which of the two processes [`fork`] has returned in.
pub enum ForkOutcome {
    /// The command, once the mount is ready.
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
        // The daemon has found that another has made the same mount meanwhile.
        Ok(WaitStatus::Exited(_, 0)) => Ok(ForkOutcome::Ready),
        Ok(WaitStatus::Signaled(_, signal, _)) => bail!("the daemon got {signal} before it was ready"),
        _ => Ok(ForkOutcome::Failed),
    }
}

impl StartingDaemon {
    /// Detaches from the terminal, the working directory and the caller's descriptors, and lets the command
    /// return. Call this once the `sources` and the log are open, because they may be such descriptors.
    ///
    /// A live mount `keeps_directory`, because it opens the user's paths again.
    pub fn detach(mut self, sources: &[PathBuf], keeps_directory: bool) -> io::Result<()> {
        close_inherited_descriptors(sources);
        let null = File::options().read(true).write(true).open("/dev/null")?;
        unistd::setsid()?;
        if !keeps_directory {
            unistd::chdir("/")?;
        }
        unistd::dup2_stdin(&null)?;
        unistd::dup2_stdout(&null)?;
        unistd::dup2_stderr(&null)?;
        self.0.write_all(&[0])
    }
}

/// A daemon that kept the caller's pipes and locks would make others wait for as long as the mount lasts.
fn close_inherited_descriptors(sources: &[PathBuf]) {
    let Ok(listing) = fs::read_dir(DESCRIPTOR_FOLDERS[0]) else { return };
    let open: Vec<RawFd> =
        listing.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok()).collect();
    for descriptor in open {
        if descriptor > libc::STDERR_FILENO
            && is_inherited(descriptor)
            && !leads_to_source(descriptor, sources)
        {
            // No value of this program owns an inherited descriptor, and Linux frees it even if this fails.
            let _ = unistd::close(descriptor);
        }
    }
}

/// Rust opens every file with the flag close-on-exec, and no descriptor with that flag survives the start of
/// a program.
fn is_inherited(descriptor: RawFd) -> bool {
    // SAFETY: this only reads the flags, and returns -1 for a descriptor that is not open.
    #[allow(unsafe_code)]
    let flags = unsafe { libc::fcntl(descriptor, libc::F_GETFD) };
    flags != -1 && flags & libc::FD_CLOEXEC == 0
}

/// Whether a source is a file or folder like `/dev/fd/3`, which may be opened again for each read. A pipe has
/// been read whole.
fn leads_to_source(descriptor: RawFd, sources: &[PathBuf]) -> bool {
    DESCRIPTOR_FOLDERS.iter().any(|folder| {
        let path = Path::new(folder).join(descriptor.to_string());
        sources.iter().any(|source| source.starts_with(&path)) && (path.is_file() || path.is_dir())
    })
}

/// If the caller has set SIGCHLD to be ignored, the kernel discards the exit codes of the daemon and of
/// `fusermount3`, and waiting for them fails. This undoes that.
pub fn keep_exit_codes_of_children() {
    // SAFETY: the default action runs no code of this program.
    #[allow(unsafe_code)]
    let _ = unsafe { signal::signal(Signal::SIGCHLD, SigHandler::SigDfl) };
}

/// Only a package that is kept open is still served after it has been replaced, and the usual soft limit is
/// 1,024 files. If this fails, fewer packages are kept open.
pub fn raise_file_limit() {
    if let Ok((_, hard)) = getrlimit(Resource::RLIMIT_NOFILE) {
        let _ = setrlimit(Resource::RLIMIT_NOFILE, hard, hard);
    }
}
