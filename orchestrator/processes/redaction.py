"""Keeps the environment's values out of a traceback or a notice that is going to be stored."""

import os
import socket

from orchestrator.model.secrets import Replacer, is_long_enough


def redacted(text: str) -> str:
    """Puts `$NAME` in place of the value of each of this process's variables."""
    host = socket.gethostname()  # The run stores it anyway.
    return str(
        Replacer(named for named in os.environ.items() if is_long_enough(*named) and named[1] != host)(text)
    )
