"""The shares of real MPI programs. Their clocks, far apart and drifting, are simulated: load is no matter."""

import shutil

import pytest
import yaml

from tests.support import REPOSITORY, requires_tool

pytestmark = pytest.mark.usefixtures("mpi")

SHARES = ["compute_share", "communication_share", "wait_share"]
# A step takes 1 s: 0.2 or 0.7 of work, and 0.3 of transfer.
PARAMS = {"STEPS": 3, "FAST": 200_000, "SLOW": 700_000, "BYTES": 300}
TRUTH = pytest.approx([0.45, 0.3, 0.25], abs=0.005)
ARGUMENTS = "{STEPS} {FAST} {SLOW} {BYTES}"


def run(project, variant="c", ranks=2, **keys):
    folder = shutil.copytree(REPOSITORY / "benchmarks/parallel/planted_ranks", project.folder / "planted")
    manifest = yaml.safe_load((folder / "kernel.yaml").read_text())
    own = {key: value for key, value in (manifest["variants"][variant] | keys).items() if value}
    project.write("planted/kernel.yaml", yaml.safe_dump(manifest | {"variants": {variant: own}}))
    env = {"CLOCKS": "simulated", "OMPI_MCA_mpi_yield_when_idle": 1}
    project.sweep(kernel="./planted", flags="-O1", ranks=ranks, params=PARAMS, env=env)
    rows = project.run("measure.samples=1", "measure.parallel=true").rows
    assert set(rows.status) == {"ok"}, list(rows.message)
    return rows.set_index("region")


def in_each_rank(script):
    return ["mpirun", "-n", "{ranks}", "sh", "-c", f"{script}; exec ./planted {ARGUMENTS}"]


def test_every_pattern_is_split_although_only_one_rank_is_on_the_workers_node(project):
    elsewhere = "[ $OMPI_COMM_WORLD_RANK = 2 ] || export ORCHESTRATOR_RANKS_NODE=another"
    rows = run(project, ranks=4, run=in_each_rank(elsewhere))
    assert len(rows) == 10
    assert rows[SHARES].T.to_dict("list") == dict.fromkeys(rows.index, TRUTH), rows.message.iloc[0]
    assert set(rows.index[rows.collective_share > 0.29]) == {"allreduce", "bcast", "ialltoall"}
    assert set(rows.busiest_rank) <= {1, 3}
    assert list(rows.busiest_rank_share) == pytest.approx([0.7] * 10, abs=0.005)
    assert list(rows.rank_pass_ratio) == pytest.approx([1] * 10, abs=0.01)
    assert "thread shares" not in rows.message.iloc[0]


def test_each_of_fortrans_bindings_is_seen(project):
    requires_tool("mpifort")
    rows = run(project, "fortran")
    assert rows[SHARES].T.to_dict("list") == dict.fromkeys(
        ["header_sendrecv", "module_waitall", "f08_allreduce"], TRUTH
    )


def test_a_full_log_covers_the_first_regions_and_says_so(project, monkeypatch):
    monkeypatch.setattr("orchestrator.observers.ranks.probing.MAX_RECORDS", 2 * 17)
    rows = run(project)
    assert list(rows.loc["late_sender", SHARES]) == TRUTH
    assert rows.loc["ialltoall", SHARES].isna().all()
    assert "the log was full before the timed part began (in sendrecv, waitall" in rows.message.iloc[0]
    assert "after which the log was full (in late_receiver)" in rows.message.iloc[0]


def test_a_fault_of_ours_in_the_pass_leaves_the_point_its_time(project, monkeypatch):
    monkeypatch.setattr("orchestrator.observers.ranks.probing.typical_pass", lambda *_: 1 / 0)
    rows = run(project)
    assert (rows.time > 0).all() and rows[SHARES].isna().all(axis=None)
    assert "no rank shares" in rows.message.iloc[0] and "ZeroDivisionError" in rows.message.iloc[0]


def test_a_launcher_that_starts_other_ranks_than_the_points_gives_no_shares(project):
    (row,) = run(project, ranks=4, run=f"mpirun -n {{ranks//2}} ./planted {ARGUMENTS}", each_region=None).iloc
    assert "no rank shares: it ran as 2 ranks, and not 4" in row.message
    assert row[SHARES].isna().all()
