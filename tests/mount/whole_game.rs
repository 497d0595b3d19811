//! A folder with the shape of the game's `Data`. `scripts/bench` measures how long it takes to mount.

use crate::support::Scratch;

#[test]
fn forty_one_packages_mount_in_little_memory_and_check_is_clean() {
    let scratch = Scratch::with_demo();
    scratch.shell(r#"python3 -B "$PROJECT/benches/game_folder.py" demo.package Data"#).ok();
    assert_eq!(scratch.shell("find Data -name '*.package' | wc -l").ok(), "41\n");

    let (demo, game) = (scratch.mount_at("demo", "demo.package"), scratch.mount("Data --locale pl-pl"));
    assert_eq!(game.said, "");
    // Four languages of 200 entries are left out.
    let entries = game.status()["entries"].as_u64().unwrap();
    assert_eq!(entries, 100_000 - 800);
    let each = (game.memory() - demo.memory()) / entries;
    assert!(each < 400, "each entry takes {each} bytes");
    assert!(game.read("files/locale/0x02FABF01/AssetStrings.txt").contains("in pl-pl"));

    let check = scratch.run("check Data --json").exits(0);
    assert_eq!(check.err.lines().count(), 1, "{}", check.err);
    assert_eq!(check.says("--locale en-us").json()["findings"], serde_json::json!([]));
}
