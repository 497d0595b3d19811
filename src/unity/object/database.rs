//! The layouts of the engine's own classes, for files that have no type trees.
//!
//! They come with the crate `rabex`, which has them from AssetRipper's dumps of Unity's editors. Loading them
//! takes some milliseconds, so that waits until a file needs one.

use std::sync::{Arc, LazyLock, OnceLock};

use foldhash::HashMap;
use rabex::objects::ClassId;
use rabex::tpk::{TpkTypeTreeBlob, UnityClass};
use rabex::typetree::TypeTreeNode;

use super::type_tree::{NodeFields, TypeTree};
use crate::unity::engine::Engine;

static DATABASE: LazyLock<Database> = LazyLock::new(Database::load);

struct Database {
    blob: TpkTypeTreeBlob,
    /// What has been worked out of each layout, by its [`key`]. Many versions of a class share one.
    layouts: HashMap<[u16; 2], ClassLayout>,
}

#[derive(Default)]
struct ClassLayout {
    hash: OnceLock<[u8; 16]>,
    tree: OnceLock<Arc<TypeTree>>,
}

/// The layout of the class that has this `hash`. The `engine` only says where to look first.
pub fn by_hash(class_id: i32, hash: [u8; 16], engine: Engine) -> Option<Arc<TypeTree>> {
    let database = &*DATABASE;
    let (earlier, later): (Vec<_>, Vec<_>) =
        database.versions(class_id).partition(|&(first, _)| first <= engine);
    let mut classes = earlier.into_iter().rev().chain(later).filter_map(|(_, class)| class);
    database.tree(classes.find(|class| database.hash(class) == Some(hash))?)
}

/// The layout that the class has in this `engine`.
pub fn by_engine(class_id: i32, engine: Engine) -> Option<Arc<TypeTree>> {
    let (_, class) = DATABASE.versions(class_id).take_while(|&(first, _)| first <= engine).last()?;
    DATABASE.tree(class?)
}

impl Database {
    fn load() -> Self {
        let blob = TpkTypeTreeBlob::embedded();
        let classes = blob.class_information.values().flatten().filter_map(|(_, class)| class.as_ref());
        let layouts = classes.filter_map(|class| Some((key(class)?, ClassLayout::default())));
        Self { layouts: layouts.collect(), blob }
    }

    /// Each engine in which the class changed, oldest first, and what it is from then on.
    fn versions(&self, class_id: i32) -> impl Iterator<Item = (Engine, Option<&UnityClass>)> {
        // The crate's own lookup panics for a class that it does not know.
        let versions = self.blob.class_information.get(&ClassId(class_id)).into_iter().flatten();
        versions.map(|(first, class)| {
            (Engine([first.major, first.minor, first.build].map(u32::from)), class.as_ref())
        })
    }

    /// The layout that a player has. That of the editor has further fields.
    fn release_root(&self, class: &UnityClass) -> TypeTreeNode {
        self.blob.get_typetree_node_for_class(class, false).expect("the class has a layout for players")
    }

    fn hash(&self, class: &UnityClass) -> Option<[u8; 16]> {
        Some(*self.layouts[&key(class)?].hash.get_or_init(|| self.release_root(class).hash()))
    }

    fn tree(&self, class: &UnityClass) -> Option<Arc<TypeTree>> {
        let convert = || {
            let (mut tree, mut root) = (TypeTree::default(), self.release_root(class));
            // The root of a class that adds no field has the name of its base, such as `Behaviour`.
            root.m_Type.clone_from(&self.blob.string_buffer[usize::from(class.name)]);
            push_with_children(&mut tree, &root, 0);
            tree.into()
        };
        Some(self.layouts[&key(class)?].tree.get_or_init(convert).clone())
    }
}

/// The positions of its name and of its root node, if it has a layout for players.
fn key(class: &UnityClass) -> Option<[u16; 2]> {
    Some([class.name, class.release_root_node?])
}

fn push_with_children(tree: &mut TypeTree, node: &TypeTreeNode, level: u8) {
    tree.push(NodeFields {
        level,
        type_name: node.m_Type.as_bytes(),
        field_name: node.m_Name.as_bytes(),
        byte_size: node.m_ByteSize,
        type_flags: node.m_TypeFlags.cast_unsigned(),
        flags: node.m_MetaFlag.unwrap_or(0).cast_unsigned(),
    });
    node.children.iter().for_each(|child| push_with_children(tree, child, level + 1));
}
