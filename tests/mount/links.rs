//! The names of the symlinks under `refs/`.

use crate::support::Scratch;
use crate::support::dbpf::{named, phase, words};

#[test]
fn a_link_with_a_suffix_and_one_to_an_entry_of_that_name_are_two_links() {
    let scratch = Scratch::new();
    let user = words(&[1, 2, 1, 1], b"A.Phase\0A.Phase.json\0");
    let assets = [("A.Phase.json", b"plain".to_vec()), ("A.Phase", phase("Zap")), ("User.PVPLevels", user)];
    scratch.write("p", named(&assets));
    let mount = scratch.mount("p --flat");
    let uses = "refs/pvplevels/User.PVPLevels/uses";
    assert_eq!(mount.list(uses), ["A.Phase.json", "A.Phase@2.json"]);
    assert_eq!(mount.json(&format!("{uses}/a.phase.JSON"))["gambit"][0]["ability"], "Zap");
    assert_eq!(mount.read(&format!("{uses}/A.Phase@2.json")), "plain");
}
