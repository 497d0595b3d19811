//! What a JSON or XML file says, before anything in it has a type.

use std::ops::Range;

use crate::base::limits;

/// How a value was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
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

struct Row {
    token: Token,
    /// Where the value starts in the file.
    at: u32,
    name: Range<u32>,
    text: Range<u32>,
    /// The rows below this one.
    below: u32,
}

/// The values of a file in depth-first order, with all their names and texts in one string.
pub struct SyntaxTree {
    rows: Vec<Row>,
    words: String,
    /// The rows that are not closed, outermost first.
    open: Vec<usize>,
    /// The name of the next row.
    name: Range<u32>,
}

impl SyntaxTree {
    /// A syntax tree with room for a file of `size` bytes.
    pub fn new(size: usize) -> Self {
        Self {
            rows: Vec::with_capacity(size / 24),
            words: String::with_capacity(size),
            open: Vec::new(),
            name: 0..0,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn depth(&self) -> usize {
        self.open.len()
    }

    #[inline]
    fn keep(&mut self, word: &str) -> Range<u32> {
        let start = self.words.len() as u32;
        self.words.push_str(word);
        start..self.words.len() as u32
    }

    /// Names the value that is added next.
    #[inline]
    pub fn name(&mut self, name: &str) {
        self.name = self.keep(name);
    }

    #[inline]
    pub fn leaf(&mut self, token: Token, at: usize, text: &str) {
        let (name, text) = (std::mem::take(&mut self.name), self.keep(text));
        self.rows.push(Row { token, at: at as u32, name, text, below: 0 });
    }

    /// Starts a value: what is added until [`SyntaxTree::close`] lies below it.
    pub fn open(&mut self, token: Token, at: usize) -> Result<(), SyntaxError> {
        // The deepest struct may hold a vector, whose components XML writes as elements.
        if self.depth() == limits::DEPTH + 2 {
            let message = format!("values are nested deeper than the limit of {}", limits::DEPTH);
            return Err(SyntaxError { at, message });
        }
        self.open.push(self.rows.len());
        self.leaf(token, at, "");
        Ok(())
    }

    /// Ends the innermost open value, which holds `text`.
    pub fn close(&mut self, text: &str) {
        if let Some(index) = self.open.pop() {
            self.rows[index].below = (self.rows.len() - index - 1) as u32;
            self.rows[index].text = self.keep(text);
        }
    }

    /// The name of the innermost open value, and where it starts.
    pub fn innermost(&self) -> Option<(&str, usize)> {
        let item = Item { words: &self.words, row: &self.rows[*self.open.last()?], below: &[] };
        Some((item.name(), item.offset()))
    }

    /// The first value that was added.
    pub fn root(&self) -> Item<'_> {
        Item { words: &self.words, row: &self.rows[0], below: &self.rows[1..] }
    }
}

/// One value of a [`SyntaxTree`], and all that lies below it.
#[derive(Clone, Copy)]
pub struct Item<'a> {
    words: &'a str,
    row: &'a Row,
    below: &'a [Row],
}

impl<'a> Item<'a> {
    #[inline]
    pub fn token(self) -> Token {
        self.row.token
    }

    /// Where it starts in the file.
    #[inline]
    pub fn offset(self) -> usize {
        self.row.at as usize
    }

    #[inline]
    pub fn name(self) -> &'a str {
        self.word(&self.row.name)
    }

    #[inline]
    pub fn text(self) -> &'a str {
        self.word(&self.row.text)
    }

    #[inline]
    fn word(self, range: &Range<u32>) -> &'a str {
        &self.words[range.start as usize..range.end as usize]
    }

    /// The members of an object, the elements of an array, or the attributes and children of an element.
    #[inline]
    pub fn children(self) -> impl Iterator<Item = Self> {
        let mut rows = self.below;
        std::iter::from_fn(move || {
            let (row, rest) = rows.split_first()?;
            let below;
            (below, rows) = rest.split_at(row.below as usize);
            Some(Self { words: self.words, row, below })
        })
    }

    pub fn attribute(self, name: &str) -> Option<Self> {
        self.children().find(|child| child.token() == Token::Attribute && child.name() == name)
    }

    /// Whether it can stand for a struct or a list, which JSON writes as `shape`.
    #[inline]
    pub fn is_container(self, token: Token) -> bool {
        self.token() == token || (self.token() == Token::Element && self.text().trim_ascii().is_empty())
    }

    /// The value in a few words, for a message.
    pub fn describe(self) -> String {
        let child = self.children().find(|child| child.token() == Token::Element);
        match (self.token(), child) {
            (Token::Null, _) => "null".into(),
            (Token::Bool | Token::Number, _) => clip(self.text()),
            (Token::String, _) => format!("the string {:?}", clip(self.text())),
            (Token::Array, _) => "a list".into(),
            (Token::Object, _) => "an object".into(),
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
