"""Real runtimes under the probe. The margins allow for a loaded machine; the benchmark shows the accuracy."""

from pathlib import Path

import numpy as np
import pytest

from benchmarks.parallel.accuracy import CASES, KERNEL, SHARES, true_shares
from tests.support import requires_tool

MARGIN = 0.12
SETTINGS = ("measure.parallel=true", "measure.samples=1")
ASLEEP = {"OMP_WAIT_POLICY": "passive"}
ARGS = {
    "done": {"dtype": "int32", "shape": [1], "intent": "out"},
    "which": {"dtype": "int32", "value": "size"},
}
# In the order of constructs.c: eighths of work, start-up, imbalance and serial time, or why there are none.
CONSTRUCTS = {
    "combined_loops": (6, 0, 2, 0),
    "nowait": (8, 0, 0, 0),
    "inner_barriers": (4, 0, 4, 0),
    "tasks": (6, 0, 2, 0),
    "locks": (4, 0, 2, 2),
    "small_teams": (6, 0, 0, 2),
    "nested": "nested parallel regions",
    "own_thread": "threads that are not OpenMP's",
    "no_region": "no OpenMP region",
    "dies_when_probed": "the pass that finds them failed",
}

FORTRAN = """
subroutine run(done, which) bind(C)
  use iso_c_binding
  integer(c_int) :: done, i
  integer(c_int), value :: which
  interface
    subroutine usleep(microseconds) bind(C)
      import
      integer(c_int), value :: microseconds
    end subroutine
  end interface
  !$omp parallel do schedule(runtime)
  do i = 1, 2
    call usleep(i * 50000)
  end do
  done = 1
end subroutine
"""
CPP = """
#include <thread>
extern "C" void run(int *done, int) {
#pragma omp parallel for
    for (int i = 1; i <= 2; i++) std::this_thread::sleep_for(std::chrono::milliseconds(50 * i));
    *done = 1;
}
"""
MANY_BARRIERS = """
void run(int *done, int count) {
#pragma omp parallel
    for (int i = 0; i < count; i++) {
#pragma omp barrier
    }
    *done = 1;
}
"""


def openmp_kernel(project, files):
    variants = {
        name.replace(".", "_"): {"source": name, "entry": "run", "flags": "-fopenmp"} for name in files
    }
    return project.kernel("k", {"args": ARGS, "variants": variants}, files)


@pytest.mark.parametrize("toolchain", ["gcc", "clang"])
def test_each_construct_is_split_or_refused(project, toolchain):
    requires_tool(toolchain)
    kernel = openmp_kernel(project, {"k.c": Path(__file__).with_name("constructs.c").read_text()})
    sizes = {"start": 1, "stop": len(CONSTRUCTS), "step": 1}
    outcome = project.sweep(kernel=kernel, size=sizes, threads=2, toolchain=toolchain, env=ASLEEP).run(
        *SETTINGS
    )
    assert outcome.status == 0, outcome.output
    rows = outcome.by("size").sort_index().to_dict("records")
    for (name, expected), row in zip(CONSTRUCTS.items(), rows, strict=True):
        shares = np.array([row[share] for share in SHARES])
        assert row["time"] > 0, name
        if isinstance(expected, str):
            assert expected in row["message"], name
            assert np.isnan(shares).all() and row["span_count"] == 0, name
        else:
            assert shares == pytest.approx(np.array(expected) / 8, abs=MARGIN), (name, row["message"])
            assert shares.sum() == pytest.approx(1), name


def test_fortran_and_cpp(project):
    requires_tool("gfortran", "g++")
    kernel = openmp_kernel(project, {"k.f90": FORTRAN, "k.cpp": CPP})
    rows = project.sweep(kernel=kernel, size=1, threads=2, env=ASLEEP).run(*SETTINGS).rows
    assert rows["imbalance_share"].tolist() == pytest.approx([0.25, 0.25], abs=MARGIN)


def test_planted_losses_and_their_timeline(project):
    case = CASES["all at once"]
    project.sweep(
        kernel=str(KERNEL),
        toolchain=["gcc", "clang"],
        size=12_000,
        threads=[2, 16],
        params={**case, "SLEEPS": 1},
        env=ASLEEP,
    )
    outcome = project.run(*SETTINGS)
    run, first = outcome.dataset, 0
    assert len(outcome.rows) == 4
    for row in outcome.rows.to_dict("records"):
        truth = true_shares(row["threads"], *case.values())
        assert {name: row[name] for name in SHARES} == pytest.approx(truth, abs=MARGIN)
        spans = run[["span_thread", "span_start", "span_end"]].isel(
            span=slice(first, first + row["span_count"])
        )
        first += row["span_count"]
        covered = (spans["span_end"] - spans["span_start"]).values
        by_thread = np.bincount(spans["span_thread"].values, covered)
        assert by_thread == pytest.approx([float(spans["span_end"].max())] * row["threads"])


def test_long_calls_are_cut_short_or_refused(project):
    kernel = openmp_kernel(project, {"k.c": MANY_BARRIERS})
    rows = project.sweep(kernel=kernel, size=[5_000, 600_000]).run(*SETTINGS).by("size")
    assert 0 < rows["span_count"][5_000] <= 2000
    assert "over 1,000,000 barriers" in rows["message"][600_000]
    assert rows["status"].tolist() == ["ok", "ok"]


def test_nothing_is_split_unless_asked(project):
    rows = project.sweep(kernel="nbody", variant="omp", size=64).run().rows
    assert rows["status"].tolist() == ["ok"]
    assert rows["work_share"].isna().all()


@pytest.mark.sycl
def test_one_work_group_leaves_a_thread_waiting(project):
    project.sweep(
        kernel="nbody", variant="sycl_nd_range", size=4096, threads=2, flags="-O2", params={"BLOCK": 4096}
    )
    row = project.run(*SETTINGS).rows.iloc[0]
    assert row["work_share"] == pytest.approx(row["imbalance_share"], abs=0.02)
    assert row["work_share"] > 0.25
