//! `assetfs explain`.

mod support;

use support::Scratch;
use support::dbpf::{named, phase};

/// The bytes that a dump shows, whose every line must start where the one before it ended.
fn bytes_of(dump: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    for line in dump.lines().skip(1) {
        let mut columns = line.split("  ");
        assert_eq!(usize::from_str_radix(columns.next().unwrap(), 16), Ok(bytes.len()), "{line}");
        bytes.extend(columns.next().unwrap().split(' ').map(|hex| u8::from_str_radix(hex, 16).unwrap()));
    }
    bytes
}

/// The offset and the label of each line that has one.
fn labels(dump: &str) -> Vec<String> {
    dump.lines().skip(1).filter_map(|line| Some(format!("{} {}", &line[6..8], line.get(59..)?))).collect()
}

fn explain(data: &[u8]) -> support::Run {
    let scratch = Scratch::new();
    scratch.write("a.Phase", data);
    let run = scratch.run("explain a.Phase");
    assert_eq!(bytes_of(&run.out), data);
    run
}

#[test]
fn each_range_has_its_field() {
    let expected = [
        "00 gambit (pointer, data at 0x10)",
        "04 gambit (count 1)",
        "08 phaseType = \"sequential\"",
        "0c startNode = true",
        "0d (no field)",
        "10 gambit[0].condition (hashes)",
        "1c gambit[0].condition (pointer, data at 0x44)",
        "20 gambit[0].conditionProps.mpAssetProperties (pointer)",
        "24 gambit[0].conditionProps.mpAssetProperties (count 0)",
        "28 gambit[0].ability (hashes)",
        "34 gambit[0].ability (pointer, data at 0x49)",
        "38 gambit[0].abilityProps.mpAssetProperties (pointer)",
        "3c gambit[0].abilityProps.mpAssetProperties (count 0)",
        "40 gambit[0].randomizeCooldown = true",
        "41 (no field of gambit[0])",
        "44 gambit[0].condition = \"Near\"",
        "49 gambit[0].ability = \"Zap\"",
    ];
    assert_eq!(labels(&explain(&phase("Zap")).ok()), expected);
}

#[test]
fn every_byte_of_every_demo_asset_appears_once() {
    let scratch = Scratch::with_demo();
    scratch.run("extract demo.package -o out --as data").ok();
    let files = support::files(&scratch.path("out/data"));
    assert!(files.len() >= 30);
    for (path, data) in files {
        let dump = scratch.run(&format!("explain demo.package {}", path.split_once('/').unwrap().1)).ok();
        assert_eq!(bytes_of(&dump), data, "{path}");
        assert!(!dump.contains("(unread)") && !dump.contains('\x1b'), "{path}");
    }
}

#[test]
fn a_bad_asset_is_shown_whole_and_explained_as_far_as_it_was_read() {
    for len in [2, 6, 13, 14, 16, 40, 70] {
        explain(&phase("Zap")[..len]).exits(1).says("the data ends");
    }
    let cut = labels(&explain(&phase("Zap")[..76]).says("field gambit[0].ability, offset 0x49").out);
    assert!(cut.contains(&"28 gambit[0].ability (the parser stopped here)".into()), "{cut:?}");
    assert_eq!(cut[cut.len() - 2..], ["44 gambit[0].condition = \"Near\"", "49 |Zap| (unread)"]);

    let long = explain(&[phase("Zap"), vec![b'x'; 5000]].concat()).exits(1).says("5000 bytes are left over");
    assert!(labels(&long.out).contains(&"4d |xxxxxxxxxxxxxxxx| (left over)".into()));
    assert_eq!(explain(&[]).ok(), "a.Phase: 0 bytes, struct Phase\n");
}

#[test]
fn an_anomaly_is_marked() {
    let mut odd = phase("Zap");
    odd[12] = 9;
    assert!(explain(&odd).ok().contains("startNode = true  ! a bool is neither 0 nor 1\n"));
}

#[test]
fn an_entry_without_a_format_is_refused() {
    let scratch = Scratch::new();
    scratch.write("game", named(&[("a.Other", vec![1])]));
    scratch.run("explain game a.Other").exits(2).says("no format describes it");
}

#[test]
#[cfg(feature = "unity")]
fn a_unity_object_is_explained_by_its_own_tree() {
    use support::unity::{self, Bundle};
    let scratch = Scratch::new();
    scratch.write("bundle", Bundle::sample(7, unity::LZ4, 22).bytes());
    let dump = scratch.run("explain bundle shop.1").ok();
    assert_eq!(bytes_of(&dump), unity::objects()[1].data);
    let expected = [
        "00 m_Enabled = true",
        "01 (no field)",
        "04 m_Name (length)",
        "08 m_Name = \"shop\"",
        "0c prices (count)",
        "10 prices[0][0] (length)",
        "14 prices[0][0] = \"axe\"",
        "17 (no field)",
        "18 prices[0][1] = -9223372036854775808",
    ];
    assert_eq!(labels(&dump)[..expected.len()], expected);
}
