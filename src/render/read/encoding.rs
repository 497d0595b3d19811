//! Turns the bytes of a rendering into text.

use std::borrow::Cow;

use encoding_rs::{Encoding, REPLACEMENT, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use quick_xml::Reader;
use quick_xml::events::Event;

use super::Syntax;
use crate::base::text;

pub struct DecodedFile<'a> {
    pub text: Cow<'a, str>,
    /// This is set if the text may not be what the user typed.
    pub warning: Option<String>,
}

/// Reads XML in the encoding that it declares, and any other file as [`text::decode_file`] does. The error
/// says why the bytes are not in the declared encoding.
pub fn decode(file: &[u8], syntax: Syntax) -> Result<DecodedFile<'_>, String> {
    let declared = if syntax == Syntax::Xml { declared_encoding(file) } else { None };
    let encoding = match declared {
        Some(Declared::Known(encoding)) => encoding,
        Some(Declared::Unknown(label)) => {
            let problem = format!("the file declares the encoding {label}, which assetfs cannot read");
            let text = str::from_utf8(file).map_err(|_| format!("{problem}; save it as UTF-8"))?;
            return Ok(DecodedFile {
                text: text.into(),
                warning: Some(format!("{problem}, and was read as UTF-8")),
            });
        }
        None => {
            let decoded = text::decode_file(file);
            return Ok(DecodedFile { warning: decoded.warning().map(Into::into), text: decoded.text });
        }
    };
    // Some editors convert a file to UTF-8 and leave its declaration as it was.
    let may_be_utf8 = !file.is_ascii() && str::from_utf8(file).is_ok();
    if may_be_utf8 && encoding == WINDOWS_1252 {
        // `ISO-8859-1` and `US-ASCII` mean this encoding too. Users have kept such files, which packed as
        // UTF-8.
        let warning = "read as UTF-8, although it declares another encoding; if it is UTF-8, declare that";
        return Ok(DecodedFile { text: text::decode(file), warning: Some(warning.into()) });
    }
    let name = encoding.name();
    let Some(text) = encoding.decode_without_bom_handling_and_without_replacement(file) else {
        return Err(format!(
            "the file declares the encoding {name}, but is not valid in it; save it as UTF-8"
        ));
    };
    let warning = may_be_utf8.then(|| {
        format!(
            "read as {name}, as it declares, but it is valid UTF-8 too; if it is UTF-8, declare that encoding"
        )
    });
    Ok(DecodedFile { text, warning })
}

enum Declared {
    Known(&'static Encoding),
    /// The label as it was typed.
    Unknown(String),
}

/// The encoding in the XML declaration, unless that is a form of Unicode.
///
/// Those need no declaration, and theirs is often wrong: every rendering declares UTF-8, whatever an editor
/// saves it as, and .NET declares UTF-16 in text that it goes on to save as UTF-8.
fn declared_encoding(file: &[u8]) -> Option<Declared> {
    // An editor that adds a byte-order mark leaves the declaration as it was, so the mark decides.
    if Encoding::for_bom(file).is_some() {
        return None;
    }
    let Ok(Event::Decl(declaration)) = Reader::from_reader(file.trim_ascii_start()).read_event() else {
        return None;
    };
    let label = declaration.encoding()?.ok()?;
    // The Encoding Standard maps the labels that it declines to support to `REPLACEMENT`.
    match declaration.encoder().filter(|&encoding| encoding != REPLACEMENT) {
        Some(encoding) if [UTF_8, UTF_16LE, UTF_16BE].contains(&encoding) => None,
        Some(encoding) => Some(Declared::Known(encoding)),
        None => Some(Declared::Unknown(text::printable(&label).into_owned())),
    }
}
