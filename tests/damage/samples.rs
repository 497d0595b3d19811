//! Small sound files of every container form and every root format.

use crate::dbpf::{self, Entry, Form, patch, phase};
use crate::probe::{self, CATALOG, ROOTS};
use assetfs::internals::Rendering;
use assetfs::internals::{StructId, Ty};

pub struct Sample {
    pub name: String,
    pub bytes: Vec<u8>,
    /// Set for an asset.
    pub root: Option<StructId>,
}

impl Sample {
    /// Reads `bytes` in the sample's stead, and returns whether that met no error.
    pub fn read(&self, bytes: &[u8], renderings: &[Rendering]) -> bool {
        match self.root {
            Some(root) => probe::asset(root, bytes, renderings),
            None => probe::source(bytes).is_ok_and(|errors| errors.is_empty()),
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
    all.map(|(name, bytes)| Sample { name, bytes, root: None }).collect()
}

#[cfg(feature = "unity")]
pub fn bundles() -> Vec<Sample> {
    let samples = crate::unity::samples();
    samples.into_iter().map(|(name, bytes)| Sample { name, bytes, root: None }).collect()
}

/// An asset of every layout, with every pointer in use.
pub fn assets() -> Vec<Sample> {
    let sample = |&root: &StructId| {
        let mut bytes = vec![0; CATALOG[root].size];
        fill(&mut bytes, &Ty::Struct(root), 0);
        Sample { name: CATALOG[root].name.clone(), bytes, root: Some(root) }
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
