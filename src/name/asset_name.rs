//! The one parser of asset names: `[folder/][prefix!]Name[@n].Type`.
//!
//! The rules come from the community's research into the game. See "Names" in `docs/formats.md`, which
//! credits it. The `@n` is our own: it numbers the entries that would otherwise share a path.

use std::borrow::Cow;
use std::fmt;
use std::ops::{Index, Range};

use memchr::{memrchr, memrchr2};

use super::hash;
use crate::base::text;

/// The type of the name table, `catalog_131.bin`. The game also adds it to the names of its own files.
pub const BIN: &str = "bin";

/// The type of property lists, and its id, which is no hash. See "Names" in `docs/formats.md`.
pub const PROP: &str = "prop";
pub const PROP_TYPE_ID: u32 = 0x00B1_B104;

/// The type of string tables, its id, and the group that the game has them in. See "String tables" in
/// `docs/spore-formats.md`.
pub const LOCALE: &str = "locale";
pub const LOCALE_TYPE_ID: u32 = 0x02FA_C0B6;
pub const LOCALE_GROUP: u32 = 0x02FA_BF01;

/// The type of the packages that a Spore mod holds, one for each language.
pub const LANGUAGE_PACKAGE_TYPE_ID: u32 = 0x06EF_C6AA;

/// The type of scripts.
pub const LUA: &str = "lua";

/// What the stem of a name table starts with. A number follows it.
const NAME_TABLE_STEM: &str = "catalog_";

/// The type id that the game gives to the assets named `Name.{extension}`: the hash of `{extension}.bin`.
pub const fn hashed_type_id(extension: &str) -> u32 {
    let id = hash::name(extension.as_bytes());
    if extension.as_bytes().eq_ignore_ascii_case(BIN.as_bytes()) { id } else { hash::extend(id, b".bin") }
}

/// The `Noun` of `Noun.bin`, which is the name that [`hashed_type_id`] hashes. Any other name stays whole.
pub fn extension_of_hashed_name(name: &str) -> &str {
    text::strip_suffix(name, ".bin").unwrap_or(name)
}

/// The id of the group that a folder or a prefix names.
pub fn group_id<T: NameText + ?Sized>(name: &T) -> u32 {
    hash::id(&name.encoded_bytes())
}

/// The hash of `[prefix!]Name.Type` as a whole. No package stores it, but the community's servers know an
/// asset by it.
pub fn whole_name_id(name: &str) -> u32 {
    hash::name(&name.encoded_bytes())
}

/// A name is either text from a user or bytes from a package. Both are split at the same ASCII characters.
pub trait NameText: AsRef<[u8]> + Index<Range<usize>, Output = Self> {
    /// The bytes that a package would store for it. The game hashes these.
    fn encoded_bytes(&self) -> Cow<'_, [u8]>;
}

impl NameText for str {
    fn encoded_bytes(&self) -> Cow<'_, [u8]> {
        text::encode(self)
    }
}

impl NameText for [u8] {
    fn encoded_bytes(&self) -> Cow<'_, [u8]> {
        self.into()
    }
}

/// The text before and after the separator at `position`.
fn split_around<T: NameText + ?Sized>(text: &T, position: usize) -> (&T, &T) {
    (&text[0..position], &text[position + 1..text.as_ref().len()])
}

/// The name of an asset, without any folder.
pub struct AssetName<'a, T: ?Sized = str> {
    pub stem: Stem<'a, T>,
    /// The name of the type, without the dot. It is empty if the name gives no type.
    pub extension: &'a T,
}

/// The part of a name before its type: `[prefix!]Name[@n]`.
pub struct Stem<'a, T: ?Sized = str>(pub &'a T);

impl<'a, T: NameText + ?Sized> AssetName<'a, T> {
    /// Parses a name as the name table records it. The game ignores a leading folder, so this drops it.
    pub fn parse(name: &'a T) -> Self {
        let name = Self::after_folder(name).unwrap_or(name);
        Self::split_at_dot(name, memrchr(b'.', name.as_ref()))
    }

    /// What follows the folder in a name as the name table records it, if the name has a folder.
    pub fn after_folder(name: &'a T) -> Option<&'a T> {
        memrchr2(b'/', b'\\', name.as_ref()).map(|slash| split_around(name, slash).1)
    }

    /// Parses the string of a `key` field. It has no folder, and its type starts at the last dot after the
    /// prefix.
    pub fn parse_key(name: &'a T) -> Self {
        let bytes = name.as_ref();
        let after_prefix = memrchr(b'!', bytes).map_or(0, |mark| mark + 1);
        Self::split_at_dot(name, memrchr(b'.', &bytes[after_prefix..]).map(|dot| after_prefix + dot))
    }

    fn split_at_dot(name: &'a T, dot: Option<usize>) -> Self {
        let (stem, extension) = match dot {
            Some(dot) => split_around(name, dot),
            None => (name, &name[0..0]),
        };
        Self { stem: Stem(stem), extension }
    }
}

impl<'a> AssetName<'a> {
    /// Parses the name of a file, unless it lacks a stem or a dot.
    pub fn parse_file_name(name: &'a str) -> Option<Self> {
        let dot = name.rfind('.').filter(|&dot| dot > 0)?;
        Some(Self::split_at_dot(name, Some(dot)))
    }

    /// Parses the name by which one asset refers to another. It may have the form `Name.Type.bin`, because
    /// that is how the game names its own files.
    pub fn parse_reference(name: &'a str) -> Self {
        let name = Self::parse(name);
        if name.is_bin() { name.without_suffix().unwrap_or(name) } else { name }
    }

    /// Parses the name of an archive's inner file, which need not have a type. A final dot is part of its
    /// stem.
    pub fn parse_inner_file(name: &'a str) -> Self {
        match Self::parse_file_name(name) {
            Some(parsed) if !parsed.extension.is_empty() => parsed,
            _ => Self::split_at_dot(name, None),
        }
    }

    /// The name of the file `file_name`, to which the user has given the type `extension`. Whatever follows
    /// the file's first dot is dropped, because it is not the type: `dump.tmp.1` is `dump`.
    pub fn with_given_type(file_name: &'a str, extension: &'a str) -> Option<Self> {
        let stem = file_name.split('.').find(|part| !part.is_empty())?;
        Some(Self { stem: Stem(stem), extension })
    }

    /// The name that is left when this name's type is really the suffix of a view: `a.Noun` of `a.Noun.bin`.
    /// There is none if that would have no type.
    pub fn without_suffix(self) -> Option<Self> {
        self.stem.0.contains('.').then(|| Self::parse(self.stem.0))
    }

    fn is_bin(self) -> bool {
        self.extension.eq_ignore_ascii_case(BIN)
    }

    /// Whether this is of the type `bin` but is no name table. The catalog's format for `bin` describes only
    /// name tables, so such an entry has no format.
    pub fn is_bin_without_format(self) -> bool {
        self.is_bin() && !self.stem.is_name_table()
    }
}

impl<'a, T: NameText + ?Sized> Stem<'a, T> {
    /// The `prefix` of `prefix!Name`, which most likely names the asset's group.
    pub fn prefix(self) -> Option<&'a T> {
        memrchr(b'!', self.0.as_ref()).map(|mark| split_around(self.0, mark).0)
    }

    pub fn without_prefix(self) -> &'a T {
        memrchr(b'!', self.0.as_ref()).map_or(self.0, |mark| split_around(self.0, mark).1)
    }

    /// The group id that the prefix stands for.
    pub fn prefix_id(self) -> Option<u32> {
        self.prefix().map(group_id)
    }

    /// The instance id that the stem stands for. The prefix plays no part in it.
    pub fn instance(self) -> u64 {
        let name = self.without_prefix().encoded_bytes();
        hash::hex_id(&name).unwrap_or_else(|| hash::name(&name).into())
    }
}

impl Stem<'_> {
    /// The `Name` and the `n` of `Name@n`.
    ///
    /// A real name may end like that too, so a caller takes the stem for a copy only if `Name` exists.
    pub fn split_copy(self) -> Option<(Self, u32)> {
        let (original, number) = self.0.rsplit_once('@')?;
        Some((Self(original), number.parse().ok()?))
    }

    /// `Name` for both `Name` and `Name@n`.
    pub fn without_copy(self) -> Self {
        self.split_copy().map_or(self, |(original, _)| original)
    }

    /// The stem of copy number `n`. The first entry of a name has no number, so the copies start at 2.
    pub fn with_copy(self, n: u32) -> String {
        format!("{}@{n}", self.0)
    }

    /// Whether this is `catalog_N`, or a copy of it.
    pub fn is_name_table(self) -> bool {
        let Some((start, number)) = self.without_copy().0.split_at_checked(NAME_TABLE_STEM.len()) else {
            return false;
        };
        start.eq_ignore_ascii_case(NAME_TABLE_STEM) && number.parse::<u32>().is_ok()
    }

    /// The stem of the name table with this number.
    pub fn of_name_table(number: u32) -> String {
        format!("{NAME_TABLE_STEM}{number}")
    }
}

impl<'a> AssetName<'a, [u8]> {
    /// The three hashes that a `key` field stores beside this string, in their stored order: those of the
    /// instance, the type and the group. That of a missing part is 0.
    pub fn key_field_hashes(self) -> [u32; 3] {
        let id_or_zero = |part: &[u8]| if part.is_empty() { 0 } else { hash::id(part) };
        let group = self.stem.prefix().unwrap_or_default();
        let is_prop = self.extension.eq_ignore_ascii_case(PROP.as_bytes());
        let type_word = if is_prop { PROP_TYPE_ID } else { id_or_zero(self.extension) };
        [hash::id(self.stem.without_prefix()), type_word, id_or_zero(group)]
    }
}

impl fmt::Display for AssetName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dot = if self.extension.is_empty() { "" } else { "." };
        write!(f, "{}{dot}{}", self.stem.0, self.extension)
    }
}

// These are written out because `derive` would demand that the text itself be `Copy`.
impl<T: ?Sized> Copy for Stem<'_, T> {}
impl<T: ?Sized> Clone for Stem<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for AssetName<'_, T> {}
impl<T: ?Sized> Clone for AssetName<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parts(name: AssetName<'_>) -> (Option<&str>, &str, &str) {
        (name.stem.prefix(), name.stem.without_prefix(), name.extension)
    }

    #[test]
    fn a_recorded_name_loses_its_folder_and_splits_at_the_last_dot() {
        assert_eq!(parts(AssetName::parse("_generated/a!b!c.d.Noun")), (Some("a!b"), "c.d", "Noun"));
        assert_eq!(parts(AssetName::parse(r"x.y\Sword")), (None, "Sword", ""));
    }

    #[test]
    fn a_key_keeps_its_slashes_and_splits_at_the_last_dot_after_its_prefix() {
        assert_eq!(parts(AssetName::parse_key("a.b!c/d.e.f")), (Some("a.b"), "c/d.e", "f"));
        assert_eq!(parts(AssetName::parse_key("a.b!c")), (Some("a.b"), "c", ""));
        assert_eq!(AssetName::parse_key(&b"0x7!Noun"[..]).key_field_hashes(), [0x33A3_46AD, 0, 7]);
    }

    #[test]
    fn a_key_to_a_property_list_has_the_id_of_that_type() {
        let type_word = |key: &str| AssetName::parse_key(key.as_bytes()).key_field_hashes()[1];
        assert_eq!(
            ["a.prop", "a.b.PROP", "a.prop.Noun"].map(type_word),
            [0x00B1_B104, 0x00B1_B104, 0x33A3_46AD]
        );
    }

    #[test]
    fn a_reference_loses_bin_only_behind_another_type() {
        assert_eq!(parts(AssetName::parse_reference("dir/a.Noun.BIN")), (None, "a", "Noun"));
        assert_eq!(parts(AssetName::parse_reference("dir.x/a.bin")), (None, "a", "bin"));
    }

    #[test]
    fn a_file_name_needs_a_stem_and_a_dot() {
        assert_eq!(AssetName::parse_file_name(r"a\b.Noun").map(parts), Some((None, r"a\b", "Noun")));
        assert!(AssetName::parse_file_name(".Noun").is_none());
        assert!(AssetName::parse_file_name("Noun").is_none());
    }

    #[test]
    fn text_hashes_as_the_bytes_that_a_package_stores_for_it() {
        assert_eq!(Stem("level!café").instance(), Stem(&b"caf\xe9"[..]).instance());
        assert_eq!(Stem("level!0x100000000").instance(), 1 << 32);
    }

    #[test]
    fn only_a_number_makes_a_copy() {
        let split = |stem| Stem(stem).split_copy().map(|(original, n)| (original.0, n));
        assert_eq!(["a@b@2", "a@b", "a@"].map(split), [Some(("a@b", 2)), None, None]);
    }

    #[test]
    fn of_the_type_bin_only_name_tables_have_a_format() {
        let names = ["Catalog_131.BIN", "catalog_7@2.bin", "catalog_x.bin", "a.bin", "a.Noun"];
        let without_format = names.map(|name| AssetName::parse(name).is_bin_without_format());
        assert_eq!(without_format, [false, false, true, true, false]);
    }
}
