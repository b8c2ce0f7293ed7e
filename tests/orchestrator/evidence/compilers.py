"""Fixtures that build with real compilers, for the tests of evidence and of its explanation."""

import itertools
import shlex
import subprocess

import pytest

from orchestrator.evidence.host import host_evidence

FAMILIES = {"gcc": "gnu", "g++": "gnu", "gfortran": "gnu", "clang": "clang", "icpx": "intel"}


class HostBuild:
    def __init__(self, folder, command, files):
        self.folder, self.command = folder, shlex.split(command)
        folder.mkdir()
        for name, text in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text)
        self.sources = [name for name in files if not name.endswith(".h")]
        self.image = self.rebuild(())

    def rebuild(self, extra):
        command = [*self.command, *extra, "-shared", "-fPIC", *self.sources, "-o", "kernel.so"]
        subprocess.run(command, cwd=self.folder, check=True)
        return (self.folder / "kernel.so").read_bytes()

    def evidence(self, rebuild=None):
        return host_evidence(self.image, FAMILIES[self.command[0]], self.folder, rebuild or self.rebuild)


@pytest.fixture
def build(tmp_path):
    """Builds a library, each in a folder of its own, from one source or a mapping of several."""
    numbers = itertools.count()

    def make(command, source, name="kernel.c"):
        files = {name: source} if isinstance(source, str) else source
        return HostBuild(tmp_path / f"build {next(numbers)}", command, files)

    return make


@pytest.fixture(scope="session")
def nvrtc():
    """Compiles CUDA source to its cubin, or to PTX for a `compute_` target, and the log."""
    api = pytest.importorskip("cuda.bindings.nvrtc")

    def fetch(size_of, get, program):
        data = bytearray(size_of(program)[1])
        get(program, data)
        return bytes(data)

    def compile_(source, arch="sm_90", *flags):
        program = api.nvrtcCreateProgram(source.encode(), b"kernel.cu", 0, [], [])[1]
        options = [flag.encode() for flag in (f"-arch={arch}", "--ptxas-options=-v", "--no-cache", *flags)]
        (status,) = api.nvrtcCompileProgram(program, len(options), options)
        log = fetch(api.nvrtcGetProgramLogSize, api.nvrtcGetProgramLog, program).decode()
        assert not status, log
        if arch.startswith("compute"):
            return fetch(api.nvrtcGetPTXSize, api.nvrtcGetPTX, program), log
        return fetch(api.nvrtcGetCUBINSize, api.nvrtcGetCUBIN, program), log

    return compile_
