//! How one file names another. The rule is UnityPy's: only the last part of a path counts, in any letter
//! case.

use crate::name::{FileLink, RESOURCE_EXTENSIONS, is_named_as_resource};

/// A WebGL build may store this file with `_` for each space.
const DEFAULT_RESOURCES: &str = "unity default resources";

/// The link names of the engine's own files, which come with a player and not with its bundles.
const ENGINE_FILES: [&str; 3] = [DEFAULT_RESOURCES, "unity_builtin_extra", "unity editor resources"];

/// Only the editor has the files below this folder.
const EDITOR_FOLDER: &str = "library/";

fn last_part(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// What all paths have in common that lead to the file at `path`.
pub fn link_name(path: &str) -> Box<str> {
    let name = last_part(path).to_lowercase();
    if name.replace('_', " ") == DEFAULT_RESOURCES { DEFAULT_RESOURCES.into() } else { name.into() }
}

/// The link that a serialized file makes with `path`.
pub fn link_to(path: &str, from_loose_file: bool) -> FileLink {
    let (name, link_name) = (last_part(path), link_name(path));
    let is_editors = path.to_ascii_lowercase().starts_with(EDITOR_FOLDER);
    FileLink {
        name: name.into(),
        is_beside: name == path && (from_loose_file || is_named_as_resource(name)),
        is_external: is_editors || ENGINE_FILES.contains(&&*link_name),
        link_name,
    }
}

/// The link to a file that has no path, and that only the editor knows by its `guid`.
pub fn link_to_guid(guid: [u8; 16]) -> FileLink {
    // Unity writes the lower half of each byte first.
    let name: String = guid.iter().map(|byte| format!("{:02x}", byte.rotate_left(4))).collect();
    FileLink { is_external: true, ..link_to(&name, false) }
}

/// The names that the resources of the serialized file `name` have, if there are any: `level0.resS`, but
/// `resources.assets.resS` and `resources.resource`.
pub fn resource_names(name: &str) -> [String; 2] {
    let ([pixels, sounds], name) = (RESOURCE_EXTENSIONS, last_part(name));
    [format!("{name}{pixels}"), format!("{}{sounds}", name.strip_suffix(".assets").unwrap_or(name))]
}
