//! The places of the tree, and their inode numbers.

use crate::assets::{Direction, FolderId, View, Views};

/// A top directory that is laid out by type and group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    View(View),
    Refs,
}

impl Section {
    pub(super) fn views(self) -> Views {
        match self {
            Self::View(view) => Views::of(view),
            Self::Refs => Views::REFS,
        }
    }
}

/// A file of `.assetfs/`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Report {
    Index,
    Errors,
    /// Unlike all else in the tree, it changes.
    Status,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TreeNode {
    /// The directory of all views.
    Top,
    Folder(Section, FolderId),
    /// An asset, by its index.
    File(View, u32),
    /// The directory of an asset under `refs/`.
    Refs(u32),
    /// Its `uses/` or `used-by/`.
    Links(Direction, u32),
    /// A symlink, by the index of its edge in the graph.
    Link(Direction, u32),
    Schema,
    Page(u32),
    Reports,
    Report(Report),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeKind {
    Directory,
    File,
    Symlink,
}

/// A number is `index * SORTS + sort`, so it needs no table, is the same on every mount of the same input,
/// and fits 32 bits.
const SORTS: u64 = 32;

impl TreeNode {
    pub fn kind(self) -> NodeKind {
        match self {
            Self::File(..) | Self::Page(_) | Self::Report(_) => NodeKind::File,
            Self::Link(..) => NodeKind::Symlink,
            _ => NodeKind::Directory,
        }
    }

    /// Never 0 or 1.
    pub(super) fn number(self) -> u64 {
        let (sort, index) = match self {
            Self::Top => (2, 0),
            Self::Schema => (3, 0),
            Self::Reports => (4, 0),
            Self::Report(report) => (5 + report as u64, 0),
            Self::Folder(Section::View(view), folder) => (8 + view as u64, folder.0),
            Self::Folder(Section::Refs, folder) => (15, folder.0),
            Self::File(view, index) => (16 + view as u64, index),
            Self::Refs(index) => (24, index),
            Self::Links(direction, index) => (25 + direction as u64, index),
            Self::Link(direction, edge) => (27 + direction as u64, edge),
            Self::Page(page) => (29, page),
        };
        u64::from(index) * SORTS + sort
    }

    pub(super) fn from_number(number: u64) -> Option<Self> {
        let (index, sort) = (u32::try_from(number / SORTS).ok()?, (number % SORTS) as usize);
        let direction = |first: usize| [Direction::Uses, Direction::UsedBy][sort - first];
        Some(match sort {
            2 => Self::Top,
            3 => Self::Schema,
            4 => Self::Reports,
            5..8 => Self::Report([Report::Index, Report::Errors, Report::Status][sort - 5]),
            8..15 => Self::Folder(Section::View(*View::ALL.get(sort - 8)?), FolderId(index)),
            15 => Self::Folder(Section::Refs, FolderId(index)),
            16..24 => Self::File(*View::ALL.get(sort - 16)?, index),
            24 => Self::Refs(index),
            25..27 => Self::Links(direction(25), index),
            27..29 => Self::Link(direction(27), index),
            29 => Self::Page(index),
            _ => return None,
        })
    }
}
