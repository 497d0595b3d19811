//! Tells the user which assets are new, because a misspelt file name turns an edit into a new asset.

use super::assign::AssetFile;
use super::{Note, Notes};
use crate::assets::Assets;
use crate::base::text;
use crate::view::TreePath;

/// Only this many new assets are named, so that a large mod does not flood the terminal.
const MAX_NAMED: usize = 5;

pub fn report(base: &Assets, files: &[AssetFile<'_>], notes: &mut Notes) {
    let added: Vec<_> = files.iter().filter(|file| file.replaces.is_none()).collect();
    for file in &added {
        if base.with_key(file.key).next().is_none()
            && let Some(other) = base.with_instance(file.key.type_id, file.key.instance).next()
        {
            let problem = format!("the base has this name in another group, as {}", other.path());
            let folder = TreePath { name: "", ..other.tree_path() };
            notes.warn(&file.path, format_args!("{problem}; to replace it, put the file in {folder}"));
        }
    }
    for (position, file) in added.iter().take(MAX_NAMED).enumerate() {
        let mut message = String::from("a new asset");
        if position + 1 == MAX_NAMED && added.len() > MAX_NAMED {
            message += &format!(", like {} more", added.len() - MAX_NAMED);
        }
        let of_same_type =
            base.iter().filter(|asset| asset.has_name() && asset.key().type_id == file.key.type_id);
        let other_stems = of_same_type
            .map(|asset| asset.stem().0)
            .filter(|stem| !stem.eq_ignore_ascii_case(&file.name.stem));
        message += &text::did_you_mean(&file.name.stem, other_stems);
        notes.additions.push(Note::new(&file.path, message));
    }
}
