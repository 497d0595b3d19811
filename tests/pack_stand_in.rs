//! `assetfs pack` on the stand-in of each build, judged by readers that share no code with assetfs.

mod support;

use std::collections::BTreeMap;
use std::fs;

use refpack::format::SimEA;
use support::{Scratch, StandIn, files, sha256};

type Files = BTreeMap<String, Vec<u8>>;

struct Case {
    scratch: Scratch,
    build: u32,
    view: &'static str,
    /// The generator's own bytes of each entry.
    data: Files,
}

impl Case {
    /// The stand-in as `game.package`, extracted to `game/`.
    fn all() -> impl Iterator<Item = Self> {
        [(103, "json"), (103, "xml"), (127, "json"), (127, "xml")].into_iter().map(|(build, view)| {
            let (scratch, stand_in) = (Scratch::new(), StandIn::outside(build));
            fs::copy(&stand_in.package, scratch.path("game.package")).unwrap();
            scratch.run(&format!("extract game.package -o game --as {view}")).ok();
            Self { scratch, build, view, data: files(&stand_in.loose) }
        })
    }

    /// The decoded bytes of each entry of `out.package`, which the oracle and the `refpack` crate confirm.
    fn packed(&self) -> Files {
        self.scratch.run("extract out.package -o out --as data --as raw").ok();
        let (data, raw) = (files(&self.scratch.path("out/data")), files(&self.scratch.path("out/raw")));
        for (path, bytes) in &data {
            let stored = &raw[&format!("{path}.bin")];
            assert!(
                stored == bytes || refpack::easy_decompress::<SimEA>(stored).unwrap() == *bytes,
                "{path}"
            );
        }
        let rows = self.scratch.shell(r#"python3 "$SHARED/tools/dbpf_oracle.py" out.package"#).ok();
        let mut theirs: Vec<_> = rows.lines().skip(1).filter_map(|row| row.rsplit('\t').next()).collect();
        let mut ours: Vec<_> = data.values().map(|bytes| sha256(bytes)).collect();
        theirs.sort_unstable();
        ours.sort_unstable();
        assert!(ours == theirs);
        data
    }
}

/// `text` with the number of its last numeric field changed, and the old and new number.
fn with_another_number(text: &str, view: &str) -> Option<(String, f64, f64)> {
    let (before, after) = if view == "json" { ("\": ", [',', '\n']) } else { (">", ['<'; 2]) };
    text.rmatch_indices(before).find_map(|(at, _)| {
        let start = at + before.len();
        let digits = text[start..]
            .split(after)
            .next()
            .filter(|digits| digits.ends_with(|c: char| c.is_ascii_digit()))?;
        let old: f64 = digits.parse().ok()?;
        // XML does not tell a number from a string of digits, or from a wider number.
        let tag = text[..at].rsplit('<').next()?;
        if view == "xml"
            && (tag.contains([' ', '/']) || ["value", "compileTime", "assetId", "entry"].contains(&tag))
        {
            return None;
        }
        let new = if old == 7.0 { 8 } else { 7 };
        Some((format!("{}{new}{}", &text[..start], &text[start + digits.len()..]), old, new.into()))
    })
}

/// Whether `new` is `old` but for one number of 1, 2, 4 or 8 bytes, which went from `from` to `to`.
fn differs_by(old: &[u8], new: &[u8], from: f64, to: f64) -> bool {
    let Some(first) = old.iter().zip(new).position(|(old, new)| old != new) else { return false };
    let integer = |width| [from, to].map(|number| (number as i128).to_le_bytes()[..width].to_vec());
    let float = [from, to].map(|number| (number as f32).to_le_bytes().to_vec());
    [1, 2, 4, 8].map(integer).into_iter().chain([float]).any(|[from, to]| {
        let replaced = |at: usize| [&old[..at], &to, &old[at + to.len()..]].concat();
        (first.saturating_sub(3)..=first).any(|at| old[at..].starts_with(&from) && replaced(at) == new)
    })
}

mod needs_shared {
    use super::*;

    #[test]
    #[ignore = "needs the outside test data"]
    fn with_a_base_every_entry_comes_back() {
        for case in Case::all() {
            let run = case.scratch.run("pack game -o out.package --base game.package").exits(0);
            assert_eq!(run.says("0 edited, 0 new").err.lines().count(), 1);
            assert!(case.packed() == case.data, "{} {}", case.build, case.view);
        }
    }

    #[test]
    #[ignore = "needs the outside test data"]
    fn one_changed_number_changes_its_own_bytes_and_no_others() {
        for case in Case::all() {
            let (folder, mut edits) = (case.scratch.path("game").join(case.view), BTreeMap::new());
            for (path, bytes) in files(&folder) {
                if let Some((text, old, new)) =
                    with_another_number(str::from_utf8(&bytes).unwrap(), case.view)
                {
                    fs::write(folder.join(&path), text).unwrap();
                    edits.insert(path.rsplit_once('.').unwrap().0.to_owned(), (old, new));
                }
            }
            assert!(edits.len() > case.data.len() * 9 / 10);
            let run = case.scratch.run("pack game -o out.package --base game.package").exits(0);
            eprintln!(
                "{} {}: {}",
                case.build,
                case.view,
                run.says(&format!("{} edited, 0 new", edits.len())).err
            );
            let packed = case.packed();
            assert!(packed.keys().eq(case.data.keys()));
            for (path, old) in &case.data {
                let right = edits
                    .get(path)
                    .map_or(packed[path] == *old, |&(from, to)| differs_by(old, &packed[path], from, to));
                assert!(right, "{} {}: {path}: {:?}", case.build, case.view, edits.get(path));
            }
        }
    }

    #[test]
    #[ignore = "needs the outside test data"]
    fn without_a_base_every_asset_keeps_its_size_and_rendering() {
        for case in Case::all() {
            let Case { scratch, build, view, data } = &case;
            scratch.run(&format!("pack game -o out.package --build {build}")).ok();
            let packed = case.packed();
            let resized: Vec<_> =
                packed.keys().filter(|path| packed[*path].len() != data[*path].len()).collect();
            assert!(resized.is_empty(), "{build} {view}: {resized:?}");
            scratch.run(&format!("extract out.package -o again --as {view}")).ok();
            assert!(files(&scratch.path("again")) == files(&scratch.path("game")), "{build} {view}");
            let size = |name| fs::metadata(scratch.path(name)).unwrap().len();
            assert!(size("out.package") <= size("game.package"));
        }
    }
}
