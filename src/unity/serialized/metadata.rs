//! Reads the metadata of a serialized file.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;

use super::header::{Header, LARGE_FILES_VERSION};
use super::{MONO_BEHAVIOUR, Metadata, ObjectRow, SerializedFile, TypeRow, referenced_type_key};
use crate::base::input::Input;
use crate::base::text;
use crate::unity::cursor::Cursor;
use crate::unity::engine::Engine;
use crate::unity::object::TypeTree;
use crate::unity::open_error::{at_most, check_sharing, cut_short};
use crate::unity::{HEAD_SIZE, OpenError, fits, links};

/// The first version that has each field or form.
mod since {
    pub const EXTERNAL_PREFIX: u32 = 6;
    pub const ENGINE: u32 = 7;
    pub const WIDE_IDS_FLAG: u32 = 7;
    pub const PLATFORM: u32 = 8;
    pub const SCRIPTS: u32 = 11;
    pub const TREES_FLAG: u32 = 13;
    pub const TYPE_HASH: u32 = 13;
    pub const WIDE_IDS: u32 = 14;
    pub const STRIPPED_OBJECTS: u32 = 15;
    /// Before, an object gives the number of its type, which for a script is negative.
    pub const TYPE_INDEXES: u32 = 16;
    /// Before, each object has the index of its script, and says whether it is stripped.
    pub const SCRIPT_INDEX_IN_TYPE: u32 = 17;
    pub const REFERENCED_TYPES: u32 = 20;
    pub const DEPENDENCIES: u32 = 21;
    pub const TREE_SIZE: u32 = 23;
}

/// From this engine on, any type that has a script has the hash of that script too.
const ANY_SCRIPT_HASH_ENGINE: Engine = Engine([2018, 3, 0]);
/// The class of a referenced type.
const NO_CLASS: i32 = -1;

// The sizes of the fields that are skipped.
const HASH_SIZE: u64 = 16;
const DEPENDENCY_SIZE: u64 = 4;
/// A type tree that has a size starts with `mhtt` and its version.
const TREE_PREFIX_SIZE: u64 = 8;

/// A path id of 64 bits starts at a multiple of this.
const PATH_ID_ALIGNMENT: usize = 4;

/// Reads the metadata of the serialized file `input`. It may list at most `limit` types and objects together,
/// and as many other files.
pub fn read(input: &dyn Input, name: &str, is_loose: bool, limit: u64) -> Result<Metadata, OpenError> {
    let header = Header::read(&input.read_up_to(0, HEAD_SIZE)?)?;
    header.check_supported()?;
    let bytes = input.read(header.metadata.start, header.metadata.end - header.metadata.start)?;
    let mut reader = Reader::new(&header, header.enter(&bytes)?)?;

    let mut types = reader.read_types(limit)?;
    let objects = reader.read_objects(&mut types, limit)?;
    let readable = objects.iter().filter(|object| fits(object.offset, object.size.into(), input.size()));
    check_sharing("objects", readable.map(|object| object.size.into()), input.size())?;

    let mut flaws = Vec::from_iter(cut_short(header.size, input.size()));
    let untyped =
        objects.iter().filter(|object| types[object.type_index as usize].class_id.is_none()).count();
    if untyped > 0 {
        flaws.push(format!("the type of {} is not listed", text::count(untyped, "object", "objects")));
    }
    let mut file = SerializedFile {
        name: name.into(),
        byte_order: reader.cursor.order,
        engine: reader.engine,
        platform: reader.platform,
        externals: Vec::new(),
        externals_hash: 0,
        referenced_types: HashMap::default(),
        is_loose,
    };
    // Most objects can be read without these lists.
    flaws.extend(reader.read_last_lists(&mut file, limit).err().map(|error| error.to_string()));
    let link_names = Vec::from_iter(file.externals.iter().map(|link| &link.link_name));
    file.externals_hash = FixedState::default().hash_one(link_names);
    Ok(Metadata { file, types, objects, flaws })
}

struct Reader<'a> {
    cursor: Cursor<'a>,
    version: u32,
    data_offset: u64,
    engine: Engine,
    platform: u32,
    has_trees: bool,
    /// The position of each type among the rows, by the number that objects give, if they give no position.
    type_positions: HashMap<i32, u32>,
}

impl<'a> Reader<'a> {
    fn new(&Header { version, data_offset, .. }: &Header, mut cursor: Cursor<'a>) -> Result<Self, OpenError> {
        let engine = if version >= since::ENGINE { cursor.string("the engine version")? } else { b"" };
        let platform = if version >= since::PLATFORM { cursor.u32("the platform")? } else { 0 };
        // An earlier file without type trees lists no types at all.
        let has_trees = version < since::TREES_FLAG || cursor.u8("the type tree flag")? != 0;
        let (engine, type_positions) = (Engine::parse(engine), HashMap::default());
        Ok(Self { cursor, version, data_offset, engine, platform, has_trees, type_positions })
    }

    fn read_types(&mut self, limit: u64) -> Result<Vec<TypeRow>, OpenError> {
        let mut types = Vec::new();
        for position in 0..at_most(limit, "types", self.cursor.u32("the type count")?)? {
            let mut row = self.read_type()?;
            if self.has_trees && self.version >= since::DEPENDENCIES {
                let count = self.cursor.u32("a type's dependency count")?;
                self.cursor.take(DEPENDENCY_SIZE * u64::from(count), "a type's dependencies")?;
            }
            if let Some(number) = row.class_id.filter(|_| self.version < since::TYPE_INDEXES) {
                self.type_positions.entry(number).or_insert(position);
                row.class_id = Some(if number < 0 { MONO_BEHAVIOUR } else { number });
            }
            types.push(row);
        }
        Ok(types)
    }

    /// Reads a row of the types or of the referenced types, up to where the two differ.
    fn read_type(&mut self) -> Result<TypeRow, OpenError> {
        let class_id = self.cursor.i32("a type's class")?;
        let mut has_script_hash = class_id < 0;
        if self.version >= since::TYPE_INDEXES {
            self.cursor.u8("whether a type is stripped")?;
            has_script_hash = class_id == MONO_BEHAVIOUR || class_id == NO_CLASS;
        }
        if self.version >= since::SCRIPT_INDEX_IN_TYPE {
            let has_script = self.cursor.u16("a type's script")?.cast_signed() >= 0;
            // The first of these versions spans the engine that made the change.
            let is_late = self.version > since::SCRIPT_INDEX_IN_TYPE || self.engine >= ANY_SCRIPT_HASH_ENGINE;
            has_script_hash |= has_script && is_late;
        }
        let mut hash = None;
        if self.version >= since::TYPE_HASH {
            self.cursor.take(if has_script_hash { HASH_SIZE } else { 0 }, "the hash of a type's script")?;
            hash = Some(self.cursor.array("a type's hash")?).filter(|hash| *hash != [0; 16]);
        }
        let tree = if self.has_trees { self.read_tree()? } else { None };
        Ok(TypeRow { class_id: Some(class_id), hash, tree: tree.map(TypeTree::shared) })
    }

    fn read_tree(&mut self) -> Result<Option<TypeTree>, OpenError> {
        if self.version < since::TREE_SIZE {
            return TypeTree::read(&mut self.cursor, self.version);
        }
        self.cursor.take(HASH_SIZE, "the hash of a type tree")?;
        let size = self.cursor.u32("the size of a type tree")?;
        if size == 0 {
            return Ok(None);
        }
        let mut tree = self.cursor.split_off(size.into(), "a type tree")?;
        tree.take(TREE_PREFIX_SIZE, "the start of a type tree")?;
        TypeTree::read(&mut tree, self.version)
    }

    /// An object whose type is not among `types` gets a new row there, so that its bytes can still be read.
    fn read_objects(&mut self, types: &mut Vec<TypeRow>, limit: u64) -> Result<Vec<ObjectRow>, OpenError> {
        let has_wide_ids = (since::WIDE_IDS_FLAG..since::WIDE_IDS).contains(&self.version)
            && self.cursor.u32("the flag for wide path ids")? != 0;
        let listed_types = types.len() as u32;
        let count =
            at_most(limit - u64::from(listed_types), "objects", self.cursor.u32("the object count")?)?;
        let mut objects = Vec::new();
        for _ in 0..count {
            let path_id = self.read_path_id(has_wide_ids, "an object's path id")?;
            let offset = match self.version {
                LARGE_FILES_VERSION.. => self.cursor.u64("an object's offset")?,
                _ => self.cursor.u32("an object's offset")?.into(),
            };
            let size = self.cursor.u32("an object's size")?;
            let type_number = self.cursor.i32("an object's type")?;
            let (type_index, class_id) = if self.version >= since::TYPE_INDEXES {
                (type_number.cast_unsigned().min(listed_types), None)
            } else {
                let class_id = i32::from(self.cursor.u16("an object's class")?);
                (*self.type_positions.entry(type_number).or_insert(types.len() as u32), Some(class_id))
            };
            if type_index as usize == types.len() {
                types.push(TypeRow { class_id, hash: None, tree: None });
            }
            if self.version < since::SCRIPT_INDEX_IN_TYPE {
                // Before there were scripts in the metadata, this said whether the object is destroyed.
                self.cursor.u16("an object's script")?;
            }
            if (since::STRIPPED_OBJECTS..since::SCRIPT_INDEX_IN_TYPE).contains(&self.version) {
                self.cursor.u8("whether an object is stripped")?;
            }
            objects.push(ObjectRow {
                path_id,
                offset: self.data_offset.saturating_add(offset),
                size,
                type_index,
            });
        }
        Ok(objects)
    }

    fn read_path_id(&mut self, is_flagged_wide: bool, field: &'static str) -> Result<i64, OpenError> {
        if self.version >= since::WIDE_IDS {
            self.cursor.offset = self.cursor.offset.next_multiple_of(PATH_ID_ALIGNMENT);
        } else if !is_flagged_wide {
            return Ok(self.cursor.i32(field)?.into());
        }
        Ok(self.cursor.u64(field)?.cast_signed())
    }

    /// Reads what follows the objects into `file`.
    fn read_last_lists(&mut self, file: &mut SerializedFile, limit: u64) -> Result<(), OpenError> {
        if self.version >= since::SCRIPTS {
            for _ in 0..self.cursor.u32("the script count")? {
                self.cursor.u32("a script's file")?;
                self.read_path_id(false, "a script's path id")?;
            }
        }
        for _ in 0..at_most(limit, "other files", self.cursor.u32("the count of other files")?)? {
            if self.version >= since::EXTERNAL_PREFIX {
                self.cursor.string("another file's prefix")?;
            }
            let guid = self.cursor.array("another file's GUID")?;
            self.cursor.u32("another file's kind")?;
            let path = text::decode(self.cursor.string("another file's path")?);
            file.externals.push(if path.is_empty() {
                links::link_to_guid(guid)
            } else {
                links::link_to(&path, file.is_loose)
            });
        }
        if self.version < since::REFERENCED_TYPES {
            return Ok(());
        }
        for _ in 0..at_most(limit, "referenced types", self.cursor.u32("the count of referenced types")?)? {
            let tree = self.read_type()?.tree;
            if self.has_trees && self.version >= since::DEPENDENCIES {
                let mut name = || self.cursor.string("the name of a referenced type");
                let key = referenced_type_key([name()?, name()?, name()?]);
                file.referenced_types.extend(tree.map(|tree| (key, tree)));
            }
        }
        Ok(())
    }
}
