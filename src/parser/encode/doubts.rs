//! Collects the lists whose hidden bytes may not have stayed with their elements.

use foldhash::{HashMap, HashSet};

use super::pairing::Cause;
use crate::schema::Ty;
use crate::value::{Kind, Node, align};

/// An element of the base whose hidden bytes may be lost, or with another element.
#[derive(Debug, PartialEq, Eq)]
pub struct Doubt {
    /// The path of its list.
    pub list: String,
    /// Its position in the base's list.
    pub index: usize,
    pub cause: Cause,
}

/// An element with hidden bytes that its list no longer has unchanged.
struct Departure<'a> {
    doubt: Doubt,
    /// Its type, if it was removed and not edited.
    removed_type: Option<&'a Ty>,
    /// Its digest, and if it was removed, those of the elements of its nested lists.
    digests: Vec<u64>,
}

#[derive(Default)]
pub struct Doubts<'a> {
    found: Vec<Doubt>,
    departures: Vec<Departure<'a>>,
    /// The lists that gained an element, by its digest. It may be new or edited.
    arrivals: HashMap<u64, HashSet<String>>,
    /// The lists that have a new element, by its type.
    insertions: Vec<(&'a Ty, HashSet<String>)>,
}

impl<'a> Doubts<'a> {
    pub fn add(&mut self, doubt: Doubt) {
        self.found.push(doubt);
    }

    /// Records that the base's `element`, which has hidden bytes, was edited or removed.
    pub fn add_departure(
        &mut self,
        list: &str,
        index: usize,
        element: Node<'_>,
        removed_type: Option<&'a Ty>,
    ) {
        let mut digests = vec![align::digest(element)];
        if removed_type.is_some() {
            add_nested_digests(element, &mut digests);
        }
        let doubt = Doubt { list: list.into(), index, cause: Cause::OtherList };
        self.departures.push(Departure { doubt, removed_type, digests });
    }

    /// Records an `element` that was edited, or with an `inserted_type`, one that is new.
    pub fn add_arrival(&mut self, list: &str, element: Node<'_>, inserted_type: Option<&'a Ty>) {
        self.arrivals.entry(align::digest(element)).or_default().insert(list.into());
        let Some(ty) = inserted_type else { return };
        match self.insertions.iter_mut().find(|(other, _)| *other == ty) {
            Some((_, lists)) => _ = lists.insert(list.into()),
            None => self.insertions.push((ty, HashSet::from_iter([list.into()]))),
        }
    }

    /// The first doubt of each cause for each list.
    pub fn finish(mut self) -> Vec<Doubt> {
        for Departure { doubt, removed_type, digests } in self.departures {
            let by_values = digests.iter().filter_map(|digest| self.arrivals.get(digest));
            let by_type = self.insertions.iter().filter(|(ty, _)| Some(*ty) == removed_type);
            let mut lists = by_values.chain(by_type.map(|(_, lists)| lists)).flatten();
            if lists.any(|list| *list != doubt.list) {
                self.found.push(doubt);
            }
        }
        let mut seen = HashSet::default();
        self.found.retain(|doubt| seen.insert((doubt.list.clone(), doubt.cause)));
        self.found
    }
}

fn add_nested_digests(node: Node<'_>, digests: &mut Vec<u64>) {
    for child in node.children() {
        if node.kind() == Kind::List {
            digests.push(align::digest(child));
        }
        add_nested_digests(child, digests);
    }
}
