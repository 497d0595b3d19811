//! What a mount serves: one tree for good, or one that is replaced as its sources change.

use std::sync::Arc;

use crate::tree::{Found, LiveTree, Tree, Unreadable};

pub enum Served {
    Fixed(Arc<Tree>),
    Live(Arc<LiveTree>),
}

impl Served {
    pub(super) fn current(&self) -> Arc<Tree> {
        match self {
            Self::Fixed(tree) => tree.clone(),
            Self::Live(live) => live.current(),
        }
    }

    pub(super) fn find(&self, inode: u64) -> Option<Found> {
        match self {
            Self::Fixed(tree) => Some(Found { tree: tree.clone(), node: tree.node(inode)?, inode }),
            Self::Live(live) => live.find(inode),
        }
    }

    pub(super) fn lookup(&self, parent: &Found, name: &str) -> Result<Option<Found>, Unreadable> {
        match self {
            Self::Fixed(tree) => {
                tree.require_listable(parent.node)?;
                let found = |node| Found { tree: tree.clone(), node, inode: tree.inode(node) };
                Ok(tree.lookup(parent.node, name).map(found))
            }
            Self::Live(live) => live.lookup(parent.inode, name),
        }
    }

    pub(super) fn forget(&self, inode: u64, lookups: u64) {
        if let Self::Live(live) = self {
            live.forget(inode, lookups);
        }
    }

    pub(super) fn is_live(&self) -> bool {
        matches!(self, Self::Live(_))
    }
}
