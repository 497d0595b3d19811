//! The tables that hold the game's texts in one language. `docs/spore-formats.md` describes them.

mod encode;
mod tokens;

use std::sync::Arc;

use foldhash::HashMap;

use self::tokens::{Token, Tokens};
use super::span::{ReadOrder, SpanList};
use super::{Decoder, Encoded, Encoder, HiddenBytes, Remark, Span, TypeTable};
use crate::base::text;
use crate::name::{LOCALE, hash};
use crate::render::read::{Diagnostic, SyntaxFile};
use crate::value::{Builder, Document, Heading, Kind, Label, Labels, Misfit};

/// XML's tag for a string. Its id is an attribute, because a tag cannot start with a digit.
const STRING_TAG: &str = "string";

pub fn decoder(_: &TypeTable) -> Box<dyn Decoder> {
    Box::new(StringTableDecoder)
}

/// The text of each id.
pub type Texts = HashMap<u32, Box<str>>;

/// The texts of a table as far as the game reads it, and why it stops early if it does.
pub fn texts(data: &[u8]) -> (Texts, Option<Box<Misfit>>) {
    let Tokens { strings, misfit, .. } = tokens::split(data);
    (strings.into_iter().map(|token| (token.id, text::decode(&data[token.text]).into())).collect(), misfit)
}

/// For each of `strings`, whether it counts. Of several with one id, the last does.
fn with_winners(strings: &[Token]) -> impl Iterator<Item = (&Token, bool)> {
    let last_starts: HashMap<_, _> = strings.iter().map(|token| (token.id, token.text.start)).collect();
    strings.iter().map(move |token| (token, last_starts[&token.id] == token.text.start))
}

struct StringTableDecoder;

impl Decoder for StringTableDecoder {
    fn decode(&self, data: Vec<u8>) -> Document {
        let tokens = tokens::split(&data);
        let mut labels = Labels::default();
        let mut label = |label| labels.add(label).expect("the limit of members is below that of labels");
        let mut builder = Builder::new(tokens.strings.len());
        if data.is_empty() {
            builder.leaf(label(Label::root(LOCALE)), Kind::Null, 0, 0);
        } else {
            let root = builder.open(label(Label::root(LOCALE)), Kind::Struct, 0);
            for (Token { id, text, .. }, _) in with_winners(&tokens.strings).filter(|&(_, counts)| counts) {
                let heading = Some(Heading::String { id: *id });
                let label = label(Label { heading, ..Label::tagged(&hash::spell_id(*id), STRING_TAG) });
                builder.leaf(label, Kind::Text, text.start, text.len());
            }
            builder.close(root);
        }
        builder.finish(data, Arc::new(labels), tokens.misfit.map(|misfit| misfit.inside(LOCALE)))
    }

    fn spans(&self, document: &Document) -> Vec<Span> {
        let tokens = tokens::split(document.data());
        let (mut list, mut values) = (SpanList::new(document), document.root().children());
        for (token, counts) in with_winners(&tokens.strings) {
            let path = hash::spell_id(token.id);
            list.add_metadata(token.id_bytes.clone(), &path, "id");
            if counts && let Some(value) = values.next() {
                list.add_value(value.range(), &path, value);
            } else {
                list.add_metadata(token.text.clone(), &path, "a text that a later one replaces");
            }
        }
        list.finish(ReadOrder::StartToEnd)
    }

    /// Comments and spacing belong to no string, so they are not compared one by one.
    fn hidden_bytes<'a>(&'a self, document: &'a Document) -> HiddenBytes<'a> {
        let mut hidden = HiddenBytes::new(document);
        hidden.are_incomplete = true;
        hidden
    }

    fn remarks(&self, document: &Document) -> Vec<Remark> {
        let data = document.data();
        let tokens = tokens::split(data);
        let mut remarks = Vec::new();
        let is_on_later_line = |token: &&Token| {
            memchr::memchr2(b'\r', b'\n', &data[token.id_bytes.end..token.text.start]).is_some()
        };
        if let Some(token) = tokens.strings.iter().find(is_on_later_line) {
            let what = "an id has no text on its line, so it takes the next line as its text, id and all";
            remarks.push(Remark { path: hash::spell_id(token.id), offset: token.id_bytes.start, what });
        }
        if let Some(offset) = tokens.last_id_without_text {
            let what = "the last id has no text, so the game drops it";
            remarks.push(Remark { path: String::new(), offset, what });
        }
        if data[tokens.end..].iter().any(|&byte| byte != 0) {
            let what = "a NUL ends the table, so the game does not read the text behind it";
            remarks.push(Remark { path: String::new(), offset: tokens.end, what });
        }
        remarks
    }

    fn encoder(&self) -> Option<&dyn Encoder> {
        Some(self)
    }
}

impl Encoder for StringTableDecoder {
    fn encode(&self, file: &SyntaxFile<'_>, base: Option<&Document>) -> Result<Encoded, Vec<Diagnostic>> {
        encode::table(file, base.map(Document::data).unwrap_or_default())
    }
}
