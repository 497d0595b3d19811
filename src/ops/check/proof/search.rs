//! Tries single changes of the catalog until a layout has the `typeCrc` that a package records.

use foldhash::HashSet;
use serde::Serialize;

use super::candidates::{self, ChangeKind};
use super::change::Change;
use crate::schema::{Catalog, Field, LazyCatalog, Named, StructId, TypeCrcs};

/// How many fields and enum members the search for one layout may hash. `Noun` needs a tenth of it, and no
/// built-in layout needs more. Work is counted and not timed, so that a report is repeatable.
const BUDGET: usize = 1 << 25;

/// A change that gives a layout the package's value.
#[derive(Serialize)]
pub struct Mend {
    /// What to change, as a sentence for people.
    pub change: String,
    /// A catalog file with the changed tables.
    pub toml: String,
}

#[derive(Default)]
pub struct Outcome {
    pub tried: usize,
    pub mend: Option<Mend>,
    /// The layout that the mend is for.
    pub layout: Option<StructId>,
}

/// The structs and enums that the value of some type has proved. No change of them can be right.
pub struct ProvedTables(HashSet<Named>);

impl ProvedTables {
    pub fn new(catalog: &Catalog, proved_layouts: &[StructId]) -> Self {
        Self(tables_in_hash(catalog, &catalog.reachable_structs(proved_layouts)).into_iter().collect())
    }
}

/// `structs`, and the enums whose members enter their hash, each once.
fn tables_in_hash(catalog: &Catalog, structs: &[StructId]) -> Vec<Named> {
    let mut enums: Vec<_> =
        structs.iter().flat_map(|&id| &catalog[id].fields).filter_map(Field::hashed_enum).collect();
    enums.sort();
    enums.dedup();
    structs.iter().copied().map(Named::Struct).chain(enums.into_iter().map(Named::Enum)).collect()
}

/// Looks for a change that gives one of `layouts` the `typeCrc` `wanted`.
pub fn find_mend(
    catalog: &Catalog,
    layouts: impl Iterator<Item = StructId>,
    wanted: u32,
    proved: &ProvedTables,
) -> Outcome {
    let mut tried = 0;
    for layout in layouts {
        let Some(crcs) = TypeCrcs::new(catalog, layout) else { continue };
        let mut search =
            Search { original: catalog, changed: catalog.clone(), crcs, wanted, budget: BUDGET, tried };
        let mend = search.run(proved).or_else(|| search.try_built_in_tables(layout));
        tried = search.tried;
        if mend.is_some() {
            return Outcome { tried, mend, layout: Some(layout) };
        }
    }
    Outcome { tried, ..Outcome::default() }
}

struct Search<'a> {
    original: &'a Catalog,
    /// It differs from the original only while a change is being tried.
    changed: Catalog,
    crcs: TypeCrcs,
    wanted: u32,
    budget: usize,
    tried: usize,
}

impl Search<'_> {
    /// Tries each kind of change on all tables before the next kind, because the fewer tries a match takes,
    /// the surer it is.
    fn run(&mut self, proved: &ProvedTables) -> Option<Mend> {
        let mut suspects = tables_in_hash(self.original, self.crcs.structs());
        suspects.retain(|table| !proved.0.contains(table));
        for kind in ChangeKind::LIKELIEST_FIRST {
            for &table in &suspects {
                if let Some(mend) = self.try_changes(table, kind) {
                    return Some(mend);
                }
                if self.budget == 0 {
                    return None;
                }
            }
        }
        None
    }

    fn try_changes(&mut self, table: Named, kind: ChangeKind) -> Option<Mend> {
        let original = self.original;
        let affected = self.crcs.affected(original, |id| match table {
            Named::Struct(changed) => id == changed,
            Named::Enum(changed) => {
                original[id].fields.iter().any(|field| field.hashed_enum() == Some(changed))
            }
        });
        let cost: usize = affected.iter().map(|&id| rows_in_hash(original, id)).sum();
        // Finding the affected structs has looked at every struct.
        self.budget = self.budget.saturating_sub(self.crcs.structs().len());

        let mut changes = candidates::changes_of(original, table, kind);
        while self.budget > 0
            && let Some(change) = changes.next()
        {
            self.budget = self.budget.saturating_sub(cost);
            self.tried += 1;
            change.apply(&mut self.changed);
            self.crcs.compute_again(&self.changed, &affected);
            // A table that would not load is no mend, although it may be the game's.
            if self.crcs.of_root() == self.wanted && self.changed.is_valid() {
                return Some(self.mend(&change, table));
            }
            change.undo(&mut self.changed, original);
        }
        self.crcs.compute_again(original, &affected);
        None
    }

    fn mend(&mut self, change: &Change, table: Named) -> Mend {
        // The match shows that the names are the client's after all.
        match table {
            Named::Struct(id) => self.changed[id].has_placeholder_names = false,
            Named::Enum(id) => {
                let def = &mut self.changed[id];
                def.has_placeholder_names = false;
                // With these, `pack` still understands the files that were rendered before the mend.
                def.earlier_values.get_or_insert_with(|| self.original[id].values.clone());
            }
        }
        let change = format!("in {}, {}", self.original.name_of(table), change.describe(self.original));
        Mend { change, toml: self.changed.toml([table]) }
    }

    /// A user's tables may differ from the built-in ones in any way, and it may be those that are right.
    fn try_built_in_tables(&mut self, layout: StructId) -> Option<Mend> {
        let (users, built_in) = (self.original, LazyCatalog::BuiltIn.get());
        let Ok(Named::Struct(root)) = built_in.named(&users[layout].name) else { return None };
        let crcs = TypeCrcs::new(built_in, root)?;
        if crcs.of_root() == self.crcs.of_root() {
            return None;
        }
        self.tried += 1;
        if crcs.of_root() != self.wanted {
            return None;
        }
        let mut replaced = tables_in_hash(built_in, crcs.structs());
        replaced.retain(|&table| {
            let users_table = users.named(built_in.name_of(table)).map(|own| users.toml([own]));
            users_table != Ok(built_in.toml([table]))
        });
        let names: Vec<_> = replaced.iter().map(|&table| built_in.name_of(table)).collect();
        Some(Mend {
            change: format!("go back to the built-in {}", names.join(", ")),
            toml: built_in.toml(replaced),
        })
    }
}

/// The work of hashing a struct: one for itself, for each field and for each member of their enums.
fn rows_in_hash(catalog: &Catalog, id: StructId) -> usize {
    let members = |field: &Field| field.hashed_enum().map_or(0, |id| catalog[id].values.len());
    1 + catalog[id].fields.iter().map(|field| 1 + members(field)).sum::<usize>()
}
