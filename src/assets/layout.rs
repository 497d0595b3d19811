//! Chooses the layout for the types that have another one in each build of the game.
//!
//! A source is of one build, so its entries of a type are all read with the same layout. Choosing it means parsing
//! all of them, so that waits until one of them is first read. "Two builds" in `docs/formats.md` gives the rules.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use super::decoding::DecodedBy;
use super::{Assets, NamedEntry};
use crate::parser::{LayoutScores, Reason};
use crate::schema::{Build, Catalog, Format, StructId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LayoutChoice {
    pub layout: StructId,
    pub build: Option<Build>,
    pub reason: Reason,
}

/// The choice for one type in one source.
#[derive(Default)]
struct PendingChoice {
    /// The indexes of the assets that it applies to.
    assets: Vec<usize>,
    scores: OnceLock<LayoutScores>,
    choice: OnceLock<LayoutChoice>,
}

pub struct LayoutChoices {
    /// The build that the user named, which settles every choice.
    given_build: Option<Build>,
    /// By source and type id, for the types that have more than one layout.
    pending: BTreeMap<(u32, u32), PendingChoice>,
}

impl LayoutChoices {
    pub(super) fn new(catalog: &Catalog, entries: &[NamedEntry], given_build: Option<Build>) -> Self {
        let mut pending: BTreeMap<_, PendingChoice> = BTreeMap::new();
        for (index, NamedEntry { entry, decoded_by, .. }) in entries.iter().enumerate() {
            if *decoded_by == Some(DecodedBy::Catalog)
                && let Some(format) = catalog.format(entry.address.listed_ids().type_id)
                && format.layouts.len() > 1
            {
                pending.entry((entry.origin.source, format.type_id)).or_default().assets.push(index);
            }
        }
        Self { given_build, pending }
    }
}

impl Assets {
    /// The layout of the entries that have `format` in the source at this position.
    pub(super) fn choose_layout(&self, source: u32, format: &Format) -> LayoutChoice {
        let catalog = self.catalog();
        let choice = |layout, reason| LayoutChoice { layout, build: catalog[layout].build, reason };
        let Some(pending) = self.layouts.pending.get(&(source, format.type_id)) else {
            return choice(format.layouts[0], Reason::Only);
        };
        *pending.choice.get_or_init(|| {
            if let Some(build) = self.layouts.given_build {
                return choice(catalog.layout(format, build), Reason::Given);
            }
            let (layout, reason) = self.scores(pending, format).best(|| self.scores_of_all_types(source));
            choice(layout, reason)
        })
    }

    fn scores<'a>(&self, pending: &'a PendingChoice, format: &Format) -> &'a LayoutScores {
        // An entry that cannot be read does not count here. It is reported when someone asks for it.
        let readable = pending.assets.iter().filter_map(|&index| self.at(index).data().ok());
        pending.scores.get_or_init(|| LayoutScores::new(self.catalog(), format, readable))
    }

    fn scores_of_all_types(&self, source: u32) -> Vec<&LayoutScores> {
        let of_source = self.layouts.pending.range((source, 0)..=(source, u32::MAX));
        of_source
            .filter_map(|(&(_, type_id), pending)| {
                Some(self.scores(pending, self.catalog().format(type_id)?))
            })
            .collect()
    }

    /// Each source and format that has a choice of layouts, and the choice if it has been made yet.
    pub(crate) fn layout_choices(&self) -> impl Iterator<Item = (usize, &Format, Option<LayoutChoice>)> {
        self.layouts.pending.iter().filter_map(|(&(source, type_id), pending)| {
            Some((source as usize, self.catalog().format(type_id)?, pending.choice.get().copied()))
        })
    }
}
