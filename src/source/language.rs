//! Chooses one language of a game. Darkspore has a folder `Locale/LANG/` for each, and a Spore mod holds a
//! package for each. All languages have the same keys, so they would hide each other.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::Source;
use crate::error::{Error, ErrorKind};
use crate::name::{LANGUAGE_PACKAGE_TYPE_ID, hash};

const LANGUAGES_FOLDER: &str = "Locale";

/// The language in whose folder the file at `path` lies.
pub fn language_of_file(path: &Path) -> Option<&str> {
    path.ancestors().skip(1).find_map(language_of_folder)
}

/// The `en-us` of `Locale/en-us`. An extraction has a folder `locale` too, but its groups have no such names.
fn language_of_folder(folder: &Path) -> Option<&str> {
    let name = folder.file_name()?.to_str()?;
    let is_code = |part: &str| part.len() == 2 && part.bytes().all(|byte| byte.is_ascii_alphabetic());
    let is_language =
        name.split_once('-').is_some_and(|(language, country)| is_code(language) && is_code(country));
    (is_language && folder.parent()?.file_name()?.eq_ignore_ascii_case(LANGUAGES_FOLDER)).then_some(name)
}

/// The language that the user wants, if they have named one. Its clones share what they have met.
#[derive(Clone)]
pub struct LanguageChoice<'a> {
    wanted: Option<&'a str>,
    /// The languages that the sources have been seen to have, in lower case.
    met: Rc<RefCell<BTreeSet<String>>>,
}

impl<'a> LanguageChoice<'a> {
    pub fn new(wanted: Option<&'a str>) -> Self {
        Self { wanted, met: Rc::default() }
    }

    /// Whether `folder` is that of another language.
    pub fn leaves_out(&self, folder: &Path) -> bool {
        let (Some(wanted), Some(language)) = (self.wanted, language_of_folder(folder)) else { return false };
        self.met.borrow_mut().insert(language.to_ascii_lowercase());
        !language.eq_ignore_ascii_case(wanted)
    }

    /// The package that `source` holds for the wanted language, and the path by which messages call it.
    pub fn inner_package(&self, source: &Source) -> Option<(PathBuf, Result<Vec<u8>, Error>)> {
        let (wanted, package) = (self.wanted?, source.container.as_package()?);
        let ids = (LANGUAGE_PACKAGE_TYPE_ID, hash::name(wanted.as_bytes()).into());
        let record =
            package.records.iter().find(|record| (record.key.type_id, record.key.instance) == ids)?;
        self.met.borrow_mut().insert(wanted.to_ascii_lowercase());
        let path = source.path.join(format!("{wanted}.package"));
        let bytes = package.data(record).map_err(|error| Error::from_read_error(error).in_file(&path));
        Some((path, bytes))
    }

    /// Fails if the sources have languages, but not the wanted one.
    pub fn require_found(&self) -> Result<(), Error> {
        let met = self.met.borrow();
        match self.wanted {
            Some(wanted) if !met.is_empty() && !met.contains(&wanted.to_ascii_lowercase()) => {
                let others = Vec::from_iter(met.iter().map(String::as_str)).join(", ");
                let description = format!("the sources have no language {wanted}; they have {others}");
                Err(Error::new(ErrorKind::NotFound, description))
            }
            _ => Ok(()),
        }
    }
}
