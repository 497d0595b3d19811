//! The rules of `docs/architecture.md`.

mod support;

use support::{files, project};

/// The modules in the order of the page's table.
fn layers() -> Vec<String> {
    let page = std::fs::read_to_string(project("docs/architecture.md")).unwrap();
    page.lines().filter_map(|line| Some(line.strip_prefix("| `src/")?.split('/').next()?.into())).collect()
}

/// The code of each file under `src/`, without its tests and comments.
fn sources() -> impl Iterator<Item = (String, String)> {
    let code = files(&project("src"))
        .into_iter()
        .filter(|(path, _)| path.ends_with(".rs") && !path.contains("tests") && !path.starts_with("damage/"));
    code.map(|(path, bytes)| {
        let text = String::from_utf8(bytes).unwrap();
        let lines = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
        (path, lines.filter(|line| !line.trim_start().starts_with("//")).collect())
    })
}

#[test]
fn a_module_imports_only_from_those_above_it() {
    let layers = layers();
    for (path, code) in sources().filter(|(path, _)| path.contains('/')) {
        let own = layers.iter().position(|layer| path.starts_with(&format!("{layer}/"))).expect(&path);
        for below in &layers[own + 1..] {
            assert!(!code.contains(&format!("crate::{below}")), "{path} imports from {below}");
        }
    }
}

#[test]
fn unix_stays_in_fs_and_unity_out_of_fs_and_render() {
    for (path, code) in sources() {
        let unix = ["os::unix", "nix::", "fuser::"].iter().any(|name| code.contains(name));
        assert!(!unix || path.starts_with("fs/"), "{path} needs Unix");
        let generic = path.starts_with("fs/") || path.starts_with("render/");
        assert!(!generic || !code.to_lowercase().contains("unity"), "{path} knows Unity");
    }
}
