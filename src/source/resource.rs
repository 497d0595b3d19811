//! A Unity resource on disk, such as `resources.assets.resS`, as a container of one inner file. It holds the
//! pixels or the sounds of the objects in a file beside it.

use std::borrow::Cow;

use super::archive::{ArchiveFile, ArchiveKind, OpenArchive};
use super::{Container, bundle};
use crate::base::input::{Input, ReadError};
use crate::base::memory;
use crate::error::Error;
use crate::unity::links;

/// It has no header, so it is known [by its name](ArchiveKind::by_name).
pub const KIND: ArchiveKind = ArchiveKind { extensions: &[], recognises: |_head, _size| false, open };

struct Resource {
    input: Box<dyn Input>,
    name: String,
}

fn open(file: ArchiveFile<'_>) -> Result<OpenArchive, Error> {
    let name = bundle::name_on_disk(file.path);
    let entries = vec![bundle::inner_file(&file.file_names.take(&name), 0, file.input.size(), file.modified)];
    Ok(OpenArchive { container: Box::new(Resource { input: file.input, name }), entries, flaws: Vec::new() })
}

impl Container for Resource {
    fn description(&self) -> String {
        "Unity resource".into()
    }

    fn stored(&self, _slot: usize, offset: u64, len: u64) -> Result<Cow<'_, [u8]>, ReadError> {
        self.input.read(offset, len)
    }

    fn data(&self, _slot: usize) -> Result<Vec<u8>, ReadError> {
        Ok(memory::owned(self.input.read_all()?)?)
    }

    fn link_name(&self, _slot: usize) -> Option<Box<str>> {
        Some(links::link_name(&self.name))
    }
}
