//! Lays out the folder that a game server reads, for `mount` and `extract`. `docs/servers.md` describes it.
//!
//! [`layout`] reads which files a server opens, and this module finds the asset for each. [`scripts`] does
//! that for the scripts, which a package has no names for.

mod layout;
mod scripts;

use std::collections::BTreeSet;
use std::fmt::Display;

use foldhash::{HashMap, HashSet};

pub use self::layout::ServerLayout;
use self::layout::{AssetRule, NAME, REFERENCE, ReferenceRule, STAGE, WantedName};
use crate::assets::{Asset, Assets, Reference, Selection, push_safe};
use crate::base::{limits, text};
use crate::decode::Referent;
use crate::error::{Error, ErrorKind};
use crate::name::AssetName;
use crate::view::{Grouping, ViewId};

/// All that a server's folder holds. Each path is below that folder, has `/` between its parts, and is safe.
#[derive(Default)]
pub struct ServerFolder {
    /// The folders that the server lists, which must be there even if they are empty.
    pub folders: BTreeSet<String>,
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
    let mut planner = Planner {
        assets,
        server: &layout.server,
        folder: ServerFolder { warnings: Vec::from_iter(layout.warning.clone()), ..ServerFolder::default() },
        spellings: HashMap::default(),
        reported: HashSet::default(),
        unnamed: Vec::new(),
    };
    for rule in &layout.assets {
        planner.add_assets(rule)?;
    }
    planner.add_scripts(&layout.scripts, bytecode);
    for rule in &layout.texts {
        let content = ServerContent::Text(rule.text.replace("{version}", &game_version(assets)));
        planner.add_file(rule.path.get_ref().clone(), content, rule.keep_existing);
    }
    planner.warn_of_unnamed();
    assets.ensure_unchanged()?;
    Ok(planner.folder)
}

/// The version of the game as its `version_bin.txt` has it, if the layouts of the assets tell.
fn game_version(assets: &Assets) -> String {
    let build = assets.iter().find_map(|asset| asset.layout_choice()?.build);
    build.map_or_else(|| "unknown".into(), |build| format!("5.3.0.{build}"))
}

/// Whether `path` stays below the folder that it is joined to, and the tree can show it as it is.
fn is_safe_path(path: &str) -> bool {
    path.split('/').all(|part| {
        let mut safe = String::new();
        push_safe(&mut safe, part, limits::FILE_NAME);
        safe == part
    })
}

/// `template` with each placeholder replaced by its value. A value is never searched for placeholders itself.
fn fill(template: &str, values: &[(&str, &str)]) -> String {
    let (mut path, mut rest) = (String::new(), template);
    while let Some(start) = rest.find('{')
        && let Some((placeholder, value)) = values.iter().find(|(known, _)| rest[start..].starts_with(known))
    {
        path.extend([&rest[..start], value]);
        rest = &rest[start + placeholder.len()..];
    }
    path + rest
}

struct Planner<'a> {
    assets: &'a Assets,
    server: &'a str,
    folder: ServerFolder,
    /// The positions of the files that have each path, by that path in lower case.
    spellings: HashMap<String, Vec<usize>>,
    /// What has been reported so far, because two rules may lack the same asset.
    reported: HashSet<String>,
    /// The paths of the files that are named by an id.
    unnamed: Vec<String>,
}

impl<'a> Planner<'a> {
    fn add_assets(&mut self, rule: &AssetRule) -> Result<(), Error> {
        let selection = self.of_type(&rule.type_name)?;
        if let Some(references) = &rule.references {
            self.of_type(&references.type_name)?;
        }
        let Some(names) = &rule.names else {
            self.add_listed_folder(rule.path.get_ref());
            let all = selection.choose(self.assets.iter());
            if all.is_empty() {
                self.lack(format!("an asset of the type {}", rule.type_name), rule.optional);
            }
            for asset in all {
                let (name, _) = self.assets.paths(Grouping::Flat).stem_and_extension(asset.index() as u32);
                if !asset.has_name() {
                    self.unnamed.push(fill(rule.path.get_ref(), &[(NAME, name)]));
                }
                self.add_asset(rule, asset, &[(NAME, name)]);
            }
            return Ok(());
        };
        for WantedName { name, stage, optional } in names {
            let whole_name = format!("{name}.{}", rule.type_name);
            match self.assets.resolve(&Referent::Name((&whole_name).into())) {
                Some(asset) => {
                    self.add_asset(
                        rule,
                        asset,
                        &[(NAME, name), (STAGE, stage.as_deref().unwrap_or_default())],
                    );
                }
                None => self.lack(whole_name, rule.optional || *optional),
            }
        }
        Ok(())
    }

    fn of_type(&self, type_name: &str) -> Result<Selection, Error> {
        let selection = Selection::new(&[type_name.into()], &[], None).expect("there is no glob to be wrong");
        let in_layout = |error: Error| {
            Error::new(ErrorKind::Catalog, format_args!("the layout of {}: {error}", self.server))
        };
        selection.check_types(&[self.assets]).map_err(in_layout)?;
        Ok(selection)
    }

    /// Adds the folder of `template`, unless that depends on the asset.
    fn add_listed_folder(&mut self, template: &str) {
        if let Some((folder, _)) = template.rsplit_once('/').filter(|(folder, _)| !folder.contains('{')) {
            self.folder.folders.insert(folder.into());
        }
    }

    fn add_asset(&mut self, rule: &AssetRule, asset: Asset<'a>, values: &[(&str, &str)]) {
        self.add_view(fill(rule.path.get_ref(), values), asset, rule.view.0);
        if let Some(references) = &rule.references
            && asset.has_references()
        {
            self.add_references(references, rule.optional, asset, values);
        }
    }

    fn add_references(
        &mut self,
        rule: &ReferenceRule,
        are_optional: bool,
        holder: Asset<'a>,
        values: &[(&str, &str)],
    ) {
        let mut references = Vec::new();
        let outcome = holder.scan_references(|field, target| {
            references.push(Reference::new(self.assets, field, target));
        });
        if let Err(error) = outcome {
            self.report(error);
        }
        for reference in references {
            let type_name = match reference.target() {
                Some(target) => target.type_name(),
                None => AssetName::parse_reference(reference.whole_name()).extension,
            };
            if !type_name.eq_ignore_ascii_case(&rule.type_name) {
                continue;
            }
            match reference.target() {
                Some(target) => {
                    let path =
                        fill(rule.path.get_ref(), &[values, &[(REFERENCE, reference.name())]].concat());
                    self.add_view(path, target, rule.view.0);
                }
                None => self.lack(format!("{} for {}", reference.name(), holder.short_path()), are_optional),
            }
        }
    }

    fn add_view(&mut self, path: String, asset: Asset<'_>, view: ViewId) {
        match asset.require_view(view) {
            Ok(()) => self.add_file(path, ServerContent::Asset(view, asset.index() as u32), false),
            Err(error) => self.report(error),
        }
    }

    fn add_file(&mut self, path: String, content: ServerContent, keep_existing: bool) {
        if !is_safe_path(&path) {
            return self
                .problem(format_args!("would open {path:?}, which is no safe path, so it is left out"));
        }
        let files = &mut self.folder.files;
        let spellings = self.spellings.entry(path.to_ascii_lowercase()).or_default();
        if spellings.iter().any(|&other| files[other].content != content) {
            return self.problem(format_args!("would have two files at {path}, so the second is left out"));
        }
        if spellings.iter().all(|&other| files[other].path != path) {
            spellings.push(files.len());
            files.push(ServerFile { path, content, keep_existing });
        }
    }

    fn lack(&mut self, what: String, is_optional: bool) {
        if !is_optional {
            self.problem(format_args!("needs {what}, and the sources lack it"));
        } else if !self.reported.contains(&what) {
            self.folder
                .warnings
                .push(format!("{} can do without {what}, which the sources lack", self.server));
        }
        self.reported.insert(what);
    }

    fn problem(&mut self, predicate: impl Display) {
        self.report(Error::new(ErrorKind::NotFound, format_args!("{} {predicate}", self.server)));
    }

    fn report(&mut self, error: Error) {
        if self.reported.insert(error.to_string()) {
            self.folder.findings.push(error);
        }
    }

    fn warn_of_unnamed(&mut self) {
        if let Some(example) = self.unnamed.first() {
            let files = text::count(self.unnamed.len(), "file is", "files are");
            self.folder.warnings.push(format!(
                "{files} named by an id, such as {example}, but {} goes by the names; give a list of them with \
                 --registry",
                self.server
            ));
        }
    }
}
