//! Loose assets, one to a file, as a container.

use std::borrow::Cow;
use std::fs::{File, Metadata};
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use foldhash::HashMap;

use super::{Container, Content, Entry, Listed, LooseName, SourceName};
use crate::assets::Keys;
use crate::base::input::{self, ReadError, in_memory};
use crate::dbpf::{Key, stream};

struct LooseFile {
    path: PathBuf,
    /// The size and time that it had when it was listed.
    stamp: (u64, Option<SystemTime>),
    compressed: bool,
    /// Set if it starts like a stream but is none.
    suspicion: Option<String>,
    /// What a pipe held, which cannot be read twice.
    held: Option<Vec<u8>>,
}

fn stamp(metadata: &Metadata) -> (u64, Option<SystemTime>) {
    (metadata.len(), metadata.modified().ok())
}

impl LooseFile {
    fn read(&self, offset: u64, len: u64) -> Result<Cow<'_, [u8]>, ReadError> {
        if let Some(held) = &self.held {
            return Ok(held[offset as usize..][..len as usize].into());
        }
        let mut bytes = Vec::with_capacity(in_memory(len)?);
        let mut file = File::open(&self.path)?;
        file.seek(SeekFrom::Start(offset))?;
        (&file).take(len).read_to_end(&mut bytes)?;
        let unchanged = stamp(&file.metadata()?) == self.stamp && bytes.len() as u64 == len;
        if unchanged { Ok(bytes.into()) } else { Err(ReadError::Changed) }
    }

    fn whole(&self) -> Result<Cow<'_, [u8]>, ReadError> {
        self.read(0, self.stamp.0)
    }
}

#[derive(Default)]
pub struct Loose {
    files: Vec<LooseFile>,
    /// The paths as they were given. The files have absolute ones, because a daemon leaves its directory.
    shown: Vec<PathBuf>,
    layers: HashMap<(PathBuf, Key), u32>,
}

impl Loose {
    /// NameLists the file at `path`. `held` is its content if it is a pipe.
    pub fn add(
        &mut self,
        path: &Path,
        metadata: &Metadata,
        held: Option<Vec<u8>>,
        name: LooseName,
        type_id: u32,
    ) -> Result<Listed, ReadError> {
        let LooseName { mut stem, extension, group, stored, .. } = name;
        let stamp = held.as_ref().map_or(stamp(metadata), |held| (held.len() as u64, None));
        let mut file =
            LooseFile { path: std::path::absolute(path)?, stamp, compressed: false, suspicion: None, held };
        let slot = self.files.len();
        let key_of = |stem: &str| Keys::default().key(type_id, group.as_deref(), stem);

        // Each file hides earlier ones, except that `Name@2.Type` joins the `Name.Type` beside it.
        let folder = path.parent().unwrap_or(path).to_owned();
        let first = stem.rsplit_once('@').filter(|(_, number)| number.parse::<u32>().is_ok());
        let first = first
            .and_then(|(bare, _)| Some((bare.len(), *self.layers.get(&(folder.clone(), key_of(bare)))?)));
        let (len, layer) = first.unwrap_or((stem.len(), slot as u32));
        stem.truncate(len);
        let key = key_of(&stem);
        self.layers.insert((folder, key), layer);

        let mut entry = Entry::plain(key, slot, stamp.0, Content::Bytes, input::modified(metadata));
        if stored && stream::may_be_compressed(&file.read(0, stamp.0.min(stream::HEAD))?) {
            let decompressed = stream::decompress(&file.whole()?);
            match decompressed {
                Ok(Some((compression, data))) => {
                    file.compressed = true;
                    entry = Entry { size: data.len() as u64, compression: compression.name(), ..entry };
                }
                Ok(None) => {}
                Err(error) => file.suspicion = Some(format!("it starts as RefPack, but {error}")),
            }
        }
        self.files.push(file);
        self.shown.push(path.to_owned());
        let given = SourceName::Loose { group, stem, extension };
        Ok(Listed { entry, layer, deleted: false, given: Some(Box::new(given)) })
    }

    /// The container, without what only listing needed.
    pub fn finish(self) -> Self {
        Self { layers: HashMap::default(), ..self }
    }
}

impl Container for Loose {
    fn description(&self) -> String {
        "loose assets".into()
    }

    fn stored(&self, slot: usize, offset: u64, len: u64) -> Result<Cow<'_, [u8]>, ReadError> {
        self.files[slot].read(offset, len)
    }

    fn data(&self, slot: usize) -> Result<Vec<u8>, ReadError> {
        let file = &self.files[slot];
        let stored = file.whole()?;
        if !file.compressed {
            return Ok(stored.into_owned());
        }
        Ok(stream::decompress(&stored)?.ok_or(ReadError::Changed)?.1)
    }

    fn suspicion(&self, slot: usize) -> Option<&str> {
        self.files[slot].suspicion.as_deref()
    }

    fn file(&self, slot: usize) -> Option<&Path> {
        Some(&self.shown[slot])
    }
}
