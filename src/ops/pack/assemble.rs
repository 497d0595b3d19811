//! Joins the changed entries with those of the base.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::{Base, ChangedEntry};
use crate::dbpf::{Body, Compression};
use crate::error::{Error, ErrorKind};
use crate::name::Key;

/// The entries of the output: those of the base in their order, edited or as they are stored, and then the
/// new ones.
pub fn bodies<'a>(
    base: &'a Base,
    changes: Vec<ChangedEntry<'a>>,
    only_changed: bool,
) -> Result<Vec<Body<'a>>, Error> {
    let changed_keys: HashSet<Key> = changes.iter().map(|change| change.key).collect();
    let compress = |change: ChangedEntry<'a>| (change.replaces, Body::new(change.key, change.data));
    let compressed: Vec<_> = changes.into_par_iter().map(compress).collect();
    let (mut edited_by_slot, mut added) = (HashMap::default(), Vec::new());
    for (replaces, body) in compressed {
        if let Some(asset) = replaces {
            edited_by_slot.insert(asset.slot(), body);
        } else {
            added.push(body);
        }
    }

    let Some(package) = base.package() else { return Ok(added) };
    let mut bodies = Vec::new();
    for (slot, record) in package.records.iter().enumerate() {
        let must_copy = if changed_keys.contains(&record.key) {
            // A mod overrides every entry of a key, so it must carry the unchanged ones too. But a record
            // that deletes the key would contradict the entry that is now written.
            record.compression != Compression::Deleted
        } else {
            !only_changed
        };
        if let Some(body) = edited_by_slot.remove(&slot) {
            bodies.push(body);
        } else if must_copy {
            let body = Body::copied(package, record).map_err(|error| {
                let error = base.cannot_be_copied(Error::from_read_error(error));
                match base.assets.iter().find(|asset| asset.slot() == slot) {
                    Some(asset) => error.in_entry(asset.path()),
                    // A deleted record is no asset, and so has no path.
                    None => {
                        let description = format!("record {slot}: {}", error.description());
                        error.reworded(ErrorKind::Source, description)
                    }
                }
            })?;
            bodies.push(body);
        }
    }
    bodies.append(&mut added);
    Ok(bodies)
}
