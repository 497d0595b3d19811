//! Reads an asset: decompressed, parsed or rendered, through the cache or past it.

use std::borrow::Cow;
use std::ops::{Deref, Range};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::{Asset, Error, ErrorKind, View, buffer_pool, tally};
use crate::base::cache::{CacheKey, Weigh};
use crate::parser;
use crate::render::Rendering;
use crate::value::Document;

/// Plain entries above this size are read in parts, and never held whole.
const LARGE: u64 = 1 << 20;

/// A whole file of a view, as the cache keeps it.
pub struct CachedFile {
    bytes: Vec<u8>,
    /// Set if this renders an entry that does not fit its format.
    pub misfit: Option<Error>,
    /// How many bytes have been read of it.
    served: AtomicU64,
}

impl Drop for CachedFile {
    fn drop(&mut self) {
        buffer_pool::give(std::mem::take(&mut self.bytes));
    }
}

impl CachedFile {
    pub fn size(&self) -> u64 {
        self.bytes.len() as u64
    }
}

impl Weigh for CachedFile {
    fn weight(&self) -> usize {
        self.bytes.capacity()
    }
}

/// A part of a file of a view.
pub enum Bytes<'a> {
    Direct(Cow<'a, [u8]>),
    Cached(Arc<CachedFile>, Range<usize>),
}

impl Deref for Bytes<'_> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Direct(bytes) => bytes,
            Self::Cached(whole, range) => &whole.bytes[range.clone()],
        }
    }
}

/// The part of `size` bytes that a read of `len` at `offset` gets.
pub fn clamp(offset: u64, len: u64, size: u64) -> Range<u64> {
    offset.min(size)..offset.saturating_add(len).min(size)
}

/// Reads that go past the cache, for those who visit each entry once.
impl<'a> Asset<'a> {
    pub(crate) fn data(self) -> Result<Vec<u8>, Error> {
        tally(&self.assets().work.reads);
        self.container().data(self.origin().1).map_err(|error| self.place(Error::unreadable(error)))
    }

    /// A range within its stored bytes.
    pub(crate) fn stored(self, range: Range<u64>) -> Result<Cow<'a, [u8]>, Error> {
        let bytes = self.container().stored(self.origin().1, range.start, range.end - range.start);
        bytes.map_err(|error| self.place(Error::unreadable(error)))
    }

    /// Its tree of values, which has a misfit if the bytes do not fit.
    pub(crate) fn parse(self) -> Result<Document, Error> {
        self.require(View::Json)?;
        let (pick, data) = (self.pick(), self.data()?);
        tally(&self.assets().work.parses);
        match pick {
            Some(pick) => Ok(parser::decode(&self.assets().catalog, pick.layout, data)),
            None => {
                Ok(self.container().parse(self.origin().1, data).expect("it was listed as self-described"))
            }
        }
    }

    pub(crate) fn render(
        self,
        rendering: Rendering,
        document: &Document,
        buffer: &mut Vec<u8>,
    ) -> Result<(), Error> {
        tally(&self.assets().work.renders);
        rendering.render(document, buffer).map_err(|error| self.error(ErrorKind::Damaged, error))
    }

    /// Whether `view` is the stored bytes, so that any part of it can be read alone.
    fn is_ranged(self, view: View) -> bool {
        let plain = self.compression() == "none" && self.size() == self.stored_size();
        view == View::Raw || (view == View::Data && plain && self.size() > LARGE)
    }

    /// Gives `take` the bytes of `Data` or `Raw`, in order, and in parts where they are large.
    fn stream<E: From<Error>>(
        self,
        view: View,
        mut take: impl FnMut(&[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        self.require(view)?;
        if !self.is_ranged(view) {
            return take(&self.data()?);
        }
        let size = self.stored_size();
        (0..size)
            .step_by(LARGE as usize)
            .try_for_each(|offset| take(&self.stored(clamp(offset, LARGE, size))?))
    }

    /// For reading several views with one parse. `buffer` is scratch space that callers reuse.
    pub(crate) fn reader<'b>(self, buffer: &'b mut Vec<u8>) -> Reader<'a, 'b> {
        Reader { asset: self, document: None, buffer }
    }

    /// Reads and parses it, and fails with whatever is wrong.
    pub(crate) fn verify(self) -> Result<(), Error> {
        if self.has(View::Json) {
            return self.misfit(&self.parse()?).map_or(Ok(()), Err);
        }
        self.stream(if self.has(View::Data) { View::Data } else { View::Raw }, |_| Ok(()))
    }
}

pub struct Reader<'a, 'b> {
    asset: Asset<'a>,
    document: Option<Document>,
    buffer: &'b mut Vec<u8>,
}

impl Reader<'_, '_> {
    /// Gives `take` the bytes that the mount serves in `view`, in order. If they render an entry that does not
    /// fit its format, it returns why.
    pub fn emit<E: From<Error>>(
        &mut self,
        view: View,
        mut take: impl FnMut(&[u8]) -> Result<(), E>,
    ) -> Result<Option<Error>, E> {
        let Some(rendering) = view.rendering() else { return self.asset.stream(view, take).map(|()| None) };
        let document = self.document.take().map_or_else(|| self.asset.parse(), Ok)?;
        let document = self.document.insert(document);
        self.asset.render(rendering, document, self.buffer)?;
        take(self.buffer).map(|()| self.asset.misfit(document))
    }
}

/// Reads through the cache.
impl<'a> Asset<'a> {
    pub(super) fn cached_document(self) -> Result<Arc<Document>, Error> {
        self.assets().cache.get_or_make(CacheKey("document", self.index() as u64), || self.parse())
    }

    /// All of a rendering, or of the decompressed bytes.
    pub(crate) fn whole(self, view: View) -> Result<Arc<CachedFile>, Error> {
        self.assets().cache.get_or_make(self.cache_key(view), || {
            let Some(rendering) = view.rendering() else {
                return Ok(CachedFile { bytes: self.data()?, misfit: None, served: 0.into() });
            };
            let document = self.cached_document()?;
            let mut bytes = buffer_pool::take();
            self.render(rendering, &document, &mut bytes)?;
            // A rendering keeps its buffer only if it makes good use of it.
            if bytes.len() < buffer_pool::WORTHWHILE.max(bytes.capacity() / 4) {
                let exact = bytes.clone();
                buffer_pool::give(std::mem::replace(&mut bytes, exact));
            }
            Ok(CachedFile { bytes, misfit: self.misfit(&document), served: 0.into() })
        })
    }

    fn cache_key(self, view: View) -> CacheKey {
        CacheKey(view.name(), self.index() as u64)
    }

    /// `len` bytes at `offset` of `view`, or as many as there are.
    pub(crate) fn read_at(self, view: View, offset: u64, len: u64) -> Result<Bytes<'a>, Error> {
        if self.is_ranged(view) {
            let size = self.stored_size();
            if view == View::Data {
                self.stored(size - 1..size)?; // An entry that is cut short has no data at all.
            }
            return self.stored(clamp(offset, len, size)).map(Bytes::Direct);
        }
        let whole = self.whole(view)?;
        let range = clamp(offset, len, whole.size());
        // The kernel keeps what it has read. So a file that was read whole leaves its room to parsed trees.
        let len = range.end - range.start;
        if whole.served.fetch_add(len, Relaxed) + len >= whole.size() {
            self.assets().cache.remove(self.cache_key(view));
        }
        Ok(Bytes::Cached(whole, range.start as usize..range.end as usize))
    }
}
