//! Builds objects from their values, and those of the classes that assetfs knows the fields of.

use super::{Bundle, CAB, Node, Object, RESOURCE, STORED, Serialized, array, counted, leaf, node, string};

pub const RGBA32: i32 = 4;

/// The path by which an object names the resource of a sample bundle.
pub const RESOURCE_PATH: &str = "archive:/CAB-sample/CAB-sample.resS";

/// A field: its node, and its little-endian bytes.
#[derive(Clone)]
pub struct Value(pub Node, pub Vec<u8>);

pub fn int(name: &str, number: i32) -> Value {
    Value(leaf("int", name), number.to_le_bytes().into())
}

pub fn long(name: &str, number: i64) -> Value {
    Value(leaf("SInt64", name).sized(8), number.to_le_bytes().into())
}

pub fn float(name: &str, number: f32) -> Value {
    Value(leaf("float", name), number.to_le_bytes().into())
}

pub fn text(name: &str, bytes: impl AsRef<[u8]>) -> Value {
    Value(string(name), counted(bytes.as_ref()))
}

pub fn bytes(name: &str, bytes: &[u8]) -> Value {
    Value(array("vector", name, leaf("UInt8", "data").sized(1)), counted(bytes))
}

pub fn record(type_name: &str, name: &str, fields: impl IntoIterator<Item = Value>) -> Value {
    let (nodes, bytes): (Vec<_>, Vec<_>) = fields.into_iter().map(|Value(node, bytes)| (node, bytes)).unzip();
    Value(node(type_name, name, nodes), bytes.concat())
}

/// All `elements` must have the node of the first, of which there must be one.
pub fn list(name: &str, elements: impl Into<Vec<Value>>) -> Value {
    let elements = elements.into();
    let mut bytes = (elements.len() as u32).to_le_bytes().to_vec();
    elements.iter().for_each(|element| bytes.extend(&element.1));
    Value(array("vector", name, elements[0].0.clone()), bytes)
}

pub fn pointer(name: &str, file_id: i32, path_id: i64) -> Value {
    record("PPtr<Object>", name, [int("m_FileID", file_id), long("m_PathID", path_id)])
}

fn floats<const N: usize>(name: &str, parts: [&str; N], numbers: [f32; N]) -> Value {
    record("Floats", name, parts.into_iter().zip(numbers).map(|(part, number)| float(part, number)))
}

/// An object whose first field is its name.
pub fn named(
    class: (i32, &str),
    path_id: i64,
    name: &str,
    fields: impl IntoIterator<Item = Value>,
) -> Object {
    let Value(tree, data) = record(class.1, "Base", [text("m_Name", name)].into_iter().chain(fields));
    Object { path_id, class_id: class.0, tree, data }
}

pub fn script_object(path_id: i64, name: &str, fields: impl IntoIterator<Item = Value>) -> Object {
    named((114, "MonoBehaviour"), path_id, name, fields)
}

/// `hello.-5`, with a number of each size, in either byte order.
pub fn greeting(big_endian: bool) -> Object {
    let number =
        |bytes: &[u8]| if big_endian { bytes.iter().rev().copied().collect() } else { bytes.to_vec() };
    let fields = [string("m_Name"), array("vector", "steps", leaf("SInt16", "data")), leaf("double", "half")];
    let data = [
        number(&5_u32.to_le_bytes()),
        b"hello\0\0\0".to_vec(),
        number(&1_u32.to_le_bytes()),
        [number(&(-2_i16).to_le_bytes()), vec![0; 2]].concat(),
        number(&0.5_f64.to_le_bytes()),
    ];
    Object { path_id: -5, ..super::behaviour(fields, &data.concat()) }
}

pub fn text_asset(path_id: i64, name: &str, content: impl AsRef<[u8]>) -> Object {
    named((49, "TextAsset"), path_id, name, [text("m_Script", content)])
}

/// Where the bytes of a texture lie.
pub enum Pixels<'a> {
    Inline(&'a [u8]),
    /// The path of a resource, an offset and a size.
    Streamed(&'a str, i64, i32),
}

pub fn texture(path_id: i64, name: &str, [width, height, format]: [i32; 3], pixels: Pixels<'_>) -> Object {
    let (inline, path, offset, size) = match pixels {
        Pixels::Inline(bytes) => (bytes, "", 0, 0),
        Pixels::Streamed(path, offset, size) => (&[][..], path, offset, size),
    };
    let image_data =
        node("TypelessData", "image data", [leaf("int", "size"), leaf("UInt8", "data")]).aligned();
    let place = record(
        "StreamingInfo",
        "m_StreamData",
        [long("offset", offset), int("size", size), text("path", path)],
    );
    let numbers = [int("m_Width", width), int("m_Height", height), int("m_TextureFormat", format)];
    // UnityPy takes no texture without these.
    let unused =
        "m_CompleteImageSize m_ImageCount m_IsReadable m_LightmapFormat m_TextureDimension m_TextureSettings";
    let unused = unused.split(' ').map(|name| int(name, 0));
    let fields = numbers.into_iter().chain([Value(image_data, counted(inline)), place]).chain(unused);
    named((28, "Texture2D"), path_id, name, fields)
}

/// Pixels of RGBA32 whose red counts from 0 in the stored order, which starts at the bottom left.
pub fn numbered_pixels(count: u8) -> Vec<u8> {
    (0..count).flat_map(|red| [red, 0, 0, 255]).collect()
}

/// Where a sprite lies in its texture.
#[derive(Clone, Copy, Default)]
pub struct RenderData {
    /// A file id and a path id.
    pub texture: (i32, i64),
    pub alpha_texture: i64,
    /// The left, the bottom, the width and the height.
    pub rectangle: [f32; 4],
    pub settings: i32,
}

impl RenderData {
    fn fields(self) -> [Value; 5] {
        [
            pointer("texture", self.texture.0, self.texture.1),
            pointer("alphaTexture", 0, self.alpha_texture),
            floats("textureRect", ["x", "y", "width", "height"], self.rectangle),
            floats("textureRectOffset", ["x", "y"], [0.0; 2]),
            int("settingsRaw", self.settings),
        ]
    }
}

/// Its key is its path id, and its mesh is the lower left half of its rectangle. It belongs to the atlas with
/// the path id `atlas`, or else to that which `atlas_name` names.
pub fn sprite(path_id: i64, name: &str, render_data: RenderData, (atlas, atlas_name): (i64, &str)) -> Object {
    let [.., width, height] = render_data.rectangle;
    // A unit is two pixels, and the pivot is the centre.
    let corners =
        [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0]].map(|[x, y]| [x * width / 4.0, y * height / 4.0, 0.0]);
    let positions: Vec<_> =
        corners.as_flattened().iter().flat_map(|number: &f32| number.to_le_bytes()).collect();
    let vertices =
        record("VertexData", "m_VertexData", [int("m_VertexCount", 3), bytes("m_DataSize", &positions)]);
    let mesh = [bytes("m_IndexBuffer", &[0, 0, 1, 0, 2, 0]), vertices];
    let mut tags = list("m_AtlasTags", [text("data", atlas_name)]);
    if atlas_name.is_empty() {
        tags.1 = counted(b"");
    }
    let fields = [
        floats("m_Rect", ["width", "height"], [width, height]),
        floats("m_Offset", ["x", "y"], [0.0; 2]),
        float("m_PixelsToUnits", 2.0),
        long("m_RenderDataKey", path_id),
        tags,
        pointer("m_SpriteAtlas", 0, atlas),
        record("SpriteRenderData", "m_RD", render_data.fields().into_iter().chain(mesh)),
    ];
    named((213, "Sprite"), path_id, name, fields)
}

/// `sprites` has the path id of each.
pub fn atlas(path_id: i64, name: &str, sprites: &[(i64, RenderData)]) -> Object {
    let entry = |&(key, data): &(i64, RenderData)| {
        record("pair", "data", [long("first", key), record("SpriteAtlasData", "second", data.fields())])
    };
    let map = list("m_RenderDataMap", Vec::from_iter(sprites.iter().map(entry)));
    named((687_078_895, "SpriteAtlas"), path_id, name, [map])
}

pub fn streamed(field: &str, path: &str, offset: i64, size: i64) -> Value {
    record(
        "StreamedResource",
        field,
        [text("m_Source", path), long("m_Offset", offset), long("m_Size", size)],
    )
}

pub fn sound(path_id: i64, name: &str, place: Value) -> Object {
    named((83, "AudioClip"), path_id, name, [place])
}

/// The object that gives each of `paths` to the object with the path id beside it.
pub fn asset_bundle(paths: &[(&str, i64)]) -> Object {
    let entry = |&(path, path_id): &(&str, i64)| {
        let info = [int("preloadIndex", 0), int("preloadSize", 0), pointer("asset", 0, path_id)];
        record("pair", "data", [text("first", path), record("AssetInfo", "second", info)])
    };
    named((142, "AssetBundle"), 1, "", [list("m_Container", Vec::from_iter(paths.iter().map(entry)))])
}

/// The names of a referenced type.
pub const STEP: [&str; 3] = ["Step", "Quests", "Game"];

/// An entry of a registry. Only the second version gives it an id.
pub fn registry_entry(id: Option<i64>, names: [&str; 3], data: &[u8]) -> Value {
    let names = ["class", "ns", "asm"].into_iter().zip(names).map(|(field, name)| text(field, name));
    let value = Value(leaf("ReferencedObjectData", "data").sized(0), data.into());
    let fields = id
        .map(|id| long("rid", id))
        .into_iter()
        .chain([record("ReferencedManagedType", "type", names), value]);
    record("ReferencedObject", if id.is_some() { "data" } else { "00000000" }, fields)
}

pub fn registry(version: i32, entries: Vec<Value>) -> Value {
    let entries = match version {
        1 => {
            let terminus = registry_entry(None, ["Terminus", "UnityEngine.DMAT", "FAKE_ASM"], &[]);
            Value(terminus.0, entries.into_iter().flat_map(|entry| entry.1).chain(terminus.1).collect())
        }
        _ => list("RefIds", entries),
    };
    record("ManagedReferencesRegistry", "references", [int("version", version), entries])
}

/// A file with `Quest.2`, whose registry has two of [`STEP`] and a null reference between them.
pub fn managed_references(version: i32) -> Serialized {
    let id = |id| Some(id).filter(|_| version == 2);
    let step = |gold| record("Step", "Base", [int("gold", gold), pointer("giver", 0, 2)]);
    let entries = vec![
        registry_entry(id(10), STEP, &step(7).1),
        registry_entry(id(-2), [""; 3], &[]),
        registry_entry(id(11), STEP, &step(8).1),
    ];
    let registry = registry(version, entries);
    // The tree of a referenced type has a registry too, which takes no bytes.
    let mut tree = step(0).0;
    tree.children.push(registry.0.clone());
    Serialized {
        referenced_types: vec![(STEP, tree)],
        ..Serialized::new(22, [script_object(2, "Quest", [registry])])
    }
}

/// A referenced type with a list of two billion registries, none of which takes a byte.
pub fn endless_registries() -> Vec<u8> {
    let outer = registry(2, vec![registry_entry(Some(1), STEP, &i32::MAX.to_le_bytes())]);
    let tree = node("Step", "Base", [array("vector", "list", outer.0.clone())]);
    Serialized {
        referenced_types: vec![(STEP, tree)],
        ..Serialized::new(22, [script_object(2, "", [outer])])
    }
    .bytes()
}

/// A bundle with an object of each kind that `files/` shows, under project paths.
pub fn with_content() -> Vec<u8> {
    let packed =
        RenderData { texture: (0, 2), alpha_texture: 2, rectangle: [0.0, 0.0, 2.0, 2.0], settings: 0x11 };
    let objects = [
        asset_bundle(&[("Art/stone.psd", 2), ("Art/stone.psd", 3), ("notes", 5)]),
        texture(2, "stone", [2, 2, RGBA32], Pixels::Streamed(RESOURCE_PATH, 0, 16)),
        sprite(3, "pebble", RenderData { texture: (0, 0), ..packed }, (4, "")),
        atlas(4, "all", &[(3, packed)]),
        text_asset(5, "notes", "[1]"),
        sound(6, "tap", streamed("m_Resource", RESOURCE_PATH, 16, 8)),
    ];
    let file = Serialized::new(17, objects).bytes();
    Bundle::new(
        8,
        STORED,
        1 << 20,
        &[(CAB, &file), (RESOURCE, &[numbered_pixels(4), b"FSB5bank".into()].concat())],
    )
    .bytes()
}

/// The bytes of a `MonoBehaviour` of Unity 5 or later, with a pointer to its script and then `rest`.
pub fn behaviour_bytes(name: &str, (file_id, path_id): (i32, i64), rest: &[u8]) -> Vec<u8> {
    let head = record("", "", [pointer("", 0, 0), int("", 1), pointer("", file_id, path_id), text("", name)]);
    [&head.1, rest].concat()
}

/// The bytes of a `MonoScript` of Unity 2020.
pub fn script_bytes(namespace: &str, class: &str) -> Vec<u8> {
    let hash = Value(leaf("", ""), vec![0; 16]);
    record(
        "",
        "",
        [text("", class), int("", 0), hash, text("", class), text("", namespace), text("", "Game.dll")],
    )
    .1
}

/// An object for a file without type trees.
pub fn bare(class_id: i32, path_id: i64, data: Vec<u8>) -> Object {
    Object { path_id, class_id, tree: leaf("", ""), data }
}

/// A file of Unity 2020 without type trees: the script `Pond.Boat`, its object `ferry`, and a `TimeManager`.
pub fn player_file() -> Serialized {
    let objects = [
        bare(115, 1, script_bytes("Pond", "Boat")),
        bare(114, 2, behaviour_bytes("ferry", (0, 1), &[7, 0, 0, 0])),
        bare(5, 3, [0.02_f32, 0.3, 1.0, 0.03].into_iter().flat_map(f32::to_le_bytes).collect()),
    ];
    Serialized { with_trees: false, type_hash: [0; 16], ..Serialized::new(22, objects) }
}
