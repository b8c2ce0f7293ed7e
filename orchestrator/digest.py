"""Content keys."""

import hashlib
import json
from typing import Any

_HEX_DIGITS = 20


def digest_bytes(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:_HEX_DIGITS]


def digest(*parts: Any) -> str:
    """Parts are JSON values or dataclasses of them."""
    return digest_bytes(json.dumps(parts, sort_keys=True, default=vars).encode())
