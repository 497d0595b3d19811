"""The game's hash of bytes, of a name and of a key. "Names" in docs/formats.md gives the rules."""

PROP_TYPE_ID = 0x00B1B104


def fnv(data: bytes) -> int:
    """32-bit FNV-1, which multiplies before the xor."""
    value = 0x811C9DC5
    for byte in data:
        value = (value * 0x01000193 & 0xFFFFFFFF) ^ byte
    return value


def name_hash(name: str) -> int:
    return fnv(name.encode().lower())


def key_words(text: str) -> tuple[int, int, int]:
    """The instance, type and group words of `[group!]name[.type]`. That of a missing part is 0."""
    group, _, name = text.rpartition("!")
    type_word = 0
    if "." in name:
        name, _, extension = name.rpartition(".")
        type_word = PROP_TYPE_ID if extension.lower() == "prop" else name_hash(extension)
    instance = int(name, 16) if name.startswith("0x") else name_hash(name)
    return instance, type_word, name_hash(group) if group else 0
