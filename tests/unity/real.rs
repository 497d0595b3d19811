//! Real files of many games, each with a table of what UnityPy reads in it.

mod needs_shared {
    use std::collections::{BTreeMap, BTreeSet};
    use std::fs;
    use std::path::Path;

    use rayon::prelude::*;

    use crate::support::{Scratch, files, pixels, sha256, shared};

    /// The columns of a table. Those of the older samples end with `SHA256`.
    mod column {
        pub const FILE: usize = 0;
        pub const PATH_ID: usize = 1;
        pub const CLASS: usize = 2;
        pub const NAME: usize = 3;
        pub const SHA256: usize = 5;
        pub const CONTAINER: usize = 7;
        pub const FORMAT: usize = 8;
        pub const CONTENT_SHA256: usize = 10;
    }

    /// The names in `folder` of its files and subfolders that are samples.
    fn samples(folder: &Path) -> Vec<String> {
        let names =
            fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
        names.filter(|name| !name.ends_with(".tsv") && !name.ends_with(".md")).collect()
    }

    /// The rows of the table of a sample, or of all files in it if it is a folder.
    fn rows(sample: &Path) -> Vec<Vec<String>> {
        if sample.is_dir() {
            return samples(sample).iter().flat_map(|name| rows(&sample.join(name))).collect();
        }
        let table = format!("{}.objects.tsv", sample.to_str().unwrap().trim_end_matches(".br"));
        let table = fs::read_to_string(table).unwrap_or_default();
        table.lines().skip(1).map(|row| row.split('\t').map(String::from).collect()).collect()
    }

    /// UnityPy has no name or an outdated one for two classes, and cannot read the names in version 5.
    fn mend(path: String) -> String {
        let mended = [
            ("ScriptMapper/globalgamemanagers/5", "ShaderNameRegistry/globalgamemanagers/5"),
            ("Unknown (655991488)/globalgamemanagers/21", "MultiplayerManager/globalgamemanagers/21"),
            ("GameObject/v5-big-endian.assets/27", "GameObject/v5-big-endian.assets/load level.27"),
            ("GameObject/v5-big-endian.assets/30", "GameObject/v5-big-endian.assets/Main Camera.30"),
        ];
        mended.into_iter().find(|(in_table, _)| *in_table == path).map_or(path, |(_, right)| right.into())
    }

    /// Compares the mount of one sample with its table and with UnityPy, and returns how many objects it has.
    fn compare(sample: &Path) -> usize {
        let (scratch, path, rows) = (Scratch::new(), sample.display(), rows(sample));
        let mount = scratch.mount(&path.to_string());
        let listing = scratch.run(&format!("ls --json {path}")).exits(0).json();
        let by_path: BTreeMap<_, _> =
            listing.as_array().unwrap().iter().map(|row| (row["path"].as_str().unwrap(), row)).collect();
        let mut paths = BTreeSet::new();
        for row in &rows {
            let (name, id) = (row[column::NAME].replace('/', "_"), &row[column::PATH_ID]);
            let name = if name.is_empty() { id.clone() } else { format!("{name}.{id}") };
            let object = format!("{}/{}/{name}", row[column::CLASS], row[column::FILE]);
            let object = if by_path.contains_key(&*object) { object } else { mend(object) };
            assert_eq!(sha256(&mount.bytes(&format!("data/{object}"))), row[column::SHA256], "{object}");
            let listed = by_path[&*object];
            paths.insert(format!("{object}.json"));
            let Some(keys) = row.get(column::CONTAINER) else { continue };
            if !keys.is_empty() {
                assert_eq!(listed["project_path"], keys.split('|').next().unwrap(), "{object}");
            }
            // The script below compares ASTC, which decoders round differently.
            let is_astc = (48..60).contains(&row[column::FORMAT].parse().unwrap_or(0));
            if !row[column::CONTENT_SHA256].is_empty() && !is_astc {
                let file = mount.bytes(&format!("files/{}", listed["files_path"].as_str().unwrap()));
                let content = if row[column::CLASS] == "Texture2D" { pixels(&file).1 } else { file };
                assert_eq!(sha256(&content), row[column::CONTENT_SHA256], "{object}");
            }
        }
        assert_eq!(BTreeSet::from_iter(files(&mount.path("json")).into_keys()), paths, "{path}");
        // One sample lacks its resource, and in one an object of Unity 6.0 is longer than its hash says.
        let is_known =
            |row: &String| row.contains("sharedassets0.assets.resS") || row.contains("4 bytes are left over");
        assert_eq!(Vec::from_iter(mount.errors().into_iter().filter(|row| !is_known(row))), [""; 0]);
        scratch
            .shell(&format!("python3 $PROJECT/scripts/compare_unity.py {path} mnt/json --files mnt/files"))
            .ok();
        scratch.shell("find mnt/xml -type f -exec xmllint --noout --huge {} +").ok();
        rows.len()
    }

    fn compare_all(folder: &str) -> usize {
        let folder = shared(folder);
        samples(&folder).par_iter().map(|name| compare(&folder.join(name))).sum()
    }

    #[test]
    #[ignore = "needs the outside test data"]
    fn modern_bundles_equal_their_tables_and_unitypy() {
        assert_eq!(compare_all("real/unity"), 73);
    }

    #[test]
    #[ignore = "needs the outside test data"]
    fn files_of_games_equal_their_tables_and_unitypy() {
        assert_eq!(compare_all("real/unity-games"), 2153);
    }

    #[test]
    #[ignore = "needs the outside test data"]
    fn the_reported_cases_give_what_is_right() {
        let scratch = Scratch::new();
        scratch.shell("python3 -B $SHARED/cases-reports/make_inputs.py .").ok();
        let cases = [
            ("diff resource/old resource/new", 1, "changed sharedassets0.assets.resS\n"),
            ("diff namesakes/old namesakes/new --json", 1, "\"added\""),
            ("refs pointers.bundle Quest.2", 0, "intro\tTextAsset/CAB-a/hello.1\n"),
            ("refs pointers.bundle hello.1 --reverse", 0, "Quest.2\tintro\t"),
            ("refs pointers.bundle --missing", 1, "outro\tCAB-a/77\tmissing\n"),
            ("ls stripped.bundle", 0, "TextAsset/CAB-a/hello.1\n"),
            ("cat letters.bundle Boat.1 --as xml", 0, "<速度>10</速度>\n  <生命>20</生命>\n  <Größe>"),
            ("ls shader.bundle", 0, "Shader/CAB-a/Pond_Ripple.1\n"),
            ("cat container.bundle assets/notes/hello.txt", 0, "\"hello\""),
            ("ls container.bundle --json", 0, "\"assets/notes/hello.txt\""),
        ];
        for (command, code, expected) in cases {
            let out = scratch.run(command).exits(code).out;
            assert!(out.contains(expected) && !out.contains("\"changed\""), "{command}: {out}");
        }
    }
}
