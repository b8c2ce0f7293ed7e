"""Grid Engine."""

import os
import socket
from collections.abc import Collection
from pathlib import Path
from typing import Any

from orchestrator.cluster.batch_system import BatchSystem, JobState, clock, mebibytes
from orchestrator.cluster.queued import QueuedCluster
from orchestrator.cluster.scripts import JobSpec
from orchestrator.errors import ConfigError
from orchestrator.store.runs import current_user


class Sge(BatchSystem):
    title, program = "SGE", "qsub"
    jobqueue_class = "sge.SGEJob"
    prefix = "#$"
    job_variable = "JOB_ID"
    job_id_pattern = r"^(?:Your job )?(\d+)\b"

    def options(self, job: JobSpec) -> dict[str, Any]:
        settings, cores = job.settings, job.settings.cores or 1
        names_environment = any("-pe " in line for line in settings.directives)
        if job.nodes > 1 and not names_environment:
            raise ConfigError(
                "submit.nodes: Grid Engine needs your site's `-pe NAME SLOTS` in submit.directives"
            )
        resources = [
            "exclusive=true" if settings.exclusive else None,
            # Per slot. Not h_vmem, which limits address space and so breaks CUDA.
            settings.memory and f"mem_free={mebibytes(settings.memory_bytes / cores)}M",
            f"gpu={settings.gpu_count}" if settings.gpu_count else settings.gres,
            settings.constraint,
        ]
        return {
            "project": settings.account or None,
            "walltime": clock(settings.seconds),
            "resource_spec": ",".join(filter(None, resources)) or None,
            "job_extra_directives": [
                cores > 1 and not names_environment and f"-pe smp {cores}",
                "-S /bin/bash",
                f"-o {job.log.name}",
            ],
        }

    def states(self, ids: Collection[str]) -> dict[str, JobState]:
        rows = (line.split() for line in self.run(["qstat", "-u", current_user()]).splitlines())
        return {row[0]: _state(row[4]) for row in rows if row and row[0] in ids}

    def launchers(self) -> dict[str, list[str]]:
        if "PE_HOSTFILE" not in os.environ:
            return {socket.gethostname(): []}
        nodes = [line.split()[0] for line in Path(os.environ["PE_HOSTFILE"]).read_text().splitlines()]
        return {node: ["qrsh", "-inherit", "-noshell", "-nostdin", "-V", node] for node in nodes}


def _state(letters: str) -> JobState:
    if "E" in letters:
        return JobState("stuck", f"{letters}: see qstat -j")
    if "d" in letters:
        return JobState("ending")
    return JobState("pending", letters) if "q" in letters else JobState("running")


class SgeCluster(QueuedCluster):
    system = Sge()
