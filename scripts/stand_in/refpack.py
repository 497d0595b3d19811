"""A greedy RefPack compressor."""

# The header that it writes has three bytes for the size.
SIZE_LIMIT = 1 << 24
LONGEST_COPY = 1028
LONGEST_LITERAL_RUN = 112


def copy_command(literals: int, length: int, distance: int) -> bytes:
    """The shortest command for a copy after up to three literals, or nothing if none can express it."""
    back = distance - 1
    if length <= 10 and back < 1 << 10:
        return bytes((back >> 8 << 5 | (length - 3) << 2 | literals, back & 255))
    if 4 <= length <= 67 and back < 1 << 14:
        return bytes((0x80 | length - 4, literals << 6 | back >> 8, back & 255))
    if length >= 5 and back < 1 << 17:
        extra = length - 5
        first = 0xC0 | back >> 16 << 4 | extra >> 8 << 2 | literals
        return bytes((first, back >> 8 & 255, back & 255, extra & 255))
    return b""


def append_command(out: bytearray, literals: bytes, command: bytes) -> None:
    """A command carries at most three literals, so the others go before it, in runs of their own."""
    in_runs = len(literals) & ~3
    if in_runs:
        for start in range(0, in_runs, LONGEST_LITERAL_RUN):
            run = literals[start : min(start + LONGEST_LITERAL_RUN, in_runs)]
            out.append(0xE0 | len(run) // 4 - 1)
            out += run
    out += command
    out += literals[in_runs:]


def compress(data: bytes) -> bytes:
    size = len(data)
    out = bytearray(b"\x10\xfb" + size.to_bytes(3, "big"))
    # Where each sequence of three or four bytes was last seen.
    seen: dict[bytes, int] = {}
    written = at = 0
    while at + 4 <= size:
        four, three = data[at : at + 4], data[at : at + 3]
        source = seen.get(four, seen.get(three))
        seen[four] = seen[three] = at
        if source is not None:
            length, limit = 3, min(LONGEST_COPY, size - at)
            while length < limit and data[source + length] == data[at + length]:
                length += 1
            command = copy_command((at - written) & 3, length, at - source)
            if command:
                append_command(out, data[written:at], command)
                written = at = at + length
                continue
        at += 1
    stop = 0xFC | (size - written) & 3
    append_command(out, data[written:], bytes((stop,)))
    return bytes(out)
