"""What a build read outside its own folder: compilers, headers and libraries. Any of them can change."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from orchestrator.errors import PointError
from orchestrator.toolchains.base import Toolchain
from orchestrator.toolchains.dependencies import read_depfile
from orchestrator.toolchains.programs.watch import Invocation

_WITH_VALUE = ("-I", "-D", "-U", "-isystem", "-iquote", "-idirafter", "-include")
_DEFINING_MACROS = ("-std", "-O", "-march", "-fopenmp", "-fsycl", "-cpp")


def outside_inputs(toolchain: Toolchain, calls: Sequence[Invocation], top: Path) -> list[str]:
    names: list[str] = []
    for call in calls:
        compiler = Path(toolchain.which(call.compiler[0]) or call.compiler[0]).resolve()
        names += [str(compiler), *call.linked, *map(str, call.sources)]
        names += [header for source in call.sources for header in _headers(toolchain, call, source)]
    return [name for name in dict.fromkeys(names) if name[0] == "/" and not Path(name).is_relative_to(top)]


def _headers(toolchain: Toolchain, call: Invocation, source: Path) -> list[str]:
    """Asked for afterwards, since the build may use the compiler's listing for itself."""
    with tempfile.NamedTemporaryFile(dir=toolchain.supervisor.scratch) as listing:
        options = [*_header_options(call.arguments), "-M", "-MF", listing.name]
        try:
            toolchain.execute([*call.compiler, *options, str(source)], call.folder)
        except PointError:
            return []
        return [os.path.normpath(call.folder / name) for name in read_depfile(Path(listing.name))]


def _header_options(arguments: Sequence[str]) -> Iterator[str]:
    for previous, word in zip(("", *arguments), arguments, strict=False):
        if previous in _WITH_VALUE or word.startswith(_WITH_VALUE + _DEFINING_MACROS):
            yield word
