//! The folders, files and symlinks that a tree can hold.

use crate::assets::{Direction, FolderId};
use crate::view::{ViewId, ViewSet};

/// A view or `refs/`: a folder that is laid out by type and group.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Section {
    View(ViewId),
    Refs,
}

impl Section {
    pub(super) fn as_set(self) -> ViewSet {
        match self {
            Self::View(view) => ViewSet::only(view),
            Self::Refs => ViewSet::REFS,
        }
    }
}

/// A file of `.assetfs/`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ReportFile {
    Index,
    Errors,
    /// Unlike everything else in the tree, this file changes.
    Status,
}

/// Where a variant is about an asset, its number is the asset's [index](crate::Asset::index).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TreeNode {
    /// The folder that holds all views.
    Top,
    /// A section itself, or a type or a group in it.
    Folder(Section, FolderId),
    /// The file of an asset in a view.
    File(ViewId, u32),
    /// One of the files that an asset has in the view `files`, by its position among them.
    DesktopFile(u32, u8),
    /// A file of the view `tables`, by its position there.
    Table(u32),
    /// A folder of a server's layout.
    ServerFolder(FolderId),
    /// A file of that layout, by its position among all of them.
    ServerFile(u32),
    /// The folder of an asset under `refs/`.
    AssetRefs(u32),
    /// The `uses/` or `used-by/` of an asset.
    LinkFolder(Direction, u32),
    /// A symlink in such a folder, by the position of its edge in the graph.
    Link(Direction, u32),
    SchemaFolder,
    /// A file of `schema/`, by its position there.
    SchemaPage(u32),
    /// `.assetfs/`.
    ReportFolder,
    Report(ReportFile),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NodeKind {
    Folder,
    File,
    Symlink,
}

impl TreeNode {
    pub fn kind(self) -> NodeKind {
        match self {
            Self::File(..)
            | Self::DesktopFile(..)
            | Self::Table(_)
            | Self::ServerFile(_)
            | Self::SchemaPage(_)
            | Self::Report(_) => NodeKind::File,
            Self::Link(..) => NodeKind::Symlink,
            _ => NodeKind::Folder,
        }
    }
}
