"""A kernel runs under the conditions that its coordinates state."""

import math

import numpy as np
import pytest

from orchestrator.devices.cpu.cpus import allowed_cores
from tests.support import TRIAD_C

VECTOR = {"dtype": "float32", "shape": ["size"]}


def small_kernel(project, args, source, reference, **variant):
    manifest = {
        "args": args,
        "reference": "reference.py:f",
        "variants": {"plain": {"source": "k.c", "entry": "f", **variant}},
    }
    return project.kernel("k", manifest, {"k.c": source, "reference.py": f"import numpy as np\n{reference}"})


def test_one_build_under_two_labels_is_the_same(project):
    flags = ["-O2", "-O2 -DUNUSED", "-O2 -g", "-O0"]
    rows = project.sweep(kernel=project.triad(), size=1000, flags=flags).run().by("flags")
    assert list(rows.verdict[flags]) == ["baseline", "same", "same", "unclear"]
    assert rows[["time_lo", "time_hi", "ratio_lo", "ratio_hi"]].isna().all(axis=None)
    assert list(rows.sample_count) == [7] * 4


def test_equal_code_with_other_settings_is_not_taken_for_the_same(project):
    sweep = project.sweep(kernel=project.triad(), size=10, env={"MODE": ["a", "b"]}, baseline={"MODE": "a"})
    assert sweep.run().by("env_MODE").verdict["b"] == "unclear"


def test_rounds_give_intervals_and_keep_the_paired_samples(project):
    source = TRIAD_C.replace("for (", "for (volatile int r = 0; r < REPEATS; r++) for (")
    kernel = project.triad({"plain": source}, flops="2 * size", bytes="24 * size")
    project.sweep(kernel=kernel, size=1000, params={"REPEATS": [1, 50]}, baseline={"REPEATS": 1})
    outcome = project.run("measure.max_rounds=15", measure="default")
    slow, samples = outcome.rows.iloc[1], outcome.dataset
    assert slow.verdict == "slower"
    assert slow.time_lo <= slow.time <= slow.time_hi and 1 < slow.ratio_lo <= slow.ratio <= slow.ratio_hi
    assert slow.gbps == pytest.approx(24e3 / slow.time / 1e9) == 12 * slow.gflops
    own = samples.isel(sample=slice(outcome.rows.sample_count[0], None))
    times = own.sample_time.groupby(own.sample_round.load()).median().values
    paired = samples.paired_time.groupby(samples.paired_round.load()).median().values
    assert slow.time == pytest.approx(np.median(times))
    assert slow.ratio == pytest.approx(math.exp(np.median(np.log(times / paired))))


@pytest.mark.parametrize("cache", ["warm", "cold"])
def test_every_call_sees_fresh_inout_values(project, cache):
    source = """#include <stdlib.h>
    void f(float *y, const float *x, float a, int n) {
        for (int i = 0; i < n; i++) { if (y[i] >= 1) abort(); y[i] += a * x[i] + 1; }
    }"""
    args = {
        "y": {**VECTOR, "intent": "inout"},
        "x": VECTOR,
        "a": {"dtype": "float32", "value": 2.0},
        "n": {"dtype": "int32", "value": "size"},
    }
    kernel = small_kernel(project, args, source, "def f(y, x, a): return {'y': y + a * x.astype(float) + 1}")
    (row,) = project.sweep(kernel=kernel, size=64).run(f"measure.cache={cache}").rows.itertuples()
    assert row.status == "ok", row.message
    assert cache == "warm" or row.calls == 1


def test_flush_to_zero_does_not_leak_into_the_next_build(project):
    source = "void f(float *y, const float *x, int n) { for (int i = 0; i < n; i++) y[i] = x[i] * 0.5f; }"
    args = {
        "y": {**VECTOR, "intent": "out"},
        "x": {**VECTOR, "fill": 1e-39},
        "n": {"dtype": "int", "value": "size"},
    }
    kernel = small_kernel(project, args, source, "def f(x): return {'y': x.astype(float) / 2}")
    # Newer compilers leave a library's floating-point mode alone, so one build sets it by itself.
    project.write(
        "k/ftz.h",
        "#include <xmmintrin.h>\n__attribute__((constructor)) static void ftz(void) { _mm_setcsr(0x9fc0); }",
    )
    fast = "-Ofast -include ftz.h"
    for flags in ([fast, "-O2"], ["-O2", fast]):
        rows = project.sweep(kernel=kernel, size=64, flags=flags).run().by("flags")
        assert (rows.status["-O2"], rows.status[fast]) == ("ok", "wrong")


def test_a_kernel_gets_its_threads_each_on_a_core_of_its_own(project, monkeypatch):
    source = """#define _GNU_SOURCE
    #include <omp.h>
    #include <sched.h>
    void f(int *seen, int threads) {
        cpu_set_t all; CPU_ZERO(&all); seen[2] = 0;
        #pragma omp parallel
        #pragma omp critical
        {
            cpu_set_t own; sched_getaffinity(0, sizeof own, &own); CPU_OR(&all, &all, &own);
            seen[0] = omp_get_num_threads(); seen[2] += CPU_COUNT(&own);
        }
        seen[1] = CPU_COUNT(&all);
    }"""
    cores = len(allowed_cores())
    args = {
        "seen": {"dtype": "int32", "shape": [3], "intent": "out"},
        "t": {"dtype": "int32", "value": "threads"},
    }
    reference = f"def f(t): return {{'seen': [t, min(t, {cores}), t]}}"
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    kernel = small_kernel(project, args, source, reference, flags="-fopenmp")
    rows = project.sweep(kernel=kernel, size=1, threads=[1, 2, cores + 1]).run().by("threads")
    assert (rows.status == "ok").all(), list(rows.message)
    assert list(rows.oversubscribed[[1, cores + 1]]) == [0, 1]
    assert "oversubscribed" in rows.message[cores + 1]


def test_scalars_of_every_type_arrive_by_value(project):
    values = {
        "int8": -3,
        "uint16": 65535,
        "float32": 2.0,
        "int64": 2**40,
        "float64": 0.1,
        "bool": True,
        "int32": 4.0,
    }
    args = {f"v{i}": {"dtype": dtype, "value": value} for i, (dtype, value) in enumerate(values.items())}
    source = """void f(signed char a, unsigned short b, float c, long d, double e, _Bool g, int h,
        double *out) {
        double all[] = {a, b, c, d * 1e-12, e, g, h}; for (int i = 0; i < 7; i++) out[i] = all[i]; }"""
    args["out"] = {"dtype": "double", "shape": [7], "intent": "out"}
    kernel = small_kernel(
        project, args, source, "def f(): return {'out': [-3, 65535, 2, 2**40 * 1e-12, 0.1, 1, 4]}"
    )
    assert project.sweep(kernel=kernel, size=1).run().status == 0


def test_without_a_reference_the_baseline_is_the_check(project):
    variants = {
        "plain": TRIAD_C,
        "twin": TRIAD_C,
        "off": TRIAD_C.replace("3 *", "4 *"),
        "lazy": "void triad(void) {}",
    }
    project.sweep(kernel=project.triad(variants, reference=None), size=9, baseline={"variant": "plain"})
    outcome = project.run()
    rows = outcome.by("variant")
    assert list(rows.status[["plain", "twin", "off"]]) == ["ok", "ok", "wrong"]
    assert rows.status["lazy"] != "ok"
    assert list(rows.checked_against[["plain", "twin"]]) == ["unchecked", "baseline"]
    assert "checked against the baseline" in outcome.stdout


def test_a_long_batch_is_cut_and_each_part_keeps_its_baseline(project):
    flags = ["-O1", "-O2", "-O3", "-Os"]
    rows = (
        project.sweep(kernel=project.triad(), size=9, flags=flags).run("measure.batch_time=1e-6").by("flags")
    )
    assert sorted(rows.index) == sorted(flags)
    assert list(rows.paired_count[flags]) == [0, 7, 7, 7]


def test_an_integer_that_overflows_does_not_pass_by_wrapping_the_reference_too(project):
    args = {"y": {"dtype": "int32", "shape": [1], "intent": "out"}, "n": {"dtype": "int32", "value": "size"}}
    source = "void f(int *y, unsigned n) { *y = n * n; }"
    kernel = small_kernel(project, args, source, "def f(n): return {'y': [n * n]}")
    rows = project.sweep(kernel=kernel, size=[100, 100_000]).run().by("size")
    assert rows.status[100] == "ok"
    assert rows.status[100_000] != "ok" and "10000000000" in rows.message[100_000]
