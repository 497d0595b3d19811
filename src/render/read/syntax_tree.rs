//! What a JSON or XML file says, before anything in it has a type.

use std::ops::Range;

use crate::base::limits;

/// A guess at the bytes that one value takes in a file. It only sets a capacity.
const BYTES_PER_VALUE: usize = 24;

/// How a value was written in its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SyntaxKind {
    Null,
    Bool,
    Number,
    String,
    Array,
    Object,
    /// XML does not tell what an element stands for. It has text or child elements, and perhaps attributes.
    Element,
    Attribute,
}

/// Why a file is not JSON or XML.
pub struct SyntaxError {
    pub at: usize,
    pub message: String,
}

/// One value. Its name and text are ranges of the tree's `strings`. A `u32` will do for every offset, because
/// the size of a file is limited.
struct Row {
    syntax_kind: SyntaxKind,
    /// Where the value starts in the file.
    at: u32,
    name: Range<u32>,
    text: Range<u32>,
    /// How many of the following rows lie below this one.
    below: u32,
}

/// The values of a file in depth-first order, with all their names and texts in one string. This way a
/// value needs no allocation of its own.
pub struct SyntaxTree {
    rows: Vec<Row>,
    strings: String,
    /// The rows that are not closed, outermost first.
    open: Vec<usize>,
    /// The name of the next row.
    next_name: Range<u32>,
}

impl SyntaxTree {
    /// A syntax tree with room for a file of `size` bytes.
    pub fn new(size: usize) -> Self {
        Self {
            rows: Vec::with_capacity(size / BYTES_PER_VALUE),
            strings: String::with_capacity(size),
            open: Vec::new(),
            next_name: 0..0,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn depth(&self) -> usize {
        self.open.len()
    }

    #[inline]
    fn store(&mut self, string: &str) -> Range<u32> {
        let start = self.strings.len() as u32;
        self.strings.push_str(string);
        start..self.strings.len() as u32
    }

    /// Names the value that is added next.
    #[inline]
    pub fn set_next_name(&mut self, name: &str) {
        self.next_name = self.store(name);
    }

    #[inline]
    pub fn leaf(&mut self, syntax_kind: SyntaxKind, at: usize, text: &str) {
        let (name, text) = (std::mem::take(&mut self.next_name), self.store(text));
        self.rows.push(Row { syntax_kind, at: at as u32, name, text, below: 0 });
    }

    /// Starts a value: what is added until [`SyntaxTree::close`] lies below it.
    pub fn open(&mut self, syntax_kind: SyntaxKind, at: usize) -> Result<(), SyntaxError> {
        // The deepest struct may hold a vector, whose components XML writes as elements.
        if self.depth() == limits::DEPTH + 2 {
            let message = format!("values are nested deeper than the limit of {}", limits::DEPTH);
            return Err(SyntaxError { at, message });
        }
        self.open.push(self.rows.len());
        self.leaf(syntax_kind, at, "");
        Ok(())
    }

    /// Ends the innermost open value, which holds `text`.
    pub fn close(&mut self, text: &str) {
        if let Some(index) = self.open.pop() {
            self.rows[index].below = (self.rows.len() - index - 1) as u32;
            self.rows[index].text = self.store(text);
        }
    }

    /// The name of the innermost open value, and where it starts.
    pub fn innermost(&self) -> Option<(&str, usize)> {
        let item = Item { strings: &self.strings, row: &self.rows[*self.open.last()?], below: &[] };
        Some((item.name(), item.offset()))
    }

    /// The first value that was added.
    pub fn root(&self) -> Item<'_> {
        Item { strings: &self.strings, row: &self.rows[0], below: &self.rows[1..] }
    }
}

/// One value of a [`SyntaxTree`], and all that lies below it.
#[derive(Clone, Copy)]
pub struct Item<'a> {
    strings: &'a str,
    row: &'a Row,
    below: &'a [Row],
}

impl<'a> Item<'a> {
    #[inline]
    pub fn syntax_kind(self) -> SyntaxKind {
        self.row.syntax_kind
    }

    /// Where it starts in the file.
    #[inline]
    pub fn offset(self) -> usize {
        self.row.at as usize
    }

    #[inline]
    pub fn name(self) -> &'a str {
        self.string(&self.row.name)
    }

    #[inline]
    pub fn text(self) -> &'a str {
        self.string(&self.row.text)
    }

    #[inline]
    fn string(self, range: &Range<u32>) -> &'a str {
        &self.strings[range.start as usize..range.end as usize]
    }

    /// The members of an object, the elements of an array, or the attributes and children of an element.
    #[inline]
    pub fn children(self) -> impl Iterator<Item = Self> {
        let mut rows = self.below;
        std::iter::from_fn(move || {
            let (row, rest) = rows.split_first()?;
            let below;
            (below, rows) = rest.split_at(row.below as usize);
            Some(Self { strings: self.strings, row, below })
        })
    }

    pub fn attribute(self, name: &str) -> Option<Self> {
        self.children().find(|child| child.syntax_kind() == SyntaxKind::Attribute && child.name() == name)
    }

    /// The same element without the attributes at its start that have one of `names`.
    pub fn without_attributes(self, names: &[&str]) -> Self {
        let is_left_out =
            |child: &Self| child.syntax_kind() == SyntaxKind::Attribute && names.contains(&child.name());
        Self { below: &self.below[self.children().take_while(is_left_out).count()..], ..self }
    }

    /// Whether it can stand for a struct or a list, which JSON writes as `in_json`.
    #[inline]
    pub fn is_container(self, in_json: SyntaxKind) -> bool {
        self.syntax_kind() == in_json
            || (self.syntax_kind() == SyntaxKind::Element && self.text().trim_ascii().is_empty())
    }

    /// The value in a few words, for a message.
    pub fn describe(self) -> String {
        let child = self.children().find(|child| child.syntax_kind() == SyntaxKind::Element);
        match (self.syntax_kind(), child) {
            (SyntaxKind::Null, _) => "null".into(),
            (SyntaxKind::Bool | SyntaxKind::Number, _) => clip(self.text()),
            (SyntaxKind::String, _) => format!("the string {:?}", clip(self.text())),
            (SyntaxKind::Array, _) => "a list".into(),
            (SyntaxKind::Object, _) => "an object".into(),
            (_, Some(child)) if self.text().is_empty() => format!("the element <{}>", clip(child.name())),
            _ if self.text().is_empty() => "an empty element".into(),
            _ => format!("the text {:?}", clip(self.text().trim_ascii())),
        }
    }
}

/// `text`, cut to a length that suits a message.
pub fn clip(text: &str) -> String {
    match text.char_indices().nth(limits::NAME) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}
