//! Small sound files of every container form and every root format.

use crate::dbpf::{self, Entry, Form, patch, phase};
use crate::probe::{self, CATALOG, ROOTS};
use crate::spore::{self, Texture};
use assetfs::internals::Rendering;
use assetfs::internals::{StructId, Ty};

pub struct Sample {
    pub name: String,
    pub bytes: Vec<u8>,
    pub kind: SampleKind,
}

#[derive(Clone, Copy)]
pub enum SampleKind {
    Archive,
    /// An asset with this layout.
    Asset(StructId),
    /// An entry of this type, which the catalog does not describe.
    Entry(u32),
}

impl Sample {
    /// Reads `bytes` in the sample's stead, and returns whether that met no error.
    pub fn read(&self, bytes: &[u8], renderings: &[Rendering]) -> bool {
        match self.kind {
            SampleKind::Archive => probe::source(bytes).is_ok_and(|errors| errors.is_empty()),
            SampleKind::Asset(root) => probe::asset(root, bytes, renderings),
            SampleKind::Entry(type_id) => probe::entry(type_id, bytes),
        }
    }

    /// Whether its first `len` bytes are sound by themselves.
    pub fn may_end_at(&self, len: usize) -> bool {
        match self.kind {
            SampleKind::Archive => {
                len > 0 && self.bytes[len..].starts_with(b"UnityFS") && self.name.contains("appended")
            }
            SampleKind::Asset(root) => {
                len == 0 || CATALOG[root].min_size.is_some_and(|min_size| len >= min_size)
            }
            // A string table is text, and can end anywhere but between the `0` and the `x` of an id. The
            // sample has one line that starts like an id, and is a text.
            SampleKind::Entry(spore::LOCALE) => {
                !self.bytes[..len].ends_with(b"\n0") || self.bytes[..len].ends_with(b"\n\n0")
            }
            SampleKind::Entry(_) => len == 0,
        }
    }
}

/// One package of each form, and one with all that an entry can be.
pub fn packages() -> Vec<Sample> {
    let of_form = |form: Form| {
        let packed = Entry::with_ids(7, 8, 9, [b'a'; 40]);
        let second = if form == Form::Bare { packed } else { packed.refpack() };
        (format!("{form:?}"), form.package(&[Entry::with_ids(7, 8, 1, "plain"), second]))
    };
    let two_layouts = CATALOG.format_named("LootPrefix").unwrap().layouts[0];
    let everything = dbpf::package(&[
        Entry::new("A.Phase", phase("g!B.Phase")),
        Entry::new("g!B.Phase", phase("A.Phase")).in_group(dbpf::hash("g")).refpack(),
        Entry::new("C.LootPrefix", vec![0; CATALOG[two_layouts].size]).zlib(),
        Entry::new("A.Phase", ""),
        Entry::new("D.Phase", "").deleted(),
        Entry::name_table(&["x/A.Phase", "g!B.Phase"]),
        Entry::name_list("C\r\nalias~\t0x1\r\n"),
    ]);
    let all = Form::all().into_iter().map(of_form).chain([("everything".into(), everything)]);
    all.map(|(name, bytes)| Sample { name, bytes, kind: SampleKind::Archive }).collect()
}

#[cfg(feature = "unity")]
pub fn bundles() -> Vec<Sample> {
    use crate::unity::{self, classes};

    // Objects that nothing describes are listed among the errors, so such a file cannot pass for sound.
    let mut samples = unity::samples();
    samples.retain(|(name, _)| !name.contains("no-trees"));
    samples.extend(unity::other_forms());
    samples.push(("content".into(), classes::with_content()));
    samples.extend(
        [1, 2].map(|version| (format!("registry {version}"), classes::managed_references(version).bytes())),
    );
    #[cfg(feature = "unity-layouts")]
    samples.push(("player".into(), classes::player_file().bytes()));
    samples.into_iter().map(|(name, bytes)| Sample { name, bytes, kind: SampleKind::Archive }).collect()
}

/// An entry of each type that is read by code, with all that it can hold.
pub fn entries() -> Vec<Sample> {
    let texture = |format, size| Texture { format, width: 3, height: 2, level: (0..size).collect() };
    let textures = [texture(spore::DXT1, 8), texture(spore::DXT3, 16), texture(spore::A8R8G8B8, 24)];
    let table = "\u{FEFF}# note\r\n0x1 one # é\r\nno id\n0X0000000Aface\n0x1\n\n0x3 swallowed\n0x5\n\0rest";
    let samples = [
        ("prop", spore::PROP, spore::list_of_every_type()),
        ("locale", spore::LOCALE, table.into()),
        ("raster", spore::RASTER, texture(spore::DXT5, 16).raster()),
        ("rw4", spore::RW4, spore::rw4(&textures)),
    ];
    let sample = |(name, type_id, bytes): (&str, _, _)| Sample {
        name: name.into(),
        bytes,
        kind: SampleKind::Entry(type_id),
    };
    samples.map(sample).into()
}

/// An asset of every layout, with every pointer in use.
pub fn assets() -> Vec<Sample> {
    let sample = |&root: &StructId| {
        let mut bytes = vec![0; CATALOG[root].size];
        fill(&mut bytes, &Ty::Struct(root), 0);
        Sample { name: CATALOG[root].name.clone(), bytes, kind: SampleKind::Asset(root) }
    };
    ROOTS.iter().map(sample).collect()
}

/// Gives the value at `at` a string, a target or one element wherever it can have one.
fn fill(bytes: &mut Vec<u8>, ty: &Ty, at: usize) {
    let point = |bytes: &mut Vec<u8>, pointer: usize, target: &[u8]| {
        patch(bytes, &[(pointer, 1)]);
        bytes.extend(target);
        bytes.len() - target.len()
    };
    let follow = |bytes: &mut Vec<u8>, ty: &Ty| {
        let target = point(bytes, at, &vec![0; CATALOG.size_of(ty)]);
        fill(bytes, ty, target);
    };
    match ty {
        Ty::Scalar(_) | Ty::Enum(_) | Ty::Opaque(_) => {}
        Ty::Chars(_) => bytes[at] = b'c',
        Ty::Cstr | Ty::Asset => _ = point(bytes, at, b"s\0"),
        Ty::Key(order) => _ = point(bytes, at + order.pointer_offset(), b"k\0"),
        Ty::LocStr => [at, at + 4].into_iter().for_each(|pointer| _ = point(bytes, pointer, b"l\0")),
        Ty::Struct(id) => {
            CATALOG[*id].fields.iter().for_each(|field| fill(bytes, &field.ty, at + field.offset))
        }
        Ty::Nullable(id) => follow(bytes, &Ty::Struct(*id)),
        Ty::Array { of, count_offset } => {
            patch(bytes, &[(at + count_offset, 1)]);
            follow(bytes, of);
        }
        Ty::Repeat { of, count } => {
            (0..*count).for_each(|index| fill(bytes, of, at + index * CATALOG.size_of(of)))
        }
    }
}
