//! A set of views.

use super::{EntryInfo, ViewId};

/// Every entry holds one set, so this is no wider than it needs to be.
type Bits = u16;

const _: () = assert!(ViewId::COUNT < Bits::BITS as usize, "there are too many views for `Bits`; widen it");

/// The top folders of the tree in which an entry appears: some of the views, and perhaps `refs/`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ViewSet(Bits);

impl ViewSet {
    /// `refs/` is no view, but it has the same folders as one.
    pub const REFS: Self = Self(1 << ViewId::COUNT);

    pub const fn only(view: ViewId) -> Self {
        Self(1 << view.position())
    }

    /// The views that show `entry`.
    pub fn showing(entry: &EntryInfo) -> Self {
        ViewId::all().filter(|view| view.shows(entry)).map(Self::only).fold(Self::default(), Self::union)
    }

    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}
