//! Prepares the ids of two versions of a source, so that an entry has the same id in both.
//!
//! An entry with a key has that already. The name of an inner file has a number that depends on the other
//! files of its folder, and may itself change with each build. "Unity" in `docs/comparing.md` gives the
//! rules.

use std::path::Path;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::name::{Address, EntryId};

/// One version.
pub struct Side<'a> {
    pub ids: Vec<EntryId>,
    pub files: Vec<InnerFile<'a>>,
}

pub struct InnerFile<'a> {
    /// The name in its address.
    pub shown_name: Arc<str>,
    /// Its name without a number.
    pub link_name: Box<str>,
    /// The [path](super::Source::path_in_argument) of the file on disk that it is or lies in.
    pub path: &'a Path,
}

/// Which files are near enough for one to be taken for another's new version.
#[derive(Clone, Copy)]
enum Reach {
    SamePath,
    SameFolder,
    Anywhere,
}

#[derive(Clone, Copy, PartialEq)]
enum Naming {
    Whole,
    /// Unity calls a bundle's serialized file `CAB-` and a hash, and its resources after it. Where there is
    /// only one such file, that name does not count.
    WithoutSerializedFile,
}

/// The ways to pair files, the surest first.
const ROUNDS: [(Reach, Naming); 5] = [
    (Reach::SamePath, Naming::Whole),
    (Reach::SamePath, Naming::WithoutSerializedFile),
    (Reach::SameFolder, Naming::Whole),
    (Reach::Anywhere, Naming::Whole),
    (Reach::Anywhere, Naming::WithoutSerializedFile),
];

/// For each of the `old` and the `new` ids, the id by which `diff` pairs that entry, or `None` if it leaves
/// the entry out.
pub fn ids_for_comparing(old: Side<'_>, new: Side<'_>) -> [Vec<Option<EntryId>>; 2] {
    let [mut old, mut new] = [old, new].map(Pairing::new);
    for (reach, naming) in ROUNDS {
        let new_groups = new.groups(reach, naming);
        let mut pairs = Vec::new();
        for (key, old_files) in old.groups(reach, naming) {
            let Some(new_files) = new_groups.get(&key) else { continue };
            // Namesakes in one file on disk go by their order. For any others it would be a guess.
            if matches!(reach, Reach::SamePath) || (old_files.len(), new_files.len()) == (1, 1) {
                pairs.extend(old_files.into_iter().zip(new_files.iter().copied()));
            }
        }
        for (old_file, new_file) in pairs {
            if old.pair_names[old_file].is_none() && new.pair_names[new_file].is_none() {
                let name: Arc<str> = format!("pair {old_file}").into();
                (old.pair_names[old_file], new.pair_names[new_file]) = (Some(name.clone()), Some(name));
            }
        }
    }
    [old.into_ids("old"), new.into_ids("new")]
}

struct Pairing<'a> {
    side: Side<'a>,
    /// The shown names of the files that have objects.
    with_objects: HashSet<Arc<str>>,
    /// For each file that has been paired, a name that only it and its counterpart have.
    pair_names: Vec<Option<Arc<str>>>,
}

impl<'a> Pairing<'a> {
    fn new(side: Side<'a>) -> Self {
        let file_of_object = |id: &EntryId| match &id.address {
            Address::Object { file, .. } => Some(file.clone()),
            _ => None,
        };
        let with_objects = side.ids.iter().filter_map(file_of_object).collect();
        Self { with_objects, pair_names: vec![None; side.files.len()], side }
    }

    /// The positions of all files, by where they are and what they are called.
    fn groups(&self, reach: Reach, naming: Naming) -> HashMap<(&'a Path, &str), Vec<usize>> {
        let place = |file: &InnerFile<'a>| match reach {
            Reach::SamePath => file.path,
            Reach::SameFolder => file.path.parent().unwrap_or(file.path),
            Reach::Anywhere => Path::new(""),
        };
        let mut serialized_names: HashMap<_, Vec<&str>> = HashMap::default();
        for file in self.side.files.iter().filter(|file| self.with_objects.contains(&file.shown_name)) {
            serialized_names.entry(place(file)).or_default().push(&file.link_name);
        }
        let mut groups: HashMap<_, Vec<_>> = HashMap::default();
        for (position, file) in self.side.files.iter().enumerate() {
            let name = match (naming, serialized_names.get(place(file)).map(Vec::as_slice)) {
                (Naming::Whole, _) => Some(&*file.link_name),
                (Naming::WithoutSerializedFile, Some([only])) => file.link_name.strip_prefix(only),
                (Naming::WithoutSerializedFile, _) => None,
            };
            if let Some(name) = name {
                groups.entry((place(file), name)).or_default().push(position);
            }
        }
        groups
    }

    /// A file without a counterpart gets a name that starts with `unpaired`, which the other side does not
    /// use.
    fn into_ids(self, unpaired: &str) -> Vec<Option<EntryId>> {
        let mut names = HashMap::default();
        for (position, (file, name)) in self.side.files.into_iter().zip(self.pair_names).enumerate() {
            names.insert(file.shown_name, name.unwrap_or_else(|| format!("{unpaired} {position}").into()));
        }
        let comparable = |mut id: EntryId| {
            match &mut id.address {
                Address::Key(_) => {}
                // A file that has objects is compared through those.
                Address::InnerFile(file) if self.with_objects.contains(file) => return None,
                Address::InnerFile(file) | Address::Object { file, .. } => {
                    *file = names.get(file).unwrap_or(file).clone();
                }
            }
            Some(id)
        };
        self.side.ids.into_iter().map(comparable).collect()
    }
}
