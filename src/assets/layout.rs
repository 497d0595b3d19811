//! Which layout the entries of each source and type are read with. A vote is held when it is first needed.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use super::Assets;
use super::source::{Content, Entry};
use crate::parser::{Ballot, Reason};
use crate::schema::{Build, Format, Registry, StructId};

/// The layout that was picked, and why.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pick {
    pub layout: StructId,
    pub build: Option<Build>,
    pub reason: Reason,
}

#[derive(Default)]
struct Vote {
    /// Indexes of the entries.
    voters: Vec<u32>,
    ballot: OnceLock<Ballot>,
    pick: OnceLock<Pick>,
}

pub struct Layouts {
    given: Option<Build>,
    /// By source and type id, for the types that have two layouts.
    votes: BTreeMap<(u32, u32), Vote>,
}

impl Layouts {
    pub fn new(registry: &Registry, entries: &[Entry], given: Option<Build>) -> Self {
        let mut votes: BTreeMap<_, Vote> = BTreeMap::new();
        for (entry, index) in entries.iter().zip(0..).filter(|(entry, _)| entry.content == Content::Asset) {
            if registry.format(entry.key.type_id).is_some_and(|format| format.layouts.len() > 1) {
                votes.entry((entry.source, entry.key.type_id)).or_default().voters.push(index);
            }
        }
        Self { given, votes }
    }
}

impl Assets {
    pub(super) fn pick(&self, source: u32, format: &Format) -> Pick {
        let pick = |(layout, reason)| Pick { layout, build: self.registry[layout].build, reason };
        let Some(vote) = self.layouts.votes.get(&(source, format.type_id)) else {
            return pick((format.layouts[0], Reason::Only));
        };
        *vote.pick.get_or_init(|| {
            if let Some(build) = self.layouts.given {
                return pick((self.registry.layout(format, build), Reason::Given));
            }
            let votes = self.layouts.votes.range((source, 0)..=(source, u32::MAX));
            let all = || {
                votes
                    .filter_map(|((_, id), vote)| Some(self.ballot(vote, self.registry.format(*id)?)))
                    .collect()
            };
            pick(self.ballot(vote, format).winner(all))
        })
    }

    fn ballot<'a>(&self, vote: &'a Vote, format: &Format) -> &'a Ballot {
        // An entry that cannot be read has no vote; it is reported when it is asked for.
        let readable = vote.voters.iter().filter_map(|&index| self.at(index as usize).data().ok());
        vote.ballot.get_or_init(|| Ballot::count(&self.registry, format, readable))
    }

    /// The source and the type of each vote, and its outcome if it has been held.
    pub(crate) fn votes(&self) -> impl Iterator<Item = (usize, &Format, Option<Pick>)> {
        self.layouts.votes.iter().filter_map(|(&(source, type_id), vote)| {
            Some((source as usize, self.registry.format(type_id)?, vote.pick.get().copied()))
        })
    }
}
