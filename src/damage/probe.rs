//! Reads bytes in every way that a user can, and panics where a promise is broken. The tests and the
//! fuzzers share it.

use std::ops::ControlFlow;
use std::sync::{Arc, LazyLock};

use super::well_formed;
use crate::assets::{Error, Options};
use crate::dbpf::{self, refpack};
use crate::parser;
use crate::render::Rendering;
use crate::schema::{Catalog, StructId};
use crate::tree::{NodeKind, Report, Tree, TreeNode, TreeOptions};

pub(crate) static CATALOG: LazyLock<Arc<Catalog>> = LazyLock::new(|| Catalog::load(None).unwrap().into());

/// Every layout of every format.
pub(crate) static ROOTS: LazyLock<Vec<StructId>> =
    LazyLock::new(|| CATALOG.formats().iter().flat_map(|format| format.layouts.clone()).collect());

/// Opens a package or bundle and reads its whole tree. Returns the refusal, or the rows of `errors.tsv`.
pub fn source(bytes: &[u8]) -> Result<String, Error> {
    source_with(CATALOG.clone(), bytes)
}

pub(crate) fn source_with(catalog: Arc<Catalog>, bytes: &[u8]) -> Result<String, Error> {
    let assets = Options::new().cache_size(1 << 20).open_archives(catalog, [("sample", bytes.into())])?;
    let tree = Tree::new(assets, TreeOptions::default());
    walk(&tree, tree.root());
    let errors = tree.read(TreeNode::Report(Report::Errors), 0, u64::MAX).unwrap();
    Ok(str::from_utf8(&errors).unwrap().split_once('\n').unwrap().1.into())
}

fn walk(tree: &Tree, parent: TreeNode) {
    tree.list(parent, 0, |_, node, name| {
        let name = name.to_string();
        let odd = name.len() > 255 || name.contains(|c: char| c == '/' || c.is_control());
        assert!(!odd && !["", ".", ".."].contains(&&*name), "{name:?} is no name for a file");
        assert_eq!(tree.lookup(parent, &name), Some(node), "{name} is listed but not found");
        match node.kind() {
            _ if node == TreeNode::Schema => {} // No source has a say in it.
            NodeKind::Directory => walk(tree, node),
            NodeKind::Symlink => assert!(tree.link_target(node).is_some()),
            NodeKind::File => file(tree, node, &name),
        }
        ControlFlow::Continue(())
    });
}

fn file(tree: &Tree, node: TreeNode, name: &str) {
    let size = tree.size(node);
    let Ok(bytes) = tree.read(node, 0, size) else {
        return assert_ne!(size, 0, "{name} cannot be read, and would pass for empty");
    };
    assert_eq!(bytes.len() as u64, size, "{name} is not as long as its size");
    match node {
        TreeNode::File(view, _) => view.rendering().into_iter().for_each(|form| check(form, &bytes)),
        TreeNode::Report(Report::Status) => check(Rendering::Json, &bytes),
        _ => well_formed::tsv(&bytes).unwrap(),
    }
}

fn check(rendering: Rendering, bytes: &[u8]) {
    if let Err(why) = well_formed::rendering(rendering, bytes) {
        panic!("{rendering:?} with {why}:\n{}", String::from_utf8_lossy(bytes));
    }
}

/// Parses an asset and renders it. Returns whether it fits its format.
pub(crate) fn asset(root: StructId, bytes: &[u8], renderings: &[Rendering]) -> bool {
    let document = parser::decode(&CATALOG, root, bytes.into());
    parser::walk_fields(&CATALOG, root, &document, |site| _ = site.anomaly());
    let mut buffer = Vec::new();
    for &rendering in renderings {
        rendering.render(&document, &mut buffer).expect("no built-in format comes near the limit");
        check(rendering, &buffer);
        let mark = if rendering == Rendering::Xml { "<error" } else { "$error" };
        let marked = || memchr::memmem::find(&buffer, mark.as_bytes()).is_some();
        assert!(document.misfit().is_none() || marked(), "{rendering:?} hides {:?}", document.misfit());
    }
    document.misfit().is_none()
}

/// Like [`asset`], for bytes whose first picks one of the [`ROOTS`].
#[cfg(fuzzing)]
pub fn tagged_asset(bytes: &[u8]) {
    if let [tag, bytes @ ..] = bytes {
        asset(
            ROOTS[usize::from(*tag) % ROOTS.len()],
            bytes,
            &[Rendering::Json, Rendering::Xml, Rendering::Text],
        );
    }
}

/// Decodes a stream, which must give what the plainest decoder gives.
pub fn refpack(bytes: &[u8]) {
    if let Ok(stream) = refpack::Stream::new(bytes) {
        assert_eq!(stream.decode().ok(), plain_refpack(bytes, stream.size()));
    }
}

/// The format's table of commands, one byte at a time.
fn plain_refpack(bytes: &[u8], size: usize) -> Option<Vec<u8>> {
    let header = 2 + (3 + usize::from(bytes[0] >> 7)) * (1 + usize::from(bytes[0] & 1));
    let (mut rest, mut out) = (&bytes[header..], Vec::new());
    while !rest.is_empty() {
        let [a, b, c, d] = [0, 1, 2, 3].map(|at| usize::from(*rest.get(at).unwrap_or(&0)));
        let (len, literals, copy, distance) = match a {
            0x00..=0x7F => (2, a & 3, ((a >> 2) & 7) + 3, ((a & 0x60) << 3) + b + 1),
            0x80..=0xBF => (3, b >> 6, (a & 0x3F) + 4, ((b & 0x3F) << 8) + c + 1),
            0xC0..=0xDF => (4, a & 3, ((a & 0x0C) << 6) + d + 5, ((a & 0x10) << 12) + (b << 8) + c + 1),
            0xE0..=0xFB => (1, ((a & 0x1F) + 1) * 4, 0, 0),
            _ => (1, a & 3, 0, 0),
        };
        let Some((command, after)) = rest.split_at_checked(len + literals) else { break };
        out.extend(&command[len..]);
        for _ in 0..copy {
            out.push(out[out.len().checked_sub(distance)?]);
        }
        rest = if a < 0xFC { after } else { &[] };
    }
    (out.len() == size).then_some(out)
}

/// Reads a name list.
pub fn names(bytes: &[u8]) {
    dbpf::names::read(bytes, |_, name| {
        assert!(!name.is_empty() && name == name.trim() && !name.contains(['\t', '\n', '\r']), "{name:?}");
    });
}
