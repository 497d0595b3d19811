//! What a decoder says about a field that refers to an asset. Finding that asset is the job of `assets`.

use std::borrow::Cow;

use crate::value::{FieldPath, Node};

pub struct ReferenceField<'a, 'p> {
    pub node: Node<'a>,
    pub path: &'p FieldPath<'a>,
    pub referent: Referent<'a>,
    /// Whether the asset belongs in the same package. If it does not, the field counts as a reference only
    /// when a source has the asset, and is never reported as missing.
    pub must_exist: bool,
}

/// The asset that a field refers to.
pub enum Referent<'a> {
    /// The name `[folder/][prefix!]Name.Type`. It has the type even if the field leaves that out.
    Name(Cow<'a, str>),
    Ids {
        type_id: u32,
        instance: u64,
    },
}
