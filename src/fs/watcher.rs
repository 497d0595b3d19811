//! Waits until the files of a live mount have changed, and their writers have finished.
//!
//! A watch of the system is on one folder, and is lost if that is replaced. An editor saves by renaming, and
//! git replaces whole folders. So this watches the folders above each path too, and each folder below it by
//! itself. That also keeps `.git` and the mount itself out.

use std::ffi::OsString;
use std::fs;
use std::ops::BitOrAssign;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use foldhash::{HashMap, HashSet};
use notify::event::{MetadataKind, ModifyKind, RenameMode};
use notify::{
    Config, Event, EventKind, EventKindMask, PollWatcher, RecommendedWatcher, RecursiveMode, Watcher as _,
};

use super::health::MAX_SYMLINKS;
use crate::base::file_version::FileVersion;
use crate::base::walk;
use crate::error::Error;
use crate::source;

/// One save is several events. It counts as over when none has come for this long.
const QUIET: Duration = Duration::from_millis(10);

/// vim and git take a file away before they write its new version. So one that is gone gets this long to come
/// back, before the mount does without it.
const GRACE: Duration = Duration::from_millis(150);

/// Files that change all the time are loaded this often.
const LONGEST_GATHERING: Duration = Duration::from_millis(250);

/// A reload waits this long for a file that is being written, and then goes on without it.
const LONGEST_WAIT_FOR_WRITER: Duration = Duration::from_secs(1);

const POLL_INTERVAL: Duration = Duration::from_millis(500);

/// What a path belongs to, and so what has changed if the path has.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Parts {
    pub sources: bool,
    pub edits: bool,
}

impl BitOrAssign for Parts {
    fn bitor_assign(&mut self, other: Self) {
        self.sources |= other.sources;
        self.edits |= other.edits;
    }
}

/// What matters in one folder.
#[derive(Default)]
struct Interest {
    /// Every name that does not start with a dot.
    all: Parts,
    by_name: HashMap<OsString, Parts>,
    /// The sources that are files here. Others may be read with them, and may come later.
    sources: Vec<PathBuf>,
}

impl Interest {
    fn any(&self) -> Parts {
        let mut parts = self.all;
        self.by_name.values().for_each(|&named| parts |= named);
        parts
    }
}

/// The events since the last reload.
#[derive(Default)]
struct Batch {
    parts: Parts,
    /// For each path, whether it was there before. An editor's temporary file was not.
    paths: HashMap<PathBuf, bool>,
    has_changed_folders: bool,
}

pub struct Watcher {
    system: Box<dyn notify::Watcher + Send>,
    events: Receiver<notify::Result<Event>>,
    roots: Vec<(PathBuf, Parts)>,
    /// The canonical paths of the mount point and the log. Each reload would cause the next if they counted.
    left_out: Vec<PathBuf>,
    /// By their canonical paths.
    folders: HashMap<PathBuf, Interest>,
    failure: Option<Error>,
    polls: bool,
    /// The files that were waited for in vain, such as a log that stays open. No save waits for them again.
    busy: HashSet<PathBuf>,
}

impl Watcher {
    pub fn new(roots: Vec<(PathBuf, Parts)>, left_out: Vec<PathBuf>, polls: bool) -> anyhow::Result<Self> {
        let (sender, events) = mpsc::channel();
        let config = Config::default()
            .with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE)
            .with_follow_symlinks(false)
            .with_poll_interval(POLL_INTERVAL);
        let cannot_watch = |error| anyhow::anyhow!("cannot watch for changes: {error}; try --poll");
        let system: Box<dyn notify::Watcher + Send> = if polls {
            Box::new(PollWatcher::new(sender, config)?)
        } else {
            Box::new(RecommendedWatcher::new(sender, config).map_err(cannot_watch)?)
        };
        let mut this = Self {
            system,
            events,
            roots,
            left_out,
            folders: HashMap::default(),
            failure: None,
            polls,
            busy: HashSet::default(),
        };
        this.watch_folders();
        match this.failure.take() {
            Some(failure) => Err(failure.into()),
            None => Ok(this),
        }
    }

    /// Why some folder is not being watched, if that is so.
    pub(super) fn failure(&self) -> Option<&Error> {
        self.failure.as_ref()
    }

    /// Returns what has changed. That is nothing if the `timeout` has passed first.
    pub(super) fn wait(&mut self, timeout: Option<Duration>) -> Parts {
        let mut batch = Batch::default();
        if !self.receive(&mut batch, timeout.unwrap_or(Duration::MAX)) {
            return batch.parts;
        }
        self.gather(&mut batch);
        // The reload comes after this, and so finds what was put into a new folder before it was watched.
        if batch.has_changed_folders || self.failure.is_some() {
            self.watch_folders();
        }
        batch.parts
    }

    /// Adds events to `batch` until the save that they belong to is over.
    fn gather(&mut self, batch: &mut Batch) {
        let started = Instant::now();
        let mut unfinished = Vec::new();
        while started.elapsed() < LONGEST_WAIT_FOR_WRITER {
            if self.receive(batch, QUIET) && started.elapsed() < LONGEST_GATHERING {
                continue;
            }
            let has_lost_file = batch.paths.iter().any(|(path, &was_there)| was_there && !path.exists());
            if has_lost_file && self.receive(batch, GRACE) {
                continue;
            }
            unfinished = batch
                .paths
                .keys()
                .filter(|&path| !self.busy.contains(path) && is_being_written(path))
                .cloned()
                .collect();
            if unfinished.is_empty() {
                break;
            }
        }
        self.busy.extend(unfinished);
        self.busy.retain(|path| is_being_written(path));
    }

    /// Adds the next event that matters to `batch`. It returns false if none comes within `timeout`.
    fn receive(&self, batch: &mut Batch, timeout: Duration) -> bool {
        let started = Instant::now();
        // An error is about a file that polling cannot look at, which a load reports if it matters.
        while let Ok(event) = self.events.recv_timeout(timeout.saturating_sub(started.elapsed())) {
            if event.is_ok_and(|event| self.add_event(event, batch)) {
                return true;
            }
        }
        false
    }

    /// Returns whether the event matters.
    fn add_event(&self, event: Event, batch: &mut Batch) -> bool {
        if event.need_rescan() {
            self.roots.iter().for_each(|&(_, parts)| batch.parts |= parts);
            batch.has_changed_folders = true;
            return true;
        }
        let mut matters = false;
        for path in event.paths.into_iter().filter(|path| !self.left_out.contains(path)) {
            // A folder's time changes with any file in it, also with an editor's hidden one.
            let is_new_time = event.kind == EventKind::Modify(ModifyKind::Metadata(MetadataKind::WriteTime));
            if is_new_time && path.is_dir() && !path.is_symlink() {
                continue;
            }
            let parts = self.parts_of(&path);
            if parts != Parts::default() {
                matters = true;
                batch.parts |= parts;
                batch.has_changed_folders |=
                    self.folders.contains_key(&path) || path.is_dir() || path.is_symlink();
                let is_new = matches!(
                    event.kind,
                    EventKind::Create(_) | EventKind::Modify(ModifyKind::Name(RenameMode::To))
                );
                batch.paths.entry(path).or_insert(!is_new);
            }
        }
        matters
    }

    fn parts_of(&self, path: &Path) -> Parts {
        let mut parts = self.folders.get(path).map(Interest::any).unwrap_or_default();
        if let Some((interest, name)) =
            path.parent().and_then(|folder| self.folders.get(folder)).zip(path.file_name())
        {
            parts |= interest.by_name.get(name).copied().unwrap_or_default();
            if !walk::is_hidden(name) {
                parts |= interest.all;
                parts.sources |= interest.sources.iter().any(|source| source::may_be_companion(source, path));
            }
        }
        parts
    }

    /// Watches the folders as they are now. One that has a known path may be another, so all are watched
    /// anew.
    fn watch_folders(&mut self) {
        self.failure = None;
        let earlier = std::mem::take(&mut self.folders);
        for folder in earlier.keys() {
            // The system has dropped the watch of a folder that is gone.
            let _ = self.system.unwatch(folder);
        }
        for (root, parts) in self.roots.clone() {
            self.watch_way_to(&root, parts);
            self.watch_below(&root, parts);
            if parts.sources
                && !root.is_dir()
                && let Some(interest) =
                    root.parent().and_then(|folder| self.watch(&Path::new(".").join(folder)))
            {
                interest.sources.push(root);
            }
        }
    }

    /// Watches for `path` to come, go or lead elsewhere, which any name on the way to it can cause.
    fn watch_way_to(&mut self, path: &Path, parts: Parts) {
        let (mut ways, mut symlinks) = (vec![path.to_owned()], 0);
        while let Some(way) = ways.pop() {
            for step in way.ancestors() {
                let (Some(folder), Some(name)) = (step.parent(), step.file_name()) else { continue };
                let target = fs::read_link(step).ok();
                // Polling goes by paths, and so sees a replaced folder from within.
                if self.polls && step != way && target.is_none() && step.exists() {
                    continue;
                }
                // The parent of a bare name is empty.
                if let Some(interest) = self.watch(&Path::new(".").join(folder)) {
                    *interest.by_name.entry(name.into()).or_default() |= parts;
                }
                symlinks += usize::from(target.is_some());
                ways.extend(target.filter(|_| symlinks <= MAX_SYMLINKS).map(|target| folder.join(target)));
            }
        }
    }

    /// Each folder is watched before it is listed, so that no new one below it is missed.
    fn watch_below(&mut self, path: &Path, parts: Parts) {
        let Some(interest) = self.watch(path) else { return };
        let before = interest.all;
        interest.all |= parts;
        // A symlink may lead back to a folder that has been walked.
        if interest.all == before {
            return;
        }
        for entry in fs::read_dir(path).into_iter().flatten().flatten() {
            let Ok(kind) = entry.file_type() else { continue };
            if kind.is_file() || walk::is_hidden(&entry.file_name()) {
                continue;
            }
            if kind.is_symlink() {
                self.watch_way_to(&entry.path(), parts);
            }
            self.watch_below(&entry.path(), parts);
        }
    }

    /// It is `None` if `path` is no folder, or is left out.
    fn watch(&mut self, path: &Path) -> Option<&mut Interest> {
        let folder =
            fs::canonicalize(path).ok().filter(|real| !self.left_out.contains(real) && real.is_dir())?;
        if !self.folders.contains_key(&folder)
            && let Err(error) = self.system.watch(&folder, RecursiveMode::NonRecursive)
            && matches!(error.kind, notify::ErrorKind::MaxFilesWatch)
        {
            let cure = "raise fs.inotify.max_user_watches, or use --poll";
            self.failure =
                Some(Error::bad_source(path, format_args!("the system can watch no more folders; {cure}")));
        }
        Some(self.folders.entry(folder).or_default())
    }
}

fn is_being_written(path: &Path) -> bool {
    path.is_file() && FileVersion::at(path).is_some_and(|version| !version.is_at_rest(path))
}
