//! The one parser and printer of the paths in the tree: `[view/]Type/[group/]Name.Type[suffix]`.

use std::fmt;

use super::ViewId;

/// Whether a tree has a folder for each group. A path alone does not tell, so a caller may have to try both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Grouping {
    /// `Type/group/Name.Type`.
    #[default]
    Grouped,
    /// `type/Name.Type`, as with `--flat`.
    Flat,
}

/// A path in the tree, or the end of one: any folder may be left out, together with those above it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TreePath<'a> {
    pub view: Option<ViewId>,
    pub type_folder: Option<&'a str>,
    pub group: Option<&'a str>,
    /// The last part of the path, without `suffix`.
    pub name: &'a str,
    /// The suffix of a view. Parsing leaves it in `name`, because an entry may itself be named `x.json`: only
    /// a caller who knows the entries can [split](ViewId::split_suffix) it off.
    pub suffix: &'static str,
}

impl<'a> TreePath<'a> {
    pub fn parse(path: &'a str, grouping: Grouping) -> Self {
        Self::from_parts(path.split('/'), grouping)
    }

    /// Reads the last few `parts` of a path. Whatever lies above the view's folder is ignored.
    pub fn from_parts(parts: impl DoubleEndedIterator<Item = &'a str>, grouping: Grouping) -> Self {
        let mut upwards = parts.rev();
        let name = upwards.next().unwrap_or_default();
        let mut next_folder = || upwards.next().filter(|folder| !folder.is_empty());
        let group = if grouping == Grouping::Grouped { next_folder() } else { None };
        let type_folder = next_folder();
        let view = next_folder().and_then(ViewId::from_name);
        Self { view, type_folder, group, name, suffix: "" }
    }

    /// The tree that a path with all its folders is in.
    pub fn grouping(&self) -> Grouping {
        if self.group.is_some() { Grouping::Grouped } else { Grouping::Flat }
    }

    /// Whether the type folder is the one for files named `Name.{extension}`.
    pub fn is_in_folder_of(&self, extension: &str) -> bool {
        self.type_folder.is_some_and(|folder| folder.eq_ignore_ascii_case(extension))
    }

    /// The view whose folder holds the file itself, as `raw/` holds an inner file. Parsing takes that folder
    /// for a group, because a group may have the name of a view too.
    pub fn view_directly_above(&self) -> Option<ViewId> {
        ViewId::from_name(self.group?)
    }

    /// Whether the path starts in `data/` or `raw/`.
    pub fn is_in_view_of_bytes(&self) -> bool {
        self.view.is_some_and(ViewId::holds_bytes)
    }
}

impl fmt::Display for TreePath<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for folder in [self.view.map(ViewId::name), self.type_folder, self.group].into_iter().flatten() {
            f.write_str(folder)?;
            f.write_str("/")?;
        }
        f.write_str(self.name)?;
        f.write_str(self.suffix)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_read_from_its_end() {
        let whole = TreePath::parse("/home/out/raw/Noun/0x7/a.Noun.bin", Grouping::Grouped);
        assert_eq!(
            (whole.view, whole.type_folder, whole.group),
            (Some(ViewId::RAW), Some("Noun"), Some("0x7"))
        );
        assert_eq!(whole.to_string(), "raw/Noun/0x7/a.Noun.bin");

        let tail = TreePath::parse("0x7/a.Noun", Grouping::Grouped);
        assert_eq!(tail, TreePath { group: Some("0x7"), name: "a.Noun", ..TreePath::default() });
    }

    #[test]
    fn a_flat_path_has_no_group() {
        let flat = TreePath::parse("json/noun/a.Noun.json", Grouping::Flat);
        assert_eq!((flat.view, flat.type_folder, flat.group), (Some(ViewId::JSON), Some("noun"), None));
    }
}
