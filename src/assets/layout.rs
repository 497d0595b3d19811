//! Chooses the layout for the types that have another one in each build of the game.
//!
//! A source is of one build, so its entries of a type are all read with the same layout. Choosing it means
//! parsing the name table again, and perhaps all of those entries, so that waits until one of them is first
//! read. "Two builds" in `docs/formats.md` gives the rules.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use super::decoding::DecodedBy;
use super::{Assets, NamedEntry};
use crate::parser::{LayoutReason, LayoutScores};
use crate::schema::{Build, Catalog, Format, StructId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LayoutChoice {
    pub layout: StructId,
    pub build: Option<Build>,
    pub reason: LayoutReason,
}

/// The vote on the layout of one type in one source. Its scores and its choice are set when it is held.
#[derive(Default)]
struct Vote {
    /// The indexes of the assets that it applies to.
    assets: Vec<usize>,
    scores: OnceLock<LayoutScores>,
    choice: OnceLock<LayoutChoice>,
}

pub struct Votes {
    /// The build that the user named, which settles every choice.
    given_build: Option<Build>,
    /// By source and type id, for the types that have more than one layout.
    by_type: BTreeMap<(u32, u32), Vote>,
}

impl Votes {
    pub(super) fn new(catalog: &Catalog, entries: &[NamedEntry], given_build: Option<Build>) -> Self {
        let mut by_type: BTreeMap<_, Vote> = BTreeMap::new();
        for (index, NamedEntry { entry, decoded_by, .. }) in entries.iter().enumerate() {
            if *decoded_by == Some(DecodedBy::Catalog)
                && let Some(format) = catalog.format(entry.address.display_key().type_id)
                && format.layouts.len() > 1
            {
                by_type.entry((entry.location.source, format.type_id)).or_default().assets.push(index);
            }
        }
        Self { given_build, by_type }
    }
}

impl Assets {
    /// The layout of the entries that have `format` in the source at this position.
    pub(super) fn choose_layout(&self, source: u32, format: &Format) -> LayoutChoice {
        let catalog = self.catalog();
        let choice = |layout, reason| LayoutChoice { layout, build: catalog[layout].build, reason };
        let Some(vote) = self.votes.by_type.get(&(source, format.type_id)) else {
            return choice(format.layouts[0], LayoutReason::Only);
        };
        *vote.choice.get_or_init(|| {
            if let Some(build) = self.votes.given_build {
                return choice(catalog.layout(format, build), LayoutReason::Given);
            }
            if let Some(layout) = self.layout_by_type_crc(source, format) {
                return choice(layout, LayoutReason::TypeCrc);
            }
            let (layout, reason) = self.scores(vote, format).best(|| self.scores_of_all_types(source));
            choice(layout, reason)
        })
    }

    /// The one layout whose `typeCrc` the source itself records. The table of another source does not count,
    /// because that may be of another build.
    fn layout_by_type_crc(&self, source: u32, format: &Format) -> Option<StructId> {
        // A table that cannot be read is reported as a flaw, and the entries can still vote.
        let recorded = self.recorded_type_crcs(source).ok()?;
        let of_type = || recorded.iter().filter(|recorded| recorded.is_of_type(&format.name));
        let is_recorded = |layout: &StructId| {
            let computed = self.catalog().type_crc(*layout);
            of_type().any(|recorded| Some(recorded.value) == computed)
        };
        let matching: Vec<_> = format.layouts.iter().copied().filter(is_recorded).collect();
        match matching[..] {
            [only] => Some(only),
            _ => None,
        }
    }

    fn scores<'a>(&self, vote: &'a Vote, format: &Format) -> &'a LayoutScores {
        vote.scores.get_or_init(|| {
            // An entry that cannot be read does not count here. It is reported when someone asks for it.
            let readable = vote.assets.iter().filter_map(|&index| self.at(index).data().ok());
            LayoutScores::new(self.catalog(), format, readable)
        })
    }

    fn scores_of_all_types(&self, source: u32) -> Vec<&LayoutScores> {
        let of_source = self.votes.by_type.range((source, 0)..=(source, u32::MAX));
        of_source
            .filter_map(|(&(_, type_id), vote)| Some(self.scores(vote, self.catalog().format(type_id)?)))
            .collect()
    }

    /// Each source and format that has a choice of layouts, and the choice if it has been made yet.
    pub(crate) fn layout_choices(&self) -> impl Iterator<Item = (usize, &Format, Option<LayoutChoice>)> {
        self.votes.by_type.iter().filter_map(|(&(source, type_id), vote)| {
            Some((source as usize, self.catalog().format(type_id)?, vote.choice.get().copied()))
        })
    }
}
