//! The values that have nothing below them in a document: numbers, enums, vectors and strings.

use std::borrow::Cow;

use super::members::FieldNames;
use super::number::{self, NumberError};
use super::syntax_tree::{Item, SyntaxKind, clip};
use super::typed::DocumentReader;
use super::{NamedValue, Syntax};
use crate::base::text;
use crate::render::string::is_illegal_in_xml;
use crate::schema::{ENUM_SIZE, Enum, EnumId, FLOAT_SIZE};
use crate::value::{Kind, LabelId, Step};

const AXES: [&str; 4] = ["x", "y", "z", "w"];

impl<'a> DocumentReader<'a> {
    pub fn scalar(&mut self, label: LabelId, kind: Kind, size: usize, item: Item<'a>) {
        let bits = if kind == Kind::Enum { self.enum_value(None, item) } else { self.number(kind, item, "") };
        self.put(label, kind, &bits.unwrap_or(0).to_le_bytes()[..size]);
    }

    pub fn enum_with_names(&mut self, label: LabelId, id: EnumId, item: Item<'a>) {
        let bits = self.enum_value(Some(&self.catalog[id]), item);
        self.put(label, Kind::Enum, &bits.unwrap_or(0).to_le_bytes()[..ENUM_SIZE]);
    }

    /// Whether an XML element has nothing but text and perhaps `attribute`. Anything else is reported.
    #[inline]
    fn require_text_only(&mut self, item: Item<'_>, attribute: &str, expected: &str) -> bool {
        match item
            .children()
            .find(|child| child.syntax_kind() != SyntaxKind::Attribute || child.name() != attribute)
        {
            None => return true,
            Some(child) if child.syntax_kind() == SyntaxKind::Attribute => {
                self.mistake(item, format_args!("unknown attribute {:?}", clip(child.name())));
            }
            Some(_) => self.mismatch(item, expected),
        }
        false
    }

    #[inline]
    fn number(&mut self, kind: Kind, item: Item<'_>, attribute: &str) -> Option<u64> {
        if !self.require_text_only(item, attribute, number::expected(kind)) {
            return None;
        }
        let written = item.text().trim_ascii();
        match number::parse(kind, item.syntax_kind(), written) {
            Ok(bits) => return Some(bits),
            Err(NumberError::Type) => self.mismatch(item, number::expected(kind)),
            Err(NumberError::Range) => {
                self.mistake(
                    item,
                    format_args!("{} is out of range: {}", clip(written), number::range(kind)),
                );
            }
            Err(NumberError::Rounded) => {
                self.mistake(
                    item,
                    format_args!("{} may have been rounded; write all its digits", clip(written)),
                );
            }
        }
        None
    }

    /// An enum, by number or by name.
    fn enum_value(&mut self, def: Option<&Enum>, item: Item<'a>) -> Option<u64> {
        let names = def.map_or(&[][..], |def| &def.values);
        let earlier_names = def.and_then(|def| def.earlier_values.as_deref());
        let earlier_number = |written: &str| number_named(earlier_names?, written);
        // A name that the enum no longer has keeps its earlier number.
        let number_of =
            |written: &str| number_named(names, written).or_else(|| earlier_number(written)).map(u64::from);
        let name_attribute = item.attribute("name").map(Item::text);
        let written = match item.text().trim_ascii() {
            "" => name_attribute.unwrap_or_default(),
            written => written,
        };
        let is_word = !matches!(item.syntax_kind(), SyntaxKind::Null | SyntaxKind::Bool | SyntaxKind::Number);
        let number = match number_of(written).filter(|_| is_word) {
            Some(number) => {
                // XML renders the number too, so a name that stands alone there is one that the user typed.
                if earlier_names.is_some() && self.syntax == Syntax::Json {
                    self.named_values.push(NamedValue {
                        name: written.into(),
                        earlier_number: earlier_number(written),
                        in_document: self.data.len(),
                        in_text: item.offset(),
                    });
                }
                self.require_text_only(item, "name", number::expected(Kind::Enum)).then_some(number)?
            }
            None if is_word && !names.is_empty() && written.starts_with(char::is_alphabetic) => {
                let (written, all) = (clip(written), names.iter().map(|(_, name)| &**name));
                let mut hint = text::did_you_mean(&written, all.clone());
                if hint.is_empty() {
                    hint = format!("; the names are {}", all.collect::<Vec<_>>().join(", "));
                }
                self.mistake(item, format_args!("unknown name {written:?}{hint}"));
                return None;
            }
            None => self.number(Kind::Enum, item, "name")?,
        };
        if let Some(name) = name_attribute
            && number_of(name) != Some(number)
        {
            let is_not = if earlier_number(name) == Some(number as u32) { "is no longer" } else { "is not" };
            let name = clip(name);
            self.warning(
                item,
                format_args!("name={name:?} {is_not} the name of {number}; the number counts"),
            );
        }
        Some(number)
    }

    pub fn vector(&mut self, label: LabelId, len: usize, item: Item<'a>) {
        self.builder.leaf(label, Kind::Vector, self.data.len(), len * FLOAT_SIZE);
        let component = |this: &mut Self, part: Item<'_>| {
            let bits = this.number(Kind::F32, part, "").unwrap_or(0);
            this.data.extend_from_slice(&bits.to_le_bytes()[..FLOAT_SIZE]);
        };
        if !item.is_container(SyntaxKind::Array) {
            self.mismatch(item, format_args!("the {len} components of a vector"));
        } else if item.syntax_kind() == SyntaxKind::Element {
            let names = |index: usize| FieldNames::plain(AXES[index]);
            self.members(item, len, names, |this, _, member| match member {
                Some(part) => component(this, part),
                None => this.missing(item),
            });
        } else if item.children().count() == len {
            for (index, part) in item.children().enumerate() {
                self.path.push(Step::Index(index));
                component(self, part);
                self.path.pop();
            }
        } else {
            self.mistake(item, format_args!("expected {len} numbers, found {}", item.children().count()));
        }
    }

    /// The text of a value that JSON writes as a string.
    fn string_text(&mut self, item: Item<'a>, attribute: &str) -> Option<&'a str> {
        if matches!(item.syntax_kind(), SyntaxKind::String | SyntaxKind::Element | SyntaxKind::Attribute) {
            return self.require_text_only(item, attribute, "a string").then(|| item.text());
        }
        self.mismatch(item, "a string");
        None
    }

    /// A string, which lies in a buffer of `buffer_size` bytes or else in the blob.
    pub fn string(&mut self, label: LabelId, buffer_size: Option<usize>, item: Item<'a>) {
        let Some(written) = self.string_text(item, "hex") else { return };
        let bytes = match item.attribute("hex").map(|hex| from_hex(hex.text())) {
            None if written.is_ascii() => Cow::Borrowed(written.as_bytes()),
            None => text::encode(written),
            Some(None) => return self.mistake(item, "its hex attribute must be pairs of hex digits"),
            Some(Some(bytes)) => {
                // If the text is not what the renderer wrote for these bytes, the user has edited one of
                // them.
                if !written.is_empty()
                    && text::decode(&bytes).replace(is_illegal_in_xml, "\u{FFFD}") != written
                {
                    let advice = "remove the attribute to use the text, or the text to use the attribute";
                    return self
                        .mistake(item, format_args!("its text and its hex attribute differ; {advice}"));
                }
                bytes.into()
            }
        };
        let len = bytes.len();
        match buffer_size {
            _ if bytes.contains(&0) => self.mistake(item, "a string cannot hold a NUL"),
            Some(buffer_size) if len > buffer_size => {
                self.mistake(
                    item,
                    format_args!("the text has {len} bytes, too long for its buffer of {buffer_size}"),
                );
            }
            Some(buffer_size) if len == buffer_size => {
                self.warning(
                    item,
                    format_args!("the text fills its buffer of {buffer_size} bytes, so no NUL ends it"),
                );
            }
            _ => {}
        }
        if len > 0 {
            self.strings.push((self.data.len(), item.offset()));
        }
        self.put(label, Kind::Text, &bytes);
    }

    pub fn opaque(&mut self, label: LabelId, size: usize, item: Item<'a>) {
        let Some(written) = self.string_text(item, "") else { return };
        match from_hex(written.trim_ascii()) {
            Some(bytes) if bytes.len() == size => self.put(label, Kind::Bytes, &bytes),
            _ => self.mismatch(item, format_args!("{} hex digits", 2 * size)),
        }
    }
}

/// The number that is called `written`, in that letter case or else in any.
fn number_named(names: &[(u32, Box<str>)], written: &str) -> Option<u32> {
    let exact = names.iter().find(|(_, name)| **name == *written);
    let found = exact.or_else(|| names.iter().find(|(_, name)| name.eq_ignore_ascii_case(written)));
    found.map(|&(number, _)| number)
}

fn from_hex(digits: &str) -> Option<Vec<u8>> {
    let (pairs, []) = digits.as_bytes().as_chunks() else { return None };
    let digit = |byte: u8| char::from(byte).to_digit(16);
    pairs.iter().map(|&[high, low]| Some((digit(high)? << 4 | digit(low)?) as u8)).collect()
}
