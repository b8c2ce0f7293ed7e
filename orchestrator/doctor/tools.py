"""Compilers, GPUs and the batch system, looked for as a worker would."""

import importlib.util
import os
import shutil
from collections import defaultdict
from collections.abc import Iterator

from orchestrator.cluster.queued import batch_system
from orchestrator.devices import platforms
from orchestrator.doctor.findings import MachineCheck
from orchestrator.errors import PointError
from orchestrator.model.languages import LANGUAGE_NAMES
from orchestrator.model.nodes import Node
from orchestrator.model.settings import MeasureSettings, ToolchainSettings
from orchestrator.planning.cluster_settings import BATCH_SYSTEMS
from orchestrator.processes.supervisor import Supervisor
from orchestrator.toolchains.base import MissingToolError, make_toolchain

_PATIENCE = MeasureSettings(build_timeout=60)


def toolchain_findings(name: str, settings: ToolchainSettings, supervisor: Supervisor) -> list[MachineCheck]:
    toolchain = make_toolchain(name, settings, _PATIENCE, supervisor)
    findings = []
    for language in toolchain.languages(settings):
        label = f"{name} ({LANGUAGE_NAMES[language]})"
        try:
            findings.append(MachineCheck(label, "ok", toolchain.version(language)))
        except MissingToolError as error:
            findings.append(MachineCheck(label, "missing", error.problem, error.remedy))
        except PointError as error:
            findings.append(MachineCheck(label, "missing", error.message, f"correct toolchain.{name}"))
    return findings


def device_findings(node: Node) -> Iterator[MachineCheck]:
    if not node.gpus:
        remedy = "GPU points are skipped here; run them on a node with a GPU and its driver"
        yield MachineCheck("GPU", "missing", node.no_gpu_reason, remedy)
    for device in (device for device in node.devices if device.platform != "cpu"):
        facts: tuple[str, ...] = (
            device.name,
            device.target,
            f"{device.memory >> 30} GiB",
            f"driver for {device.driver}",
        )
        facts += ("one process at a time",) if device.exclusive else ()
        name, misfit = (
            f"{device.kind.upper()} {device.visible_as}",
            platforms()[device.platform].misfit(device),
        )
        yield MachineCheck(name, "missing" if misfit else "ok", ", ".join(filter(None, facts)), misfit)
    for name, platform in platforms().items():
        own = [device for device in node.devices if device.platform == name]
        for package in platform.packages:
            if importlib.util.find_spec(package.module):
                yield MachineCheck(package.name, "ok", f"installed; it {package.use}")
            else:
                yield MachineCheck(
                    package.name, "missing", f"it {package.use}", platform.remedy(package, own)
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
