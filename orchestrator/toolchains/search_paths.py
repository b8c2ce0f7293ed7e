"""The folders in which a new file could take the place of one that a build read."""

import os
import re
import shlex
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from orchestrator.errors import PointError
from orchestrator.model.sources import SourceFile

MAX_FLAGS_BYTES = 256 << 10

# In a flag, a variable or a compiler's report: alone, after a short option, or in a list.
_ABSOLUTE = re.compile(r"(?:^ ?|^-\w+|[=:,])(/[^=:,\n]*)", re.MULTILINE)
_REPORTED = re.compile(
    r'^ (/[^\n]*?)(?: \(framework directory\))?$|directory "(/.*)"$|^libraries: (.*)', re.M
)


def with_flag_files(words: Sequence[str], own: Mapping[str, SourceFile]) -> list[str]:
    """These flags, and those of each `@file` that they or such a file name."""
    pending, found = list(words), dict[str, None]()
    while pending:
        if (word := pending.pop()) not in found:
            found[word] = None
            pending += _flags_in_file(word[1:], own) if word.startswith("@") else []
    return list(found)


def named_folders(texts: Iterable[str]) -> set[str]:
    """The absolute paths in these flags or variables, whether or not there is such a folder yet."""
    return {os.path.normpath(path) for text in texts for path in _ABSOLUTE.findall(text)}


def reported_folders(report: str) -> set[str]:
    """Those that a compiler's `-v` and `-print-search-dirs` say it looks in."""
    lines = ("".join(groups) for groups in _REPORTED.findall(report))
    return {os.path.realpath(path) for path in named_folders(line for line in lines if " -" not in line)}


def watched_folders(searched: Collection[str], read: Iterable[str]) -> set[str]:
    """Those whose list of names must stay as it is. Each ends with a slash.

    A header that was read as `sys/types.h` is also hidden by one in another folder's `sys`.
    """
    parents = {os.path.realpath(Path(name).parent) for name in read if name.startswith("/")}
    tops = {*map(os.path.realpath, searched), *parents}
    below = {parent[len(top) + 1 :] for parent in parents for top in tops if parent.startswith(f"{top}/")}
    steps = {str(step) for path in map(Path, below) for step in (path, *path.parents[:-1])}
    inner = (f"{top}/{step}" for top in tops for step in steps)
    return {f"{folder.rstrip('/')}/" for folder in (*searched, *parents, *filter(os.path.isdir, inner))}


def _flags_in_file(name: str, own: Mapping[str, SourceFile]) -> list[str]:
    with suppress(OSError, KeyError, ValueError):
        if name.startswith("/"):
            with Path(name).open("rb") as file:
                content = file.read(MAX_FLAGS_BYTES + 1)
        else:
            content = own[os.path.normpath(name)].content
        if len(content) > MAX_FLAGS_BYTES:
            raise PointError(
                "build_failed", f"@{name}: a file of flags is limited to {MAX_FLAGS_BYTES >> 10} KiB"
            )
        return shlex.split(os.fsdecode(content))
    return []
