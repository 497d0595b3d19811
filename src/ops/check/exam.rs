//! What there is to say about one entry.

use crate::assets::{Asset, Error, Pick, View};
use crate::parser::{self, Doubt};
use crate::schema::StructId;

pub struct Exam<'a> {
    pub asset: Asset<'a>,
    pub pick: Option<Pick>,
    pub state: State,
}

pub enum State {
    /// It ends exactly. Each doubt about a field is listed once.
    Exact(Vec<Sign>),
    Empty,
    NoFormat,
    Failed(Error),
}

/// A doubt, and where it first arose in an asset.
pub struct Sign {
    pub doubt: Doubt,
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

fn state(asset: Asset<'_>, pick: Option<Pick>) -> Result<State, Error> {
    if asset.size() == 0 || !asset.has(View::Json) {
        asset.verify()?;
        return Ok(if asset.size() == 0 { State::Empty } else { State::NoFormat });
    }
    let document = asset.parse()?;
    asset.misfit(&document).map_or(Ok(()), Err)?;
    let mut signs: Vec<Sign> = Vec::new();
    if let Some(pick) = pick {
        parser::survey(asset.assets().registry(), pick.layout, &document, |site| {
            let Some(doubt) = site.doubt() else { return };
            let (owner, field) = (site.owner, &site.field.name);
            if !signs.iter().any(|sign| (sign.doubt, sign.owner, &sign.field) == (doubt, owner, field)) {
                let (field, path) = (field.clone(), site.path.to_string());
                signs.push(Sign { doubt, owner, field, path, offset: site.at });
            }
        });
    }
    Ok(State::Exact(signs))
}
