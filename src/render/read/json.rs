//! Parses JSON into a syntax tree. A number keeps its digits, because only its field's type says how to round
//! it. A member that is given twice stays twice, so that it can be reported.

use jiter::{Jiter, JiterError, Peek};

use super::syntax_tree::{SyntaxError, SyntaxKind, SyntaxTree};

pub fn parse(text: &str) -> Result<SyntaxTree, SyntaxError> {
    // Python writes NaN and Infinity without quotes.
    let jiter = Jiter::new(text.as_bytes()).with_allow_inf_nan();
    let mut reader = Reader { text, jiter, tree: SyntaxTree::new(text.len()) };
    match reader.document() {
        Ok(()) => Ok(reader.tree),
        Err(SyntaxError { at, .. }) if matches!(text.as_bytes().get(at..at + 2), Some(b"//" | b"/*")) => {
            Err(SyntaxError { at, message: "JSON cannot hold comments".into() })
        }
        Err(error) => Err(error),
    }
}

impl From<JiterError> for SyntaxError {
    fn from(error: JiterError) -> Self {
        Self { at: error.index, message: format!("not valid JSON: {}", error.error_type) }
    }
}

struct Reader<'a> {
    text: &'a str,
    jiter: Jiter<'a>,
    tree: SyntaxTree,
}

impl Reader<'_> {
    fn document(&mut self) -> Result<(), SyntaxError> {
        let first = self.jiter.peek()?;
        self.value(first)?;
        Ok(self.jiter.finish()?)
    }

    fn value(&mut self, peek: Peek) -> Result<(), SyntaxError> {
        let at = self.jiter.current_index();
        match peek {
            Peek::String => self.tree.leaf(SyntaxKind::String, at, self.jiter.known_str()?),
            Peek::Array => {
                self.tree.open(SyntaxKind::Array, at)?;
                let mut next = self.jiter.known_array()?;
                while let Some(peek) = next {
                    self.value(peek)?;
                    next = self.jiter.array_step()?;
                }
                self.tree.close("");
            }
            Peek::Object => {
                self.tree.open(SyntaxKind::Object, at)?;
                let mut next = self.jiter.known_object()?;
                while let Some(name) = next {
                    self.tree.set_next_name(name);
                    let peek = self.jiter.peek()?;
                    self.value(peek)?;
                    next = self.jiter.next_key()?;
                }
                self.tree.close("");
            }
            _ => {
                let syntax_kind = match peek {
                    Peek::Null => self.jiter.known_null().map(|()| SyntaxKind::Null),
                    Peek::True | Peek::False => self.jiter.known_bool(peek).map(|_| SyntaxKind::Bool),
                    _ => self.jiter.known_number_bytes(peek).map(|_| SyntaxKind::Number),
                };
                self.tree.leaf(syntax_kind?, at, &self.text[at..self.jiter.current_index()]);
            }
        }
        Ok(())
    }
}
