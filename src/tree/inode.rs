//! The inode number of each node, in a mount that is not [live](super::live).
//!
//! A number is computed from its node, and the node from its number. So the tree needs no table of inodes,
//! and the same input gives the same numbers on every mount. From the lowest bit up, a number holds:
//!
//! | bits | part | what it says |
//! |---|---|---|
//! | 5 | tag | which variant of [`TreeNode`] it is, and in which view |
//! | 32 | index | which asset, folder, edge or page |
//! | 8 | block | which set of seven views the tag speaks of, or which of an asset's desktop files it is |
//!
//! The block is 0 for the first seven views and for an asset's first file. With an index below 2^27, their
//! numbers then fit in the 32 bits that old programs have for an inode.

use super::{ReportFile, Section, Tree, TreeNode};
use crate::assets::{Direction, FolderId};
use crate::view::ViewId;

/// FUSE gives this number to the folder that is mounted, whichever node that is.
pub const ROOT_INODE: u64 = 1;

const TAG_BITS: u32 = 5;
const BLOCK_SHIFT: u32 = TAG_BITS + u32::BITS;
const VIEWS_PER_BLOCK: u64 = 7;

/// Users can see inode numbers, so these never change. `VIEW_FOLDER` and `VIEW_FILE` are each the first of
/// seven tags, one for each view of a block.
mod tag {
    pub const SERVER_FOLDER: u64 = 0;
    pub const TOP: u64 = 2;
    pub const SCHEMA_FOLDER: u64 = 3;
    pub const REPORT_FOLDER: u64 = 4;
    pub const INDEX: u64 = 5;
    pub const ERRORS: u64 = 6;
    pub const STATUS: u64 = 7;
    pub const VIEW_FOLDER: u64 = 8;
    pub const LAST_VIEW_FOLDER: u64 = VIEW_FOLDER + super::VIEWS_PER_BLOCK - 1;
    pub const REFS_FOLDER: u64 = 15;
    pub const VIEW_FILE: u64 = 16;
    pub const LAST_VIEW_FILE: u64 = VIEW_FILE + super::VIEWS_PER_BLOCK - 1;
    pub const DESKTOP_FILE: u64 = 23;
    pub const ASSET_REFS: u64 = 24;
    pub const USES_FOLDER: u64 = 25;
    pub const USED_BY_FOLDER: u64 = 26;
    pub const USES_LINK: u64 = 27;
    pub const USED_BY_LINK: u64 = 28;
    pub const SCHEMA_PAGE: u64 = 29;
    pub const TABLE: u64 = 30;
    pub const SERVER_FILE: u64 = 31;
}

impl Tree {
    /// The number is below 2^45, which leaves the higher ones to the caller.
    pub fn inode(&self, node: TreeNode) -> u64 {
        if node == self.root() { ROOT_INODE } else { number_of(node) }
    }

    /// The node of an inode that this tree gave out.
    pub fn node(&self, inode: u64) -> Option<TreeNode> {
        if inode == ROOT_INODE { Some(self.root()) } else { node_of(inode) }
    }
}

fn number_of(node: TreeNode) -> u64 {
    let number = |tag: u64, index: u32| u64::from(index) << TAG_BITS | tag;
    let in_view = |first_tag: u64, view: ViewId, index: u32| {
        let (block, within_block) =
            (view.position() as u64 / VIEWS_PER_BLOCK, view.position() as u64 % VIEWS_PER_BLOCK);
        block << BLOCK_SHIFT | number(first_tag + within_block, index)
    };
    match node {
        TreeNode::Top => tag::TOP,
        TreeNode::SchemaFolder => tag::SCHEMA_FOLDER,
        TreeNode::ReportFolder => tag::REPORT_FOLDER,
        TreeNode::Report(ReportFile::Index) => tag::INDEX,
        TreeNode::Report(ReportFile::Errors) => tag::ERRORS,
        TreeNode::Report(ReportFile::Status) => tag::STATUS,
        TreeNode::Folder(Section::View(view), folder) => in_view(tag::VIEW_FOLDER, view, folder.0),
        TreeNode::Folder(Section::Refs, folder) => number(tag::REFS_FOLDER, folder.0),
        TreeNode::File(view, asset) => in_view(tag::VIEW_FILE, view, asset),
        TreeNode::DesktopFile(asset, file) => {
            u64::from(file) << BLOCK_SHIFT | number(tag::DESKTOP_FILE, asset)
        }
        TreeNode::Table(table) => number(tag::TABLE, table),
        // The folder 0 is the root, so this never gives the number 0, which stands for no file.
        TreeNode::ServerFolder(folder) => number(tag::SERVER_FOLDER, folder.0),
        TreeNode::ServerFile(file) => number(tag::SERVER_FILE, file),
        TreeNode::AssetRefs(asset) => number(tag::ASSET_REFS, asset),
        TreeNode::LinkFolder(Direction::Uses, asset) => number(tag::USES_FOLDER, asset),
        TreeNode::LinkFolder(Direction::UsedBy, asset) => number(tag::USED_BY_FOLDER, asset),
        TreeNode::Link(Direction::Uses, edge) => number(tag::USES_LINK, edge),
        TreeNode::Link(Direction::UsedBy, edge) => number(tag::USED_BY_LINK, edge),
        TreeNode::SchemaPage(page) => number(tag::SCHEMA_PAGE, page),
    }
}

fn node_of(number: u64) -> Option<TreeNode> {
    let (block, index, tag) = (number >> BLOCK_SHIFT, (number >> TAG_BITS) as u32, number % (1 << TAG_BITS));
    let view = |first_tag: u64| ViewId::from_position((block * VIEWS_PER_BLOCK + tag - first_tag) as usize);
    let is_in_view =
        matches!(tag, tag::VIEW_FOLDER..=tag::LAST_VIEW_FOLDER | tag::VIEW_FILE..=tag::LAST_VIEW_FILE);
    if block != 0 && !is_in_view && tag != tag::DESKTOP_FILE {
        return None;
    }
    Some(match tag {
        tag::VIEW_FOLDER..=tag::LAST_VIEW_FOLDER => {
            TreeNode::Folder(Section::View(view(tag::VIEW_FOLDER)?), FolderId(index))
        }
        tag::VIEW_FILE..=tag::LAST_VIEW_FILE => TreeNode::File(view(tag::VIEW_FILE)?, index),
        tag::DESKTOP_FILE => TreeNode::DesktopFile(index, block.try_into().ok()?),
        tag::TABLE => TreeNode::Table(index),
        tag::SERVER_FOLDER if index > 0 => TreeNode::ServerFolder(FolderId(index)),
        tag::SERVER_FILE => TreeNode::ServerFile(index),
        tag::TOP => TreeNode::Top,
        tag::SCHEMA_FOLDER => TreeNode::SchemaFolder,
        tag::REPORT_FOLDER => TreeNode::ReportFolder,
        tag::INDEX => TreeNode::Report(ReportFile::Index),
        tag::ERRORS => TreeNode::Report(ReportFile::Errors),
        tag::STATUS => TreeNode::Report(ReportFile::Status),
        tag::REFS_FOLDER => TreeNode::Folder(Section::Refs, FolderId(index)),
        tag::ASSET_REFS => TreeNode::AssetRefs(index),
        tag::USES_FOLDER => TreeNode::LinkFolder(Direction::Uses, index),
        tag::USED_BY_FOLDER => TreeNode::LinkFolder(Direction::UsedBy, index),
        tag::USES_LINK => TreeNode::Link(Direction::Uses, index),
        tag::USED_BY_LINK => TreeNode::Link(Direction::UsedBy, index),
        tag::SCHEMA_PAGE => TreeNode::SchemaPage(index),
        _ => return None,
    })
}
