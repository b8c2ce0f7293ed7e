"""PBS Professional and OpenPBS."""

import os
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from orchestrator.cluster.batch_system import BatchSystem, JobState, clock, mebibytes
from orchestrator.cluster.queued import QueuedCluster
from orchestrator.cluster.scripts import JobSpec

_STUCK = re.compile("Can Never Run|too many failed attempts")


class Pbs(BatchSystem):
    title, program = "PBS", "qsub"
    jobqueue_class = "pbs.PBSJob"
    prefix = "#PBS"
    job_variable = "PBS_JOBID"
    job_id_pattern = r"^(\d+(?:\.\S+)?)$"  # The server's name takes qstat and qdel to that server.
    launchers_inherit = False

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
        by_short_id, states = {_short(job_id): job_id for job_id in ids}, {}
        for record in listing.replace("\n\t", "").split("Job Id: ")[1:]:  # A tab continues a long value.
            values = dict(re.findall(r"^ +(\S+) = (.*)$", record, re.MULTILINE))
            state, comment = values.get("job_state", "Q"), values.get("comment", "")
            if state in "QHWTSUM":
                found = JobState("stuck" if _STUCK.search(comment) else "pending", comment)
            else:
                found = JobState("ending" if state == "E" else "running")
            listed = _short(record.split()[0])
            job_id = by_short_id.get(listed) or by_short_id.get(listed[:1])
            if job_id and state not in "FC":
                states[job_id] = found
        return states

    def environment(self) -> Mapping[str, str]:
        """Leaves out the variable that would make qsub pass over every directive."""
        return {name: value for name, value in os.environ.items() if name != "PBS_DPREFIX"}

    def launchers(self) -> dict[str, list[str]]:
        lines = Path(os.environ["PBS_NODEFILE"]).read_text().split()
        return {node: ["pbsdsh", "-n", str(lines.index(node)), "--"] for node in dict.fromkeys(lines)}


def _short(job_id: str) -> tuple[str, ...]:
    """A job's number, and its server's name without the domain."""
    return tuple(re.split("[.@:]", job_id)[:2])


class PbsCluster(QueuedCluster):
    system = Pbs()
