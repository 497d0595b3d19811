//! Adds lines to the name list of a package, `sporemaster/names`.

use foldhash::{HashMap, HashSet};

use super::ChangedEntry;
use super::assign::AssetFile;
use crate::assets::{Asset, Assets};
use crate::base::text;
use crate::dbpf::names;
use crate::error::Error;
use crate::name::{Key, hash};

/// The key under which modding tools store the list. See "Names" in `docs/formats.md`.
const LIST_KEY: Key = Key {
    type_id: hash::name(b"txt"),
    group: hash::name(b"sporemaster"),
    instance: hash::name(b"names") as u64,
};

/// SporeModder-FX runs on Windows, so its lists have these line ends.
const DEFAULT_LINE_END: &str = "\r\n";

/// The name of a file, or of its group, that the output does not give yet.
pub struct WantedName<'f, 'a> {
    pub file: &'f AssetFile<'a>,
    pub name: &'f str,
    pub id: u32,
    pub is_group: bool,
    /// Whether its id is not its hash, but came from a name list. If that is a list of `--registry`, the name
    /// is not recorded, so that an extraction packs back to the package that it came from.
    pub has_listed_id: bool,
}

/// Adds to `list` each name of `old_list` whose id it lacks and an entry has. Returns those names.
pub fn restore_lines(base: &Assets, new_keys: &[Key], old_list: &[u8], list: &mut Vec<u8>) -> Vec<String> {
    let keys = base.iter().map(Asset::key).chain(new_keys.iter().copied());
    let used: HashSet<u32> = keys.flat_map(|key| [key.group, key.instance as u32]).collect();
    add_missing(list, old_list, |id| used.contains(&id))
}

/// One list with the names of all `lists`, whatever their order.
pub fn union(mut lists: Vec<&[u8]>) -> Vec<u8> {
    lists.sort_unstable();
    let mut union = lists[0].to_vec();
    for other in &lists[1..] {
        add_missing(&mut union, other, |_| true);
    }
    union
}

/// Adds to `list` each name of `other` whose id it lacks, if that `is_wanted`. Returns those names.
fn add_missing(list: &mut Vec<u8>, other: &[u8], is_wanted: impl Fn(u32) -> bool) -> Vec<String> {
    let listed = HashMap::from_iter(read(list));
    // The last line for an id is the one that counts.
    let mut seen = HashSet::default();
    let mut missing: Vec<_> = read(other).into_iter().rev().filter(|(id, _)| seen.insert(*id)).collect();
    missing.retain(|(id, _)| is_wanted(*id) && !listed.contains_key(id));
    missing.reverse();
    append(list, &Vec::from_iter(missing.iter().filter_map(|(id, name)| line(*id, name))));
    missing.into_iter().map(|(_, name)| name).collect()
}

/// Adds the names to the last list of the output, and puts that among `changes`. Returns those that no list
/// gives even then.
pub fn add_lines<'f, 'a>(
    base: &'a Assets,
    files: &[AssetFile<'a>],
    wanted: Vec<WantedName<'f, 'a>>,
    may_create_list: bool,
    changes: &mut Vec<ChangedEntry<'a>>,
) -> Result<Vec<WantedName<'f, 'a>>, Error> {
    if wanted.is_empty() {
        return Ok(wanted);
    }
    let in_base = base.iter().map(|asset| (asset.key(), Some(asset)));
    let new = files.iter().filter(|file| file.replaces.is_none()).map(|file| (file.key, None));
    let (mut listed, mut last) = (HashMap::default(), None);
    for (key, replaces) in in_base.chain(new).filter(|&(key, _)| names::is_embedded_list(key)) {
        let list = ChangedEntry::current(key, replaces, changes)?;
        listed.extend(read(&list.data));
        last = Some(list);
    }
    // New lists may share one key, and then the loop above has found only the first.
    for list in changes.iter().filter(|list| list.replaces.is_none() && names::is_embedded_list(list.key)) {
        listed.extend(read(&list.data));
    }
    let empty = || {
        may_create_list.then_some(ChangedEntry {
            key: LIST_KEY,
            replaces: None,
            data: Vec::new(),
            file: None,
        })
    };
    let Some(mut list) = last.or_else(empty) else { return Ok(wanted) };

    let (mut lines, mut lost) = (Vec::new(), Vec::new());
    for wanted in wanted {
        match (listed.get(&wanted.id), line(wanted.id, wanted.name)) {
            (Some(name), _) if name.eq_ignore_ascii_case(wanted.name) => {}
            (None, Some(line)) if !wanted.has_listed_id => {
                lines.push(line);
                listed.insert(wanted.id, wanted.name.into());
            }
            // A second line for an id would rename the entries that have it already.
            _ => lost.push(wanted),
        }
    }
    if !lines.is_empty() {
        append(&mut list.data, &lines);
        list.put_among(changes);
    }
    Ok(lost)
}

fn read(list: &[u8]) -> Vec<(u32, String)> {
    let mut all = Vec::new();
    names::read(&text::decode_file(list).text, |id, name| all.push((id, name.into())));
    all
}

/// The line that gives `name` to `id`. There is none if a list would take the name for a comment, or trim it.
fn line(id: u32, name: &str) -> Option<String> {
    let with_id = format!("{name}\t{}", hash::spell_id(id));
    let is_right = |line: &String| {
        read(line.as_bytes()).contains(&(id, name.into())) && names::warnings(line).is_empty()
    };
    [name.into(), with_id].into_iter().find(is_right)
}

fn append(list: &mut Vec<u8>, lines: &[String]) {
    if lines.is_empty() {
        return;
    }
    // The list may have any encoding that an editor saves, but only UTF-8 can take every name.
    let mut text = text::decode_file(list).text.into_owned();
    let line_end = if text.contains('\n') && !text.contains('\r') { "\n" } else { DEFAULT_LINE_END };
    let mut addition = String::from(if text.is_empty() || text.ends_with('\n') { "" } else { line_end });
    addition.extend(lines.iter().flat_map(|line| [line, line_end]));
    let is_utf16 = list.starts_with(b"\xFF\xFE") || list.starts_with(b"\xFE\xFF");
    if addition.is_ascii() && !is_utf16 {
        list.extend(addition.as_bytes());
    } else {
        text.push_str(&addition);
        *list = text.into_bytes();
    }
}
