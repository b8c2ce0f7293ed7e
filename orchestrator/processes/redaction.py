"""Keeps the environment's values, and other secrets, out of text that is going to be stored."""

import os
import re
import socket
from collections.abc import Iterable

# Shorter values are words and numbers that any text may hold by chance.
_SHORTEST, _SHORTEST_SECRET = 8, 4
_NAMES_A_SECRET = re.compile(r"TOKEN|SECRET|PASS|KEY|CREDENTIAL", re.IGNORECASE)


def redacted(text: str, more: Iterable[tuple[str, str]] = ()) -> str:
    """Puts `$NAME` in place of the value of each of this process's variables, and of `more`."""
    names = {
        form: name
        for name, value in (*os.environ.items(), *more)
        if len(value.strip()) >= (_SHORTEST_SECRET if _NAMES_A_SECRET.search(name) else _SHORTEST)
        for form in (value, repr(value)[1:-1])
    }
    names.pop(socket.gethostname(), None)  # The run stores it anyway.
    pattern = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return re.sub(pattern, lambda found: f"${names[found[0]]}", text) if names else text
