//! Leads from an object to the objects and the inner files that it points to.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;

use super::{Asset, Assets, Child, PathTable};
use crate::decode::{DesktopFiles, LinkedObjects, ObjectDecoder, Pointer};
use crate::error::Error;
use crate::name::{Address, FileLink};
use crate::source::{InnerFile, Side};
use crate::value::{Document, Node};

/// The inner files that have one link name, each by the index of its asset.
#[derive(Default)]
pub struct Namesakes {
    /// In the order of the assets, and so of the sources.
    all: Vec<u32>,
    /// The first in each folder on disk.
    by_folder: HashMap<Box<Path>, u32>,
}

/// What a [`Pointer`] leads to that no source has.
pub enum Missing<'l> {
    File(&'l FileLink),
    /// An object of the file that has this shown name.
    Object(Arc<str>),
}

impl Missing<'_> {
    /// `file/id`, as a user would name the object.
    pub fn spell(&self, object_id: i64) -> String {
        match self {
            Self::File(link) => format!("{}/{object_id}", link.name),
            Self::Object(file) => format!("{file}/{object_id}"),
        }
    }
}

impl Assets {
    fn namesakes(&self, link_name: &str) -> Option<&Namesakes> {
        let build = || {
            let mut files: HashMap<_, Namesakes> = HashMap::default();
            for file in self.iter() {
                let Some(name) = file.link_name().filter(|name| !name.is_empty()) else { continue };
                let (namesakes, index) = (files.entry(name).or_default(), file.index() as u32);
                namesakes.all.push(index);
                namesakes.by_folder.entry(file.folder_on_disk().into()).or_insert(index);
            }
            files
        };
        self.id_maps.by_link_name.get_or_init(build).get(link_name)
    }

    /// What `diff` needs in order to pair its assets with those of another load.
    pub(crate) fn side_for_comparing(&self) -> Side<'_> {
        let inner_file = |asset: Asset<'_>| {
            let Address::InnerFile(shown_name) = asset.address() else { return None };
            let link_name = asset.link_name().unwrap_or_else(|| shown_name.as_ref().into());
            let path = &self.source_of(asset.location()).path_in_argument;
            Some(InnerFile { shown_name: shown_name.clone(), link_name, path })
        };
        Side { ids: self.entry_ids(), files: self.iter().filter_map(inner_file).collect() }
    }
}

impl<'a> Asset<'a> {
    /// What `work` makes of its decoder, if it is an object that has one.
    pub(crate) fn with_object_decoder<T>(self, work: impl FnOnce(&dyn ObjectDecoder) -> T) -> Option<T> {
        if !self.is_object() {
            return None;
        }
        self.find_decoder()?.for_objects().map(work)
    }

    /// The object that one of its pointers leads to.
    pub(crate) fn follow<'l>(self, pointer: &'l Pointer<'_>) -> Result<Asset<'a>, Missing<'l>> {
        let holder = match &pointer.file {
            Some(link) => self.linked_file(link).ok_or(Missing::File(link))?,
            None => self,
        };
        let file = holder.address().inner_file().expect("only objects have pointers");
        self.assets.object_in(file, pointer.object_id).ok_or_else(|| Missing::Object(file.clone()))
    }

    /// The inner file that it means by `link`. A folder may hold several games, or one game for several
    /// systems, so of the files of that name this takes the nearest.
    fn linked_file(self, link: &FileLink) -> Option<Asset<'a>> {
        let namesakes = self.assets.namesakes(&link.link_name)?;
        let asset = |&index: &u32| self.assets.at(index as usize);
        let source = self.location().source;
        let first_not_earlier =
            namesakes.all.partition_point(|index| asset(index).location().source < source);
        let in_same_source =
            namesakes.all.get(first_not_earlier).map(asset).filter(|file| file.location().source == source);
        let shared_folders = |file: &Asset<'_>| {
            let folders = self.folder_on_disk().components().zip(file.folder_on_disk().components());
            folders.take_while(|(own, other)| own == other).count()
        };
        let elsewhere = || {
            let files = namesakes.all.iter().map(asset);
            files
                .filter(|file| !link.is_beside || file.argument() != self.argument())
                .max_by_key(shared_folders)
        };
        in_same_source
            .or_else(|| namesakes.by_folder.get(self.folder_on_disk()).map(asset))
            .or_else(elsewhere)
    }

    fn link_name(self) -> Option<Box<str>> {
        self.container().link_name(self.slot())
    }

    fn folder_on_disk(self) -> &'a Path {
        self.file().parent().unwrap_or(Path::new(""))
    }
}

impl LinkedObjects for Assets {
    fn class(&self, object: u32) -> &str {
        self.at(object as usize).type_name()
    }

    fn document(&self, object: u32) -> Result<Arc<Document>, Error> {
        self.at(object as usize).document()
    }

    fn desktop_files(&self, object: u32) -> Result<DesktopFiles, Error> {
        self.at(object as usize).desktop_files()
    }

    fn read(&self, entry: u32, range: Range<u64>) -> Result<Cow<'_, [u8]>, Error> {
        self.at(entry as usize).stored(range)
    }

    fn follow(&self, from: u32, node: Node<'_>) -> Result<Option<u32>, Box<str>> {
        let from = self.at(from as usize);
        let follow = |decoder: &dyn ObjectDecoder| {
            let pointer = decoder.pointer(node)?;
            Some(match from.follow(&pointer) {
                Ok(target) => Ok(target.index() as u32),
                Err(Missing::File(link)) => Err(link.name.clone()),
                Err(missing) => Err(missing.spell(pointer.object_id).into()),
            })
        };
        from.with_object_decoder(follow).flatten().transpose()
    }

    fn find_by_name(&self, from: u32, class: &str, name: &str) -> Option<u32> {
        let Child::Folder(of_class) = self.paths.get(PathTable::ROOT, class)? else { return None };
        let children = self.paths.subfolders(of_class).flat_map(|of_file| self.paths.children(of_file));
        let objects = children.filter_map(|&child| self.asset_of(child));
        let own_file = self.at(from as usize).address().inner_file();
        let namesakes = objects.filter(|object| object.unnumbered_stem() == name);
        Some(namesakes.min_by_key(|object| object.address().inner_file() != own_file)?.index() as u32)
    }

    fn file(&self, from: u32, link: &FileLink) -> Option<(u32, u64)> {
        let file = self.at(from as usize).linked_file(link)?;
        Some((file.index() as u32, file.size()))
    }
}
