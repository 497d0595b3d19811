//! Many entries that have something in common. Work that grows with the square of their number would take
//! these tests from a second to many minutes.

use super::probe::CATALOG;
use crate::assets::{Assets, Direction, Graph, Options};
use crate::dbpf::tests::support::{Entry, hash, package, phase};

const MANY: u32 = 50_000;

fn open(packages: impl IntoIterator<Item = Vec<Entry>>) -> Assets {
    let archives = packages.into_iter().map(|entries| ("crowd", package(&entries)));
    Options::new().open_archives(CATALOG.clone(), archives).unwrap()
}

fn last(assets: &Assets) -> &str {
    assets.iter().last().unwrap().name()
}

#[test]
fn one_key() {
    let assets = open([vec![Entry::with_ids(hash("txt"), 0, 1, ""); MANY as usize]]);
    assert_eq!(last(&assets), "0x00000001@50000.txt");
}

#[test]
fn one_name_whose_numbers_are_taken() {
    let list: String = (2..MANY).map(|id| format!("a@{id}\t{id}\na\t{}\n", MANY + id)).collect();
    let ids = (2..MANY).chain(MANY + 2..2 * MANY);
    let entries = ids.map(|id| Entry::with_ids(hash("txt"), 0, id.into(), ""));
    let assets = open([[Entry::name_list(&list)].into_iter().chain(entries).collect()]);
    assert_eq!(last(&assets), "a@99996.txt");
}

#[test]
fn one_instance_in_many_groups() {
    let assets = open([(1..=MANY).map(|group| Entry::new("A.Phase", "").in_group(group)).collect()]);
    assert!(assets.get("A.Phase").unwrap_err().to_string().starts_with("50000 assets are named A.Phase"));
    assert_eq!(assets.get("0xC350/A.Phase").unwrap().index(), 49_999);
    let flat = assets.directory().flat();
    assert_eq!(assets.at(49_999).path_in(&flat, crate::View::Data), "phase/0x050C5D7E@50000.Phase");
}

#[test]
fn references_to_one_instance_in_many_groups() {
    let entry = Entry::new("A.Phase", phase("0xC350!A.Phase"));
    let graph = Graph::new(&open([(1..=MANY).map(|group| entry.clone().in_group(group)).collect()]));
    assert_eq!(graph.range(Direction::UsedBy, MANY - 1).len(), MANY as usize);
}

#[test]
fn many_sources_with_catalogs_and_name_lists() {
    let source = |n: u32| {
        let (name, listed) = (format!("A{n}.Phase"), format!("B{n}"));
        let tables = [Entry::catalog(&[&name]), Entry::name_list(&listed)];
        tables.into_iter().chain([Entry::new(&name, ""), Entry::new(&(listed + ".Phase"), "")]).collect()
    };
    let assets = open((0..10_000).map(source));
    assert_eq!((assets.at(0).name(), last(&assets)), ("A0.Phase", "B9999.Phase"));
}
