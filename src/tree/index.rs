//! What `index.tsv` and `ls --json` say of an entry.

use std::borrow::Cow;

use serde::Serialize;

use super::tsv::Tsv;
use crate::assets::name_table::Row;
use crate::assets::{Asset, Directory};
use crate::base::text;

#[derive(Serialize)]
pub struct Record<'a> {
    /// Under `data/`.
    path: String,
    /// As the catalog records it, or else as in the tree. `None` if no name is known.
    name: Option<Cow<'a, str>>,
    type_id: String,
    group_id: String,
    instance_id: String,
    stored_size: u64,
    size: u64,
    compression: &'static str,
    source: Cow<'a, str>,
    compile_time: Option<i64>,
    data_crc: Option<String>,
    type_crc: Option<String>,
    source_file: Option<Cow<'a, str>>,
    version: Option<i64>,
    tags: Vec<Cow<'a, str>>,
}

impl<'a> Record<'a> {
    pub(super) const HEADER: [&'static str; 15] = [
        "path",
        "name",
        "type_id",
        "group_id",
        "instance_id",
        "stored_size",
        "size",
        "compression",
        "source",
        "compile_time",
        "data_crc",
        "type_crc",
        "source_file",
        "version",
        "tags",
    ];

    /// `rows` are those of all name name_tables.
    pub fn new(asset: Asset<'a>, directory: &Directory, rows: &[Row<'a>]) -> Self {
        let row = asset.row().and_then(|row| rows.get(row).copied());
        let number = |field| row?.number(field);
        let hex = |id: i64| format!("0x{id:08X}");
        let key = asset.key();
        let digits = if key.instance >> 32 == 0 { 8 } else { 16 };
        Self {
            path: directory.path(asset.child()),
            name: row.and_then(Row::name).map(text::decode).or(asset.is_named().then(|| asset.name().into())),
            type_id: hex(key.type_id.into()),
            group_id: hex(key.group.into()),
            instance_id: format!("0x{:0digits$X}", key.instance),
            stored_size: asset.stored_size(),
            size: asset.size(),
            compression: asset.compression(),
            source: asset.file().to_string_lossy(),
            compile_time: number("compileTime"),
            data_crc: number("dataCrc").map(hex),
            type_crc: number("typeCrc").map(hex),
            source_file: row.and_then(Row::source_file),
            version: number("version"),
            tags: row.into_iter().flat_map(Row::tags).collect(),
        }
    }

    pub(super) fn write(&self, tsv: &mut Tsv) {
        tsv.text(&self.path).text(self.name.as_deref().unwrap_or(""));
        tsv.text(&self.type_id).text(&self.group_id).text(&self.instance_id);
        tsv.number(Some(self.stored_size)).number(Some(self.size)).text(self.compression).text(&self.source);
        tsv.number(self.compile_time).number(self.data_crc.as_ref()).number(self.type_crc.as_ref());
        tsv.text(self.source_file.as_deref().unwrap_or("")).number(self.version);
        tsv.text(&self.tags.join(",")).end_row();
    }
}
