//! Finds which nodes of a tree are unchanged in the one that replaces it.

use crate::decode::DesktopFile;
use crate::tree::{NodeKind, ReportFile, Tree, TreeNode};

pub struct Succession<'a> {
    old: &'a Tree,
    new: &'a Tree,
    /// For each asset of the old tree, its index in the new one if it is unchanged.
    unchanged: Vec<Option<u32>>,
}

impl<'a> Succession<'a> {
    pub fn new(old: &'a Tree, new: &'a Tree) -> Self {
        Self { old, new, unchanged: old.assets.unchanged_in(&new.assets) }
    }

    /// Tells the new tree what the old one has found out about the unchanged assets. That saves rendering
    /// them again for their sizes, and keeps a file failing for which the kernel was told a made-up size.
    pub fn pass_on_knowledge(&self) {
        let (old_files, mut new_files) = (self.old.desktop_files.lock(), self.new.desktop_files.lock());
        for (old, new) in (0..).zip(&self.unchanged).filter_map(|(old, &new)| Some((old, new?))) {
            self.new.sizes.copy(new, &self.old.sizes, old);
            // The files of an object depend on other entries too.
            let files = old_files.get(&old).filter(|_| !self.old.asset(old).is_object());
            new_files.extend(files.map(|files| (new, files.clone())));
        }
        self.new.logged.lock().extend(self.old.logged.lock().iter().cloned());
    }

    /// What the new tree has under `name` in its `folder`, if that can take the inode of the node `old`.
    pub fn successor(&self, old: TreeNode, folder: TreeNode, name: &str) -> Option<TreeNode> {
        self.new.lookup(folder, name).filter(|&new| self.is_unchanged(old, new))
    }

    /// Whether the file of an unchanged asset is made of the same bytes of other entries in both trees.
    fn has_same_content(&self, old: u32, new: u32) -> bool {
        if !self.old.asset(old).is_object() {
            return true;
        }
        let (old_files, new_files) = (self.old.listed_files(old), self.new.listed_files(new));
        let carried_over =
            |file: &DesktopFile| file.content.in_other_load(|entry| self.unchanged[entry as usize]);
        old_files.first().and_then(carried_over).as_ref() == new_files.first().map(|file| &file.content)
    }

    fn is_unchanged(&self, old: TreeNode, new: TreeNode) -> bool {
        let is_same_asset = |old: u32, new: u32| self.unchanged[old as usize] == Some(new);
        match (self.old.behind_server_file(old), self.new.behind_server_file(new)) {
            // A folder is known by its path, whatever it holds.
            (old, new) if old.kind() == NodeKind::Folder => new.kind() == NodeKind::Folder,
            (TreeNode::File(old_view, old), TreeNode::File(new_view, new)) => {
                old_view == new_view && is_same_asset(old, new)
            }
            (TreeNode::DesktopFile(old, old_file), TreeNode::DesktopFile(new, new_file)) => {
                old_file == new_file && is_same_asset(old, new) && self.has_same_content(old, new)
            }
            (TreeNode::Table(old), TreeNode::Table(new)) => {
                let (old, new) = (&self.old.tables()[old as usize], &self.new.tables()[new as usize]);
                let is_same_row = |(&old, &new): (&u32, &u32)| {
                    is_same_asset(old, new)
                        && self.old.asset(old).short_path() == self.new.asset(new).short_path()
                };
                let is_same =
                    old.rows.len() == new.rows.len() && old.rows.iter().zip(&new.rows).all(is_same_row);
                if is_same {
                    new.size.copy(&old.size);
                }
                is_same
            }
            (TreeNode::ServerFile(old), TreeNode::ServerFile(new)) => {
                self.old.server().text(old) == self.new.server().text(new)
            }
            // The catalog is that of the start, and `status.json` is made anew for each reader anyway.
            (TreeNode::SchemaPage(_) | TreeNode::Report(ReportFile::Status), _) => old == new,
            _ => false,
        }
    }
}
