//! Unity asset bundles and serialized files. `docs/unity.md` says what is read and what is refused. The facts
//! about these formats are UnityPy's, as `docs/formats.md` records under "Credits".
//!
//! A bundle's [blocks] join into one stream, which the directory of its [archive] cuts into files. A
//! [serialized] file holds objects, and a [type tree](type_tree) for each of their types. A type tree is
//! compiled into a [layout], which [decode] follows to turn an object into a document.

mod archive;
mod blocks;
mod cursor;
mod damage;
mod decode;
mod layout;
mod names;
mod serialized;
#[cfg(test)]
pub mod tests;
mod type_tree;

use std::borrow::Cow;
use std::sync::Arc;

use self::archive::Archive;
pub use self::blocks::Codec;
use self::damage::BundleDamage;
use self::serialized::{Header, Type};
pub use self::type_tree::TypeTree;
use crate::base::cache::Cache;
use crate::base::input::{Input, ReadError};
use crate::base::limits;
use crate::base::memory::{self, MayLackMemory};
use crate::value::Problem;

/// How many bytes [`recognise`] needs.
const HEAD_SIZE: u64 = 64;

/// How much of an object is read in search of its name. Nearly always the first step is enough.
const NAME_SEARCH_LENGTHS: [u64; 3] = [256, 4 << 10, 64 << 10];

/// Why a bundle, or a serialized file in it, cannot be opened.
#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("it is a {0} bundle; only UnityFS is read")]
    Signature(&'static str),
    #[error("it is UnityFS {0}; known are 6 to 8")]
    ArchiveVersion(u32),
    #[error("the bundle is encrypted")]
    Encrypted,
    #[error("its block info at offset {offset:#x} cannot be read: {reason}")]
    BlockInfo { offset: u64, reason: String },
    #[error("it is a serialized file of version {0}; known are 17 to 22")]
    SerializedVersion(u32),
    #[error("it is big-endian; only little-endian files are read")]
    BigEndian,
    #[error("its {part} ends inside {field}, at offset {offset:#x}")]
    EndsEarly { part: &'static str, field: &'static str, offset: usize },
    #[error("it counts {count} {what}, past the limit of {limit}")]
    TooMany { what: &'static str, count: u32, limit: u64 },
    #[error("its {what} share their bytes past the limit: they claim {total} bytes of {size}")]
    SharedBytes { what: &'static str, total: u64, size: u64 },
    #[error(transparent)]
    Read(#[from] ReadError),
}

impl OpenError {
    /// The offset in the file that the error is about, if there is one.
    pub fn offset(&self) -> Option<u64> {
        match self {
            Self::BlockInfo { offset, .. } => Some(*offset),
            Self::EndsEarly { offset, .. } => Some(*offset as u64),
            Self::Read(error) => error.offset(),
            _ => None,
        }
    }
}

/// Whether a file of `size` bytes that starts with `head` is Unity's, in a form that is read or not.
pub fn recognise(head: &[u8], size: u64) -> bool {
    archive::signature(head).is_some() || serialized::is_plausible(head, size)
}

/// One of a bundle's own files: a serialized file, or a resource such as a `.resS`.
pub struct File {
    pub name: String,
    pub size: u64,
    /// Where it starts in the bundle's stream.
    offset: u64,
    /// Whether the directory marks it as a serialized file.
    is_marked_serialized: bool,
}

/// An object of a serialized file.
pub struct Object {
    /// The index of its file in [`Bundle::files`].
    pub file: usize,
    pub path_id: i64,
    pub size: u64,
    /// Where it starts in its file.
    offset: u64,
    type_index: usize,
}

/// An open bundle, or a loose serialized file, which is a bundle of one file.
pub struct Bundle {
    pub files: Vec<File>,
    pub objects: Vec<Object>,
    /// What is wrong but leaves the rest readable. A refused serialized file is still one of `files`.
    pub flaws: Vec<String>,
    /// The files' bytes, decompressed.
    stream: Box<dyn Input>,
    /// It is less than the size of `stream` if the bundle is cut short.
    readable_size: u64,
    types: Vec<Type>,
    description: String,
    codec: Codec,
}

impl Bundle {
    /// Reads the directory and the object tables. `file_name` names a loose serialized file.
    pub fn open(input: Box<dyn Input>, file_name: &str, cache: Arc<Cache>) -> Result<Self, OpenError> {
        let (head, limit) = (input.read_up_to(0, HEAD_SIZE)?, limits::objects(input.size()));
        if archive::signature(&head).is_none() {
            let description = format!("Unity serialized file {}", Header::read(&head)?.version);
            let file =
                File { name: file_name.into(), size: input.size(), offset: 0, is_marked_serialized: true };
            let mut bundle = Self::new(input, vec![file], description, Codec::None);
            bundle.add_objects(0, limit)?;
            return Ok(bundle);
        }

        let Archive { version, blocks, files, flaw } = Archive::read(input, cache)?;
        let (codec, readable_size) = (blocks.codec(), blocks.readable_size());
        let mut bundle = Self::new(Box::new(blocks), files, format!("UnityFS {version}"), codec);
        bundle.readable_size = readable_size;
        bundle.flaws.extend(flaw);
        for file in 0..bundle.files.len() {
            if bundle.is_serialized(file)
                && let Err(error) = bundle.add_objects(file, limit)
            {
                bundle.flaws.push(format!("{}: {error}", bundle.files[file].name));
            }
        }
        Ok(bundle)
    }

    fn new(stream: Box<dyn Input>, files: Vec<File>, description: String, codec: Codec) -> Self {
        let readable_size = stream.size();
        Self {
            files,
            objects: Vec::new(),
            flaws: Vec::new(),
            stream,
            readable_size,
            types: Vec::new(),
            description,
            codec,
        }
    }

    /// Not every writer marks its serialized files, so the header of an unmarked file decides. A file that is
    /// named as a resource is not read, because that would decompress a block for nothing.
    fn is_serialized(&self, file: usize) -> bool {
        let File { name, size, is_marked_serialized, .. } = &self.files[file];
        if *is_marked_serialized {
            return true;
        }
        if name.ends_with(".resS") || name.ends_with(".resource") {
            return false;
        }
        self.head(file).is_ok_and(|head| serialized::is_plausible(&head, *size))
    }

    fn head(&self, file: usize) -> Result<Cow<'_, [u8]>, ReadError> {
        self.read(file, 0, HEAD_SIZE.min(self.files[file].size))
    }

    /// Adds all objects of a serialized file, or none.
    fn add_objects(&mut self, file: usize, limit: u64) -> Result<(), OpenError> {
        let File { name, size, .. } = &self.files[file];
        let header = Header::read(&self.head(file)?)?;
        header.check_supported()?;
        let remaining = limit.saturating_sub((self.objects.len() + self.types.len()) as u64);
        let metadata =
            header.read_metadata(&self.read(file, 0, header.metadata_end)?, file, *size, remaining)?;

        self.flaws.extend(metadata.flaws.iter().map(|flaw| format!("{name}: {flaw}")));
        // The types of all files share one list, in which this file's come after those that are there.
        let rebase = |object: Object| Object { type_index: self.types.len() + object.type_index, ..object };
        self.objects.extend(metadata.objects.into_iter().map(rebase));
        self.types.extend(metadata.types);
        Ok(())
    }

    /// `UnityFS 7`, or `Unity serialized file 22`.
    pub fn description(&self) -> String {
        self.description.clone()
    }

    /// The compression of the first block that has any.
    pub fn codec(&self) -> Codec {
        self.codec
    }

    pub fn class(&self, object: &Object) -> Cow<'_, str> {
        self.types[object.type_index].class.as_ref().into()
    }

    /// What the object's file says about its fields. Many games leave that out.
    pub fn type_tree(&self, object: &Object) -> Option<&TypeTree> {
        self.types[object.type_index].tree.as_ref()
    }

    /// The object's `m_Name`, unless it has none, or an empty or damaged one. Damage is reported when the
    /// object is read. A lack of memory is an error here, because it may be over by then.
    pub fn name(&self, object: &Object) -> Result<Option<String>, ReadError> {
        let Some(tree) = self.type_tree(object) else { return Ok(None) };
        let Some(layout) = tree.name_layout() else { return Ok(None) };
        for len in NAME_SEARCH_LENGTHS {
            let start = match self.read(object.file, object.offset, len.min(object.size)) {
                Ok(start) => start,
                Err(error) if error.is_out_of_memory() => return Err(error),
                Err(_) => break,
            };
            let document = decode::parse(tree, layout, start.into_owned());
            if let Some(name) = document.root().get(type_tree::NAME_FIELD) {
                return Ok(name.text().filter(|name| !name.is_empty()).map(Cow::into_owned));
            }
            // Reading more helps only if the bytes ran out before the name.
            let ran_out =
                document.misfit().is_some_and(|misfit| matches!(misfit.problem, Problem::EndsEarly { .. }));
            if len >= object.size || !ran_out {
                break;
            }
        }
        Ok(None)
    }

    /// `len` bytes at `offset` of a file, or as many as it has. Only the blocks that cover them are decoded.
    pub fn read_file(&self, file: usize, offset: u64, len: usize) -> Result<Vec<u8>, ReadError> {
        match self.files[file].size.saturating_sub(offset).min(len as u64) {
            0 => Ok(Vec::new()),
            len => Ok(memory::owned(self.read(file, offset, len)?)?),
        }
    }

    /// If the bundle is cut short within or before this file, how many of the file's bytes can be read.
    pub fn file_cut_off_after(&self, file: usize) -> Option<u64> {
        let File { offset, size, .. } = self.files[file];
        let readable = self.readable_size.saturating_sub(offset);
        (readable < size && fits(offset, size, self.stream.size())).then_some(readable)
    }

    /// The object's bytes.
    pub fn data(&self, object: &Object) -> Result<Vec<u8>, ReadError> {
        Ok(memory::owned(self.read_object(object, 0, object.size)?)?)
    }

    /// A range within the object's bytes.
    pub fn read_object(&self, object: &Object, offset: u64, len: u64) -> Result<Cow<'_, [u8]>, ReadError> {
        self.read(object.file, object.offset.saturating_add(offset), len)
    }

    /// Exactly `len` bytes at `offset` of a file.
    fn read(&self, file: usize, offset: u64, len: u64) -> Result<Cow<'_, [u8]>, ReadError> {
        let file = &self.files[file];
        if !fits(offset, len, file.size) {
            return Err(ReadError::Outside { offset, len, size: file.size });
        }
        let total = self.stream.size();
        if !fits(file.offset, file.size, total) {
            let damage = BundleDamage::FileOutsideBlocks { size: file.size, offset: file.offset, total };
            return Err(ReadError::damaged(damage));
        }
        self.stream.read(file.offset + offset, len)
    }
}

/// Whether `len` bytes at `offset` lie within the first `size`.
fn fits(offset: u64, len: u64, size: u64) -> bool {
    offset.checked_add(len).is_some_and(|end| end <= size)
}

/// Refuses ranges that overlap so often that `size` bytes would cause endless work.
fn check_sharing(what: &'static str, lens: impl Iterator<Item = u64>, size: u64) -> Result<(), OpenError> {
    let total = lens.fold(0, u64::saturating_add);
    if total <= limits::total_stored(size) {
        Ok(())
    } else {
        Err(OpenError::SharedBytes { what, total, size })
    }
}
