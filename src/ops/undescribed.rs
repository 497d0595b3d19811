//! Counts the objects that are sound, but whose fields cannot all be shown.

use std::collections::{BTreeMap, BTreeSet};

use crate::assets::Asset;
use crate::base::text::count;
use crate::error::Error;
use crate::source::Undescribed;

/// One warning for each reason why some of `assets` are shown as bytes, or by a guess.
pub fn warnings<'a>(assets: impl IntoIterator<Item = Asset<'a>>) -> Vec<String> {
    let mut groups = BTreeMap::new();
    for asset in assets {
        if let Some(undescribed) = asset.undescribed() {
            groups.entry(undescribed).or_insert((asset, 0_usize)).1 += 1;
        }
    }
    let warning = |(undescribed, (first, number)): (_, (Asset<'_>, _))| {
        let (objects, example) = (count(number, "object has", "objects have"), first.path());
        match undescribed {
            Undescribed::Whole(why) => format!("{objects} only bytes, such as {example}: {why}"),
            Undescribed::Guessed(why) => {
                format!("{objects} fields that may be misnamed, such as {example}: {why}")
            }
            Undescribed::Rest(why) => {
                format!("{objects} a few fields and then bytes, such as {example}: {why}")
            }
        }
    };
    groups.into_iter().map(warning).collect()
}

/// An error for each file that has no asset among the `written` ones, and an object that nothing describes
/// among the `left_out` ones.
pub fn sources_that_yield_nothing(written: &[Asset<'_>], left_out: &[Asset<'_>]) -> Vec<Error> {
    let is_only_bytes = |asset: &&Asset<'_>| matches!(asset.undescribed(), Some(Undescribed::Whole(_)));
    let mut files: BTreeSet<_> = left_out.iter().filter(is_only_bytes).map(|asset| asset.file()).collect();
    // An object that has fields shows that its file is read, even if the views have no use for it.
    for asset in written.iter().chain(left_out.iter().filter(|asset| asset.has_decoder())) {
        files.remove(asset.file());
    }
    let error =
        |file| Error::bad_source(file, "nothing of it was written, because nothing describes its objects");
    files.into_iter().map(error).collect()
}
