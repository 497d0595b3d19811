//! Turns the bytes of a property list into a document, whose root has one member for each property.

use std::ops::Range;
use std::sync::Arc;

use encoding_rs::UTF_16LE;
use foldhash::HashMap;

use super::PropertyNames;
use super::stored::{ARRAY_FLAGS, HEADER_SIZE};
use super::types::{Leaf, MATRIX_CELLS, PropertyType, Shape, TEXT_BUFFER_SIZE, WORD_SIZE};
use crate::base::input::bytes_at;
use crate::base::{limits, memory};
use crate::name::{PROP, Stem, hash};
use crate::value::{Builder, Document, Heading, Kind, Label, LabelId, Labels, Misfit, Problem, Step};

/// No reader knows what follows the header of an array that has this flag.
const UNKNOWN_ARRAY_FLAG: u16 = 0x40;

type ParseResult<T = ()> = Result<T, Box<Misfit>>;

pub fn parse(data: Vec<u8>, names: &PropertyNames) -> Document {
    let mut parser = Parser {
        data: &data,
        at: 0,
        names,
        builder: Builder::new(data.len()),
        labels: Labels::default(),
        field_labels: HashMap::default(),
        occurrences: HashMap::default(),
    };
    let root = parser.add_label(Label::root(PROP));
    let outcome = if data.is_empty() {
        parser.builder.try_leaf(root, Kind::Null, 0, 0)
    } else {
        parser.nest(root, Kind::Struct, Parser::properties)
    };
    let Parser { builder, labels, .. } = parser;
    builder.finish(data, Arc::new(labels), outcome.err().map(|misfit| misfit.inside(PROP)))
}

struct Parser<'a> {
    data: &'a [u8],
    /// The offset of the next byte to read.
    at: usize,
    names: &'a PropertyNames,
    builder: Builder,
    labels: Labels,
    field_labels: HashMap<&'static str, LabelId>,
    /// How often each id has been met.
    occurrences: HashMap<u32, u32>,
}

impl Parser<'_> {
    fn add_label(&mut self, label: Label) -> LabelId {
        self.labels.add(label).expect("the limit of members leaves room for the labels of all fields")
    }

    fn field_label(&mut self, name: &'static str, leaf: Leaf) -> LabelId {
        if let Some(&label) = self.field_labels.get(name) {
            return label;
        }
        let label = self.add_label(Label { has_fixed_len: leaf == Leaf::Matrix, ..Label::new(name) });
        self.field_labels.insert(name, label);
        label
    }

    fn take(&mut self, needed: u64) -> ParseResult<Range<usize>> {
        let (start, left) = (self.at, self.data.len() - self.at);
        if needed > left as u64 {
            return Err(Misfit::new(start, Problem::EndsEarly { needed, left }));
        }
        self.at += needed as usize;
        Ok(start..self.at)
    }

    fn word(&mut self) -> ParseResult<u32> {
        let range = self.take(WORD_SIZE as u64)?;
        Ok(u32::from_be_bytes(bytes_at(self.data, range.start)))
    }

    fn half_word(&mut self) -> ParseResult<u16> {
        let range = self.take(size_of::<u16>() as u64)?;
        Ok(u16::from_be_bytes(bytes_at(self.data, range.start)))
    }

    /// Adds a list or struct. It keeps what `fill` has read before a misfit.
    fn nest(
        &mut self,
        label: LabelId,
        kind: Kind,
        fill: impl FnOnce(&mut Self) -> ParseResult,
    ) -> ParseResult {
        let open = self.builder.try_open(label, kind, self.at)?;
        let outcome = fill(self);
        self.builder.close(open);
        outcome
    }

    /// Bytes after the last property are no misfit, because real lists have them.
    fn properties(&mut self) -> ParseResult {
        let count = self.word()? as usize;
        if count > limits::MEMBERS {
            let has_room = count <= self.data.len() / HEADER_SIZE;
            let no_list =
                Problem::Unreadable("it counts more properties than it has room for, so it is no list");
            return Err(Misfit::new(0, if has_room { Problem::TooManyMembers } else { no_list }));
        }
        for _ in 0..count {
            let id = self.word()?;
            let name = self.member_name(id);
            self.property(id, &name).map_err(|misfit| misfit.below(Step::Field(&name)))?;
        }
        Ok(())
    }

    fn member_name(&mut self, id: u32) -> String {
        let name = self.names.name_of(id).map_or_else(|| hash::spell_id(id), String::from);
        let occurrence = self.occurrences.entry(id).or_default();
        *occurrence += 1;
        if *occurrence == 1 { name } else { Stem(&*name).with_copy(*occurrence) }
    }

    fn property(&mut self, id: u32, name: &str) -> ParseResult {
        let (code_at, code) = (self.at, self.half_word()?);
        let ty =
            PropertyType::by_code(code).ok_or_else(|| Misfit::new(code_at, Problem::UnknownType(code)))?;
        let (flags_at, flags) = (self.at, self.half_word()?);
        let heading = Some(Heading::Property { id, type_name: ty.name });
        let label = self.add_label(Label { heading, ..Label::new(name) });
        if flags & ARRAY_FLAGS == 0 {
            self.item(label, ty, MATRIX_CELLS)?;
            return self.take(ty.padding as u64).map(drop);
        }
        if flags & UNKNOWN_ARRAY_FLAG != 0 {
            let why = "the array has the flag 0x40, with which its layout is unknown";
            return Err(Misfit::new(flags_at, Problem::Unreadable(why)));
        }
        self.nest(label, Kind::List, |this| this.array(label, ty))
    }

    fn array(&mut self, label: LabelId, ty: &PropertyType) -> ParseResult {
        let count = self.word()? as usize;
        let (size_at, found) = (self.at, self.word()? as usize);
        let matrix_cells = match ty.item_size() {
            Some(expected) if ty.has_matrix() && found == expected - WORD_SIZE => MATRIX_CELLS - 1,
            Some(expected) if found != expected && count > 0 => {
                return Err(Misfit::new(size_at, Problem::ItemSize { found, expected }));
            }
            // The size means nothing for strings, and nothing in an empty array.
            _ => MATRIX_CELLS,
        };
        for index in 0..count {
            self.item(label, ty, matrix_cells).map_err(|misfit| misfit.below(Step::Index(index)))?;
        }
        Ok(())
    }

    fn item(&mut self, label: LabelId, ty: &PropertyType, matrix_cells: usize) -> ParseResult {
        match ty.shape {
            Shape::Leaf(leaf) => self.leaf(label, leaf, matrix_cells),
            Shape::Struct(fields) => self.nest(label, Kind::Struct, |this| {
                for &(name, leaf) in fields {
                    let label = this.field_label(name, leaf);
                    let outcome = this.leaf(label, leaf, matrix_cells);
                    outcome.map_err(|misfit| misfit.below(Step::Field(name)).inside(ty.name))?;
                }
                Ok(())
            }),
        }
    }

    fn leaf(&mut self, label: LabelId, leaf: Leaf, matrix_cells: usize) -> ParseResult {
        match leaf {
            Leaf::BigEndian(kind, size) => {
                let range = self.take(size as u64)?;
                self.builder.try_big_endian(label, kind, range)
            }
            Leaf::LittleEndian(kind, size) => self.plain(label, kind, size as u64),
            Leaf::Vector(len) => self.plain(label, Kind::Vector, (len * WORD_SIZE) as u64),
            Leaf::Opaque(size) => self.plain(label, Kind::Bytes, size as u64),
            Leaf::Matrix => self.nest(label, Kind::List, |this| {
                (0..matrix_cells).try_for_each(|_| this.plain(label, Kind::F32, WORD_SIZE as u64))
            }),
            Leaf::String8 => {
                let len = self.word()?;
                self.plain(label, Kind::Text, len.into())
            }
            Leaf::String16 => {
                let units = self.word()?;
                let range = self.take(2 * u64::from(units))?;
                self.utf16(label, range)
            }
            Leaf::TextBuffer => {
                let buffer = self.take(TEXT_BUFFER_SIZE as u64)?;
                let units = self.data[buffer.clone()].chunks(2).take_while(|&unit| unit != [0, 0]).count();
                self.utf16(label, buffer.start..buffer.start + 2 * units)
            }
        }
    }

    fn plain(&mut self, label: LabelId, kind: Kind, size: u64) -> ParseResult {
        let range = self.take(size)?;
        self.builder.try_leaf(label, kind, range.start, range.len())
    }

    fn utf16(&mut self, label: LabelId, range: Range<usize>) -> ParseResult {
        // Two bytes of UTF-16 become at most three of UTF-8.
        memory::check(range.len() / 2 * 3)
            .map_err(|error| Misfit::new(range.start, Problem::OutOfMemory(error)))?;
        let text = UTF_16LE.decode_without_bom_handling(&self.data[range.clone()]).0;
        self.builder.try_copied_text(label, range, text.into_owned())
    }
}
