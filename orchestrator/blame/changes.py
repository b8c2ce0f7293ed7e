"""Two flag sets as a list of changes, any subset of which makes a flag set between them."""

import difflib
import re
import shlex
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from orchestrator.model.flags import split_flags

_TAKES_ARGUMENT = re.compile(
    r"-[DUILlx]|-X\w+|-mllvm|--param|-include|-isystem|-arch|-gencode|--?maxrregcount|--?ptxas-options"
    r"|--compiler-options|--gpu-architecture|-fp-model|-target|--?(ftz|fmad|prec-div|prec-sqrt|dopt)"
)


@dataclass(frozen=True)
class Change:
    """One flag is added, removed, or replaced by another value of the same option."""

    old: str
    new: str

    def __str__(self) -> str:
        if self.old and self.new:
            return f"{self.new} for {self.old}" if self.old != self.new else f"moving {self.new}"
        return self.new or f"without {self.old}"


def _whole_flags(text: str) -> list[str]:
    """Splits a flag set. A flag and its separate argument stay together."""
    words = iter(split_flags(text))
    flags = []
    for word in words:
        argument = next(words, None) if _TAKES_ARGUMENT.fullmatch(word) else None
        flags.append(shlex.join([word] if argument is None else [word, argument]))
    return flags


def _option(flag: str) -> str:
    if re.fullmatch(r"-O\w*", flag):
        return "-O"
    return re.sub(r"^-([fm])no-", r"-\1", flag.rpartition("=")[0] or flag)


class FlagDifference:
    """The changes between two flag sets. None gives the first and all the second, each in its own order."""

    def __init__(self, old: str, new: str) -> None:
        olds, news = _whole_flags(old), _whole_flags(new)
        self._slots: list[tuple[str, str]] = []  # In order: a flag, and whether it is old, new or in both.
        matcher = difflib.SequenceMatcher(None, olds, news, autojunk=False)
        for tag, old_from, old_to, new_from, new_to in matcher.get_opcodes():
            self._slots += [(flag, "both" if tag == "equal" else "old") for flag in olds[old_from:old_to]]
            self._slots += [(flag, "new") for flag in news[new_from:new_to] if tag != "equal"]
        removed, added = ([flag for flag, side in self._slots if side == wanted] for wanted in ("old", "new"))
        self.changes = _paired(list(dict.fromkeys(removed)), list(dict.fromkeys(added)))

    def flags(self, applied: Collection[Change]) -> str:
        removed, added = {change.old for change in applied}, {change.new for change in applied}
        dropped = {(flag, "old") for flag in removed}
        kept = (
            slot for slot in self._slots if slot not in dropped and (slot[1] != "new" or slot[0] in added)
        )
        return " ".join(flag for flag, _ in kept)


def _paired(removed: list[str], added: Sequence[str]) -> list[Change]:
    changes = []
    for flag in added:
        old = next((other for other in removed if _option(other) == _option(flag)), "")
        if old:
            removed.remove(old)
        changes.append(Change(old, flag))
    return changes + [Change(flag, "") for flag in removed]
