//! Finds the assets that are the same in two loads.

use foldhash::HashMap;
use rayon::prelude::*;

use super::decoding::DecodedBy;
use super::{Asset, Assets};
use crate::render::Rendering;

impl Assets {
    /// For each asset, the index that it has in the `later` load, if every view of it has the same bytes
    /// there.
    pub(crate) fn unchanged_in(&self, later: &Self) -> Vec<Option<u32>> {
        let has_same_texts = self.string_tables.as_ref().map(|tables| &tables.by_table)
            == later.string_tables.as_ref().map(|tables| &tables.by_table);
        let later_indexes: HashMap<_, usize> = later.entry_ids().into_iter().zip(0..).collect();
        let unchanged = |(index, id)| {
            let later = later.at(*later_indexes.get(&id)?);
            self.at(index).looks_like(later, has_same_texts).then_some(later.index() as u32)
        };
        self.entry_ids().into_par_iter().enumerate().map(unchanged).collect()
    }
}

impl Asset<'_> {
    fn looks_like(self, other: Self, has_same_texts: bool) -> bool {
        let is_same_entry = self.place_in_input().is_some_and(|place| other.place_in_input() == Some(place));
        let layout = |asset: Self| asset.layout_choice().map(|choice| choice.layout);
        if self.named.decoded_by != other.named.decoded_by
            || !(is_same_entry || self.is_stored_like(other))
            || layout(self) != layout(other)
        {
            return false;
        }
        // A rendering may hold more than the entry does: the texts of a language, the fields that another
        // version of the container describes, or what another object says.
        let may_render_otherwise = match self.named.decoded_by {
            None => false,
            Some(DecodedBy::Container) => {
                !is_same_entry
                    || self.with_object_decoder(|decoder| decoder.is_completed_by_others()) == Some(true)
            }
            Some(DecodedBy::Catalog | DecodedBy::KnownType) => !has_same_texts,
        };
        !may_render_otherwise || self.json().is_some_and(|json| other.json() == Some(json))
    }

    /// If two assets have the same, they are the very same bytes, and need not be compared.
    fn place_in_input(self) -> Option<(usize, usize)> {
        match self.container().own_input(self.slot()) {
            Some(input) => Some((input.identity(), 0)),
            None => Some((self.assets.source_of(self.location()).archive.as_ref()?.identity(), self.slot())),
        }
    }

    fn json(self) -> Option<Vec<u8>> {
        let mut json = Vec::new();
        Rendering::Json.render(&self.decode_for_rendering().ok()?, &mut json).ok()?;
        Some(json)
    }
}
