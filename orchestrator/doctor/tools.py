"""Compilers, GPUs and the batch system, looked for as a worker would."""

import importlib.util
import os
import shutil
from collections.abc import Iterator

from orchestrator.doctor.findings import Finding
from orchestrator.errors import PointError
from orchestrator.model.nodes import Node
from orchestrator.model.settings import MeasureSettings, ToolchainSettings
from orchestrator.processes.supervisor import Supervisor
from orchestrator.toolchains.base import MissingToolError, make_toolchain

_PATIENCE = MeasureSettings(build_timeout=60)
_LANGUAGE_NAMES = {"c": "C", "cpp": "C++", "fortran": "Fortran", "cuda": "CUDA", "python": "Python"}
_SUBMIT_COMMANDS = {"sbatch": "Slurm", "qsub": "PBS or SGE", "bsub": "LSF"}


def toolchain_findings(name: str, settings: ToolchainSettings, supervisor: Supervisor) -> list[Finding]:
    toolchain = make_toolchain(name, settings, _PATIENCE, supervisor)
    findings = []
    for language in settings.languages:
        label = f"{name} ({_LANGUAGE_NAMES[language]})"
        try:
            findings.append(Finding(label, "ok", toolchain.version(language)))
        except MissingToolError as error:
            findings.append(Finding(label, "missing", error.problem, error.remedy))
        except PointError as error:
            findings.append(Finding(label, "missing", error.message, f"correct toolchain.{name}"))
    return findings


def gpu_findings(node: Node) -> Iterator[Finding]:
    if not node.gpus:
        remedy = "GPU points are skipped here; run them on a node with an NVIDIA GPU and its driver"
        yield Finding("GPU", "missing", node.no_gpu_reason, remedy)
    for gpu in node.gpus:
        detail = f"{gpu.name}, {gpu.target}, {gpu.memory >> 30} GiB, driver for {gpu.driver}"
        yield Finding(f"GPU {gpu.visible_as}", "ok", detail)
    for name, module, use in (
        ("CuPy", "cupy", "launches kernels"),
        ("NVML", "pynvml", "reads clocks and energy"),
    ):
        if importlib.util.find_spec(module):
            yield Finding(name, "ok", f"installed; it {use}")
        else:
            yield Finding(
                name, "missing", f"it {use}", "install this package with its cuda12 or cuda13 extra"
            )


def cluster_findings() -> Iterator[Finding]:
    found = [
        f"{system} ({path})" for name, system in _SUBMIT_COMMANDS.items() if (path := shutil.which(name))
    ]
    if not found:
        remedy = "sweeps run on this machine; for a cluster, start them on its login node"
        yield Finding("batch system", "missing", f"none of {', '.join(_SUBMIT_COMMANDS)} is on PATH", remedy)
    else:
        job = os.environ.get("SLURM_JOB_ID") or os.environ.get("PBS_JOBID") or os.environ.get("LSB_JOBID")
        yield Finding("batch system", "ok", ", ".join(found) + (f"; inside job {job}" if job else ""))
    for name, package in (("make", "make"), ("mpirun", "openmpi-bin libopenmpi-dev")):
        if path := shutil.which(name):
            yield Finding(name, "ok", path)
        else:
            yield Finding(name, "missing", "only existing programs may need it", f"apt install {package}")
