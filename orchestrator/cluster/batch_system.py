"""What differs between batch systems. dask-jobqueue writes the common directives and names the commands."""

import importlib
import os
import re
import shlex
import signal
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

from orchestrator.cluster.scripts import JobSpec, script_body
from orchestrator.errors import ClusterError

_COMMAND_SECONDS = 120
_TRANSIENT = re.compile(
    r"submit.?(job|limit)|maxjobs|would exceed|maximum number of jobs|jobs are allowed|threshold reached"
    r"|temporar|timed out|try again|retrying|unable to contact|cannot connect|not responding",
    re.IGNORECASE,
)


class JobState(NamedTuple):
    """Where a job stands. `stuck` is pending for a reason that waiting does not cure."""

    phase: Literal["pending", "stuck", "running", "ending"]
    reason: str = ""


class RefusedError(ClusterError):
    """A command of the batch system failed."""

    @property
    def is_transient(self) -> bool:
        """Whether a retry may succeed, going by the text. Slurm speaks of a submit limit for any limit."""
        return bool(_TRANSIENT.search(str(self))) and "PerJob" not in str(self)


class BatchSystem(ABC):
    """Writes, submits, watches and cancels the jobs of one batch system."""

    title = ""  # its name in a sentence
    program = ""  # the command that submits, which shows that the system is installed
    jobqueue_class: str  # `module.Class` in dask_jobqueue
    prefix: str
    job_variable: str  # holds the job's id inside a job
    job_id_pattern: str

    @abstractmethod
    def options(self, job: JobSpec) -> dict[str, Any]:
        """The job's arguments for the class in dask_jobqueue."""

    @abstractmethod
    def states(self, ids: Collection[str]) -> dict[str, JobState]:
        """The state of each job that is not over. Raises RefusedError if the system does not answer."""

    @abstractmethod
    def launchers(self) -> dict[str, list[str]]:
        """Inside a job: for each of its nodes, what to put before a command to run it there."""

    def environment(self) -> Mapping[str, str]:
        """The environment in which the system's commands run."""
        return os.environ

    def script(self, job: JobSpec, command: Sequence[str], stdin: str = "") -> str:
        settings, options = job.settings, self.options(job)
        own = [line.strip().removeprefix(self.prefix).strip() for line in settings.directives]
        options["job_extra_directives"] = [*filter(None, options["job_extra_directives"]), *own]
        header = self._jobqueue()(
            name=job.name,
            job_name=f"orchestrator-{job.name}",
            queue=settings.queue or None,
            cores=settings.cores or 1,
            memory=settings.memory_bytes or 1,  # Required. `options` drops the line if none was asked for.
            processes=1,
            **options,
        ).job_header
        return f"#!/usr/bin/env bash\n{header}\n\n{script_body(job, command, stdin)}"

    def submit(self, job: JobSpec) -> str:
        """Submits `job.script`, and returns the job's id."""
        printed = self._run_submit(job)
        match = re.search(self.job_id_pattern, printed, re.MULTILINE)
        if not match:
            raise RefusedError(f"no job id in the answer of {self.submit_command[0]}: {printed.strip()}")
        return match[1]

    def cancel(self, ids: Collection[str]) -> None:
        with suppress(RefusedError):  # Some have ended by themselves.
            if ids:
                self.run([*shlex.split(self._jobqueue().cancel_command), *ids])

    @property
    def submit_command(self) -> list[str]:
        return shlex.split(self._jobqueue().submit_command)

    def run(self, argv: Sequence[str], cwd: Path | None = None, stdin: str = "", harmless: str = "") -> str:
        """Runs a command and returns its output. A failure whose message matches `harmless` is none."""
        try:
            done = subprocess.run(
                argv,
                cwd=cwd,
                env=self.environment(),
                input=stdin,
                capture_output=True,
                errors="replace",
                timeout=_COMMAND_SECONDS,
                start_new_session=True,  # Ctrl-C must not lose the id of a job that was queued.
            )
        except subprocess.TimeoutExpired:
            raise RefusedError(f"{argv[0]} timed out") from None
        except OSError as error:
            raise RefusedError(f"cannot run {argv[0]}: {error.strerror}") from None
        message = " ".join((done.stderr.strip() or done.stdout).split())
        if done.returncode and not (harmless and re.search(harmless, message)):
            raise RefusedError(message or f"{argv[0]} exited with status {done.returncode}")
        return done.stdout

    def _run_submit(self, job: JobSpec) -> str:
        return self.run([*self.submit_command, job.script.name], job.folder)

    def _jobqueue(self) -> Any:
        module, _, name = self.jobqueue_class.partition(".")
        handler = signal.getsignal(signal.SIGINT)
        found = getattr(importlib.import_module(f"dask_jobqueue.{module}"), name)
        signal.signal(signal.SIGINT, handler)  # That import replaces it.
        return found


def clock(seconds: int) -> str:
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def mebibytes(size: float) -> int:
    return -int(-size // 2**20)
