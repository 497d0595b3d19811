//! An example of a view. It shows the bytes of each `point` in hex.

use super::{Content, ViewInput, ViewSpec};
use crate::error::Error;
use crate::name::hash;

pub const VIEW: ViewSpec = ViewSpec {
    name: "hex",
    suffix: ".hex",
    shows: |entry| entry.type_id == hash::name(b"point"),
    content: Content::Written(write),
    syntax: None,
};

fn write(input: &dyn ViewInput, out: &mut Vec<u8>) -> Result<(), Error> {
    for byte in input.data()? {
        out.extend(format!("{byte:02x}").bytes());
    }
    out.push(b'\n');
    Ok(())
}
