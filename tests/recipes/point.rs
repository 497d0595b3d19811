//! An example of a decoder. A `point` is the bytes `x` and `y`, with a byte of padding between them.

use std::sync::Arc;

use super::{Decoder, TypeTable};
use crate::value::{Builder, Document, Kind, Label, Labels, Misfit, Problem};

const SIZE: usize = 3;
const FIELDS: [(&str, usize); 2] = [("x", 0), ("y", 2)];

pub fn decoder(_: &TypeTable) -> Box<dyn Decoder> {
    Box::new(PointDecoder)
}

struct PointDecoder;

impl Decoder for PointDecoder {
    fn decode(&self, data: Vec<u8>) -> Document {
        let mut labels = Labels::default();
        let mut label = |label| labels.add(label).expect("there are few labels");

        let mut builder = Builder::new(data.len());
        let root = builder.open(label(Label::root("point")), Kind::Struct, 0);
        for (name, offset) in FIELDS {
            if offset < data.len() {
                builder.leaf(label(Label::new(name)), Kind::U8, offset, 1);
            }
        }
        builder.close(root);

        let misfit = match data.len() {
            SIZE => None,
            len @ ..SIZE => Some(Misfit::new(len, Problem::ShortRoot { needed: SIZE, len })),
            len => Some(Misfit::new(SIZE, Problem::LeftOver(len - SIZE))),
        };
        builder.finish(data, Arc::new(labels), misfit.map(|misfit| misfit.inside("point")))
    }
}
