//! Collects the files of a server's folder, and what keeps it from being whole.

use std::fmt::Display;

use foldhash::{HashMap, HashSet};

use super::template::is_safe_path;
use super::{ServerContent, ServerFile, ServerFolder};
use crate::assets::Assets;
use crate::base::text;
use crate::error::{Error, ErrorKind};

pub struct Planner<'a> {
    pub assets: &'a Assets,
    /// What messages call the server.
    pub server: &'a str,
    pub folder: ServerFolder,
    /// The positions of the files that have each path, by that path in lower case.
    spellings: HashMap<String, Vec<usize>>,
    /// The folders that those files lie in, in lower case.
    folders_of_files: HashSet<String>,
    /// What the sources lack, and whether the server needs it. Two rules may lack the same asset.
    lacks: Vec<(String, Need)>,
    /// The paths of the files that are named by an id.
    pub unnamed: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    Required,
    Optional,
}

impl<'a> Planner<'a> {
    pub fn new(assets: &'a Assets, server: &'a str) -> Self {
        let (folder, spellings, folders_of_files, lacks, unnamed) = Default::default();
        Self { assets, server, folder, spellings, folders_of_files, lacks, unnamed }
    }

    pub fn add_file(&mut self, path: String, content: ServerContent, keep_existing: bool) {
        if !is_safe_path(&path) {
            return self
                .leave_out(&content, format_args!("would open it as {path:?}, which is no safe path"));
        }
        let lower = path.to_ascii_lowercase();
        let folders = || lower.match_indices('/').map(|(slash, _)| &lower[..slash]);
        let namesakes =
            self.spellings.get(&lower).into_iter().flatten().map(|&other| &self.folder.files[other]);
        let is_taken = namesakes.clone().any(|other| other.content != content)
            || self.folders_of_files.contains(&lower)
            || folders().any(|folder| self.spellings.contains_key(folder));
        if is_taken {
            return self.leave_out(
                &content,
                format_args!("would open it as {path}, where another file is in the way"),
            );
        }
        if namesakes.clone().all(|other| other.path != path) {
            self.folders_of_files.extend(folders().map(String::from));
            self.spellings.entry(lower).or_default().push(self.folder.files.len());
            self.folder.files.push(ServerFile { path, content, keep_existing });
        }
    }

    fn leave_out(&mut self, content: &ServerContent, why: impl Display) {
        let what = match *content {
            ServerContent::Asset(_, index) | ServerContent::Bytecode(index) => {
                self.assets.at(index as usize).short_path()
            }
            ServerContent::Text(_) => "a text of the layout".into(),
        };
        let description = format!("{what} is left out, because {} {why}", self.server);
        self.folder.findings.push(Error::new(ErrorKind::Source, description));
    }

    pub fn lack(&mut self, what: String, need: Need) {
        self.lacks.push((what, need));
    }

    pub fn finish(mut self) -> ServerFolder {
        let (server, folder) = (self.server, &mut self.folder);
        self.lacks.sort_by_key(|&(_, need)| need);
        let mut seen = HashSet::default();
        for (what, need) in self.lacks.into_iter().filter(|(what, _)| seen.insert(what.clone())) {
            match need {
                Need::Required => {
                    let description = format!("the sources lack {what}, and {server} needs it");
                    folder.findings.push(Error::new(ErrorKind::NotFound, description));
                }
                Need::Optional => {
                    folder.warnings.push(format!("the sources lack {what}, but {server} can do without"))
                }
            }
        }
        let mut seen = HashSet::default();
        folder.findings.retain(|finding| seen.insert(finding.to_string()));
        if let Some(example) = self.unnamed.first() {
            let files = text::count(self.unnamed.len(), "file is", "files are");
            folder.warnings.push(format!(
                "{files} named by an id, such as {example}, but {server} goes by the names; give a list of \
                 them with --registry"
            ));
        }
        self.folder
    }
}
