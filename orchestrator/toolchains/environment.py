"""The environment that a toolchain's `modules` and `env` describe."""

import os
from string import Template

from orchestrator.devices.node import inherited_environment
from orchestrator.errors import PointError
from orchestrator.model.settings import ToolchainSettings
from orchestrator.processes.supervisor import Command, Supervisor

_MODULE_SECONDS = 120
_LOAD = 'module load "$@" >&2 && printf "\\0\\0" && env -0'
# A login shell defines `module`, but its profile also resets PATH and more. The worker's values come back,
# and a search path keeps the profile's other folders after them.
_RESTORE = """
for _kept in "${!_KEPT_@}"; do
    _name=${_kept#_KEPT_} _value=${!_kept}
    if [[ $_name == *PATH ]]; then
        IFS=: read -ra _folders <<< "${!_name}"
        for _folder in "${_folders[@]}"; do
            [[ :$_value: == *:"$_folder":* ]] || _value+=${_value:+:}$_folder
        done
    fi
    export "$_name=$_value"
    unset "$_kept"
done
"""
_SHELLS_OWN = {"SHELLOPTS", "BASHOPTS", "UID", "EUID", "PPID", "PWD"}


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
    """The worker's environment, with these modules loaded on top of what it has."""
    env = inherited_environment()
    if any(name.startswith("BASH_FUNC_module") for name in env):
        command = Command(["bash", "-c", _LOAD, "bash", *modules], env)
    else:
        kept = {f"_KEPT_{name}": env[name] for name in env.keys() - _SHELLS_OWN if name.isidentifier()}
        command = Command(["bash", "-lc", _RESTORE + _LOAD, "bash", *modules], env | kept)
    finished = supervisor.run(command, _MODULE_SECONDS)
    if finished.returncode:
        raise PointError("skipped", f"`module load {' '.join(modules)}` {finished.ending}")
    entries = (entry.partition("=") for entry in finished.output.partition("\0\0")[2].split("\0") if entry)
    return {name: value for name, _, value in entries if name != "PWD"} | {
        "PWD": os.fspath(supervisor.scratch)
    }
