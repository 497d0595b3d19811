//! What a row of the table of views says.

use super::{VIEWS, View};
use crate::base::text;
use crate::error::Error;
use crate::render::read::Syntax;
use crate::value::Document;

/// Long names are cut so that they have room for a suffix of this length.
pub const MAX_SUFFIX_LEN: usize = 7;

const _: () = {
    let mut position = 0;
    while position < VIEWS.len() {
        assert!(VIEWS[position].suffix.len() <= MAX_SUFFIX_LEN, "the suffix of a view is too long");
        position += 1;
    }
};

/// One row of [`VIEWS`].
pub struct ViewSpec {
    /// The name of its folder in the mount, and its value for `--as` and `--view`.
    pub name: &'static str,
    /// What it adds to the name of an asset. It has at most [`MAX_SUFFIX_LEN`] bytes.
    pub suffix: &'static str,
    /// Whether it has a file for an entry. This is asked of every entry at the start, before any is read.
    pub shows: fn(&EntryInfo) -> bool,
    pub content: Content,
    /// The syntax of its files, if `pack` can read them back.
    pub syntax: Option<Syntax>,
}

/// What the file of an entry holds in a view.
#[derive(Clone, Copy)]
pub enum Content {
    /// The bytes as the container stores them.
    Stored,
    Decompressed,
    /// What this function writes to a buffer, which is empty at first. The mount learns the size of such a
    /// file by writing it once.
    Written(WriteFile),
    /// Any number of [files for desktop programs](crate::decode::DesktopFile), which only its bytes can tell.
    Files,
    /// It has no file of its own, but a row in the [table](super::table) of its type.
    Tables,
}

pub type WriteFile = fn(&dyn ViewInput, &mut Vec<u8>) -> Result<(), Error>;

/// What a view can ask of the entry that it writes a file for.
pub trait ViewInput {
    /// The decompressed bytes.
    #[allow(dead_code, reason = "the built-in views write only documents; tests/recipes.rs uses this")]
    fn data(&self) -> Result<Vec<u8>, Error>;

    /// The tree of values. It may have a misfit, which the view's caller then reports.
    fn document(&self) -> Result<&Document, Error>;
}

/// What is known of an entry without reading it.
pub struct EntryInfo {
    #[allow(dead_code, reason = "the built-in views show all types alike; tests/recipes.rs uses this")]
    pub type_id: u32,
    pub storage: Storage,
    pub has_decoder: bool,
    /// Whether that decoder follows a format of the catalog.
    pub is_in_catalog: bool,
    /// Whether entries of its type are files for desktop programs, or hold some.
    pub may_hold_files: bool,
}

/// How a container stores an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// By itself, perhaps compressed, like an entry of a package.
    OwnRecord,
    /// It is one of the files that an archive is made of. It keeps that file's name, without a view's suffix.
    InnerFile,
    /// As a part of such a file, so that it has no stored form of its own.
    ObjectInInnerFile,
}

/// A view, as the position of its row in [`VIEWS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ViewId(u8);

impl ViewId {
    pub const COUNT: usize = VIEWS.len();

    pub const JSON: Self = Self::of(View::Json);
    pub const XML: Self = Self::of(View::Xml);
    pub const DATA: Self = Self::of(View::Data);
    pub const RAW: Self = Self::of(View::Raw);
    pub const FILES: Self = Self(Self::RAW.0 + 1);
    pub const TABLES: Self = Self(Self::FILES.0 + 1);

    pub const fn of(view: View) -> Self {
        Self(view as u8)
    }

    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..Self::COUNT as u8).map(Self)
    }

    pub fn from_position(position: usize) -> Option<Self> {
        Self::all().nth(position)
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::all().find(|view| view.name() == name)
    }

    /// `file_name` without the suffix of a view, and that view.
    pub fn split_suffix(file_name: &str) -> Option<(&str, Self)> {
        let mut with_suffix = Self::all().filter(|view| !view.suffix().is_empty());
        with_suffix.find_map(|view| Some((text::strip_suffix(file_name, view.suffix())?, view)))
    }

    pub const fn position(self) -> usize {
        self.0 as usize
    }

    pub fn name(self) -> &'static str {
        self.spec().name
    }

    pub fn suffix(self) -> &'static str {
        self.spec().suffix
    }

    pub fn shows(self, entry: &EntryInfo) -> bool {
        (self.spec().shows)(entry)
    }

    pub fn content(self) -> Content {
        self.spec().content
    }

    /// Whether its files hold the entry's own bytes, stored or decompressed.
    pub fn holds_bytes(self) -> bool {
        matches!(self.content(), Content::Stored | Content::Decompressed)
    }

    pub fn syntax(self) -> Option<Syntax> {
        self.spec().syntax
    }

    fn spec(self) -> &'static ViewSpec {
        &VIEWS[self.position()]
    }
}
