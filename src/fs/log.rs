//! Where the messages of a mount go.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileTypeExt;
use std::os::unix::net::UnixDatagram;
use std::path::{Path, PathBuf};
use std::time::Duration;

use foldhash::HashSet;
use parking_lot::Mutex;
use tracing::{Level, Metadata};
use tracing_subscriber::fmt::MakeWriter;

use crate::base::text;

const SYSLOG: &str = "/dev/log";

pub enum Log {
    Stderr,
    File(File),
    /// The path of a syslog socket. Nobody needs to listen there.
    Syslog(PathBuf),
}

impl Log {
    pub fn syslog() -> Self {
        Self::Syslog(SYSLOG.into())
    }

    /// Appends to the file at `path`, or sends syslog messages to it if that is a socket.
    pub fn open(path: &Path) -> io::Result<Self> {
        if path.metadata().is_ok_and(|metadata| metadata.file_type().is_socket()) {
            return std::path::absolute(path).map(Self::Syslog);
        }
        File::options().create(true).append(true).open(path).map(Self::File)
    }

    /// Sends this process's `tracing` events here. A log that cannot be written never stops the mount.
    pub fn install(self) -> io::Result<()> {
        let format = tracing_subscriber::fmt().with_target(false).log_internal_errors(false);
        let installed = match self {
            Self::Stderr => format.without_time().with_writer(io::stderr).try_init(),
            Self::File(file) => format.with_writer(file).try_init(),
            Self::Syslog(path) => {
                let socket = UnixDatagram::unbound()?;
                socket.set_write_timeout(Some(Syslog::WRITE_TIMEOUT))?;
                format.without_time().with_level(false).with_writer(Syslog { socket, path }).try_init()
            }
        };
        installed.map_err(io::Error::other)
    }
}

/// From now on panics go to the log. A message that repeats is logged only once.
pub fn capture_panics() {
    let logged = Mutex::new(HashSet::default());
    std::panic::set_hook(Box::new(move |panic| {
        let message = panic.to_string().replace('\n', " ");
        if logged.lock().insert(message.clone()) {
            tracing::error!("a bug in assetfs failed a request: {}", text::printable(&message));
        }
    }));
}

struct Syslog {
    socket: UnixDatagram,
    path: PathBuf,
}

impl Syslog {
    /// How long a message waits for a listener that is behind.
    const WRITE_TIMEOUT: Duration = Duration::from_millis(100);

    // The priority of a message is its facility times eight, plus its severity (RFC 3164, section 4.1.1).
    const DAEMON_FACILITY: u8 = 3 << 3;
    const SEVERITY_ERROR: u8 = 3;
    const SEVERITY_WARNING: u8 = 4;
    const SEVERITY_INFO: u8 = 6;

    fn message(&self, level: Level) -> Message<'_> {
        let severity = match level {
            Level::ERROR => Self::SEVERITY_ERROR,
            Level::WARN => Self::SEVERITY_WARNING,
            _ => Self::SEVERITY_INFO,
        };
        Message { syslog: self, priority: Self::DAEMON_FACILITY | severity }
    }
}

impl<'a> MakeWriter<'a> for Syslog {
    type Writer = Message<'a>;

    fn make_writer(&'a self) -> Message<'a> {
        self.message(Level::INFO)
    }

    fn make_writer_for(&'a self, event: &Metadata<'_>) -> Message<'a> {
        self.message(*event.level())
    }
}

/// Each write is one event, and becomes one datagram.
struct Message<'a> {
    syslog: &'a Syslog,
    priority: u8,
}

impl Write for Message<'_> {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let header = format!("<{}>assetfs[{}]: ", self.priority, std::process::id());
        self.syslog.socket.send_to(&[header.as_bytes(), line.trim_ascii()].concat(), &self.syslog.path)?;
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
