//! Follows the sources of a live mount.

use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::Report;
use crate::assets::Loader;
use crate::base::file_version::STILL_WRITTEN;
use crate::base::held_files::{FileHolder, HeldFiles};
use crate::error::Error;
use crate::source::{Discovered, Discovery};

/// Adds the user's sources, each time that they are looked at.
pub type AddSources = Box<dyn Fn(&mut Discovery<'_>) -> Result<(), Error> + Send>;

pub struct LiveSources {
    add_sources: AddSources,
    pub discovered: Discovered,
    pub report: Report,
    /// It is empty unless the sources are followed.
    held: HeldFiles,
}

impl LiveSources {
    pub fn open(loader: &Loader, add_sources: AddSources, are_followed: bool) -> Result<Self, Error> {
        let holder = FileHolder::new(None, HashSet::default());
        let discovered = loader.discover(are_followed.then_some(&holder), &add_sources)?;
        let (held, unfinished) = holder.finish();
        let report = Report { has_unfinished_file: !unfinished.is_empty(), ..Report::default() };
        Ok(Self { add_sources, discovered, report, held })
    }

    /// A file that was sound keeps its last version for as long as its new one is damaged.
    pub fn reopen(&mut self, loader: &Loader) -> Result<(), Error> {
        let known_damage = damage(&self.discovered);
        let damaged_before = files_of(&known_damage);
        let was_sound = |path: &Path| self.held.has(path) && !damaged_before.contains(path) && path.exists();
        let new_damage = |discovered: &Discovered| {
            Vec::from_iter(damage(discovered).into_iter().filter(|error| error.file().is_some_and(was_sound)))
        };

        let mut found = self.look(loader, HashSet::default())?;
        let mut mistakes = new_damage(&found.discovered);
        if !mistakes.is_empty() {
            let was_unfinished = found.unfinished;
            found = self.look(loader, files_of(&mistakes))?;
            // A file that was too large to hold has lost its last version. The tree stays as it is while that
            // file is being written. After that, it is shown as a fresh mount would show it.
            let lost = new_damage(&found.discovered);
            if let Some(path) =
                files_of(&lost).into_iter().find(|&path| was_unfinished.iter().any(|own| own == path))
            {
                return Err(Error::bad_source(path, STILL_WRITTEN));
            }
            if !lost.is_empty() {
                mistakes.retain(|mistake| lost.iter().all(|lost| lost.file() != mistake.file()));
                found = self.look(loader, files_of(&mistakes))?;
            }
        }
        let Look { discovered, held, unfinished } = found;
        // A file without an earlier version is among the flaws already.
        let kept = unfinished.iter().filter(|path| held.has(path));
        mistakes.extend(kept.map(|path| Error::bad_source(path, STILL_WRITTEN)));
        let report = Report { mistakes, warnings: Vec::new(), has_unfinished_file: !unfinished.is_empty() };
        (self.discovered, self.held, self.report) = (discovered, held, report);
        Ok(())
    }

    /// The `rejected` files keep their last versions.
    fn look(&self, loader: &Loader, rejected: HashSet<&Path>) -> Result<Look, Error> {
        let holder = FileHolder::new(Some(&self.held), rejected);
        let discovered = loader.discover(Some(&holder), &self.add_sources)?;
        let (held, unfinished) = holder.finish();
        Ok(Look { discovered, held, unfinished })
    }
}

struct Look {
    discovered: Discovered,
    held: HeldFiles,
    unfinished: Vec<PathBuf>,
}

/// What shows that a file is not whole, without reading its entries.
fn damage(discovered: &Discovered) -> Vec<Error> {
    let mut damage = discovered.flaws.clone();
    let mut locations =
        Vec::from_iter(discovered.entries.iter().map(|source_entry| source_entry.entry.location));
    locations.retain(|at| {
        discovered.sources[at.source as usize].container.cut_off_after(at.slot as usize).is_some()
    });
    locations.dedup_by_key(|location| location.source);
    for location in locations {
        let path = &discovered.sources[location.source as usize].path;
        damage.push(Error::bad_source(path, "the end of the file cuts entries off"));
    }
    damage
}

fn files_of(errors: &[Error]) -> HashSet<&Path> {
    errors.iter().filter_map(Error::file).collect()
}
