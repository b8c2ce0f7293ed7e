import json
import os
import subprocess
import sys
import threading

import pytest
import xarray as xr

from orchestrator.errors import StoreError
from orchestrator.model.rows import Row
from orchestrator.store.guard import Guard
from orchestrator.store.location import locate
from orchestrator.store.runs import newest_runs
from orchestrator.store.writer import RunWriter
from tests.orchestrator.cluster.sites import HELD_SIZE
from tests.support import REPOSITORY, rows_of, wait_for

GROUP = 61000
# It starts in the store's folder, so that it needs no rights to the folders above.
WRITER = """
import os, sys
from pathlib import Path
from orchestrator.store.location import FolderLocation
from orchestrator.model.rows import Row
from orchestrator.store.writer import RunWriter
user, commits = map(int, sys.argv[1:])
os.environ["LOGNAME"] = f"user{user}"
os.umask(0o077)
if user:
    os.setgroups([61000]); os.setgid(user); os.setuid(user)
writer = RunWriter(FolderLocation(Path(".")), "sweep")
for size in range(1, commits + 1):
    writer.append([Row(size=size, status="ok", time=size + user, sample_time=[size] * 3,
        sample_round=[0] * 3)])
    writer.commit()
    print(size, flush=True)
writer.close()
"""
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to be other users or to mount")


def start_writer(store, user, commits):
    command = [sys.executable, "-c", WRITER, str(user), str(commits)]
    env = {**os.environ, "PYTHONPATH": str(REPOSITORY)}
    return subprocess.Popen(command, cwd=store, env=env, stdout=subprocess.PIPE, text=True)


def whole_rows(run, user=0):
    dataset = xr.open_zarr(run, chunks=None)
    sizes = list(range(1, dataset.sizes["point"] + 1))
    assert dataset["size"].values.tolist() == sizes
    assert dataset["time"].values.tolist() == [size + user for size in sizes]
    assert dataset["status"].values.tolist() == ["ok"] * len(sizes)
    assert dataset["sample_time"].values.tolist() == [size for size in sizes for _ in range(3)]
    return len(sizes)


@needs_root
@pytest.mark.parametrize("mode", [0o2770, 0o770, 0o1777])
def test_several_users_write_one_sweep_at_once(tmp_path, mode):
    os.chown(tmp_path, 0, GROUP)
    tmp_path.chmod(mode)
    users = [GROUP + n for n in (1, 2, 3)]
    for writer in [start_writer(tmp_path, user, 3) for user in users]:
        writer.communicate()
        assert writer.returncode == 0
    runs = {run.attributes["user"]: run for run in newest_runs(locate(tmp_path), "sweep")}
    assert [whole_rows(runs[f"user{user}"].url, user) for user in users] == [3, 3, 3]
    for path in tmp_path.rglob("*"):
        status, needed = path.stat(), 0o070 if path.is_dir() else 0o040
        assert (status.st_gid, status.st_mode & needed) == (GROUP, needed), path
        assert mode & 0o007 or not status.st_mode & 0o007


def test_a_store_in_a_public_folder_is_not_opened_to_everyone(tmp_path):
    tmp_path.chmod(0o1777)
    RunWriter(locate(tmp_path / "store"), "sweep").commit()
    assert not (tmp_path / "store").stat().st_mode & 0o002


def test_a_live_or_killed_run_has_whole_rows_only(tmp_path):
    with start_writer(tmp_path, 0, 100_000) as writer:
        writer.stdout.readline()
        (run,) = newest_runs(locate(tmp_path), "sweep")
        counts = [whole_rows(run.url) for _ in range(5)]
        assert run.state == "live"
        writer.kill()
        acknowledged = int(["1", *writer.stdout.read().split()][-1])
    assert counts == sorted(counts)
    assert whole_rows(run.url) >= acknowledged
    assert next(newest_runs(locate(tmp_path), "sweep")).state == "dead"


def test_labels_of_any_length_and_many_points_in_few_files(tmp_path):
    labels = ["-O2", "-O3 -march=native " * 40, "-DNAME=größe→速度", ""]
    writer = RunWriter(locate(tmp_path), "sweep")
    for label in labels:
        writer.append([Row(flags=label, status="ok", time=1.0, size=n) for n in range(2500)])
        writer.commit()
    writer.close()
    assert rows_of(writer.url)["flags"].tolist() == [label for label in labels for _ in range(2500)]
    assert len(list(tmp_path.rglob("*"))) < 250


@needs_root
def test_a_disk_that_fills_up_in_mid_run_loses_no_committed_row(project, gate):
    project.store.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m", "store", project.store], check=True)
    try:
        project.sweep(kernel=project.triad({"plain": gate.source}), size=[8, HELD_SIZE])
        # With `share_node`, the held batch does not hold up the other.
        driver = project.start("measure=quick", "measure.evidence=false", "measure.share_node=true")
        wait_for(lambda: project.runs() and len(rows_of(project.runs()[0])))
        subprocess.run(["cp", "/dev/zero", project.store / "filler"], capture_output=True, check=False)
        gate.open()
        output = driver.communicate()[0]
        assert driver.returncode == 1
        assert output.count("error:") == 1
        assert "No space left on device\nThe rows committed so far" in output
        assert "Traceback" not in output
        assert rows_of(project.runs()[0])["size"].tolist() == [8]
        assert "No space left" in project.run("measure.share_node=true").stderr
        (project.store / "filler").unlink()
        assert "1 measured, 1 reused" in project.run("measure.share_node=true").stdout
    finally:
        subprocess.run(["umount", "--lazy", project.store], check=True)


def test_after_a_write_that_hangs_there_are_no_more():
    guard, released, written = Guard("/nfs/store", 0.05), threading.Event(), []
    with pytest.raises(StoreError, match="Cannot write to the store /nfs/store: no answer"):
        guard.write([released.wait])
    released.set()
    with pytest.raises(StoreError, match="an earlier write"):
        guard.write([lambda: written.append(1)])
    assert not written


def test_a_newer_format_is_refused_by_name(project):
    run = project.sweep(kernel=project.triad(), size=8).run().run
    metadata = json.loads((run / "zarr.json").read_text())
    metadata["attributes"] |= {"format_version": 7, "product_version": "9.1"}
    (run / "zarr.json").write_text(json.dumps(metadata))
    outcome = project.run()
    assert outcome.status == 1
    assert "format version 7, written by kernel-orchestrator 9.1" in outcome.stderr
