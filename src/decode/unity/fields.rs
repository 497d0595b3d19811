//! Takes the fields of an object whose class is known, and says which one is to blame if it has no file.

use crate::error::Error;
use crate::value::{Misfit, Node, Problem, Value};

/// Why an object has no file although it should.
pub enum NoFile {
    /// The object is sound, but says something that cannot be followed.
    LeftOut(Box<Misfit>),
    Unreadable(Error),
}

impl From<Error> for NoFile {
    fn from(error: Error) -> Self {
        Self::Unreadable(error)
    }
}

/// Blames the value `node` for `problem`.
pub fn left_out(node: Node<'_>, problem: Problem) -> NoFile {
    let root = node.document().root();
    let (structure, path) = (root.name().into(), root.path_to(node.index()).to_string());
    NoFile::LeftOut(Misfit { structure, field: path.clone(), path, offset: node.offset(), problem }.into())
}

/// The field `name` of `parent`, which every version of its class has.
pub fn field<'a>(parent: Node<'a>, name: &'static str) -> Result<Node<'a>, NoFile> {
    parent.get(name).ok_or_else(|| left_out(parent, Problem::LacksField(name)))
}

/// That field as a size, an offset or a code.
pub fn unsigned(parent: Node<'_>, name: &'static str) -> Result<u64, NoFile> {
    let node = field(parent, name)?;
    let number = integer(node).and_then(|number| number.try_into().ok());
    number
        .ok_or_else(|| left_out(node, Problem::Unreadable("it must be a whole number that is not negative")))
}

/// The fields `names` of `parent`, which are floats.
pub fn floats<const N: usize>(parent: Node<'_>, names: [&'static str; N]) -> Result<[f32; N], NoFile> {
    let mut numbers = [0.0; N];
    for (number, name) in numbers.iter_mut().zip(names) {
        let node = field(parent, name)?;
        let Value::F32(value) = node.value() else {
            return Err(left_out(node, Problem::Unreadable("it must be a float")));
        };
        *number = value;
    }
    Ok(numbers)
}

pub fn integer(node: Node<'_>) -> Option<i64> {
    match node.value() {
        Value::Int(number) | Value::I64(number) => Some(number),
        Value::U64(number) => number.try_into().ok(),
        _ => None,
    }
}

/// The two parts of an entry of a map.
pub fn key_and_value(entry: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    let mut parts = entry.children();
    parts.next().zip(parts.next())
}
