//! The tree against a simple model, with names that collide and names that no file may have.

use std::collections::{BTreeMap, HashSet};
use std::ops::ControlFlow;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::*;
use crate::assets::Options;
use crate::dbpf::tests::support::{Entry, hash, package, phase};
use crate::schema::LazyCatalog;

const TYPES: [&str; 3] = ["Phase", "Odd", "odd\n"];
const NO_NAME: &str = "";

fn names() -> Vec<String> {
    let short =
        [NO_NAME, "a", "A", "a@2", "a@3", "a_", "a\x1b", "a\t", "a\n", "a\\n", "a.Phase", "a/b", "a\0b"];
    let odd = [".", "..", "=a", "+a", "-a", "@a", "\"a", "\u{9b}", "0x00000001"];
    let long = ["a".repeat(300), "a".repeat(300) + "b", "é".repeat(150)];
    short.into_iter().chain(odd).map(String::from).chain(long).collect()
}

/// One record of a package. Its group has the id `group`, and its instance is the hash of `name`.
#[derive(Clone, Debug)]
struct Item {
    extension: &'static str,
    group: u32,
    name: String,
    deleted: bool,
}

#[derive(Clone, Debug)]
struct Case {
    sources: Vec<Vec<Item>>,
    /// What a name list calls the groups 1 to 3.
    groups: Vec<String>,
    flat: bool,
}

fn cases() -> impl Strategy<Value = Case> {
    // Half of all names come from the first few, so that they meet often.
    let name = prop_oneof![select(names()[..5].to_vec()), select(names())];
    let item = (select(&TYPES[..]), 0..4_u32, name, prop::bool::weighted(0.15));
    let item = item.prop_map(|(extension, group, name, deleted)| Item { extension, group, name, deleted });
    let listable = names().into_iter().filter(|name| !name.contains(['\t', '\n'])).collect::<Vec<_>>();
    (vec(vec(item, 0..16), 1..4), vec(select(listable), 3), any::<bool>())
        .prop_map(|(sources, groups, flat)| Case { sources, groups, flat })
}

impl Item {
    /// The name without its folder. A stored string ends at a NUL, so that name cannot be recorded.
    fn stem(&self) -> Option<&str> {
        self.name.rsplit(['/', '\\']).next().filter(|stem| *stem != NO_NAME && !stem.contains('\0'))
    }

    fn key(&self) -> (u32, u32, u64) {
        let instance = match self.stem() {
            Some("0x00000001") => 1,
            Some(stem) => hash(stem),
            None => 2,
        };
        (hash(&format!("{}.bin", self.extension)), self.group, instance.into())
    }

    fn recorded(&self) -> Option<String> {
        self.stem().map(|_| format!("{}.{}", self.name, self.extension))
    }
}

/// What tells the record at `slot` of `source` from all others.
fn body(source: usize, slot: usize) -> Vec<u8> {
    phase(&format!("{source}-{slot}"))
}

/// The model of a safe name.
fn safe(name: &str, room: usize) -> String {
    let name = name.strip_prefix('.').map_or(name.into(), |rest| format!("_{rest}"));
    let mut name = name.replace(|c: char| c.is_control() || c == '/' || c == '\\', "_");
    while name.len() > room {
        name.pop();
    }
    name
}

impl Case {
    fn tree(&self) -> Tree {
        let archive = |(source, items): (usize, &Vec<Item>)| {
            let entry = |(slot, item): (usize, &Item)| {
                let (type_id, group, instance) = item.key();
                let entry = Entry::with_ids(type_id, group, instance, body(source, slot));
                if item.deleted { entry.deleted() } else { entry }
            };
            let recorded: Vec<_> = items.iter().filter_map(Item::recorded).collect();
            let types = TYPES.map(|extension| format!("unused.{extension}"));
            let catalog =
                Entry::name_table(&recorded.iter().chain(&types).map(String::as_str).collect::<Vec<_>>());
            let named = self.groups.iter().zip(1..).filter(|(name, _)| *name != NO_NAME);
            let list: String = named.map(|(name, id)| format!("{name}\t{}\n", group_id(id))).collect();
            let entries = items.iter().enumerate().map(entry).map(|entry| {
                let group = group_id(entry.group);
                entry.in_group(group)
            });
            package(&entries.chain([catalog, Entry::name_list(&list)]).collect::<Vec<_>>())
        };
        let mut packages = self.sources.iter().enumerate().map(archive);
        let assets = Options::new().load(LazyCatalog::BuiltIn, |discovery| {
            packages.try_for_each(|bytes| discovery.add_bytes("source", bytes))
        });
        let grouping = if self.flat { Grouping::Flat } else { Grouping::Grouped };
        Tree::new(assets.unwrap(), TreeOptions { grouping, ..TreeOptions::default() })
    }

    /// The records that are neither deleted nor overridden by a later source, in order.
    fn shown(&self) -> Vec<(&Item, Vec<u8>)> {
        let mut shown: Vec<(&Item, Vec<u8>)> = Vec::new();
        for (source, items) in self.sources.iter().enumerate() {
            shown.retain(|(earlier, _)| items.iter().all(|item| item.key() != earlier.key()));
            let live = items.iter().enumerate().filter(|(_, item)| !item.deleted);
            shown.extend(live.map(|(slot, item)| (item, body(source, slot))));
        }
        shown
    }

    /// The bytes at each path under `data/`, in lower case.
    fn model(&self) -> BTreeMap<String, Vec<u8>> {
        let (mut paths, mut waiting) = (BTreeMap::new(), Vec::new());
        for (item, body) in self.shown() {
            let extension = safe(item.extension, 100);
            let group = match item.group.checked_sub(1).map(|at| &self.groups[at as usize]) {
                _ if self.flat => String::new(),
                Some(name) if name != NO_NAME => safe(name, 255) + "/",
                _ => format!("0x{:08X}/", group_id(item.group)),
            };
            let stem = safe(item.stem().unwrap_or("0x00000002"), 239 - extension.len());
            let path = move |number: &str| {
                format!("{extension}/{group}{stem}{number}.{extension}").to_ascii_lowercase()
            };
            match paths.contains_key(&path("")) {
                true => waiting.push((path, body)),
                false => _ = paths.insert(path(""), body),
            }
        }
        for (path, body) in waiting {
            let free = (2..).map(|number| path(&format!("@{number}"))).find(|path| !paths.contains_key(path));
            paths.insert(free.unwrap(), body);
        }
        paths
    }
}

/// Ids that no instance has, because one list names both.
fn group_id(group: u32) -> u32 {
    group * 0x100
}

fn list(tree: &Tree, parent: TreeNode, from: usize) -> Vec<(usize, TreeNode, String)> {
    let mut children = Vec::new();
    tree.list(parent, from, |at, child| {
        children.push((at, child.node, child.to_string()));
        ControlFlow::Continue(())
    });
    children
}

/// Every node below `parent`, with its path. The pages of `schema/` are the same in every case.
fn walk(tree: &Tree, parent: TreeNode, path: &str) -> Vec<(String, TreeNode)> {
    let below = |(_, node, name): (usize, TreeNode, String)| {
        let deeper = if node == TreeNode::SchemaFolder {
            Vec::new()
        } else {
            walk(tree, node, &format!("{path}{name}/"))
        };
        [(format!("{path}{name}"), node)].into_iter().chain(deeper)
    };
    list(tree, parent, 0).into_iter().flat_map(below).collect()
}

fn read(tree: &Tree, node: TreeNode) -> Vec<u8> {
    tree.read(node, 0, tree.size(node).unwrap()).unwrap().to_vec()
}

/// The files of a view by their path in lower case, without the tables of names.
fn files(tree: &Tree, view: &str) -> BTreeMap<String, TreeNode> {
    let all = walk(tree, tree.lookup(tree.root(), view).unwrap(), "").into_iter();
    let wanted = |(path, node): &(String, TreeNode)| {
        node.kind() == NodeKind::File && !path.starts_with("bin/") && !path.starts_with("txt/")
    };
    all.filter(wanted).map(|(path, node)| (path.to_ascii_lowercase(), node)).collect()
}

/// The text that a cell of a TSV file stands for.
fn unescape(cell: &str) -> String {
    let (mut text, mut chars) = (String::new(), cell.chars());
    while let Some(c) = chars.next() {
        text.push(match (c == '\\').then(|| chars.next().unwrap()) {
            Some('t') => '\t',
            Some('n') => '\n',
            Some('x') => u8::from_str_radix(&chars.by_ref().take(2).collect::<String>(), 16).unwrap().into(),
            escaped => escaped.unwrap_or(c),
        });
    }
    text
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn paths_and_bytes_are_those_of_the_model(case in cases()) {
        let (tree, model) = (case.tree(), case.model());
        let data = files(&tree, "data").into_iter().map(|(path, node)| (path, read(&tree, node)));
        prop_assert_eq!(&data.collect::<BTreeMap<_, _>>(), &model);
        let parsed = model.keys().filter(|path| path.starts_with("phase/")).map(|path| format!("{path}.json"));
        prop_assert_eq!(files(&tree, "json").into_keys().collect::<HashSet<_>>(), parsed.collect());
    }

    #[test]
    fn what_is_listed_is_safe_and_is_found_again(case in cases()) {
        let tree = case.tree();
        let all = walk(&tree, tree.root(), "");
        let mut inodes = HashSet::from([inode::ROOT_INODE]);
        for (path, node) in &all {
            let (node, name) = (*node, path.rsplit('/').next().unwrap());
            prop_assert!(name.len() <= 255 && !name.contains(char::is_control), "{name:?}");
            prop_assert!(!["", ".", ".."].contains(&name));
            for spelling in [name.into(), name.to_ascii_lowercase(), name.to_ascii_uppercase()] {
                prop_assert_eq!(tree.lookup(tree.parent(node), &spelling), Some(node), "{}", path);
            }
            prop_assert!(inodes.insert(tree.inode(node)), "{path} shares its inode");
            prop_assert_eq!(tree.node(tree.inode(node)), Some(node));
            if let TreeNode::Folder(_, folder) = node {
                let children = list(&tree, node, 0);
                prop_assert!(!children.is_empty() || folder == PathTable::ROOT, "{path} is empty");
                for from in 0..children.last().map_or(1, |last| last.0 + 3) {
                    let rest: Vec<_> = children.iter().filter(|child| child.0 >= from).cloned().collect();
                    prop_assert_eq!(list(&tree, node, from), rest);
                }
            }
        }
        let again = case.tree();
        prop_assert_eq!(walk(&again, again.root(), ""), all);
    }

    #[test]
    fn each_name_stays_in_its_cell_of_the_index(case in cases()) {
        let tree = case.tree();
        let tsv = String::from_utf8(read(&tree, TreeNode::Report(ReportFile::Index))).unwrap();
        let rows: Vec<Vec<_>> = tsv.split_terminator('\n').skip(1).map(|row| row.split('\t').collect()).collect();
        for row in &rows {
            prop_assert_eq!(row.len(), index::IndexRow::HEADER.len());
            for cell in row {
                prop_assert!(!cell.starts_with(['=', '+', '-', '@', '"']) && !cell.contains(char::is_control));
            }
        }
        let rows: Vec<_> = rows.iter().filter(|row| !row[0].starts_with("bin/") && !row[0].starts_with("txt/")).collect();
        let (shown, model) = (case.shown(), case.model());
        prop_assert_eq!(rows.len(), shown.len());
        for (row, (item, body)) in rows.into_iter().zip(shown) {
            prop_assert_eq!(&model[&unescape(row[0]).to_ascii_lowercase()], &body);
            // Any record of one id may have given the name.
            let same_id = |other: &&Item| (other.key().0, other.key().2) == (item.key().0, item.key().2);
            let mut names = case.sources.iter().flatten().filter(same_id).map(Item::recorded);
            prop_assert!(names.any(|name| name.unwrap_or_default() == unescape(row[1])), "{}", row[1]);
        }
    }
}
