//! Builds serialized files of the versions 5 to 23.

use super::{Node, Object, pad};

/// Some of the engine's built-in strings. All others are written into the file.
const COMMON: [(&str, u32); 6] =
    [("Array", 49), ("data", 106), ("int", 222), ("m_Name", 427), ("size", 795), ("string", 840)];

const MONO_BEHAVIOUR: i32 = 114;

/// A serialized file before it is written.
#[derive(Clone)]
pub struct Serialized {
    pub version: u32,
    pub big_endian: bool,
    pub engine: &'static str,
    pub platform: u32,
    pub with_trees: bool,
    /// The hash that all of its types have.
    pub type_hash: [u8; 16],
    pub objects: Vec<Object>,
    pub externals: Vec<&'static str>,
    /// Each with its class, its namespace and its assembly.
    pub referenced_types: Vec<([&'static str; 3], Node)>,
}

/// A little-endian file. The object table is the end of its metadata, but for [`metadata_tail`].
pub fn serialized(version: u32, with_trees: bool, objects: &[Object]) -> Vec<u8> {
    Serialized { with_trees, ..Serialized::new(version, objects) }.bytes()
}

/// The bytes of no scripts, no external files, no reference types and no user information.
pub fn metadata_tail(version: u32) -> usize {
    if version >= 20 { 13 } else { 9 }
}

struct Writer {
    bytes: Vec<u8>,
    big_endian: bool,
}

impl Writer {
    /// The lowest `size` bytes of `number`.
    fn number(&mut self, size: usize, number: impl TryInto<i64>) -> &mut Self {
        let mut bytes = number.try_into().ok().unwrap().to_le_bytes()[..size].to_vec();
        if self.big_endian {
            bytes.reverse();
        }
        self.raw(&bytes)
    }

    fn raw(&mut self, bytes: &[u8]) -> &mut Self {
        self.bytes.extend_from_slice(bytes);
        self
    }

    fn string(&mut self, text: &str) -> &mut Self {
        self.raw(text.as_bytes()).raw(&[0])
    }
}

impl Node {
    /// Its size in bytes, its array flag and its other flags.
    fn numbers(&self) -> [i32; 3] {
        let size = if self.children.is_empty() { self.size } else { -1 };
        [size, (self.type_name == "Array").into(), if self.aligned { 0x4000 } else { 0 }]
    }

    fn write_nested(&self, out: &mut Writer) {
        let [size, is_array, flags] = self.numbers();
        out.string(&self.type_name).string(&self.name);
        for word in [size, 0, is_array, 1, flags, self.children.len() as i32] {
            out.number(4, word);
        }
        self.children.iter().for_each(|child| child.write_nested(out));
    }

    fn write_row(&self, level: u8, row_size: usize, rows: &mut Writer, strings: &mut Vec<u8>) {
        let mut offset = |text: &str| {
            if let Some((_, offset)) = COMMON.iter().find(|(common, _)| *common == text) {
                return offset | 1 << 31;
            }
            let text = [text.as_bytes(), &[0]].concat();
            let found = strings.windows(text.len()).position(|known| known == text);
            found.unwrap_or_else(|| {
                strings.extend(&text);
                strings.len() - text.len()
            }) as u32
        };
        let ([size, is_array, flags], index) = (self.numbers(), rows.bytes.len() / row_size);
        rows.number(2, 1).number(1, level).number(1, is_array);
        rows.number(4, offset(&self.type_name)).number(4, offset(&self.name));
        rows.number(4, size).number(4, index).number(4, flags);
        pad(&mut rows.bytes, row_size);
        self.children.iter().for_each(|child| child.write_row(level + 1, row_size, rows, strings));
    }
}

impl Serialized {
    pub fn new(version: u32, objects: impl Into<Vec<Object>>) -> Self {
        Self {
            version,
            big_endian: false,
            engine: if version >= 17 { "2020.3.40f1" } else { "5.3.4f1" },
            platform: 19,
            with_trees: true,
            type_hash: [0xAB; 16],
            objects: objects.into(),
            externals: Vec::new(),
            referenced_types: Vec::new(),
        }
    }

    fn writer(&self) -> Writer {
        Writer { bytes: Vec::new(), big_endian: self.big_endian }
    }

    fn write_tree(&self, tree: &Node, out: &mut Writer) {
        if matches!(self.version, 0..=9 | 11) {
            return tree.write_nested(out);
        }
        let (row_size, mut rows, mut strings) =
            (if self.version >= 19 { 32 } else { 24 }, self.writer(), Vec::new());
        tree.write_row(0, row_size, &mut rows, &mut strings);
        if self.version >= 23 {
            out.raw(&[0xEF; 16]).number(4, 16 + rows.bytes.len() + strings.len()).raw(b"mhtt").number(4, 23);
        }
        out.number(4, rows.bytes.len() / row_size).number(4, strings.len()).raw(&rows.bytes).raw(&strings);
    }

    /// A row of the types up to its tree. A referenced type has the class -1, and a script.
    fn type_row(&self, class_id: i32, tree: &Node) -> Writer {
        let mut out = self.writer();
        out.number(4, class_id);
        if self.version >= 16 {
            out.number(1, 0);
        }
        if self.version >= 17 {
            out.number(2, if class_id == -1 { 0 } else { -1 });
        }
        if self.version >= 13 {
            out.raw(if class_id == MONO_BEHAVIOUR || class_id < 0 { &[0xAB; 16] } else { &[] })
                .raw(&self.type_hash);
        }
        if self.with_trees {
            self.write_tree(tree, &mut out);
        }
        out
    }

    /// Writes the types, and returns the number by which each object gives its own.
    fn write_types(&self, out: &mut Writer) -> Vec<i32> {
        let (mut rows, mut numbers) = (Vec::new(), Vec::new());
        for object in &self.objects {
            let is_old_script = self.version < 16 && object.class_id == MONO_BEHAVIOUR;
            let class_id = if is_old_script { -1 - numbers.len() as i32 } else { object.class_id };
            let mut row = self.type_row(class_id, &object.tree).bytes;
            row.extend(vec![0; if self.with_trees && self.version >= 21 { 4 } else { 0 }]);
            let index = rows.iter().position(|other| *other == row).unwrap_or(rows.len());
            rows.extend((index == rows.len()).then_some(row));
            numbers.push(if self.version >= 16 { index as i32 } else { class_id });
        }
        if self.version < 13 && !self.with_trees {
            rows.clear();
        }
        out.number(4, rows.len()).raw(&rows.concat());
        numbers
    }

    /// Writes the object table, and returns the objects' bytes, which will lie at `start` from the data
    /// offset.
    fn write_objects(&self, type_numbers: Vec<i32>, start: usize, out: &mut Writer) -> Vec<u8> {
        let has_wide_ids = self.objects.iter().any(|object| i32::try_from(object.path_id).is_err());
        if (7..14).contains(&self.version) {
            out.number(4, has_wide_ids);
        }
        out.number(4, self.objects.len());
        let mut data = Vec::new();
        for (type_number, object) in type_numbers.into_iter().zip(&self.objects) {
            pad(&mut out.bytes, if self.version >= 14 { 4 } else { 1 });
            pad(&mut data, 8);
            out.number(if self.version >= 14 || has_wide_ids { 8 } else { 4 }, object.path_id);
            out.number(if self.version >= 22 { 8 } else { 4 }, start + data.len());
            out.number(4, object.data.len()).number(4, type_number);
            match self.version {
                ..15 => out.number(2, object.class_id).number(2, 0),
                15 => out.number(2, object.class_id).number(2, -1).number(1, 0),
                16 => out.number(2, -1).number(1, 0),
                _ => out,
            };
            data.extend(&object.data);
        }
        data
    }

    fn write_last_lists(&self, out: &mut Writer) {
        // Only a file with other files gets a script, so that the rest have a tail of a known size.
        if self.version >= 11 && self.externals.is_empty() {
            out.number(4, 0);
        } else if self.version >= 11 {
            out.number(4, 1).number(4, 1);
            pad(&mut out.bytes, if self.version >= 14 { 4 } else { 1 });
            out.number(if self.version >= 14 { 8 } else { 4 }, 7);
        }
        out.number(4, self.externals.len());
        for path in &self.externals {
            out.raw(if self.version >= 6 { &[0] } else { &[] }).raw(&[0xCD; 20]).string(path);
        }
        if self.version >= 20 {
            out.number(4, self.referenced_types.len());
            for ([class, namespace, assembly], tree) in &self.referenced_types {
                out.raw(&self.type_row(-1, tree).bytes).string(class).string(namespace).string(assembly);
            }
        }
        out.string("");
    }

    pub fn bytes(&self) -> Vec<u8> {
        let (version, byte_order) = (self.version, u8::from(self.big_endian));
        let header_size = match version {
            ..9 => 16,
            9..22 => 20,
            _ => 48,
        };
        let mut out = self.writer();
        out.raw(&vec![0; header_size]).raw(if version < 9 { std::slice::from_ref(&byte_order) } else { &[] });
        if version >= 7 {
            out.string(self.engine);
        }
        if version >= 8 {
            out.number(4, self.platform);
        }
        if version >= 13 {
            out.number(1, self.with_trees);
        }
        let type_numbers = self.write_types(&mut out);
        let data = self.write_objects(type_numbers, if version < 9 { header_size } else { 0 }, &mut out);
        self.write_last_lists(&mut out);

        let mut out = out.bytes;
        let metadata = (out.len() - header_size) as u32;
        let mut offset = 0;
        if version < 9 {
            out.splice(header_size..header_size, data);
        } else {
            pad(&mut out, 16);
            offset = out.len() as u32;
            out.extend(data);
        }
        let (size, order) = (out.len() as u32, u32::from(byte_order) << 24);
        let header = match version {
            ..9 => vec![metadata, size, version, offset],
            9..22 => vec![metadata, size, version, offset, order],
            _ => vec![0, 0, version, 0, order, metadata, 0, size, 0, offset],
        };
        out.splice(..4 * header.len(), header.into_iter().flat_map(u32::to_be_bytes));
        out
    }
}
