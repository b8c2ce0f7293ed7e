"""Slurm."""

import os
import re
from collections.abc import Collection, Mapping
from typing import Any

from orchestrator.cluster.batch_system import BatchSystem, JobState, clock, mebibytes
from orchestrator.cluster.queued import QueuedCluster
from orchestrator.cluster.scripts import JobSpec

_STUCK = re.compile(r"Partition(Config|\w+Limit)|BadConstraints|NeverSatisfied|Invalid|PerJob|NotAllowed")
_NOT_STARTED = ("PENDING", "CONFIGURING", "REQUEUED", "REQUEUE_HOLD", "REQUEUE_FED", "SUSPENDED")
# A job's own shape must not leak into the jobs and steps that it starts.
_SHAPE = re.compile(
    r"SQUEUE_|SCANCEL_|SRUN_CPUS|SLURM_(N?TASKS|NPROCS|CPU_BIND|DISTRIBUTION|HINT|MEM_|EXPORT_ENV|\w+_PER_(TASK|GPU))"
)


class Slurm(BatchSystem):
    title, program = "Slurm", "sbatch"
    jobqueue_class = "slurm.SLURMJob"
    prefix = "#SBATCH"
    job_variable = "SLURM_JOB_ID"
    job_id_pattern = r"^(?:Submitted batch job )?(\d+)(?:$|;| on )"

    def options(self, job: JobSpec) -> dict[str, Any]:
        settings = job.settings
        # Slurm expands these even in the folder's name. The script writes its log by itself in any case.
        is_pattern = re.search(r"[%\\]", str(job.folder))
        return {
            "account": settings.account or None,
            "walltime": clock(settings.seconds),
            "job_mem": f"{mebibytes(settings.memory_bytes)}M",
            "job_directives_skip": ["#SBATCH -n 1", *([] if settings.memory else ["#SBATCH --mem="])],
            "job_extra_directives": [
                f"--nodes={job.nodes}",
                "--ntasks-per-node=1",
                f"--output={os.devnull if is_pattern else job.log.name}",
                "--open-mode=append",
                settings.exclusive and "--exclusive",
                settings.constraint and f'--constraint="{settings.constraint}"',
                settings.gres and f"--gres={settings.gres}",
            ],
        }

    def states(self, ids: Collection[str]) -> dict[str, JobState]:
        # Not --jobs, which fails for an id that has been purged.
        listing = self.run(["squeue", "--noheader", "--all", f"--user={os.getuid()}", "--format=%i|%T|%r"])
        rows = (line.split("|", 2) for line in listing.splitlines())
        return {row[0]: _state(*row[1:]) for row in rows if row[0] in ids}

    def launchers(self) -> dict[str, list[str]]:
        nodes = self.run(["scontrol", "show", "hostnames", os.environ["SLURM_JOB_NODELIST"]]).split()
        groups = re.findall(r"(\d+)(?:\(x(\d+)\))?", os.environ["SLURM_JOB_CPUS_PER_NODE"])  # as in 72(x2),36
        cores = [count for count, repeats in groups for _ in range(int(repeats or 1))]
        step = [
            "srun",
            "--nodes=1",
            "--ntasks=1",
            "--overlap",
            "--cpu-bind=none",
            "--mpi=none",
            "--export=ALL",
        ]
        return {
            node: [*step, f"--nodelist={node}", f"--cpus-per-task={count}"]
            for node, count in zip(nodes, cores, strict=True)
        }

    def environment(self) -> Mapping[str, str]:
        return {name: value for name, value in os.environ.items() if not _SHAPE.match(name)}


def _state(state: str, reason: str) -> JobState:
    if state in _NOT_STARTED:
        return JobState("stuck" if _STUCK.search(reason) else "pending", "" if reason == "None" else reason)
    return JobState("ending" if state == "COMPLETING" else "running")


class SlurmCluster(QueuedCluster):
    system = Slurm()
