//! Loose assets, one to a file, as a container.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::{Compression, Container, LooseName, SourceEntry, SourceName};
use crate::base::input::{Input, ReadError};
use crate::base::memory;
use crate::dbpf::stream;
use crate::name::{Address, Key};

struct LooseFile {
    /// The path as the user gave it, for messages.
    given_path: PathBuf,
    input: Box<dyn Input>,
    compression: Compression,
    /// This is set if the file starts like a compressed stream, but is none.
    misfit_hint: Option<String>,
}

/// What the bytes of a file say about their compression.
struct Detected {
    compression: Compression,
    decompressed_size: u64,
    misfit_hint: Option<String>,
}

impl Detected {
    fn plain(input: &dyn Input) -> Self {
        Self { compression: Compression::None, decompressed_size: input.size(), misfit_hint: None }
    }

    /// A file counts as compressed only if it is one whole stream.
    fn by_content(input: &dyn Input) -> Result<Self, ReadError> {
        let plain = Self::plain(input);
        if !stream::may_be_compressed(&input.read_up_to(0, stream::HEAD_SIZE)?) {
            return Ok(plain);
        }
        Ok(match stream::measure(&input.read_all()?) {
            Ok(Some((compression, decompressed_size))) => {
                Self { compression: compression.into(), decompressed_size, misfit_hint: None }
            }
            Ok(None) => plain,
            // Plain bytes can start like a stream by chance, so this is no error by itself.
            Err(error) => Self { misfit_hint: Some(format!("it starts as RefPack, but {error}")), ..plain },
        })
    }
}

/// Collects loose assets for one container.
#[derive(Default)]
pub struct LooseAssetsBuilder {
    files: Vec<LooseFile>,
    entries: Vec<SourceEntry>,
    /// The layer of the last file so far for each folder and key.
    layers: HashMap<(PathBuf, Key), u32>,
    /// The files `Name@n.Type` that have joined each layer, in the order in which they were added.
    copies: HashMap<u32, Vec<CopyFile>>,
}

#[derive(Clone, Copy)]
struct CopyFile {
    /// The `n` of its name.
    number: u32,
    slot: usize,
}

impl LooseAssetsBuilder {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// Adds the file at `path`. It was last `modified` at that time in Unix seconds.
    pub fn add(
        &mut self,
        path: &Path,
        input: Box<dyn Input>,
        modified: i64,
        name: LooseName,
        type_id: u32,
    ) -> Result<(), ReadError> {
        let Detected { compression, decompressed_size, misfit_hint } =
            if name.may_be_compressed { Detected::by_content(&*input)? } else { Detected::plain(&*input) };

        // Name lists may give these names other ids. They are not known yet, because a list may be a loose
        // asset.
        let key_of = |stem| Key::from_names(type_id, name.group.as_deref(), stem, |_| None);
        let folder = path.parent().unwrap_or(path).to_owned();
        let slot = self.files.len();

        // Each file takes its slot for its layer, so that it overrides earlier files of its key. But
        // `extract` writes two entries of one key as `Name.Type` and `Name@2.Type`, so a copy joins the layer
        // of the original beside it.
        let (mut stem, mut layer) = (name.stem(), slot as u32);
        if let Some((original, number)) = stem.split_copy()
            && let Some(&original_layer) = self.layers.get(&(folder.clone(), key_of(original)))
        {
            (stem, layer) = (original, original_layer);
            self.copies.entry(layer).or_default().push(CopyFile { number, slot });
        }
        let key = key_of(stem);
        self.layers.insert((folder, key), layer);

        let mut source_entry = SourceEntry::new(Address::Key(key), slot, decompressed_size, modified);
        source_entry.entry.stored_size = input.size();
        source_entry.layer = layer;
        let name = SourceName::Loose { stem: stem.0.into(), group: name.group, extension: name.extension };
        self.entries.push(source_entry.with_name(name));
        self.files.push(LooseFile { given_path: path.into(), input, compression, misfit_hint });
        Ok(())
    }

    pub fn finish(mut self) -> (Box<dyn Container>, Vec<SourceEntry>) {
        self.sort_copies_by_number();
        (Box::new(LooseAssets(self.files)), self.entries)
    }

    /// The tree numbers copies in the order of their entries, but a folder lists `Name@10` before `Name@2`.
    /// So the copies of each name trade places, and all other entries keep theirs.
    fn sort_copies_by_number(&mut self) {
        let mut position_of_slot = Vec::from_iter(0..self.entries.len());
        for as_added in self.copies.values() {
            let mut by_number = as_added.clone();
            by_number.sort_by_key(|copy| copy.number);
            for (copy, place) in by_number.iter().zip(as_added) {
                position_of_slot[copy.slot] = place.slot;
            }
        }
        self.entries.sort_by_key(|source_entry| position_of_slot[source_entry.entry.location.slot as usize]);
    }
}

/// The slot of an entry is the position of its file.
struct LooseAssets(Vec<LooseFile>);

impl Container for LooseAssets {
    fn description(&self) -> String {
        "loose assets".into()
    }

    fn stored(&self, slot: usize, offset: u64, len: u64) -> Result<Cow<'_, [u8]>, ReadError> {
        self.0[slot].input.read(offset, len)
    }

    fn data(&self, slot: usize) -> Result<Vec<u8>, ReadError> {
        let file = &self.0[slot];
        let stored = file.input.read_all()?;
        if file.compression == Compression::None {
            return Ok(memory::owned(stored)?);
        }
        // It was a stream when it was listed, so if it is none now, it has changed.
        let (_, data) = stream::decompress(&stored)?.ok_or(ReadError::Changed)?;
        Ok(data)
    }

    fn compression(&self, slot: usize) -> Compression {
        self.0[slot].compression
    }

    fn own_file(&self, slot: usize) -> Option<&Path> {
        Some(&self.0[slot].given_path)
    }

    fn own_input(&self, slot: usize) -> Option<&dyn Input> {
        Some(&*self.0[slot].input)
    }

    fn misfit_hint(&self, slot: usize) -> Option<&str> {
        self.0[slot].misfit_hint.as_deref()
    }
}
