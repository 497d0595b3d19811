//! Adds the text of a language to the localized strings of a document.

use std::mem;

use super::{Cell, Document, Form, Kind, LabelId};

impl Document {
    /// Gives some structs a last member `localized`. Each of `texts` comes after the
    /// [index](super::Node::index) of its struct. They are in that order, and none of the structs lies in
    /// another of them.
    ///
    /// The result is for rendering only, because a decoder would not know the new members.
    pub(crate) fn with_localized(mut self, texts: Vec<(usize, Box<str>)>) -> Self {
        if texts.is_empty() {
            return self;
        }
        let cells = mem::take(&mut self.cells);
        let mut own_texts = mem::take(&mut self.copied_texts).into_iter().map(|(_, text)| text);
        let (structs, new_texts): (Vec<usize>, Vec<_>) = texts.into_iter().unzip();
        let mut additions = structs.iter().zip(new_texts).peekable();
        let structs_before = |index: usize| structs.partition_point(|&other| other < index);
        let last_below = |index: usize| index + cells[index].len as usize;

        self.cells.reserve_exact(cells.len() + structs.len());
        for (index, &(mut cell)) in cells.iter().enumerate() {
            // A list or struct counts the cells below it. It gains one for each of the structs that it is or
            // holds.
            if cell.kind.has_children() {
                cell.len += (structs_before(last_below(index) + 1) - structs_before(index)) as u32;
            }
            self.push(cell, if cell.form == Form::CopiedText { own_texts.next() } else { None });
            if let Some((&parent, text)) = additions.next_if(|&(&parent, _)| last_below(parent) == index) {
                let (label, kind, form) = (LabelId::LOCALIZED, Kind::Text, Form::CopiedText);
                self.push(Cell { offset: cells[parent].offset, len: 0, label, kind, form }, Some(text));
            }
        }
        self
    }

    fn push(&mut self, cell: Cell, copied_text: Option<Box<str>>) {
        self.copied_texts.extend(copied_text.map(|text| (self.cells.len(), text)));
        self.cells.push(cell);
    }
}
