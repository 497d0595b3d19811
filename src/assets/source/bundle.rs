//! A Unity bundle as a container. Its objects take the first slots, and its own files the rest.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashMap;

use super::{Container, Content, Entry, Given, Listed};
use crate::base::hash;
use crate::base::input::{ReadError, in_memory};
use crate::dbpf::Key;
use crate::unity::Bundle;
use crate::value::Document;

pub fn list(bundle: &Bundle, modified: i64) -> Vec<Listed> {
    let groups: Vec<Arc<str>> = bundle.files.iter().map(|file| file.name.as_str().into()).collect();
    let mut classes: HashMap<Cow<'_, str>, Arc<str>> = HashMap::default();
    let mut listed = Vec::with_capacity(bundle.objects.len() + bundle.files.len());
    let mut add = |key, size, content, given| {
        let entry = Entry::plain(key, listed.len(), size, content, modified);
        let entry = Entry { compression: bundle.compression(), ..entry };
        listed.push(Listed { entry, layer: 0, deleted: false, given: Some(Box::new(given)) });
    };
    for object in &bundle.objects {
        let class = classes.entry(bundle.class(object)).or_insert_with_key(|class| class.as_ref().into());
        let folders = [class.clone(), groups[object.file].clone()];
        let [type_id, group] = folders.each_ref().map(|name| hash::name(name.as_bytes()));
        let key = Key { type_id, group, instance: object.path_id.cast_unsigned() };
        let content = if bundle.has_tree(object) { Content::SelfDescribed } else { Content::Undescribed };
        let (stem, extension) = match bundle.name(object) {
            Some(name) => (name, object.path_id.to_string()),
            None => (object.path_id.to_string(), String::new()),
        };
        add(key, object.size, content, Given::Path { folders: Some(folders), stem, extension });
    }
    for file in &bundle.files {
        let key = Key { group: hash::name(file.name.as_bytes()), ..Key::default() };
        let split = file.name.rsplit_once('.').filter(|(stem, end)| !stem.is_empty() && !end.is_empty());
        let (stem, extension) = split.unwrap_or((&file.name, ""));
        let given = Given::Path { folders: None, stem: stem.into(), extension: extension.into() };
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
