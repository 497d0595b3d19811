//! Reads managed references, which scripts declare with `[SerializeReference]`.
//!
//! Such a field holds only an id. The values lie in the *registry*, which is the last field of the object.
//! Each of its entries names a class, a namespace and an assembly, and goes on with a value that the file's
//! referenced type of those names describes. The facts are those of UnityPy and of Unity's UnityDataTools.

use std::mem;
use std::sync::Arc;

use foldhash::HashMap;

use super::decode::{ALIGNMENT, COUNT_SIZE, Outcome, Parser, Scope};
use super::layout::Refusal;
use super::type_tree::ROOT;
use crate::unity::serialized::referenced_type_key;
use crate::value::{Kind, Label, LabelId, Misfit, Problem, Step};

/// The class, the namespace and the assembly.
type TypeNames<'a> = [&'a [u8]; 3];

/// The last entry of a registry of the first version has these names, and no value.
const TERMINUS: TypeNames<'_> = [b"Terminus", b"UnityEngine.DMAT", b"FAKE_ASM"];

/// What the second version calls its list of entries. The first is shown alike.
const ENTRIES_FIELD: &str = "RefIds";

#[derive(Default)]
pub struct ManagedState<'a> {
    is_in_registry: bool,
    /// Those of the entry that is being read.
    type_names: Option<TypeNames<'a>>,
    /// The referenced types whose labels the document has.
    scopes: HashMap<TypeNames<'a>, Scope<'a>>,
}

impl<'a> Parser<'a> {
    /// The tree of a referenced type may end in a registry too, but only the object's own is stored.
    pub(super) fn registry(&mut self, node: usize, label: LabelId, depth: usize) -> Outcome {
        if mem::replace(&mut self.managed.is_in_registry, true) {
            return self.leave_out();
        }
        let outcome = self.structure(node, label, depth);
        self.managed.is_in_registry = false;
        outcome
    }

    pub(super) fn entries_up_to_terminus(&mut self, node: usize, depth: usize) -> Outcome {
        let label = self.add_label(Label::new(ENTRIES_FIELD))?;
        self.nest(label, Kind::List, self.offset, depth, |this| {
            for index in 0.. {
                this.managed.type_names = None;
                this.structure(node, label, depth + 1).map_err(|misfit| misfit.below(Step::Index(index)))?;
                if this.managed.type_names.is_none_or(|names| names == TERMINUS) {
                    break;
                }
            }
            Ok(())
        })
    }

    pub(super) fn referenced_type_names(&mut self, node: usize, label: LabelId, depth: usize) -> Outcome {
        let start = self.offset;
        self.structure(node, label, depth)?;
        self.managed.type_names = self.three_strings_at(start);
        Ok(())
    }

    fn three_strings_at(&self, mut offset: usize) -> Option<TypeNames<'a>> {
        let data = self.data;
        let mut next_string = || {
            let rest = data.get(offset + COUNT_SIZE..)?;
            let string = rest.get(..usize::try_from(self.i32_at(offset)).ok()?)?;
            offset = (offset + COUNT_SIZE + string.len()).next_multiple_of(ALIGNMENT);
            Some(string)
        };
        Some([next_string()?, next_string()?, next_string()?])
    }

    pub(super) fn referenced_value(&mut self, label: LabelId, depth: usize) -> Outcome {
        // An entry without a class is a null reference.
        if self.managed.type_names.is_some_and(|names| names == TERMINUS || names[0].is_empty()) {
            return self.leave_out();
        }
        let (names, inner) = (self.managed.type_names, self.scope_of_referenced_type()?);
        let outer = mem::replace(&mut self.scope, inner);
        let outcome = self.value(ROOT, label, depth);
        (self.scope, self.managed.type_names) = (outer, names);
        outcome
    }

    fn scope_of_referenced_type(&mut self) -> Outcome<Scope<'a>> {
        let offset = self.offset;
        let unlisted =
            || Misfit::new(offset, Problem::Unreadable("the file has no type tree for this reference"));
        let names = self.managed.type_names.ok_or_else(unlisted)?;
        if let Some(&scope) = self.managed.scopes.get(&names) {
            return Ok(scope);
        }
        let tree = self.file.referenced_types.get(&referenced_type_key(names)).ok_or_else(unlisted)?;
        let layout = tree.layout();
        let shift = Arc::make_mut(&mut self.labels).append(&layout.labels);
        let shift = shift.ok_or_else(|| Misfit::new(offset, Refusal::TooManyNames.into()))?;
        Ok(*self.managed.scopes.entry(names).or_insert(Scope { tree, layout, shift }))
    }

    /// A node that takes no bytes and has no value still counts as one, or a list of such would never end.
    fn leave_out(&mut self) -> Outcome {
        self.max_values -= 1;
        self.check_value_count(self.offset)
    }
}
