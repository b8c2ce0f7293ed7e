import math
import os

import pytest

from tests.support import TRIAD_ARGS, TRIAD_C, rows_of

pytestmark = pytest.mark.gpu

HEAD = "__global__ void triad(double *a, double *b, const double *c, int n) {\n"
INDEX = "int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
BODY = "if (i < n) a[i] = b[i] + 3 * c[i];\n"


def cuda(source, **keys):
    return {"source": source, "entry": "triad", "grid": ["ceil(size / 256)"], "block": [256], **keys}


def cuda_kernel(project, extras, others=None, files=None, **manifest):
    """One variant for each entry of `extras`, which is code to run after a right triad."""
    sources = {f"{name}.cu": f"{HEAD}{INDEX}{BODY}{extra}}}" for name, extra in extras.items()}
    variants = {name: cuda(f"{name}.cu") for name in extras} | (others or {})
    return project.triad(variants, sources | (files or {}), **manifest)


def test_each_fault_fails_only_its_own_point(project):
    extras = {
        "first": "",
        "illegal": "a[i + (1LL << 40)] = 0;",
        "second": "",
        "overrun": "a[i] = b[i] + 3 * c[i];",
        "scribbler": "if (i == 0) b[n - 1] = 2;",
        "mistaken": "if (i < n) a[i] += 1;",
        "endless": "while (*(volatile double *)c >= 0);",
        "third": "",
    }
    others = {
        "huge_block": cuda("first.cu", block=[2048]),
        "missing_argument": cuda("first.cu", args=["a", "b", "c"]),
        "no_entry": cuda("first.cu", entry="triard"),
        "last": cuda("first.cu"),
    }
    kernel = cuda_kernel(project, extras, others)
    outcome = project.sweep(kernel=kernel, size=1000, baseline={"variant": "first"}).run("measure.timeout=5")
    rows = outcome.by("variant")
    assert rows.status.to_dict() == {
        **dict.fromkeys(("first", "second", "third", "last"), "ok"),
        **dict.fromkeys(("overrun", "scribbler", "mistaken"), "wrong"),
        **dict.fromkeys(("illegal", "huge_block", "missing_argument"), "crashed"),
        "endless": "timeout",
        "no_entry": "build_failed",
    }, outcome.output
    assert "ILLEGAL_ADDRESS" in rows.message["illegal"].upper().replace("ILLEGALADDRESS", "ILLEGAL_ADDRESS")
    assert "past the end of 'a'" in rows.message["overrun"]
    assert "wrote to 'b'" in rows.message["scribbler"]
    assert "takes parameters" in rows.message["missing_argument"]
    assert rows.verdict["last"] == "same"
    assert outcome.status == 1


def test_float_flags_reach_the_compiler_whatever_was_built_before(project):
    source = "__global__ void half(float *y, const float *x) { y[threadIdx.x] = x[threadIdx.x] / 3.0f; }"
    manifest = {
        "args": {
            "y": {"dtype": "float32", "shape": ["size"], "intent": "out"},
            "x": {"dtype": "float32", "shape": ["size"], "fill": 1e-39},
        },
        "reference": "reference.py:third",
        "variants": {"cuda": {"source": "k.cu", "entry": "half", "grid": [1], "block": ["size"]}},
    }
    reference = "def third(x):\n    return {'y': x.astype(float) / 3}"
    kernel = project.kernel("k", manifest, {"k.cu": source, "reference.py": reference})
    flags = ["", "--use_fast_math", "-ftz=true", "-ftz=false", "-lineinfo"]
    rows = project.sweep(kernel=kernel, size=32, flags=flags).run().by("flags")
    assert list(rows.status[flags]) == ["ok", "wrong", "wrong", "ok", "ok"]
    assert rows.code_hash["--use_fast_math"] != rows.code_hash[""] == rows.code_hash["-lineinfo"]


def test_a_target_that_the_gpu_cannot_run_has_evidence_and_no_time(project):
    sweep = project.sweep(
        kernel=cuda_kernel(project, {"cuda": ""}), size=100, target=["compute_75", "sm_120", "sm_75"]
    )
    rows = sweep.run(evidence=True).by("target")
    assert rows.status["compute_75"] == "ok"
    foreign = rows[rows.status == "skipped"]
    assert len(foreign) >= 1
    assert foreign.time.isna().all() and (foreign.code_hash != "").all() and (foreign.occupancy > 0).all()
    assert foreign.message.str.contains("cannot run code for").all()


def test_callables_and_a_cpu_baseline_are_paired(project):
    python = "def triad(a, b, c, n):\n    a[:] = b + 3 * c\n"
    python += "def waiting(a, b, c, n):\n    a[:] = b + 3 * c\n    float(a[0])\n"
    callables = {name: {"source": "k.py", "entry": name, "device": "gpu"} for name in ("triad", "waiting")}
    kernel = cuda_kernel(
        project, {"cuda": ""}, {"plain": TRIAD_C, **callables}, {"k.py": python}, reference=None
    )
    outcome = project.sweep(kernel=kernel, size=4e6, baseline={"variant": "plain"}).run(measure="default")
    rows = outcome.by("variant")
    assert (rows.status == "ok").all(), outcome.output
    assert set(rows.verdict.drop("plain")) == {"faster"}
    assert set(rows.checked_against.drop("plain")) == {"baseline"}
    assert "waits for the GPU" in rows.message["waiting"]
    assert "waits for the GPU" not in rows.message["triad"]
    assert rows.gpu_clock_mhz["cuda"] > 100
    assert 20 < rows.energy["cuda"] / rows.time["cuda"] < 2000


def test_an_inout_array_is_fresh_for_every_call_and_cold_caches_are_timed(project):
    source = f"{HEAD}{INDEX}if (i < n) {{ if (a[i] >= 1) __trap(); a[i] += 1 + 0 * b[i] * c[i]; }} }}"
    args = {**TRIAD_ARGS, "a": {"dtype": "float64", "shape": ["size"], "intent": "inout"}}
    files = {"k.cu": source, "reference.py": "def triad(a):\n    return {'a': a + 1}"}
    project.sweep(kernel=project.triad({"cuda": cuda("k.cu")}, files, args=args), size=500_000)
    for cache in ("warm", "cold"):
        (row,) = project.run(f"measure.cache={cache}").rows.itertuples()
        assert row.status == "ok", row.message
        assert row.calls == 1 and math.isfinite(row.time)


def test_more_workers_than_gpus_take_turns(project, tmp_path):
    python = f"""
import os, time
def triad(a, b, c, n):
    os.mkdir({str(tmp_path / "busy")!r})  # Fails if another measurement is in this function.
    time.sleep(0.01)
    os.rmdir({str(tmp_path / "busy")!r})
    a[:] = b + 3 * c
"""
    variants = {"cupy": {"source": "k.py", "entry": "triad", "device": "gpu"}}
    project.sweep(kernel=project.triad(variants, {"k.py": python}), size=list(range(1, 9)))
    first_gpu = os.environ.get("CUDA_VISIBLE_DEVICES", "0").split(",")[0]
    process = project.start("measure=quick", "cluster.workers=3", env={"CUDA_VISIBLE_DEVICES": first_gpu})
    assert process.wait() == 0, process.stdout.read()
    assert len(rows_of(project.runs()[-1])) == 8
