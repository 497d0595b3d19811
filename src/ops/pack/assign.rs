//! Decides which entry each file is: one of the base or a new one, and with which layout.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::files::InputFile;
use super::{Notes, PackOptions};
use crate::assets::{Asset, Assets, ListedIds};
use crate::base::text;
use crate::error::Error;
use crate::name::{Key, Stem, hash};
use crate::render::read::Syntax;
use crate::schema::{Build, Format, StructId};
use crate::source::LooseName;
use crate::view::TreePath;

const FILE_NAME_FORMS: &str = "Name.Type.json, Name.Type.xml or Name.Type";

/// A file that is known to be an asset, and the entry that it becomes.
pub struct AssetFile<'a> {
    pub path: PathBuf,
    pub name: LooseName,
    /// It is `None` if the file holds the bytes of the entry, and not a rendering.
    pub syntax: Option<Syntax>,
    pub key: Key,
    /// The entry of the base that it takes the place of.
    pub replaces: Option<Asset<'a>>,
    pub format: Option<&'a Format>,
    /// It is `None` if there is no format, or nothing to choose one of its layouts by.
    pub layout: Option<StructId>,
    /// The `n` of a new `Name@n.Type`, which shares its key with `Name.Type`.
    copy: Option<u32>,
}

/// Those of `files` that are assets. No two of them become the same entry, and each rendering has a layout.
pub fn assign<'a>(
    base: &'a Assets,
    files: Vec<InputFile>,
    options: &PackOptions<'_>,
    notes: &mut Notes,
) -> Result<Vec<AssetFile<'a>>, Error> {
    let assigner = Assigner::new(base, &files, options.build);
    let (mut assets, mut skipped) = (Vec::new(), Vec::new());
    for file in files {
        let path = file.path.clone();
        match assigner.assign(file) {
            Ok(Some(asset)) => assets.push(asset),
            Ok(None) => skipped.push(path),
            Err(mistake) => notes.mistake(&path, mistake),
        }
    }
    if assets.is_empty() && notes.mistakes.is_empty() {
        return Err(Error::bad_source(
            options.folder,
            format_args!("this folder holds no asset ({FILE_NAME_FORMS})"),
        ));
    }
    if let [first, others @ ..] = &skipped[..] {
        let with_others = match others.len() {
            0 => String::new(),
            count => format!(" with {}", text::count(count, "other file", "other files")),
        };
        notes.warn(first, format_args!("skipped{with_others}; an asset is named {FILE_NAME_FORMS}"));
    }
    require_layouts(&assets, options.folder)?;
    assigner.find_copies(&mut assets);
    Ok(without_duplicates(assets, notes))
}

/// Fails if a rendering has a type with two layouts, and neither the base nor the user says which is meant.
fn require_layouts(files: &[AssetFile<'_>], folder: &Path) -> Result<(), Error> {
    let undecided = files.iter().filter(|file| file.syntax.is_some() && file.layout.is_none());
    let types: BTreeSet<_> = undecided.filter_map(|file| Some(file.format?.name.as_str())).collect();
    if types.is_empty() {
        return Ok(());
    }
    let types = Vec::from_iter(types).join(", ");
    let why = format!("the game's builds differ in the layout of {types}; give --build 103 or --build 127");
    Err(Error::bad_source(folder, why))
}

/// Keeps the first file for each entry. Any other is a mistake.
fn without_duplicates<'a>(files: Vec<AssetFile<'a>>, notes: &mut Notes) -> Vec<AssetFile<'a>> {
    let mut kept: Vec<AssetFile<'a>> = Vec::with_capacity(files.len());
    let mut positions = HashMap::default();
    for file in files {
        let entry = (file.key, file.replaces.map(Asset::index), file.copy);
        let position = *positions.entry(entry).or_insert(kept.len());
        match kept.get(position) {
            Some(first) => {
                let first = first.path.display();
                notes
                    .mistake(&file.path, format_args!("this is the same asset as {first}; keep one of them"));
            }
            None => kept.push(file),
        }
    }
    kept
}

struct Assigner<'a> {
    base: &'a Assets,
    listed_ids: ListedIds,
    /// The build that the user named.
    build: Option<Build>,
    /// One asset of the base for each type that has two layouts. They show which build the base is of.
    layout_examples: Vec<Asset<'a>>,
}

impl<'a> Assigner<'a> {
    fn new(base: &'a Assets, files: &[InputFile], build: Option<Build>) -> Self {
        // A name list in the folder counts like the base's own. One that cannot be read is reported when it is packed.
        let lists = files.iter().filter(|file| file.name.as_ref().is_some_and(LooseName::is_name_list));
        let listed_ids = base.listed_ids(lists.filter_map(|file| fs::read(&file.path).ok()));
        let first_of = |format: &Format| base.iter().find(|asset| asset.key().type_id == format.type_id);
        let layout_examples = base.layout_choices().filter_map(|(_, format, _)| first_of(format)).collect();
        Self { base, listed_ids, build, layout_examples }
    }

    /// It gives `None` for a file that is no asset, and the message for a file whose name is a mistake.
    fn assign(&self, InputFile { path, name, syntax }: InputFile) -> Result<Option<AssetFile<'a>>, String> {
        let Some(name) = name else {
            return match syntax {
                Some(_) => Err("its name gives no type; call it Name.Type.json or Name.Type.xml".into()),
                None => Ok(None),
            };
        };
        let type_id = self.base.types().id(&name.extension);
        let key = self.listed_ids.key(type_id, name.group.as_deref(), name.stem());
        let replaces = match self.in_base_by_path(&name) {
            Some(asset) => Some(asset),
            None => self.in_base_by_key(&name, key)?,
        };
        let format = match replaces {
            Some(asset) => asset.format(),
            None if name.asset_name().is_bin_without_format() => None,
            None => self.base.catalog().format(type_id),
        };
        if format.is_none() && syntax.is_some() {
            return Err(self.no_format(&name));
        }
        if replaces.is_none() {
            if format.is_none() && !self.is_meant_as_entry(&path, &name) {
                return Ok(None);
            }
            if let Some(alias) = self.listed_ids.unknown_alias(name.group.as_deref(), name.stem()) {
                return Err(format!(
                    "no name list gives the id of the alias {alias}; give one with --registry"
                ));
            }
        }
        let layout = match replaces {
            Some(asset) => asset.layout_choice().map(|choice| choice.layout),
            None => format.and_then(|format| self.layout_of_new(format)),
        };
        let key = replaces.map_or(key, Asset::key);
        Ok(Some(AssetFile { path, name, syntax, key, replaces, format, layout, copy: None }))
    }

    /// Whether a new file whose type has no format is an entry all the same, and not something like `notes.txt`.
    fn is_meant_as_entry(&self, path: &Path, name: &LooseName) -> bool {
        let folder = path.parent().and_then(Path::file_name).unwrap_or_default();
        let is_in_type_folder =
            name.is_extracted || name.group.is_some() || folder.eq_ignore_ascii_case(&name.extension);
        let has_decoder =
            !name.asset_name().is_bin_without_format() && self.base.types().decodes(&name.extension);
        is_in_type_folder || has_decoder || hash::is_hex_id(&name.extension)
    }

    /// The message for a rendering whose type the catalog does not describe.
    fn no_format(&self, name: &LooseName) -> String {
        let mut message = format!("no format describes the type {}", name.extension);
        // For such a file, the nearest format would be `bin` itself.
        if !name.asset_name().is_bin_without_format() {
            let formats = self.base.catalog().formats().iter().map(|format| &format.name);
            message += &text::did_you_mean(&name.extension, formats);
        }
        message
    }

    /// The entry that the tree of the base shows under this name. If no group is given, that is the flat tree.
    fn in_base_by_path(&self, name: &LooseName) -> Option<Asset<'a>> {
        let file_name = name.asset_name().to_string();
        let (type_folder, group) = (Some(&*name.extension), name.group.as_deref());
        self.base.lookup_path(TreePath { type_folder, group, name: &file_name, ..TreePath::default() })
    }

    /// The entry that the file would hide if it were stacked on the base as a loose asset.
    fn in_base_by_key(&self, name: &LooseName, key: Key) -> Result<Option<Asset<'a>>, String> {
        let mut found = self.base.with_key(key).next();
        if found.is_none() && name.group.is_none() {
            // `x` may replace an entry of any group, and `a!x` one of group 0. Stacking has the same rule.
            let mut in_any_group = self.base.with_instance(key.type_id, key.instance);
            found = in_any_group.find(|asset| key.group == 0 || asset.key().group == 0);
        }
        let Some(asset) = found else { return Ok(None) };
        let (ours, theirs) = (name.stem().without_prefix(), asset.stem().without_prefix());
        if asset.has_name() && !hash::is_hex_id(ours) && !ours.eq_ignore_ascii_case(theirs) {
            return Err(format!(
                "its name has the same hash as {} in the base; choose another",
                asset.name()
            ));
        }
        Ok(Some(asset))
    }

    /// The layout of a new asset: the one that its type has in the base, or else that of the build.
    fn layout_of_new(&self, format: &Format) -> Option<StructId> {
        if let [only] = format.layouts[..] {
            return Some(only);
        }
        if let Some(example) = self.layout_examples.iter().find(|asset| asset.key().type_id == format.type_id)
        {
            return Some(example.layout_choice()?.layout);
        }
        let build_of_base = || self.layout_examples.iter().find_map(|asset| asset.layout_choice()?.build);
        Some(self.base.catalog().layout(format, self.build.or_else(build_of_base)?))
    }

    /// Gives each new `Name@n.Type` the key of `Name.Type`, if there is such an asset, and sorts it behind that.
    fn find_copies(&self, files: &mut [AssetFile<'_>]) {
        let keys: HashSet<Key> = files.iter().map(|file| file.key).collect();
        for file in files.iter_mut().filter(|file| file.replaces.is_none()) {
            let Some((original, copy)) = file.name.stem().split_copy() else { continue };
            let key =
                Key { instance: self.listed_ids.key(file.key.type_id, None, original).instance, ..file.key };
            if keys.contains(&key) || self.base.with_key(key).next().is_some() {
                let Stem(original) = original;
                file.name.stem = original.into();
                (file.key, file.copy) = (key, Some(copy));
            }
        }
        files.sort_by_key(|file| file.copy);
    }
}
