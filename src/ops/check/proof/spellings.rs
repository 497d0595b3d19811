//! Other ways in which the client may spell the label of an enum's value. The hash ignores letter case, so
//! all of them are in lower case.

use std::collections::BTreeSet;

/// What may stand between the words of a label.
pub const SEPARATORS: [&str; 3] = [" ", "_", ""];

/// The words of `label` with `separator` between them: `spawn point` for `SpawnPoint` and for `spawn_point`.
pub fn joined(label: &str, separator: &str) -> String {
    let mut spaced = String::new();
    for letter in label.chars() {
        if letter.is_ascii_uppercase() && spaced.ends_with(|last: char| last.is_ascii_lowercase()) {
            spaced.push(' ');
        }
        spaced.push(letter);
    }
    spaced.replace([' ', '_'], separator).to_ascii_lowercase()
}

/// `label` with other separators, without one of its letters, with one doubled, or with two neighbours
/// exchanged.
pub fn others(label: &str) -> BTreeSet<String> {
    let mut others = BTreeSet::from(SEPARATORS.map(|separator| joined(label, separator)));
    let lower_case = label.to_ascii_lowercase();
    let letters: Vec<_> = lower_case.chars().collect();
    for (at, letter) in letters.iter().enumerate() {
        let (before, after) = (&letters[..at], &letters[at + 1..]);
        others.insert(before.iter().chain(after).collect());
        others.insert(before.iter().chain([letter, letter]).chain(after).collect());
        if let [next, rest @ ..] = after {
            others.insert(before.iter().chain([next, letter]).chain(rest).collect());
        }
    }
    others.remove(&lower_case);
    others
}
