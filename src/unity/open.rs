//! Finds all files and objects in one file on disk, through archives that follow or hold each other.

use std::sync::Arc;

use super::archive::{self, Archive, Codec, File, Window};
use super::bundle::{Bundle, Object};
use super::engine::Engine;
use super::object::Type;
use super::open_error::{at_most, cut_short};
use super::serialized::{self, Header, Metadata, ObjectRow};
use super::{HEAD_SIZE, OpenError};
use crate::base::cache::Cache;
use crate::base::input::{Input, ReadError};
use crate::base::{limits, text};
use crate::name::is_named_as_resource;

/// The zeros between two bundles are skipped in steps of this size.
const PADDING_STEP: u64 = 64 << 10;

impl Bundle {
    /// Reads the directories and the object tables of an `input` that was [recognised](super::recognise).
    /// `file_name` names a loose serialized file.
    pub fn open(input: Arc<dyn Input>, file_name: &str, cache: &Arc<Cache>) -> Result<Self, OpenError> {
        let mut opener = Opener {
            bundle: Self::default(),
            cache,
            max_rows: limits::objects(input.size()),
            max_nested_size: limits::unpacked(input.size()),
            nested_size: 0,
            other_rows: 0,
            archive_count: 0,
        };
        let head = read_head(&*input)?;
        if archive::recognise(&head) || archive::is_named_as_compressed(file_name) {
            opener.bundle.description = opener.add_archives(input, &Place::default())?;
        } else {
            opener.bundle.description = format!("Unity serialized file {}", Header::read(&head)?.version);
            let (name, bytes) = (file_name.into(), Window::from_offset(input, 0));
            opener.push(File {
                name,
                bytes,
                codec: Codec::None,
                cut_off_after: None,
                is_marked_serialized: true,
                archive: None,
            });
            opener.add_objects(&Place::default().inside(file_name), Engine::default(), true)?;
        }
        let mut bundle = opener.bundle;
        let has_resource = bundle.files.iter().any(|file| is_named_as_resource(&file.name));
        if bundle.objects.is_empty() && bundle.flaws.is_empty() && !has_resource {
            bundle.flaws.push("it holds no objects".into());
        }
        Ok(bundle)
    }
}

/// The first bytes of `input`, as many as it takes to recognise it.
fn read_head(input: &dyn Input) -> Result<Vec<u8>, ReadError> {
    input.read_head(HEAD_SIZE, archive::compressed_head_size)
}

/// Where something lies in the file on disk.
#[derive(Clone, Default)]
struct Place {
    /// What a message about it starts with.
    prefix: String,
    /// How many archives lie around it.
    depth: usize,
    /// The compression of the innermost of them that has any.
    codec: Codec,
}

impl Place {
    fn inside(&self, name: &str) -> Self {
        Self { prefix: format!("{}{name}: ", self.prefix), ..*self }
    }

    fn message(&self, what: impl std::fmt::Display) -> String {
        format!("{}{what}", self.prefix)
    }
}

struct Opener<'a> {
    bundle: Bundle,
    cache: &'a Arc<Cache>,
    /// The most rows that all tables may have together.
    max_rows: u64,
    /// How many blocks and externals there are so far.
    other_rows: usize,
    archive_count: u32,
    /// The most bytes that the files of archives inside others may have together.
    max_nested_size: u64,
    nested_size: u64,
}

impl Opener<'_> {
    /// Adds the archive that `input` starts with, and gives its description. Some games join several bundles
    /// into one file, so this goes on with those that follow.
    fn add_archives(&mut self, input: Arc<dyn Input>, place: &Place) -> Result<String, OpenError> {
        let (description, mut end) = self.add_archive(input.clone(), place)?;
        while let Some(start) = first_nonzero_byte(&*input, end)? {
            let head = input.read_up_to(start, HEAD_SIZE)?;
            if archive::is_cut_signature(&head) {
                let flaw = format!("it ends inside the signature at offset {start:#x}; was it cut short?");
                self.bundle.flaws.push(place.message(flaw));
                break;
            }
            if archive::bundle_signature(&head).is_none() {
                let bytes = text::count(input.size() - start, "byte is", "bytes are");
                let warning =
                    format!("{bytes} not read, from offset {start:#x} behind the end of the archive");
                self.bundle.warnings.push(place.message(warning));
                break;
            }
            let place = place.inside(&format!("the bundle at offset {start:#x}"));
            match self.add_archive(Arc::new(Window::from_offset(input.clone(), start)), &place) {
                Ok((_, size)) => end = start.saturating_add(size),
                Err(error) => {
                    self.bundle.flaws.push(place.message(error));
                    break;
                }
            }
        }
        Ok(description)
    }

    /// Adds one archive, and gives its description and its size.
    fn add_archive(&mut self, input: Arc<dyn Input>, place: &Place) -> Result<(String, u64), OpenError> {
        if place.depth >= limits::NESTING {
            return Err(OpenError::TooDeep);
        }
        let size = input.size();
        let Archive { description, engine, files, block_count, stated_size, end } =
            Archive::read(input, self.cache)?;
        at_most(self.rows_left(), "files and blocks", (files.len() + block_count) as u32)?;
        let archive = Some(self.archive_count);
        self.other_rows += block_count;
        self.archive_count += 1;
        if place.depth > 0 {
            let sizes = files.iter().map(|file| file.bytes.size());
            self.nested_size = sizes.fold(self.nested_size, u64::saturating_add);
            if self.nested_size > self.max_nested_size {
                return Err(OpenError::TooLarge(self.max_nested_size));
            }
        }
        self.bundle.flaws.extend(cut_short(stated_size, size).map(|flaw| place.message(flaw)));
        for file in files {
            let codec = if file.codec == Codec::None { place.codec } else { file.codec };
            let place = Place { depth: place.depth + 1, codec, ..place.inside(&file.name) };
            if let Err(error) = self.add_file(File { codec, archive, ..file }, &place, engine) {
                self.bundle.flaws.push(place.message(error));
            }
        }
        Ok((description, end))
    }

    /// Adds a file of an archive that this `engine` has built, and what that file holds.
    fn add_file(&mut self, file: File, place: &Place, engine: Engine) -> Result<(), OpenError> {
        let (bytes, is_marked) = (file.bytes.clone(), file.is_marked_serialized);
        // Looking into a resource would decompress a block for nothing.
        let is_resource = !is_marked && is_named_as_resource(&file.name);
        self.push(file);
        if is_resource {
            return Ok(());
        }
        let head = read_head(&bytes)?;
        if archive::recognise(&head) {
            self.add_archives(Arc::new(bytes), place).map(drop)
        } else if is_marked || serialized::is_plausible(&head, bytes.size()) {
            self.add_objects(place, engine, false)
        } else {
            Ok(())
        }
    }

    fn push(&mut self, file: File) {
        self.bundle.files.push(file);
        self.bundle.serialized.push(None);
    }

    /// Adds all objects of the last file, which is a serialized one, or none of them.
    fn add_objects(
        &mut self,
        place: &Place,
        archive_engine: Engine,
        is_loose: bool,
    ) -> Result<(), OpenError> {
        let (rows_left, bundle) = (self.rows_left(), &mut self.bundle);
        let position = bundle.files.len() - 1;
        let File { name, bytes: input, .. } = &bundle.files[position];
        let Metadata { mut file, types, objects, flaws } =
            serialized::read(input, name, is_loose, rows_left)?;
        if !file.engine.is_known() {
            file.engine = archive_engine;
        }
        bundle.flaws.extend(flaws.into_iter().map(|flaw| place.message(flaw)));

        let first_type = bundle.types.len();
        bundle.types.extend(Type::describe_all(types, &objects, &file, input));
        bundle.objects.extend(objects.into_iter().map(|ObjectRow { path_id, offset, size, type_index }| {
            let type_index = first_type + type_index as usize;
            Object { file: position, path_id, size: size.into(), offset, type_index }
        }));
        self.other_rows += file.externals.len() + file.referenced_types.len();
        bundle.serialized[position] = Some(file.into());
        Ok(())
    }

    fn rows_left(&self) -> u64 {
        let Bundle { files, types, objects, .. } = &self.bundle;
        self.max_rows.saturating_sub((files.len() + types.len() + objects.len() + self.other_rows) as u64)
    }
}

/// Where the first byte that is not zero lies, from `offset` on.
fn first_nonzero_byte(input: &dyn Input, mut offset: u64) -> Result<Option<u64>, ReadError> {
    // Mostly no zeros follow at all, so the first step is short.
    let mut step = HEAD_SIZE;
    while offset < input.size() {
        if let Some(position) = input.read_up_to(offset, step)?.iter().position(|&byte| byte != 0) {
            return Ok(Some(offset + position as u64));
        }
        (offset, step) = (offset + step, PADDING_STEP);
    }
    Ok(None)
}
