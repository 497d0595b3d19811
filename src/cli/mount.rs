//! `assetfs mount`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use bytesize::ByteSize;
use clap::Args;
use serde_json::{Value, json};

use super::args::{self, HIDDEN_BASE_HELP, ReadFlags, SOURCES_HELP};
use super::live::LiveFlags;
use super::output::{self, Outcome};
use super::same_file;
use crate::assets::{Asset, Assets, Options};
use crate::fs::daemon::{self, ForkOutcome};
use crate::fs::log::{self, Log};
use crate::fs::{Access, MountPoint, Reloader, Served, Session, heap, resolve_all};
use crate::ops::live::{AddSources, Load};
use crate::server::ServerLayout;
use crate::source::FileHead;
use crate::tree::{Tree, TreeOptions, TreePlan};
use crate::view::ViewId;

/// Mount packages as a read-only tree of JSON, XML, text and bytes
#[derive(Args)]
#[command(
    override_usage = "assetfs mount [OPTIONS] <SOURCE>... <MOUNTPOINT>",
    after_help = "Example:\n  assetfs mount AssetData_Binary.package mnt"
)]
pub struct Mount {
    // The sources and the mount point are one list, because clap allows no flag between a list and a last
    // argument.
    #[arg(required = true, value_name = "SOURCE", help = format!(
        "{SOURCES_HELP}. Last comes the mount point: an empty directory, which is made if need be"
    ))]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    pub flags: MountFlags,
}

impl Mount {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let Some((mountpoint, sources @ [_, ..])) = self.paths.split_last() else {
            bail!("give a source and a mount point, as in `assetfs mount AssetData_Binary.package mnt`");
        };
        let paths = sources.to_vec();
        self.flags.mount(sources, mountpoint, |_| {
            Box::new(move |discovery| paths.iter().try_for_each(|path| discovery.add_path(path)))
        })
    }
}

/// How to mount. Each long flag is also an option of `-o`.
#[derive(Args)]
#[command(args_override_self = true)]
pub struct MountFlags {
    /// Stay in front, and log to stderr
    #[arg(short, long)]
    foreground: bool,
    /// These flags as mount options: view=xml,flat,cache_size=16M (\, is a comma in a path)
    #[arg(short, value_name = "OPTS")]
    pub options: Vec<OsString>,
    #[arg(long, value_name = "PATH", help = HIDDEN_BASE_HELP)]
    base: Option<PathBuf>,
    /// Mount this view alone, at the root
    #[arg(long, value_name = "V", value_parser = args::view_parser())]
    view: Option<ViewId>,
    /// Leave out the group level and spell types in lower case; for a server, see --for
    #[arg(long)]
    flat: bool,
    #[arg(long = "for", value_name = "SERVER", help = args::server_help("at the root"))]
    #[arg(conflicts_with_all = ["view", "flat"])]
    server: Option<PathBuf>,
    /// Fail with EIO where an entry does not fit its format, and do not render a part of it
    #[arg(long)]
    strict: bool,
    /// Memory for parsed trees and renderings; K, M and G are powers of 1024
    #[arg(long, value_name = "SIZE", default_value = "64M", value_parser = parse_size)]
    cache_size: usize,
    /// Append messages to this file, and not to syslog
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// Let other users see the mount
    #[arg(long)]
    allow_other: bool,
    /// The user who owns the files [default: you]
    #[arg(long, value_name = "ID")]
    uid: Option<u32>,
    /// The group that owns the files [default: yours]
    #[arg(long, value_name = "ID")]
    gid: Option<u32>,
    #[command(flatten)]
    live_flags: LiveFlags,
    #[command(flatten)]
    pub read_flags: ReadFlags,
    /// Whether the command line has the form in which the system's `mount` calls a helper.
    #[arg(skip)]
    pub is_helper: bool,
}

/// What [`MountFlags::prepare`] has found on a mount point.
#[derive(PartialEq)]
enum Preparation {
    Free,
    AlreadyMounted,
}

impl MountFlags {
    /// Mounts `sources`. `how_to_open` may change the options, and gives what opens the sources.
    ///
    /// Unless in the foreground, this returns twice: in the command when the mount is ready, and in the
    /// daemon when it has ended.
    pub fn mount(
        &self,
        sources: &[PathBuf],
        mountpoint: &Path,
        how_to_open: impl FnOnce(&mut Options) -> AddSources,
    ) -> anyhow::Result<Outcome> {
        self.live_flags.check()?;
        daemon::keep_exit_codes_of_children();
        let mount_point = MountPoint::new(mountpoint)?;
        let settings = self.settings(sources)?;
        // Loading takes a while, so a wrong mount point is refused before that, and checked again after it.
        let lock = mount_point.lock();
        if self.prepare(&mount_point, sources, &settings)? == Preparation::AlreadyMounted {
            return Ok(Outcome::Clean);
        }
        drop(lock);
        let starting = if self.foreground {
            None
        } else {
            match daemon::fork()? {
                ForkOutcome::Ready => return mount_point.ensure_served().map(|()| Outcome::Clean),
                ForkOutcome::Failed => return Ok(Outcome::Failed),
                ForkOutcome::Daemon(starting) => Some(starting),
            }
        };

        daemon::raise_file_limit();
        heap::share_one_arena();
        let mut options = self.read_flags.options();
        let add_sources = how_to_open(options.cache_size(self.cache_size).hidden_base(self.base.as_deref()));
        let (served, reloader) = self.load(&options, add_sources, sources, &mount_point, settings.clone())?;
        heap::release_unused();

        mount_point.create()?;
        let lock = mount_point.lock();
        if self.prepare(&mount_point, sources, &settings)? == Preparation::AlreadyMounted {
            return Ok(Outcome::Clean);
        }
        let session = Session::mount(served, mount_point, self.access())?;
        drop(lock);
        reloader.map(|reloader| session.follow_changes(reloader)).transpose()?;
        if let Some(starting) = starting {
            starting.detach(sources, self.live_flags.is_live()).context("cannot detach the daemon")?;
        }
        log::capture_panics();
        session.serve().inspect_err(|error| tracing::error!("{error:#}"))?;
        Ok(Outcome::Clean)
    }

    /// Makes the first tree and starts the log. A live mount also gets what will replace that tree.
    fn load(
        &self,
        options: &Options,
        add_sources: AddSources,
        sources: &[PathBuf],
        mount_point: &MountPoint,
        settings: Value,
    ) -> anyhow::Result<(Served, Option<Reloader>)> {
        let (load, follower) = if self.live_flags.is_live() {
            let sources = Vec::from_iter(self.base.iter().chain(sources).cloned());
            let watcher = self.live_flags.watcher(&sources, mount_point, self.log.as_deref())?;
            let (live, load) =
                self.live_flags.open(options, add_sources, mount_point, self.read_flags.build)?;
            (load, Some((live, watcher)))
        } else {
            (Load::new(options.load(options.load_catalog()?, add_sources)?), None)
        };
        let Load { assets, mut report } = load;
        report.warnings.iter().for_each(output::warning);
        let plan = TreePlan {
            options: TreeOptions {
                view: self.view,
                grouping: args::grouping(self.flat),
                strict: self.strict,
            },
            server: self.server.as_deref().map(ServerLayout::load).transpose()?,
            settings,
            generation: Default::default(),
        };
        let (tree, warnings) = plan.make(assets, report.mistakes.clone())?;
        warnings.iter().for_each(output::warning);
        report.warnings.extend(warnings);
        self.start_log(&tree)?;

        let Some((live, watcher)) = follower else { return Ok((Served::Fixed(tree.into()), None)) };
        let reloader = Reloader::new(live, watcher, plan, tree, &report);
        Ok((Served::Live(reloader.tree()), Some(reloader)))
    }

    /// Also tells the user and the log what is wrong with `tree`.
    fn start_log(&self, tree: &Tree) -> anyhow::Result<()> {
        let log = self.open_log(tree.assets())?;
        if !matches!(log, Log::Stderr) {
            tree.findings().for_each(output::warning);
        }
        if let Some(view) = self.view
            && !tree.assets().iter().any(|asset| asset.is_in(view))
        {
            output::warning(format_args!(
                "the mount is empty, because no entry has the view {}",
                view.name()
            ));
        }
        log.install().context("cannot start the log")?;
        tree.findings().for_each(|finding| tracing::warn!("{finding}"));
        Ok(())
    }

    fn access(&self) -> Access {
        Access::new(self.uid, self.gid, self.allow_other)
    }

    /// What decides what a mount shows, and to whom, apart from the flags that `status.json` has at its top.
    fn settings(&self, sources: &[PathBuf]) -> anyhow::Result<Value> {
        let resolved = |paths: &[PathBuf]| -> anyhow::Result<Vec<_>> {
            Ok(resolve_all(paths)?.iter().map(|path| path.to_string_lossy().into_owned()).collect())
        };
        Ok(json!({
            "source_paths": resolved(sources)?,
            "base": resolved(self.base.as_slice())?.first(),
            "registry": resolved(&self.read_flags.registry)?,
            "catalog": resolved(self.read_flags.catalog.as_slice())?.first(),
            "build": self.read_flags.build.map(|build| build.number()),
            "locale": self.read_flags.locale,
            "for": self.server.as_ref().map(|server| server.to_string_lossy()),
            "edits": resolved(self.live_flags.edits.as_slice())?.first(),
            "watch": self.live_flags.watch,
            "access": self.access(),
        }))
    }

    /// Whether the mount whose `status.json` is `status` is the one that is asked for.
    fn is_same_mount(&self, status: &Value, settings: &Value) -> bool {
        status["settings"] == *settings
            && status["view"].as_str() == self.view.map(ViewId::name)
            && status["flat"] == self.flat
            && status["strict"] == self.strict
    }

    /// Clears a dead mount, and fails unless the mount can be made or is there already.
    fn prepare(
        &self,
        mount_point: &MountPoint,
        sources: &[PathBuf],
        settings: &Value,
    ) -> anyhow::Result<Preparation> {
        if mount_point.clear_dead_mount()? {
            output::note(format_args!("Cleared the dead mount on {mount_point}."));
        }
        // `mount -a` skips a line of fstab only if the table of mounts spells its source the same way. For a
        // folder, a symlink or `PROGRAM#SOURCE` it does not, and calls the helper again.
        if self.is_helper
            && !self.foreground
            && let Some(status) = mount_point.status()
        {
            if !self.is_same_mount(&status, settings) {
                bail!(
                    "{mount_point} is already mounted, with other sources or options; run `assetfs unmount \
                     {mount_point}` first, or choose another directory"
                );
            }
            output::note(format_args!("{mount_point} is already mounted, with these sources and options."));
            return Ok(Preparation::AlreadyMounted);
        }
        mount_point.check(sources.iter().chain(&self.base).chain(&self.log).chain(&self.live_flags.edits))?;
        Ok(Preparation::Free)
    }

    fn open_log(&self, assets: &Assets) -> anyhow::Result<Log> {
        match &self.log {
            Some(path) if holds_assets(path, assets) => {
                bail!(
                    "{}: the log would be appended to a source of assets; choose another file",
                    path.display()
                )
            }
            Some(path) => Log::open(path).with_context(|| format!("cannot open the log {}", path.display())),
            None if self.foreground => Ok(Log::Stderr),
            None => Ok(Log::syslog()),
        }
    }
}

/// Whether `path` is a file of `assets`, or starts like a package or a bundle.
fn holds_assets(path: &Path, assets: &Assets) -> bool {
    if !path.is_file() {
        return false;
    }
    if FileHead::read(path).is_ok_and(|head| head.is_archive()) {
        return true;
    }
    let sources = assets.sources().iter().map(|source| &*source.path);
    let mut files: Vec<_> = sources.chain(assets.iter().map(Asset::file)).collect();
    // The entries of a package all have one file, which should be resolved only once.
    files.dedup_by_key(|file| file.as_os_str());
    files.into_iter().any(|file| same_file(file, path))
}

/// Parses a size in which `1M`, `1MB` and `1MiB` are all 2^20 bytes.
fn parse_size(text: &str) -> Result<usize, &'static str> {
    let text = text.to_ascii_lowercase();
    let bare = text.strip_suffix("ib").or(text.strip_suffix('b')).unwrap_or(&text);
    let binary = if bare.ends_with(['k', 'm', 'g', 't']) { format!("{bare}ib") } else { text };
    let bytes = binary.parse::<ByteSize>().ok().and_then(|size| size.as_u64().try_into().ok());
    bytes.ok_or("write a size such as 512K, 64M or 1GiB")
}

#[cfg(test)]
mod tests {
    use super::parse_size;

    #[test]
    fn sizes_are_powers_of_1024() {
        let sizes = ["0", "100B", "512k", "1M", "1MB", "64MiB", "1.5G"].map(|text| parse_size(text).unwrap());
        assert_eq!(sizes, [0, 100, 512 << 10, 1 << 20, 1 << 20, 64 << 20, 3 << 29]);
        for wrong in ["", "M", "-1M", "1X", "lots"] {
            assert!(parse_size(wrong).is_err(), "{wrong}");
        }
    }
}
