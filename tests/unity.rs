//! Unity bundles, through the commands.
#![cfg(feature = "unity")]

mod support;

use std::fs;

use support::{Scratch, files, sha256, shared, unity};

#[test]
fn every_form_is_recognised_by_content_and_equals_unitypy() {
    let scratch = Scratch::new();
    let mut compared = 0;
    for (number, (name, bytes)) in unity::samples().into_iter().enumerate() {
        scratch.write(number.to_string(), bytes);
        scratch.run(&format!("extract {number} -o out{number} --as json --as data")).ok();
        assert!(!files(&scratch.path(format!("out{number}/data"))).is_empty(), "{name}");
        if !files(&scratch.path(format!("out{number}/json"))).is_empty() {
            scratch
                .shell(&format!("python3 $PROJECT/scripts/compare_unity.py {number} out{number}/json"))
                .ok();
            compared += 1;
        }
    }
    assert!(compared >= 9);
}

#[test]
fn refs_does_not_claim_that_objects_have_no_pointers() {
    let scratch = Scratch::with_demo();
    scratch.write("mixed/game.bundle", unity::with_resource(b""));
    let problem = "game.bundle: refs does not follow the pointers between Unity objects";
    let listing = scratch.run("ls mixed").ok();
    let object = listing.lines().find(|path| path.contains('/')).unwrap();
    for more in [String::new(), " --missing".into(), " --dot".into(), format!(" {object} --reverse")] {
        assert_eq!(scratch.run(&format!("refs mixed{more}")).exits(2).says(problem).out, "");
    }
    let of_demo = scratch.shell("cp demo.package mixed; assetfs refs demo.package").ok();
    assert_eq!(scratch.run("refs mixed").says(problem).ok(), of_demo);
}

#[test]
fn a_resource_that_is_cut_off_gives_the_bytes_that_can_be_read() {
    let (scratch, resource) = (Scratch::new(), unity::resource(10_000));
    // A compressed block is lost whole.
    for (codec, readable) in [(0, 9_900), (unity::LZ4, 8_000)] {
        let bytes = unity::Bundle::new(8, codec, 4_000, &[("a.resS", &resource)]).bytes();
        scratch.write("cut.bundle", &bytes[..bytes.len() - 100]);
        let run =
            scratch.run("cat cut.bundle a.resS --as raw").exits(1).says(&format!("after {readable} of"));
        assert!(run.bytes == resource[..readable]);
    }
}

#[test]
fn a_resource_is_served_under_its_own_name() {
    let scratch = Scratch::new();
    let resource = unity::resource(3 << 20);
    scratch.write("game.bundle", unity::with_resource(&resource));
    scratch.run("extract game.bundle -o out --as raw").ok();
    let (name, bytes) =
        files(&scratch.path("out/raw")).into_iter().find(|(name, _)| name.ends_with(".resS")).unwrap();
    assert!(bytes == resource);
    for path in [name.clone(), format!("raw/{name}"), format!("mnt/raw/{name}")] {
        assert!(scratch.run(&format!("cat game.bundle {path} --as raw")).bytes == resource, "{path}");
    }
    scratch.run(&format!("cat game.bundle json/{name}")).exits(2).says("no asset is named");
}

fn lines(scratch: &Scratch, arguments: &str) -> Vec<String> {
    scratch.run(arguments).ok().lines().map(Into::into).collect()
}

#[test]
fn files_of_one_name_are_numbered_in_a_folder_and_hidden_whole_across_sources() {
    let (scratch, objects) = (Scratch::new(), unity::objects());
    scratch.write("game/a/level0", unity::serialized(22, true, &objects[..2]));
    scratch.write("game/b/level0", unity::serialized(22, true, &objects[..1]));
    let all = [
        "level0",
        "level0@2",
        "MonoBehaviour/level0/shop.1",
        "Texture2D/level0/stone.-5",
        "Texture2D/level0@2/stone.-5",
    ];
    assert_eq!(lines(&scratch, "ls game"), all);
    assert_eq!(lines(&scratch, "ls game/a game/b"), ["level0", "Texture2D/level0/stone.-5"]);

    scratch.write("bundle/android/x.bundle", unity::with_resource(b"first"));
    scratch.write("bundle/android/y.bundle", unity::with_resource(b"second"));
    assert_eq!(scratch.run("cat bundle CAB-sample.resS --as raw").ok(), "first");
    assert_eq!(scratch.run("cat bundle CAB-sample@2.resS --as raw").ok(), "second");
}

#[test]
fn a_path_id_alone_finds_an_object() {
    let (scratch, mut objects) = (Scratch::new(), unity::objects());
    scratch.write("game/a", unity::serialized(22, true, &objects));
    objects[2].path_id = 1;
    scratch.write("game/b", unity::serialized(22, true, &objects[2..]));
    for (name, expected) in
        [("-5", "stone"), ("a/-5", "stone"), ("a/1", "shop"), ("MonoBehaviour/a/1.json", "shop")]
    {
        assert_eq!(scratch.run(&format!("cat game {name}")).exits(0).json()["m_Name"], expected);
    }
    assert_eq!(scratch.run("cat game b/1").exits(0).json()["m_Position"]["x"], 1.5);
    scratch.run("cat game 1").exits(2).says("2 assets are named 1");
    scratch.run("cat game Texture2D/a/1").exits(2).says("no asset is named");
}

#[cfg(feature = "fuse")]
#[test]
fn the_mount_finds_an_object_by_its_path_id() {
    let scratch = Scratch::new();
    scratch.write("level0", unity::serialized(22, true, &unity::objects()));
    let script = "assetfs mount level0 mnt; trap 'assetfs unmount mnt' EXIT; cat mnt/json/*/level0/-5.json";
    assert_eq!(scratch.shell(script).exits(0).json()["m_Name"], "stone");
}

#[test]
fn an_lzma_block_is_decoded_only_as_far_as_it_is_needed() {
    let (scratch, resource) = (Scratch::new(), unity::resource(1100 << 10));
    let objects = unity::serialized(22, true, &unity::objects());
    let mut bundle =
        unity::Bundle::new(8, unity::LZMA, 2 << 20, &[(unity::CAB, &objects), ("r.resS", &resource)]);
    scratch.write("whole", bundle.bytes());
    assert!(scratch.run("cat whole r.resS --as raw").exits(0).bytes == resource);

    let stored = &mut bundle.blocks[0].stored;
    stored.truncate(stored.len() / 2);
    scratch.write("cut", bundle.bytes());
    scratch.run("extract cut -o out").exits(0).says("Wrote 3 files");
    scratch.run("cat cut r.resS --as raw").exits(1).says("block 0 at offset");
}

mod needs_shared {
    use super::*;

    #[test]
    #[ignore = "needs the outside test data"]
    fn the_real_bundles_have_their_known_objects_and_equal_unitypy() {
        let paths = fs::read_dir(shared("real/unity")).unwrap().map(|entry| entry.unwrap().path());
        let bundles: Vec<_> =
            paths.filter(|path| path.extension().is_some_and(|end| end == "bundle")).collect();
        assert_eq!(bundles.len(), 8);
        for bundle in bundles {
            let scratch = Scratch::new();
            let path = bundle.display();
            scratch.run(&format!("extract {path} -o out --as json --as xml --as data")).ok();
            scratch.shell(&format!("python3 $PROJECT/scripts/compare_unity.py {path} out/json")).ok();
            scratch.shell("find out/xml -type f -exec xmllint --noout --huge {} +").ok();

            let table = fs::read_to_string(bundle.with_extension("bundle.objects.tsv")).unwrap();
            let mut expected: Vec<_> =
                table.lines().skip(1).filter_map(|row| row.rsplit('\t').next()).collect();
            let mut found: Vec<_> =
                files(&scratch.path("out/data")).values().map(|bytes| sha256(bytes)).collect();
            expected.sort_unstable();
            found.sort_unstable();
            assert_eq!(found, expected, "{path}");
        }
    }
}
