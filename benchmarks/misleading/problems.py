"""A case as the peers need it: its arguments, its right answer and its compiled code."""

import math
import runpy
import subprocess
from functools import cache, cached_property
from inspect import signature
from pathlib import Path

import numpy as np
import yaml
from cases import FLAGS, HERE, Case
from simpleeval import simple_eval

C_TYPES = {"float64": "double", "float32": "float", "int32": "int"}
_COMPILERS = {".c": "gcc", ".cpp": "g++", ".f90": "gfortran", ".cu": "nvcc"}


class WrongResultError(Exception):
    """A peer's own check refused the result."""


class Problem:
    def __init__(self, case: Case, variant: str) -> None:
        self.case = case
        self._manifest = yaml.safe_load((case.folder / "kernel.yaml").read_text())
        self._keys = self._manifest["variants"][variant]
        self._specs = self._manifest.get("args", {}) | self._keys.get("scratch", {})
        self.entry = self._keys.get("entry")
        self.source = (case.folder / self._keys.get("source", ".")).resolve()

    @property
    def kind(self) -> str:
        if "run" in self._keys:
            return "program"
        if "memory" in self._keys:
            return "device_entry"
        python = "cupy" if self.case.device == "gpu" else "numpy"
        return {".py": python, ".cu": "cuda", ".cl": "opencl"}.get(self.source.suffix, "native")

    @property
    def launch(self) -> tuple[int, int]:
        """The blocks, and the threads of each."""
        return self._number(self._keys["grid"][0]), self._number(self._keys["block"][0])

    @cached_property
    def arguments(self) -> dict:
        """Inputs are drawn as ours are. Outputs and scratch are zeros, as in the peers' examples."""
        rng = np.random.default_rng(0)
        return {name: self._value(spec, rng) for name, spec in self._specs.items()}

    def expected(self) -> dict:
        """Ask before the first call, which may change the inputs."""
        file, name = self._manifest["reference"].split(":")
        reference = runpy.run_path(str(self.case.folder / file))[name]
        outputs = reference(*(self.arguments[name] for name in signature(reference).parameters))
        return {name: values.astype(self.arguments[name].dtype) for name, values in outputs.items()}

    def c_parameters(self) -> dict[str, str]:
        return {name: C_TYPES[spec["dtype"]] + "*" * ("shape" in spec) for name, spec in self._specs.items()}

    def library(self) -> Path:
        return _library(self.source, self._keys.get("flags", ""))

    def _number(self, expression: str | int) -> int:
        return simple_eval(str(expression), names={"size": self.case.size}, functions={"ceil": math.ceil})

    def _value(self, spec: dict, rng: np.random.Generator) -> np.ndarray | np.generic:
        dtype = np.dtype(spec["dtype"])
        if "value" in spec:
            return dtype.type(self._number(spec["value"]))
        shape = [self._number(length) for length in spec["shape"]]
        if spec.get("intent", "in") in ("out", "scratch") or spec in self._keys.get("scratch", {}).values():
            return np.zeros(shape, dtype)
        return rng.uniform(*spec.get("range", (0, 1 if dtype.kind == "f" else 100)), shape).astype(dtype)


@cache
def _library(source: Path, flags: str) -> Path:
    """It is built in the working directory, once for all the peers."""
    library = Path.cwd() / f"{source.parent.name}_{source.stem}.so"
    is_cuda = source.suffix == ".cu"
    own = ["-Xcompiler=-fPIC", "-arch=native", HERE / "on_device.cu"] if is_cuda else ["-fPIC"]
    if not library.exists():
        command = [_COMPILERS[source.suffix], FLAGS, *flags.split(), *own, "-shared", source, "-lm"]
        subprocess.run([*command, "-o", library], check=True)
    return library
