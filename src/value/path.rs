//! The path from a root to one of its values: `markers[3].pos`.

use std::fmt;

#[derive(Clone, Copy)]
pub enum Step<'a> {
    Field(&'a str),
    Index(usize),
}

/// The steps of a walk so far. It is only turned into text where something is reported.
#[derive(Clone, Default)]
pub struct FieldPath<'a>(Vec<Step<'a>>);

impl<'a> FieldPath<'a> {
    #[inline]
    pub fn push(&mut self, step: Step<'a>) {
        self.0.push(step);
    }

    #[inline]
    pub fn pop(&mut self) {
        self.0.pop();
    }

    pub fn depth(&self) -> usize {
        self.0.len()
    }

    /// `path` without the numbers in its brackets: what all elements of a list have in common.
    pub fn without_indexes(path: &str) -> String {
        let pieces = path.split_inclusive('[').map(|piece| {
            let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit());
            if rest.starts_with(']') { rest } else { piece }
        });
        pieces.collect()
    }
}

impl fmt::Display for FieldPath<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, step) in self.0.iter().enumerate() {
            match step {
                Step::Field(name) if position == 0 => write!(f, "{name}")?,
                Step::Field(name) => write!(f, ".{name}")?,
                Step::Index(index) => write!(f, "[{index}]")?,
            }
        }
        Ok(())
    }
}
