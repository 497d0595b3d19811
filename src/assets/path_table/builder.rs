//! Builds a [`PathTable`] in which every entry has a path of its own.

use std::mem;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::safe_name::push_safe;
use super::{Child, File, Folder, FolderId, PathTable};
use crate::base::limits;
use crate::name::Stem;
use crate::view::{MAX_SUFFIX_LEN, ViewSet};

/// A name leaves room for as many copies as one container can have entries.
const COPY_DIGITS: usize = limits::ENTRIES.ilog10() as usize + 1;

/// The bytes that every file's name leaves free for its dot, its copy number and a view's suffix.
const RESERVED: usize = ".@".len() + COPY_DIGITS + MAX_SUFFIX_LEN;

/// A longer extension is cut, so that there is room left for the stem.
const EXTENSION_MAX: usize = 100;

/// The table reserves room for this many folders, so that it seldom has to grow.
const USUAL_FOLDERS: usize = 256;

pub struct PathTableBuilder(PathTable);

impl Folder {
    fn new(name: String, parent: FolderId) -> Self {
        Self { name: name.into(), parent, views: ViewSet::default(), children: Vec::new() }
    }
}

impl PathTableBuilder {
    pub fn new(expected_files: usize) -> Self {
        Self(PathTable {
            folders: vec![Folder::new(String::new(), PathTable::ROOT)],
            files: Vec::with_capacity(expected_files),
            by_name: HashTable::with_capacity(expected_files + USUAL_FOLDERS),
            hasher: RandomState::default(),
        })
    }

    /// The folder at `path`, which is made if need be. Names that differ only in letter case are one folder.
    pub fn folder<'a>(&mut self, path: impl IntoIterator<Item = &'a str>) -> FolderId {
        path.into_iter().fold(PathTable::ROOT, |parent, name| self.subfolder(parent, name))
    }

    fn subfolder(&mut self, parent: FolderId, wanted_name: &str) -> FolderId {
        let mut name = String::new();
        push_safe(&mut name, wanted_name, limits::FILE_NAME);
        if let Some(Child::Folder(id)) = self.0.get(parent, &name) {
            return id;
        }
        let id = FolderId(self.0.folders.len() as u32);
        self.0.folders.push(Folder::new(name, parent));
        self.0.folders[parent.0 as usize].children.push(Child::Folder(id));
        self.register(Child::Folder(id));
        id
    }

    /// Adds the file of the next entry. It may get a copy number in [`Self::finish`].
    pub fn add_file(&mut self, parent: FolderId, stem: &str, extension: &str, views: ViewSet) {
        let mut name = String::with_capacity((stem.len() + 1 + extension.len()).min(limits::FILE_NAME));
        push_safe(&mut name, stem, limits::FILE_NAME - RESERVED - extension.len().min(EXTENSION_MAX));
        let stem_len = name.len();
        if !extension.is_empty() {
            name.push('.');
            push_safe(&mut name, extension, EXTENSION_MAX);
        }
        let (stem_len, extension_len) = (stem_len as u8, (name.len() - stem_len) as u8);
        self.push_file(File { name: name.into(), parent, views, stem_len, extension_len });
    }

    /// Like [`Self::add_file`], for a name that is known to be safe and to be the only one in its folder.
    pub fn add_whole_name(&mut self, parent: FolderId, name: &str) {
        let (stem_len, views) = (name.len() as u8, ViewSet::default());
        self.push_file(File { name: name.into(), parent, views, stem_len, extension_len: 0 });
    }

    /// Gives the next entry no file. It must not be in the order that [`Self::finish_in_order`] is given.
    pub fn skip_file(&mut self) {
        let (parent, views) = (PathTable::ROOT, ViewSet::default());
        self.0.files.push(File { name: "".into(), parent, views, stem_len: 0, extension_len: 0 });
    }

    fn push_file(&mut self, file: File) {
        let PathTable { folders, files, .. } = &mut self.0;
        let folder = &mut folders[file.parent.0 as usize];
        folder.children.push(Child::File(files.len() as u32));
        folder.views = folder.views.union(file.views);
        files.push(file);
    }

    /// Every name has left room for the suffix of a view.
    pub fn add_suffix_to_last_file(&mut self, suffix: &str) {
        if let Some(file) = self.0.files.last_mut() {
            file.name = [&file.name, suffix].concat().into();
            file.extension_len += suffix.len() as u8;
        }
    }

    pub fn finish(self) -> PathTable {
        let files = 0..self.0.files.len() as u32;
        self.finish_in_order(files)
    }

    /// Of the files that have one name, the first in `order` keeps it.
    pub fn finish_in_order(mut self, order: impl IntoIterator<Item = u32>) -> PathTable {
        self.pass_views_upwards();
        // Every file tries its own name before any is numbered, so that a real `Name@2` keeps its name.
        let mut clashes = Vec::new();
        for index in order {
            if let Err(holder) = self.try_register(Child::File(index)) {
                clashes.push((index, holder));
            }
        }
        // Each name's numbering goes on where it last stopped. Otherwise many copies would take quadratic
        // time.
        let mut last_copies: HashMap<Child, u32> = HashMap::default();
        for (index, holder) in clashes {
            let copy = last_copies.entry(holder).or_insert(1);
            loop {
                *copy += 1;
                let file = &mut self.0.files[index as usize];
                file.name = (Stem(file.stem()).with_copy(*copy) + file.dot_and_extension()).into();
                if self.try_register(Child::File(index)).is_ok() {
                    break;
                }
            }
        }
        self.0
    }

    /// Makes each folder appear in the views of its subfolders. A parent has the lower id, so one pass will
    /// do.
    fn pass_views_upwards(&mut self) {
        let folders = &mut self.0.folders;
        for id in (1..folders.len()).rev() {
            let (parent, views) = (folders[id].parent.0 as usize, folders[id].views);
            folders[parent].views = folders[parent].views.union(views);
        }
    }

    /// Makes `child` findable under its name. If another child has that name, the error is that child.
    fn try_register(&mut self, child: Child) -> Result<(), Child> {
        let (parent, name) = self.0.parent_and_name(child);
        if let Some(holder) = self.0.get(parent, name) {
            return Err(holder);
        }
        self.register(child);
        Ok(())
    }

    fn register(&mut self, child: Child) {
        // The map is taken out for a moment, because growing it needs to read the names in the rest of the
        // table.
        let mut by_name = mem::take(&mut self.0.by_name);
        let hash = |&child: &Child| {
            let (parent, name) = self.0.parent_and_name(child);
            self.0.hash(parent, name)
        };
        by_name.insert_unique(hash(&child), child, hash);
        self.0.by_name = by_name;
    }
}
