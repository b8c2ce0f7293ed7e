"""Gathers the findings and prints them. The status is 0 whatever they are."""

import argparse
import json
import sys
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import asdict

from orchestrator.devices import platforms
from orchestrator.devices.cpu.cpus import allowed_cores
from orchestrator.devices.hardware import Hardware
from orchestrator.devices.node import describe_node
from orchestrator.doctor.findings import MachineCheck
from orchestrator.doctor.noise import noise_findings
from orchestrator.doctor.tools import cluster_findings, device_findings, toolchain_findings
from orchestrator.errors import OrchestratorError
from orchestrator.invocation import command
from orchestrator.model.settings import ToolchainSettings
from orchestrator.planning.compose import compose
from orchestrator.processes.supervisor import Supervisor

# A config is not valid without a sweep. This one is never planned.
_ANY_SWEEP = ("sweep.kernel=triad", "sweep.size=1")


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        command("orchestrator.doctor"),
        description="Reports compilers, GPUs, the batch system and sources of noise. It changes nothing.",
    )
    parser.add_argument(
        "overrides", nargs="*", metavar="KEY=VALUE", help="as for a run, such as toolchain=site"
    )
    parser.add_argument("--config-dir", "-cd", action="append", default=[], metavar="DIR")
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_intermixed_args(argv)
    try:
        config = compose([*arguments.overrides, *_ANY_SWEEP], arguments.config_dir).validate()
    except OrchestratorError as error:
        print(f"error: {error}", file=sys.stderr)
        return error.exit_status
    sections = _examine(config.toolchain)
    if arguments.json:
        print(json.dumps({title: list(map(asdict, found)) for title, found in sections.items()}, indent=2))
    else:
        print(_report(sections))
    return 0


def _examine(toolchains: Mapping[str, ToolchainSettings]) -> dict[str, list[MachineCheck]]:
    noise = noise_findings(describe_node())  # Before our own work adds to the load.
    with closing(Supervisor(allowed_cores())) as supervisor, ThreadPoolExecutor(4) as pool:
        node = Hardware(platforms(), supervisor).node
        each = pool.map(lambda name: toolchain_findings(name, toolchains[name], supervisor), toolchains)
        compilers = [finding for findings in each for finding in findings]
    cpu = MachineCheck("CPU", "ok", f"{node.cpu}, {node.cores} usable cores, {node.memory / 2**30:.0f} GiB")
    return {
        "compilers": compilers,
        "devices": [cpu, *device_findings(node)],
        "cluster": list(cluster_findings()),
        "noise": noise,
    }


def _report(sections: Mapping[str, Sequence[MachineCheck]]) -> str:
    width = max(len(finding.name) for findings in sections.values() for finding in findings)
    lines = []
    for title, findings in sections.items():
        lines += ["", title.capitalize()]
        for finding in findings:
            lines.append(f"  {finding.state:<8} {finding.name:<{width}}  {finding.detail}")
            lines += [f"{'':<{width + 13}}Remedy: {finding.remedy}"] if finding.remedy else []
    return "\n".join(lines[1:])
