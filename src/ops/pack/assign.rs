//! Decides which entry each file is: one of the base or a new one, and with which layout.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::files::InputFile;
use super::{EditsFolder, Notes};
use crate::assets::{Asset, Assets, ListedIds, push_safe};
use crate::base::file::read_checked;
use crate::base::text;
use crate::error::Error;
use crate::name::{Key, hash};
use crate::render::read::Syntax;
use crate::schema::{Build, Format, StructId};
use crate::source::LooseName;
use crate::view::TreePath;

pub const FILE_NAME_FORMS: &str = "Name.Type.json, Name.Type.xml or Name.Type";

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

impl AssetFile<'_> {
    /// Its type, as its format spells it, or else as its own name does.
    pub fn extension(&self) -> &str {
        self.format.map_or(&self.name.extension, |format| &format.name)
    }

    /// The `Name[@n].Type` that the tree will show.
    pub fn name_with_copy(&self) -> String {
        let stem = self.copy.map_or_else(|| self.name.stem.clone(), |copy| self.name.stem().with_copy(copy));
        format!("{stem}.{}", self.extension())
    }

    pub fn is_name_table(&self) -> bool {
        self.format.is_some_and(Format::is_name_table)
    }

    /// Whether only the file gives its entry a name. A name table needs none, and a name that does not hash
    /// to the instance came from a name list.
    pub fn brings_its_name(&self) -> bool {
        let stem = self.name.stem();
        let is_named_by_hash = !hash::is_hex_id(stem.0) && stem.instance() == self.key.instance;
        is_named_by_hash && !self.is_name_table() && !self.replaces.is_some_and(Asset::has_name)
    }
}

/// Those of `files` that are assets. No two of them become the same entry, and each rendering has a format or
/// an encoder.
pub fn assign<'a>(
    base: &'a Assets,
    files: Vec<InputFile>,
    folder: &EditsFolder<'_>,
    notes: &mut Notes,
) -> Result<Vec<AssetFile<'a>>, Error> {
    let assigner = Assigner::new(base, &files, folder.build)?;
    let (mut assets, mut skipped) = (Vec::new(), Vec::new());
    for file in files {
        let path = file.path.clone();
        match assigner.assign(file) {
            Assignment::Asset(asset) => assets.push(asset),
            Assignment::NoAsset => skipped.push(path),
            Assignment::Mistake(mistake) => notes.mistake(&path, mistake),
        }
    }
    if let [first, others @ ..] = &skipped[..] {
        let with_others = match others.len() {
            0 => String::new(),
            count => format!(" with {}", text::count(count, "other file", "other files")),
        };
        let is_csv =
            |path: &PathBuf| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("csv"));
        let of_tables = if skipped.iter().any(is_csv) { ", and a table Type.csv" } else { "" };
        notes.warn(
            first,
            format_args!("skipped{with_others}; an asset is named {FILE_NAME_FORMS}{of_tables}"),
        );
    }
    assigner.give_copies_their_keys(&mut assets, notes);
    // A copy is known by its place in the index, so it must come after its original and after lower copies.
    // The sort is stable, so all other files stay in path order.
    assets.sort_by_key(|file| file.copy);
    let assets = without_duplicates(assets, notes);
    warn_of_renumbered_copies(base, &assets, notes);
    Ok(assets)
}

/// A package does not store the number of a copy, so a gap in the numbers closes.
fn warn_of_renumbered_copies(base: &Assets, files: &[AssetFile<'_>], notes: &mut Notes) {
    let mut counts: HashMap<Key, u32> = HashMap::default();
    for file in files.iter().filter(|file| file.replaces.is_none()) {
        let count = counts.entry(file.key).or_insert_with(|| base.with_key(file.key).count() as u32);
        *count += 1;
        if file.copy.is_some_and(|copy| copy != *count) {
            let name = format!("{}.{}", file.name.stem().with_copy(*count), file.name.extension);
            notes.warn(&file.path, format_args!("copies are numbered without gaps, so this becomes {name}"));
        }
    }
}

/// Fails if a rendering has a type with two layouts, and neither the base nor the user says which is meant.
/// Such files are taken out.
pub fn require_layouts(files: &mut Vec<AssetFile<'_>>, folder: &Path) -> Result<(), Error> {
    let is_undecided =
        |file: &mut AssetFile<'_>| file.syntax.is_some() && file.format.is_some() && file.layout.is_none();
    let undecided = files.extract_if(.., is_undecided);
    let types: BTreeSet<_> = undecided.filter_map(|file| Some(file.format?.name.as_str())).collect();
    if types.is_empty() {
        return Ok(());
    }
    let types = Vec::from_iter(types).join(", ");
    let (older, newer) = (Build::V103, Build::V127);
    let why =
        format!("the game's builds differ in the layout of {types}; give --build {older} or --build {newer}");
    Err(Error::bad_source(folder, why))
}

/// Keeps the first file for each entry. Any other is a mistake.
fn without_duplicates<'a>(files: Vec<AssetFile<'a>>, notes: &mut Notes) -> Vec<AssetFile<'a>> {
    let mut kept: Vec<AssetFile<'a>> = Vec::with_capacity(files.len());
    let mut positions: HashMap<_, usize> = HashMap::default();
    for file in files {
        let entry = (file.key, file.replaces.map(Asset::index), file.copy);
        if let Some(&position) = positions.get(&entry) {
            let first: &AssetFile<'_> = &kept[position];
            let (ours, theirs) = (file.name.stem().without_prefix(), first.name.stem().without_prefix());
            let is_collision = file.replaces.is_none()
                && !ours.eq_ignore_ascii_case(theirs)
                && ![ours, theirs].into_iter().any(hash::is_hex_id);
            let first = first.path.display();
            let mistake = if is_collision {
                format!("its name stands for the same id as {first}; choose another")
            } else {
                format!("this is the same asset as {first}; keep one of them")
            };
            notes.mistake(&file.path, mistake);
        } else {
            positions.insert(entry, kept.len());
            kept.push(file);
        }
    }
    kept
}

/// Whether `asset`, which has the same hash as `name`, is known to have another name. The prefixes do not
/// count, because the asset was found by its key, and so is in a group that `name` may stand for.
fn has_another_name(asset: Asset<'_>, name: &LooseName) -> bool {
    let (ours, theirs) = (name.stem().without_prefix(), asset.stem().without_prefix());
    // The tree shows `_` for a character that is not safe in a path.
    let mut shown = String::new();
    push_safe(&mut shown, ours, usize::MAX);
    let is_same_name = [ours, &shown].iter().any(|ours| ours.eq_ignore_ascii_case(theirs));
    asset.has_name() && !hash::is_hex_id(ours) && !is_same_name
}

/// What one file turns out to be.
enum Assignment<'a> {
    Asset(AssetFile<'a>),
    /// Something else that lies in the folder, such as a README.
    NoAsset,
    /// It is meant as an asset, but its name is wrong, as the message says.
    Mistake(String),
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
    fn new(base: &'a Assets, files: &[InputFile], build: Option<Build>) -> Result<Self, Error> {
        // A name list in the folder counts like the base's own. One that cannot be read is reported when it
        // is packed.
        let lists = files.iter().filter(|file| file.name.as_ref().is_some_and(LooseName::is_name_list));
        let listed_ids = base.listed_ids(lists.filter_map(|file| read_checked(&file.path).ok()))?;
        let first_of = |format: &Format| base.iter().find(|asset| asset.key().type_id == format.type_id);
        let layout_examples = base.layout_choices().filter_map(|(_, format, _)| first_of(format)).collect();
        Ok(Self { base, listed_ids, build, layout_examples })
    }

    fn assign(&self, InputFile { path, name, syntax, is_in_type_folder }: InputFile) -> Assignment<'a> {
        let Some(name) = name else {
            return match syntax {
                Some(_) => Assignment::Mistake(
                    "its name gives no type; call it Name.Type.json or Name.Type.xml".into(),
                ),
                None => Assignment::NoAsset,
            };
        };
        let type_id = self.base.types().id_of_file(&name.extension);
        let key = self.listed_ids.key(type_id, name.group.as_deref(), name.stem());
        let file =
            AssetFile { path, name, syntax, key, replaces: None, format: None, layout: None, copy: None };

        if let Some(asset) = self.in_base_by_path(&file.name, key) {
            return self.assign_replacement(file, asset);
        }
        match self.in_base_by_key(&file.name, key) {
            Some(asset) if has_another_name(asset, &file.name) => Assignment::Mistake(format!(
                "its name has the same hash as {} in the base; choose another",
                asset.name()
            )),
            Some(asset) => self.assign_replacement(file, asset),
            None => match self.unnamed_copy_in_base(&file) {
                Some(asset) => {
                    let name = LooseName { stem: file.name.stem().without_copy().0.into(), ..file.name };
                    self.assign_replacement(AssetFile { name, ..file }, asset)
                }
                None => self.assign_new(file, is_in_type_folder),
            },
        }
    }

    /// The key of `Name.Type` and the `n`, if the file is called `Name@n.Type`.
    fn original_key(&self, file: &AssetFile<'_>) -> Option<(Key, u32)> {
        let (original, copy) = file.name.stem().split_copy()?;
        let key =
            Key { instance: self.listed_ids.key(file.key.type_id, None, original).instance, ..file.key };
        Some((key, copy))
    }

    /// The entry that would be called like the file, `Name@n.Type`, if the base had the name.
    fn unnamed_copy_in_base(&self, file: &AssetFile<'_>) -> Option<Asset<'a>> {
        let (key, copy) = self.original_key(file).filter(|&(_, copy)| copy >= 2)?;
        let original = self.in_base_by_key(&file.name, key).filter(|original| !original.has_name())?;
        self.base.with_key(original.key()).nth(copy as usize - 1)
    }

    fn assign_replacement(&self, file: AssetFile<'a>, asset: Asset<'a>) -> Assignment<'a> {
        let format = asset.format();
        if file.syntax.is_some()
            && format.is_none()
            && !self.base.types().has_known_encoder(asset.key().type_id)
        {
            return Assignment::Mistake(self.base.types().no_format_message(&file.name.extension));
        }
        let layout = asset.layout_choice().map(|choice| choice.layout);
        Assignment::Asset(AssetFile { key: asset.key(), replaces: Some(asset), format, layout, ..file })
    }

    fn assign_new(&self, file: AssetFile<'a>, is_in_type_folder: bool) -> Assignment<'a> {
        let name = &file.name;
        let format = if name.asset_name().is_bin_without_format() {
            None
        } else {
            self.base.catalog().format(file.key.type_id)
        };
        let has_encoder = file.syntax.is_some() && self.base.types().has_known_encoder(file.key.type_id);
        if format.is_none() && !has_encoder {
            if file.syntax.is_some() {
                return Assignment::Mistake(self.base.types().no_format_message(&name.extension));
            }
            if !is_in_type_folder && !self.is_meant_as_entry(name, &file.path) {
                return Assignment::NoAsset;
            }
        }
        if let Some(alias) = self.listed_ids.unknown_alias(name.group.as_deref(), name.stem()) {
            return Assignment::Mistake(format!(
                "no name list gives the id of the alias {alias}; give one with --registry"
            ));
        }
        let layout = format.and_then(|format| self.layout_of_new(format));
        Assignment::Asset(AssetFile { format, layout, ..file })
    }

    /// Whether a new file whose type has no format is an entry all the same, and not something like
    /// `notes.txt`.
    fn is_meant_as_entry(&self, name: &LooseName, path: &Path) -> bool {
        let is_game_file = self.base.types().is_game_file(name.asset_name()) && !name.is_text_prop(path);
        name.is_extracted || name.group.is_some() || is_game_file || hash::is_hex_id(&name.extension)
    }

    /// The entry that the tree of the base shows under this name. If no group is given, that is the flat
    /// tree.
    fn in_base_by_path(&self, name: &LooseName, key: Key) -> Option<Asset<'a>> {
        let file_name = name.asset_name().to_string();
        let (type_folder, group) = (Some(&*name.extension), name.group.as_deref());
        let asset = self.base.lookup_path(TreePath {
            type_folder,
            group,
            name: &file_name,
            ..TreePath::default()
        })?;
        let is_found_by_hash = !asset.has_name() && !hash::is_hex_id(name.stem().without_copy().0);
        if group.is_none() && is_found_by_hash {
            // The flat tree gives the first entry with that hash, whatever group the name's prefix stands
            // for.
            return self.in_base_by_key(name, Key { group: key.group, ..asset.key() });
        }
        Some(asset)
    }

    /// The entry that the file would override if it were stacked on the base as a loose asset.
    fn in_base_by_key(&self, name: &LooseName, key: Key) -> Option<Asset<'a>> {
        let with_key = self.base.with_key(key).next();
        if with_key.is_some() || name.group.is_some() {
            return with_key;
        }
        self.base
            .with_instance(key.type_id, key.instance)
            .find(|asset| key.may_stand_for_group(asset.key().group))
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

    /// Gives each new `Name@n.Type` the key of `Name.Type`, if there is such an asset.
    fn give_copies_their_keys(&self, files: &mut [AssetFile<'_>], notes: &mut Notes) {
        let keys: HashSet<Key> = files.iter().map(|file| file.key).collect();
        for file in files.iter_mut().filter(|file| file.replaces.is_none()) {
            let Some((key, copy)) = self.original_key(file) else { continue };
            let original = file.name.stem().without_copy().0.to_owned();
            let in_base = || self.in_base_by_key(&file.name, key).map(Asset::key);
            if let Some(key) = keys.get(&key).copied().or_else(in_base) {
                (file.name.stem, file.key, file.copy) = (original, key, Some(copy));
            } else {
                let LooseName { stem, extension, .. } = &file.name;
                let cause = format!("there is no {original}.{extension} for it to be a copy of");
                notes.warn(
                    &file.path,
                    format_args!("{cause}, so its id is the hash of the whole name {stem}"),
                );
            }
        }
    }
}
