"""Compilers, GPUs and the batch system, looked for as a worker would."""

import importlib.util
import os
import shutil
from collections import defaultdict
from collections.abc import Iterator

from orchestrator.cluster.queued import batch_system
from orchestrator.doctor.findings import MachineCheck
from orchestrator.errors import PointError
from orchestrator.model.nodes import Node
from orchestrator.model.settings import MeasureSettings, ToolchainSettings
from orchestrator.planning.cluster_settings import BATCH_SYSTEMS
from orchestrator.processes.supervisor import Supervisor
from orchestrator.toolchains.base import MissingToolError, make_toolchain

_PATIENCE = MeasureSettings(build_timeout=60)
_LANGUAGE_NAMES = {"c": "C", "cpp": "C++", "fortran": "Fortran", "cuda": "CUDA", "python": "Python"}


def toolchain_findings(name: str, settings: ToolchainSettings, supervisor: Supervisor) -> list[MachineCheck]:
    toolchain = make_toolchain(name, settings, _PATIENCE, supervisor)
    findings = []
    for language in settings.languages:
        label = f"{name} ({_LANGUAGE_NAMES[language]})"
        try:
            findings.append(MachineCheck(label, "ok", toolchain.version(language)))
        except MissingToolError as error:
            findings.append(MachineCheck(label, "missing", error.problem, error.remedy))
        except PointError as error:
            findings.append(MachineCheck(label, "missing", error.message, f"correct toolchain.{name}"))
    return findings


def gpu_findings(node: Node) -> Iterator[MachineCheck]:
    if not node.gpus:
        remedy = "GPU points are skipped here; run them on a node with an NVIDIA GPU and its driver"
        yield MachineCheck("GPU", "missing", node.no_gpu_reason, remedy)
    for gpu in node.gpus:
        detail = f"{gpu.name}, {gpu.target}, {gpu.memory >> 30} GiB, driver for {gpu.driver}"
        yield MachineCheck(f"GPU {gpu.visible_as}", "ok", detail)
    for name, module, use in (
        ("CuPy", "cupy", "launches kernels"),
        ("NVML", "pynvml", "reads clocks and energy"),
    ):
        if importlib.util.find_spec(module):
            yield MachineCheck(name, "ok", f"installed; it {use}")
        else:
            yield MachineCheck(
                name, "missing", f"it {use}", "install this package with its cuda12 or cuda13 extra"
            )


def cluster_findings() -> Iterator[MachineCheck]:
    systems, titles = list(map(batch_system, BATCH_SYSTEMS)), defaultdict(list)
    for system in systems:
        titles[system.program].append(system.title)
    found = [f"{' or '.join(own)} ({path})" for name, own in titles.items() if (path := shutil.which(name))]
    if not found:
        remedy = "sweeps run on this machine; for a cluster, start them on its login node"
        yield MachineCheck("batch system", "missing", f"none of {', '.join(titles)} is on PATH", remedy)
    else:
        installed = (system for system in systems if shutil.which(system.program))
        job = next(filter(None, (os.environ.get(system.job_variable) for system in installed)), None)
        yield MachineCheck("batch system", "ok", ", ".join(found) + (f"; inside job {job}" if job else ""))
    for name, package in (("make", "make"), ("mpirun", "openmpi-bin libopenmpi-dev")):
        if path := shutil.which(name):
            yield MachineCheck(name, "ok", path)
        else:
            yield MachineCheck(
                name, "missing", "only existing programs may need it", f"apt install {package}"
            )
