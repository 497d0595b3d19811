//! Finds the places where stacking hides something that the user most likely expects to see.

use std::cmp::Ordering;
use std::path::Path;

use foldhash::HashSet;

use super::diff::{self, Change};
use crate::assets::{Asset, Assets, Override, Version};
use crate::name::hash;
use crate::source::language_of;

/// The search ends after this many warnings, so that a large collection of mods neither floods the terminal
/// nor holds up the command.
const MAX_WARNINGS: usize = 10;

/// Warnings about the assets that `is_wanted` accepts. Each pair of files is named once.
pub fn warnings(assets: &Assets, is_wanted: impl Fn(Asset<'_>) -> bool) -> Vec<String> {
    let mut warnings = Vec::new();
    let mut named_pairs = HashSet::default();
    let mut has_warned_of_languages = false;
    for mut overriding in assets.overrides() {
        let winner = overriding.winner;
        if let Some(warning) = of_languages(&overriding) {
            if !has_warned_of_languages && overriding.asset().is_some_and(&is_wanted) {
                has_warned_of_languages = true;
                warnings.push(warning);
            }
            continue;
        }
        overriding.overridden = without_hidden_languages(&overriding.overridden);
        let file_managers_winner = last_in_file_manager(&overriding);
        // One mod over the game is the usual case, and needs no look at the asset.
        if file_managers_winner.is_none() && overriding.overridden.len() < 2 {
            continue;
        }
        let asset = overriding.asset();
        if !asset.map_or(winner.is_deleted(), &is_wanted) {
            continue;
        }
        let name = asset.map_or_else(|| hash::spell_id(overriding.key.instance), Asset::short_path);
        let winner_file = winner.file().display();

        if let Some(loser) = file_managers_winner
            && !named_pairs.contains(&(winner.file(), loser.file()))
            && !loser.is_same_as(winner)
        {
            named_pairs.insert((winner.file(), loser.file()));
            warnings.push(format!(
                "{winner_file} overrides {} ({name}), although a file manager lists it first: a folder stacks \
                 in the order of the bytes of its names; rename one, or name both in the order that you want",
                loser.file().display()
            ));
        }
        // The lowest version is taken for the game's, and those above it for mods of that one.
        let [original, mods @ ..] = &overriding.overridden[..] else { continue };
        for &loser in mods {
            if !named_pairs.contains(&(winner.file(), loser.file()))
                && let Some(loss) = lost_edit(asset, *original, loser, winner)
            {
                named_pairs.insert((winner.file(), loser.file()));
                warnings.push(format!(
                    "{name}: {winner_file} replaces this asset whole, so the edit of {} is lost{loss}; \
                     `assetfs merge` joins mods",
                    loser.file().display()
                ));
            }
        }
        if warnings.len() >= MAX_WARNINGS {
            warnings.truncate(MAX_WARNINGS);
            warnings.push(format!("after {MAX_WARNINGS} such conflicts, no more were looked for"));
            break;
        }
    }
    warnings
}

/// The warning to give if the versions of an entry are the languages of one game folder.
fn of_languages(overriding: &Override<'_>) -> Option<String> {
    let winner = overriding.winner;
    let shown = language_of(winner.file())?;
    let of_same_folder = overriding.overridden.iter().filter(|other| other.argument() == winner.argument());
    let mut hidden = Vec::from_iter(of_same_folder.filter_map(|other| language_of(other.file())));
    hidden.retain(|&language| language != shown);
    hidden.dedup();
    // The message is in English, so that is the language that its reader most likely wants.
    let example = hidden.iter().find(|&&language| language == "en-us").or(hidden.first())?;
    Some(format!(
        "the languages have the same entries, so {shown} hides {}; choose one, as in --locale {example}",
        hidden.join(", ")
    ))
}

/// Of the languages under a mod, only the last one is the game's version, and the others are no earlier mods.
fn without_hidden_languages<'a>(versions: &[Version<'a>]) -> Vec<Version<'a>> {
    let language = |version: &Version<'a>| Some((version.argument(), language_of(version.file())?));
    let last = versions.iter().rev().find_map(language);
    let is_hidden = |version: &Version<'a>| {
        language(version).zip(last).is_some_and(|(own, last)| own.0 == last.0 && own.1 != last.1)
    };
    versions.iter().copied().filter(|version| !is_hidden(version)).collect()
}

/// The overridden version that would win if its folder were stacked as a file manager lists it.
fn last_in_file_manager<'a>(overriding: &Override<'a>) -> Option<Version<'a>> {
    let winner = overriding.winner;
    let of_same_folder = overriding.overridden.iter().filter(|other| other.argument() == winner.argument());
    let last = of_same_folder.max_by(|a, b| file_manager_order(a.file(), b.file()))?;
    file_manager_order(last.file(), winner.file()).is_gt().then_some(*last)
}

/// Explorer, Finder, Nautilus and Dolphin ignore letter case and compare numbers by their value. The
/// extension comes last, so that `mod.package` stands before `mod-fix.package`.
fn file_manager_order(a: &Path, b: &Path) -> Ordering {
    let names = |path: &Path| -> Vec<String> {
        let without_extension = path.with_extension("");
        without_extension.iter().map(|name| name.to_string_lossy().to_lowercase()).collect()
    };
    let mut orders = names(a).into_iter().zip(names(b)).map(|(a, b)| alphanumeric_sort::compare_str(a, b));
    orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
}

/// If `loser` has changed something of `original` that `winner` has not, the end of the message that says so.
fn lost_edit(
    asset: Option<Asset<'_>>,
    original: Version<'_>,
    loser: Version<'_>,
    winner: Version<'_>,
) -> Option<String> {
    if loser.is_same_as(original) || loser.is_same_as(winner) {
        return None;
    }
    let changes_by = |version: Version<'_>| {
        let decoder = asset?.find_decoder()?;
        let mut changes = diff::changes_of_fields(&*decoder, original.data()?, version.data()?)?;
        changes.retain(|change| !matches!(change, Change::Hidden { .. }));
        Some(Vec::from_iter(changes.iter().map(Change::to_string)))
    };
    // Without fields to compare, other bytes are a loss.
    let (Some(edits), Some(kept)) = (changes_by(loser), changes_by(winner)) else {
        return Some(String::new());
    };
    let kept = HashSet::from_iter(kept);
    edits.into_iter().find(|edit| !kept.contains(edit)).map(|edit| format!(" ({edit})"))
}
