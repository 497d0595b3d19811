//! The rows of all name name_tables, by the ids that they name.

use std::borrow::Cow;
use std::num::NonZeroU32;

use foldhash::HashMap;

use super::Tables;
use crate::assets::name_table::{self, Row};
use crate::assets::types;
use crate::base::text;
use crate::dbpf::Key;

/// A row, as far as it names something.
#[derive(Clone, Copy)]
pub struct Recorded {
    /// Where its stem lies in `Rows::stems`.
    stem: (u32, u32),
    pub index: u32,
    pub date: Option<NonZeroU32>,
}

#[derive(Default)]
pub struct Rows<'a> {
    /// Entries ask for their stems in another order, and side by side they stay in the processor's cache.
    stems: String,
    /// By type and instance. What group the game gives `prefix!Name` is not known for sure.
    by_id: HashMap<(u32, u64), Recorded>,
    /// The rows that share their type and instance with another, by their whole key.
    rivals: HashMap<Key, Recorded>,
    /// The ids that each spelling of a type may stand for.
    type_ids: HashMap<&'a [u8], (u32, Option<u32>)>,
    types: HashMap<u32, &'a [u8]>,
    prefixes: HashMap<u32, &'a [u8]>,
}

impl<'a> Rows<'a> {
    /// Of two rows for one key, the later wins.
    pub fn new(tables: &'a Tables) -> Self {
        let (mut all, mut found) = (Self::default(), Vec::new());
        let rows = tables.name_tables.iter().flat_map(|(_, document)| name_table::rows(document));
        rows.zip(0..).for_each(|(row, index)| all.read(row, index, &mut found));
        // In a loop of their own, the inserts wait for memory together and not in turn.
        all.by_id.reserve(found.len());
        for (type_id, instance, recorded) in found {
            let Some(earlier) = all.by_id.insert((type_id, instance), recorded) else { continue };
            for rival in [earlier, recorded] {
                let group = name_table::ids(all.stem(&rival)).0.unwrap_or(0);
                all.rivals.insert(Key { type_id, group, instance }, rival);
            }
        }
        all
    }

    /// Adds to `found` each type and instance that `row` may name.
    fn read(&mut self, row: Row<'a>, index: u32, found: &mut Vec<(u32, u64, Recorded)>) {
        let Some(name) = row.name() else { return };
        let name = memchr::memrchr2(b'/', b'\\', name).map_or(name, |slash| &name[slash + 1..]);
        let Some(dot) = memchr::memrchr(b'.', name) else { return };
        let (stem, extension) = (&name[..dot], &name[dot + 1..]);
        let (type_id, common_id) = *self.type_ids.entry(extension).or_insert_with(|| {
            let spelled = text::decode(extension);
            let [type_id, _] = types::candidates(&spelled);
            self.types.entry(type_id).or_insert(extension);
            (type_id, types::common_id(&spelled).filter(|&id| id != type_id))
        });
        let (prefix, instance) = name_table::ids_of_bytes(stem);
        if let Some(prefix) = prefix {
            self.prefixes.entry(prefix).or_insert_with(|| &stem[..memchr::memrchr(b'!', stem).unwrap_or(0)]);
        }
        let start = self.stems.len();
        self.stems.push_str(&text::decode(stem));
        let (Ok(start), Ok(end)) = (start.try_into(), self.stems.len().try_into()) else { return };
        let recorded = Recorded { stem: (start, end), index, date: row.date() };
        found.extend([type_id].into_iter().chain(common_id).map(|type_id| (type_id, instance, recorded)));
    }

    /// The row that names `key`, and its stem.
    #[inline]
    pub fn get(&self, key: Key) -> Option<(&Recorded, &str)> {
        let recorded = self.rivals.get(&key).or_else(|| self.by_id.get(&(key.type_id, key.instance)))?;
        Some((recorded, self.stem(recorded)))
    }

    #[inline]
    fn stem(&self, &Recorded { stem: (start, end), .. }: &Recorded) -> &str {
        &self.stems[start as usize..end as usize]
    }

    pub fn type_name(&self, id: u32) -> Option<Cow<'a, str>> {
        self.types.get(&id).map(|name| text::decode(name))
    }

    /// The `prefix` of `prefix!Name` that hashes to `id`.
    pub fn prefix(&self, id: u32) -> Option<Cow<'a, str>> {
        self.prefixes.get(&id).map(|name| text::decode(name))
    }
}
