"""Lengths of time as users write them, for a wall time or a search's budget."""

import math
import re
from decimal import Decimal

_NUMBER = r"(\d+(?:\.\d*)?|\.\d+) ?"
_WITH_UNITS = re.compile(rf"(?:{_NUMBER}d *)?(?:{_NUMBER}h *)?(?:{_NUMBER}m(?:in)? *)?(?:{_NUMBER}s)?")
# A bare number and MM:SS are left out: batch systems disagree on what they mean.
_CLOCK = re.compile(r"(?:(\d+)-)?(\d+):([0-5]\d):([0-5]\d)")
_UNIT_SECONDS = (86400, 3600, 60, 1)


def seconds_in(text: str) -> float:
    """The seconds in `90s`, `1.5h`, `1d 2h 30min` or `[D-]HH:MM:SS`; 0 for any other text."""
    match = _CLOCK.fullmatch(text.strip()) or _WITH_UNITS.fullmatch(text.strip())
    parts = zip(match.groups("0"), _UNIT_SECONDS, strict=True) if match else ()
    seconds = float(sum(Decimal(count) * unit for count, unit in parts))
    return seconds if math.isfinite(seconds) else 0.0
