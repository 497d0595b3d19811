//! Files in parts. Unity's builds for Android store `NAME` as `NAME.split0`, `NAME.split1` and so on.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use crate::base::input::{Input, ReadError};
use crate::base::memory;
use crate::error::Error;

const EXTENSION: &str = "split";

/// Unity gives every part but the last this size.
const UNITY_PART_SIZE: u64 = 1 << 20;

/// The path that a file has when it is not split.
pub fn whole_path(path: &Path) -> Cow<'_, Path> {
    Part::of(path).map_or(path.into(), |part| part.whole.into())
}

/// The first part of the file that `path` is a part of, if that is there. Otherwise it is `path`.
pub fn first_part(path: &Path) -> PathBuf {
    let first = Part::of(path).map(|part| Part::first_of(&part.whole));
    first.filter(|first| first.is_file()).unwrap_or_else(|| path.into())
}

pub struct Part {
    whole: PathBuf,
    number: u32,
}

impl Part {
    pub fn of(path: &Path) -> Option<Self> {
        let digits = path.extension()?.to_str()?.strip_prefix(EXTENSION)?;
        let number = digits.parse().ok().filter(|number: &u32| number.to_string() == digits)?;
        Some(Self { whole: path.with_extension(""), number })
    }

    /// The path that the first part of `whole` would have.
    pub fn first_of(whole: &Path) -> PathBuf {
        part_path(whole, 0)
    }

    pub fn is_first(&self) -> bool {
        self.number == 0
    }

    /// The paths of all parts of its file, up to the first that is missing.
    pub fn all(&self) -> impl Iterator<Item = PathBuf> {
        let later = (1..).map(|number| part_path(&self.whole, number)).take_while(|path| path.is_file());
        std::iter::once(Self::first_of(&self.whole)).chain(later)
    }

    pub fn whole_size(&self) -> u64 {
        self.all().filter_map(|path| path.metadata().ok()).map(|metadata| metadata.len()).sum()
    }

    /// Fails if a part other than the last is short. In a file without a header, nothing else would show that
    /// all behind it has moved.
    pub fn require_even_sizes(&self) -> Result<(), Error> {
        let size = |path: PathBuf| Some((path.metadata().ok()?.len(), path));
        let mut parts = Vec::from_iter(self.all().filter_map(size));
        let longest = parts.iter().map(|&(size, _)| size).max().unwrap_or(0);
        // Other programs may choose another size, but hardly one just below Unity's.
        let expected = if longest > UNITY_PART_SIZE / 2 { longest.max(UNITY_PART_SIZE) } else { longest };
        parts.pop();
        let Some((size, path)) = parts.into_iter().find(|&(size, _)| size != expected) else { return Ok(()) };
        let description = format_args!("it has {size} bytes and not {expected}, so its file is not read");
        Err(Error::bad_source(&path, description))
    }

    /// Fails if the part before this one is missing, because this one is then joined to none.
    pub fn require_previous(&self) -> Result<(), Error> {
        let previous = part_path(&self.whole, self.number.saturating_sub(1));
        if previous.is_file() {
            return Ok(());
        }
        let name = previous.file_name().unwrap_or_default().display();
        let description = format_args!("it is not read, because the part before it, {name}, is missing");
        Err(Error::bad_source(&part_path(&self.whole, self.number), description))
    }
}

fn part_path(whole: &Path, number: u32) -> PathBuf {
    whole.with_added_extension(format!("{EXTENSION}{number}"))
}

/// Inputs that follow each other, as one.
pub struct Joined {
    /// Each part, behind the offset at which it starts.
    parts: Vec<(u64, Box<dyn Input>)>,
    size: u64,
}

impl Joined {
    pub fn new(inputs: Vec<Box<dyn Input>>) -> Self {
        let mut joined = Self { parts: Vec::with_capacity(inputs.len()), size: 0 };
        for input in inputs {
            let start = joined.size;
            joined.size += input.size();
            joined.parts.push((start, input));
        }
        joined
    }
}

impl Input for Joined {
    fn size(&self) -> u64 {
        self.size
    }

    fn fetch(&self, offset: u64, len: usize) -> Result<Cow<'_, [u8]>, ReadError> {
        let first = self.parts.partition_point(|(start, part)| start + part.size() <= offset);
        let end = offset + len as u64;
        let mut bytes = memory::with_capacity(len)?;
        for (start, part) in self.parts[first..].iter().take_while(|(start, _)| *start < end) {
            bytes.extend_from_slice(
                &part.read_up_to(offset.saturating_sub(*start), (len - bytes.len()) as u64)?,
            );
        }
        Ok(bytes.into())
    }
}
