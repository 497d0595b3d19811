//! Which asset refers to which, among all assets. The mount's `refs/` shows this.

use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;

use super::{Asset, Assets};
use crate::error::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    Uses,
    UsedBy,
}

/// An asset and one that it uses or is used by, depending on the direction. Both are given by their indexes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge {
    pub asset: u32,
    pub neighbour: u32,
}

pub struct Graph {
    /// Both of these are sorted, and hold each pair of assets once, however many fields join the two.
    uses: Vec<Edge>,
    used_by: Vec<Edge>,
    /// Why the references of some assets are not all known, by the index of each.
    pub errors: BTreeMap<u32, Error>,
}

impl Graph {
    /// Parses every asset that may have references, on all cores.
    pub fn new(assets: &Assets) -> Self {
        let referring: Vec<_> = assets.iter().filter(|asset| asset.has_references()).collect();
        let (uses, errors): (Vec<_>, Vec<_>) = referring.into_par_iter().map(edges_from).unzip();
        let uses = uses.concat();
        let mut used_by: Vec<_> =
            uses.iter().map(|edge| Edge { asset: edge.neighbour, neighbour: edge.asset }).collect();
        used_by.par_sort_unstable();
        Self { uses, used_by, errors: errors.into_iter().flatten().collect() }
    }

    /// All edges in one direction, sorted.
    pub fn edges(&self, direction: Direction) -> &[Edge] {
        match direction {
            Direction::Uses => &self.uses,
            Direction::UsedBy => &self.used_by,
        }
    }

    /// The positions in [`Graph::edges`] of the edges that start at `asset`.
    pub fn positions_from(&self, direction: Direction, asset: u32) -> Range<usize> {
        let edges = self.edges(direction);
        edges.partition_point(|edge| edge.asset < asset)..edges.partition_point(|edge| edge.asset <= asset)
    }
}

/// The edges from `asset` to what it uses, and the error that may have kept some from being found.
fn edges_from(asset: Asset<'_>) -> (Vec<Edge>, Option<(u32, Error)>) {
    let mut edges = Vec::new();
    let outcome = asset.scan_references(|_, target| {
        if let Some(target) = target {
            edges.push(Edge { asset: asset.index() as u32, neighbour: target.index() as u32 });
        }
    });
    edges.sort_unstable();
    edges.dedup();
    (edges, outcome.err().map(|error| (asset.index() as u32, error)))
}
