//! Chooses assets by type, by name and by chance.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use super::{Asset, Assets, Child, Directory, Error, ErrorKind, types};
use crate::base::text;

#[derive(Default)]
pub struct Selection {
    types: Vec<String>,
    globs: GlobSet,
    /// How many to keep, and the seed.
    sample: Option<(usize, u64)>,
}

impl Selection {
    /// With no types or no globs, any will do. A glob is matched, in any letter case, against `Name.Type`
    /// and against `Type/group/Name.Type`.
    pub fn new(
        types: &[String],
        globs: &[String],
        sample: Option<(usize, u64)>,
    ) -> Result<Self, globset::Error> {
        let mut set = GlobSetBuilder::new();
        for glob in globs {
            set.add(GlobBuilder::new(glob).case_insensitive(true).build()?);
        }
        Ok(Self { types: types.to_vec(), globs: set.build()?, sample })
    }

    /// Fails if a type is neither a format nor found in any of `all`: it is then most likely misspelt.
    pub fn check_types(&self, all: &[&Assets]) -> Result<(), Error> {
        for name in &self.types {
            let knows = |assets: &&Assets| {
                assets.catalog.format_named(name).is_some()
                    || assets.iter().any(|asset| is_of_type(asset, name))
            };
            if !all.iter().any(knows) {
                let nearest = text::did_you_mean(name, all.iter().flat_map(|assets| type_names(assets)));
                return Err(Error::new(ErrorKind::NotFound, format!("there is no type {name}{nearest}")));
            }
        }
        Ok(())
    }

    /// Whether `asset` passes the types and the globs.
    pub fn admits(&self, asset: Asset<'_>) -> bool {
        (self.types.is_empty() || self.types.iter().any(|name| is_of_type(asset, name)))
            && (self.globs.is_empty()
                || self.globs.is_match(asset.name())
                || self.globs.is_match(asset.path()))
    }

    /// The chosen ones among `candidates`, in their order.
    pub fn choose<'a>(&self, candidates: impl Iterator<Item = Asset<'a>>) -> Vec<Asset<'a>> {
        let mut chosen: Vec<_> = candidates.filter(|&asset| self.admits(asset)).collect();
        if let Some((count, seed)) = self.sample {
            chosen.sort_by_cached_key(|asset| lot(*asset, seed));
            chosen.truncate(count);
            chosen.sort_by_key(|asset| asset.index());
        }
        chosen
    }
}

pub(super) fn is_of_type(asset: Asset<'_>, name: &str) -> bool {
    asset.type_name().eq_ignore_ascii_case(name) || types::candidates(name).contains(&asset.key().type_id)
}

fn type_names(assets: &Assets) -> impl Iterator<Item = &str> {
    let folders =
        assets.directory.children(Directory::ROOT).iter().filter(|child| matches!(child, Child::Folder(_)));
    let formats = assets.catalog.formats().iter().map(|format| format.name.as_str());
    folders.map(|&folder| assets.directory.name(folder)).chain(formats)
}

/// A number that depends only on the key and the seed, so that a sample is the same in every release, and
/// nearly the same in two builds of the game. The mixing step is SplitMix64's.
fn lot(asset: Asset<'_>, seed: u64) -> u64 {
    let key = asset.key();
    [u64::from(key.type_id) << 32 | u64::from(key.group), key.instance].into_iter().fold(
        seed,
        |state, word| {
            let mut z = (state ^ word).wrapping_add(0x9E37_79B9_7F4A_7C15);
            z = (z ^ (z >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
            z = (z ^ (z >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
            z ^ (z >> 31)
        },
    )
}
