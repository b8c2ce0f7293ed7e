"""Slurm."""

import os
import re
import shlex
from collections import defaultdict
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

from orchestrator.cluster.batch_system import BatchSystem, JobState, RefusedError, clock, mebibytes
from orchestrator.cluster.queued import QueuedCluster
from orchestrator.cluster.scripts import JobSpec
from orchestrator.planning.cluster_settings import JobSettings

# A budget of minutes that is spent stays spent, while running minutes come back as jobs end.
_STUCK = re.compile(
    r"Partition(Config|\w+Limit)|BadConstraints|NeverSatisfied|Invalid|NotAllowed|Per(Job|Node|Limit)|QOSMin"
    r"|Grp(Wall|\w*(?<!Run)Minutes)|ReservationDeleted|MaxRequeue|requeued.held"
)
_NOT_STARTED = ("PENDING", "CONFIGURING", "REQUEUED", "REQUEUE_HOLD", "REQUEUE_FED", "SUSPENDED")
# A job's own shape must not leak into the jobs and steps that it starts.
_SHAPE = re.compile(
    r"SQUEUE_|SCANCEL_|SRUN_(CPUS|INPUT|OUTPUT|ERROR)"
    r"|SLURM_(N?TASKS|NPROCS|CPU_BIND|DISTRIBUTION|HINT|MEM_|EXPORT_ENV|\w+_PER_(TASK|GPU))"
    r"|SLURM_(GPUS(_PER_\w+)?|GRES|GPU_BIND|TRES_BIND)$"
)
# sbatch lets a variable SBATCH_OPTION override the script. These are ours to decide even if it is silent.
_NEVER_FROM_VARIABLES = re.compile(
    r"SBATCH_(ARRAY_INX|WAIT|INPUT|ERROR|EXCLUSIVE|OVERCOMMIT|GRES|GPUS(_\w+)?|TRES_PER_TASK|\w+_PER_GPU)"
)
# The options that a variable would override, where they are not just its own name.
_MEMORY = "--mem --mem-per-cpu --mem-per-gpu"
_OPTIONS = {
    "ACCOUNT": "-A",
    "BURST_BUFFER": "--bb",
    "CLUSTERS": "-M --cluster",
    "CONSTRAINT": "-C",
    "CORE_SPEC": "-S",
    "CPU_FREQ_REQ": "--cpu-freq",
    "DISTRIBUTION": "-m",
    "JOB_NAME": "-J",
    "MEM_PER_CPU": _MEMORY,
    "MEM_PER_NODE": _MEMORY,
    "NO_REQUEUE": "--requeue",
    "PARTITION": "-p",
    "QOS": "-q",
    "REQ_SWITCH": "--switches",
    "REQUEUE": "--no-requeue",
    "TIMELIMIT": "-t --time",
}
_STEP = shlex.split("srun --nodes=1 --ntasks=1 --overlap --cpu-bind=none --mpi=none --export=ALL")


class Slurm(BatchSystem):
    title, program = "Slurm", "sbatch"
    jobqueue_class = "slurm.SLURMJob"
    prefix = "#SBATCH"
    job_variable = "SLURM_JOB_ID"
    job_id_pattern = r"^(?:Submitted batch job )?(\d+)(?:(?:;| on cluster )(\S+))?$"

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
        command = ["squeue", "--noheader", "--all", f"--user={os.getuid()}", "--format=%i|%T|%r"]
        states: dict[str, JobState] = {}
        for where, own in _by_cluster(ids).items():
            rows = (line.split("|", 2) for line in self.run([*command, *where]).splitlines())
            states |= {own[row[0]]: _state(*row[1:]) for row in rows if row[0] in own}
        return states

    def cancel(self, ids: Collection[str]) -> None:
        for where, own in _by_cluster(ids).items():
            with suppress(RefusedError):  # Some have ended by themselves.
                self.run(["scancel", *where, *own])

    def launchers(self) -> dict[str, list[str]]:
        nodes = self._host_names(os.environ["SLURM_JOB_NODELIST"])
        groups = re.findall(r"(\d+)(?:\(x(\d+)\))?", os.environ["SLURM_JOB_CPUS_PER_NODE"])  # as in 72(x2),36
        cores = [count for count, repeats in groups for _ in range(int(repeats or 1))]
        gpus = self._gpu_options()
        return {
            node: [*_STEP, *gpus.get(node, ()), f"--nodelist={node}", f"--cpus-per-task={count}"]
            for node, count in zip(nodes, cores, strict=True)
        }

    def node_count(self, settings: JobSettings) -> int | None:
        elsewhere = re.search(r"(^|\s)(-[pM]|--part|--cluster)", " ".join(settings.directives))
        if elsewhere or {"SBATCH_CLUSTERS", "SLURM_CLUSTERS"} & os.environ.keys():
            return None
        # With no queue, a site's plugin may choose any. A constraint with operators is left to Slurm.
        queue = f"--partition={settings.queue}" if settings.queue else "--all"
        feature = settings.constraint if re.fullmatch(r"[\w.-]+", settings.constraint or "") else ""
        listed = self.run(["sinfo", "--noheader", "--Node", queue, "--format=%N|%f|%G"])
        rows = (line.split("|") for line in listed.splitlines() if line.count("|") == 2)
        fitting = {
            name
            for name, features, gres in rows
            if (not feature or feature in features.split(",")) and ("gpu" in gres or not settings.names_a_gpu)
        }
        return len(fitting) or None  # If none fits, sbatch says why.

    def environment(self) -> Mapping[str, str]:
        return {name: value for name, value in os.environ.items() if not _SHAPE.match(name)}

    def _run_submit(self, job: JobSpec) -> str:
        header = job.script.read_text(errors="replace").partition("\n\n")[0]
        given = set(re.findall(r"(?<=\s)(?:--[\w-]+|-\w)", header))
        overriding = [name for name in os.environ if _overrides(name, given)]
        return self.run([*self.submit_command, job.script.name], job.folder, without=overriding)

    def _host_names(self, nodes: str) -> list[str]:
        return self._show("hostnames", nodes).split()

    def _show(self, *what: str) -> str:
        return self.run(["scontrol", "--details", "show", *what], without=["SLURM_CLUSTERS"])

    def _gpu_options(self) -> dict[str, list[str]]:
        """By node, what gives a step all its GPUs. Unasked, it would want the job's total, or one task's."""
        details = self._show("job", os.environ[self.job_variable])
        if not re.search(r"TresPer\w+=\S*gpu", details):  # Steps cannot have GPUs that came unasked.
            return {}
        options: dict[str, list[str]] = {}
        for nodes, resources in re.findall(r"^ +Nodes=(\S+) .* GRES=(\S*)", details, re.MULTILINE):
            count = sum(map(int, re.findall(r"(?:^|,)gpu(?::[^:(]+)?:(\d+)(?=[(,]|$)", resources)))
            options |= {
                node: [f"--gpus={count}" if count else "--gres=none"] for node in self._host_names(nodes)
            }
        return options


def _by_cluster(ids: Collection[str]) -> dict[tuple[str, ...], dict[str, str]]:
    """The ids by their numbers, under the options that reach their cluster."""
    groups: dict[tuple[str, ...], dict[str, str]] = defaultdict(dict)
    for job_id in ids:
        number, _, cluster = job_id.partition("@")
        groups[(f"--clusters={cluster}",) if cluster else ()][number] = job_id
    return groups


def _overrides(variable: str, given: Collection[str]) -> bool:
    """Whether sbatch would prefer this variable to a script with these options, which may be abbreviated."""
    if not (variable.startswith("SBATCH_") or variable == "SLURM_CLUSTERS"):
        return False
    name = variable.partition("_")[2]
    options = [f"--{name.lower().replace('_', '-')}", *_OPTIONS.get(name, "").split()]
    return bool(_NEVER_FROM_VARIABLES.fullmatch(variable)) or any(
        option == word or (word.startswith("--") and option.startswith(word) and option[len(word)] != "-")
        for option in options
        for word in given
    )


def _state(state: str, reason: str) -> JobState:
    if state in _NOT_STARTED:
        return JobState("stuck" if _STUCK.search(reason) else "pending", "" if reason == "None" else reason)
    return JobState("ending" if state == "COMPLETING" else "running")


class SlurmCluster(QueuedCluster):
    system = Slurm()
