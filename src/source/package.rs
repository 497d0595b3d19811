//! A DBPF package as a container. The slot of an entry is the position of its record in the index.

use std::borrow::Cow;

use super::archive::{ArchiveFile, ArchiveKind, OpenArchive};
use super::{Compression, Container, SourceEntry};
use crate::base::input::ReadError;
use crate::dbpf::{self, Package};
use crate::error::{Error, ErrorKind};
use crate::name::Address;

pub const KIND: ArchiveKind =
    ArchiveKind { extensions: &["package"], recognises: |head, _size| dbpf::is_package(head), open };

fn open(file: ArchiveFile<'_>) -> Result<OpenArchive, Error> {
    let package = Package::open(file.input).map_err(|error| {
        let offset = error.offset();
        Error::caused_by(ErrorKind::Source, error).at_offset(offset)
    })?;
    let mut entries = Vec::with_capacity(package.records.len());
    for (slot, record) in package.records.iter().enumerate() {
        let mut source_entry =
            SourceEntry::new(Address::Key(record.key), slot, record.size.into(), file.modified);
        source_entry.entry.stored_size = record.stored_size.into();
        source_entry.is_deleted = record.compression == dbpf::Compression::Deleted;
        entries.push(source_entry);
    }
    let flaws = package.flaws.iter().map(|flaw| Error::caused_by(ErrorKind::Source, flaw.clone())).collect();
    Ok(OpenArchive { container: Box::new(package), entries, flaws })
}

impl From<dbpf::Compression> for Compression {
    fn from(compression: dbpf::Compression) -> Self {
        if compression == dbpf::Compression::None { Self::None } else { Self::Named(compression.name()) }
    }
}

impl Container for Package {
    fn description(&self) -> String {
        self.header.to_string()
    }

    fn stored(&self, slot: usize, offset: u64, len: u64) -> Result<Cow<'_, [u8]>, ReadError> {
        self.input().read(self.records[slot].offset.saturating_add(offset), len)
    }

    fn cut_off_after(&self, slot: usize) -> Option<u64> {
        let record = &self.records[slot];
        let left_in_file = self.input().size().saturating_sub(record.offset);
        (left_in_file < record.stored_size.into()).then_some(left_in_file)
    }

    fn data(&self, slot: usize) -> Result<Vec<u8>, ReadError> {
        Package::data(self, &self.records[slot])
    }

    fn compression(&self, slot: usize) -> Compression {
        Package::compression(self, &self.records[slot]).into()
    }

    fn as_package(&self) -> Option<&Package> {
        Some(self)
    }
}
