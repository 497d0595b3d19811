//! Gives each entry a path of its own, whatever its names hold, and finds it again in any letter case.
//!
//! File `n` of a directory is entry `n`. Names here carry no view's suffix.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::Views;

/// The longest name that Linux allows.
const NAME_MAX: usize = 255;

/// Room that every name leaves for a number and a suffix: `@4000000` and `.json`.
const RESERVED: usize = 16;
const EXTENSION_MAX: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FolderId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Child {
    Folder(FolderId),
    File(u32),
}

struct Folder {
    name: Box<str>,
    parent: FolderId,
    /// Where anything below it appears.
    views: Views,
    children: Vec<Child>,
}

struct File {
    /// `stem[@n][.extension]`.
    name: Box<str>,
    parent: FolderId,
    views: Views,
    stem_len: u8,
    /// With its dot.
    extension_len: u8,
}

impl File {
    /// The stem without its number, and the extension with its dot.
    fn parts(&self) -> (&str, &str) {
        (&self.name[..self.stem_len.into()], &self.name[self.name.len() - usize::from(self.extension_len)..])
    }
}

pub struct Directory {
    folders: Vec<Folder>,
    files: Vec<File>,
    by_name: HashTable<Child>,
    hasher: RandomState,
}

impl Directory {
    pub const ROOT: FolderId = FolderId(0);

    pub fn name(&self, child: Child) -> &str {
        self.place(child).1
    }

    /// The root is its own parent.
    pub fn parent(&self, child: Child) -> FolderId {
        self.place(child).0
    }

    pub fn views(&self, child: Child) -> Views {
        match child {
            Child::Folder(id) => self.folders[id.0 as usize].views,
            Child::File(index) => self.files[index as usize].views,
        }
    }

    /// In the order of the entries.
    pub fn children(&self, folder: FolderId) -> &[Child] {
        &self.folders[folder.0 as usize].children
    }

    /// Each folder after its parent.
    pub fn folders(&self) -> impl ExactSizeIterator<Item = FolderId> + use<> {
        (0..self.folders.len() as u32).map(FolderId)
    }

    /// The path from the root, with `/` between its names.
    pub fn path(&self, child: Child) -> String {
        match self.place(child) {
            (Self::ROOT, name) => name.into(),
            (parent, name) => self.path(Child::Folder(parent)) + "/" + name,
        }
    }

    /// The folder directly under the root that holds `child`, or the root if that holds it.
    pub fn top(&self, child: Child) -> FolderId {
        let parent = self.parent(child);
        if self.parent(Child::Folder(parent)) == Self::ROOT {
            parent
        } else {
            self.top(Child::Folder(parent))
        }
    }

    pub fn get(&self, folder: FolderId, name: &str) -> Option<Child> {
        let same = |&child: &Child| {
            let (parent, own) = self.place(child);
            parent == folder && own.eq_ignore_ascii_case(name)
        };
        self.by_name.find(self.hash((folder, name)), same).copied()
    }

    /// The same files without their groups, under types in lower case.
    pub fn flat(&self) -> Self {
        self.rearranged(|child| match self.top(child) {
            Self::ROOT => None,
            top => Some(self.name(Child::Folder(top)).to_ascii_lowercase()),
        })
    }

    /// The same files, all in the root.
    pub fn merged(&self) -> Self {
        self.rearranged(|_| None)
    }

    fn rearranged(&self, folder_of: impl Fn(Child) -> Option<String>) -> Self {
        let mut builder = DirectoryBuilder::new(self.files.len());
        for (file, index) in self.files.iter().zip(0..) {
            let folder = builder.folder(folder_of(Child::File(index)).as_deref());
            let (stem, extension) = file.parts();
            builder.file(folder, stem, extension.get(1..).unwrap_or(""), file.views);
        }
        builder.finish()
    }

    fn place(&self, child: Child) -> (FolderId, &str) {
        match child {
            Child::Folder(FolderId(id)) => {
                (self.folders[id as usize].parent, &self.folders[id as usize].name)
            }
            Child::File(index) => (self.files[index as usize].parent, &self.files[index as usize].name),
        }
    }

    fn hash(&self, (folder, name): (FolderId, &str)) -> u64 {
        let mut buffer = [0; NAME_MAX];
        let lower = &mut buffer[..name.len().min(NAME_MAX)];
        lower.iter_mut().zip(name.bytes()).for_each(|(to, byte)| *to = byte.to_ascii_lowercase());
        self.hasher.hash_one((folder, lower))
    }

    /// Makes `child` findable under its name, unless another has that name. Then it returns the other.
    fn claim(&mut self, child: Child) -> Option<Child> {
        let (parent, name) = self.place(child);
        let holder = self.get(parent, name);
        if holder.is_none() {
            let mut by_name = std::mem::take(&mut self.by_name);
            by_name.insert_unique(self.hash(self.place(child)), child, |&other| self.hash(self.place(other)));
            self.by_name = by_name;
        }
        holder
    }
}

pub struct DirectoryBuilder(Directory);

impl DirectoryBuilder {
    pub fn new(files: usize) -> Self {
        let root = Folder {
            name: "".into(),
            parent: Directory::ROOT,
            views: Views::default(),
            children: Vec::new(),
        };
        Self(Directory {
            folders: vec![root],
            files: Vec::with_capacity(files),
            by_name: HashTable::with_capacity(files + 256),
            hasher: RandomState::default(),
        })
    }

    /// The folder at `path`, which is made if need be. Names that differ only in case are one folder.
    pub fn folder<'a>(&mut self, path: impl IntoIterator<Item = &'a str>) -> FolderId {
        path.into_iter().fold(Directory::ROOT, |parent, wanted| {
            let mut name = String::new();
            push_safe(&mut name, wanted, NAME_MAX);
            if let Some(Child::Folder(id)) = self.0.get(parent, &name) {
                return id;
            }
            let id = FolderId(self.0.folders.len() as u32);
            self.0.folders.push(Folder {
                name: name.into(),
                parent,
                views: Views::default(),
                children: Vec::new(),
            });
            self.0.folders[parent.0 as usize].children.push(Child::Folder(id));
            self.0.claim(Child::Folder(id));
            id
        })
    }

    /// Adds the next entry.
    pub fn file(&mut self, parent: FolderId, stem: &str, extension: &str, views: Views) {
        let mut name = String::with_capacity((stem.len() + 1 + extension.len()).min(NAME_MAX));
        push_safe(&mut name, stem, NAME_MAX - RESERVED - extension.len().min(EXTENSION_MAX));
        let stem_len = name.len();
        if !extension.is_empty() {
            name.push('.');
            push_safe(&mut name, extension, EXTENSION_MAX);
        }
        let Directory { folders, files, .. } = &mut self.0;
        folders[parent.0 as usize].children.push(Child::File(files.len() as u32));
        let (stem_len, extension_len) = (stem_len as u8, (name.len() - stem_len) as u8);
        files.push(File { name: name.into(), parent, views, stem_len, extension_len });

        let mut above = parent;
        for _ in 0..3 {
            let folder = &mut folders[above.0 as usize];
            (folder.views, above) = (folder.views.and(views), folder.parent);
        }
    }

    /// Numbers the files whose name is taken. They come second, so that a real `Name@2` keeps its name.
    pub fn finish(self) -> Directory {
        let mut directory = self.0;
        let files = 0..directory.files.len() as u32;
        let claim = |index| Some((index, directory.claim(Child::File(index))?));
        let losers: Vec<_> = files.filter_map(claim).collect();
        let mut last_numbers: HashMap<Child, u32> = HashMap::default();
        for (index, holder) in losers {
            let number = last_numbers.entry(holder).or_insert(1);
            loop {
                *number += 1;
                let file = &mut directory.files[index as usize];
                let (stem, extension) = file.parts();
                file.name = format!("{stem}@{number}{extension}").into();
                if directory.claim(Child::File(index)).is_none() {
                    break;
                }
            }
        }
        directory
    }
}

/// Appends at most `room` bytes of `name`, with `_` for what could leave the folder, hide the file or drive
/// a terminal.
fn push_safe(to: &mut String, name: &str, room: usize) {
    let fine = |byte: u8| (b' '..=b'~').contains(&byte) & (byte != b'/') & (byte != b'\\');
    if (1..=room).contains(&name.len())
        && !name.starts_with('.')
        && name.bytes().fold(true, |all, b| all & fine(b))
    {
        return to.push_str(name);
    }
    let start = to.len();
    for (at, c) in name.char_indices() {
        let c = if c.is_control() || c == '/' || c == '\\' || (at == 0 && c == '.') { '_' } else { c };
        if to.len() - start + c.len_utf8() > room {
            break;
        }
        to.push(c);
    }
    to.extend(name.is_empty().then_some('_'));
}
