//! From a name to its ids with `hash`, and back with `ls --id`.

mod support;

use support::Scratch;
use support::dbpf::{hash, named, phase};

#[test]
fn hash_prints_the_ids_of_each_part_and_of_the_whole_name() {
    let row = |name: &str, ids: [u32; 3]| {
        let [instance, type_id, group] = ids;
        format!("{name}\t0x{instance:08X}\t0x{type_id:08X}\t0x{group:08X}\t0x{:08X}\n", hash(name))
    };
    let expected = [
        row("ZelemBoss.Noun", [hash("ZelemBoss"), hash("Noun.bin"), 0]),
        row("lua!global.lua", [0x5757_2DAC, 0x3681_D755, 0x3681_D755]),
        row("AssetStrings", [0x7035_C5C7, 0, 0]),
        row("beast.bmdl", [hash("beast"), 0x7204_7DE2, 0]),
        row("AssetStrings!0x2A.locale", [0x2A, 0x02FA_C0B6, 0x7035_C5C7]),
    ];
    let run = Scratch::new()
        .run("hash ZelemBoss.Noun lua!global.lua AssetStrings beast.bmdl AssetStrings!0x2A.locale");
    assert_eq!(run.ok(), expected.concat());
}

#[test]
fn hash_takes_a_name_as_the_other_commands_print_it() {
    let ids = |name: &str| Scratch::new().run(&format!("hash {name}")).ok().replacen(name, "", 1);
    assert_eq!(ids("Noun/0x00000000/a.Noun"), ids("a.Noun"));
    assert_eq!(ids("_generated/a.Noun"), ids("a.Noun"));
    assert!(ids("Abilities/a.lua").contains("\t0x3681D755\t0x7153BBB1\t"));
}

#[test]
fn ls_finds_an_asset_by_any_of_those_ids_however_it_is_written() {
    let scratch = Scratch::new();
    scratch.write("game.package", named(&[("caves!a.Phase", phase("Zap")), ("b.Phase", phase("Zap"))]));
    let (a, b) = ("Phase/0x00000000/caves!a.Phase\n", "Phase/0x00000000/b.Phase\n");
    let ls = |id: String| scratch.run(&format!("ls game.package --id {id}")).ok();
    assert_eq!(ls(format!("0x{:08X}", hash("a"))), a);
    assert_eq!(ls(format!("{:x}", hash("caves!a.Phase"))), a);
    assert_eq!(ls(hash("b.Phase").to_string()), b);
    assert!(ls(hash("catalog_131").cast_signed().to_string()).contains("catalog_131"));
    assert_eq!(ls(format!("{:x}", hash("Phase.bin"))), [b, a].concat());
    assert_eq!(ls(format!("0 --match b.* --id {:x}", hash("a"))), b);
    scratch.run("ls game.package --id 0xBAD").exits(0).says("no chosen asset has the id 0xBAD");
    scratch.run("ls game.package --id Zap").exits(2).says("write an id in hex");
}
