"""Flag sets: text as the user wrote it, split like a shell would but never run by one."""

import shlex
from collections.abc import Mapping
from functools import cache

from orchestrator.errors import ConfigError

FlagSets = tuple[str, ...] | Mapping[str, tuple[str, ...]]  # for every toolchain, or by toolchain

_CUT_AT_A_COMMA = ("-Wl", "-Wa", "-Wp")


@cache
def split_flags(text: str) -> tuple[str, ...]:
    try:
        return tuple(shlex.split(text))
    except ValueError as error:
        raise ConfigError(f"cannot split the flags {text!r}: {error}") from None


def flag_set_problem(text: str) -> str | None:
    """Why this cannot be a whole flag set, if it cannot."""
    try:
        words = split_flags(text)
    except ConfigError as error:
        return str(error)
    if any(word[:1] in "–—−" for word in words if word):
        return f"{text!r} has a typographic dash; type a plain '-'"
    if words and (words[-1] in _CUT_AT_A_COMMA or not words[0].startswith(("-", "@", "{"))):
        return (
            f"{text!r} is not a flag set. A comma splits an unquoted list, so quote each flag set, as in "
            """["-O2", "-O2 -Wl,-z,now"], or on the command line 'sweep.flags=["-O2","-O2 -Wl,-z,now"]'"""
        )
    return None
