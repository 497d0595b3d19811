//! A Unity bundle as a container. Its objects take the first slots, and its own files the rest.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashMap;

use super::{Container, Content, Entry, Listed, SourceName};
use crate::base::hash;
use crate::base::input::{ReadError, in_memory};
use crate::dbpf::Key;
use crate::unity::Bundle;
use crate::value::Document;

/// The names that files have taken, in lower case, with the last number that each gave to a namesake.
#[derive(Default)]
pub struct Taken(HashMap<String, u32>);

impl Taken {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// `name`, with the next number if it is taken.
    fn claim(&mut self, name: &str) -> Arc<str> {
        let mut free = name.to_owned();
        while self.0.contains_key(&free.to_ascii_lowercase()) {
            let (number, stem) = (self.0.entry(name.to_ascii_lowercase()).or_insert(1), split(name).0);
            *number += 1;
            free = format!("{stem}@{number}{}", &name[stem.len()..]);
        }
        self.0.insert(free.to_ascii_lowercase(), 1);
        free.into()
    }
}

/// The stem and the extension.
fn split(name: &str) -> (&str, &str) {
    name.rsplit_once('.').filter(|(stem, end)| !stem.is_empty() && !end.is_empty()).unwrap_or((name, ""))
}

pub fn list(bundle: &Bundle, modified: i64, taken: &mut Taken) -> Vec<Listed> {
    let names: Vec<_> = bundle.files.iter().map(|file| taken.claim(&file.name)).collect();
    let mut classes: HashMap<Cow<'_, str>, Arc<str>> = HashMap::default();
    let mut listed = Vec::with_capacity(bundle.objects.len() + bundle.files.len());
    let mut add = |key, size, content, given| {
        let entry = Entry::plain(key, listed.len(), size, content, modified);
        let entry = Entry { compression: bundle.compression(), ..entry };
        listed.push(Listed { entry, layer: 0, deleted: false, given: Some(Box::new(given)) });
    };
    for object in &bundle.objects {
        let class = classes.entry(bundle.class(object)).or_insert_with_key(|class| class.as_ref().into());
        let (class, file) = (class.clone(), names[object.file].clone());
        let [type_id, group] = [&class, &file].map(|name| hash::name(name.as_bytes()));
        let key = Key { type_id, group, instance: object.path_id.cast_unsigned() };
        let content = if bundle.has_tree(object) { Content::SelfDescribed } else { Content::Undescribed };
        let (stem, extension) = match bundle.name(object) {
            Some(name) => (name, object.path_id.to_string()),
            None => (object.path_id.to_string(), String::new()),
        };
        add(key, object.size, content, SourceName::Path { class: Some(class), file, stem, extension });
    }
    for (file, name) in bundle.files.iter().zip(&names) {
        let key = Key { group: hash::name(name.as_bytes()), ..Key::default() };
        let (stem, extension) = split(name);
        let given = SourceName::Path {
            class: None,
            file: name.clone(),
            stem: stem.into(),
            extension: extension.into(),
        };
        add(key, file.size, Content::File, given);
    }
    listed
}

impl Container for Bundle {
    fn description(&self) -> String {
        self.description()
    }

    fn stored(&self, slot: usize, offset: u64, len: u64) -> Result<Cow<'_, [u8]>, ReadError> {
        match slot.checked_sub(self.objects.len()) {
            Some(file) => self.read_file(file, offset, in_memory(len)?).map(Cow::from),
            None => self.read_object(&self.objects[slot], offset, len),
        }
    }

    fn data(&self, slot: usize) -> Result<Vec<u8>, ReadError> {
        match slot.checked_sub(self.objects.len()) {
            Some(file) => self.read_file(file, 0, in_memory(self.files[file].size)?),
            None => self.data(&self.objects[slot]),
        }
    }

    fn parse(&self, slot: usize, data: Vec<u8>) -> Option<Document> {
        Some(self.parse(&self.objects[slot], data))
    }
}
