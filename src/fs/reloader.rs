//! The thread of a live mount that waits for a change, replaces the tree, and tells the kernel.

use std::ffi::OsStr;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::Release;
use std::time::Duration;
use std::{io, thread};

use foldhash::HashSet;
use fuser::{INodeNo, Notifier};

use super::watcher::Watcher;
use crate::error::{Error, ErrorKind};
use crate::ops::live::{Live, Load, Report};
use crate::tree::{LiveTree, Stale, Tree, TreePlan};

/// How soon a file that was still being written is looked at again, if no event comes.
const RETRY_AFTER: Duration = Duration::from_millis(500);

/// With this offset, the kernel drops the attributes of an inode and keeps its pages.
const NO_PAGES: i64 = -1;

pub struct Reloader {
    live: Live,
    watcher: Watcher,
    plan: TreePlan,
    tree: Arc<LiveTree>,
    /// What there was to say about the last load. The log gets only what is new.
    said: HashSet<String>,
    /// Those of the last load that succeeded.
    mistakes: Vec<Error>,
    has_unfinished_file: bool,
    /// A change of the sources counts until a reload has succeeded.
    sources_have_changed: bool,
}

impl Reloader {
    /// `tree` was made of the first load, whose `report` the user has been given.
    pub fn new(live: Live, watcher: Watcher, plan: TreePlan, tree: Tree, report: &Report) -> Self {
        let said = tree.findings().map(Error::to_string).chain(report.warnings.iter().cloned()).collect();
        let (tree, has_unfinished_file) = (Arc::new(LiveTree::new(tree)), report.has_unfinished_file);
        Self {
            live,
            watcher,
            plan,
            tree,
            said,
            mistakes: report.mistakes.clone(),
            has_unfinished_file,
            sources_have_changed: false,
        }
    }

    pub fn tree(&self) -> Arc<LiveTree> {
        self.tree.clone()
    }

    /// The thread ends with the process.
    pub(super) fn start(mut self, kernel: Notifier) -> io::Result<()> {
        let follow = move || {
            loop {
                let changed = self.watcher.wait(self.has_unfinished_file.then_some(RETRY_AFTER));
                self.sources_have_changed |= changed.sources;
                let stale = self.replace_tree();
                stale.iter().for_each(|stale| tell(&kernel, stale));
                // A script that waits for this must then find nothing old in the kernel's caches.
                self.plan.generation.fetch_add(1, Release);
            }
        };
        thread::Builder::new().name("reloader".into()).spawn(follow).map(drop)
    }

    fn replace_tree(&mut self) -> Vec<Stale> {
        let (tree, report) = self.try_load().unwrap_or_else(|error| {
            let mistakes = [&self.mistakes[..], &[error]].concat();
            // What has stopped the load may pass without an event, as when a large file is closed.
            let report = Report { has_unfinished_file: self.sources_have_changed, ..Report::default() };
            (self.tree.current().with_mistakes(mistakes), report)
        });
        self.has_unfinished_file = report.has_unfinished_file;

        let errors = Vec::from_iter(tree.findings().map(Error::to_string));
        errors.iter().filter(|line| !self.said.contains(*line)).for_each(|line| tracing::error!("{line}"));
        report
            .warnings
            .iter()
            .filter(|line| !self.said.contains(*line))
            .for_each(|line| tracing::warn!("{line}"));
        self.said = errors.into_iter().chain(report.warnings).collect();
        catch_unwind(AssertUnwindSafe(|| self.tree.replace(tree))).unwrap_or_default()
    }

    fn try_load(&mut self) -> Result<(Tree, Report), Error> {
        // The panic hook logs the cause.
        let bug =
            |_| Err(Error::new(ErrorKind::Source, "a bug in assetfs has kept the change from being loaded"));
        catch_unwind(AssertUnwindSafe(|| self.load())).unwrap_or_else(bug).map_err(|error| {
            if error.kind() != ErrorKind::Changed || self.sources_have_changed {
                return error;
            }
            let description = format!(
                "{}, so edits are not shown any more; mount again, with --watch",
                error.description()
            );
            error.reworded(ErrorKind::Changed, description)
        })
    }

    fn load(&mut self) -> Result<(Tree, Report), Error> {
        let Load { assets, mut report } = self.live.reload(self.sources_have_changed)?;
        self.sources_have_changed = false;
        report.mistakes.extend(self.watcher.failure().cloned());
        let (tree, warnings) = self.plan.make(assets, report.mistakes.clone())?;
        report.warnings.extend(warnings);
        self.mistakes.clone_from(&report.mistakes);
        Ok((tree, report))
    }
}

fn tell(kernel: &Notifier, stale: &Stale) {
    let outcome = match stale {
        Stale::Name { parent, name } => kernel.inval_entry(INodeNo(*parent), OsStr::new(&**name)),
        Stale::Attributes(inode) => kernel.inval_inode(INodeNo(*inode), NO_PAGES, 0),
    };
    // The kernel may well have dropped it already.
    if let Err(error) = outcome
        && error.kind() != io::ErrorKind::NotFound
    {
        tracing::error!("cannot tell the kernel of a change: {error}");
    }
}
