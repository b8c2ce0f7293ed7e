"""The environment that a toolchain's `modules` and `env` describe."""

import os
from string import Template

from orchestrator.devices.node import inherited_environment
from orchestrator.errors import PointError
from orchestrator.model.settings import ToolchainSettings
from orchestrator.processes.supervisor import Command, Supervisor

_MODULE_SECONDS = 120


class _UnsetIsEmpty(dict[str, str]):
    def __missing__(self, name: str) -> str:
        return ""


def toolchain_environment(settings: ToolchainSettings, supervisor: Supervisor) -> dict[str, str]:
    """Values may use the worker's variables, as in `PATH: /opt/gcc/bin:$PATH`."""
    base = _with_modules(settings.modules, supervisor) if settings.modules else inherited_environment()
    expanded = {
        name: Template(value).safe_substitute(_UnsetIsEmpty(base)) for name, value in settings.env.items()
    }
    # An empty entry in a search path would mean the working directory.
    return base | {
        name: value.strip(":") if name.endswith("PATH") else value for name, value in expanded.items()
    }


def _with_modules(modules: tuple[str, ...], supervisor: Supervisor) -> dict[str, str]:
    script = 'module load "$@" >&2 && printf "\\0\\0" && env -0'
    command = Command(["bash", "-lc", script, "bash", *modules], inherited_environment())
    finished = supervisor.run(command, _MODULE_SECONDS)
    if finished.returncode:
        raise PointError("skipped", f"`module load {' '.join(modules)}` {finished.ending}")
    entries = (entry.partition("=") for entry in finished.output.partition("\0\0")[2].split("\0") if entry)
    return {name: value for name, _, value in entries if name != "PWD"} | {
        "PWD": os.fspath(supervisor.scratch)
    }
