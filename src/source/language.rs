//! Chooses one language of a game. Darkspore has a folder `Locale/LANG/` for each, and a Spore mod holds a
//! package for each. All languages have the same keys, so they would hide each other.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{self, Path, PathBuf};
use std::rc::Rc;

use super::Source;
use crate::dbpf::{Package, Record};
use crate::error::{Error, ErrorKind};
use crate::name::{LANGUAGE_PACKAGE_TYPE_ID, hash};

const LANGUAGES_FOLDER: &str = "Locale";

/// The language of the folder that `path` is or lies in.
pub fn language_of(path: &Path) -> Option<&str> {
    path.ancestors().find_map(language_of_folder)
}

/// The `en-us` of `Locale/en-us`. An extraction has a folder `locale` too, but its groups have no such names.
fn language_of_folder(folder: &Path) -> Option<&str> {
    let name = folder.file_name()?.to_str()?;
    let is_code = |part: &str| part.len() == 2 && part.bytes().all(|byte| byte.is_ascii_alphabetic());
    name.split_once('-').filter(|&(language, country)| is_code(language) && is_code(country))?;
    // A path such as `./en-us` does not show the folder above.
    path::absolute(folder).ok()?.parent()?.file_name()?.eq_ignore_ascii_case(LANGUAGES_FOLDER).then_some(name)
}

/// The packages that `package` holds, one for each language.
pub fn language_packages(package: &Package) -> impl Iterator<Item = &Record> {
    package.records.iter().filter(|record| record.key.type_id == LANGUAGE_PACKAGE_TYPE_ID)
}

/// The language whose name hashes to `instance`, or else that id. There are few enough names to try them all.
pub fn language_with_hash(instance: u64) -> String {
    let pairs = || (b'a'..=b'z').flat_map(|first| (b'a'..=b'z').map(move |second| [first, second]));
    let mut names = pairs().flat_map(|[a, b]| pairs().map(move |[c, d]| [a, b, b'-', c, d]));
    match names.find(|name| u64::from(hash::name(name)) == instance) {
        Some(name) => name.map(char::from).iter().collect(),
        None => hash::spell_id(instance),
    }
}

/// An error names at most this many of the languages that the sources have.
const MAX_NAMED: usize = 30;

/// The language that the user wants, if they have named one. Its clones share what they have met.
#[derive(Clone)]
pub struct LanguageChoice<'a> {
    wanted: Option<&'a str>,
    /// The hashes of the languages that the sources have been seen to have.
    met: Rc<RefCell<BTreeSet<u64>>>,
}

fn hash_of(language: &str) -> u64 {
    hash::name(language.as_bytes()).into()
}

impl<'a> LanguageChoice<'a> {
    pub fn new(wanted: Option<&'a str>) -> Self {
        Self { wanted, met: Rc::default() }
    }

    /// Records the language of the folder that `path` is or lies in, and returns whether that is not the
    /// wanted one.
    pub fn meet_and_reject(&self, path: &Path) -> bool {
        let Some((wanted, language)) = self.wanted.zip(language_of(path)) else { return false };
        self.met.borrow_mut().insert(hash_of(language));
        !language.eq_ignore_ascii_case(wanted)
    }

    /// Records the languages for which `source` holds a package. Returns that of the wanted one, and the path
    /// by which messages call it.
    pub fn meet_inner_packages(&self, source: &Source) -> Option<(PathBuf, Result<Vec<u8>, Error>)> {
        let (wanted, package) = (self.wanted?, source.container.as_package()?);
        self.met.borrow_mut().extend(language_packages(package).map(|record| record.key.instance));
        let record = language_packages(package).find(|record| record.key.instance == hash_of(wanted))?;
        let path = source.path.join(format!("{wanted}.package"));
        let bytes = package.data(record).map_err(|error| Error::from_read_error(error).in_file(&path));
        Some((path, bytes))
    }

    /// Fails if the sources have languages, but not the wanted one.
    pub fn require_met(&self) -> Result<(), Error> {
        let met = self.met.borrow();
        let Some(wanted) = self.wanted.filter(|wanted| !met.is_empty() && !met.contains(&hash_of(wanted)))
        else {
            return Ok(());
        };
        let mut others =
            Vec::from_iter(met.iter().take(MAX_NAMED).map(|&instance| language_with_hash(instance)));
        others.sort();
        let description = format!("the sources have no language {wanted}; they have {}", others.join(", "));
        Err(Error::new(ErrorKind::NotFound, description))
    }
}
