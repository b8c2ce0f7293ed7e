"""From sampled addresses to the user's lines and loops, through inlining."""

import os
import re
import subprocess
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import NamedTuple

from orchestrator.digest import digest
from orchestrator.evidence.source_loops import SourceLine, SourceLoops
from orchestrator.model.builds import Build
from orchestrator.model.function_names import source_name
from orchestrator.model.languages import language_of
from orchestrator.model.profiles import ProfiledLoop
from orchestrator.model.sources import Sources

_PLACE = re.compile(r"(.*?):(\d+)(?: \(discriminator \d+\))?")
_MAX_TEXT = 200


class Frame(NamedTuple):
    """A function, inlined or not, and the line that it has reached."""

    function: str
    file: str = ""  # empty unless the source is the user's
    line: int = 0
    loop: ProfiledLoop | None = None


class SourceLines:
    """Serves one build."""

    def __init__(self, build: Build, sources: Sources) -> None:
        self._build, self._sources = build, sources
        self._implicit_loops = build.evidence.source_loops.keys()
        self._loops = SourceLoops({Path(name): file.content for name, file in sources.files.items()})
        self._own_name = cache(self._find_own_name)
        self._frame = cache(self._make_frame)
        self._text_and_digest = cache(self._read_loop)

    def frames_at(self, binary: Path, addresses: Collection[int]) -> list[list[Frame]]:
        """For each address, the innermost function first. Raises OSError without the binary utilities."""
        # The first time that addr2line meets an inlined static C++ function, it names the one around it.
        asked = "".join(f"{address:#x}\n" * 2 for address in addresses).encode()
        argv = ["addr2line", "--addresses", "--functions", "--inlines", "--demangle", f"--exe={binary}"]
        answer = os.fsdecode(subprocess.run(argv, input=asked, capture_output=True, check=False).stdout)
        entries = [
            entry.splitlines() for entry in re.split(r"^0x[0-9a-f]+\n", answer, flags=re.MULTILINE)[1:]
        ]
        frames = [list(map(self._frame, lines[::2], lines[1::2])) for lines in entries[1::2]]
        return frames if len(frames) == len(addresses) else [[] for _ in addresses]

    def _make_frame(self, function: str, place: str) -> Frame:
        function = source_name(function).replace("??", "")
        found = _PLACE.fullmatch(place.replace(":?", ":0"))
        if not (found and (name := self._own_name(os.path.normpath(found[1])))):
            return Frame(function)
        function = function.removesuffix("_") if language_of(name) == "fortran" else function
        file = Path(name).name if name.startswith(("/", "../")) else name  # as the evidence names it
        line = int(found[2])
        return Frame(function, file, line, self._loop(function, file, SourceLine(Path(name), line)))

    def _loop(self, function: str, file: str, place: SourceLine) -> ProfiledLoop | None:
        loop = self._loops.loop_around(place)
        if not (loop or (file, place.line) in self._implicit_loops):
            return None
        first, last = (loop.line, loop.last) if loop else (place.line, place.line)
        return ProfiledLoop(file, first, function, *self._text_and_digest(place.path, first, last))

    def _read_loop(self, path: Path, first: int, last: int) -> tuple[str, str]:
        text = [self._loops.text(SourceLine(path, line)) for line in range(first, last + 1)]
        return text[0][:_MAX_TEXT], digest("".join("".join(text).split()))[:8]

    def _find_own_name(self, path: str) -> str:
        """The kernel's file that was compiled at this path, or one that its build made. Else empty."""
        is_built = Path(path).is_relative_to(Path(self._build.folder).resolve())
        return kernels_file(path, self._sources) or (path if is_built else "")


def kernels_file(path: str, sources: Sources) -> str:
    """The name of the kernel's file whose copy lies, or lay, at this path. Empty if there is none."""
    file = Path(path)
    names = (name for name in sources.files if f"/{path}".endswith(f"/{name.replace('../', '')}"))
    name = max(names, key=len, default="")
    is_another = (
        name and file.is_absolute() and file.is_file() and file.read_bytes() != sources.files[name].content
    )
    return "" if is_another else name
