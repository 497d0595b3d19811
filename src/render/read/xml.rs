//! Parses XML into a syntax tree. Only XML's own five entities and character references are resolved: a
//! doctype is skipped unread, and any entity that it might define is an error.

use std::error::Error;
use std::fmt::Display;
use std::iter;

use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesRef, BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::syntax_tree::{SyntaxError, SyntaxKind, SyntaxTree, clip};

pub fn parse(text: &str) -> Result<SyntaxTree, SyntaxError> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let mut tree = SyntaxTree::new(text.len());
    // This is the text since the last tag.
    let mut content = String::new();
    // Text is allowed only between a start tag and its end tag, with no other tag between them.
    let mut after_start_tag = false;
    loop {
        let at = reader.buffer_position() as usize;
        let event =
            reader.read_event().map_err(|error| invalid_by_cause(reader.error_position() as usize, error))?;
        let ends_leaf = after_start_tag && matches!(event, Event::End(_) | Event::Eof);
        if matches!(event, Event::Start(_) | Event::End(_) | Event::Eof) && !ends_leaf {
            let stray = content.trim_ascii();
            if !stray.is_empty() {
                let message = format!("the text {:?} stands between elements", clip(stray));
                return Err(SyntaxError { at: text[..at].trim_ascii_end().len(), message });
            }
            content.clear();
        }
        match event {
            Event::Start(tag) => {
                if tree.depth() == 0 && !tree.is_empty() {
                    return Err(invalid(at, "a file has only one root element"));
                }
                open_element(&mut tree, &tag, at)?;
                after_start_tag = true;
            }
            Event::End(_) => {
                tree.close(&content);
                content.clear();
                after_start_tag = false;
            }
            Event::Text(text) => content.push_str(&text.xml10_content()),
            Event::CData(text) => content.push_str(&text.xml10_content()),
            Event::GeneralRef(reference) => resolve_reference(&reference, &mut content, at)?,
            Event::Eof => {
                return match tree.innermost() {
                    Some((name, at)) => Err(invalid(at, format_args!("<{}> is never closed", clip(name)))),
                    None if tree.is_empty() => Err(invalid(at, "there is no root element")),
                    None => Ok(tree),
                };
            }
            _ => {}
        }
    }
}

fn invalid(at: usize, why: impl Display) -> SyntaxError {
    SyntaxError { at, message: format!("not valid XML: {why}") }
}

/// Reports the innermost cause of `error`, which says most.
fn invalid_by_cause(at: usize, error: impl Error) -> SyntaxError {
    let causes = iter::successors(Some(&error as &dyn Error), |&error| error.source());
    invalid(at, causes.last().unwrap_or(&error))
}

fn open_element(tree: &mut SyntaxTree, tag: &BytesStart<'_>, at: usize) -> Result<(), SyntaxError> {
    tree.set_next_name(tag.name().into_inner());
    tree.open(SyntaxKind::Element, at)?;
    let attributes: Result<Vec<_>, _> = tag.attributes().collect();
    let mut attributes = attributes.map_err(|error| invalid_by_cause(at, error))?;
    // `hex` belongs to the element's text, so it goes behind the attributes that say what the element is,
    // wherever an editor has put it. See `Item::without_attributes`.
    attributes.sort_by_key(|attribute| attribute.key.into_inner() == "hex");
    for attribute in attributes {
        // Editors add namespaces and schema locations, which say nothing about the asset.
        if attribute.key.prefix().is_none() && attribute.key.as_namespace_binding().is_none() {
            let value = attribute
                .normalized_value(XmlVersion::Implicit1_0)
                .map_err(|error| invalid_by_cause(at, error))?;
            tree.set_next_name(attribute.key.into_inner());
            tree.leaf(SyntaxKind::Attribute, at, &value);
        }
    }
    Ok(())
}

fn resolve_reference(reference: &BytesRef<'_>, content: &mut String, at: usize) -> Result<(), SyntaxError> {
    if let Some(c) = reference.resolve_char_ref().map_err(|error| invalid_by_cause(at, error))? {
        content.push(c);
    } else if let Some(text) = resolve_xml_entity(reference) {
        content.push_str(text);
    } else {
        let message = format!("the entity &{}; is not expanded; write the text itself", clip(reference));
        return Err(SyntaxError { at, message });
    }
    Ok(())
}
