//! The kinds of file that hold other files. Each is a stream of bytes, which a directory cuts into files.
//!
//! [`unity_fs`] reads the bundles of today, [`web_player`] those of before Unity 5.3, and [`webgl`] the data
//! of a WebGL build. All of them keep their stream as [`blocks`].

mod blocks;
mod codec;
mod damage;
mod unity_fs;
mod web_player;
mod webgl;

use std::borrow::Cow;
use std::sync::Arc;

use self::blocks::{Blocks, PresentBlocks};
pub use self::codec::Codec;
use self::damage::BundleDamage;
pub use self::webgl::{compressed_head_size, is_named_as_compressed};
use super::cursor::{ByteOrder, Cursor};
use super::engine::Engine;
use super::open_error::check_sharing;
use super::{OpenError, fits};
use crate::base::cache::Cache;
use crate::base::input::{Input, ReadError};

const UNITY_FS: &str = "UnityFS";
const UNITY_WEB: &str = "UnityWeb";
const UNITY_RAW: &str = "UnityRaw";
/// It is recognised only so that the error can name it.
const UNITY_ARCHIVE: &str = "UnityArchive";

/// From this version on, a bundle has the layout of UnityFS, whatever its signature.
const FIRST_FS_VERSION: u32 = 6;

/// This is more than the header of any bundle takes before its lists, with its two version strings.
const MAX_HEADER_SIZE: u64 = 512;

/// Whether a file that starts with `head` is an archive, in a form that is read or not.
pub fn recognise(head: &[u8]) -> bool {
    bundle_signature(head).is_some() || webgl::recognise(head)
}

/// Whether `rest` is the start of a bundle that is cut off within its signature.
pub fn is_cut_signature(rest: &[u8]) -> bool {
    UNITY_FS.as_bytes().starts_with(rest)
}

/// The signature that `head` starts with. The NUL behind it counts, so a longer word does not match.
pub fn bundle_signature(head: &[u8]) -> Option<&'static str> {
    let starts = |name: &&str| head.strip_prefix(name.as_bytes()).is_some_and(|rest| rest.starts_with(&[0]));
    [UNITY_FS, UNITY_WEB, UNITY_RAW, UNITY_ARCHIVE].into_iter().find(starts)
}

pub struct Archive {
    /// Such as `UnityFS 7`.
    pub description: String,
    pub engine: Engine,
    pub files: Vec<File>,
    pub block_count: usize,
    /// The size that its header gives.
    pub stated_size: u64,
    /// Where the last of its parts ends. A file that is longer may hold another archive from there on.
    pub end: u64,
}

/// What the header of every bundle starts with. All of a bundle's own numbers are big-endian.
struct BundleStart {
    signature: &'static str,
    version: u32,
    engine: Engine,
}

impl Archive {
    /// Reads the directory of an `input` that was [recognised](recognise), or that is
    /// [named](is_named_as_compressed) as an archive.
    pub fn read(input: Arc<dyn Input>, cache: &Arc<Cache>) -> Result<Self, OpenError> {
        let head = input.read_up_to(0, MAX_HEADER_SIZE)?.into_owned();
        let Some(signature) = bundle_signature(&head) else { return webgl::read(input, &head, cache) };
        if signature == UNITY_ARCHIVE {
            return Err(OpenError::Signature(signature));
        }
        let mut header = Cursor::new("header", &head, ByteOrder::Big);
        header.string("the signature")?;
        let version = header.u32("the version")?;
        let (versions, known) = if signature == UNITY_FS { (6..=8, "6 to 8") } else { (1..=6, "1 to 6") };
        if !versions.contains(&version) {
            return Err(OpenError::ArchiveVersion { signature, version, known });
        }
        header.string("the player version")?;
        let engine = Engine::parse(header.string("the engine version")?);
        let start = BundleStart { signature, version, engine };
        match version {
            FIRST_FS_VERSION.. => unity_fs::read(input, &start, &mut header, cache),
            _ => web_player::read(input, &start, &mut header, cache),
        }
    }
}

impl BundleStart {
    fn archive(&self, files: Vec<File>, block_count: usize, stated_size: u64, end: u64) -> Archive {
        let description = format!("{} {}", self.signature, self.version);
        Archive { description, engine: self.engine, files, block_count, stated_size, end }
    }
}

/// One row of a directory.
struct Row {
    name: String,
    offset: u64,
    size: u64,
    is_marked_serialized: bool,
}

/// The files that `rows` cut out of `blocks`.
fn files(blocks: Blocks, rows: Vec<Row>) -> Result<Vec<File>, OpenError> {
    // Only bytes that can be read count, so that a bundle that is cut short is not refused for its missing
    // part.
    let readable = rows.iter().filter(|row| fits(row.offset, row.size, blocks.size()));
    let PresentBlocks { end, max_size } = blocks.present();
    check_sharing(
        "files",
        readable.map(|row| row.size.min(end.saturating_sub(row.offset)).min(max_size)),
        max_size,
    )?;

    let (codec, readable_size) = (blocks.codec(), blocks.readable_size());
    let stream: Arc<dyn Input> = Arc::new(blocks);
    let file = |Row { name, offset, size, is_marked_serialized }| {
        let readable = readable_size.saturating_sub(offset);
        let cut_off_after = (readable < size && fits(offset, size, stream.size())).then_some(readable);
        let bytes = Window { stream: stream.clone(), offset, size };
        File { name, bytes, codec, cut_off_after, is_marked_serialized, archive: None }
    };
    Ok(rows.into_iter().map(file).collect())
}

/// One of an archive's own files: a serialized file, a resource such as a `.resS`, or anything else.
pub struct File {
    pub name: String,
    pub bytes: Window,
    /// The compression of the archive's first block that has any.
    pub codec: Codec,
    /// If the archive is cut short within or before this file, how many of the file's bytes can be read.
    pub cut_off_after: Option<u64>,
    pub is_marked_serialized: bool,
    /// Which of the archives in its file on disk it lies in. A loose file lies in none.
    pub archive: Option<u32>,
}

/// A range of a stream, as an input of its own.
#[derive(Clone)]
pub struct Window {
    stream: Arc<dyn Input>,
    offset: u64,
    size: u64,
}

impl Window {
    /// All of `stream` from `offset` on.
    pub fn from_offset(stream: Arc<dyn Input>, offset: u64) -> Self {
        Self { size: stream.size().saturating_sub(offset), stream, offset }
    }

    pub fn stream(&self) -> &dyn Input {
        &*self.stream
    }
}

impl Input for Window {
    fn size(&self) -> u64 {
        self.size
    }

    fn fetch(&self, offset: u64, len: usize) -> Result<Cow<'_, [u8]>, ReadError> {
        let total = self.stream.size();
        if !fits(self.offset, self.size, total) {
            let damage = BundleDamage::FileOutsideBlocks { size: self.size, offset: self.offset, total };
            return Err(ReadError::damaged(damage));
        }
        self.stream.fetch(self.offset + offset, len)
    }
}
