//! How an object names another inner file than its own.

use crate::base::text;

/// The way from an object to the file that holds one of its targets or its resource.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileLink {
    /// The file's name, for messages.
    pub name: Box<str>,
    /// The file is one whose container gives it this link name. No file has an empty one.
    pub link_name: Box<str>,
    /// The file lies in the same folder on disk, so a namesake in another folder of that source is not it.
    pub is_beside: bool,
    /// The file is not shipped with the one that links to it, so nothing is wrong if no source has it.
    pub is_external: bool,
}

impl FileLink {
    /// A link that no file answers to.
    pub fn to_nowhere(name: String) -> Self {
        Self { name: name.into(), link_name: "".into(), is_beside: false, is_external: false }
    }
}

/// The extensions of the inner files that hold the pixels and the sounds of objects.
pub const RESOURCE_EXTENSIONS: [&str; 2] = [".resS", ".resource"];

pub fn is_named_as_resource(name: &str) -> bool {
    RESOURCE_EXTENSIONS.iter().any(|extension| text::strip_suffix(name, extension).is_some())
}
