//! The tree of a mount that shows a server's folder.

use foldhash::HashSet;

use super::paths::NamedNode;
use super::{Tree, TreeNode};
use crate::assets::{Child, FolderId, PathTable, PathTableBuilder};
use crate::error::Error;
use crate::server::{ServerContent, ServerFolder};

pub(super) struct ServerTree {
    paths: PathTable,
    /// What each file of `paths` holds.
    contents: Vec<ServerContent>,
    pub findings: Vec<Error>,
}

impl ServerTree {
    pub fn new(ServerFolder { folders, files, findings, .. }: ServerFolder) -> Self {
        let (mut paths, mut contents) = (PathTableBuilder::new(files.len()), Vec::new());
        for folder in &folders {
            paths.folder(folder.split('/'));
        }
        // Lookup ignores letter case, so one file serves all spellings of its path.
        let mut seen = HashSet::default();
        for file in files.into_iter().filter(|file| seen.insert(file.path.to_ascii_lowercase())) {
            let mut parts = file.path.split('/');
            let name = parts.next_back().unwrap_or_default();
            let folder = paths.folder(parts);
            paths.add_whole_name(folder, name);
            contents.push(file.content);
        }
        Self { paths: paths.finish(), contents, findings }
    }

    pub fn child_count(&self, folder: FolderId) -> usize {
        self.paths.children(folder).len()
    }

    pub fn child_at(&self, folder: FolderId, position: usize) -> NamedNode<'_> {
        let child = self.paths.children(folder)[position];
        NamedNode::without_suffix(node_of(child), self.paths.name(child))
    }

    pub fn lookup(&self, folder: FolderId, name: &str) -> Option<TreeNode> {
        self.paths.get(folder, name).map(node_of)
    }

    pub fn parent(&self, child: Child) -> TreeNode {
        TreeNode::ServerFolder(self.paths.parent(child))
    }

    /// The text of a file that shows no asset.
    pub fn text(&self, file: u32) -> &str {
        match &self.contents[file as usize] {
            ServerContent::Text(text) => text,
            ServerContent::Asset(..) | ServerContent::Bytecode(_) => {
                unreachable!("a mount has no decompiler")
            }
        }
    }
}

fn node_of(child: Child) -> TreeNode {
    match child {
        Child::Folder(folder) => TreeNode::ServerFolder(folder),
        Child::File(file) => TreeNode::ServerFile(file),
    }
}

impl Tree {
    pub(super) fn server(&self) -> &ServerTree {
        self.server.as_ref().expect("only a tree with a server gives out such nodes")
    }

    /// The file of a view that `node` stands for, if it is such a file of a server. Any other node stays.
    pub(super) fn behind_server_file(&self, node: TreeNode) -> TreeNode {
        if let TreeNode::ServerFile(file) = node
            && let ServerContent::Asset(view, asset) = self.server().contents[file as usize]
        {
            return TreeNode::File(view, asset);
        }
        node
    }
}
