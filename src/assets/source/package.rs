//! A DBPF package as a container.

use std::borrow::Cow;

use super::{Container, Content, Entry, Listed};
use crate::base::input::ReadError;
use crate::dbpf::{Compression, Package, Record};

pub fn list(package: &Package, modified: i64) -> Vec<Listed> {
    let listed = |(slot, record): (usize, &Record)| Listed {
        entry: Entry {
            stored_size: record.stored_size.into(),
            compression: record.compression.name(),
            ..Entry::plain(record.key, slot, record.size.into(), Content::Bytes, modified)
        },
        layer: 0,
        deleted: record.compression == Compression::Deleted,
        given: None,
    };
    package.records.iter().enumerate().map(listed).collect()
}

impl Container for Package {
    fn description(&self) -> String {
        self.header.to_string()
    }

    fn stored(&self, slot: usize, offset: u64, len: u64) -> Result<Cow<'_, [u8]>, ReadError> {
        self.input().read(self.records[slot].offset.saturating_add(offset), len)
    }

    fn data(&self, slot: usize) -> Result<Vec<u8>, ReadError> {
        self.data(&self.records[slot])
    }

    fn package(&self) -> Option<&Package> {
        Some(self)
    }
}
