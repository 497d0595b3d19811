//! What a decoder says about a field that refers to an asset. Finding that asset is the job of `assets`.

use std::borrow::Cow;

use crate::name::{FileLink, Key};
use crate::value::{FieldPath, Node};

pub struct ReferenceField<'a, 'p> {
    pub node: Node<'a>,
    pub path: &'p FieldPath<'a>,
    pub referent: Referent<'a>,
    pub presence: Presence,
}

/// What it means if no source has the asset that a field refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    /// It belongs in the same package, so it is missing.
    Required,
    /// It belongs in another package, as models and scripts do, so nothing is wrong.
    External,
    /// The field may mean no asset at all, and is then no reference.
    Uncertain,
}

/// The asset that a field refers to.
pub enum Referent<'a> {
    /// The name `[folder/][prefix!]Name.Type`. It has the type even if the field leaves that out.
    Name(Cow<'a, str>),
    Ids {
        type_id: u32,
        instance: u64,
    },
    /// The entry with exactly this key.
    Key(Key),
    Object(Pointer<'a>),
}

/// The way from one object to another.
pub struct Pointer<'a> {
    /// It is `None` for the file of the object that has the pointer.
    pub file: Option<Cow<'a, FileLink>>,
    pub object_id: i64,
}
