"""The fault benchmark's damage to files."""

import random
import shutil
from contextlib import suppress
from pathlib import Path

from witness import Witness, attributes

_COMMANDS = ("show", "best", "compare", "check", "history", "explain", "fit")
_SHARE_LEFT_DAMAGED = 0.25  # The others are put right, so that not every run ends up damaged.
_SHARE_OF_WHOLE_CACHES = 0.1


def harm_file(path: Path, chance: random.Random) -> str:
    """Deletes it, cuts it short or flips one bit, and says which."""
    how, content = chance.choice(("deleted", "cut", "flipped")), bytearray(path.read_bytes())
    place, bit = int(chance.random() * len(content)), chance.randrange(8)
    if how == "deleted" or not content:
        path.unlink()
        return "deleted"
    content[place] ^= 1 << bit
    path.write_bytes(content[:place] if how == "cut" else content)
    return how


def harm_cache(cache: Path, chance: random.Random) -> str:
    """Empty if there was nothing to harm."""
    with suppress(FileNotFoundError, IndexError):  # A worker has just moved it.
        files = sorted(path for path in cache.rglob("*") if path.is_file() and path.stat().st_size)
        if files and chance.random() < _SHARE_OF_WHOLE_CACHES:
            shutil.rmtree(cache, ignore_errors=True)
            return "whole caches deleted"
        return f"cache files {harm_file(chance.choice(files), chance)}"
    return ""


class RunHarmer:
    def __init__(self, witness: Witness) -> None:
        self._witness = witness
        self._originals: list[tuple[Path, Path, bytes]] = []  # each with its run and its file

    def harm(self, run: Path, has_ended: bool, chance: random.Random) -> str:
        """Harms one file of a run, and asks the product about it."""
        self._witness.expect_harm(run)
        chunks = sorted(run.glob("*/c.*"))
        path = chance.choice([run / "zarr.json", chance.choice(chunks), chance.choice(chunks)])
        original = run, path, path.read_bytes()
        how = harm_file(path, chance)
        self._witness.question(run, has_ended, chance.choice(_COMMANDS))
        if has_ended and chance.random() < _SHARE_LEFT_DAMAGED:
            self._witness.check_history()
            self._originals.append(original)
        elif has_ended:
            self._undo(*original)
        return f"store files {how}"

    def undo_oldest(self) -> list[Path]:
        """Puts right the run that has been left damaged longest, if there is one."""
        return [self._undo(*self._originals.pop(0))] if self._originals else []

    def _undo(self, run: Path, path: Path, content: bytes) -> Path:
        path.write_bytes(content)
        del self._witness.harmed[run]
        return run


def has_rows(run: Path) -> bool:
    return bool(attributes(run).get("counts"))
