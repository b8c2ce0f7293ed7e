"""Each planted slowdown looks at what its experiment really changes, and sleeps: that outlasts any noise."""

import subprocess
from pathlib import Path

import pytest

from orchestrator.measuring import arms
from orchestrator.model.runs import RunAttributes

PLANTED = """
#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>
volatile double tiny = 1e-310;

static int is_mapped_anew(void) {
    size_t before = mallinfo2().hblks;
    void *volatile block = malloc(64 << 20);
    size_t after = mallinfo2().hblks;
    free(block);
    return after > before;
}

void planted(int *y, const int *x, int n, int slow, int kind) {
    int rises = 0, falls = 0;
    for (int i = 0; i < n; i++) y[i] = x[i] + 1;
    for (int i = 1; i < n; i++) rises |= x[i] > x[i - 1], falls |= x[i] < x[i - 1];
    int has_threads = atoi(getenv("OMP_NUM_THREADS")) > 1, holds = 0;
    switch (kind) {
        case 1: holds = tiny * 2 != 0, y[0] += !holds; break;
        case 2: holds = is_mapped_anew(); break;
        case 3: holds = n % 64 == 0; break;
        case 4: holds = ((uintptr_t)y - (uintptr_t)x) % 4096 == 0; break;
        case 5: holds = rises && falls; break;
        case 6: holds = falls; break;
        case 7: holds = has_threads; break;
        case 8: holds = n > 10000; break;
        case 9: y[0] += 1000 * slow * has_threads; break;
    }
    if (slow && holds) usleep(2000);
}
"""
ARGS = {
    "y": {"dtype": "int32", "shape": ["size"], "intent": "out"},
    "x": {"dtype": "int32", "shape": ["size"]},
    **{
        name: {"dtype": "int32", "value": value}
        for name, value in (("n", "size"), ("slow", "SLOW"), ("kind", "KIND"))
    },
}
BRIEF = ("diagnose=true", "measure.profile=false", "measure.budget=0.02")


def diagnosed(outcome, *axes):
    """The run's differences, by these coordinates of their slow sides."""
    rows = outcome.rows.set_index("point_id")
    differences = RunAttributes.read(outcome.dataset.attrs).diagnosis.differences
    return {tuple(rows.loc[each.slow_id, list(axes)]): each for each in differences}


def proofs(difference):
    return {e.name: e.mechanisms for e in difference.experiments if e.outcome in ("removed", "reduced")}


def test_each_slowdown_is_removed_by_its_own_experiment_alone(project):
    manifest = {
        "args": ARGS,
        "params": {name: {"default": 0, "macro": False} for name in ("SLOW", "KIND")},
        "reference": "reference.py:planted",
        "variants": {"plain": {"source": "planted.c", "entry": "planted"}},
    }
    files = {"planted.c": PLANTED, "reference.py": "def planted(x):\n    return {'y': x + 1}\n"}
    cases = [{"KIND": [1, 2, 3, 4, 5, 6]}, {"KIND": [7, 9], "threads": 2}, {"KIND": 8, "size": 20001}]
    kernel = project.kernel("k", manifest, files)
    project.sweep(
        kernel=kernel,
        size=1024,
        toolchain="gcc",
        flags="-O1",
        params={"SLOW": [0, 1]},
        cases=cases,
        baseline={"SLOW": 0},
    )
    outcome = project.run(*BRIEF, evidence=True)
    found = {kind: each for (kind,), each in diagnosed(outcome, "param_KIND").items()}
    assert {kind: proofs(each) for kind, each in found.items()} == {
        1: {"flush_to_zero": ("flush_to_zero",)},
        2: {"kept_pages": ("page_faults",)},
        3: {"neighbouring_size": ("set_conflicts",)},
        4: {"staggered_arrays": ("set_conflicts",)},
        5: {"sorted_inputs": ("branch_misprediction",)},
        6: {},  # Only one order helps it, as it would a sort.
        7: {"one_thread": ("false_sharing", "locks", "atomics", "startup")},
        8: {"small_size": ("cache_misses",)},
        9: {"one_thread": ("race",)},
    }, outcome.output
    flushed, kept = found[1].experiments[-1], found[2].experiments[-1]
    assert (flushed.status, kept.status) == ("wrong", "ok")
    assert kept.advice.startswith("MALLOC_MMAP_MAX_=0") and kept.gain.lo > 2
    assert "but the output is then wrong" in outcome.output
    assert outcome.rows["status"].value_counts().to_dict() == {"ok": 17, "wrong": 1}


ASSERTING = """
#include <assert.h>
#include <unistd.h>
void triad(double *a, const double *b, const double *c, int n) {
    for (int i = 0; i < n; i++) a[i] = b[i] + 3 * c[i];
    assert(CHECKS == 0 || usleep(2000) == 0);
}
"""


def test_reused_rows_are_diagnosed_within_the_budget_and_advice_comes_with_its_gain(project):
    flags = ["-O1 -DCHECKS=0", "-O1 -g -DCHECKS=1"]
    project.sweep(kernel=project.triad({"plain": ASSERTING}), size=10, toolchain="gcc", flags=flags)
    hurried = project.run(*BRIEF, "diagnose_budget=0.001s")
    assert hurried.dataset.attrs["diagnosis"]["unexamined"] == 1
    assert "raise diagnose_budget" in hurried.output
    outcome = project.run(*BRIEF)
    assert "0 measured, 2 reused" in outcome.output
    experiment = diagnosed(outcome, "flags")[flags[1],].experiments[-1]
    assert (experiment.outcome, experiment.mechanisms, experiment.advice) == (
        "removed",
        ("assertions",),
        "-DNDEBUG",
    )
    assert experiment.gain.lo > 10
    assert outcome.dataset.attrs["blame"][0]["culprits"] == ["-DCHECKS=1 for -DCHECKS=0"]


UNLUCKY = """
#include <stdint.h>
#include <unistd.h>
__attribute__((aligned(64))) int before(void) { return 1; }
void triad(double *a, const double *b, const double *c, int n) {
    void *volatile self = triad;
    for (int i = 0; i < n; i++) a[i] = b[i] + 3 * c[i];
    usleep(10000 + 8000 * ((uintptr_t)self % 64 != 0));
}
"""


def test_a_gap_that_goes_when_the_code_is_aligned_is_luck(project):
    flags = ["-O1 -fno-toplevel-reorder -falign-functions=64", "-O1 -fno-toplevel-reorder"]
    project.sweep(kernel=project.triad({"plain": UNLUCKY}), size=10, toolchain="gcc", flags=flags)
    outcome = project.run(*BRIEF, "measure.samples=1", evidence=True)
    assert proofs(diagnosed(outcome, "flags")[flags[1],]) == {"aligned_code": ("code_alignment",)}


def test_a_budget_needs_a_unit(project):
    project.sweep(kernel=project.triad(), size=10)
    assert "diagnose_budget: write it as 90s" in project.run("diagnose=true", "diagnose_budget=60").output


BLOCKS = """
#include <assert.h>
#include <malloc.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int main(void) {
    for (int i = 0; i < 8; i++) {
        char *block = i % 2 ? malloc(1 << 20) : calloc(1 << 10, 1 << 10);
        printf("%d\\n", (int)((uintptr_t)block % 4096));
        assert(malloc_usable_size(block) >= 1 << 20 && (i % 2 || !block[(1 << 20) - 1]));
        memset(block, 7, 1 << 20);
        block = realloc(block, i < 4 ? 3 << 20 : 100);
        assert(block[0] == 7 && block[99] == 7);
        free(block);
    }
    for (int i = 0; i < 8; i++) {
        void *block = aligned_alloc(128, 1 << 20);
        if (i % 2) assert(!posix_memalign(&block, 128, 1 << 20));
        printf("%d\\n", (int)((uintptr_t)block % 4096));
        assert((uintptr_t)block % 128 == 0 && malloc_usable_size(block) >= 1 << 20);
        if (i > 5) free(block);
    }
    free(aligned_alloc(4096, 8192)), free(strdup("small")), free(NULL);
    return calloc(SIZE_MAX / 2, 4) != NULL;
}
"""


@pytest.mark.parametrize("macro", ["ALIGN_BLOCKS", "STAGGER_BLOCKS"])
def test_the_preloaded_allocator_moves_blocks_and_keeps_their_contents(project, macro):
    source = Path(arms.__file__).with_name("altering.c")
    subprocess.run(["gcc", "-shared", "-fPIC", f"-D{macro}", source, "-o", "moving.so", "-ldl"], check=True)
    subprocess.run(["gcc", "-w", project.write("blocks.c", BLOCKS)], check=True)
    printed = subprocess.check_output(["./a.out"], env={"LD_PRELOAD": "./moving.so"})
    offsets = list(map(int, printed.split()))
    if macro == "ALIGN_BLOCKS":
        assert {offset % 64 for offset in offsets} == {0}
    else:
        assert all(len({offset // 64 for offset in own}) > 5 for own in (offsets[:8], offsets[8:]))
