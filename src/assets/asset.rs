//! One asset: what a library user can do with it, and what is known of it without reading it.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::source::{Container, Content, Entry};
use super::{Assets, Child, Directory, Error, ErrorKind, LayoutChoice, View, Views};
use crate::dbpf::Key;
use crate::schema::Format;
use crate::value::Document;

/// One entry of [`Assets`]. It is only a handle, and cheap to copy.
#[derive(Clone, Copy)]
pub struct Asset<'a> {
    assets: &'a Assets,
    entry: &'a Entry,
    index: u32,
}

impl<'a> Asset<'a> {
    pub(super) fn new(assets: &'a Assets, index: usize) -> Self {
        Self { assets, entry: &assets.entries[index], index: index as u32 }
    }

    /// Its name in the tree: `ZelemBoss.Noun`.
    pub fn name(self) -> &'a str {
        self.assets.directory.name(self.child())
    }

    /// The name of its type: `Noun`.
    pub fn type_name(self) -> &'a str {
        let directory = &self.assets.directory;
        directory.name(Child::Folder(directory.top(self.child())))
    }

    /// Its path under `data/`: `Noun/0x00000000/ZelemBoss.Noun`.
    pub fn path(self) -> String {
        self.assets.directory.path(self.child())
    }

    /// How many bytes it has when decompressed.
    pub fn size(self) -> u64 {
        self.entry.size
    }

    /// Whether it can be read in this form. Without a format, an entry has only its bytes.
    pub fn has(self, view: View) -> bool {
        self.entry.content.views().meets(Views::of(view))
    }

    /// Its tree of values. It is an error unless every byte is accounted for.
    pub fn document(self) -> Result<Arc<Document>, Error> {
        let document = self.cached_document()?;
        self.misfit(&document).map_or(Ok(document), Err)
    }

    /// Fills a type of yours, which needs to name only the fields that it wants.
    pub fn deserialize<T: DeserializeOwned>(self) -> Result<T, Error> {
        T::deserialize(self.document()?.root()).map_err(|error| self.error(ErrorKind::Deserialize, error))
    }

    /// The bytes that the mount serves for it in `view`. A rendering is an error unless every byte of the
    /// entry is accounted for.
    pub fn read(self, view: View) -> Result<Vec<u8>, Error> {
        self.require(view)?;
        let mut bytes = Vec::new();
        match view.rendering() {
            Some(rendering) => self.render(rendering, &*self.document()?, &mut bytes)?,
            None if view == View::Data => bytes = self.data()?,
            None => bytes = self.stored(0..self.stored_size())?.into_owned(),
        }
        Ok(bytes)
    }
}

/// What the rest of the crate knows of an asset.
impl<'a> Asset<'a> {
    /// Its place in [`Assets::iter`].
    pub(crate) fn index(self) -> usize {
        self.index as usize
    }

    pub(crate) fn assets(self) -> &'a Assets {
        self.assets
    }

    pub(crate) fn child(self) -> Child {
        Child::File(self.index)
    }

    pub(crate) fn key(self) -> Key {
        self.entry.key
    }

    pub(crate) fn content(self) -> Content {
        self.entry.content
    }

    /// The name of its group. A container's own file has none.
    pub(crate) fn group_name(self) -> &'a str {
        let directory = &self.assets.directory;
        directory.name(Child::Folder(directory.parent(self.child())))
    }

    /// What a user types for it: `Name.Type`, behind its group unless that is 0. The name of an object does not
    /// tell its class, so that has its whole path.
    pub(crate) fn short_path(self) -> String {
        match self.entry.content {
            Content::SelfDescribed | Content::Undescribed | Content::File => self.path(),
            _ if self.entry.key.group == 0 => self.name().into(),
            _ => format!("{}/{}", self.group_name(), self.name()),
        }
    }

    /// Its path under the directory of `view`, where `directory` lays the files out.
    pub(crate) fn path_in(self, directory: &Directory, view: View) -> String {
        directory.path(self.child()) + self.suffix(view)
    }

    pub(crate) fn suffix(self, view: View) -> &'static str {
        if self.entry.content == Content::File { "" } else { view.suffix() }
    }

    pub(crate) fn stored_size(self) -> u64 {
        self.entry.stored_size
    }

    pub(crate) fn compression(self) -> &'static str {
        self.entry.compression
    }

    /// In Unix seconds.
    pub(crate) fn modified(self) -> i64 {
        self.entry.modified
    }

    pub(crate) fn is_named(self) -> bool {
        self.entry.named
    }

    /// Its place in [`NameTables::rows`](super::name_table::NameTables::rows).
    pub(crate) fn row(self) -> Option<usize> {
        self.entry.row.map(|row| row as usize)
    }

    /// Its place in [`Assets::sources`], and its place in that source's own index.
    pub(crate) fn origin(self) -> (usize, usize) {
        (self.entry.source as usize, self.entry.slot as usize)
    }

    /// The file that holds it.
    pub(crate) fn file(self) -> &'a Path {
        let (source, slot) = self.origin();
        self.container().file(slot).unwrap_or(&self.assets.sources[source].path)
    }

    /// Its format in the catalog.
    pub(crate) fn format(self) -> Option<&'a Format> {
        self.assets.catalog.format(self.entry.key.type_id).filter(|_| self.entry.content == Content::Asset)
    }

    /// The root struct that it is read with, if the catalog describes it.
    pub(crate) fn pick(self) -> Option<LayoutChoice> {
        Some(self.assets.pick(self.entry.source, self.format()?))
    }

    pub(super) fn container(self) -> &'a dyn Container {
        &*self.assets.sources[self.origin().0].container
    }

    pub(crate) fn error(self, kind: ErrorKind, cause: impl fmt::Display) -> Error {
        self.place(Error::new(kind, cause))
    }

    pub(super) fn place(self, error: Error) -> Error {
        error.in_file(self.file()).in_entry(self.path())
    }

    pub(crate) fn misfit(self, document: &Document) -> Option<Error> {
        document
            .misfit()
            .map(|misfit| self.place(Error::of_misfit(misfit, self.container().suspicion(self.origin().1))))
    }

    /// Fails unless it [has](Self::has) `view`.
    pub(crate) fn require(self, view: View) -> Result<(), Error> {
        if self.has(view) {
            return Ok(());
        }
        let others: Vec<_> = View::ALL.into_iter().filter(|&view| self.has(view)).map(View::name).collect();
        let why = if view.rendering().is_some() { ", because no format describes it" } else { "" };
        let cause = format!("it has no {} view{why}; it has {}", view.name(), others.join(", "));
        Err(self.error(ErrorKind::NoFormat, cause))
    }
}

impl fmt::Debug for Asset<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Asset").field(&self.path()).finish()
    }
}
