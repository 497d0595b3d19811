//! A tree that is replaced when its sources change, behind inodes that last.
//!
//! The kernel caches names, sizes and pages by inode, and does not say when a file is opened or closed. So
//! one inode must always stand for the same bytes. A node gets its inode when it is first listed or looked
//! up, and keeps it for as long as [`succession`] finds it unchanged in each new tree. Otherwise its inode is
//! *retired*: it goes on standing for the node of the old tree, until the kernel forgets it.

mod inodes;
mod succession;

use std::ops::ControlFlow;
use std::sync::Arc;

use parking_lot::{Mutex, RwLock};

pub use self::inodes::Stale;

use self::inodes::Inodes;
use self::succession::Succession;
use super::content::Unreadable;
use super::{NodeKind, Tree, TreeNode};

pub struct LiveTree {
    /// A lookup or a listing holds this lock, so that it gives inodes only to nodes of the current tree.
    current: RwLock<Arc<Tree>>,
    inodes: Mutex<Inodes>,
}

/// A node, and the tree in which it has that meaning.
pub struct Found {
    pub tree: Arc<Tree>,
    pub node: TreeNode,
    pub inode: u64,
}

pub struct Listed {
    pub inode: u64,
    pub kind: NodeKind,
    pub name: Box<str>,
}

impl LiveTree {
    pub fn new(tree: Tree) -> Self {
        let tree = Arc::new(tree);
        Self { inodes: Inodes::new(tree.clone()).into(), current: tree.into() }
    }

    pub fn current(&self) -> Arc<Tree> {
        self.current.read().clone()
    }

    pub fn find(&self, inode: u64) -> Option<Found> {
        self.inodes.lock().find(inode)
    }

    /// The caller must [forget](Self::forget) the inode once for each time that this gives it. A folder that
    /// is gone holds nothing.
    pub fn lookup(&self, parent: u64, name: &str) -> Result<Option<Found>, Unreadable> {
        let tree = self.current.read();
        let Some((folder, _)) = self.inodes.lock().current(parent) else { return Ok(None) };
        tree.require_listable(folder)?;
        let Some(node) = tree.lookup(folder, name) else { return Ok(None) };
        let inode = self.inodes.lock().look_up(parent, name, node);
        Ok(Some(Found { tree: tree.clone(), node, inode }))
    }

    pub fn forget(&self, inode: u64, lookups: u64) {
        let unused_tree = self.inodes.lock().forget(inode, lookups);
        // Freeing a tree takes a while, so that happens without the lock.
        drop(unused_tree);
    }

    /// All that a folder holds at this moment, from `.` and `..` on.
    pub fn list(&self, inode: u64) -> Result<Vec<Listed>, Unreadable> {
        let tree = self.current.read();
        let Some((folder, parent)) = self.inodes.lock().current(inode) else { return Ok(Vec::new()) };
        tree.require_listable(folder)?;
        let mut children = Vec::new();
        tree.list(folder, 0, |_, child| {
            children.push((child.node, child.to_string()));
            ControlFlow::Continue(())
        });

        let dots = [(inode, "."), (parent, "..")];
        let mut listed =
            Vec::from(dots.map(|(inode, name)| Listed { inode, kind: NodeKind::Folder, name: name.into() }));
        let mut inodes = self.inodes.lock();
        for (node, name) in children {
            listed.push(Listed {
                inode: inodes.number(inode, &name, node),
                kind: node.kind(),
                name: name.into(),
            });
        }
        Ok(listed)
    }

    /// Makes `tree` the current one. Returns what the kernel may have cached that no longer holds.
    pub fn replace(&self, tree: Tree) -> Vec<Stale> {
        let (old, new) = (self.current(), Arc::new(tree));
        // This is the slow part, and requests go on meanwhile.
        let succession = Succession::new(&old, &new);
        let mut current = self.current.write();
        succession.pass_on_knowledge();
        let stale = self.inodes.lock().carry_over(new.clone(), &succession);
        *current = new.clone();
        stale
    }
}
