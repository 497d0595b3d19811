//! What there is to say about one entry.

use crate::assets::{Asset, Error, LayoutChoice, View};
use crate::parser::{self, Anomaly};
use crate::schema::StructId;

pub struct Exam<'a> {
    pub asset: Asset<'a>,
    pub pick: Option<LayoutChoice>,
    pub state: State,
}

pub enum State {
    /// It ends exactly. Each anomaly about a field is listed once.
    Exact(Vec<AnomalyAt>),
    Empty,
    NoFormat,
    Failed(Error),
}

/// A anomaly, and where it first arose in an asset.
pub struct AnomalyAt {
    pub anomaly: Anomaly,
    pub owner: StructId,
    pub field: String,
    pub path: String,
    pub offset: usize,
}

impl<'a> Exam<'a> {
    pub fn of(asset: Asset<'a>) -> Self {
        let pick = asset.pick();
        Self { asset, pick, state: state(asset, pick).unwrap_or_else(State::Failed) }
    }
}

fn state(asset: Asset<'_>, pick: Option<LayoutChoice>) -> Result<State, Error> {
    if asset.size() == 0 || !asset.has(View::Json) {
        asset.verify()?;
        return Ok(if asset.size() == 0 { State::Empty } else { State::NoFormat });
    }
    let document = asset.parse()?;
    asset.misfit(&document).map_or(Ok(()), Err)?;
    let mut signs: Vec<AnomalyAt> = Vec::new();
    if let Some(pick) = pick {
        parser::walk_fields(asset.assets().catalog(), pick.layout, &document, |site| {
            let Some(anomaly) = site.anomaly() else { return };
            let (owner, field) = (site.owner, &site.field.name);
            if !signs.iter().any(|sign| (sign.anomaly, sign.owner, &sign.field) == (anomaly, owner, field)) {
                let (field, path) = (field.clone(), site.path.to_string());
                signs.push(AnomalyAt { anomaly, owner, field, path, offset: site.at });
            }
        });
    }
    Ok(State::Exact(signs))
}
