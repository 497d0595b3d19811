//! Follows references from one asset or from many.

use std::collections::VecDeque;

use foldhash::HashSet;
use rayon::prelude::*;

use crate::assets::{Asset, Assets, Direction, Error, Graph, Reference, name_table};
use crate::base::text;

/// References, each with the asset that holds it, and the entries that could not be read whole.
#[derive(Default)]
pub struct Found<'a> {
    pub references: Vec<(Asset<'a>, Reference<'a>)>,
    pub errors: Vec<Error>,
}

/// What `assets` refer to.
fn within<'a>(assets: &[Asset<'a>]) -> Found<'a> {
    let scan = |&asset: &Asset<'a>| match asset.parse() {
        Ok(document) => (asset, asset.references(&document), asset.misfit(&document)),
        Err(error) => (asset, Vec::new(), Some(error)),
    };
    let scanned: Vec<_> = assets.par_iter().filter(|asset| asset.format().is_some()).map(scan).collect();
    let mut found = Found::default();
    for (asset, references, error) in scanned {
        found.references.extend(references.into_iter().map(|reference| (asset, reference)));
        found.errors.extend(error);
    }
    found
}

/// What `start` refers to and, if `recursive`, what those refer to in turn, nearest first.
pub fn uses<'a>(start: &[Asset<'a>], recursive: bool) -> Found<'a> {
    let mut seen: HashSet<_> = start.iter().map(|asset| asset.index()).collect();
    let mut found = within(start);
    let mut followed = 0;
    while recursive && followed < found.references.len() {
        let targets = found.references[followed..].iter().filter_map(|(_, reference)| reference.target);
        let next = within(&targets.filter(|target| seen.insert(target.index())).collect::<Vec<_>>());
        followed = found.references.len();
        found.references.extend(next.references);
        found.errors.extend(next.errors);
    }
    found
}

/// What refers to `start` and, if `recursive`, what refers to those in turn, nearest first.
pub fn used_by<'a>(assets: &'a Assets, start: &[Asset<'a>], recursive: bool) -> Found<'a> {
    let graph = Graph::new(assets);
    let mut targets: HashSet<_> = start.iter().map(|asset| asset.index()).collect();
    let mut queue: VecDeque<_> = start.iter().map(|asset| asset.index() as u32).collect();
    let (mut users, mut listed) = (Vec::new(), HashSet::default());
    while let Some(target) = queue.pop_front() {
        for &(_, user) in &graph.edges(Direction::UsedBy)[graph.range(Direction::UsedBy, target)] {
            if listed.insert(user) {
                users.push(assets.at(user as usize));
            }
            if recursive && targets.insert(user as usize) {
                queue.push_back(user);
            }
        }
    }
    let mut references = within(&users).references;
    references
        .retain(|(_, reference)| reference.target.is_some_and(|target| targets.contains(&target.index())));
    Found { references, errors: graph.errors }
}

/// Like [`used_by`], for the asset `name`, which no source has.
pub fn missed_by<'a>(assets: &'a Assets, name: &str, recursive: bool) -> Found<'a> {
    fn parts(name: &str) -> (u64, &str) {
        let (stem, extension) = name_table::split(text::strip_suffix(name, ".bin").unwrap_or(name));
        (name_table::ids(stem).1, extension)
    }
    let (instance, extension) = parts(name);
    let mut found = within(&Vec::from_iter(assets.iter()));
    found.references.retain(|(_, reference)| {
        // A reference may leave its type to its field.
        let (its_instance, its_extension) = parts(&reference.name);
        reference.target.is_none()
            && its_instance == instance
            && (its_extension.is_empty() || its_extension.eq_ignore_ascii_case(extension))
    });
    if recursive {
        let users: Vec<_> = found.references.iter().map(|&(user, _)| user).collect();
        found.references.extend(used_by(assets, &users, true).references);
    }
    found
}
