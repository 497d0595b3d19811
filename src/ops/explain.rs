//! Says what each byte of one asset is.

use crate::assets::Asset;
use crate::decode::Span;
use crate::error::Error;
use crate::value::Document;

pub struct Explanation<'a> {
    /// The name of the root struct, or else that of the asset's type.
    pub root_name: &'a str,
    pub document: Document,
    /// They are in order, and every byte of the document lies in exactly one.
    pub spans: Vec<Span>,
}

/// Fails if the asset cannot be read or has no decoder. One that does not fit is explained as far as it does.
pub fn explain(asset: Asset<'_>) -> Result<Explanation<'_>, Error> {
    let document = asset.decode()?;
    let spans = asset.decoder()?.spans(&document);
    let root_name = match asset.layout_choice() {
        Some(choice) => &asset.assets().catalog()[choice.layout].name,
        None => asset.type_name(),
    };
    Ok(Explanation { root_name, document, spans })
}
