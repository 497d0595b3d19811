//! Where in their project the objects came from. A few objects list that for the others, so it is read when
//! it is first needed.

use foldhash::HashMap;

use super::{Asset, Assets};
use crate::decode::ObjectDecoder;
use crate::error::Error;

#[derive(Default)]
pub struct ProjectPaths {
    /// The first path of each object that has any, by its index.
    of_object: HashMap<u32, ListedPath>,
    /// For each path in lower case, the first object that each list gives for it. Any further ones are parts
    /// of that, as the sprites of a texture are.
    main_objects: HashMap<String, Vec<u32>>,
    /// Why some of the lists are not known whole.
    pub errors: Vec<Error>,
}

pub struct ListedPath {
    /// It is any text that the archive holds.
    pub text: String,
    /// If this is not set, a dot in its last part is a part of the name.
    pub may_have_extension: bool,
    /// The index of the object that lists it.
    pub list: u32,
}

impl ProjectPaths {
    fn read(assets: &Assets) -> Self {
        let mut paths = Self::default();
        for list in assets.iter() {
            let outcome = list.with_object_decoder(|decoder| paths.add_list(list, decoder));
            paths.errors.extend(outcome.and_then(Result::err));
        }
        paths
    }

    pub fn has_any(&self) -> bool {
        !self.of_object.is_empty()
    }

    /// Adds the paths that `list` gives. If it does not fit its format, those are the ones before the misfit.
    fn add_list(&mut self, list: Asset<'_>, decoder: &dyn ObjectDecoder) -> Result<(), Error> {
        if !decoder.lists_project_paths() {
            return Ok(());
        }
        let document = list.decode()?;
        let mut main_objects = HashMap::default();
        for listed in decoder.project_paths(&document) {
            // `refs --missing` is the one to report a pointer that leads nowhere.
            let Ok(object) = list.follow(&listed.object) else { continue };
            let index = object.index() as u32;
            main_objects.entry(listed.path.to_lowercase()).or_insert(index);
            self.of_object.entry(index).or_insert(ListedPath {
                text: listed.path,
                may_have_extension: listed.may_have_extension,
                list: list.index() as u32,
            });
        }
        for (path, index) in main_objects {
            self.main_objects.entry(path).or_default().push(index);
        }
        list.check_fit(&document)
    }
}

impl Assets {
    pub(crate) fn project_paths(&self) -> &ProjectPaths {
        self.id_maps.project_paths.get_or_init(|| ProjectPaths::read(self))
    }

    /// The objects that have the project path `path`, in any letter case.
    pub(super) fn with_project_path(&self, path: &str) -> Vec<Asset<'_>> {
        let indexes = self.project_paths().main_objects.get(&path.to_lowercase());
        indexes.into_iter().flatten().map(|&index| self.at(index as usize)).collect()
    }
}

impl<'a> Asset<'a> {
    pub(crate) fn project_path(self) -> Option<&'a ListedPath> {
        if !self.is_object() {
            return None;
        }
        self.assets.project_paths().of_object.get(&(self.index() as u32))
    }
}
