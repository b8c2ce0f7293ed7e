"""Params are macros, and a header may use or define the same name. Compiling the headers alone finds out."""

import re
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from orchestrator.errors import PointError
from orchestrator.model.languages import language_of
from orchestrator.toolchains.base import BuildJob, Compiled, Toolchain
from orchestrator.toolchains.dependencies import possible_includes
from orchestrator.toolchains.failures import BuildError

_MACRO_FLAG = re.compile(r"-D([A-Za-z]\w*)=(.*)", re.DOTALL)
_SYSTEM_INCLUDE = re.compile(rb"^[ \t]*#[ \t]*include[ \t]*(<[\w./+-]+>)", re.MULTILINE)
_REDEFINED = re.compile(r"""warning[^:\n]*: ["'](\w+)["'] (?:macro )?redefined""")
_MARK = "kernel_orchestrator_param"
_CURE = "Give it another name, or set `macro: false` if the source does not need it"


class MacroCheck:
    """Compiles jobs, and says which of their macros clash."""

    def __init__(self) -> None:
        self._probe = cache(_probe)

    def compile(self, toolchain: Toolchain, job: BuildJob) -> Compiled:
        """A clash explains a failure. A macro that is defined again is a caveat: the sweep cannot set it."""
        macros = {found[1]: found[2] for found in map(_MACRO_FLAG.fullmatch, job.spec.flags) if found}
        headers = _system_headers(job) if macros else None
        try:
            compiled = toolchain.compile(job)
        except BuildError as error:
            if headers and (clashing := self._clashing(toolchain, headers, macros)):
                lines = (
                    f"{_title(job, name)} is passed with -D, and a system header uses that name. {_CURE}"
                    for name in clashing
                )
                raise error.explained(before="\n".join(lines)) from None
            raise
        lost = dict.fromkeys(macros.keys() & _REDEFINED.findall(compiled.log), "the source")
        if headers:
            lost |= dict.fromkeys(self._redefined(toolchain, headers, macros), "a system header")
        notes = (f"{_title(job, name)} is lost: {lost[name]} defines it again" for name in sorted(lost))
        return replace(compiled, details=replace(compiled.details, notes=(*compiled.details.notes, *notes)))

    def _clashing(
        self, toolchain: Toolchain, headers: tuple[str, ...], macros: Mapping[str, str]
    ) -> list[str]:
        def compiles(*names: str) -> bool:
            flags = ("-c", "-o", "probe.o", *(f"-D{name}={macros[name]}" for name in names))
            return self._probe(toolchain, headers, flags) is not None

        return [] if compiles(*macros) or not compiles() else [name for name in macros if not compiles(name)]

    def _redefined(
        self, toolchain: Toolchain, headers: tuple[str, ...], macros: Mapping[str, str]
    ) -> list[str]:
        """Compilers do not warn of this inside a system header."""
        listing = self._probe(toolchain, headers, ("-E", "-dM", *(f"-D{name}={_MARK}" for name in macros)))
        final = dict(re.findall(r"^#define (\w+)(.*)$", listing or "", re.MULTILINE))
        return [name for name in macros if final.get(name, _MARK).strip() not in (_MARK, macros[name])]


def _title(job: BuildJob, name: str) -> str:
    return f"the param {'' if name in job.kernel.manifest.params else 'or macro '}'{name}'"


def _system_headers(job: BuildJob) -> tuple[str, ...] | None:
    """The ending of the job's main source, then the `<headers>` that its sources include."""
    named = job.variant.source or job.kernel.content_files
    sources = [name for name in named if language_of(name) in ("c", "cpp", "cuda")]
    texts = ((job.folder / name).read_bytes() for name in possible_includes(job.folder, sources, ()))
    headers = dict.fromkeys(header.decode() for text in texts for header in _SYSTEM_INCLUDE.findall(text))
    main = max(sources, key=lambda name: ("c", "cpp", "cuda").index(str(language_of(name))), default="")
    return (Path(main).suffix, *headers) if headers else None


def _probe(toolchain: Toolchain, headers: Sequence[str], flags: Sequence[str]) -> str | None:
    """What the compiler prints for a file of these headers alone. None if it fails."""
    suffix, *names = headers
    with tempfile.TemporaryDirectory(dir=toolchain.supervisor.scratch) as folder:
        source = Path(folder, f"probe{suffix}")
        source.write_text("".join(f"#if __has_include({name})\n#include {name}\n#endif\n" for name in names))
        try:
            compiler = toolchain.compiler(str(language_of(source.name)))
            return toolchain.execute([*compiler, *flags, source.name], source.parent)
        except PointError:
            return None
