//! Finds the row that is to blame.
//!
//! A wrong row seldom stops the parser. It puts the cursor out of step, and the parser stops later, often in
//! another struct. So this goes by experiment: it tries small changes to each struct that a troubled asset
//! passes through, and keeps one under which troubled assets become sound and no asset gets worse.
//! Where most assets of the type are sound, their values must stay as they are, too.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashSet;
use rayon::prelude::*;

use super::exam::Exam;
use super::patient::{Health, Patient, examine, values};
use super::remedy::{Remedy, remedies, rivals};
use crate::parser::{decode, walk_fields};
use crate::schema::{Catalog, Struct, StructId};
use crate::value::Value;

/// The bytes that the whole search may parse. Work is counted and not timed, so that a report is repeatable.
const BUDGET: usize = 1 << 28;

/// Troubled assets of one layout that may lead to no remedy, before that layout is given up.
const PROBES: usize = 3;

/// Troubled assets by which remedies are ranked, and as many sound ones.
const SAMPLE: usize = 16;

/// A change to the catalog, and the exams whose trouble it ends, smallest asset first.
pub struct Cure {
    pub structure: String,
    pub field: Option<String>,
    pub advice: String,
    pub exams: Vec<usize>,
}

#[derive(Clone)]
struct Search<'a> {
    exams: &'a [Exam<'a>],
    /// With the remedies so far, because two wrong rows may meet in one asset.
    catalog: Catalog,
    /// Smallest first.
    patients: Vec<Patient>,
    budget: usize,
}

pub fn cures(catalog: &Catalog, exams: &[Exam<'_>]) -> Vec<Cure> {
    let mut patients: Vec<_> =
        exams.iter().enumerate().filter_map(|(index, exam)| Patient::new(index, exam)).collect();
    let mut troubled: BTreeMap<StructId, usize> = BTreeMap::new();
    for patient in patients.iter().filter(|patient| patient.health != Health::Sound) {
        *troubled.entry(patient.layout).or_default() += 1;
    }
    if troubled.is_empty() {
        return Vec::new();
    }
    let mut layouts = Vec::from_iter(troubled);
    layouts.sort_by_key(|&(_, count)| Reverse(count));
    patients.sort_by_key(|patient| patient.cost);

    let mut search = Search { exams, catalog: catalog.clone(), patients, budget: BUDGET };
    let mut cures = Vec::new();
    for (layout, _) in layouts {
        cures.extend(rivals(catalog, layout).find_map(|rival| search.cure_as(layout, rival)));
        // Where the other build explains all the trouble, no row needs to be wrong.
        let troubled = search.troubled(layout).len();
        cures.extend(rivals(catalog, layout).find_map(|rival| search.strays(layout, rival, troubled)));
        let mut misses = 0;
        while misses < PROBES {
            let troubled = search.troubled(layout);
            let Some(&probe) = spread(&troubled, PROBES).nth(misses) else { break };
            match search.cure(probe) {
                Some(cure) => cures.push(cure),
                None => misses += 1,
            }
        }
        cures.extend(rivals(catalog, layout).find_map(|rival| search.strays(layout, rival, 1)));
    }
    cures
}

/// At most `count` of `all`, evenly spaced.
fn spread<T>(all: &[T], count: usize) -> impl Iterator<Item = &T> {
    all.iter().step_by((all.len() / count).max(1)).take(count)
}

/// What a remedy does for some patients, if it harms none.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Score {
    cured: usize,
    /// A bool is sound on any byte of padding, but is true only in its own place.
    trues: usize,
}

impl Search<'_> {
    fn those(&self, wanted: impl Fn(&Patient) -> bool) -> Vec<Patient> {
        self.patients.iter().copied().filter(wanted).collect()
    }

    fn troubled(&self, layout: StructId) -> Vec<Patient> {
        self.those(|patient| patient.layout == layout && patient.health != Health::Sound)
    }

    /// Like [`examine`] under the `changed` catalog, but a trusted patient fails if it has other values there.
    fn retest(&self, changed: &Catalog, patient: Patient, data: &[u8]) -> (Health, usize) {
        let (health, trues) = examine(changed, patient.layout, data.into());
        let under = |catalog| values(catalog, patient.layout, data.into());
        let altered = patient.trusted && health == Health::Sound && under(changed) != under(&self.catalog);
        (if altered { Health::Failed } else { health }, trues)
    }

    /// Dismisses the troubled assets of `layout` that are sound as `rival`, if there are `least` or more.
    fn strays(&mut self, layout: StructId, rival: StructId, least: usize) -> Option<Cure> {
        let Struct { name, build, .. } = &self.catalog[rival];
        let fits = |patient: &Patient| {
            self.data(*patient).is_some_and(|data| examine(&self.catalog, rival, data).0 == Health::Sound)
        };
        let exams: Vec<_> = self.troubled(layout).into_iter().filter(fits).map(|it| it.exam).collect();
        let build = build.filter(|_| exams.len() >= least.max(1))?;
        let advice =
            format!("these fit {name}, the layout of build {build}; keep each build in a source of its own");
        let dismissed: HashSet<_> = exams.iter().collect();
        self.patients.retain(|patient| !dismissed.contains(&patient.exam));
        Some(Cure { structure: self.catalog[layout].name.clone(), field: None, advice, exams })
    }

    fn data(&self, patient: Patient) -> Option<Vec<u8>> {
        self.exams[patient.exam].asset.data().ok()
    }

    /// The layout may be the wrong one: a wrong row can lose the right one the vote. This takes the assets of
    /// `layout` to be of `rival`, and keeps to that if they are all sound then, or after one remedy.
    fn cure_as(&mut self, layout: StructId, rival: StructId) -> Option<Cure> {
        self.patients.iter().find(|patient| patient.layout == layout && patient.health != Health::Sound)?;
        let mut trial = self.clone();
        for patient in trial.patients.iter_mut().filter(|patient| patient.layout == layout) {
            let (health, _) = examine(&self.catalog, rival, self.data(*patient)?);
            (patient.layout, patient.health) = (rival, health);
        }
        let unsound = |patient: &Patient| patient.layout == rival && patient.health != Health::Sound;
        let cure = match trial.patients.iter().copied().find(unsound) {
            Some(probe) => trial.cure(probe),
            None => self.catalog[rival].build.map(|build| Cure {
                structure: self.catalog[layout].name.clone(),
                field: None,
                advice: format!("pass --build {build}, to read them as {}", self.catalog[rival].name),
                exams: Vec::new(),
            }),
        };
        self.budget = trial.budget;
        let mut cure = cure.filter(|_| !trial.patients.iter().any(unsound))?;
        let healed = self.patients.iter().zip(&trial.patients).filter(|(was, is)| was.health != is.health);
        cure.exams = healed.filter(|(_, is)| is.health == Health::Sound).map(|(_, is)| is.exam).collect();
        *self = trial;
        Some(cure)
    }

    /// Finds and applies the best remedy among those that make `probe` sound.
    fn cure(&mut self, probe: Patient) -> Option<Cure> {
        let of_type = self.those(|patient| patient.layout == probe.layout).len();
        let most_fail = 2 * self.troubled(probe.layout).len() > of_type;
        for patient in &mut self.patients {
            patient.trusted = patient.health == Health::Sound && !most_fail;
        }
        let probe = Patient { trusted: false, ..probe };
        let suspects = self.suspects(probe)?;
        let mut remedies: Vec<_> = suspects.into_iter().flat_map(|id| remedies(&self.catalog, id)).collect();
        remedies.sort_by_key(|remedy| remedy.edit.rank());
        let remedies = self.helpful(remedies, &[probe]);

        let kin = |sound| self.those(|it| it.layout == probe.layout && (it.health == Health::Sound) == sound);
        let (sound, troubled) = (kin(true), kin(false));
        // The larger half would cost most and add little.
        let smaller = |all: &[Patient]| all.len().div_ceil(2).max(SAMPLE).min(all.len());
        let sample = [&sound, &troubled].map(|all| spread(&all[..smaller(all)], SAMPLE));
        let sample: Vec<_> = sample.into_iter().flatten().copied().chain([probe]).collect();
        let remedies = self.helpful(remedies, &sample);

        let (remedy, catalog, healths) = self.best(remedies)?;
        let def = &self.catalog[remedy.target];
        let (structure, (field, advice)) = (def.name.clone(), remedy.advice(def));
        let mut exams = Vec::new();
        for (patient, health) in self.patients.iter_mut().zip(healths) {
            exams.extend((health == Health::Sound && patient.health != health).then_some(patient.exam));
            patient.health = health;
        }
        self.catalog = catalog;
        Some(Cure { structure, field, advice, exams })
    }

    /// The structs that the parser meets in `probe`, or is about to when it stops.
    fn suspects(&mut self, probe: Patient) -> Option<Vec<StructId>> {
        self.budget = self.budget.checked_sub(probe.cost)?;
        let catalog = &self.catalog;
        let document = decode(catalog, probe.layout, self.data(probe)?);
        let mut suspects = vec![probe.layout];
        let mut add = |id| suspects.extend((!suspects.contains(&id)).then_some(id));
        walk_fields(catalog, probe.layout, &document, |site| {
            if site.node.value() == Value::Struct {
                site.ty.target().into_iter().for_each(&mut add);
            }
        });
        if let Some(misfit) = document.misfit() {
            let last = misfit.path.rsplit('.').next();
            let owner = catalog.structs().find(|(_, def)| def.name == misfit.structure)?.1;
            let stopped = owner.fields.iter().filter(|field| Some(&*field.name) == last);
            stopped.filter_map(|field| field.ty.target()).for_each(add);
        }
        Some(suspects)
    }

    /// Those of `remedies` that cure some of `patients` and harm none, best first. It tries as many as half
    /// of the budget pays for.
    fn helpful(&mut self, mut remedies: Vec<Remedy>, patients: &[Patient]) -> Vec<Remedy> {
        let cost: usize = patients.iter().map(|patient| patient.cost).sum();
        remedies.truncate(self.budget / 2 / cost);
        if remedies.is_empty() {
            return remedies;
        }
        self.budget -= remedies.len() * cost;
        let data: Vec<_> = patients.iter().filter_map(|&it| Some((it, self.data(it)?))).collect();
        let score = |catalog: &Catalog| {
            data.iter().try_fold(Score::default(), |score, (patient, data)| {
                let (health, trues) = self.retest(catalog, *patient, data);
                let cured = score.cured + usize::from(health == Health::Sound);
                (health >= patient.health).then_some(Score { cured, trues: score.trues + trues })
            })
        };
        let sound = patients.iter().filter(|patient| patient.health == Health::Sound).count();
        let attempt = |catalog: &mut Catalog, remedy: Remedy| {
            let score = remedy.apply(catalog).then(|| score(catalog)).flatten();
            remedy.undo(catalog, &self.catalog[remedy.target]);
            Some((remedy, score.filter(|score| score.cured > sound)?))
        };
        let attempts = remedies.into_par_iter().with_min_len(64).map_init(|| self.catalog.clone(), attempt);
        let mut scored: Vec<_> = attempts.flatten_iter().collect();
        scored
            .sort_by_key(|(remedy, score)| (Reverse(score.cured), remedy.edit.rank(), Reverse(score.trues)));
        scored.into_iter().map(|(remedy, _)| remedy).collect()
    }

    /// Tries `remedies` in turn on every patient. An asset that one of them harms or leaves troubled weeds out
    /// the others, so that few are tried. Returns the winner, its catalog, and everyone's health under it.
    fn best(&mut self, mut remedies: Vec<Remedy>) -> Option<(Remedy, Catalog, Vec<Health>)> {
        let (mut best, mut most) = (None, 0);
        while !remedies.is_empty() {
            let (remedy, mut catalog) = (remedies.remove(0), self.catalog.clone());
            let reaches = |&id: &StructId| catalog.reached(&[id]).contains(&remedy.target);
            let roots = catalog.formats().iter().flat_map(|format| &format.layouts).copied();
            let roots: HashSet<_> = roots.filter(reaches).collect();
            let affected = |patient: &Patient| roots.contains(&patient.layout);
            // This may overdraw the budget, or a large source could never afford one trial.
            let cost: usize = self.those(affected).iter().map(|patient| patient.cost).sum();
            self.budget = self.budget.saturating_sub(cost);
            assert!(remedy.apply(&mut catalog), "it fitted before");
            let health = |patient: &Patient| match affected(patient).then(|| self.data(*patient)).flatten() {
                Some(data) => self.retest(&catalog, *patient, &data).0,
                None => patient.health,
            };
            let healths: Vec<_> = self.patients.par_iter().map(health).collect();

            let outcomes = || self.patients.iter().copied().zip(healths.iter().copied());
            let harmed = outcomes().find(|(patient, health)| *health < patient.health);
            let cured =
                outcomes().filter(|&(it, health)| health == Health::Sound && it.health != health).count();
            let missed = outcomes().filter(|(patient, health)| *health != Health::Sound && affected(patient));
            let witnesses: Vec<_> = match harmed {
                // A rival must leave this one sound: to that end it counts as not yet cured.
                Some((patient, _)) => vec![Patient { health: Health::Failed, ..patient }],
                None => missed.map(|(patient, _)| patient).take(SAMPLE).collect(),
            };
            if harmed.is_none() && cured > most {
                (best, most) = (Some((remedy, catalog, healths)), cured);
            }
            remedies = if witnesses.is_empty() { Vec::new() } else { self.helpful(remedies, &witnesses) };
        }
        best
    }
}
