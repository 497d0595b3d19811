//! Notices that an earlier extraction into a source's folder now overrides what it was extracted from.

use std::fs;
use std::path::{Path, PathBuf};

use crate::assets::Assets;
use crate::view::ViewId;

/// A file of the output that is read as a loose asset, in place of an entry with other bytes.
pub struct OwnOutput<'a> {
    pub file: &'a Path,
    pub view: ViewId,
    /// The file that holds that entry.
    pub overridden: &'a Path,
}

/// The first such file of each view. `arguments` are the paths that `assets` were opened from.
pub fn find<'a>(assets: &'a Assets, arguments: &[&Path], output: &Path) -> Vec<OwnOutput<'a>> {
    let mut found: Vec<OwnOutput<'a>> = Vec::new();
    // An output that does not exist yet holds no file.
    let Ok(output) = fs::canonicalize(output) else { return found };
    let real_arguments: Vec<_> =
        arguments.iter().map(|path| fs::canonicalize(path).unwrap_or_default()).collect();

    for overriding in assets.overrides() {
        let (file, argument) = (overriding.winner.file(), overriding.winner.argument());
        let real_argument = &real_arguments[argument];
        let Ok(inner) = file.strip_prefix(arguments[argument]) else { continue };
        let Some(view) = view_in_output(real_argument.join(inner), &output) else { continue };
        let Some(&below) = overriding.overridden.last() else { continue };
        // A user who names the output, or a part of it, behind another source means it to override that.
        let is_meant = real_argument.starts_with(&output) && below.argument() != argument;
        if !is_meant && found.iter().all(|other| other.view != view) && !below.is_same_as(overriding.winner) {
            found.push(OwnOutput { file, view, overridden: below.file() });
        }
    }
    found
}

/// The view in whose folder in `output` the file at `path` lies.
fn view_in_output(path: PathBuf, output: &Path) -> Option<ViewId> {
    ViewId::from_name(path.strip_prefix(output).ok()?.iter().next()?.to_str()?)
}
