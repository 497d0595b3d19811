//! Which layout the entries of each source and type are read with. A vote is held when it is first needed.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use super::Assets;
use super::source::{Content, Entry};
use crate::parser::{LayoutScores, Reason};
use crate::schema::{Build, Catalog, Format, StructId};

/// The layout that was picked, and why.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LayoutChoice {
    pub layout: StructId,
    pub build: Option<Build>,
    pub reason: Reason,
}

#[derive(Default)]
struct Vote {
    /// Indexes of the entries.
    voters: Vec<u32>,
    ballot: OnceLock<LayoutScores>,
    pick: OnceLock<LayoutChoice>,
}

pub struct Layouts {
    given: Option<Build>,
    /// By source and type id, for the types that have two layouts.
    votes: BTreeMap<(u32, u32), Vote>,
}

impl Layouts {
    pub fn new(catalog: &Catalog, entries: &[Entry], given: Option<Build>) -> Self {
        let mut votes: BTreeMap<_, Vote> = BTreeMap::new();
        for (entry, index) in entries.iter().zip(0..).filter(|(entry, _)| entry.content == Content::Asset) {
            if catalog.format(entry.key.type_id).is_some_and(|format| format.layouts.len() > 1) {
                votes.entry((entry.source, entry.key.type_id)).or_default().voters.push(index);
            }
        }
        Self { given, votes }
    }
}

impl Assets {
    pub(super) fn pick(&self, source: u32, format: &Format) -> LayoutChoice {
        let pick = |(layout, reason)| LayoutChoice { layout, build: self.catalog[layout].build, reason };
        let Some(vote) = self.layouts.votes.get(&(source, format.type_id)) else {
            return pick((format.layouts[0], Reason::Only));
        };
        *vote.pick.get_or_init(|| {
            if let Some(build) = self.layouts.given {
                return pick((self.catalog.layout(format, build), Reason::Given));
            }
            let votes = self.layouts.votes.range((source, 0)..=(source, u32::MAX));
            let all = || {
                votes
                    .filter_map(|((_, id), vote)| Some(self.ballot(vote, self.catalog.format(*id)?)))
                    .collect()
            };
            pick(self.ballot(vote, format).winner(all))
        })
    }

    fn ballot<'a>(&self, vote: &'a Vote, format: &Format) -> &'a LayoutScores {
        // An entry that cannot be read has no vote; it is reported when it is asked for.
        let readable = vote.voters.iter().filter_map(|&index| self.at(index as usize).data().ok());
        vote.ballot.get_or_init(|| LayoutScores::count(&self.catalog, format, readable))
    }

    /// The source and the type of each vote, and its outcome if it has been held.
    pub(crate) fn votes(&self) -> impl Iterator<Item = (usize, &Format, Option<LayoutChoice>)> {
        self.layouts.votes.iter().filter_map(|(&(source, type_id), vote)| {
            Some((source as usize, self.catalog.format(type_id)?, vote.pick.get().copied()))
        })
    }
}
