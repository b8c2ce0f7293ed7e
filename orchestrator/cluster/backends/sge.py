"""Grid Engine."""

import os
import re
import socket
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from orchestrator.cluster.batch_system import BatchSystem, JobState, RefusedError, clock, mebibytes
from orchestrator.cluster.queued import QueuedCluster
from orchestrator.cluster.scripts import JobSpec
from orchestrator.errors import ConfigError
from orchestrator.planning.cluster_settings import JobSettings
from orchestrator.store.runs import current_user

_CURES = {
    r"didn't accept task": (
        "the job's parallel environment does not let it start tasks on its other nodes: in `directives`, "
        "give a `-pe` that has control_slaves TRUE (see qconf -spl and qconf -sp NAME)"
    ),
    r"environment .* does not exist": "Give `-pe NAME SLOTS` in `directives`; qconf -spl lists the names",
    r"only offers \d+ slots": "Lower `cores`, or the slots of `-pe`; qstat -f shows what each node has",
    r'unknown resource "gpu"': "Set `gres` to the site's request for a GPU, as NAME=1; see qconf -sc",
}


class Sge(BatchSystem):
    title, program = "SGE", "qsub"
    jobqueue_class = "sge.SGEJob"
    prefix = "#$"
    job_variable = "JOB_ID"
    job_id_pattern = r"^(?:Your job )?(\d+)\b"
    cures = _CURES

    def options(self, job: JobSpec) -> dict[str, Any]:
        settings, cores = job.settings, job.settings.cores or 1
        names_environment = any("-pe " in line for line in settings.directives)
        if job.nodes > 1 and not names_environment:
            raise ConfigError(
                "submit.nodes: Grid Engine needs your site's `-pe NAME SLOTS` in submit.directives"
            )
        exclusive = self._exclusive_resource() if settings.exclusive else ""
        resources = [
            exclusive and f"{exclusive}=true",
            f"gpu={settings.gpu_count}" if settings.gpu_count else settings.gres,
            settings.constraint,
        ]
        return {
            "project": settings.account or None,
            "walltime": clock(settings.seconds),
            "resource_spec": ",".join(filter(None, resources)) or None,
            "job_extra_directives": [
                # Per slot. Not h_vmem, which limits address space and so breaks CUDA.
                settings.memory and f"-l mem_free={mebibytes(settings.memory_bytes / cores)}M",
                cores > 1 and not names_environment and f"-pe smp {cores}",
                "-S /bin/bash",
                f"-o {job.log.name}",
            ],
        }

    def caveats(self, settings: JobSettings) -> list[str]:
        if not settings.exclusive or self._exclusive_resource():
            return []
        return [
            "This Grid Engine has no exclusive resource, so other jobs may disturb the times. "
            "Set `cores` to a node's slots to take them all, and `exclusive=false` to end this notice."
        ]

    def states(self, ids: Collection[str]) -> dict[str, JobState]:
        rows = (line.split() for line in self.run(["qstat", "-u", current_user()]).splitlines())
        return {row[0]: _state(row[4]) for row in rows if row and row[0] in ids}

    def launchers(self) -> dict[str, list[str]]:
        if "PE_HOSTFILE" not in os.environ:
            return {socket.gethostname(): []}
        nodes = [line.split()[0] for line in Path(os.environ["PE_HOSTFILE"]).read_text().splitlines()]
        # The job's script runs on the first, where qrsh would need control_slaves and a spare slot.
        remote = ["qrsh", "-inherit", "-noshell", "-nostdin", "-V"]
        return {node: [] if node == nodes[0] else [*remote, node] for node in nodes}

    def environment(self) -> Mapping[str, str]:
        """Adds the commands' folder, which a job's PATH can lack."""
        folders = filter(None, (os.environ.get(name) for name in ("PATH", "SGE_BINARY_PATH")))
        return {**os.environ, "PATH": os.pathsep.join(folders)}

    def _exclusive_resource(self) -> str:
        """The site's name for it, or nothing if it has none. The usual name if qconf does not tell."""
        with suppress(RefusedError):
            rows = [line.split() for line in self.run(["qconf", "-sc"]).splitlines()]
            names = [row[0] for row in rows if row[3:4] == ["EXCL"] and not row[0].startswith("#")]
            return min(names, key=lambda name: not name.startswith("excl"), default="")
        return "exclusive"

    def _run_submit(self, job: JobSpec) -> str:
        """Refuses a job that fits no queue, since Grid Engine would keep it pending for ever.

        Its check takes a resource that nodes report, such as mem_free, for unknown, which proves nothing.
        """
        header = job.script.read_text(errors="replace").partition("\n\n")[0]
        header = re.sub(r".* -l mem_free=\w+\n", "", header)
        if misfit := self._misfit(job, header):
            on_one_slot = self._misfit(job, re.sub(r"-pe +\S+ +\S+", "", header))
            if "unknown resource" not in on_one_slot:
                raise RefusedError(f"it fits no queue, even of an empty cluster: {on_one_slot or misfit}")
        return super()._run_submit(job)

    def _misfit(self, job: JobSpec, header: str) -> str:
        try:
            self.run([*self.submit_command, "-w", "v"], job.folder, f"{header}\ntrue\n")
        except RefusedError as error:
            reasons, is_misfit, _ = str(error).partition("verification: no suitable queues")
            return (reasons.strip() or is_misfit) if is_misfit else ""
        return ""


def _state(letters: str) -> JobState:
    if "E" in letters:
        return JobState("stuck", f"{letters}: see qstat -j")
    if "d" in letters:
        return JobState("ending")
    return JobState("pending", letters) if "q" in letters else JobState("running")


class SgeCluster(QueuedCluster):
    system = Sge()
