"""The `typeCrc` of a struct. "The type hash" in docs/formats.md gives the rules."""

import re
import struct

from .catalog import Catalog, Field, Type
from .hashes import fnv, name_hash

# The client's name for each kind of field that it does not call as the catalog does.
CLIENT_NAMES = {
    "u8": "uint8_t", "u16": "uint16_t", "i32": "int", "u32": "uint32_t", "i64": "int64_t", "u64": "uint64_t",
    "f32": "float", "objid": "tObjID", "vec2": "cSPVector2", "vec3": "cSPVector3", "vec4": "cSPVector4",
    "quat": "cSPQuaternion", "chars": "char", "cstr": "char*", "locstr": "cLocalizedAssetString",
}  # fmt: skip


def type_crc(catalog: Catalog, name: str) -> int:
    layout = catalog.structs[name]
    widths = sum(4 if field.type.kind == "key" else field.type.size for field in layout.fields)
    words = [name_hash(re.sub(r"_v\d+$", "", name)), layout.size, widths, layout.type_version]
    for position, field in enumerate(layout.fields):
        if field.type.kind == "enum":
            for label, number in catalog.enum_rows.get(field.type.target, []):
                words += [name_hash(label), number]
        words += [name_hash(field.name), type_word(catalog, field.type), hashed_offset(field), position]
    return fnv(struct.pack(f"<{len(words)}I", *words))


def type_word(catalog: Catalog, of: Type) -> int:
    if of.element:
        return type_word(catalog, of.element)
    if of.kind in ("struct", "nullable"):
        return type_crc(catalog, of.target)
    return name_hash(CLIENT_NAMES.get(of.kind, of.kind))


def hashed_offset(field: Field) -> int:
    if field.registered_offset is not None:
        return field.registered_offset
    # The client registers a key under the offset of its pointer.
    if field.type.kind == "key" and not field.pointer_first:
        return field.offset + 12
    return field.offset
