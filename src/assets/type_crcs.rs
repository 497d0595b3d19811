//! The `typeCrc` values that name tables hold. "The type hash" in `docs/formats.md` says what they are.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::Assets;
use super::name_table::Row;
use crate::base::text;
use crate::error::Error;
use crate::name::AssetName;

/// One value that the rows of one type have. In the game's own table, each type should have just one.
pub struct RecordedTypeCrc {
    /// The type, as the first of the rows spells it.
    pub extension: String,
    pub value: u32,
    pub rows: usize,
}

impl RecordedTypeCrc {
    /// The values of `rows`, in the order in which they first occur. Zero is no value: it is what a writer
    /// that cannot compute one leaves there.
    pub fn of_rows<'a>(rows: impl IntoIterator<Item = Row<'a>>) -> Vec<Self> {
        let mut recorded: Vec<Self> = Vec::new();
        let mut positions = HashMap::default();
        for row in rows {
            let (Some(name), Some(value @ 1..)) = (row.name(), row.type_crc()) else { continue };
            let extension = AssetName::parse(name).extension;
            let position = *positions.entry((extension.to_ascii_lowercase(), value)).or_insert_with(|| {
                recorded.push(Self { extension: text::decode(extension).into_owned(), value, rows: 0 });
                recorded.len() - 1
            });
            recorded[position].rows += 1;
        }
        recorded
    }

    pub fn is_of_type(&self, extension: &str) -> bool {
        self.extension.eq_ignore_ascii_case(extension)
    }
}

impl Assets {
    /// The positions of the sources that have a name table.
    pub(crate) fn sources_with_name_tables(&self) -> BTreeSet<u32> {
        self.name_tables.iter().map(|location| location.source).collect()
    }

    /// The values in the name tables of the source at this position. Those tables are read again for this.
    pub(crate) fn recorded_type_crcs(&self, source: u32) -> Result<Vec<RecordedTypeCrc>, Error> {
        let locations = self.name_tables.iter().filter(|location| location.source == source);
        Ok(RecordedTypeCrc::of_rows(self.read_name_tables(locations)?.rows()))
    }
}
