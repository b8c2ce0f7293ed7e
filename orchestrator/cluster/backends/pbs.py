"""PBS Professional and OpenPBS."""

import os
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from orchestrator.cluster.batch_system import BatchSystem, JobState, clock, mebibytes
from orchestrator.cluster.queued import QueuedCluster
from orchestrator.cluster.scripts import JobSpec


class Pbs(BatchSystem):
    title, program = "PBS", "qsub"
    jobqueue_class = "pbs.PBSJob"
    prefix = "#PBS"
    job_variable = "PBS_JOBID"
    job_id_pattern = r"^(\d+)(?:\.\S+)?$"

    def options(self, job: JobSpec) -> dict[str, Any]:
        settings = job.settings
        chunk = [
            f"select={job.nodes}:ncpus={settings.cores or 1}",
            settings.memory and f"mem={mebibytes(settings.memory_bytes)}mb",
            f"ngpus={settings.gpu_count}" if settings.gpu_count else settings.gres,
            settings.constraint,
        ]
        return {
            "account": settings.account or None,
            "walltime": clock(settings.seconds),
            "resource_spec": ":".join(filter(None, chunk)),
            "job_extra_directives": [
                f"-l place=scatter{':exclhost' if settings.exclusive else ''}",
                "-S /bin/bash",
                "-j oe",
                f"-o {job.name}.out",
            ],
        }

    def states(self, ids: Collection[str]) -> dict[str, JobState]:
        listing = self.run(["qstat", "-f", *ids], harmless="Unknown Job Id|has finished")
        states = {}
        for record in listing.replace("\n\t", "").split("Job Id: ")[1:]:  # A tab continues a long value.
            values = dict(re.findall(r"^ +(\S+) = (.*)$", record, re.MULTILINE))
            state, comment = values.get("job_state", "Q"), values.get("comment", "")
            if state in "QHWTS":
                found = JobState("stuck" if "Can Never Run" in comment else "pending", comment)
            else:
                found = JobState("ending" if state == "E" else "running")
            if state not in "FC":
                states[re.split(r"\D", record)[0]] = found
        return states

    def launchers(self) -> dict[str, list[str]]:
        lines = Path(os.environ["PBS_NODEFILE"]).read_text().split()
        return {node: ["pbsdsh", "-n", str(lines.index(node)), "--"] for node in dict.fromkeys(lines)}


class PbsCluster(QueuedCluster):
    system = Pbs()
