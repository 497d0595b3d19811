//! Signs that a field is read at the wrong place, although its asset may end exactly.

use super::FieldVisit;
use crate::base::input::u32_at;
use crate::name::AssetName;
use crate::schema::Ty;
use crate::value::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, thiserror::Error)]
pub enum Anomaly {
    #[error("a key's hashes disagree with its string")]
    KeyHash,
    #[error("a bool is neither 0 nor 1")]
    Bool,
    #[error("an array's pointer and count disagree")]
    PointerAndCount,
}

impl FieldVisit<'_, '_> {
    #[inline]
    pub fn anomaly(&self) -> Option<Anomaly> {
        let data = self.node.document().data();
        match (self.ty, self.node.kind()) {
            (_, Kind::Bool) => (data[self.at] > 1).then_some(Anomaly::Bool),
            (Ty::Key, Kind::Text) if !self.node.bytes().is_empty() => {
                let name = AssetName::parse_key(self.node.bytes());
                let [instance, _, group] = name.key_words();
                // Nobody knows the group word of a key like `@palette_config!name`.
                let group_known = name.stem.prefix().is_some_and(|group| !matches!(group, [] | [b'@', ..]));
                let agree =
                    u32_at(data, self.at) == instance && (!group_known || u32_at(data, self.at + 8) == group);
                (!agree).then_some(Anomaly::KeyHash)
            }
            (Ty::Array { count_offset, .. }, _) => {
                let (pointer, count) = (u32_at(data, self.at), u32_at(data, self.at + count_offset));
                ((pointer == 0) != (count == 0)).then_some(Anomaly::PointerAndCount)
            }
            _ => None,
        }
    }
}
