//! The tree that the mount serves, in portable Rust and without a kernel. `docs/tree.md` describes it.
//!
//! [`paths`] says what lies where, and [`content`] what each file holds.

mod content;
pub mod index;
mod node;
mod paths;
mod reports;
mod tsv;

use std::sync::atomic::AtomicU32;
use std::sync::{Arc, OnceLock};

use foldhash::HashSet;
use parking_lot::Mutex;

pub use node::{NodeKind, Report, Section, TreeNode};

use crate::assets::{Assets, Directory, Graph, View};
use crate::schema::Page;

/// The inode of the directory that is mounted.
pub const ROOT_INODE: u64 = 1;

/// What a user can choose about the tree.
#[derive(Clone, Copy, Debug, Default)]
pub struct TreeOptions {
    /// Serve this view alone, at the root.
    pub view: Option<View>,
    /// Leave out the groups, and spell types in lower case.
    pub flat: bool,
    /// Fail the renderings of entries that do not fit their format.
    pub strict: bool,
}

pub struct Tree {
    assets: Assets,
    options: TreeOptions,
    flat: Option<Directory>,
    /// The date of the newest entry, which directories and reports share.
    modified: i64,
    /// For each asset, what is known of the size of its three renderings and of its data.
    sizes: Vec<[AtomicU32; 4]>,
    /// The messages that are in the log already.
    logged: Mutex<HashSet<String>>,
    /// The references, and the names of their symlinks.
    links: OnceLock<(Graph, Directory)>,
    pages: OnceLock<Vec<Page>>,
    errors: OnceLock<Arc<Vec<u8>>>,
}

impl Tree {
    /// Logs the flaws of the sources.
    pub fn new(assets: Assets, options: TreeOptions) -> Self {
        assets.flaws().iter().for_each(|flaw| tracing::warn!("{flaw}"));
        Self {
            options,
            flat: options.flat.then(|| assets.directory().flat()),
            modified: assets.iter().map(|asset| asset.modified()).max().unwrap_or(0),
            sizes: assets.iter().map(|_| Default::default()).collect(),
            logged: Mutex::default(),
            links: OnceLock::new(),
            pages: OnceLock::new(),
            errors: OnceLock::new(),
            assets,
        }
    }

    pub fn assets(&self) -> &Assets {
        &self.assets
    }

    pub fn root(&self) -> TreeNode {
        self.options.view.map_or(TreeNode::Top, |view| TreeNode::Folder(Section::View(view), Directory::ROOT))
    }

    /// Below 2^40, which leaves higher numbers to the caller.
    pub fn inode(&self, node: TreeNode) -> u64 {
        if node == self.root() { ROOT_INODE } else { node.number() }
    }

    /// The node of an inode that this tree gave out.
    pub fn node(&self, inode: u64) -> Option<TreeNode> {
        if inode == ROOT_INODE { Some(self.root()) } else { TreeNode::from_number(inode) }
    }

    fn directory(&self) -> &Directory {
        self.flat.as_ref().unwrap_or(self.assets.directory())
    }

    fn links(&self) -> &(Graph, Directory) {
        self.links.get_or_init(|| {
            let graph = Graph::new(&self.assets);
            graph.errors.iter().for_each(|error| self.log(error));
            (graph, self.assets.directory().merged())
        })
    }

    fn pages(&self) -> &[Page] {
        self.pages.get_or_init(|| self.assets.catalog().pages())
    }
}

#[cfg(test)]
mod tests;
