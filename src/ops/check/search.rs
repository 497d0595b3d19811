//! Searches for the mistake in the catalog that keeps assets from fitting.
//!
//! A wrong offset seldom stops the parser at once. It makes the parser take the wrong bytes from the blob, and the
//! parser then stops later, often in another struct. So the search goes by experiment:
//!
//! 1. It takes one asset that does not fit, the *probe*, and lists small edits of each struct that the parser
//!    passes through in it.
//! 2. It keeps the edits that make the probe fit, and then those that do well on a few more assets of its type.
//! 3. It tests these on all assets, and accepts the one that makes the most of them fit and makes none worse.
//!
//! If most assets of the type fit already, an edit must also leave their values as they are.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashSet;
use rayon::prelude::*;

use super::candidates;
use super::entry_check::EntryCheck;
use super::layout_edit::{LayoutEdit, layouts_of_other_builds};
use super::subject::{self, Fit, Subject, TestResult, hash_of_values};
use crate::parser::{decode, walk_fields};
use crate::schema::{Catalog, StructId};
use crate::value::Value;

/// The bytes that the whole search may parse. Work is counted and not timed, so that a report is repeatable.
const BUDGET: usize = 1 << 28;

/// After this many probes of one layout have led to no edit, the search gives that layout up.
const MAX_FAILED_PROBES: usize = 3;

/// How many assets that fit, and how many that do not, are used to rank the edits in step 2.
const RANKING_SUBJECTS: usize = 16;

/// Each task of rayon's needs a copy of the catalog, which pays off only over this many edits.
const EDITS_PER_TASK: usize = 64;

/// What a user should change, and the entries that would then fit.
pub struct Suggestion {
    pub structure: String,
    pub field: Option<String>,
    pub advice: String,
    /// The positions of their checks, smallest asset first.
    pub checks: Vec<usize>,
}

pub fn suggestions(catalog: &Catalog, checks: &[EntryCheck<'_>]) -> Vec<Suggestion> {
    let mut subjects: Vec<_> =
        checks.iter().enumerate().filter_map(|(position, check)| Subject::new(position, check)).collect();
    let mut unfit_counts: BTreeMap<StructId, usize> = BTreeMap::new();
    for subject in subjects.iter().filter(|subject| !subject.fits()) {
        *unfit_counts.entry(subject.layout).or_default() += 1;
    }
    if unfit_counts.is_empty() {
        return Vec::new();
    }
    // The budget may run out, so the layouts with the most trouble go first.
    let mut layouts = Vec::from_iter(unfit_counts);
    layouts.sort_by_key(|&(_, count)| Reverse(count));
    subjects.sort_by_key(|subject| subject.cost);

    let mut search = Search { checks, catalog: catalog.clone(), subjects, budget: BUDGET };
    let mut suggestions = Vec::new();
    for (layout, _) in layouts {
        let other_builds = || layouts_of_other_builds(catalog, layout);
        suggestions.extend(other_builds().find_map(|other| search.try_other_build(layout, other)));

        // If every asset that does not fit is simply of the other build, the catalog need not be wrong at all.
        let all_unfit = search.unfit(layout).len();
        suggestions
            .extend(other_builds().find_map(|other| search.set_aside_other_build(layout, other, all_unfit)));

        let mut failed_probes = 0;
        while let Some(probe) = evenly_spaced(&search.unfit(layout), MAX_FAILED_PROBES).get(failed_probes) {
            match search.find_edit(*probe) {
                Some(suggestion) => suggestions.push(suggestion),
                None => failed_probes += 1,
            }
        }
        suggestions.extend(other_builds().find_map(|other| search.set_aside_other_build(layout, other, 1)));
    }
    suggestions
}

/// At most `count` of `all`, from its whole length.
fn evenly_spaced(all: &[Subject], count: usize) -> Vec<Subject> {
    all.iter().copied().step_by((all.len() / count).max(1)).take(count).collect()
}

fn total_cost(subjects: &[Subject]) -> usize {
    subjects.iter().map(|subject| subject.cost).sum()
}

#[derive(Clone)]
struct Search<'a> {
    checks: &'a [EntryCheck<'a>],
    /// It has the edits that were accepted so far, because one asset may suffer from two mistakes.
    catalog: Catalog,
    /// They are sorted by their cost, cheapest first.
    subjects: Vec<Subject>,
    /// The bytes that may still be parsed.
    budget: usize,
}

/// How well an edit does on some subjects, none of which it makes worse.
#[derive(Clone, Copy, Default)]
struct Score {
    fitting: usize,
    /// This breaks ties. A bool fits on any zero byte of padding, where it reads as false, so the offset with more
    /// true bools is the likelier.
    true_bools: usize,
}

/// An edit that was tested on all subjects.
struct TestedEdit {
    edit: LayoutEdit,
    edited_catalog: Catalog,
    /// The fit of each subject under `edited_catalog`.
    fits: Vec<Fit>,
}

/// The steps that look at the other build's layout.
impl Search<'_> {
    /// A mistake in the right layout can make the wrong build's layout win the vote. So this reads the assets of
    /// `layout` as `other`, and keeps to that if they then all fit, at once or after one edit.
    fn try_other_build(&mut self, layout: StructId, other: StructId) -> Option<Suggestion> {
        if self.unfit(layout).is_empty() {
            return None;
        }
        let mut trial = self.clone();
        for subject in trial.subjects.iter_mut().filter(|subject| subject.layout == layout) {
            subject.fit = subject::test(&self.catalog, other, &self.data(subject)?).fit;
            subject.layout = other;
        }
        let suggestion = match trial.unfit(other).first() {
            Some(&probe) => trial.find_edit(probe),
            None => self.catalog[other].build.map(|build| Suggestion {
                structure: self.catalog[layout].name.clone(),
                field: None,
                advice: format!("pass --build {build}, to read them as {}", self.catalog[other].name),
                checks: Vec::new(),
            }),
        };
        // The work is spent even if the trial is thrown away.
        self.budget = trial.budget;
        let mut suggestion = suggestion?;
        if !trial.unfit(other).is_empty() {
            return None;
        }
        suggestion.checks = self.newly_fitting(trial.subjects.iter().map(|subject| subject.fit));
        *self = trial;
        Some(suggestion)
    }

    /// Takes the assets that do not fit `layout`, but fit `other`, out of the search. It does so only if there are
    /// `at_least` that many.
    fn set_aside_other_build(
        &mut self,
        layout: StructId,
        other: StructId,
        at_least: usize,
    ) -> Option<Suggestion> {
        let build = self.catalog[other].build?;
        let mut checks = Vec::new();
        for subject in self.unfit(layout) {
            if let Some(data) = self.data(&subject)
                && subject::test(&self.catalog, other, &data).fit == Fit::Good
            {
                checks.push(subject.check);
            }
        }
        if checks.is_empty() || checks.len() < at_least {
            return None;
        }
        let set_aside: HashSet<_> = checks.iter().collect();
        self.subjects.retain(|subject| !set_aside.contains(&subject.check));
        let name = &self.catalog[other].name;
        let advice =
            format!("these fit {name}, the layout of build {build}; keep each build in a source of its own");
        Some(Suggestion { structure: self.catalog[layout].name.clone(), field: None, advice, checks })
    }
}

/// The three steps that find one edit.
impl Search<'_> {
    /// Finds the best of the edits that make `probe` fit, and accepts it.
    fn find_edit(&mut self, probe: Subject) -> Option<Suggestion> {
        // If most assets of the type fail, those that fit may do so by chance, and their values prove nothing.
        let of_type = self.subjects_where(|subject| subject.layout == probe.layout).len();
        let most_fail = 2 * self.unfit(probe.layout).len() > of_type;
        for subject in &mut self.subjects {
            subject.is_trusted = subject.fits() && !most_fail;
        }
        let probe = Subject { is_trusted: false, ..probe };

        let structs = self.structs_met_in(probe)?;
        let mut edits: Vec<_> =
            structs.into_iter().flat_map(|id| candidates::edits_of(&self.catalog, id)).collect();
        edits.sort_by_key(|edit| edit.rarity());
        let edits = self.rank_helpful(edits, &[probe]);
        let edits = self.rank_helpful(edits, &self.subjects_for_ranking(probe));
        let best = self.best_on_all_subjects(edits)?;
        Some(self.accept(best))
    }

    /// The structs that the parser meets in `probe`, or is about to meet when it stops.
    fn structs_met_in(&mut self, probe: Subject) -> Option<Vec<StructId>> {
        self.budget = self.budget.checked_sub(probe.cost)?;
        let catalog = &self.catalog;
        let document = decode(catalog, probe.layout, self.data(&probe)?);
        let mut structs = vec![probe.layout];
        let mut add = |id: Option<StructId>| {
            if let Some(id) = id
                && !structs.contains(&id)
            {
                structs.push(id);
            }
        };
        walk_fields(catalog, probe.layout, &document, |visit| {
            if visit.node.value() == Value::Struct {
                add(visit.ty.target());
            }
        });
        if let Some(misfit) = document.misfit() {
            let (_, owner) = catalog.structs().find(|(_, def)| def.name == misfit.structure)?;
            let field_name = misfit.path.rsplit('.').next()?;
            if let Some(field) = owner.fields.iter().find(|field| field.name == field_name) {
                add(field.ty.target());
            }
        }
        Some(structs)
    }

    /// A few assets of the type of `probe` that fit, a few that do not, and `probe` itself.
    fn subjects_for_ranking(&self, probe: Subject) -> Vec<Subject> {
        let mut chosen = Vec::new();
        for should_fit in [true, false] {
            let mut all =
                self.subjects_where(|subject| subject.layout == probe.layout && subject.fits() == should_fit);
            // The larger half would cost most of the work, and add little.
            all.truncate(all.len().div_ceil(2).max(RANKING_SUBJECTS));
            chosen.extend(evenly_spaced(&all, RANKING_SUBJECTS));
        }
        chosen.push(probe);
        chosen
    }

    /// Those of `edits` that make more of `subjects` fit and make none worse, best first. It tests only as many as
    /// half of the budget pays for, so that the later steps can run too.
    fn rank_helpful(&mut self, mut edits: Vec<LayoutEdit>, subjects: &[Subject]) -> Vec<LayoutEdit> {
        let cost = total_cost(subjects);
        edits.truncate(self.budget / 2 / cost);
        if edits.is_empty() {
            return edits;
        }
        self.budget -= edits.len() * cost;

        let readable: Vec<_> =
            subjects.iter().filter_map(|subject| Some((*subject, self.data(subject)?))).collect();
        let fitting_now = subjects.iter().filter(|subject| subject.fits()).count();
        let score_edit = |catalog: &mut Catalog, edit: LayoutEdit| {
            let score = if edit.apply(catalog) { self.score(catalog, &readable) } else { None };
            edit.undo(catalog, &self.catalog[edit.id]);
            Some((edit, score.filter(|score| score.fitting > fitting_now)?))
        };
        let scores =
            edits.into_par_iter().with_min_len(EDITS_PER_TASK).map_init(|| self.catalog.clone(), score_edit);
        let mut helpful: Vec<_> = scores.flatten_iter().collect();
        helpful
            .sort_by_key(|(edit, score)| (Reverse(score.fitting), edit.rarity(), Reverse(score.true_bools)));
        helpful.into_iter().map(|(edit, _)| edit).collect()
    }

    /// It is `None` if `edited` makes any of `subjects` worse.
    fn score(&self, edited: &Catalog, subjects: &[(Subject, Vec<u8>)]) -> Option<Score> {
        let mut score = Score::default();
        for (subject, data) in subjects {
            let result = self.test(edited, subject, data);
            if result.fit < subject.fit {
                return None;
            }
            score.fitting += usize::from(result.fit == Fit::Good);
            score.true_bools += result.true_bools;
        }
        Some(score)
    }

    /// Tests `edits` in turn on every subject, and returns the one that makes the most fit and none worse.
    ///
    /// Each such test is costly. So the subjects on which one edit fails are used to weed out the remaining edits.
    fn best_on_all_subjects(&mut self, mut edits: Vec<LayoutEdit>) -> Option<TestedEdit> {
        let (mut best, mut best_gain) = (None, 0);
        while !edits.is_empty() {
            let edit = edits.remove(0);
            let affected_layouts = self.layouts_that_reach(edit.id);
            let tested = self.test_on_all_subjects(edit, &affected_layouts);
            let outcomes = || self.subjects.iter().copied().zip(tested.fits.iter().copied());

            let mut counterexamples = Vec::new();
            if let Some((made_worse, _)) = outcomes().find(|(subject, fit)| *fit < subject.fit) {
                // A better edit must leave this subject fitting. `rank_helpful` keeps only the edits that make a
                // subject fit which did not, so this one is passed off as failed.
                counterexamples.push(Subject { fit: Fit::Failed, ..made_worse });
            } else {
                let still_unfit = outcomes()
                    .filter(|(subject, fit)| *fit != Fit::Good && affected_layouts.contains(&subject.layout));
                counterexamples.extend(still_unfit.map(|(subject, _)| subject).take(RANKING_SUBJECTS));
                let gain = self.newly_fitting(tested.fits.iter().copied()).len();
                if gain > best_gain {
                    (best, best_gain) = (Some(tested), gain);
                }
            }
            if counterexamples.is_empty() {
                break;
            }
            edits = self.rank_helpful(edits, &counterexamples);
        }
        best
    }

    fn test_on_all_subjects(&mut self, edit: LayoutEdit, affected_layouts: &HashSet<StructId>) -> TestedEdit {
        // This may overdraw the budget. Otherwise a large source could never afford a single test.
        let cost = total_cost(&self.subjects_where(|subject| affected_layouts.contains(&subject.layout)));
        self.budget = self.budget.saturating_sub(cost);

        let mut edited_catalog = self.catalog.clone();
        assert!(edit.apply(&mut edited_catalog), "the edit applied when it was ranked");
        let fit_after_edit = |subject: &Subject| {
            if affected_layouts.contains(&subject.layout)
                && let Some(data) = self.data(subject)
            {
                return self.test(&edited_catalog, subject, &data).fit;
            }
            subject.fit
        };
        let fits = self.subjects.par_iter().map(fit_after_edit).collect();
        TestedEdit { edit, edited_catalog, fits }
    }

    /// Makes the edit part of the search's catalog.
    fn accept(&mut self, TestedEdit { edit, edited_catalog, fits }: TestedEdit) -> Suggestion {
        let def = &self.catalog[edit.id];
        let suggestion = Suggestion {
            structure: def.name.clone(),
            field: edit.field_name(def),
            advice: edit.advice(def),
            checks: self.newly_fitting(fits.iter().copied()),
        };
        for (subject, fit) in self.subjects.iter_mut().zip(fits) {
            subject.fit = fit;
        }
        self.catalog = edited_catalog;
        suggestion
    }
}

/// What all steps share.
impl Search<'_> {
    fn subjects_where(&self, is_wanted: impl Fn(&Subject) -> bool) -> Vec<Subject> {
        self.subjects.iter().copied().filter(is_wanted).collect()
    }

    /// The subjects of `layout` that fail or have an anomaly.
    fn unfit(&self, layout: StructId) -> Vec<Subject> {
        self.subjects_where(|subject| subject.layout == layout && !subject.fits())
    }

    /// The checks of the subjects that do not fit now, but do by `new_fits`, which has one for each subject.
    fn newly_fitting(&self, new_fits: impl Iterator<Item = Fit>) -> Vec<usize> {
        let outcomes = self.subjects.iter().zip(new_fits);
        outcomes
            .filter(|(subject, fit)| !subject.fits() && *fit == Fit::Good)
            .map(|(subject, _)| subject.check)
            .collect()
    }

    /// The root structs of the assets that may hold the struct `id`.
    fn layouts_that_reach(&self, id: StructId) -> HashSet<StructId> {
        let layouts = self.catalog.formats().iter().flat_map(|format| &format.layouts).copied();
        layouts.filter(|&layout| self.catalog.reached(&[layout]).contains(&id)).collect()
    }

    fn data(&self, subject: &Subject) -> Option<Vec<u8>> {
        self.checks[subject.check].asset.data().ok()
    }

    /// Tests `subject` under the catalog `edited`. A trusted subject fails if it has other values there.
    fn test(&self, edited: &Catalog, subject: &Subject, data: &[u8]) -> TestResult {
        let mut result = subject::test(edited, subject.layout, data);
        if subject.is_trusted
            && result.fit == Fit::Good
            && hash_of_values(edited, subject.layout, data)
                != hash_of_values(&self.catalog, subject.layout, data)
        {
            result.fit = Fit::Failed;
        }
        result
    }
}
