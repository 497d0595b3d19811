//! Values that a right layout would not give. They show that a field is read at the wrong offset, even where
//! its asset ends exactly.

use super::FieldVisit;
use crate::base::input::u32_at;
use crate::name::AssetName;
use crate::schema::{KEY_GROUP_OFFSET, KEY_INSTANCE_OFFSET, Ty};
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
            (Ty::Key(order), Kind::Text) if !self.node.bytes().is_empty() => {
                let hashes = self.at + order.hashes_offset();
                let name = AssetName::parse_key(self.node.bytes());
                let [instance, _, group] = name.key_field_hashes();
                // It is not known what a group such as `@palette_config` hashes to, so its word is not
                // checked.
                let is_group_known =
                    name.stem.prefix().is_some_and(|group| !matches!(group, [] | [b'@', ..]));
                let hashes_agree = u32_at(data, hashes + KEY_INSTANCE_OFFSET) == instance
                    && (!is_group_known || u32_at(data, hashes + KEY_GROUP_OFFSET) == group);
                (!hashes_agree).then_some(Anomaly::KeyHash)
            }
            (Ty::Array { count_offset, .. }, _) => {
                let (pointer, count) = (u32_at(data, self.at), u32_at(data, self.at + count_offset));
                ((pointer == 0) != (count == 0)).then_some(Anomaly::PointerAndCount)
            }
            _ => None,
        }
    }
}
