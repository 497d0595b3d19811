//! Measures how much two elements of a list have in common.

use std::cmp::Ordering;
use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};

use crate::value::{Kind, Node, align};

/// The values of one element, down to those of its nested lists. Each is a hash of the value and its field,
/// and they are sorted.
pub struct Values(Vec<u64>);

impl Values {
    pub fn of(element: Node<'_>) -> Self {
        let mut hashes = Vec::new();
        visit_leaves(element, 0, &mut |_, hash| hashes.push(hash));
        hashes.sort_unstable();
        Self(hashes)
    }

    /// How many values only one of the two has.
    pub fn distance(&self, other: &Self) -> usize {
        self.0.len() + other.0.len() - 2 * self.shared(other)
    }

    /// How many values were replaced. Those that a nested list only gained or only lost do not count.
    pub fn replaced(&self, other: &Self) -> usize {
        self.0.len().min(other.0.len()) - self.shared(other)
    }

    fn shared(&self, other: &Self) -> usize {
        let (mut ours, mut theirs, mut shared) = (0, 0, 0);
        while let (Some(a), Some(b)) = (self.0.get(ours), other.0.get(theirs)) {
            match a.cmp(b) {
                Ordering::Less => ours += 1,
                Ordering::Greater => theirs += 1,
                Ordering::Equal => (ours, theirs, shared) = (ours + 1, theirs + 1, shared + 1),
            }
        }
        shared
    }
}

/// The values that only one element of a list has, such as its name. They tell which element it is.
pub struct UniqueValues(HashSet<u64>);

impl UniqueValues {
    pub fn of(list: &[Node<'_>]) -> Self {
        let mut only_owners: HashMap<u64, Option<usize>> = HashMap::default();
        for (index, &element) in list.iter().enumerate() {
            visit_leaves(element, 0, &mut |leaf, hash| {
                // Unrelated elements share flags, zeros and empty values by chance.
                if !matches!(leaf.kind(), Kind::Null | Kind::Bool)
                    && leaf.bytes().iter().any(|&byte| byte != 0)
                {
                    let owner = only_owners.entry(hash).or_insert(Some(index));
                    *owner = owner.filter(|&owner| owner == index);
                }
            });
        }
        Self(only_owners.into_iter().filter_map(|(hash, owner)| owner.and(Some(hash))).collect())
    }

    /// Whether `new` still has one of those of `old`.
    pub fn is_any_kept(&self, old: &Values, new: &Values) -> bool {
        old.0.iter().any(|hash| self.0.contains(hash) && new.0.binary_search(hash).is_ok())
    }
}

/// Calls `found` with each value below `node` that is no list or struct, and with its hash. `field` is a hash
/// of the way to `node`, in which the position within a list plays no part.
fn visit_leaves(node: Node<'_>, field: u64, found: &mut impl FnMut(Node<'_>, u64)) {
    let extended = |part: u64| FixedState::default().hash_one((field, part));
    match node.kind() {
        Kind::List => node.children().for_each(|element| visit_leaves(element, field, found)),
        Kind::Struct | Kind::Ids => {
            for (position, child) in (0..).zip(node.children()) {
                visit_leaves(child, extended(position), found);
            }
        }
        _ => found(node, extended(align::digest(node))),
    }
}
