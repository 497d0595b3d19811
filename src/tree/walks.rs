//! Notices readers who walk through a folder in order, and says which renderings they will want next.
//!
//! A reader waits while its file is rendered, so without this one core would stand idle.

use std::collections::VecDeque;

use super::{Section, Tree, TreeNode};
use crate::assets::{Asset, Child, FolderId};
use crate::view::{Content, ViewId};

/// How many walks are told apart. `rg` has one for each core, and goes backwards.
const MAX_WALKS: usize = 16;

/// A reader counts as walking once it has asked for this many neighbours in a row.
const MIN_STEPS: usize = 3;

/// The most files that are made ahead of one reader. Up to this, it is as many as the reader has passed, so
/// that one who stops soon has caused little work in vain.
const MAX_FILES_AHEAD: usize = 256;

/// The entries that are rendered ahead of one reader take at most this part of the cache, and so do those of
/// one listing. A rendering has about five times the size of its entry.
const SHARE_OF_CACHE: u64 = 16;

/// A listing waits for the rendering of an entry only if that takes no longer than a few requests do.
const MAX_LISTED_SIZE: u64 = 8 << 10;

/// The walks that have gone on last, the latest first.
#[derive(Default)]
pub struct Walks(VecDeque<Walk>);

struct Walk {
    /// The number of the thread that asks.
    reader: u32,
    view: ViewId,
    folder: FolderId,
    /// The position in the folder of the file that was asked for last.
    position: usize,
    is_backwards: bool,
    steps: usize,
    /// The position and the entry's size of each file beyond that one which was named as wanted, nearest
    /// first.
    lead: VecDeque<(usize, u64)>,
}

/// The files of one folder in one view of renderings.
#[derive(Clone, Copy)]
struct Files<'a> {
    tree: &'a Tree,
    view: ViewId,
    children: &'a [Child],
}

impl<'a> Files<'a> {
    fn new(tree: &'a Tree, view: ViewId, folder: FolderId) -> Option<Self> {
        let children = tree.paths_in(Section::View(view)).children(folder);
        matches!(view.content(), Content::Written(_)).then_some(Self { tree, view, children })
    }

    /// The asset at `position`, if it has a file here whose size nobody has asked for yet. A live mount may
    /// have changed the folder since a walk was at that position.
    fn unmeasured(self, position: usize) -> Option<Asset<'a>> {
        let Child::File(index) = *self.children.get(position)? else { return None };
        let asset = self.tree.asset(index);
        (asset.is_in(self.view) && !self.tree.sizes.of(asset, self.view).is_known()).then_some(asset)
    }

    fn node(self, asset: Asset<'_>) -> TreeNode {
        TreeNode::File(self.view, asset.index() as u32)
    }

    fn max_bytes(self) -> u64 {
        self.tree.assets.cache().capacity() as u64 / SHARE_OF_CACHE
    }
}

impl Walk {
    /// Goes on to `position`, if that is the next file that a reader has to ask for. The kernel does not ask
    /// for one whose size it has.
    fn step_to(&mut self, position: usize, files: Files<'_>) -> bool {
        let is_backwards = position < self.position;
        let mut between = position.min(self.position) + 1..position.max(self.position);
        let has_turned = self.steps > 1 && is_backwards != self.is_backwards;
        if position == self.position || has_turned || between.any(|other| files.unmeasured(other).is_some()) {
            return false;
        }
        (self.position, self.is_backwards, self.steps) = (position, is_backwards, self.steps + 1);
        let is_passed =
            |&(other, _): &(usize, u64)| if is_backwards { other >= position } else { other <= position };
        while self.lead.front().is_some_and(is_passed) {
            self.lead.pop_front();
        }
        true
    }

    /// Gives the next files once half of the lead is used up, so that a thread is seldom woken for just one.
    fn extend_lead(&mut self, files: Files<'_>) -> Vec<TreeNode> {
        let max_files = self.steps.min(MAX_FILES_AHEAD);
        if self.steps < MIN_STEPS || self.lead.len() > max_files / 2 {
            return Vec::new();
        }
        let mut room = files.max_bytes().saturating_sub(self.lead.iter().map(|&(_, size)| size).sum());
        let step = |&position: &usize| match self.is_backwards {
            true => position.checked_sub(1),
            false => Some(position + 1).filter(|&next| next < files.children.len()),
        };
        let last = self.lead.back().map_or(self.position, |&(position, _)| position);
        let mut wanted = Vec::new();
        for position in std::iter::successors(step(&last), step) {
            let Some(asset) = files.unmeasured(position) else { continue };
            if self.lead.len() == max_files || asset.size() > room {
                break;
            }
            room -= asset.size();
            self.lead.push_back((position, asset.size()));
            wanted.push(files.node(asset));
        }
        wanted
    }
}

impl Walks {
    /// Notes that `reader` has asked for `node`, and gives the further files that it will most likely ask
    /// for.
    pub fn note(&mut self, reader: u32, tree: &Tree, node: TreeNode) -> Vec<TreeNode> {
        let TreeNode::File(view, index) = node else { return Vec::new() };
        let folder = tree.paths_in(Section::View(view)).parent(Child::File(index));
        let Some(files) = Files::new(tree, view, folder) else { return Vec::new() };
        // A folder has its files in the order of their assets.
        let position =
            files.children.partition_point(|&child| !matches!(child, Child::File(own) if own >= index));

        let goes_on = |walk: &mut Walk| {
            (walk.reader, walk.view, walk.folder) == (reader, view, folder) && walk.step_to(position, files)
        };
        let continued = self.0.iter_mut().position(goes_on).and_then(|number| self.0.remove(number));
        let new =
            || Walk { reader, view, folder, position, is_backwards: false, steps: 1, lead: VecDeque::new() };
        let mut walk = continued.unwrap_or_else(new);
        let wanted = walk.extend_lead(files);
        self.0.truncate(MAX_WALKS - 1);
        self.0.push_front(walk);
        wanted
    }

    /// Whether `reader` has lately walked through a folder of `view`.
    fn has_walked(&self, reader: u32, view: ViewId) -> bool {
        self.0.iter().any(|walk| (walk.reader, walk.view) == (reader, view) && walk.steps >= MIN_STEPS)
    }

    /// The files of the folder `node` that are worth rendering while `reader` lists it, in their order. With
    /// their sizes in the listing, the kernel need not ask for each.
    pub fn worth_listing(&self, reader: u32, tree: &Tree, node: TreeNode) -> Vec<TreeNode> {
        let TreeNode::Folder(Section::View(view), folder) = node else { return Vec::new() };
        let Some(files) = Files::new(tree, view, folder).filter(|_| self.has_walked(reader, view)) else {
            return Vec::new();
        };
        let mut room = files.max_bytes();
        let has_room = |asset: &Asset<'_>| room.checked_sub(asset.size()).map(|left| room = left).is_some();
        let assets = (0..files.children.len()).filter_map(|position| files.unmeasured(position));
        let small = assets.filter(|asset| asset.size() <= MAX_LISTED_SIZE);
        small.take_while(has_room).map(|asset| files.node(asset)).collect()
    }
}
