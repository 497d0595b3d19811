//! Builds small packages and assets, with none of the crate's code.
#![allow(dead_code)] // Each user needs a part.

pub const CATALOG_TYPE: u32 = 0x2699_C284;
pub const DIRECTORY_TYPE: u32 = 0xE86B_1EEF;
pub const REFPACK: u16 = 0xFFFF;
pub const ZLIB: u16 = 0x5A42;
pub const DELETED: u16 = 0xFFE0;

pub fn hash(name: &str) -> u32 {
    name.bytes()
        .fold(0x811C_9DC5, |hash, byte| hash.wrapping_mul(0x0100_0193) ^ u32::from(byte.to_ascii_lowercase()))
}

/// Little-endian `words`, then `blob`.
pub fn words(words: &[u32], blob: &[u8]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).chain(blob.iter().copied()).collect()
}

/// A `Phase` with one gambit, whose ability is this key. With `Zap` it has 77 bytes.
pub fn phase(ability: &str) -> Vec<u8> {
    let (near, instance) = (hash("Near"), hash(ability.split('.').next().unwrap()));
    words(
        &[1, 1, 1, 1, near, 0, 0, 1, 0, 0, instance, 0, 0, 1, 0, 0, 1],
        format!("Near\0{ability}\0").as_bytes(),
    )
}

#[derive(Clone)]
pub struct Entry {
    pub type_id: u32,
    pub group: u32,
    pub instance: u64,
    pub stored: Vec<u8>,
    pub size: u32,
    pub mark: u16,
}

impl Entry {
    pub fn with_ids(type_id: u32, group: u32, instance: u64, data: impl Into<Vec<u8>>) -> Self {
        let stored = data.into();
        Self { type_id, group, instance, size: stored.len() as u32, stored, mark: 0 }
    }

    /// The entry for `[folder/][prefix!]Name.Type`, in group 0.
    pub fn new(name: &str, data: impl Into<Vec<u8>>) -> Self {
        let (stem, extension) = name.rsplit(['/', '!']).next().unwrap().rsplit_once('.').unwrap();
        Self::with_ids(hash(&format!("{extension}.bin")), 0, hash(stem).into(), data)
    }

    /// `catalog_131.bin` with a row for each name, compiled at 1,300,000,000.
    pub fn name_table(names: &[&str]) -> Self {
        let rows = [1, 0, 1_300_000_000, 0, 1, 0xABC, 0xDEF, 0, 0, 0].repeat(names.len());
        let blob: String = names.iter().map(|name| format!("{name}\0")).collect();
        let data = words(&[&[1, names.len() as u32], &rows[..]].concat(), blob.as_bytes());
        Self::with_ids(CATALOG_TYPE, 0, hash("catalog_131").into(), data)
    }

    /// `sporemaster/names`.
    pub fn name_list(text: &str) -> Self {
        Self::with_ids(hash("txt"), hash("sporemaster"), hash("names").into(), text)
    }

    pub fn in_group(self, group: u32) -> Self {
        Self { group, ..self }
    }

    pub fn refpack(self) -> Self {
        let stored =
            refpack::easy_compress::<refpack::format::SimEA>(&self.stored, refpack::CompressionOptions::Fast);
        Self { stored: stored.unwrap(), mark: REFPACK, ..self }
    }

    /// Marks it as RefPack, whatever it holds.
    pub fn marked(self, size: u32) -> Self {
        Self { size, mark: REFPACK, ..self }
    }

    pub fn zlib(self) -> Self {
        let mut stored = Vec::new();
        let mut encoder = flate2::read::ZlibEncoder::new(&self.stored[..], flate2::Compression::default());
        std::io::copy(&mut encoder, &mut stored).unwrap();
        Self { stored, mark: ZLIB, ..self }
    }

    pub fn deleted(self) -> Self {
        Self { stored: Vec::new(), size: 0, mark: DELETED, ..self }
    }
}

/// A form of the header and the index.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// DBPF 1.1, with index 7.2 if its keys are long. RefPack entries get a length word and a row in the
    /// directory, which is the last entry.
    Old { long_keys: bool },
    /// DBPF 2.0 or 3.0. The flags say which words of the first entry's key all entries share.
    New { major: u32, flags: u32 },
    /// DBPF 2.0 whose records lack their trailer, and so cannot be compressed.
    Bare,
    /// DBBF, whose trailers no bit announces.
    Wide { flags: u32 },
}

impl Form {
    /// Every form, and in one of them every combination of flags that lets the instances differ.
    pub fn all() -> Vec<Self> {
        let old = [false, true].map(|long_keys| Self::Old { long_keys });
        let new = (0..8).map(|flags| Self::New { major: 2 + (flags + 1) % 2, flags });
        old.into_iter()
            .chain(new)
            .chain([Self::Bare, Self::Wide { flags: 0 }, Self::Wide { flags: 4 }])
            .collect()
    }

    /// The header, the bodies and the index.
    pub fn package(self, entries: &[Entry]) -> Vec<u8> {
        let (magic, major, flags) = match self {
            Self::Old { long_keys } => return old_package(entries, long_keys),
            Self::New { major, flags } => (b"DBPF", major, flags),
            Self::Bare => (b"DBPF", 2, 0),
            Self::Wide { flags } => (b"DBBF", 2, flags),
        };
        let wide = magic == b"DBBF";
        let key_field_hashes = |entry: &Entry, shared: bool| {
            let all = [entry.type_id, entry.group, (entry.instance >> 32) as u32, entry.instance as u32];
            (0..4).filter(move |bit| (flags >> bit & 1 == 1) == shared).map(move |bit| all[bit])
        };
        let (mut bytes, mut index) = (vec![0; if wide { 120 } else { 96 }], vec![flags]);
        index.extend(entries.iter().take(1).flat_map(|first| key_field_hashes(first, true)));
        for entry in entries {
            index.extend(key_field_hashes(entry, false).chain([bytes.len() as u32]));
            index.extend(wide.then_some(0));
            let announced = u32::from(matches!(self, Self::New { .. })) << 31;
            index.extend([entry.stored.len() as u32 | announced, entry.size]);
            index.extend((self != Self::Bare).then_some(u32::from(entry.mark) | 1 << 16));
            bytes.extend(&entry.stored);
        }
        let [size_at, minor_at, offset_at] = if wide { [40, 52, 56] } else { [44, 60, 64] };
        let place = [(size_at, 4 * index.len() as u32), (minor_at, 3), (offset_at, bytes.len() as u32)];
        patch(&mut bytes, &[(0, u32::from_le_bytes(*magic)), (4, major), (36, entries.len() as u32)]);
        patch(&mut bytes, &place);
        [bytes, words(&index, &[])].concat()
    }
}

fn old_package(entries: &[Entry], long_keys: bool) -> Vec<u8> {
    let key = |entry: &Entry| {
        let high = long_keys.then_some((entry.instance >> 32) as u32);
        [entry.type_id, entry.group, entry.instance as u32].into_iter().chain(high)
    };
    let compressed = entries.iter().filter(|entry| entry.mark == REFPACK);
    let rows: Vec<_> = compressed.flat_map(|entry| key(entry).chain([entry.size])).collect();
    let directory = Entry::with_ids(DIRECTORY_TYPE, DIRECTORY_TYPE, 0x286B_1F03, words(&rows, &[]));
    let (mut bytes, mut index) = (vec![0; 96], Vec::new());
    for entry in entries.iter().chain([&directory]) {
        let prefix = (entry.mark == REFPACK && entry.stored.starts_with(&[0x10, 0xFB]))
            .then_some(entry.stored.len() as u32 + 4);
        let body = words(prefix.as_slice(), &entry.stored);
        index.extend(key(entry).chain([bytes.len() as u32, body.len() as u32]));
        bytes.extend(body);
    }
    let place = [(40, bytes.len() as u32), (44, 4 * index.len() as u32), (60, 1 + u32::from(long_keys))];
    patch(
        &mut bytes,
        &[(0, u32::from_le_bytes(*b"DBPF")), (4, 1), (8, 1), (32, 7), (36, entries.len() as u32 + 1)],
    );
    patch(&mut bytes, &place);
    [bytes, words(&index, &[])].concat()
}

/// Overwrites little-endian words, each given with its offset.
pub fn patch(bytes: &mut [u8], words: &[(usize, u32)]) {
    for &(at, word) in words {
        bytes[at..at + 4].copy_from_slice(&word.to_le_bytes());
    }
}

/// A DBPF 3.0 file: the header, the bodies, and an index of 4 bytes plus 32 for each entry.
pub fn package(entries: &[Entry]) -> Vec<u8> {
    Form::New { major: 3, flags: 0 }.package(entries)
}

/// A package of these assets, and a catalog that names them.
pub fn named(assets: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let names: Vec<_> = assets.iter().map(|(name, _)| *name).collect();
    let entries = assets.iter().map(|(name, data)| Entry::new(name, data.clone()));
    package(&entries.chain([Entry::name_table(&names)]).collect::<Vec<_>>())
}
