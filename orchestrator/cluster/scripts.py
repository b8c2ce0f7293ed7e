"""Job scripts, and the folder that holds them and their logs."""

import os
import re
import secrets
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from orchestrator.planning.cluster_settings import JobSettings
from orchestrator.planning.config import Config

# The batch system sets these for each node, and the shell the others.
_OF_THE_NODE = re.compile(
    r"PBS_\w+|HOST(NAME)?|TMPDIR|NCPUS|\w+_VISIBLE_DEVICES|GPU_DEVICE_ORDINAL"
    r"|(OLD)?PWD|SHLVL|SHELLOPTS|BASHOPTS|BASH_VERSINFO|E?UID|PPID|_"
)


@dataclass(frozen=True)
class JobSpec:
    """A job to submit. That is done from `folder`, so that no path has to survive a directive's quoting."""

    name: str
    folder: Path
    settings: JobSettings
    nodes: int = 1

    @property
    def script(self) -> Path:
        return self.folder / f"{self.name}.sh"

    @property
    def log(self) -> Path:
        return self.folder / f"{self.name}.log"

    def write_script(self, text: str) -> None:
        """Only its owner can read it: a prologue or an environment can hold secrets."""
        self.script.touch(0o600)
        self.script.write_text(text, errors="surrogateescape")

    def read_log(self) -> str:
        try:
            return self.log.read_text(errors="replace")
        except OSError:
            return ""


def new_job_folder(config: Config) -> Path:
    name = f"{config.sweep.name}-{datetime.now():%Y%m%dT%H%M%S}-{secrets.token_hex(2)}"
    return Path(config.cluster.job_folder).expanduser().absolute() / name


def script_body(job: JobSpec, command: Sequence[str], stdin: str = "") -> str:
    """The script below its directives. Only the prologue is shell code; every other text is quoted."""
    search_path = os.environ.get("PYTHONPATH")
    lines = [
        f"mkdir -p -m 700 {shlex.quote(str(job.folder))} && exec >>{shlex.quote(str(job.log))} 2>&1",
        f"cd {shlex.quote(str(Path.cwd()))}",
        *([f"export PYTHONPATH={shlex.quote(search_path)}"] if search_path else []),
        "set -e  # A module that fails to load must not leave the wrong compiler in place.",
        *job.settings.prologue,
        f"exec {shlex.join(command)}" + (f" <<'END'\n{stdin}\nEND" if stdin else ""),
    ]
    return "\n".join(lines) + "\n"


def launch_script(job: JobSpec, command: Sequence[str], environment: Mapping[str, str]) -> str:
    """A script that runs a command on another node as if it were started here, and keeps its output."""
    kept = {
        name: f"{name}={value}" for name, value in environment.items() if not _OF_THE_NODE.fullmatch(name)
    }
    # Arguments can be seen by other users, so `env` gets only what no shell can export, such as functions.
    odd = [kept.pop(name) for name in list(kept) if not (name.isascii() and name.isidentifier())]
    lines = [
        f"exec >{shlex.quote(str(job.log))} 2>&1",
        f"cd {shlex.quote(str(Path.cwd()))}",
        *(f"export {shlex.quote(assignment)}" for assignment in kept.values()),
        f"exec {shlex.join(['/usr/bin/env', *odd, *command] if odd else command)}",
    ]
    return "\n".join(lines) + "\n"
