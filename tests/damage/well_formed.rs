//! Whether a program that expects JSON, XML, lines or cells can read a file.

use quick_xml::events::{BytesStart, Event};
use serde::de::IgnoredAny;

use assetfs::internals::Rendering;

type Verdict = Result<(), Box<dyn std::error::Error>>;

fn require(holds: bool, otherwise: &str) -> Verdict {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

/// UTF-8 that ends its last line, and cannot drive a terminal.
fn lines(bytes: &[u8]) -> Result<&str, Box<dyn std::error::Error>> {
    let text = str::from_utf8(bytes)?;
    let plain = bytes.iter().all(|byte| matches!(byte, b'\t' | b'\n' | b' '..=b'~' | 0x80..))
        && memchr::memchr_iter(0xC2, bytes).all(|at| bytes[at + 1] >= 0xA0);
    require(plain, "a raw control character")?;
    require(text.is_empty() || text.ends_with('\n'), "no newline at the end")?;
    Ok(text)
}

pub fn rendering(rendering: Rendering, bytes: &[u8]) -> Verdict {
    let text = lines(bytes)?;
    match rendering {
        Rendering::Json => json(text),
        Rendering::Xml => xml(text),
        Rendering::Text => text.lines().try_for_each(|line| {
            let is_value = |(at, sign): (usize, &str)| json(&line[at + sign.len()..]).is_ok();
            require(line.match_indices(" = ").any(is_value), "a line that is not `path = value`")
        }),
    }
}

pub fn tsv(bytes: &[u8]) -> Verdict {
    let mut widths = lines(bytes)?.lines().map(|row| row.split('\t').count());
    let header = widths.next();
    require(widths.all(|width| Some(width) == header), "a row that is not as wide as the header")
}

fn json(text: &str) -> Verdict {
    Ok(serde_json::from_str::<IgnoredAny>(text).map(drop)?)
}

/// quick-xml pairs the tags. It leaves names, characters, entities and the single root to its caller.
fn xml(text: &str) -> Verdict {
    require(text.is_ascii() || !text.contains(['\u{FFFE}', '\u{FFFF}']), "a character that XML forbids")?;
    require(memchr::memmem::find(text.as_bytes(), b"]]>").is_none(), "the end of a CDATA section")?;
    let mut reader = quick_xml::Reader::from_str(text);
    let (mut depth, mut roots) = (0, 0);
    loop {
        let event = reader.read_event()?;
        match &event {
            Event::Start(tag) | Event::Empty(tag) => {
                element(tag)?;
                roots += usize::from(depth == 0);
                depth += usize::from(matches!(event, Event::Start(_)));
            }
            Event::End(_) => depth -= 1,
            Event::GeneralRef(entity) => {
                let known = match entity.resolve_char_ref()? {
                    Some(c) => matches!(c, '\t' | '\n' | '\r' | ' '..='\u{FFFD}' | '\u{10000}'..),
                    None => ["lt", "gt", "amp", "quot", "apos"].contains(&&**entity),
                };
                require(known, "an entity that XML lacks")?;
            }
            Event::Text(text) => require(depth > 0 || text.trim().is_empty(), "text outside the root")?,
            Event::Decl(_) => {}
            Event::Eof => return require((depth, roots) == (0, 1), "not exactly one whole root"),
            _ => return Err("markup that no rendering has".into()),
        }
    }
}

fn element(tag: &BytesStart<'_>) -> Verdict {
    // These are the ranges of `NameStartChar` in XML 1.0, without the colon and those that hold no letters.
    let may_start = |c: char| {
        matches!(c, 'A'..='Z' | 'a'..='z' | '_' | 'À'..='Ö' | 'Ø'..='ö' | 'ø'..='\u{2FF}')
            || matches!(c, '\u{370}'..='\u{37D}' | '\u{37F}'..='\u{1FFF}' | '\u{3001}'..='\u{D7FF}')
    };
    let name = tag.name().into_inner();
    let legal = name.starts_with(may_start)
        && name.chars().all(|c| may_start(c) || c.is_ascii_digit() || matches!(c, '-' | '.'));
    require(legal, "an illegal name")?;
    tag.attributes().try_for_each(|attribute| require(!attribute?.value.contains('<'), "`<` in an attribute"))
}

#[test]
fn broken_files_are_noticed() {
    let xml = ["<a>", "<a></b>", "<a/><a/>", "<1/>", "<a>&x;</a>", "<a>&#1;</a>", "<a b/>", "<a/>b"];
    let others =
        [(Rendering::Json, "{\"a\": }"), (Rendering::Json, "\"\u{9b}\""), (Rendering::Text, "a = \"")];
    for (form, text) in xml.map(|text| (Rendering::Xml, text)).into_iter().chain(others) {
        assert!(rendering(form, format!("{text}\n").as_bytes()).is_err(), "{text}");
    }
    assert!(tsv(b"a\tb\nc\n").is_err());
}

/// Every row has as many cells as the header, and none can drive a terminal or start a formula.
pub fn csv(bytes: &[u8]) -> Result<(), String> {
    let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(bytes);
    for row in reader.records() {
        for cell in &row.map_err(|error| error.to_string())? {
            let has_control = cell.contains(char::is_control);
            if has_control || cell.starts_with(['=', '+', '-', '@']) && cell.parse::<f64>().is_err() {
                return Err(format!("the cell {cell:?}"));
            }
        }
    }
    Ok(())
}
