//! The files that an asset has in the view `files`: which they are, what they are called, and their pixels.

use super::{Asset, Assets, Child, FolderId};
use crate::base::input::clamp;
use crate::decode::{DesktopFile, DesktopFiles, FileKind, HEAD_SIZE, PngCompression, PngError, Texture};
use crate::error::{Error, ErrorKind};
use crate::name::{AssetName, Stem};
use crate::source::Compression;
use crate::value::Misfit;
use crate::view::{Grouping, TreePath, ViewId};

impl Assets {
    /// The assets of `folder` that may have a file called `name`, each with what follows its stem in that
    /// name.
    pub(crate) fn desktop_file_owners<'n>(
        &self,
        grouping: Grouping,
        folder: FolderId,
        name: &'n str,
    ) -> Vec<(Asset<'_>, &'n str)> {
        let path = self.paths(grouping).path(Child::Folder(folder));
        // A folder without one above it is a type's.
        let type_name = path.type_folder.unwrap_or(path.name);
        let mut owners = Vec::new();
        // The name is `stem.extension` or `stem.section.extension`, and a stem may hold dots itself.
        for (dot, _) in name.rmatch_indices('.').take(2) {
            let (stem, suffix) = name.split_at(dot);
            let found = self.lookup(grouping, folder, &format!("{stem}.{type_name}"));
            owners.extend(found.and_then(|child| self.asset_of(child)).map(|asset| (asset, suffix)));
        }
        owners
    }

    /// The file at a `path` such as `files/rw4/group/Name.2.png`, and its asset.
    pub(crate) fn find_desktop_file(&self, path: &str) -> Option<(Asset<'_>, DesktopFile)> {
        [Grouping::Grouped, Grouping::Flat].into_iter().find_map(|grouping| {
            let path =
                Some(TreePath::parse(path, grouping)).filter(|path| path.view == Some(ViewId::FILES))?;
            let owners = self.desktop_file_owners(grouping, self.lookup_folder(path)?, path.name);
            owners.into_iter().find_map(|(asset, suffix)| {
                let mut files = asset.desktop_files().ok()?.files;
                Some((asset, files.swap_remove(asset.position_of_desktop_file(grouping, &files, suffix)?)))
            })
        })
    }
}

impl<'a> Asset<'a> {
    /// Which of its `files` has `suffix` behind the stem of its name, in any letter case.
    pub(crate) fn position_of_desktop_file(
        self,
        grouping: Grouping,
        files: &[DesktopFile],
        suffix: &str,
    ) -> Option<usize> {
        files.iter().position(|file| self.desktop_file_name(grouping, file).1.eq_ignore_ascii_case(suffix))
    }

    pub(crate) fn file_kind(self) -> Option<FileKind> {
        self.assets.types.file_kind(self.address().key()?.type_id)
    }

    /// Whether it is of a type whose entries are textures, or may hold some.
    pub(crate) fn holds_textures(self) -> bool {
        self.file_kind().is_some_and(FileKind::holds_textures)
    }

    /// Reads as much of it as it takes to tell its files. This decodes no pixels.
    pub(crate) fn desktop_files(self) -> Result<DesktopFiles, Error> {
        let Some(kind) = self.file_kind() else { return Ok(DesktopFiles::default()) };
        Ok(match kind {
            FileKind::Plain(_) => kind.files(&[]),
            _ if kind.holds_textures() && self.size() == 0 => DesktopFiles::default(),
            _ if kind.holds_textures() || self.compression() != Compression::None => {
                kind.files(&self.data()?)
            }
            _ => kind.files(&self.stored(clamp(0, HEAD_SIZE, self.stored_size()))?),
        })
    }

    /// Its file, for a command that can give only one.
    pub(super) fn only_desktop_file(self) -> Result<DesktopFile, Error> {
        let DesktopFiles { mut files, left_out } = self.desktop_files()?;
        if let Some(misfit) = left_out.first() {
            return Err(self.left_out_error(misfit));
        }
        let description = match files.len() {
            1 => return Ok(files.remove(0)),
            0 => "it holds no file that a desktop program opens; --as data gives its bytes".into(),
            count => format!(
                "it holds {count} textures; give the path of one in files/, or use `extract --as files`"
            ),
        };
        Err(self.with_place(Error::new(ErrorKind::NoFormat, description)))
    }

    /// The error that tells a user of a texture that is [left out](DesktopFiles::left_out).
    pub(crate) fn left_out_error(self, misfit: &Misfit) -> Error {
        self.with_place(Error::from_misfit(misfit))
    }

    /// The name of `file` in the tree that has this `grouping`: the asset's stem, and what follows that.
    pub(crate) fn desktop_file_name(self, grouping: Grouping, file: &DesktopFile) -> (&'a str, String) {
        let paths = self.assets.paths(grouping);
        let (stem, extension) = paths.stem_and_extension(self.index() as u32);
        let mut section = file.section.map_or_else(String::new, |section| format!(".{section}"));
        // Another asset of this folder may be called `stem.section`, and keeps that name.
        let is_taken = |section: &str| {
            let name = AssetName { stem: Stem(&*format!("{stem}{section}")), extension }.to_string();
            matches!(paths.get(paths.parent(self.as_child()), &name), Some(Child::File(_)))
        };
        while !section.is_empty() && is_taken(&section) {
            section.push('_');
        }
        (stem, format!("{section}.{}", file.extension))
    }

    /// `texture` must be one of its own.
    pub(crate) fn png(self, texture: &Texture, compression: PngCompression) -> Result<Vec<u8>, Error> {
        let png = texture.png(&self.data()?, compression).map_err(|error| match error {
            PngError::OutOfMemory(error) => Error::from_read_error(error.into()),
            other => Error::caused_by(ErrorKind::Damaged, other),
        });
        self.assets.work.renders.increment();
        png.map_err(|error| self.with_place(error))
    }
}
