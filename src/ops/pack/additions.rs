//! Names the assets that the base lacks, because a slip in a file's name turns an edit into a new asset.

use super::target::Target;
use super::{Note, Notes};
use crate::assets::{Assets, name_table};
use crate::base::text;

/// How many of them are named.
const SHOWN: usize = 5;

pub fn report(base: &Assets, targets: &[Target<'_>], notes: &mut Notes) {
    let added: Vec<_> = targets.iter().filter(|target| target.replaces.is_none()).collect();
    for Target { file, key, .. } in &added {
        let mut namesakes = base.with_id(key.type_id, key.instance);
        if let Some(other) = namesakes.clone().next().filter(|_| namesakes.all(|it| it.key() != *key)) {
            let (path, group) = (other.path(), other.group_name());
            let advice = format_args!("to replace it, put the file in {}/{group}/", other.type_name());
            notes.warn(
                &file.path,
                format_args!("the base has this name in another group, as {path}; {advice}"),
            );
        }
    }
    for (place, Target { file, name, key, .. }) in added.iter().take(SHOWN).enumerate() {
        let kin = base.iter().filter(|asset| asset.is_named() && asset.key().type_id == key.type_id);
        let stems = kin.map(|asset| name_table::split(asset.name()).0);
        let hint =
            text::did_you_mean(&name.stem, stems.filter(|stem| !stem.eq_ignore_ascii_case(&name.stem)));
        let rest = added.len() - place - 1;
        let more = if place + 1 == SHOWN && rest > 0 { format!(", like {rest} more") } else { String::new() };
        notes.additions.push(Note::new(&file.path, format_args!("a new asset{more}{hint}")));
    }
}
