//! An example of a kind of archive. After the line `LINES`, each line is an entry: `Name.Type=bytes`.

use std::borrow::Cow;

use super::archive::{ArchiveFile, ArchiveKind, OpenArchive};
use super::{Container, SourceEntry, SourceName};
use crate::base::input::ReadError;
use crate::base::text;
use crate::error::{Error, ErrorKind};
use crate::name::{Address, AssetName, Key};

pub const KIND: ArchiveKind = ArchiveKind { extensions: &["lines"], recognises: |head, _size| head.starts_with(b"LINES\n"), open };

fn open(file: ArchiveFile<'_>) -> Result<OpenArchive, Error> {
    let bytes = file.input.read(0, file.input.size()).map_err(Error::from_read_error)?;
    let (mut bodies, mut entries, mut flaws) = (Vec::new(), Vec::new(), Vec::new());
    for line in text::decode(&bytes).lines().skip(1) {
        let Some((name, body)) = line.split_once('=') else {
            flaws.push(Error::new(ErrorKind::Source, format_args!("the line {line:?} has no `=`")));
            continue;
        };
        let AssetName { stem, extension } = AssetName::parse(name);
        let key = Key { type_id: file.types.id_of_file(extension), group: 0, instance: stem.instance() };
        let name = SourceName::Loose { group: None, stem: stem.0.into(), extension: extension.into() };
        let entry = SourceEntry::new(Address::Key(key), bodies.len(), body.len() as u64, file.modified);
        entries.push(entry.with_name(name));
        bodies.push(body.into());
    }
    Ok(OpenArchive { container: Box::new(Lines(bodies)), entries, flaws })
}

/// The slot of an entry is the position of its bytes.
struct Lines(Vec<Vec<u8>>);

impl Container for Lines {
    fn description(&self) -> String {
        "lines".into()
    }

    fn stored(&self, slot: usize, offset: u64, len: u64) -> Result<Cow<'_, [u8]>, ReadError> {
        Ok(self.0[slot][offset as usize..][..len as usize].into())
    }

    fn data(&self, slot: usize) -> Result<Vec<u8>, ReadError> {
        Ok(self.0[slot].clone())
    }
}
