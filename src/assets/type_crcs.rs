//! The `typeCrc` values that name tables hold. "The type hash" in `docs/formats.md` says what they are.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use foldhash::HashMap;

use super::Assets;
use super::name_table::Row;
use crate::base::text;
use crate::error::Error;
use crate::name::AssetName;
use crate::source::EntryLocation;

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

/// The values of each source that has a name table, by its position. They are read when they are first
/// needed.
pub struct TypeCrcsBySource(BTreeMap<u32, OnceLock<Result<Vec<RecordedTypeCrc>, Error>>>);

impl TypeCrcsBySource {
    pub(super) fn new(name_tables: &[EntryLocation]) -> Self {
        Self(name_tables.iter().map(|location| (location.source, OnceLock::new())).collect())
    }
}

impl Assets {
    /// The positions of the sources that have a name table.
    pub(crate) fn sources_with_name_tables(&self) -> impl Iterator<Item = u32> {
        self.type_crcs.0.keys().copied()
    }

    /// The values in the name tables of the source at this position.
    pub(crate) fn recorded_type_crcs(&self, source: u32) -> Result<&[RecordedTypeCrc], Error> {
        let Some(recorded) = self.type_crcs.0.get(&source) else { return Ok(&[]) };
        let read = || {
            let locations = self.name_tables.iter().filter(|location| location.source == source);
            Ok(RecordedTypeCrc::of_rows(self.read_name_tables(locations)?.rows()))
        };
        recorded.get_or_init(read).as_deref().map_err(Error::clone)
    }
}
