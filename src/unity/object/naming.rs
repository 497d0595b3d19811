//! Finds the name of an object, and reads no more of it than that takes.

use std::borrow::Cow;

use super::ObjectFormat;
use super::layout::Layout;
use super::type_tree::TypeTree;
use crate::base::input::{Input, ReadError};
use crate::base::memory::MayLackMemory;
use crate::value::{Document, Problem};

const NAME_FIELD: &str = "m_Name";

/// Since Unity 5.5 a shader leaves its own name empty. It has one in this struct, behind all of its passes.
const PARSED_SHADER_FIELD: &str = "m_ParsedForm";

/// How much of an object is read in search of its name. Nearly always the first step is enough.
const NAME_SEARCH_LENGTHS: &[u64] = &[256, 4 << 10, 64 << 10];
const SHADER_SEARCH_LENGTHS: &[u64] = &[64 << 10, 1 << 20, 64 << 20];

/// A place where the objects of a type may have their name.
pub struct NamePlace {
    /// The fields that lead to it, from the root.
    path: &'static [&'static str],
    search_lengths: &'static [u64],
    /// The root's fields up to the first of `path`. Listing objects does not compile their whole type tree.
    layout: Layout,
}

impl NamePlace {
    /// Those that `tree` has, in the order in which they count.
    pub fn all_in(tree: &TypeTree) -> Box<[Self]> {
        let places: [(&[&str], _); 2] = [
            (&[NAME_FIELD], NAME_SEARCH_LENGTHS),
            (&[PARSED_SHADER_FIELD, NAME_FIELD], SHADER_SEARCH_LENGTHS),
        ];
        let place = |(path, search_lengths): (&'static [&str], _)| {
            let layout = Layout::compile(tree, tree.end_of_field(path[0])?);
            Some(Self { path, search_lengths, layout })
        };
        places.into_iter().filter_map(place).collect()
    }

    fn name_in(&self, document: &Document) -> Option<String> {
        self.path.iter().try_fold(document.root(), |node, field| node.get(field))?.text().map(Cow::into_owned)
    }
}

impl ObjectFormat<'_> {
    /// The name of the object of `size` bytes at `offset` of `file`, unless it has none, or an empty or
    /// damaged one. Damage is reported when the object is read. A lack of memory is an error here, because it
    /// may be over by then.
    pub fn name(self, file: &dyn Input, offset: u64, size: u64) -> Result<Option<String>, ReadError> {
        for place in self.tree.name_places() {
            for &len in place.search_lengths {
                let start = match file.read(offset, len.min(size)) {
                    Ok(start) => start,
                    Err(error) if error.is_out_of_memory() => return Err(error),
                    Err(_) => return Ok(None),
                };
                let document = self.parse_start(&place.layout, start.into_owned());
                // Reading more helps only if the bytes ran out before the name.
                let ran_out = document
                    .misfit()
                    .is_some_and(|misfit| matches!(misfit.problem, Problem::EndsEarly { .. }));
                match place.name_in(&document) {
                    Some(name) if !name.is_empty() => return Ok(Some(name)),
                    None if ran_out && len < size => {}
                    _ => break,
                }
            }
        }
        Ok(None)
    }
}
