"""IBM Spectrum LSF."""

import os
from collections.abc import Collection, Mapping
from typing import Any

from orchestrator.cluster.batch_system import BatchSystem, JobState, mebibytes
from orchestrator.cluster.queued import QueuedCluster
from orchestrator.cluster.scripts import JobSpec


class Lsf(BatchSystem):
    title, program = "LSF", "bsub"
    jobqueue_class = "lsf.LSFJob"
    prefix = "#BSUB"
    job_variable = "LSB_JOBID"
    job_id_pattern = r"Job <(\d+)> is submitted"

    def options(self, job: JobSpec) -> dict[str, Any]:
        settings, cores = job.settings, job.settings.cores or 1
        minutes = -(-settings.seconds // 60)
        gpus = f"num={settings.gpu_count}" if settings.gpu_count else settings.gres
        return {
            "project": settings.account or None,
            "walltime": f"{minutes // 60}:{minutes % 60:02}",
            "ncpus": cores * job.nodes,
            "job_directives_skip": ["span[hosts=1]", "#BSUB -M"],
            "lsf_units": "mb",  # Keeps dask-jobqueue from reading lsf.conf.
            "job_extra_directives": [
                # A bare number would be in the site's LSF_UNIT_FOR_LIMITS.
                settings.memory and f"-M {mebibytes(settings.memory_bytes)}MB",
                f'-R "span[ptile={cores}]"',
                f"-o {job.name}.out",
                settings.exclusive and "-x",
                settings.constraint and f'-R "select[{settings.constraint}]"',
                settings.gres and f'-gpu "{gpus}"',
            ],
        }

    def states(self, ids: Collection[str]) -> dict[str, JobState]:
        columns = "jobid stat pend_reason delimiter='|'"
        listing = self.run(["bjobs", "-noheader", "-o", columns], harmless="No unfinished job found")
        rows = (line.split("|", 2) for line in listing.splitlines())
        return {
            row[0]: JobState("running") if row[1] == "RUN" else JobState("pending", row[2].strip("-; "))
            for row in rows
            if row[0] in ids and row[1] not in ("DONE", "EXIT")
        }

    def launchers(self) -> dict[str, list[str]]:
        nodes = os.environ["LSB_MCPU_HOSTS"].split()[::2]  # Each is followed by its number of slots.
        return {node: ["blaunch", node] for node in nodes}

    def environment(self) -> Mapping[str, str]:
        """Leaves out the variables that make bsub wait, only check the job, or keep its id from us."""
        return {name: value for name, value in os.environ.items() if not name.startswith("BSUB_")}

    def _run_submit(self, job: JobSpec) -> str:
        """Feeds the script to bsub, which reads directives only from its standard input."""
        return self.run(self.submit_command, job.folder, job.script.read_text())


class LsfCluster(QueuedCluster):
    system = Lsf()
