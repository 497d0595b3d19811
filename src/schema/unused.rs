//! Finds a user's definitions that can have no effect, which most likely have a misspelt name.

use foldhash::HashSet;

use super::{Catalog, Ty};
use crate::base::text;

/// A warning for each definition in `added` that is no root and that no root or built-in struct reaches.
/// `added` names the user's definitions that replace no built-in one.
pub fn warnings(catalog: &Catalog, added: &HashSet<String>) -> Vec<String> {
    if added.is_empty() {
        return Vec::new();
    }
    let starts = catalog.structs().filter(|(_, def)| def.extension.is_some() || !added.contains(&def.name));
    let mut used = HashSet::default();
    for id in catalog.reachable_structs(&Vec::from_iter(starts.map(|(id, _)| id))) {
        used.insert(&catalog[id].name);
        for field in &catalog[id].fields {
            if let Ty::Enum(id) = *field.ty.element() {
                used.insert(&catalog[id].name);
            }
        }
    }
    let structs = catalog.structs().map(|(_, def)| (&def.name, &def.location));
    let all: Vec<_> = structs.chain(catalog.enums().map(|(_, def)| (&def.name, &def.location))).collect();
    let mut warnings = Vec::new();
    for &(name, location) in &all {
        if !added.contains(name) || used.contains(name) {
            continue;
        }
        let built_in = all.iter().map(|(name, _)| *name).filter(|name| !added.contains(*name));
        let hint = text::did_you_mean(name, built_in);
        warnings.push(format!(
            "{location}: {name} has no effect: it is no root, replaces nothing, and no format uses it{hint}"
        ));
    }
    warnings
}
