//! The path of each entry, and the way back from a path to its entry in any letter case.
//!
//! The file `n` of a table is entry `n`. The views share one, so its names have no view's suffix. It has up
//! to two levels of folders, for types and groups. Only the view `files` may have a deeper one of its own.

mod builder;
mod safe_name;

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

pub use builder::PathTableBuilder;
pub use safe_name::push_safe;

use crate::base::limits;
use crate::view::{TreePath, ViewSet};

/// A folder's id is higher than that of its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FolderId(pub u32);

/// Something that a folder holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Child {
    Folder(FolderId),
    /// An asset, by its [index](super::Asset::index).
    File(u32),
}

struct Folder {
    name: Box<str>,
    parent: FolderId,
    /// The views that show anything below it.
    views: ViewSet,
    children: Vec<Child>,
}

struct File {
    /// `stem[@n][.extension]`. The parts cannot be told from the text alone, because a real stem may hold an
    /// `@` or a dot. So their lengths are kept too.
    name: Box<str>,
    parent: FolderId,
    views: ViewSet,
    stem_len: u8,
    /// This includes the dot.
    extension_len: u8,
}

impl File {
    /// The stem without any `@n` that was added to make the name unique.
    fn stem(&self) -> &str {
        &self.name[..self.stem_len.into()]
    }

    fn extension(&self) -> &str {
        self.dot_and_extension().strip_prefix('.').unwrap_or_default()
    }

    fn dot_and_extension(&self) -> &str {
        &self.name[self.name.len() - usize::from(self.extension_len)..]
    }
}

pub struct PathTable {
    folders: Vec<Folder>,
    files: Vec<File>,
    /// Every folder and file, by its parent and its name in lower case. It holds no second copy of the names.
    by_name: HashTable<Child>,
    hasher: RandomState,
}

impl PathTable {
    pub const ROOT: FolderId = FolderId(0);

    pub fn name(&self, child: Child) -> &str {
        self.parent_and_name(child).1
    }

    /// The name of a file in two parts. The stem includes any copy number.
    pub fn stem_and_extension(&self, index: u32) -> (&str, &str) {
        let file = &self.files[index as usize];
        (&file.name[..file.name.len() - usize::from(file.extension_len)], file.extension())
    }

    pub fn unnumbered_stem(&self, index: u32) -> &str {
        self.files[index as usize].stem()
    }

    /// The root is its own parent.
    pub fn parent(&self, child: Child) -> FolderId {
        self.parent_and_name(child).0
    }

    /// Whether `child` lies in `folder`. A file that was [skipped](PathTableBuilder::skip_file) lies in none.
    pub fn holds(&self, folder: FolderId, child: Child) -> bool {
        let (parent, name) = self.parent_and_name(child);
        parent == folder && !name.is_empty()
    }

    /// The views that show `child`, or anything below it.
    pub fn views(&self, child: Child) -> ViewSet {
        match child {
            Child::Folder(id) => self.folder(id).views,
            Child::File(index) => self.files[index as usize].views,
        }
    }

    /// What `folder` holds, in the order of the entries.
    pub fn children(&self, folder: FolderId) -> &[Child] {
        &self.folder(folder).children
    }

    /// The folders that `folder` holds.
    pub fn subfolders(&self, folder: FolderId) -> impl Iterator<Item = FolderId> {
        self.children(folder).iter().filter_map(|&child| match child {
            Child::Folder(id) => Some(id),
            Child::File(_) => None,
        })
    }

    /// Every folder, each after its parent.
    pub fn folders(&self) -> impl Iterator<Item = FolderId> + use<> {
        (0..self.folders.len() as u32).map(FolderId)
    }

    /// The path of `folder` within a view, with a slash behind each name.
    pub fn folder_path(&self, folder: FolderId) -> String {
        if folder == Self::ROOT {
            return String::new();
        }
        let Folder { name, parent, .. } = self.folder(folder);
        self.folder_path(*parent) + name + "/"
    }

    /// The path of `child` within a view, as far as two levels of folders go.
    pub fn path(&self, child: Child) -> TreePath<'_> {
        let (parent, name) = self.parent_and_name(child);
        let mut path = TreePath { name, ..TreePath::default() };
        if parent != Self::ROOT {
            let parent = self.folder(parent);
            if parent.parent == Self::ROOT {
                path.type_folder = Some(&parent.name);
            } else {
                path.type_folder = Some(&self.folder(parent.parent).name);
                path.group = Some(&parent.name);
            }
        }
        path
    }

    /// What `folder` holds under `name`, in any letter case.
    pub fn get(&self, folder: FolderId, name: &str) -> Option<Child> {
        let is_wanted = |&child: &Child| {
            let (parent, own_name) = self.parent_and_name(child);
            parent == folder && own_name.eq_ignore_ascii_case(name)
        };
        self.by_name.find(self.hash(folder, name), is_wanted).copied()
    }

    /// The same files without the folders of their groups, and under types in lower case.
    pub fn flat(&self) -> Self {
        let mut builder = PathTableBuilder::new(self.files.len());
        for (index, file) in (0..).zip(&self.files) {
            let type_folder = self.path(Child::File(index)).type_folder.map(str::to_ascii_lowercase);
            let folder = builder.folder(type_folder.as_deref());
            builder.add_file(folder, file.stem(), file.extension(), file.views);
        }
        builder.finish()
    }

    /// The same files without any folders, so that each has a name that no other file has. Here the names end
    /// in what `suffix_of` gives for each file, because `A.Phase` with `.json` is also the name of an entry
    /// of the type `json`.
    pub fn without_folders(&self, suffix_of: impl Fn(u32) -> &'static str) -> Self {
        let mut builder = PathTableBuilder::new(self.files.len());
        for (index, file) in (0..).zip(&self.files) {
            builder.add_file(Self::ROOT, file.stem(), file.extension(), file.views);
            builder.add_suffix_to_last_file(suffix_of(index));
        }
        // In such a clash, the file with the suffix keeps its name.
        let mut order = Vec::from_iter(0..self.files.len() as u32);
        order.sort_by_key(|&index| suffix_of(index).is_empty());
        builder.finish_in_order(order)
    }

    fn folder(&self, id: FolderId) -> &Folder {
        &self.folders[id.0 as usize]
    }

    fn parent_and_name(&self, child: Child) -> (FolderId, &str) {
        match child {
            Child::Folder(id) => (self.folder(id).parent, &self.folder(id).name),
            Child::File(index) => (self.files[index as usize].parent, &self.files[index as usize].name),
        }
    }

    fn hash(&self, folder: FolderId, name: &str) -> u64 {
        // The lower case lies on the stack, so that a lookup allocates nothing.
        let mut buffer = [0; limits::FILE_NAME];
        let lower = &mut buffer[..name.len().min(limits::FILE_NAME)];
        lower.copy_from_slice(&name.as_bytes()[..lower.len()]);
        lower.make_ascii_lowercase();
        self.hasher.hash_one((folder, lower))
    }
}
