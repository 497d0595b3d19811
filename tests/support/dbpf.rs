//! Builds small packages and assets, with none of the crate's code.

pub const CATALOG_TYPE: u32 = 0x2699_C284;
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
    pub fn catalog(names: &[&str]) -> Self {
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

/// A DBPF 3.0 file: the header, the bodies, and an index of 4 bytes plus 32 for each entry.
pub fn package(entries: &[Entry]) -> Vec<u8> {
    let (mut bytes, mut index) = (vec![0; 96], vec![0]);
    for Entry { type_id, group, instance, stored, size, mark } in entries {
        index.extend([*type_id, *group, (instance >> 32) as u32, *instance as u32, bytes.len() as u32]);
        index.extend([stored.len() as u32 | 1 << 31, *size, u32::from(*mark) | 1 << 16]);
        bytes.extend(stored);
    }
    let magic = u32::from_le_bytes(*b"DBPF");
    let header = [
        (0, magic),
        (4, 3),
        (36, entries.len() as u32),
        (44, 4 * index.len() as u32),
        (60, 3),
        (64, bytes.len() as u32),
    ];
    for (at, word) in header {
        bytes[at..at + 4].copy_from_slice(&word.to_le_bytes());
    }
    [bytes, words(&index, &[])].concat()
}

/// A package of these assets, and a catalog that names them.
pub fn named(assets: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let names: Vec<_> = assets.iter().map(|(name, _)| *name).collect();
    let entries = assets.iter().map(|(name, data)| Entry::new(name, data.clone()));
    package(&entries.chain([Entry::catalog(&names)]).collect::<Vec<_>>())
}
