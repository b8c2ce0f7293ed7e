"""Settings and load that make CPU timings vary. They are read, never changed."""

import os
from collections.abc import Iterator
from pathlib import Path

from orchestrator.doctor.findings import MachineCheck
from orchestrator.model.nodes import Node

_QUIET_LOAD = 0.5
_NOT_EXPOSED = "the system does not say, as is usual in a virtual machine"
_RELY_ON_RATIOS = "trust ratios, which are paired, more than times"


def noise_findings(node: Node) -> list[MachineCheck]:
    return [_governor(node), _turbo(node), _smt(node), _load(), *_variables(node)]


def _governor(node: Node) -> MachineCheck:
    if not node.governor:
        return MachineCheck("governor", "unknown", _NOT_EXPOSED, _RELY_ON_RATIOS)
    if node.governor == "performance":
        return MachineCheck("governor", "ok", node.governor)
    detail = f"{node.governor}: the clock follows the load"
    return MachineCheck("governor", "risk", detail, "sudo cpupower frequency-set -g performance")


def _turbo(node: Node) -> MachineCheck:
    if node.turbo is None:
        return MachineCheck("turbo", "unknown", _NOT_EXPOSED, _RELY_ON_RATIOS)
    if not node.turbo:
        return MachineCheck("turbo", "ok", "off")
    intel = Path("/sys/devices/system/cpu/intel_pstate/no_turbo")
    switch = (
        f"1 | sudo tee {intel}" if intel.exists() else "0 | sudo tee /sys/devices/system/cpu/cpufreq/boost"
    )
    return MachineCheck(
        "turbo", "risk", "on: the clock follows heat and the number of busy cores", f"echo {switch}"
    )


def _smt(node: Node) -> MachineCheck:
    if not node.smt:
        return MachineCheck("SMT", "ok", f"one thread on each of {node.cores} cores")
    detail = f"{node.cores} threads share {node.physical_cores} cores"
    off = "echo off | sudo tee /sys/devices/system/cpu/smt/control"
    return MachineCheck("SMT", "risk", detail, f"keep `threads` at {node.physical_cores} or below, or: {off}")


def _load() -> MachineCheck:
    load = os.getloadavg()[0]
    detail = f"{load:.2f} over the last minute"
    if load <= _QUIET_LOAD:
        return MachineCheck("load", "ok", detail)
    remedy = "stop other work, or measure on a node of your own (cluster=slurm); else use measure=precise"
    return MachineCheck("load", "risk", f"{detail}: other work is running", remedy)


def _variables(node: Node) -> Iterator[MachineCheck]:
    if node.env:
        remedy = "unset them, or put them in the sweep's `env`, where they are a coordinate"
        yield MachineCheck("environment", "risk", f"{', '.join(sorted(node.env))} can change timings", remedy)
