"""Products of an earlier build that lie in the user's folder. They must never stand in for ours."""

from dataclasses import dataclass
from pathlib import Path

from orchestrator.model.languages import language_of
from orchestrator.model.sources import Sources

_ARCHIVES = (b"!<arch>\n", b"!<thin>\n")
# ELF of either word size and byte order, and LLVM's bitcode.
_CODE = (*(b"\x7fELF%c%c\1" % (size, order) for size in (1, 2) for order in (1, 2)), b"BC\xc0\xde")
_MADE_FROM_A_SOURCE = (".o", ".obj", ".lo", ".ptx", ".cubin", ".fatbin")


@dataclass(frozen=True)
class Leftovers:
    """A library, or an object that has no source, may be a vendor's: the build may turn out to need it.

    Other machine code that cannot be executed may be the program's input, and stays.
    """

    stale: frozenset[str]
    maybe_needed: frozenset[str]
    maybe_data: frozenset[str]


def find_leftovers(sources: Sources) -> Leftovers:
    stems = {Path(name).stem for name in sources.files if language_of(name)}
    stale: set[str] = set()
    maybe_needed: set[str] = set()
    maybe_data: set[str] = set()
    for name, file in sources.files.items():
        path = Path(name)
        is_code = file.content.startswith(_CODE)
        if path.name == "CMakeCache.txt" or "CMakeFiles" in path.parts or path.suffix == ".gch":
            stale.add(name)
        elif path.suffix in _MADE_FROM_A_SOURCE and (is_code or path.suffix != ".obj"):
            (stale if path.name.partition(".")[0] in stems else maybe_needed).add(name)
        elif (
            (path.suffix in (".a", ".lib") and file.content.startswith(_ARCHIVES))
            or (is_code and ".so" in path.suffixes)
            or (path.suffix in (".mod", ".smod") and file.content.startswith(b"\x1f\x8b"))
        ):
            maybe_needed.add(name)
        elif is_code or file.content.startswith(_ARCHIVES):
            (stale if is_code and file.executable else maybe_data).add(name)
    return Leftovers(frozenset(stale), frozenset(maybe_needed), frozenset(maybe_data))
