//! Finds the field that each member of an object or element stands for, in whatever order they come.

use super::Syntax;
use super::syntax_tree::{Item, clip};
use super::typed::{ENTRY, Typer};
use crate::base::text;
use crate::schema::Catalog;
use crate::value::{Label, LabelId, Step};

/// What a field may be called in a file.
#[derive(Clone, Copy)]
pub struct Names<'a> {
    pub name: &'a str,
    pub tag: &'a str,
    pub aliases: &'a [String],
    /// Its entries stand among the members, without an element around them.
    pub flattened: bool,
}

impl<'a> Names<'a> {
    pub fn plain(name: &'a str) -> Self {
        Self { name, tag: name, aliases: &[], flattened: false }
    }

    #[inline]
    pub fn of(catalog: &'a Catalog, label: LabelId) -> Self {
        let label = &catalog.labels[label];
        Self { tag: label.tag.as_str(), ..Self::plain(label.name.as_str()) }
    }

    #[inline]
    pub fn spelled(self, syntax: Syntax) -> &'a str {
        match syntax {
            Syntax::Json => self.name,
            Syntax::Xml if self.flattened => ENTRY,
            Syntax::Xml => self.tag,
        }
    }

    fn includes(self, written: &str, syntax: Syntax) -> bool {
        let is_alias = |alias: &String| match syntax {
            Syntax::Json => alias == written,
            Syntax::Xml => Label::new(alias).tag.as_str() == written,
        };
        self.spelled(syntax) == written || self.name == written || self.aliases.iter().any(is_alias)
    }
}

/// What a file says about one field.
#[derive(Clone, Copy)]
pub enum Slot<'a> {
    Omitted,
    Given(Item<'a>),
    /// An unknown member was reported as meaning this field, so its absence is no second mistake.
    Misspelled,
}

impl<'a> Typer<'a> {
    /// Calls `visit` for each of `count` fields in turn, with the member of `parent` that gives it.
    #[inline]
    pub fn members(
        &mut self,
        parent: Item<'a>,
        count: usize,
        names: impl Fn(usize) -> Names<'a>,
        mut visit: impl FnMut(&mut Self, usize, Option<Item<'a>>),
    ) {
        let (syntax, first) = (self.syntax, self.slots.len());
        self.slots.resize(first + count, Slot::Omitted);
        let mut unknown = Vec::new();
        // Members mostly come in the order of their fields, so the search starts behind the last one.
        let mut next = 0;
        for member in parent.children() {
            let written = member.name();
            let Some(index) =
                (next..count).chain(0..next).find(|&index| names(index).includes(written, syntax))
            else {
                unknown.push(member);
                continue;
            };
            next = index + 1;
            match self.slots[first + index] {
                Slot::Given(earlier) if names(index).flattened && [earlier.name(), written] == [ENTRY; 2] => {
                }
                Slot::Given(_) => {
                    self.below(names(index).name, |this| this.mistake(member, "this field is repeated"))
                }
                _ => self.slots[first + index] = Slot::Given(member),
            }
        }
        if !unknown.is_empty() {
            let known: Vec<_> = (0..count).map(|index| names(index).spelled(syntax)).collect();
            unknown.into_iter().for_each(|member| self.unknown(member, &known, first));
        }
        for index in 0..count {
            let member = match self.slots[first + index] {
                Slot::Given(member) => Some(member),
                Slot::Omitted => None,
                Slot::Misspelled => continue,
            };
            self.below(names(index).name, |this| visit(this, index, member));
        }
        self.slots.truncate(first);
    }

    #[inline]
    fn below(&mut self, field: &'a str, act: impl FnOnce(&mut Self)) {
        self.path.push(Step::Field(field));
        act(self);
        self.path.pop();
    }

    /// Reports a member that is none of the fields `known`, whose slots start at `first`.
    #[cold]
    fn unknown(&mut self, member: Item<'a>, known: &[&str], first: usize) {
        if self.stopped || (member.name() == "$schema" && self.path.depth() == 0) {
            return;
        }
        let written = clip(member.name());
        let omitted = || (0..known.len()).filter(|index| matches!(self.slots[first + index], Slot::Omitted));
        let mut hint = text::did_you_mean(&written, omitted().map(|index| known[index]));
        let meant: Vec<_> =
            omitted().filter(|&index| hint.split([' ', ',', '?']).any(|word| word == known[index])).collect();
        meant.into_iter().for_each(|index| self.slots[first + index] = Slot::Misspelled);
        if hint.is_empty() {
            hint = text::did_you_mean(&written, known);
        }
        self.mistake(member, format_args!("unknown field {written:?}{hint}"));
    }
}
