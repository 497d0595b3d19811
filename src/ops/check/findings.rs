//! Groups what is wrong with single entries, so that one cause reads as one finding.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::entry_check::{EntryCheck, Verdict};
use super::search::Suggestion;
use crate::base::input::CauseId;
use crate::error::Error;
use crate::parser::Anomaly;
use crate::schema::Catalog;
use crate::value::{FieldPath, Problem};

#[derive(Serialize)]
pub struct Finding {
    /// The struct that is to blame. Entries that cannot be read have none.
    #[serde(rename = "struct")]
    pub structure: Option<String>,
    pub field: Option<String>,
    /// How many assets fail.
    pub failed: usize,
    /// How many assets do not fail, but have an anomaly or a remark.
    pub doubtful: usize,
    /// What to change so that all of these assets fit.
    pub remedy: Option<String>,
    pub example: Example,
}

/// Where the trouble shows in one asset.
#[derive(Serialize)]
pub struct Example {
    pub asset: String,
    pub path: Option<String>,
    pub offset: Option<usize>,
    /// It holds no number that was read from the asset, so that users can publish the report.
    pub problem: String,
    /// The path, the offset and the problem as one line for people, with those numbers.
    #[serde(skip)]
    pub message: String,
}

/// What is wrong, without the numbers that differ from one asset to the next.
#[derive(PartialEq, Eq, Hash)]
enum Cause {
    Unreadable(CauseId),
    Misfit(Problem),
    Anomaly(Anomaly),
}

pub fn gather(catalog: &Catalog, checks: &[EntryCheck<'_>], suggestions: Vec<Suggestion>) -> Vec<Finding> {
    let explained: HashSet<usize> =
        suggestions.iter().flat_map(|suggestion| &suggestion.check_positions).copied().collect();
    let unexplained = checks.iter().enumerate().filter(|(index, _)| !explained.contains(index));

    let mut findings = Vec::new();
    findings
        .extend(suggestions.into_iter().filter_map(|suggestion| of_suggestion(catalog, checks, suggestion)));
    findings.extend(group_by_cause(catalog, unexplained.map(|(_, check)| check)));
    findings.sort_by_key(|finding| {
        let (is_only_doubtful, lacks_remedy) = (finding.failed == 0, finding.remedy.is_none());
        (is_only_doubtful, lacks_remedy, Reverse((finding.failed, finding.doubtful)))
    });
    findings
}

/// One finding for all the entries that `suggestion` explains.
fn of_suggestion(catalog: &Catalog, checks: &[EntryCheck<'_>], suggestion: Suggestion) -> Option<Finding> {
    let explained = suggestion.check_positions.iter().map(|&index| &checks[index]);
    let (failed, doubtful): (Vec<_>, Vec<_>) =
        explained.partition(|check| matches!(check.verdict, Verdict::Failed(_)));
    // A suggestion that explains no entry is no finding.
    let example = failed.first().or(doubtful.first())?;
    let (_, first) =
        of_one_entry(catalog, example).into_iter().next().expect("a suggestion lists only troubled assets");
    Some(Finding {
        structure: Some(suggestion.structure),
        field: suggestion.field,
        failed: failed.len(),
        doubtful: doubtful.len(),
        remedy: Some(suggestion.remedy),
        example: first.example,
    })
}

/// One finding for each struct, field and cause. The first entry of each is its example.
fn group_by_cause<'a>(catalog: &Catalog, checks: impl Iterator<Item = &'a EntryCheck<'a>>) -> Vec<Finding> {
    let mut groups: Vec<Finding> = Vec::new();
    let mut positions = HashMap::<_, usize>::default();
    for (cause, finding) in checks.flat_map(|check| of_one_entry(catalog, check)) {
        let key = (finding.structure.clone(), finding.field.clone(), cause);
        if let Some(&position) = positions.get(&key) {
            let group = &mut groups[position];
            group.failed += finding.failed;
            group.doubtful += finding.doubtful;
        } else {
            positions.insert(key, groups.len());
            groups.push(finding);
        }
    }
    groups.sort_by(|a, b| {
        (&a.structure, &a.field, &a.example.problem).cmp(&(&b.structure, &b.field, &b.example.problem))
    });
    groups
}

/// The findings that one entry would give by itself.
fn of_one_entry(catalog: &Catalog, check: &EntryCheck<'_>) -> Vec<(Cause, Finding)> {
    let mut findings = Vec::new();
    match &check.verdict {
        Verdict::Empty | Verdict::NoFormat => {}
        Verdict::Failed(error) => findings.push(of_error(check.asset.short_path(), error)),
        Verdict::Exact(anomalies) => {
            for at in anomalies {
                let owner = &catalog[at.owner].name;
                let example = Example {
                    asset: check.asset.short_path(),
                    path: Some(at.path.clone()),
                    offset: Some(at.offset),
                    problem: at.anomaly.to_string(),
                    message: format!(
                        "struct {owner}, field {}, offset {:#x}: {}",
                        at.path, at.offset, at.anomaly
                    ),
                };
                let (structure, field) = (Some(owner.clone()), Some(at.field.clone()));
                let finding = Finding { structure, field, failed: 0, doubtful: 1, remedy: None, example };
                findings.push((Cause::Anomaly(at.anomaly), finding));
            }
        }
    }
    let mut causes = HashSet::default();
    for remark in check.remarks.iter().filter(|remark| causes.insert(remark.problem.without_numbers())) {
        let (cause, finding) = of_error(check.asset.short_path(), &Error::from_misfit(remark));
        // Without the field, all tables that have one kind of remark make one finding.
        findings.push((cause, Finding { field: None, failed: 0, doubtful: 1, ..finding }));
    }
    findings
}

fn of_error(asset: String, error: &Error) -> (Cause, Finding) {
    let message = error.description().to_owned();
    let example = Example { asset, path: None, offset: None, problem: message.clone(), message };
    let mut finding = Finding { structure: None, field: None, failed: 1, doubtful: 0, remedy: None, example };
    let Some(misfit) = error.misfit() else { return (Cause::Unreadable(error.cause_id()), finding) };

    finding.structure = Some(misfit.structure.clone());
    finding.field = error.field().map(FieldPath::without_indexes);
    finding.example.path = Some(misfit.path.clone());
    finding.example.offset = Some(misfit.offset);
    finding.example.problem = misfit.problem.summary();
    (Cause::Misfit(misfit.problem.without_numbers()), finding)
}
