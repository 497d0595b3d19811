//! Decides which entry each file is: one of the base, or a new one, and in which layout.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::collections::hash_map::Entry;
use std::fs;
use std::path::Path;

use foldhash::{HashMap, HashSet};

use super::files::File;
use super::{Notes, Request};
use crate::assets::{Asset, Assets, Child, Directory, Error, ErrorKind, Keys, LooseName, name_table};
use crate::base::{hash, text};
use crate::dbpf::Key;
use crate::schema::{Build, Format, NAME_TABLE_TYPE, StructId};

pub struct Target<'a> {
    pub file: File,
    pub name: LooseName,
    pub key: Key,
    pub replaces: Option<Asset<'a>>,
    pub format: Option<&'a Format>,
    /// Unknown if there is no format, or nothing to choose one of its layouts by.
    pub layout: Option<StructId>,
    /// The `n` of a new `Name@n.Type`, which shares its key with `Name.Type`.
    twin: Option<u32>,
}

/// The target of each file that has one. No two share an entry, and each rendering has a layout.
pub fn assign<'a>(
    base: &'a Assets,
    files: Vec<(File, Option<LooseName>)>,
    request: &Request<'_>,
    notes: &mut Notes,
) -> Result<Vec<Target<'a>>, Error> {
    // A list that cannot be read is reported when it is packed.
    let lists = files.iter().filter(|(_, name)| name.as_ref().is_some_and(LooseName::is_name_list));
    let keys = base.keys(lists.filter_map(|(file, _)| fs::read(&file.path).ok()));
    let finder = Finder { base, keys, build: request.build, flat: OnceCell::new(), layouts: layouts(base) };
    let (mut targets, mut skipped) = (Vec::new(), Vec::new());
    for (file, name) in files {
        let path = file.path.clone();
        match finder.target(file, name) {
            Ok(Some(target)) => targets.push(target),
            Ok(None) => skipped.push(path),
            Err(why) => notes.mistake(&path, why),
        }
    }
    const FORMS: &str = "Name.Type.json, Name.Type.xml or Name.Type";
    let refusal = |why: String| Err(Error::new(ErrorKind::Source, why).in_file(request.folder));
    if targets.is_empty() && notes.mistakes.is_empty() {
        return refusal(format!("this folder holds no asset ({FORMS})"));
    }
    if let Some(first) = skipped.first() {
        let others = text::count(skipped.len() - 1, "other file", "other files");
        let with = if skipped.len() > 1 { format!(" with {others}") } else { String::new() };
        notes.warn(first, format_args!("skipped{with}; an asset is named {FORMS}"));
    }

    let undecided = targets.iter().filter(|target| target.file.syntax.is_some() && target.layout.is_none());
    let types: BTreeSet<_> = undecided.filter_map(|target| Some(target.format?.name.as_str())).collect();
    if !types.is_empty() {
        let types = Vec::from_iter(types).join(", ");
        return refusal(format!(
            "the game's builds differ in the layout of {types}; give --build 103 or --build 127"
        ));
    }
    find_twins(&finder, &mut targets);
    Ok(without_rivals(targets, notes))
}

/// An entry of the base for each type that has two layouts.
fn layouts(base: &Assets) -> Vec<Asset<'_>> {
    let of_type = |type_id| base.iter().find(|asset| asset.key().type_id == type_id);
    base.votes().filter_map(|(_, format, _)| of_type(format.type_id)).collect()
}

struct Finder<'a> {
    base: &'a Assets,
    keys: Keys,
    build: Option<Build>,
    flat: OnceCell<Directory>,
    layouts: Vec<Asset<'a>>,
}

impl<'a> Finder<'a> {
    /// `None` for a file that is no asset.
    fn target(&self, file: File, name: Option<LooseName>) -> Result<Option<Target<'a>>, String> {
        let (catalog, rendered) = (self.base.catalog(), file.syntax.is_some());
        let Some(name) = name else {
            let untyped = "its name gives no type; call it Name.Type.json or Name.Type.xml";
            return if rendered { Err(untyped.into()) } else { Ok(None) };
        };
        let key = self.keys.key(self.base.type_id(&name.extension), name.group.as_deref(), &name.stem);
        let replaces =
            self.by_path(&name).map_or_else(|| self.by_key(&name, key), |asset| Ok(Some(asset)))?;
        let is_other_bin =
            name.extension.eq_ignore_ascii_case(NAME_TABLE_TYPE) && !name_table::is_catalog_name(&name.stem);
        let format = replaces.map_or(catalog.format(key.type_id).filter(|_| !is_other_bin), Asset::format);
        if format.is_none() {
            let folder = file.path.parent().and_then(Path::file_name).unwrap_or_default();
            let extracted =
                name.extracted || name.group.is_some() || folder.eq_ignore_ascii_case(&name.extension);
            let has_type =
                replaces.is_some() || extracted || hash::literal(name.extension.as_bytes()).is_some();
            if rendered {
                let others = catalog.formats().iter().map(|format| &format.name).filter(|_| !is_other_bin);
                let hint = text::did_you_mean(&name.extension, others);
                return Err(format!("no format describes the type {}{hint}", name.extension));
            } else if !has_type {
                return Ok(None);
            }
        }
        if let (None, Some(alias)) = (replaces, self.keys.unknown_alias(name.group.as_deref(), &name.stem)) {
            return Err(format!("no name list gives the id of the alias {alias}; give one with --registry"));
        }
        let layout = replaces.and_then(Asset::pick).map(|pick| pick.layout).or_else(|| self.layout(format?));
        Ok(Some(Target {
            file,
            name,
            key: replaces.map_or(key, Asset::key),
            replaces,
            format,
            layout,
            twin: None,
        }))
    }

    /// The entry that the tree of the base shows under this name, with `--flat` if no group is given.
    fn by_path(&self, name: &LooseName) -> Option<Asset<'a>> {
        let grouped = self.base.directory();
        let directory = if name.group.is_some() { grouped } else { self.flat.get_or_init(|| grouped.flat()) };
        let file = format!("{}.{}", name.stem, name.extension);
        let mut child = Child::Folder(Directory::ROOT);
        for part in [Some(&name.extension), name.group.as_ref(), Some(&file)].into_iter().flatten() {
            let Child::Folder(folder) = child else { return None };
            child = self.base.lookup(directory, folder, part)?;
        }
        let Child::File(index) = child else { return None };
        Some(self.base.at(index as usize))
    }

    /// The entry that a file would hide as a loose asset: `a!x` and `x` are one, unless a group parts them.
    fn by_key(&self, name: &LooseName, key: Key) -> Result<Option<Asset<'a>>, String> {
        let mut candidates = self.base.with_id(key.type_id, key.instance);
        let exact = candidates.clone().find(|asset| asset.key() == key);
        let near = |asset: &Asset<'_>| name.group.is_none() && (key.group == 0 || asset.key().group == 0);
        let Some(asset) = exact.or_else(|| candidates.find(near)) else { return Ok(None) };
        let [ours, theirs] = [&name.stem, name_table::split(asset.name()).0]
            .map(|stem| stem.rsplit('!').next().unwrap_or(stem));
        if !asset.is_named() || hash::literal(ours.as_bytes()).is_some() || ours.eq_ignore_ascii_case(theirs)
        {
            return Ok(Some(asset));
        }
        Err(format!("its name has the same hash as {} in the base; choose another", asset.name()))
    }

    /// The layout of a new asset: that of its like in the base, or else that of the build.
    fn layout(&self, format: &Format) -> Option<StructId> {
        if let [only] = format.layouts[..] {
            return Some(only);
        }
        if let Some(like) = self.layouts.iter().find(|asset| asset.key().type_id == format.type_id) {
            return Some(like.pick()?.layout);
        }
        let build = self.build.or_else(|| self.layouts.iter().find_map(|asset| asset.pick()?.build))?;
        Some(self.base.catalog().layout(format, build))
    }
}

/// Gives a new `Name@n.Type` the key of `Name.Type`, if there is one, and a place behind it.
fn find_twins(finder @ Finder { base, .. }: &Finder<'_>, targets: &mut [Target<'_>]) {
    let keys: HashSet<Key> = targets.iter().map(|target| target.key).collect();
    for target in targets.iter_mut().filter(|target| target.replaces.is_none()) {
        let Some((bare, number)) = target.name.stem.rsplit_once('@') else { continue };
        let key = Key { instance: finder.keys.key(0, None, bare).instance, ..target.key };
        let exists =
            keys.contains(&key) || base.with_id(key.type_id, key.instance).any(|asset| asset.key() == key);
        if let Some(number) = number.parse().ok().filter(|_| exists) {
            target.name.stem.truncate(bare.len());
            (target.key, target.twin) = (key, Some(number));
        }
    }
    targets.sort_by_key(|target| target.twin);
}

/// Keeps the first file for each entry. Any other is a mistake.
fn without_rivals<'a>(targets: Vec<Target<'a>>, notes: &mut Notes) -> Vec<Target<'a>> {
    let mut kept: Vec<Target<'a>> = Vec::with_capacity(targets.len());
    let mut claims = HashMap::default();
    for target in targets {
        match claims.entry((target.key, target.replaces.map(Asset::index), target.twin)) {
            Entry::Vacant(free) => {
                free.insert(kept.len());
                kept.push(target);
            }
            Entry::Occupied(taken) => {
                let first = kept[*taken.get()].file.path.display();
                notes.mistake(
                    &target.file.path,
                    format_args!("this is the same asset as {first}; keep one of them"),
                );
            }
        }
    }
    kept
}
