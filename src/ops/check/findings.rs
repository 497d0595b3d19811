//! Groups what is wrong with single entries, so that one cause reads as one finding.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashSet;
use serde::Serialize;

use super::exam::{Exam, State};
use super::search::Cure;
use crate::schema::Catalog;
use crate::value::FieldPath;

#[derive(Serialize)]
pub struct Finding {
    /// The struct that is to blame. Entries that cannot be read have none.
    #[serde(rename = "struct")]
    pub structure: Option<String>,
    pub field: Option<String>,
    /// Assets that fail.
    pub failed: usize,
    /// Assets that end exactly, but show signs of a wrong offset.
    pub doubtful: usize,
    /// A change to the struct under which all of these are sound.
    pub remedy: Option<String>,
    pub example: Example,
}

/// Where the trouble showed in one asset.
#[derive(Serialize)]
pub struct Example {
    pub asset: String,
    pub path: Option<String>,
    pub offset: Option<usize>,
    /// Without numbers that were read from the asset.
    pub problem: String,
    /// All of the above but the asset, with those numbers.
    #[serde(skip)]
    pub message: String,
}

pub fn gather(catalog: &Catalog, exams: &[Exam<'_>], cures: Vec<Cure>) -> Vec<Finding> {
    let cured: HashSet<_> = cures.iter().flat_map(|cure| &cure.exams).copied().collect();
    let mut groups = BTreeMap::new();
    for (_, exam) in exams.iter().enumerate().filter(|(index, _)| !cured.contains(index)) {
        for finding in symptoms(catalog, exam) {
            // What a container says of damage differs from entry to entry only in its numbers.
            let words = finding.example.problem.split(' ').filter(|word| !word.contains(char::is_numeric));
            let key = (finding.structure.clone(), finding.field.clone(), words.collect::<String>());
            let (failed, doubtful) = (finding.failed, finding.doubtful);
            let group = groups.entry(key).or_insert(Finding { failed: 0, doubtful: 0, ..finding });
            group.failed += failed;
            group.doubtful += doubtful;
        }
    }
    let remedied = cures.into_iter().filter_map(|Cure { structure, field, advice, exams: cured }| {
        let cured = cured.iter().map(|&index| &exams[index]);
        let (failed, doubtful): (Vec<_>, Vec<_>) =
            cured.partition(|exam| matches!(exam.state, State::Failed(_)));
        let example = symptoms(catalog, failed.first().or(doubtful.first())?).into_iter().next()?.example;
        let (failed, doubtful) = (failed.len(), doubtful.len());
        Some(Finding { structure: Some(structure), field, failed, doubtful, remedy: Some(advice), example })
    });
    let mut findings: Vec<_> = remedied.chain(groups.into_values()).collect();
    findings.sort_by_key(|it| (it.failed == 0, it.remedy.is_none(), Reverse((it.failed, it.doubtful))));
    findings
}

/// The findings that one entry would give by itself.
fn symptoms(catalog: &Catalog, exam: &Exam<'_>) -> Vec<Finding> {
    let blank = |problem: String, message: String| {
        let example = Example { asset: exam.asset.short_path(), path: None, offset: None, problem, message };
        Finding { structure: None, field: None, failed: 0, doubtful: 0, remedy: None, example }
    };
    let placed = |finding: Finding, structure: &str, field: String, path: &str, offset| Finding {
        structure: Some(structure.into()),
        field: Some(field).filter(|field| !field.is_empty()),
        example: Example { path: Some(path.into()), offset: Some(offset), ..finding.example },
        ..finding
    };
    match &exam.state {
        State::Empty | State::NoFormat => Vec::new(),
        State::Failed(error) => {
            let failure = |problem| Finding { failed: 1, ..blank(problem, error.cause().into()) };
            vec![match error.misfit() {
                None => failure(error.cause().into()),
                Some(misfit) => {
                    let field = FieldPath::without_indexes(&misfit.path);
                    placed(
                        failure(misfit.problem.summary()),
                        &misfit.structure,
                        field,
                        &misfit.path,
                        misfit.offset,
                    )
                }
            }]
        }
        State::Exact(signs) => Vec::from_iter(signs.iter().map(|sign| {
            let (owner, path, offset) = (&catalog[sign.owner].name, &sign.path, sign.offset);
            let message = format!("struct {owner}, field {path}, offset {offset:#x}: {}", sign.anomaly);
            let warning = Finding { doubtful: 1, ..blank(sign.anomaly.to_string(), message) };
            placed(warning, owner, sign.field.clone(), path, offset)
        })),
    }
}
