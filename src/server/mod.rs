//! Lays out the folder that a game server reads, for `mount` and `extract`. `docs/servers.md` describes it.
//!
//! [`layout`] reads which files a server opens. [`assets`] finds the asset for each, and [`scripts`] does
//! that for the scripts, which a package has no names for. The [`planner`] collects what both find.

mod assets;
mod layout;
mod planner;
mod scripts;
mod template;

use std::collections::BTreeSet;

pub use self::layout::ServerLayout;
use self::planner::Planner;
pub use self::scripts::may_be_lua_source;
use crate::assets::Assets;
use crate::error::Error;
use crate::view::ViewId;

/// All that a server's folder holds. Each path is below that folder, has `/` between its parts, and is safe.
#[derive(Default)]
pub struct ServerFolder {
    /// The folders that the server lists, which must be there even if they are empty.
    pub folders: BTreeSet<String>,
    /// Those of them from which the server loads every asset, also one that an earlier run has left.
    pub loaded_whole: BTreeSet<String>,
    /// No two have the same path, but the paths of two with one content may differ only in letter case.
    pub files: Vec<ServerFile>,
    /// What the server needs, and the sources lack.
    pub findings: Vec<Error>,
    pub warnings: Vec<String>,
}

pub struct ServerFile {
    pub path: String,
    pub content: ServerContent,
    /// Whether a file that is there already is the server's own, and so must not be replaced.
    pub keep_existing: bool,
}

/// An asset is given by its index.
#[derive(Clone, PartialEq)]
pub enum ServerContent {
    Asset(ViewId, u32),
    /// What a decompiler makes of this script.
    Bytecode(u32),
    Text(String),
}

/// Whether the caller can turn Lua's bytecode into source.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bytecode {
    Decompiled,
    LeftOut,
}

/// Fails if the layout names a type that does not exist.
pub fn lay_out(assets: &Assets, layout: &ServerLayout, bytecode: Bytecode) -> Result<ServerFolder, Error> {
    let mut planner = Planner::new(assets, &layout.server);
    planner.folder.warnings.extend(layout.warning.clone());
    for rule in &layout.assets {
        planner.add_assets(rule)?;
    }
    planner.add_scripts(&layout.scripts, bytecode);
    for rule in &layout.texts {
        let build = assets.iter().find_map(|asset| asset.layout_choice()?.build);
        let text = rule.text.replace("{version}", build.map_or("unknown", |build| build.version()));
        planner.add_file(rule.path.get_ref().clone(), ServerContent::Text(text), rule.keep_existing);
    }
    assets.ensure_unchanged()?;
    Ok(planner.finish())
}
