//! Random assets of every struct, through the parser, both syntaxes and the encoder.

use fastrand::Rng;

use super::{Omitted, Syntax, read};
use crate::parser::tests::layout;
use crate::parser::{decode, encode};
use crate::render::Rendering;
use crate::schema::{Catalog, LOCSTR_ID_OFFSET, LOCSTR_TEXT_OFFSET, StructId, Ty};
use crate::value::Document;

const STRING_PIECES: [&[u8]; 14] = [
    b"a",
    b"Name",
    b".Noun",
    b"group!",
    b"0x1f",
    b" ",
    b"\r\n",
    b"\t",
    b"<&>]]>",
    b"\"\\",
    b"\x01\x7f",
    b"\xe9\x81",
    "é日本".as_bytes(),
    "\u{FFFE}\u{85}\u{2028}".as_bytes(),
];

/// Words at the edges of their types. As floats, the last four are -0, infinity, the largest and a signalling
/// NaN.
const EDGE_WORDS: [u32; 8] = [0, 1, 2, u32::MAX, 0x8000_0000, 0x7F80_0000, 0x7F7F_FFFF, 0x7FA0_0001];

/// Writes an asset without the encoder: random bytes, in which only pointers and counts are put right.
struct Generator<'a> {
    catalog: &'a Catalog,
    rng: &'a mut Rng,
    out: Vec<u8>,
}

impl Generator<'_> {
    fn append_random(&mut self, len: usize) -> usize {
        let at = self.out.len();
        while self.out.len() < at + len {
            let word = if self.rng.bool() {
                self.rng.u32(..)
            } else {
                EDGE_WORDS[self.rng.usize(..EDGE_WORDS.len())]
            };
            self.out.extend(word.to_le_bytes());
        }
        self.out.truncate(at + len);
        at
    }

    fn set_word(&mut self, at: usize, word: u32) {
        self.out[at..at + 4].copy_from_slice(&word.to_le_bytes());
    }

    fn pointer(&mut self, at: usize) -> bool {
        let pointer = if self.rng.u8(..3) == 0 { 0 } else { self.rng.u32(1..) };
        self.set_word(at, pointer);
        pointer != 0
    }

    fn string(&mut self, pointer: usize) {
        if self.pointer(pointer) {
            for _ in 0..self.rng.usize(..4) {
                self.out.extend(STRING_PIECES[self.rng.usize(..STRING_PIECES.len())]);
            }
            self.out.push(0);
        }
    }

    fn value(&mut self, ty: &Ty, at: usize) {
        let catalog = self.catalog;
        match ty {
            Ty::Scalar(_) | Ty::Enum(_) | Ty::Chars(_) | Ty::Opaque(_) => {}
            Ty::Cstr | Ty::Asset => self.string(at),
            Ty::Key(order) => self.string(at + order.pointer_offset()),
            Ty::LocStr => {
                self.string(at + LOCSTR_TEXT_OFFSET);
                self.string(at + LOCSTR_ID_OFFSET);
            }
            Ty::Struct(id) => {
                for field in &catalog[*id].fields {
                    self.value(&field.ty, at + field.offset);
                }
            }
            Ty::Nullable(id) => {
                if self.pointer(at) {
                    let target = self.append_random(catalog[*id].size);
                    self.value(&Ty::Struct(*id), target);
                }
            }
            Ty::Array { of, count_offset } => {
                let (count, stride) = (self.rng.usize(..4), catalog.size_of(of));
                self.set_word(at + count_offset, count as u32);
                let block = self.append_random(count * stride);
                for index in 0..count {
                    self.value(of, block + index * stride);
                }
            }
            Ty::Repeat { of, count } => {
                for index in 0..*count {
                    self.value(of, at + index * catalog.size_of(of));
                }
            }
        }
    }
}

fn rendered(rendering: Rendering, document: &Document) -> String {
    assert_eq!(document.misfit(), None);
    let mut buffer = Vec::new();
    rendering.render(document, &mut buffer).unwrap();
    String::from_utf8(buffer).unwrap()
}

fn check(catalog: &Catalog, root: StructId, seed: u64) {
    let rng = &mut Rng::with_seed(seed);
    let [asset, unrelated] = [(); 2].map(|()| {
        let mut generator = Generator { catalog, rng, out: Vec::new() };
        generator.append_random(catalog[root].size);
        generator.value(&Ty::Struct(root), 0);
        decode(catalog, root, generator.out)
    });
    let (json, case) = (rendered(Rendering::Json, &asset), format!("{}, seed {seed}", catalog[root].name));
    for (rendering, syntax) in [(Rendering::Json, Syntax::Json), (Rendering::Xml, Syntax::Xml)] {
        let file = rendered(rendering, &asset);
        let outcome = read(catalog, root, syntax, Omitted::Mistake, file.as_bytes());
        let document = outcome.unwrap_or_else(|mistakes| panic!("{case}: {mistakes:?} in {file}")).document;
        let encoded = |base| encode(catalog, root, &document, base).unwrap().data;
        assert_eq!(encoded(Some(&asset)), asset.data(), "{case}, {syntax:?}: over itself");
        for base in [None, Some(&unrelated)] {
            let again = rendered(Rendering::Json, &decode(catalog, root, encoded(base)));
            assert_eq!(again, json, "{case}, {syntax:?}: over {base:?}");
        }
    }
}

#[test]
fn every_layout_of_every_format() {
    let catalog = Catalog::load(None).unwrap();
    for &root in catalog.formats().iter().flat_map(|format| &format.layouts) {
        (0..12).for_each(|seed| check(&catalog, root, seed));
    }
}

#[test]
fn every_other_struct() {
    let catalog = Catalog::load(None).unwrap();
    for (id, _) in catalog.structs().filter(|(_, def)| def.extension.is_none()) {
        (0..2).for_each(|seed| check(&catalog, id, seed));
    }
}

#[test]
fn types_that_only_a_catalog_of_ones_own_has() {
    let types = ["i8", "i16", "f64", "chars<2>", "array<key>", "array<locstr>", "array<nullable<Phase>>"];
    let names = ["a", "b%", "2c", "error", "name", "hex", "null"];
    let fields: Vec<_> =
        (0..).step_by(8).zip(names).zip(types).map(|((at, name), ty)| (at, name, ty)).collect();
    let (catalog, root) = layout(56, &fields);
    (0..100).for_each(|seed| check(&catalog, root, seed));
}
