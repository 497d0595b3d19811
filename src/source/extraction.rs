//! Tells whether a source is a subfolder of a tree that `extract` wrote.
//!
//! The folder of a view gives a meaning to the two levels below it: in `data/Phase/caves/`, `caves` is a
//! group. If the user names that subfolder alone, the view's folder lies above the source. But a modder's own
//! `data/Phase/edits/` has just such a path by chance. So the files must show which it is.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use super::FileHead;
use super::archive::is_named_as_archive;
use super::loose_name::{LoosePath, is_prefix};
use crate::base::text;
use crate::dbpf::names;
use crate::decode::TypeTable;
use crate::name::{AssetName, hash};
use crate::view::{TreePath, ViewId};

/// The group of the name list that modding tools put into a package.
const NAME_LIST_GROUP: &str = "sporemaster";

/// What is known of the entries that a source is laid over.
pub trait EarlierEntries {
    fn have_group(&self, name: &str) -> bool;

    /// Whether a file with this name, and in no group's folder, would replace one of them.
    fn are_replaced_by(&self, name: AssetName<'_>) -> bool;
}

/// A file or folder that the user named, and how the paths of its files are read.
pub struct SourceRoot<'a> {
    given: &'a Path,
    /// The same from the root of the filesystem. A path like `.` hides the names of the folders above.
    real: PathBuf,
    is_in_extraction: bool,
}

impl<'a> SourceRoot<'a> {
    /// `files` are those that lie in `given`. They and `earlier` are only looked at if a folder that is named
    /// like a view lies closely above.
    pub fn new<E: EarlierEntries>(
        given: &'a Path,
        real: PathBuf,
        files: impl Iterator<Item = PathBuf>,
        types: &TypeTable,
        earlier: impl FnOnce() -> E,
    ) -> Self {
        let is_below_view = view_folders_above(&real).next().is_some();
        let mut root = Self { given, real, is_in_extraction: false };
        root.is_in_extraction = is_below_view && root.holds_extracted_files(files, types, &earlier());
        root
    }

    /// The path of a file that was `found` in this source.
    pub fn path_of(&self, found: &Path) -> LoosePath {
        let inner = found.strip_prefix(self.given).unwrap_or(found);
        let mut real = self.real.clone();
        real.extend(inner);
        let view_depth = if self.is_in_extraction { usize::MAX } else { inner.iter().count() };
        LoosePath::new(&real, view_depth)
    }

    fn holds_extracted_files(
        &self,
        files: impl Iterator<Item = PathBuf>,
        types: &TypeTable,
        earlier: &impl EarlierEntries,
    ) -> bool {
        let (mut has_extracted_name, mut has_other_meaning, mut needs_view) = (false, false, false);
        for file in files {
            let path = self.path_of(&file);
            for tree_path in path.with_view_above_source() {
                let is_surely_group =
                    |group| hash::is_hex_id(group) || names::is_alias(group) || earlier.have_group(group);
                if tree_path.group.is_some_and(is_surely_group) {
                    return true;
                }
                let Some(name) = name_if_extracted(tree_path) else { continue };
                has_extracted_name = true;
                let is_archive =
                    is_named_as_archive(&file) || FileHead::read(&file).is_ok_and(|head| head.is_archive());
                let is_edit = tree_path.group.is_some_and(|group| !is_prefix(group, name.stem))
                    && earlier.are_replaced_by(name);
                has_other_meaning |= is_archive || is_edit;
                // Without the view's folder, such a file would be no asset at all.
                needs_view |= !types.has_decoder_for_file(name);
            }
        }
        has_extracted_name
            && !has_other_meaning
            && (needs_view || view_folders_above(&self.real).any(has_group_of_extraction))
    }
}

/// The folders above `source` that are named like a view. A file lies at most three levels below its view.
fn view_folders_above(source: &Path) -> impl Iterator<Item = &Path> {
    let is_view =
        |folder: &&Path| folder.file_name().and_then(OsStr::to_str).and_then(ViewId::from_name).is_some();
    source.ancestors().skip(1).take(3).filter(is_view)
}

/// Whether a type's folder in `view_folder` holds a group that a modder would not make: one without a name,
/// or that of the name list, which names all others.
fn has_group_of_extraction(view_folder: &Path) -> bool {
    let list = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten();
    let mut groups = list(view_folder).flat_map(|type_folder| list(&type_folder.path()));
    groups.any(|group| {
        group.file_name().to_str().is_some_and(|name| hash::is_hex_id(name) || name == NAME_LIST_GROUP)
    })
}

/// The name of the asset, if `extract` could have written `path`: with its view's suffix, and in its type's
/// folder.
fn name_if_extracted(path: TreePath<'_>) -> Option<AssetName<'_>> {
    let name = AssetName::parse_file_name(text::strip_suffix(path.name, path.view?.suffix())?)?;
    path.is_in_folder_of(name.extension).then_some(name)
}
