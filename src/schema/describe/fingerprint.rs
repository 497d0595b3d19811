//! A hash of a layout. It is our own, and unlike the game's `typeCrc` it covers all that the parser goes by.

use sha2::{Digest, Sha256};

use super::Named;
use crate::schema::{Catalog, EnumId, Ty};

/// How many bytes of the SHA-256 make a fingerprint.
const FINGERPRINT_SIZE: usize = 8;

impl Catalog {
    /// Sixteen hex digits that change with any name, type, offset, size or order in a struct or enum, or in
    /// any that it reaches. Notes and confidence play no part.
    pub fn fingerprint(&self, named: Named) -> String {
        let mut hasher = Sha256::new();
        let mut line = |text: String| hasher.update(text + "\n");
        match named {
            Named::Enum(id) => line(self.enum_line(id)),
            Named::Struct(root) => {
                for def in self.reachable_structs(&[root]).into_iter().map(|id| &self[id]) {
                    line(format!("struct {} {} {}", def.name, def.size, def.min_size.unwrap_or(0)));
                    for field in &def.fields {
                        let (ty, size) = (self.spell(&field.ty), self.size_of(&field.ty));
                        let list = if matches!(field.ty, Ty::Repeat { .. }) { "[]" } else { "" };
                        let order = if field.ty.is_pointer_first() { " pointer_first" } else { "" };
                        line(format!("{}\t{}\t{ty}{list}{order}\t{size}", field.offset, field.name));
                        if let Ty::Enum(id) = field.ty.element() {
                            line(self.enum_line(*id));
                        }
                    }
                }
            }
        }
        hasher.finalize()[..FINGERPRINT_SIZE].iter().map(|byte| format!("{byte:02x}")).collect()
    }

    fn enum_line(&self, id: EnumId) -> String {
        let values: String =
            self[id].values.iter().map(|(value, name)| format!("\t{value} {name}")).collect();
        format!("enum {}{values}", self[id].name)
    }
}
