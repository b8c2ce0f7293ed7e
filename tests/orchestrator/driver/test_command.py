"""The command as a user runs it."""

import os
import signal
from contextlib import suppress

import psutil
import pytest
import xarray as xr

import analysis
from analysis.explaining import explain
from tests.support import TRIAD_C, rows_of, unnamed_path, wait_for

HANGS_WHEN_TOLD = """#include <stdio.h>
#include <unistd.h>
static const char hang[] = HANG, hanging[] = HANGING;
void triad(double *a, const double *b, const double *c, int n) {
    for (int i = 0; i < n; i++) a[i] = b[i] + 3 * c[i];
    if (n == 99 && !access(hang, F_OK)) {
        fclose(fopen(hanging, "w"));
        fork();
        for (;;) pause();
    }
}"""


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill-9"])
def test_an_ended_run_keeps_its_rows_leaves_no_process_and_resumes(project, ending):
    paths = (
        f"#define {name.upper()} {unnamed_path(project.folder / name)}\n" for name in ("hang", "hanging")
    )
    kernel = project.triad({"plain": "".join(paths) + HANGS_WHEN_TOLD})
    project.sweep(kernel=kernel, size=[*range(1, 9), 99], flags=["-O1", "-O2"]).write("hang", "")
    scratch = project.write("tmp/.keep", "").parent
    settings = ("measure=quick", "measure.evidence=false")
    process = project.start(*settings, env={"TMPDIR": str(scratch)}, start_new_session=True)
    try:
        wait_for((project.folder / "hanging").exists)
        live = wait_for(lambda: [run for run in project.runs() if len(rows_of(run)) >= 14])[0]
        assert xr.open_zarr(live).attrs["state"] == "running"
        children = psutil.Process(process.pid).children(recursive=True)
    finally:
        os.killpg(process.pid, ending)
    output = process.communicate()[0]
    wait_for(lambda: not any(map(is_running, children)), 20)
    kept = rows_of(live)
    assert set(kept.status) == {"ok"} and (kept.time > 0).all()
    assert not list(scratch.glob("kernel-orchestrator-*"))
    if ending == signal.SIGINT:
        assert process.returncode == 130 and "Traceback" not in output
        assert xr.open_zarr(live).attrs["state"] == "interrupted"
    (project.folder / "hang").unlink()
    resumed = project.run("sweep.size=[100,99,8,7,6,5,4,3,2,1]").rows
    assert len(resumed) == 20 and (resumed.measured_in == live.name).sum() == len(kept)


def test_two_bad_flags_are_both_reported_and_the_rest_finishes(project):
    flags = ["-O2", "-fno-such-flag", "-O3", "-march=nonesuch"]
    outcome = project.sweep(kernel=project.triad(), size=[8, 9], flags=flags).run()
    assert outcome.status == 1
    assert outcome.stderr.count("build_failed:") == 2
    assert "-fno-such-flag" in outcome.stderr and "nonesuch" in outcome.stderr
    assert outcome.rows.status.value_counts().to_dict() == {"ok": 4, "build_failed": 4}


def test_the_flags_sweep_without_a_gpu_or_a_writable_home(project):
    hidden = {"CUDA_VISIBLE_DEVICES": "", "HOME": "/proc/no-home", "XDG_CACHE_HOME": "", "MY_TOKEN": "s3cret"}
    process = project.start("+sweep=flags", "sweep.size=33", "measure=quick", env=hidden)
    output = process.communicate()[0]
    assert process.returncode == 0, output
    (skipped,) = [line for line in output.splitlines() if "kipped" in line]
    assert "12 gpu points: no GPU" in skipped
    assert "python -m analysis" in output
    assert sorted(path.name for path in project.folder.iterdir()) == ["results.zarr"]
    (run,) = project.runs()
    assert rows_of(run).groupby("device").status.unique().map(list).to_dict() == {
        "cpu": ["ok"],
        "gpu": ["skipped"],
    }
    dataset = xr.open_zarr(run)
    (node,) = dataset.attrs["nodes"].values()
    assert node["cpu"] and "gcc" in node["compilers"] and dataset.attrs["format_version"] == 1
    assert any(" -O0 -g " in command for command in dataset.build_command.values)
    assert "s3cret" not in (run / "zarr.json").read_text()


def test_skipped_points_fail_a_strict_run_and_a_run_with_nothing_else(project):
    project.sweep(kernel=project.triad({"plain": TRIAD_C}), size=8, toolchain=["gcc", "absent"])
    absent = "toolchain.absent.cc=no-such-cc"
    assert project.run(absent).status == 0
    assert project.run(absent, "strict=true").status == 1
    assert project.run(absent, "sweep.toolchain=absent").status == 1


def test_a_dry_run_and_help_write_nothing(project):
    outcome = project.run("+sweep=flags", "dry_run=true", "sweep.where=['size < 1024']")
    assert (
        "128 points, 32 builds" in outcome.stdout and "Excluded by 'size < 1024': 32 points" in outcome.stdout
    )
    assert all(word in project.run("--help").stdout for word in ("flags", "conv2d", "timeout", "dry_run"))
    assert not list(project.folder.iterdir())


def test_explain_blames_no_optimisation_even_where_the_optimised_loop_spills(project):
    tuned = ("sweep.kernel=conv2d", "sweep.variant=tuned", "sweep.size=64", "sweep.flags=[-O2,-O0]")
    project.run("+sweep=flags", *tuned, measure="default", evidence=True)
    (finding,) = explain(analysis.load(project.store, "flags")).findings
    assert "is not optimised" in finding.causes[0].summary
