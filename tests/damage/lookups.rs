//! Looking up a name takes little work, whether or not an asset has it. The work is counted in allocations:
//! each way of going wrong, such as comparing the name with every other, allocates for every asset.

use assetfs::{ErrorKind, Options};

use crate::dbpf::named;
use crate::memory::allocations_during;

const ASSETS: usize = 2000;

#[test]
fn no_lookup_does_work_for_every_asset() {
    let names: Vec<_> = (0..ASSETS).map(|n| format!("folder/Asset{n}.Phase")).collect();
    let empty_assets: Vec<_> = names.iter().map(|name| (name.as_str(), Vec::new())).collect();
    let assets = Options::new().open_bytes("many", named(&empty_assets)).unwrap();

    let found = ["Asset7.Phase", "folder/Asset7.Phase", "phase/Asset7.Phase.json"];
    let missed = ["Aset7.Phase", "other/Asset7.Phase", "phase/Aset7.Phase.json", "0x0/Aset7.Phase"];
    for name in found.into_iter().chain(missed) {
        let expected = if found.contains(&name) { Ok("Asset7.Phase") } else { Err(ErrorKind::NotFound) };
        let look_up =
            || assert_eq!(assets.get(name).map(|asset| asset.name()).map_err(|error| error.kind()), expected);
        // The first lookup of a kind may build an index.
        look_up();
        let allocated = allocations_during(look_up);
        assert!(allocated.count < 50 && allocated.bytes < ASSETS, "{name}: {allocated:?}");
    }
}
