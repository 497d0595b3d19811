//! What lies where: listings, lookups, parents and the targets of symlinks. None of it renders anything.

use std::fmt;
use std::ops::ControlFlow;

use super::{Report, Section, Tree, TreeNode};
use crate::assets::{Asset, Child, Direction, Directory, View};
use crate::base::text;

const REPORTS: &str = ".assetfs";

const REPORT_FILES: [(Report, &str); 3] =
    [(Report::Index, "index.tsv"), (Report::Errors, "errors.tsv"), (Report::Status, "status.json")];

const LINK_FOLDERS: [(Direction, &str); 2] = [(Direction::Uses, "uses"), (Direction::UsedBy, "used-by")];

/// The name of a child, in two parts, so that a listing allocates nothing.
#[derive(Clone, Copy)]
pub struct Name<'a>(pub &'a str, pub &'static str);

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0).and_then(|()| f.write_str(self.1))
    }
}

/// The view that a symlink to `asset` leads into.
fn link_view(asset: Asset<'_>) -> View {
    if asset.has(View::Json) { View::Json } else { View::Data }
}

impl Tree {
    /// Calls `visit` with the position, node and name of each child of `parent`, from position `from` on.
    /// Positions rise, but may have gaps.
    pub fn list(
        &self,
        parent: TreeNode,
        from: usize,
        mut visit: impl FnMut(usize, TreeNode, Name<'_>) -> ControlFlow<()>,
    ) {
        let mut children =
            (from..self.positions(parent)).filter_map(|at| Some((at, self.child(parent, at)?)));
        let _ = children.try_for_each(|(at, (node, name))| visit(at, node, name));
    }

    fn positions(&self, parent: TreeNode) -> usize {
        match parent {
            TreeNode::Top => View::ALL.len() + 3,
            TreeNode::Folder(_, folder) => self.directory().children(folder).len(),
            TreeNode::Refs(_) => LINK_FOLDERS.len(),
            TreeNode::Links(direction, asset) => self.links().0.range(direction, asset).len(),
            TreeNode::Schema => self.pages().len(),
            TreeNode::Reports => REPORT_FILES.len(),
            TreeNode::File(..) | TreeNode::Link(..) | TreeNode::Page(_) | TreeNode::Report(_) => 0,
        }
    }

    fn child(&self, parent: TreeNode, at: usize) -> Option<(TreeNode, Name<'_>)> {
        let (node, name) = match parent {
            TreeNode::Top => {
                let top = |section| TreeNode::Folder(section, Directory::ROOT);
                let views = View::ALL.into_iter().map(|view| (top(Section::View(view)), view.name()));
                let others = [
                    (top(Section::Refs), "refs"),
                    (TreeNode::Schema, "schema"),
                    (TreeNode::Reports, REPORTS),
                ];
                views.chain(others).nth(at)?
            }
            TreeNode::Folder(section, folder) => {
                return self.shown(section, self.directory().children(folder)[at]);
            }
            TreeNode::Refs(asset) => (TreeNode::Links(LINK_FOLDERS[at].0, asset), LINK_FOLDERS[at].1),
            TreeNode::Links(direction, asset) => {
                return Some(self.link(direction, self.links().0.range(direction, asset).start + at));
            }
            TreeNode::Schema => (TreeNode::Page(at as u32), self.pages()[at].name.as_str()),
            TreeNode::Reports => (TreeNode::Report(REPORT_FILES[at].0), REPORT_FILES[at].1),
            TreeNode::File(..) | TreeNode::Link(..) | TreeNode::Page(_) | TreeNode::Report(_) => return None,
        };
        Some((node, Name(name, "")))
    }

    /// `child` as `section` shows it, if it does.
    fn shown(&self, section: Section, child: Child) -> Option<(TreeNode, Name<'_>)> {
        let (node, suffix) = match (section, child) {
            (_, Child::Folder(folder)) => (TreeNode::Folder(section, folder), ""),
            (Section::Refs, Child::File(index)) => (TreeNode::Refs(index), ""),
            (Section::View(view), Child::File(index)) => {
                (TreeNode::File(view, index), self.asset(index).suffix(view))
            }
        };
        let directory = self.directory();
        directory.views(child).meets(section.views()).then(|| (node, Name(directory.name(child), suffix)))
    }

    fn link(&self, direction: Direction, edge: usize) -> (TreeNode, Name<'_>) {
        let (graph, names) = self.links();
        let target = self.asset(graph.edges(direction)[edge].1);
        (TreeNode::Link(direction, edge as u32), Name(names.name(target.child()), link_view(target).suffix()))
    }

    /// The child of `parent` that is called `name`, in any letter case.
    pub fn lookup(&self, parent: TreeNode, name: &str) -> Option<TreeNode> {
        match parent {
            // Beside a single view it is not listed, so that servers meet only what they can load.
            _ if parent == self.root() && name.eq_ignore_ascii_case(REPORTS) => Some(TreeNode::Reports),
            TreeNode::Folder(section, folder) => {
                let suffix = if let Section::View(view) = section { view.suffix() } else { "" };
                let with = |suffix: &str| {
                    let child =
                        self.assets.lookup(self.directory(), folder, text::strip_suffix(name, suffix)?)?;
                    self.shown(section, child).filter(|(_, shown)| shown.1 == suffix)
                };
                with(suffix).or_else(|| with("")).map(|(node, _)| node)
            }
            TreeNode::Links(direction, asset) => {
                let (graph, names) = self.links();
                let with = |suffix: &str| {
                    let Child::File(target) =
                        names.get(Directory::ROOT, text::strip_suffix(name, suffix)?)?
                    else {
                        return None;
                    };
                    let edge = graph.edges(direction).binary_search(&(asset, target)).ok()?;
                    Some(self.link(direction, edge)).filter(|(_, shown)| shown.1 == suffix)
                };
                with(View::Json.suffix()).or_else(|| with("")).map(|(node, _)| node)
            }
            _ => {
                let children = || (0..self.positions(parent)).filter_map(|at| self.child(parent, at));
                let exact = children().find(|(_, own)| own.0 == name);
                exact
                    .or_else(|| children().find(|(_, own)| own.0.eq_ignore_ascii_case(name)))
                    .map(|(node, _)| node)
            }
        }
    }

    /// The root is its own parent.
    pub fn parent(&self, node: TreeNode) -> TreeNode {
        let folder = |section, child| TreeNode::Folder(section, self.directory().parent(child));
        match node {
            TreeNode::Top | TreeNode::Folder(_, Directory::ROOT) | TreeNode::Schema | TreeNode::Reports => {
                self.root()
            }
            TreeNode::Folder(section, id) => folder(section, Child::Folder(id)),
            TreeNode::File(view, index) => folder(Section::View(view), Child::File(index)),
            TreeNode::Refs(index) => folder(Section::Refs, Child::File(index)),
            TreeNode::Links(_, index) => TreeNode::Refs(index),
            TreeNode::Link(direction, edge) => {
                TreeNode::Links(direction, self.links().0.edges(direction)[edge as usize].0)
            }
            TreeNode::Page(_) => TreeNode::Schema,
            TreeNode::Report(_) => TreeNode::Reports,
        }
    }

    /// Where a symlink leads, relative to its directory.
    pub fn link_target(&self, node: TreeNode) -> Option<String> {
        let TreeNode::Link(direction, edge) = node else { return None };
        let target = self.asset(self.links().0.edges(direction)[edge as usize].1);
        let above = std::iter::successors(Some(self.parent(node)), |&node| Some(self.parent(node)));
        let up = "../".repeat(above.take_while(|&node| node != self.root()).count());
        let view = link_view(target);
        Some(format!("{up}{}/{}", view.name(), target.path_in(self.directory(), view)))
    }

    pub(super) fn asset(&self, index: u32) -> Asset<'_> {
        self.assets.at(index as usize)
    }
}
