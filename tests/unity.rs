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
fn a_resource_is_served_under_its_own_name() {
    let scratch = Scratch::new();
    let resource = unity::resource(3 << 20);
    scratch.write("game.bundle", unity::with_resource(&resource));
    scratch.run("extract game.bundle -o out --as raw").ok();
    let (name, bytes) =
        files(&scratch.path("out/raw")).into_iter().find(|(name, _)| name.ends_with(".resS")).unwrap();
    assert!(bytes == resource);
    assert!(scratch.run(&format!("cat game.bundle {name} --as raw")).bytes == resource);
}

#[test]
#[cfg_attr(not(shared), ignore = "needs ../shared")]
fn the_real_bundles_have_their_known_objects_and_equal_unitypy() {
    let paths = fs::read_dir(shared("real/unity")).unwrap().map(|entry| entry.unwrap().path());
    let bundles: Vec<_> = paths.filter(|path| path.extension().is_some_and(|end| end == "bundle")).collect();
    assert_eq!(bundles.len(), 8);
    for bundle in bundles {
        let scratch = Scratch::new();
        let path = bundle.display();
        scratch.run(&format!("extract {path} -o out --as json --as xml --as data")).ok();
        scratch.shell(&format!("python3 $PROJECT/scripts/compare_unity.py {path} out/json")).ok();
        scratch.shell("find out/xml -type f -exec xmllint --noout --huge {} +").ok();

        let table = fs::read_to_string(bundle.with_extension("bundle.objects.tsv")).unwrap();
        let mut expected: Vec<_> = table.lines().skip(1).filter_map(|row| row.rsplit('\t').next()).collect();
        let mut found: Vec<_> =
            files(&scratch.path("out/data")).values().map(|bytes| sha256(bytes)).collect();
        expected.sort_unstable();
        found.sort_unstable();
        assert_eq!(found, expected, "{path}");
    }
}
