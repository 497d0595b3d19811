//! A Unity bundle as a container. Its objects take the first slots, and its own files take the rest.
//!
//! The tree shows an object as `Class/file/name.PATHID`, and each of the bundle's files under its own name.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashMap;

use super::archive::{ArchiveFile, ArchiveKind, OpenArchive, UNITY_EXTENSIONS};
use super::{Compression, Container, SourceEntry, SourceName};
use crate::base::input::{ReadError, buffer_len};
use crate::base::text;
use crate::decode::{Decoder, UnityDecoder};
use crate::error::{Error, ErrorKind};
use crate::name::{Address, AssetName, hash};
use crate::unity::{self, Bundle, Codec};

pub const KIND: ArchiveKind =
    ArchiveKind { extensions: UNITY_EXTENSIONS, recognises: unity::recognise, open };

fn open(file: ArchiveFile<'_>) -> Result<OpenArchive, Error> {
    let name_on_disk = text::decode(file.path.file_name().unwrap_or_default().as_encoded_bytes());
    let bundle = Bundle::open(file.input, &name_on_disk, file.cache.clone()).map_err(|error| {
        let offset = error.offset();
        Error::caused_by(ErrorKind::Source, error).at_offset(offset)
    })?;
    let file_names: Vec<_> = bundle.files.iter().map(|own| file.file_names.take(&own.name)).collect();
    let mut flaws = bundle.flaws.iter().map(|flaw| Error::new(ErrorKind::Source, flaw)).collect();
    let entries = list(&bundle, &file_names, file.modified, &mut flaws);
    Ok(OpenArchive { container: Box::new(bundle), entries, flaws })
}

/// `file_names` holds the name under which the tree shows each of the bundle's files.
fn list(bundle: &Bundle, file_names: &[Arc<str>], modified: i64, flaws: &mut Vec<Error>) -> Vec<SourceEntry> {
    let mut name_error = None;
    let mut entries = Vec::with_capacity(bundle.objects.len() + bundle.files.len());
    // All objects of a class share one copy of its name.
    let mut classes: HashMap<Cow<'_, str>, Arc<str>> = HashMap::default();
    for object in &bundle.objects {
        let class = classes.entry(bundle.class(object)).or_insert_with_key(|class| class.as_ref().into());
        let file = &file_names[object.file];
        let address = Address::Object {
            file: file.clone(),
            type_id: hash::name(class.as_bytes()),
            object_id: object.path_id,
        };
        let own_name = bundle.name(object).unwrap_or_else(|error| {
            name_error = Some(error);
            None
        });
        // Many objects share a name, or have none. So the path id stands where an asset has its type.
        let (stem, extension) = match own_name {
            Some(name) => (name, object.path_id.to_string()),
            None => (object.path_id.to_string(), String::new()),
        };
        let name =
            SourceName::WholePath { type_and_group: Some([class.clone(), file.clone()]), stem, extension };
        entries.push(SourceEntry::new(address, entries.len(), object.size, modified).with_name(name));
    }
    if let Some(error) = name_error {
        flaws.push(Error::new(
            ErrorKind::Io,
            format_args!("some objects are shown without their names: {error}"),
        ));
    }
    for (file, file_name) in bundle.files.iter().zip(file_names) {
        let AssetName { stem, extension } = AssetName::parse_inner_file(file_name);
        let name =
            SourceName::WholePath { type_and_group: None, stem: stem.0.into(), extension: extension.into() };
        let address = Address::InnerFile(file_name.clone());
        entries.push(SourceEntry::new(address, entries.len(), file.size, modified).with_name(name));
    }
    entries
}

impl Container for Bundle {
    fn description(&self) -> String {
        Bundle::description(self)
    }

    fn stored(&self, slot: usize, offset: u64, len: u64) -> Result<Cow<'_, [u8]>, ReadError> {
        match self.objects.get(slot) {
            Some(object) => self.read_object(object, offset, len),
            None => self.read_file(slot - self.objects.len(), offset, buffer_len(len)?).map(Cow::from),
        }
    }

    fn cut_off_after(&self, slot: usize) -> Option<u64> {
        self.file_cut_off_after(slot.checked_sub(self.objects.len())?)
    }

    fn data(&self, slot: usize) -> Result<Vec<u8>, ReadError> {
        if let Some(object) = self.objects.get(slot) {
            return Bundle::data(self, object);
        }
        let file = slot - self.objects.len();
        self.read_file(file, 0, buffer_len(self.files[file].size)?)
    }

    /// A bundle is compressed as a whole, so all of its entries show the same method.
    fn compression(&self, _slot: usize) -> Compression {
        match self.codec() {
            Codec::None => Compression::None,
            codec => Compression::Named(codec.name()),
        }
    }

    fn decoder(&self, slot: usize) -> Option<Box<dyn Decoder + '_>> {
        Some(Box::new(UnityDecoder(self.type_tree(self.objects.get(slot)?)?)))
    }
}
