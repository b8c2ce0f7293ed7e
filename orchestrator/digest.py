"""Content keys."""

import hashlib
import json
from typing import Any

import msgspec

_HEX_DIGITS = 20


def digest_bytes(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:_HEX_DIGITS]


def digest(*parts: Any) -> str:
    """Parts are JSON values or dataclasses or structs of them."""
    return digest_bytes(_ENCODER.encode(parts).encode())


def _fields(record: Any) -> Any:
    return msgspec.structs.asdict(record) if isinstance(record, msgspec.Struct) else vars(record)


_ENCODER = json.JSONEncoder(sort_keys=True, default=_fields)
