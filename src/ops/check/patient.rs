//! An asset as the search for a remedy sees it.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use super::exam::{Exam, State};
use crate::parser::{decode, walk_fields};
use crate::schema::{Catalog, StructId};
use crate::value::{Value, align};

/// What a parse costs apart from its bytes.
const OVERHEAD: usize = 1 << 10;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Health {
    Failed,
    Doubtful,
    Sound,
}

#[derive(Clone, Copy)]
pub struct Patient {
    /// Its place among the exams.
    pub exam: usize,
    pub layout: StructId,
    /// The work of parsing it once, in bytes.
    pub cost: usize,
    pub health: Health,
    /// Set if a remedy must leave its values as they are.
    pub trusted: bool,
}

impl Patient {
    /// Only an asset that can be read, is not empty and has a layout is one.
    pub fn new(index: usize, exam: &Exam<'_>) -> Option<Self> {
        let health = match &exam.state {
            State::Exact(signs) if signs.is_empty() => Health::Sound,
            State::Exact(_) => Health::Doubtful,
            State::Failed(error) if error.misfit().is_some() => Health::Failed,
            _ => return None,
        };
        Some(Self {
            exam: index,
            layout: exam.pick?.layout,
            cost: exam.asset.size() as usize + OVERHEAD,
            health,
            trusted: false,
        })
    }
}

/// How an asset fares, and how many of its bools are true.
pub fn examine(catalog: &Catalog, layout: StructId, data: Vec<u8>) -> (Health, usize) {
    let document = decode(catalog, layout, data);
    if document.misfit().is_some() {
        return (Health::Failed, 0);
    }
    let (mut health, mut trues) = (Health::Sound, 0);
    walk_fields(catalog, layout, &document, |site| {
        health = if site.anomaly().is_some() { Health::Doubtful } else { health };
        trues += usize::from(site.node.value() == Value::Bool(true));
    });
    (health, trues)
}

/// A hash of an asset's values, each with the name of its field. The order of a table's rows does not count.
pub fn values(catalog: &Catalog, layout: StructId, data: Vec<u8>) -> u64 {
    let mut sum = 0u64;
    walk_fields(catalog, layout, &decode(catalog, layout, data), |site| {
        if site.ty.target().is_none() {
            sum = sum
                .wrapping_add(FixedState::default().hash_one((&site.field.name, align::digest(site.node))));
        }
    });
    sum
}
