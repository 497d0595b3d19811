//! Reads bytes in every way that a user can, and panics where a promise is broken. The tests and the
//! fuzzers share it.

use std::ops::ControlFlow;
use std::sync::{Arc, LazyLock};

use assetfs::internals::{
    self, Body, Catalog, LazyCatalog, NodeKind, Rendering, ReportFile, StructId, Syntax, SyntaxFile, Tree,
    TreeNode, TreeOptions, TypeTable,
};
use assetfs::{Error, Key, Options};

use super::well_formed;

pub const RENDERINGS: [Rendering; 3] = [Rendering::Json, Rendering::Xml, Rendering::Text];

pub static CATALOG: LazyLock<Arc<Catalog>> = LazyLock::new(|| Catalog::load(None).unwrap().into());

/// Every layout of every format.
pub static ROOTS: LazyLock<Vec<StructId>> =
    LazyLock::new(|| CATALOG.formats().iter().flat_map(|format| format.layouts.clone()).collect());

/// Opens a package or bundle and reads its whole tree. Returns the refusal, or the rows of `errors.tsv`.
pub fn source(bytes: &[u8]) -> Result<String, Error> {
    source_with(CATALOG.clone(), bytes)
}

pub fn source_with(catalog: Arc<Catalog>, bytes: &[u8]) -> Result<String, Error> {
    let assets = internals::open_bytes(Options::new().cache_size(1 << 20), catalog, "sample", bytes.into())?;
    let tree = Tree::new(assets, TreeOptions::default());
    walk(&tree, tree.root());
    let errors = tree.read(TreeNode::Report(ReportFile::Errors), 0, u64::MAX).unwrap();
    Ok(str::from_utf8(&errors).unwrap().split_once('\n').unwrap().1.into())
}

fn walk(tree: &Tree, parent: TreeNode) {
    tree.list(parent, 0, |_, child| {
        let (node, name) = (child.node, child.to_string());
        let odd = name.len() > 255 || name.contains(|c: char| c == '/' || c.is_control());
        assert!(!odd && !["", ".", ".."].contains(&&*name), "{name:?} is no name for a file");
        assert_eq!(tree.lookup(parent, &name), Some(node), "{name} is listed but not found");
        match node.kind() {
            _ if node == TreeNode::SchemaFolder => {} // No source has a say in it.
            NodeKind::Folder => walk(tree, node),
            NodeKind::Symlink => assert!(tree.link_target(node).is_some()),
            NodeKind::File => file(tree, node, &name),
        }
        ControlFlow::Continue(())
    });
}

fn file(tree: &Tree, node: TreeNode, name: &str) {
    let size = tree.size(node).unwrap();
    let Ok(bytes) = tree.read(node, 0, size) else {
        return assert_ne!(size, 0, "{name} cannot be read, and would pass for empty");
    };
    assert_eq!(bytes.len() as u64, size, "{name} is not as long as its size");
    match node {
        TreeNode::File(view, _) => match view.name() {
            "json" => check(Rendering::Json, &bytes),
            "xml" => check(Rendering::Xml, &bytes),
            "text" => check(Rendering::Text, &bytes),
            _ => {}
        },
        TreeNode::Report(ReportFile::Status) => check(Rendering::Json, &bytes),
        TreeNode::DesktopFile(..) => {}
        TreeNode::Table(_) => well_formed::csv(&bytes).unwrap(),
        _ => well_formed::tsv(&bytes).unwrap(),
    }
}

fn check(rendering: Rendering, bytes: &[u8]) {
    if let Err(why) = well_formed::rendering(rendering, bytes) {
        panic!("{rendering:?} with {why}:\n{}", String::from_utf8_lossy(bytes));
    }
}

/// Parses an asset and renders it. Returns whether it fits its format.
pub fn asset(root: StructId, bytes: &[u8], renderings: &[Rendering]) -> bool {
    let document = internals::decode(&CATALOG, root, bytes.into());
    internals::walk_fields(&CATALOG, root, &document, |visit| _ = visit.anomaly());
    let (misfit, mut buffer) = (internals::misfit(&document), Vec::new());
    for &rendering in renderings {
        rendering.render(&document, &mut buffer).expect("no built-in format comes near the limit");
        check(rendering, &buffer);
        let mark = if rendering == Rendering::Xml { "<error" } else { "$error" };
        let marked = || memchr::memmem::find(&buffer, mark.as_bytes()).is_some();
        assert!(misfit.is_none() || marked(), "{rendering:?} hides {misfit:?}");
    }
    misfit.is_none()
}

/// Reads an entry of a type that is read by code, through the whole tree. Returns whether that met no error.
///
/// If it has a decoder, `explain` must cover every byte, and its renderings must pack to the same bytes.
pub fn entry(type_id: u32, bytes: &[u8]) -> bool {
    let types = TypeTable::new(LazyCatalog::Loaded(CATALOG.clone()));
    if let Some(decoder) = types.known_decoder(type_id) {
        let document = decoder.decode(bytes.into());
        let covered = decoder.spans(&document).into_iter().flat_map(|span| span.range);
        assert!(covered.eq(0..bytes.len()), "the spans do not cover each byte once");
        if internals::misfit(&document).is_none() {
            decoder.hidden_bytes(&document);
            decoder.remarks(&document);
            for (rendering, syntax) in [(Rendering::Json, Syntax::Json), (Rendering::Xml, Syntax::Xml)] {
                let mut text = Vec::new();
                rendering.render(&document, &mut text).unwrap();
                let file = SyntaxFile::parse(syntax, &text).unwrap();
                let encoded = decoder.encoder().unwrap().encode(&file, Some(&document)).unwrap();
                assert!(encoded.data == bytes, "{syntax:?} packs to other bytes");
            }
        }
    }
    let (key, mut package) = (Key { type_id, group: 0, instance: 1 }, Vec::new());
    internals::write_package(&mut package, &[Body::new(key, bytes.into())]).unwrap();
    source(&package).unwrap().is_empty()
}
