"""Scripts as text, and the commands' answers in the forms that the manuals give."""

import re
import signal
import subprocess
import sys

import pytest

from orchestrator.cluster.batch_system import JobState, RefusedError
from orchestrator.cluster.queued import batch_system
from orchestrator.cluster.scripts import JobSpec
from orchestrator.model.validation import BadValueError, parse
from orchestrator.planning.cluster_settings import BATCH_SYSTEMS, ClusterSettings, JobSettings
from tests.support import REPOSITORY

FULL = JobSettings("accel", "proj7", "ib", "gpu:a100:2", "1-02:30:00", 8, "16GB", True)
DIRECTIVES = {
    "slurm": "-J orchestrator-w|-p accel|-A proj7|--cpus-per-task=8|--mem=16384M|-t 26:30:00|--nodes=1"
    '|--ntasks-per-node=1|--output=w.log|--open-mode=append|--exclusive|--constraint="ib"|--gres=gpu:a100:2',
    "pbs": "-N orchestrator-w|-q accel|-A proj7|-l select=1:ncpus=8:mem=16384mb:ngpus=2:ib"
    "|-l walltime=26:30:00|-l place=scatter:exclhost|-S /bin/bash|-j oe|-o w.out",
    "sge": "-N orchestrator-w|-q accel|-P proj7|-l exclusive=true,mem_free=2048M,gpu=2,ib|-l h_rt=26:30:00"
    "|-cwd|-j y|-pe smp 8|-S /bin/bash|-o w.log",
    "lsf": '-J orchestrator-w|-q accel|-P "proj7"|-n 8|-M 17179870|-W 26:30|-R "span[ptile=8]"|-o w.out|-x'
    '|-R "select[ib]"|-gpu "num=2"',
}
SUBMITTED = {
    "slurm": "Maintenance on day 7\nSubmitted batch job 41",
    "pbs": "41.head-2.example",
    "sge": 'Your job 41 ("orchestrator-w") has been submitted',
    "lsf": "Job <41> is submitted to default queue <normal>.",
}
LISTINGS = {
    "slurm": ("squeue", "41|PENDING|Priority\n42|RUNNING|None\n99|RUNNING|None", "Priority"),
    "pbs": (
        "qstat",
        "Job Id: 41.head\n    job_state = Q\n    comment = Not Running: Insuff\n\ticient amount\n\n"
        "Job Id: 42.head\n    job_state = R\n\nJob Id: 43.head\n    job_state = F",
        "Not Running: Insufficient amount",
    ),
    "sge": (
        "qstat",
        "job-ID prior name user state submit/start at queue slots\n------\n"
        "  41 0.5 orchestrat ada qw 01/02/2026 10:00:00 8\n"
        "  42 0.5 orchestrat ada r 01/02/2026 10:00:00 all.q@n1 8",
        "qw",
    ),
    "lsf": ("bjobs", "41|PEND|Job slot limit reached;\n42|RUN|-\n43|DONE|-", "Job slot limit reached"),
}


@pytest.fixture
def answer(project, monkeypatch):
    """Makes a command print this text, and keep its input."""
    monkeypatch.setenv("PATH", str(project.folder / "bin"), prepend=":")

    def install(command, text):
        project.write(f"bin/{command}", f"#!/bin/sh\ncat \"$@\" >got 2>&1\ncat <<'END'\n{text}\nEND\n").chmod(
            0o755
        )

    return install


def directives(kind, folder, settings):
    system = batch_system(kind)
    script = system.script(JobSpec("w", folder, settings), ["true"])
    return re.findall(rf"^{re.escape(system.prefix)} (.*)", script, re.MULTILINE)


@pytest.mark.parametrize("kind", BATCH_SYSTEMS)
class TestEverySystem:
    def test_directives(self, kind, tmp_path):
        assert directives(kind, tmp_path, FULL) == DIRECTIVES[kind].split("|")

    def test_nothing_is_asked_for_unasked(self, kind, tmp_path):
        lines = directives(kind, tmp_path, JobSettings(directives=("-own 1",)))
        assert lines[-1] == "-own 1"
        assert not re.search(r"mem|-M|gpu|excl|-x|None|False", " ".join(lines))

    def test_text_stays_text(self, kind, tmp_path, monkeypatch):
        awkward = "a b'\"$(touch x)`touch x`%j;é"
        (tmp_path / awkward).mkdir()
        monkeypatch.chdir(tmp_path / awkward)
        job = JobSpec("w", tmp_path / awkward / "jobs", JobSettings(prologue=("echo first",)))
        script = batch_system(kind).script(job, ["sh", "-c", 'pwd; echo "$0"; cat', awkward], awkward)
        subprocess.run(["bash", "-c", script], cwd=tmp_path, check=True)
        assert job.read_log().splitlines() == ["first", str(tmp_path / awkward), awkward, awkward]

    def test_submitting(self, kind, answer, tmp_path):
        system, job = batch_system(kind), JobSpec("w", tmp_path, FULL)
        job.script.write_text("the script")
        answer(system.submit_command[0], SUBMITTED[kind])
        assert system.submit(job) == "41"
        assert (tmp_path / "got").read_text() == "the script"

    def test_states(self, kind, answer):
        command, listing, reason = LISTINGS[kind]
        answer(command, listing)
        expected = {"41": JobState("pending", reason), "42": JobState("running")}
        assert batch_system(kind).states(["41", "42", "43"]) == expected


def test_each_node_of_an_allocation_is_launched_on_once(project, answer, monkeypatch):
    monkeypatch.setenv("PBS_NODEFILE", str(project.write("nodes", "a\na\nb\nb\n")))
    monkeypatch.setenv(
        "PE_HOSTFILE", str(project.write("hosts", "a 2 all.q@a UNDEFINED\nb 2 all.q@b UNDEFINED\n"))
    )
    monkeypatch.setenv("LSB_MCPU_HOSTS", "a 2 b 2 ")
    monkeypatch.setenv("SLURM_JOB_NODELIST", "n[1-3]")
    monkeypatch.setenv("SLURM_JOB_CPUS_PER_NODE", "72(x2),36")
    answer("scontrol", "n1\nn2\nn3")
    assert batch_system("pbs").launchers() == {
        "a": ["pbsdsh", "-n", "0", "--"],
        "b": ["pbsdsh", "-n", "2", "--"],
    }
    assert [words[-1] for words in batch_system("sge").launchers().values()] == ["a", "b"]
    assert batch_system("lsf").launchers() == {"a": ["blaunch", "a"], "b": ["blaunch", "b"]}
    assert [words[-1][-2:] for words in batch_system("slurm").launchers().values()] == ["72", "72", "36"]


@pytest.mark.parametrize(
    ("message", "is_transient"),
    [
        ("AssocMaxSubmitJobLimit Job violates accounting/QOS policy (job submit limit, ...)", True),
        ("QOSMaxWallDurationPerJobLimit Job violates accounting/QOS policy (job submit limit, ...)", False),
        ("qsub: would exceed queue generic's per-user limit", True),
        ("Socket timed out on send/recv operation", True),
        ("Requested time limit is invalid (missing or exceeds some limit)", False),
    ],
)
def test_which_refusals_pass(message, is_transient):
    assert RefusedError(message).is_transient == is_transient


def test_ctrl_c_survives_the_import_of_dask_jobqueue(monkeypatch):
    for name in [name for name in sys.modules if name.startswith("dask_jobqueue")]:
        monkeypatch.delitem(sys.modules, name)
    before = signal.getsignal(signal.SIGINT)
    assert batch_system("slurm").submit_command == ["sbatch"]
    assert signal.getsignal(signal.SIGINT) is before


def test_the_manuals_site_config(project):
    site = re.search(r"```yaml\n(.*?)```", (REPOSITORY / "docs/cluster.md").read_text(), re.DOTALL)[1]
    project.write("conf/cluster/site.yaml", site)
    cluster = project.sweep(kernel=project.triad(), size=8).plan("cluster=site").config.cluster
    assert cluster.default_devices() == ["epyc", "a100", "h100"]
    assert [cluster.job_for(name).gpu_count for name in cluster.default_devices()] == [0, 4, 1]
    assert cluster.job_for("a100").prologue == (*cluster.prologue, "module load cuda")
    assert (cluster.job_for("epyc").account, cluster.job_for("epyc").exclusive) == (cluster.account, True)


@pytest.mark.parametrize(("text", "seconds"), [("01:30:00", 5400), ("2-00:00:05", 172805), ("1h30m", 5400)])
def test_wall_times(text, seconds):
    assert JobSettings(walltime=text).seconds == seconds


@pytest.mark.parametrize(
    "mistake",
    [
        {"walltime": 30},
        {"walltime": "30:00"},
        {"memory": 4000},
        {"queue": "a\n#SBATCH -N 99"},
        {"directives": ["-x\necho"]},
        {"jobs": 0},
        {"kind": None, "queue": "main"},
        {"address": "tcp://head:8786"},
        {"workers": 4},
        {"pools": {"a b": {}}},
    ],
)
def test_mistakes_name_their_key(mistake):
    with pytest.raises(BadValueError, match=f"^{next(iter(mistake))}: "):
        parse(ClusterSettings, {"kind": "slurm", **mistake})
