//! Builds Unity bundles and serialized files. It shares no code with the reader.
#![allow(dead_code)] // Each user needs a part.

mod archives;
pub mod classes;
mod serialized;

pub use self::archives::*;
pub use self::serialized::*;

/// The files of every sample bundle.
pub const CAB: &str = "CAB-sample";
pub const RESOURCE: &str = "CAB-sample.resS";

/// A node of a type tree.
#[derive(Clone)]
pub struct Node {
    pub type_name: String,
    pub name: String,
    pub aligned: bool,
    /// The size in bytes that it states, if it has no children.
    pub size: i32,
    pub children: Vec<Node>,
}

pub fn node(type_name: &str, name: &str, children: impl Into<Vec<Node>>) -> Node {
    let size = if type_name == "Empty" { -1 } else { 4 };
    Node { type_name: type_name.into(), name: name.into(), aligned: false, size, children: children.into() }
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

    pub fn sized(self, size: i32) -> Self {
        Self { size, ..self }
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

/// Small sound files of the forms that [`samples`] lacks, by file name. Each holds [`classes::greeting`].
pub fn other_forms() -> Vec<(String, Vec<u8>)> {
    let file = |version, big_endian| {
        Serialized { big_endian, ..Serialized::new(version, [classes::greeting(big_endian)]) }.bytes()
    };
    let mut forms = Vec::new();
    for version in 5..=23 {
        forms.push((format!("v{version}.assets"), file(version, false)));
    }
    for version in [5, 9, 15, 22] {
        forms.push((format!("v{version}-big-endian.assets"), file(version, true)));
    }
    let (old, new) = (file(9, false), file(22, false));
    let bundle = |name| Bundle::new(8, LZ4, 512, &[(name, &new)]).bytes();
    let data = webgl(&[("boot.config", b"gfx=1"), ("data.unity3d", &bundle(CAB))]);
    let as_fs = Bundle { signature: "UnityWeb", ..Bundle::new(6, LZMA, 512, &[(CAB, &new)]) };
    let archives = [
        ("web-1.unity3d", web_player("UnityWeb", 1, &[(CAB, &old), ("Game.dll", b"MZ")])),
        ("web-3.unity3d", web_player("UnityWeb", 3, &[(CAB, &old)])),
        ("raw-4.unity3d", web_player("UnityRaw", 4, &[(CAB, &old)])),
        ("web-6.unity3d", as_fs.bytes()),
        ("webgl.data.gz", gzip(&data)),
        ("webgl.data.br", brotli(&data, true)),
        ("webgl.data", data),
        ("appended.bundle", [bundle(CAB), bundle("CAB-second")].concat()),
    ];
    forms.extend(archives.map(|(name, bytes)| (name.into(), bytes)));
    forms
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
    let deeper = (0..10).fold(deep.clone(), |inner, _| node("Deep", "x", [inner]));
    let empty_blocks = (0..10_000).map(|_| Block { size: 0, codec: STORED, stored: Vec::new() }).collect();
    let many_blocks = Bundle { blocks: empty_blocks, ..Bundle::new(8, LZMA, 1, &[]) };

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
        (
            "nested-archives",
            (0..5).fold(serialized(22, true, &objects()), |inner, _| webgl(&[("inner", &inner)])),
        ),
        ("nested-size", webgl(&[("inner", &bent(STORED, &|bundle| claim(bundle, 1 << 30)))])),
        ("joined-blocks", many_blocks.bytes().repeat(200)),
        ("deep-old-tree", Serialized::new(9, [behaviour([deeper], &[0; 4])]).bytes()),
        ("endless-registries", classes::endless_registries()),
    ];
    past_limits.map(|(name, bytes)| (format!("{name}.bundle"), bytes)).into()
}
