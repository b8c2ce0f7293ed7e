"""CUDA kernels through NVRTC, with exactly the options asked for. CuPy's compiler would add its own."""

import importlib.util
import os
import re
import shlex
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from orchestrator.errors import PointError
from orchestrator.planning.calls import BuildSpec
from orchestrator.planning.kernel import Kernel
from orchestrator.processes.service import Service
from orchestrator.toolchains.base import BuildJob, Compiled, Identity, Toolchain, build_failure
from orchestrator.toolchains.cuda import device_code, target_in_flags

_INCLUDE = re.compile(rb'^[ \t]*#[ \t]*include[ \t]*[<"]([^>"\r\n]+)', re.MULTILINE)
_FOLDER_FLAG = re.compile(r"(?:^|\0)(?:-I|--include-path)[=\0]?([^\0]+)")
_HEADER_FLAG = re.compile(r"(?:^|\0)(?:-include|--pre-include)[=\0]([^\0]+)")


class Kind(Toolchain):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._idle: SimpleQueue[Service] = SimpleQueue()

    def identify(self, kernel: Kernel, spec: BuildSpec) -> Identity:
        return Identity(self.version("cuda"), self._description[0])

    def version(self, language: str) -> str:
        return self._description[0].partition(" (")[0]

    def compile(self, job: BuildJob) -> Compiled:
        sources = job.variant.source
        target = [] if target_in_flags(job.spec.flags) else [f"--gpu-architecture={job.spec.target}"]
        options = [*target, "--ptxas-options=-v", "-I.", *job.spec.flags]
        text = "".join(f'#include "{source}"\n' for source in sources).encode()
        toolkit = [f"-I{folder}" for folder in self._description[1]]
        try:
            result = self._call("compile", str(job.folder), text, options + toolkit, job.spec.entries)
        except PointError as error:
            raise PointError("build_failed", f"NVRTC {error}") from None
        command = shlex.join(["nvrtc", *result.options, *sources])
        if not result.image:
            failure = build_failure(command, result.log)
            if "__nv_name_map" in result.log and not any(f"{source}(" in result.log for source in sources):
                wanted = " or ".join(f"'{entry}'" for entry in job.spec.entries)
                raise PointError(failure.status, f"the entry {wanted} is missing from the source:\n{failure}")
            raise failure
        read = _included_files(job.folder, sources, options)
        return device_code(
            job, result.image, result.symbols, command, result.log, read, self.measure.evidence
        )

    @cached_property
    def _description(self) -> tuple[str, list[str]]:
        if not (importlib.util.find_spec("cuda") and importlib.util.find_spec("cuda.bindings")):
            raise self.missing("NVRTC")
        try:
            description: tuple[str, list[str]] = self._call("describe")
        except PointError:
            raise self.missing("NVRTC") from None
        return description

    def _call(self, method: str, *arguments: Any) -> Any:
        """Children are kept, because loading NVRTC takes longer than most compilations."""
        try:
            child = self._idle.get_nowait()
        except Empty:
            child = Service(self.supervisor, "orchestrator.toolchains.nvrtc_child:Nvrtc", self.environment)
        try:
            return child.call(method, *arguments, timeout=self.measure.build_timeout)
        finally:
            self._idle.put(child)


def _included_files(folder: Path, sources: Sequence[str], options: Sequence[str]) -> list[str]:
    """NVRTC does not list what it read, so this lists all that it could have read outside the toolkit."""
    joined = "\0".join(options)
    search = _FOLDER_FLAG.findall(joined)
    found: dict[str, None] = {}
    unread = [*sources, *(f"{place}/{name}" for name in _HEADER_FLAG.findall(joined) for place in search)]
    unread += _HEADER_FLAG.findall(joined)
    while unread:
        name = os.path.normpath(unread.pop())
        if name not in found and (folder / name).is_file():
            found[name] = None
            headers = map(os.fsdecode, _INCLUDE.findall((folder / name).read_bytes()))
            unread += [
                str(Path(place, header)) for header in headers for place in (Path(name).parent, *search)
            ]
    return list(found)
