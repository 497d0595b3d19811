//! Builds Unity bundles and serialized files. It shares no code with the reader.
#![allow(dead_code)] // Each user needs a part.

use std::io::Write;

use lzma_rust2::{LzmaOptions, LzmaWriter};

pub const STORED: u16 = 0;
pub const LZMA: u16 = 1;
pub const LZ4: u16 = 2;
pub const LZ4HC: u16 = 3;

pub const INFO_AT_END: u32 = 0x80;
pub const PADDED: u32 = 0x200;

/// The files of every sample bundle.
pub const CAB: &str = "CAB-sample";
pub const RESOURCE: &str = "CAB-sample.resS";

/// Some of the engine's built-in strings. All others are written into the file.
const COMMON: [(&str, u32); 6] =
    [("Array", 49), ("data", 106), ("int", 222), ("m_Name", 427), ("size", 795), ("string", 840)];

/// A node of a type tree.
#[derive(Clone)]
pub struct Node {
    pub type_name: String,
    pub name: String,
    pub aligned: bool,
    pub children: Vec<Node>,
}

pub fn node(type_name: &str, name: &str, children: impl Into<Vec<Node>>) -> Node {
    Node { type_name: type_name.into(), name: name.into(), aligned: false, children: children.into() }
}

pub fn leaf(type_name: &str, name: &str) -> Node {
    node(type_name, name, [])
}

/// A `vector`, `map` or `string` of `element`.
pub fn array(type_name: &str, name: &str, element: Node) -> Node {
    node(type_name, name, [node("Array", "Array", [leaf("int", "size"), element]).aligned()])
}

pub fn string(name: &str) -> Node {
    array("string", name, leaf("char", "data"))
}

impl Node {
    pub fn aligned(self) -> Self {
        Self { aligned: true, ..self }
    }

    fn write(&self, level: u8, version: u32, nodes: &mut Vec<Vec<u8>>, strings: &mut Vec<u8>) {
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
        let size = if self.children.is_empty() && self.type_name != "Empty" { 4 } else { u32::MAX };
        let flags = if self.aligned { 0x4000 } else { 0 };
        let words = [offset(&self.type_name), offset(&self.name), size, nodes.len() as u32, flags];
        let mut bytes = vec![1, 0, level, u8::from(self.type_name == "Array")];
        bytes.extend(words.into_iter().flat_map(u32::to_le_bytes));
        bytes.resize(if version >= 19 { 32 } else { 24 }, 0);
        nodes.push(bytes);
        self.children.iter().for_each(|child| child.write(level + 1, version, nodes, strings));
    }
}

/// An object. Those of one class and tree share a type.
#[derive(Clone)]
pub struct Object {
    pub path_id: i64,
    pub class_id: i32,
    pub tree: Node,
    pub data: Vec<u8>,
}

/// A `MonoBehaviour` with these fields and bytes.
pub fn behaviour(fields: impl Into<Vec<Node>>, data: &[u8]) -> Object {
    Object { path_id: 1, class_id: 114, tree: node("MonoBehaviour", "Base", fields), data: data.into() }
}

/// A count, the bytes and their padding.
pub fn counted(bytes: &[u8]) -> Vec<u8> {
    let mut out = [&(bytes.len() as u32).to_le_bytes(), bytes].concat();
    pad(&mut out, 4);
    out
}

fn pad(bytes: &mut Vec<u8>, to: usize) {
    bytes.resize(bytes.len().next_multiple_of(to), 0);
}

/// The objects of every sample: one named by its first field, one by a later field, and one not at all.
pub fn objects() -> Vec<Object> {
    let texture = Object {
        path_id: -5,
        class_id: 28,
        tree: node(
            "Texture2D",
            "Base",
            [
                string("m_Name"),
                node("TypelessData", "image data", [leaf("int", "size"), leaf("UInt8", "data")]).aligned(),
                array("vector", "m_Mask", leaf("UInt8", "data")),
            ],
        ),
        data: [counted(b"stone"), counted(&[0xDE, 0xAD, 0xBE]), counted(&[7])].concat(),
    };
    let script = behaviour(
        [
            leaf("bool", "m_Enabled").aligned(),
            string("m_Name"),
            array("map", "prices", node("pair", "data", [string("first"), leaf("SInt64", "second")])),
            array("vector", "steps", leaf("SInt16", "data")),
        ],
        &[
            &[1, 0, 0, 0][..],
            &counted(b"shop"),
            &[1, 0, 0, 0],
            &counted(b"axe"),
            &i64::MIN.to_le_bytes(),
            &[3, 0, 0, 0, 1, 0, 0xFE, 0xFF, 3, 0, 0, 0],
        ]
        .concat(),
    );
    let transform = Object {
        path_id: i64::MAX,
        class_id: 4,
        tree: node(
            "Transform",
            "Base",
            [node("Vector2f", "m_Position", [leaf("float", "x"), leaf("float", "y")])],
        ),
        data: [1.5_f32.to_le_bytes(), (-0.1_f32).to_le_bytes()].concat(),
    };
    vec![texture, script, transform]
}

fn type_record(version: u32, with_tree: bool, object: &Object) -> Vec<u8> {
    let mut out = object.class_id.to_le_bytes().to_vec();
    out.extend([0, 0xFF, 0xFF]);
    out.extend(vec![0xAB; if object.class_id == 114 { 32 } else { 16 }]);
    if with_tree {
        let (mut nodes, mut strings) = (Vec::new(), Vec::new());
        object.tree.write(0, version, &mut nodes, &mut strings);
        out.extend([nodes.len() as u32, strings.len() as u32].into_iter().flat_map(u32::to_le_bytes));
        out.extend(nodes.concat());
        out.extend(strings);
        out.extend(vec![0; if version >= 21 { 4 } else { 0 }]);
    }
    out
}

/// A serialized file. The object table is the end of its metadata, but for [`metadata_tail`].
pub fn serialized(version: u32, with_trees: bool, objects: &[Object]) -> Vec<u8> {
    let header_len = if version >= 22 { 48 } else { 20 };
    let mut out = vec![0; header_len];
    out.extend(b"2020.3.40f1\0\x13\0\0\0");
    out.push(with_trees.into());
    let (mut types, mut type_indexes) = (Vec::new(), Vec::new());
    for object in objects {
        let own = type_record(version, with_trees, object);
        let index = types.iter().position(|other| *other == own).unwrap_or(types.len());
        types.extend((index == types.len()).then_some(own));
        type_indexes.push(index as u32);
    }
    out.extend((types.len() as u32).to_le_bytes());
    out.extend(types.concat());
    out.extend((objects.len() as u32).to_le_bytes());
    let mut data = Vec::new();
    for (index, object) in type_indexes.into_iter().zip(objects) {
        pad(&mut out, 4);
        pad(&mut data, 8);
        out.extend(object.path_id.to_le_bytes());
        out.extend(&(data.len() as u64).to_le_bytes()[..if version >= 22 { 8 } else { 4 }]);
        out.extend([object.data.len() as u32, index].into_iter().flat_map(u32::to_le_bytes));
        data.extend(&object.data);
    }
    out.extend(vec![0; metadata_tail(version)]);
    let metadata = (out.len() - header_len) as u32;
    pad(&mut out, 16);

    let (offset, size) = (out.len() as u32, (out.len() + data.len()) as u32);
    let header = match version {
        22.. => vec![0, 0, version, 0, 0, metadata, 0, size, 0, offset],
        _ => vec![metadata, size, version, offset],
    };
    out.splice(..4 * header.len(), header.into_iter().flat_map(u32::to_be_bytes));
    [out, data].concat()
}

/// The bytes of no scripts, no external files, no reference types and no user information.
pub fn metadata_tail(version: u32) -> usize {
    if version >= 20 { 13 } else { 9 }
}

pub fn compress(codec: u16, bytes: &[u8]) -> Vec<u8> {
    match codec {
        LZ4 | LZ4HC => lz4_flex::block::compress(bytes),
        LZMA => {
            let options = LzmaOptions { dict_size: 1 << 16, ..LzmaOptions::with_preset(0) };
            let properties = [&[options.get_props()][..], &options.dict_size.to_le_bytes()].concat();
            // With an end marker, because some readers decode past the stated size without one.
            let mut writer = LzmaWriter::new_no_header(properties, &options, true).unwrap();
            writer.write_all(bytes).unwrap();
            writer.finish().unwrap()
        }
        _ => bytes.into(),
    }
}

pub struct Block {
    pub size: u32,
    pub codec: u16,
    pub stored: Vec<u8>,
}

#[derive(Clone)]
pub struct File {
    pub name: String,
    pub offset: u64,
    pub size: u64,
    pub flags: u32,
}

/// A bundle before it is written, so that a test can bend any part of it.
pub struct Bundle {
    pub version: u32,
    pub engine: &'static str,
    /// The low bits are the codec of the block info.
    pub flags: u32,
    pub blocks: Vec<Block>,
    pub files: Vec<File>,
}

impl Bundle {
    /// `files`, cut into blocks of `block_size` bytes.
    pub fn new(version: u32, codec: u16, block_size: usize, files: &[(&str, &[u8])]) -> Self {
        let (mut stream, mut directory) = (Vec::new(), Vec::new());
        for &(name, bytes) in files {
            let flags = if name.ends_with(".resS") { 0 } else { 4 };
            directory.push(File {
                name: name.into(),
                offset: stream.len() as u64,
                size: bytes.len() as u64,
                flags,
            });
            stream.extend_from_slice(bytes);
        }
        let block = |bytes: &[u8]| Block { size: bytes.len() as u32, codec, stored: compress(codec, bytes) };
        let (engine, padded) = match version {
            6 => ("2018.4.4f1", 0),
            7 => ("2020.2.2f1", 0),
            _ => ("2022.3.18f1", PADDED),
        };
        let (flags, blocks) =
            (0x40 | padded | u32::from(codec), stream.chunks(block_size).map(block).collect());
        Self { version, engine, flags, blocks, files: directory }
    }

    /// The sample [`objects`] and a [`resource`] of 300 bytes, in blocks of 512.
    pub fn sample(version: u32, codec: u16, serialized_version: u32) -> Self {
        let cab = serialized(serialized_version, true, &objects());
        Self::new(version, codec, 512, &[(CAB, &cab), (RESOURCE, &resource(300))])
    }

    pub fn bytes(&self) -> Vec<u8> {
        let mut info = vec![0; 16];
        info.extend((self.blocks.len() as u32).to_be_bytes());
        for block in &self.blocks {
            info.extend([block.size, block.stored.len() as u32].into_iter().flat_map(u32::to_be_bytes));
            info.extend(block.codec.to_be_bytes());
        }
        info.extend((self.files.len() as u32).to_be_bytes());
        for file in &self.files {
            info.extend([file.offset, file.size].into_iter().flat_map(u64::to_be_bytes));
            info.extend(file.flags.to_be_bytes());
            info.extend(file.name.bytes().chain([0]));
        }
        let stored_info = compress(self.flags as u16 & 0x3F, &info);

        let mut out =
            [b"UnityFS\0", &self.version.to_be_bytes()[..], b"5.x.x\0", self.engine.as_bytes(), b"\0"]
                .concat();
        let size_at = out.len();
        let words = [0, 0, stored_info.len() as u32, info.len() as u32, self.flags];
        out.extend(words.into_iter().flat_map(u32::to_be_bytes));
        pad(&mut out, if self.version >= 7 { 16 } else { 1 });
        let (before, after) =
            stored_info.split_at(if self.flags & INFO_AT_END == 0 { stored_info.len() } else { 0 });
        out.extend(before);
        pad(&mut out, if self.flags & PADDED == 0 { 1 } else { 16 });
        self.blocks.iter().for_each(|block| out.extend_from_slice(&block.stored));
        out.extend(after);
        let size = out.len() as u64;
        out[size_at..][..8].copy_from_slice(&size.to_be_bytes());
        out
    }
}

/// `len` bytes that LZ4 shrinks to about half, and in which no stretch repeats.
pub fn resource(len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    let mut state = 0x9E37_79B9_7F4A_7C15_u64;
    for chunk in bytes.chunks_mut(16) {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
        chunk.iter_mut().zip(state.to_le_bytes()).for_each(|(byte, random)| *byte = random);
    }
    bytes
}

/// The sample objects and `resource`, in LZ4 blocks of 128 KiB, as Unity writes them.
pub fn with_resource(resource: &[u8]) -> Vec<u8> {
    Bundle::new(8, LZ4, 128 << 10, &[(CAB, &serialized(22, true, &objects())), (RESOURCE, resource)]).bytes()
}

/// Small sound files of every form, by file name. Each holds [`objects`].
pub fn samples() -> Vec<(String, Vec<u8>)> {
    let mut samples = Vec::new();
    for (version, codec, name, serialized, place) in [
        (6, STORED, "none", 17, 0),
        (6, LZ4HC, "lz4hc", 18, INFO_AT_END),
        (6, LZMA, "lzma", 17, 0),
        (7, LZ4, "lz4", 19, 0),
        (7, LZMA, "lzma", 20, INFO_AT_END),
        (8, LZ4HC, "lz4hc", 21, 0),
        (8, STORED, "none", 22, INFO_AT_END),
    ] {
        let mut bundle = Bundle::sample(version, codec, serialized);
        bundle.flags |= place;
        samples.push((format!("fs{version}-{name}-v{serialized}.bundle"), bundle.bytes()));
    }
    let bare = serialized(22, false, &objects());
    let bare = Bundle::new(8, LZ4, 512, &[(CAB, &bare), (RESOURCE, &resource(300))]);
    samples.push(("fs8-lz4-no-trees.bundle".into(), bare.bytes()));
    samples.extend(
        [17, 22].map(|version| (format!("loose-v{version}.assets"), serialized(version, true, &objects()))),
    );
    samples
}

/// Small files that claim far more than they hold, by file name. None can be read without an error.
pub fn past_limits() -> Vec<(String, Vec<u8>)> {
    let bent = |codec, bend: &dyn Fn(&mut Bundle)| {
        let mut bundle = Bundle::new(6, codec, 1 << 20, &[(CAB, &serialized(22, true, &objects()))]);
        bend(&mut bundle);
        bundle.bytes()
    };
    let claim =
        |bundle: &mut Bundle, size: u32| (bundle.blocks[0].size, bundle.files[0].size) = (size, size.into());
    let patched = |mut bytes: Vec<u8>, at: usize, word: [u8; 4]| {
        bytes[at..][..4].copy_from_slice(&word);
        bytes
    };
    let holding = |fields: Vec<Node>, data: &[u8]| {
        Bundle::new(8, LZ4, 1 << 20, &[(CAB, &serialized(22, true, &[behaviour(fields, data)]))]).bytes()
    };
    let (most, loose) = (i32::MAX.to_le_bytes(), serialized(17, true, &objects()));
    let empty = leaf("Empty", "data");
    let wide = node("Wide", "data", vec![empty.clone(); 500]);
    let deep = (0..250).fold(leaf("int", "x"), |inner, _| node("Deep", "x", [inner]));

    let past_limits = [
        ("lz4-block-size", bent(LZ4, &|bundle| claim(bundle, 1 << 30))),
        ("stored-block-size", bent(STORED, &|bundle| claim(bundle, 1 << 30))),
        (
            "lzma-block-size",
            bent(LZMA, &|bundle| {
                bundle.blocks[0].stored = compress(LZMA, &resource(16 << 10));
                bundle.blocks[0].stored[1..5].copy_from_slice(&most);
                claim(bundle, 60 << 20);
            }),
        ),
        ("lzma-tables", bent(LZMA, &|bundle| bundle.blocks[0].stored[0] = 224)),
        ("block-info-size", patched(bent(LZMA, &|_| ()), 41, (1_u32 << 29).to_be_bytes())),
        ("block-count", patched(bent(STORED, &|_| ()), 65, i32::MAX.to_be_bytes())),
        (
            "shared-files",
            bent(LZ4, &|bundle| {
                bundle.blocks[0] = Block { size: 1 << 16, codec: LZ4, stored: compress(LZ4, &[0; 1 << 16]) };
                bundle.files = vec![File { name: RESOURCE.into(), offset: 0, size: 1 << 16, flags: 0 }; 200];
            }),
        ),
        ("type-count", patched(loose.clone(), 37, most)),
        ("node-count", patched(loose.clone(), 64, most)),
        ("string-size", patched(loose, 68, most)),
        ("shared-strings", holding(vec![leaf("Empty", &"n".repeat(20_000)); 2000], &[0; 4])),
        ("byte-count", holding(vec![string("m_Name")], &most)),
        ("empty-structs", holding(vec![array("vector", "list", empty)], &most)),
        ("wide-empty-structs", holding(vec![array("vector", "list", wide)], &most)),
        ("deep-nesting", holding(vec![deep], &[0; 4])),
    ];
    past_limits.map(|(name, bytes)| (format!("{name}.bundle"), bytes)).into()
}
