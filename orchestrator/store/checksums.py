"""The checksums of a run: one for each chunk, in its `zarr.json`, and one for that file itself."""

import json
import zlib
from collections.abc import Mapping
from typing import Any

from msgspec import Struct

CHUNKS_ATTRIBUTE, SEAL_ATTRIBUTE = "checksums", "metadata_crc"
# Only our writer starts the file so. Another program that edits it lays it out in its own way.
_SEALED = f'{{"attributes":{{"{SEAL_ATTRIBUTE}":"'.encode()
_SEAL_DIGITS = 8


class Checksum(Struct, frozen=True, array_like=True):
    """The size and CRC-32 of a chunk's file, and of the decompressed values that were committed with it.

    A last chunk is written again, with more values, before the metadata is. The second pair outlasts that.
    """

    size: int
    crc: int
    values_size: int
    values_crc: int

    @classmethod
    def of(cls, chunk: bytes, values: bytes) -> "Checksum":
        return cls(len(chunk), zlib.crc32(chunk), len(values), zlib.crc32(values))

    def flaw(self, chunk: bytes | None, may_have_grown: bool = False) -> str:
        """What is wrong with this file, if anything."""
        if chunk is None:
            return "is missing"
        if (len(chunk), zlib.crc32(chunk)) == (self.size, self.crc):
            return ""
        values = decompressed(chunk) if may_have_grown else None
        if values is not None and zlib.crc32(values[: self.values_size]) == self.values_crc:
            return ""
        if len(chunk) != self.size:
            return f"has {len(chunk):,} bytes instead of {self.size:,}"
        return "does not match its checksum"


def decompressed(chunk: bytes) -> bytes | None:
    """None if it is not a whole Zstandard frame."""
    from numcodecs import Zstd  # Slow to import, and listing runs needs none.

    try:
        return bytes(Zstd().decode(chunk))
    except (RuntimeError, ValueError, MemoryError, OverflowError):  # A damaged header can claim any size.
        return None


def sealed(attributes: Mapping[str, Any], **group: Any) -> bytes:
    """A group's `zarr.json`, whose first attribute is the CRC-32 of all that follows it."""
    text = json.dumps({"attributes": attributes, **group}).removeprefix('{"attributes": {')
    rest = f'", {text}'.encode()
    return _SEALED + _seal(rest) + rest


def is_sealed(metadata: bytes) -> bool:
    return metadata.startswith(_SEALED)


def has_broken_seal(metadata: bytes) -> bool:
    end = len(_SEALED) + _SEAL_DIGITS
    return is_sealed(metadata) and metadata[len(_SEALED) : end] != _seal(metadata[end:])


def _seal(rest: bytes) -> bytes:
    return b"%08x" % zlib.crc32(rest)
