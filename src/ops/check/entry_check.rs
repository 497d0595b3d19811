//! Checks one entry.

use crate::assets::{Asset, LayoutChoice};
use crate::decode::Remark;
use crate::error::Error;
use crate::parser::{self, Anomaly};
use crate::schema::{Catalog, StructId};
use crate::source::Undescribed;
use crate::value::{Document, Misfit, Problem};

pub struct EntryCheck<'a> {
    pub asset: Asset<'a>,
    /// The layout that it was read with, if the catalog describes it.
    pub choice: Option<LayoutChoice>,
    pub verdict: Verdict,
    /// What is odd about an entry that the catalog does not describe, although it does not fail.
    pub remarks: Vec<Misfit>,
}

pub enum Verdict {
    /// Every byte is accounted for. Each kind of anomaly in a field is listed once.
    Exact(Vec<AnomalyAt>),
    Empty,
    NoFormat,
    Failed(Error),
}

/// An anomaly, and where it first occurs in an asset.
pub struct AnomalyAt {
    pub anomaly: Anomaly,
    /// The struct that has the field.
    pub owner: StructId,
    pub field: String,
    /// The field's path from the root.
    pub path: String,
    pub offset: usize,
}

impl<'a> EntryCheck<'a> {
    pub fn of(asset: Asset<'a>) -> Self {
        let choice = asset.layout_choice();
        let mut remarks = Vec::new();
        let verdict = verdict(asset, choice, &mut remarks).unwrap_or_else(Verdict::Failed);
        Self { asset, choice, verdict, remarks }
    }
}

fn verdict(
    asset: Asset<'_>,
    choice: Option<LayoutChoice>,
    remarks: &mut Vec<Misfit>,
) -> Result<Verdict, Error> {
    if let Some(Undescribed::Whole(why) | Undescribed::Guessed(why)) = asset.undescribed()
        && asset.size() > 0
    {
        remarks.push(*Misfit::new(0, Problem::Unreadable(why)).inside(asset.type_name()));
    }
    if asset.size() > 0 && !asset.has_decoder() && asset.may_leave_files_out() {
        // Any bytes may be packed under such a type, so a texture that is left out is no failure.
        *remarks = asset.desktop_files()?.left_out;
        return Ok(Verdict::NoFormat);
    }
    if asset.size() == 0 || !asset.has_decoder() {
        asset.verify()?;
        return Ok(if asset.size() == 0 { Verdict::Empty } else { Verdict::NoFormat });
    }
    let document = asset.decode()?;
    asset.check_fit(&document)?;
    // An anomaly is a sign that the catalog is wrong, so only a layout from the catalog can have one.
    let Some(choice) = choice else {
        for Remark { path, offset, what } in asset.decoder()?.remarks(&document) {
            let misfit = Misfit::new(offset, Problem::Unreadable(what)).inside(document.root().name());
            remarks.push(Misfit { path, ..*misfit });
        }
        // A sprite whose texture cannot be read is sound itself, and that texture has its own verdict.
        if let Some(Ok(files)) = asset.may_leave_files_out().then(|| asset.desktop_files()) {
            asset.verify_pixels(&files.files)?;
            remarks.extend(files.left_out);
        }
        return Ok(Verdict::Exact(Vec::new()));
    };
    Ok(Verdict::Exact(anomalies(asset.assets().catalog(), choice.layout, &document)))
}

fn anomalies(catalog: &Catalog, layout: StructId, document: &Document) -> Vec<AnomalyAt> {
    let mut found: Vec<AnomalyAt> = Vec::new();
    parser::walk_fields(catalog, layout, document, |visit| {
        let Some(anomaly) = visit.anomaly() else { return };
        let (owner, field) = (visit.owner, &visit.field.name);
        let is_repeat =
            found.iter().any(|other| (other.anomaly, other.owner, &other.field) == (anomaly, owner, field));
        if !is_repeat {
            found.push(AnomalyAt {
                anomaly,
                owner,
                field: field.clone(),
                path: visit.path.to_string(),
                offset: visit.at,
            });
        }
    });
    found
}
