"""Calls NVRTC. It runs in a child, where a compiler that crashes or hangs can be ended."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from orchestrator.errors import PointError


@dataclass(frozen=True)
class NvrtcResult:
    """`image` is empty if the compilation failed."""

    options: list[str]
    log: str
    image: bytes = b""
    symbols: dict[str, str] = field(default_factory=dict)


class Nvrtc:
    @cached_property
    def _api(self) -> Any:
        from cuda.bindings import nvrtc

        return nvrtc

    def describe(self) -> tuple[str, list[str]]:
        """The version, and the folders of the toolkit's headers."""
        try:
            _, major, minor = self._api.nvrtcVersion()
            from cuda import pathfinder
        except (ImportError, RuntimeError) as error:
            raise PointError("skipped", str(error)) from None
        mapped = (line.split(maxsplit=5)[-1] for line in Path("/proc/self/maps").read_text().splitlines())
        size = next((Path(path).stat().st_size for path in mapped if "libnvrtc.so" in path), 0)
        folders = (pathfinder.find_nvidia_header_directory(name) for name in ("cudart", "cccl"))
        return f"NVRTC {major}.{minor} (library of {size} bytes)", list(dict.fromkeys(filter(None, folders)))

    def compile(self, folder: str, text: bytes, options: list[str], entries: Sequence[str]) -> NvrtcResult:
        os.chdir(folder)
        # NVRTC's own cache can return the binary of other options.
        result = self._compile(text, ["--no-cache", *options], entries)
        if not result.image and "--no-cache" in result.log:
            return self._compile(text, options, entries)
        return result

    def _compile(self, text: bytes, options: list[str], entries: Sequence[str]) -> NvrtcResult:
        api = self._api
        _, program = api.nvrtcCreateProgram(text, b"kernel.cu", 0, [], [])
        try:
            for entry in entries:
                api.nvrtcAddNameExpression(program, entry.encode())
            (status,) = api.nvrtcCompileProgram(
                program, len(options), [option.encode() for option in options]
            )
            log = self._fetch(program, "ProgramLog").rstrip(b"\0").decode(errors="replace")
            if status != api.nvrtcResult.NVRTC_SUCCESS:
                return NvrtcResult(options, log or status.name)
            image = self._fetch(program, "CUBIN") or self._fetch(program, "PTX").rstrip(b"\0")
            symbols = {
                entry: api.nvrtcGetLoweredName(program, entry.encode())[1].decode() for entry in entries
            }
            return NvrtcResult(options, log, image, symbols)
        finally:
            api.nvrtcDestroyProgram(program)

    def _fetch(self, program: Any, what: str) -> bytes:
        _, size = getattr(self._api, f"nvrtcGet{what}Size")(program)
        content = bytearray(size)
        if size:
            getattr(self._api, f"nvrtcGet{what}")(program, content)
        return bytes(content)
