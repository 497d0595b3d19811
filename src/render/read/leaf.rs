//! The values that have nothing below them in a tree: numbers, enums, vectors and strings.

use std::borrow::Cow;

use super::members::Names;
use super::number::{self, Refusal};
use super::syntax_tree::{Item, Token, clip};
use super::typed::Typer;
use crate::base::text;
use crate::render::string::is_illegal;
use crate::value::{Kind, LabelId, Step};

const AXES: [&str; 4] = ["x", "y", "z", "w"];

impl<'a> Typer<'a> {
    pub fn scalar(&mut self, label: LabelId, kind: Kind, size: usize, item: Item<'a>) {
        let bits =
            if kind == Kind::Enum { self.enumerator(label, item) } else { self.number(kind, item, "") };
        self.put(label, kind, &bits.unwrap_or(0).to_le_bytes()[..size]);
    }

    /// Whether an XML element has nothing but text and perhaps `attribute`. Anything else is reported.
    #[inline]
    fn is_bare(&mut self, item: Item<'_>, attribute: &str, expected: &str) -> bool {
        match item.children().find(|child| child.token() != Token::Attribute || child.name() != attribute) {
            None => return true,
            Some(child) if child.token() == Token::Attribute => {
                self.mistake(item, format_args!("unknown attribute {:?}", clip(child.name())));
            }
            Some(_) => self.mismatch(item, expected),
        }
        false
    }

    #[inline]
    fn number(&mut self, kind: Kind, item: Item<'_>, attribute: &str) -> Option<u64> {
        if !self.is_bare(item, attribute, number::expected(kind)) {
            return None;
        }
        let written = item.text().trim_ascii();
        match number::parse(kind, item.token(), written) {
            Ok(bits) => return Some(bits),
            Err(Refusal::Type) => self.mismatch(item, number::expected(kind)),
            Err(Refusal::Range) => {
                self.mistake(
                    item,
                    format_args!("{} is out of range: {}", clip(written), number::range(kind)),
                );
            }
            Err(Refusal::Rounded) => {
                self.mistake(
                    item,
                    format_args!("{} may have been rounded; write all its digits", clip(written)),
                );
            }
        }
        None
    }

    /// An enum, by number or by name.
    fn enumerator(&mut self, label: LabelId, item: Item<'a>) -> Option<u64> {
        let names = self.catalog.labels[label].enum_names.as_deref().unwrap_or_default();
        let named = |written: &str| {
            let exact = names.iter().find(|(_, name)| **name == *written);
            let found = exact.or_else(|| names.iter().find(|(_, name)| name.eq_ignore_ascii_case(written)));
            found.map(|&(number, _)| u64::from(number))
        };
        let beside = item.attribute("name").map(Item::text);
        let written = match item.text().trim_ascii() {
            "" => beside.unwrap_or_default(),
            written => written,
        };
        let is_word = !matches!(item.token(), Token::Null | Token::Bool | Token::Number);
        let number = match named(written).filter(|_| is_word) {
            Some(number) => self.is_bare(item, "name", number::expected(Kind::Enum)).then_some(number)?,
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
        if let Some(name) = beside.filter(|name| named(name) != Some(number)) {
            self.warning(
                item,
                format_args!("name={:?} is not the name of {number}; the number counts", clip(name)),
            );
        }
        Some(number)
    }

    pub fn vector(&mut self, label: LabelId, len: usize, item: Item<'a>) {
        self.tree.leaf(label, Kind::Vector, self.data.len(), 4 * len);
        let component = |this: &mut Self, part: Item<'_>| {
            let bits = this.number(Kind::F32, part, "").unwrap_or(0);
            this.data.extend_from_slice(&bits.to_le_bytes()[..4]);
        };
        if !item.is_container(Token::Array) {
            self.mismatch(item, format_args!("the {len} components of a vector"));
        } else if item.token() == Token::Element {
            let names = |index: usize| Names::plain(AXES[index]);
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
    fn quoted(&mut self, item: Item<'a>, attribute: &str) -> Option<&'a str> {
        if matches!(item.token(), Token::String | Token::Element | Token::Attribute) {
            return self.is_bare(item, attribute, "a string").then(|| item.text());
        }
        self.mismatch(item, "a string");
        None
    }

    /// A string, which lies in a buffer of `room` bytes or else in the blob.
    pub fn string(&mut self, label: LabelId, room: Option<usize>, item: Item<'a>) {
        let Some(written) = self.quoted(item, "hex") else { return };
        let bytes = match item.attribute("hex").map(|hex| from_hex(hex.text())) {
            None if written.is_ascii() => Cow::Borrowed(written.as_bytes()),
            None => text::encode(written),
            Some(None) => return self.mistake(item, "its hex attribute must be pairs of hex digits"),
            Some(Some(bytes)) => {
                if !written.is_empty() && text::decode(&bytes).replace(is_illegal, "\u{FFFD}") != written {
                    let advice = "remove the attribute to use the text, or the text to use the attribute";
                    return self
                        .mistake(item, format_args!("its text and its hex attribute differ; {advice}"));
                }
                bytes.into()
            }
        };
        let len = bytes.len();
        match room {
            _ if bytes.contains(&0) => self.mistake(item, "a string cannot hold a NUL"),
            Some(room) if len > room => {
                self.mistake(
                    item,
                    format_args!("the text has {len} bytes, too long for its buffer of {room}"),
                );
            }
            Some(room) if len == room => {
                self.warning(
                    item,
                    format_args!("the text fills its buffer of {room} bytes, so no NUL ends it"),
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
        let Some(written) = self.quoted(item, "") else { return };
        match from_hex(written.trim_ascii()) {
            Some(bytes) if bytes.len() == size => self.put(label, Kind::Bytes, &bytes),
            _ => self.mismatch(item, format_args!("{} hex digits", 2 * size)),
        }
    }
}

fn from_hex(digits: &str) -> Option<Vec<u8>> {
    let (pairs, []) = digits.as_bytes().as_chunks() else { return None };
    let digit = |byte: u8| char::from(byte).to_digit(16);
    pairs.iter().map(|&[high, low]| Some((digit(high)? << 4 | digit(low)?) as u8)).collect()
}
