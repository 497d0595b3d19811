//! How a mount makes a tree of assets. A live mount does so after each change.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use super::server::ServerTree;
use super::{Tree, TreeOptions};
use crate::assets::Assets;
use crate::error::Error;
use crate::server::{self, Bytecode, ServerLayout};

pub struct TreePlan {
    pub options: TreeOptions,
    /// If this is set, its folder is shown at the root, in place of the views.
    pub server: Option<ServerLayout>,
    /// What `status.json` shows of how the mount was asked for.
    pub settings: serde_json::Value,
    /// How many reloads the kernel has been told of.
    pub generation: Arc<AtomicU64>,
}

impl TreePlan {
    /// `mistakes` say why parts of a live mount show an earlier state than their files have. It also returns
    /// the warnings about the server's folder.
    pub fn make(&self, assets: Arc<Assets>, mistakes: Vec<Error>) -> Result<(Tree, Vec<String>), Error> {
        let lay_out = |layout| server::lay_out(&assets, layout, Bytecode::LeftOut);
        let mut folder = self.server.as_ref().map(lay_out).transpose()?;
        let warnings = folder.as_mut().map(|folder| std::mem::take(&mut folder.warnings)).unwrap_or_default();
        let tree = Tree {
            server: folder.map(|folder| ServerTree::new(folder).into()),
            settings: self.settings.clone(),
            generation: self.generation.clone(),
            mistakes,
            ..Tree::new(assets, self.options)
        };
        Ok((tree, warnings))
    }
}

impl Tree {
    /// The same tree with other `mistakes`, for when no new one can be made.
    pub fn with_mistakes(&self, mistakes: Vec<Error>) -> Self {
        Self {
            server: self.server.clone(),
            settings: self.settings.clone(),
            generation: self.generation.clone(),
            mistakes,
            ..Self::new(self.assets.clone(), self.options)
        }
    }
}
