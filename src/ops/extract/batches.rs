//! Orders the work of an extraction so that all cores stay busy.

use std::cmp::Reverse;

use crate::assets::{Asset, PathTable};

/// An asset of at least this many bytes is a batch by itself.
const LARGE_ASSET: u64 = 256 << 10;

/// How many smaller assets of one folder make a batch.
const BATCH_LEN: usize = 64;

/// Splits `assets` into batches, in the order in which the threads should take them.
///
/// One source is finished before the next begins. Its assets may share a compressed block, which would be
/// decoded again if the blocks of other sources pushed it out of the cache.
pub fn in_order_of_work<'a>(assets: &[Asset<'a>], paths: &PathTable) -> Vec<Vec<Asset<'a>>> {
    let source = |asset: &Asset<'_>| asset.location().source;
    let mut assets = assets.to_vec();
    assets.sort_by_key(source);
    assets.chunk_by(|a, b| source(a) == source(b)).flat_map(|assets| of_one_source(assets, paths)).collect()
}

/// The large assets go first, so that no core is left alone with one at the end. After them, the folders take
/// turns, because threads that create files in the same folder wait for each other in the kernel.
fn of_one_source<'a>(assets: &[Asset<'a>], paths: &PathTable) -> Vec<Vec<Asset<'a>>> {
    let (mut large, mut small): (Vec<Asset<'a>>, Vec<Asset<'a>>) =
        assets.iter().partition(|asset| asset.size() >= LARGE_ASSET);
    large.sort_by_key(|asset| Reverse(asset.size()));
    let folder = |asset: &Asset<'_>| paths.parent(asset.as_child());
    small.sort_by_cached_key(folder);

    let mut small_batches = Vec::new();
    for of_one_folder in small.chunk_by(|a, b| folder(a) == folder(b)) {
        for (number, batch) in of_one_folder.chunks(BATCH_LEN).enumerate() {
            let share_done = (number * BATCH_LEN) as f32 / of_one_folder.len() as f32;
            small_batches.push((share_done, batch.to_vec()));
        }
    }
    // In this order every folder advances at the same pace, so that a large one is not left over at the end.
    small_batches.sort_by(|(a, _), (b, _)| a.total_cmp(b));

    let large_batches = large.into_iter().map(|asset| vec![asset]);
    large_batches.chain(small_batches.into_iter().map(|(_, batch)| batch)).collect()
}
