"""The frameworks on a GPU, and the tuning of Triton there."""

import venv
from pathlib import Path

import numpy as np
import pytest

import analysis
import orchestrator
from tests.support import points_of

pytestmark = pytest.mark.gpu


def test_every_framework_is_checked_and_timed_by_the_device(project):
    torch, jax, cupy = map(pytest.importorskip, ("torch", "jax", "cupy"))
    kept = {}

    def eager(x):
        return (x * 2).sin() + 1

    def own_stream(x):
        with torch.cuda.stream(kept.get("stream") or kept.setdefault("stream", torch.cuda.Stream())):
            return eager(x)

    def half_written(x):
        y = torch.empty_like(x)
        y[::2] = eager(x[::2])
        return y

    def in_place(x):
        x.mul_(2).sin_().add_(1)

    variants = {
        "eager": eager,
        "cupy": cupy.ElementwiseKernel("T x", "float32 y", "y = sin(2 * x) + 1", "fused"),
        "jax": jax.jit(lambda x: jax.numpy.sin(2 * x) + 1),
        "own_stream": own_stream,
        "in_place": in_place,
        "half_written": half_written,
        "keeps": lambda x: kept.setdefault("result", eager(x)),
    }
    run = orchestrator.compare(variants, inputs=lambda size: torch.randn(size, device="cuda"), size=2**24)
    rows = points_of(run).set_index("variant")
    assert list(rows.status) == ["ok"] * 5 + ["wrong"] * 2, list(rows.message)
    assert list(rows.launched_count[["eager", "cupy", "jax"]]) == [3, 1, 1]
    assert 0.9 < rows.ratio["own_stream"] < 1.3 and "stream" in rows.message["own_stream"]
    assert 0.2 < rows.ratio["jax"] < 0.8 and 1e-6 < rows.launch_time["eager"] < 1e-3
    assert "launches 3 kernels against 1" in str(analysis.explain(run))


def test_narrow_floats_reach_pytorch_and_jax_and_a_compiled_function_is_timed(project):
    torch, jax = map(pytest.importorskip, ("torch", "jax"))

    def inputs(size):
        a, b = torch.randn(2, size, size, device="cuda")
        return a.to(torch.float8_e4m3fn), b.bfloat16()

    def scaled(a, b):
        return a.to(torch.bfloat16) * b + 1

    variants = {
        "eager": scaled,
        "compiled": torch.compile(scaled),
        "jax": jax.jit(lambda a, b: a.astype(b.dtype) * b + 1),
        "off": lambda a, b: scaled(a, b) * 1.05,
    }
    run = orchestrator.compare(
        variants, inputs=inputs, size=1024, device="gpu", reference=lambda a, b: a.double() * b.double() + 1
    )
    rows = points_of(run).set_index("variant")
    assert list(rows.status) == ["ok", "ok", "ok", "wrong"], list(rows.message)
    assert rows.time["compiled"] < 1e-4 and rows.launched_count["compiled"] == 1
    assert 1e-6 < rows.time["jax"] < rows.time["eager"]


def test_each_configuration_of_an_autotune_list_is_a_point_that_fails_alone(project):
    torch, triton = map(pytest.importorskip, ("torch", "triton"))
    import triton.language as tl

    settings = [(256, 0), (100, 0), (512, 2**40), (1024, 0), (2048, 1), (64, 0)]
    configs = [triton.Config({"BLOCK": block, "SHIFT": shift}, num_warps=2) for block, shift in settings]

    @triton.autotune(configs, key=["n"])
    @triton.jit
    def kernel(y, x, n, BLOCK: tl.constexpr, SHIFT: tl.constexpr):
        places = tl.program_id(0).to(tl.int64) * BLOCK + tl.arange(0, BLOCK)
        tl.store(y + places, 2 * tl.load(x + places + SHIFT, places < n), places < n)

    def doubled(x):
        y = torch.empty_like(x)
        kernel[lambda config: (triton.cdiv(len(x), config["BLOCK"]),)](y, x, len(x))
        return y

    run = orchestrator.compare(
        {"torch": lambda x: 2 * x, "triton": doubled},
        inputs=lambda size: torch.randn(size, device="cuda"),
        size=2**22,
        params=kernel.configs,
        device="gpu",
    )
    rows = points_of(run).query("variant == 'triton'").set_index("param_BLOCK")
    assert list(rows.status[[256, 100, 512, 1024, 2048, 64]]) == [
        "ok",
        "crashed",
        "crashed",
        "ok",
        "wrong",
        "ok",
    ], list(rows.message)
    assert rows.time[64] > 1.5 * rows.time[1024]
    assert "registers" in str(analysis.explain(run))


def test_a_numba_kernel_is_checked_and_timed_by_the_device(project):
    cupy, cuda = map(pytest.importorskip, ("cupy", "numba.cuda"))

    @cuda.jit
    def doubling(y, x):
        at = cuda.grid(1)
        if at < x.size:
            y[at] = 2 * x[at]

    def with_blocks(count):
        def doubled(x):
            vars(np).setdefault("row_stack", np.vstack)  # NumPy 2.5 has dropped it, and numba-cuda needs it.
            y = cupy.empty_like(x)
            doubling[count, 256](y, x)
            return y

        return doubled

    variants = {"cupy": lambda x: 2 * x, "numba": with_blocks(2**16), "short": with_blocks(2**16 - 1)}
    run = orchestrator.compare(variants, inputs=lambda size: cupy.random.rand(size), size=2**24)
    rows = points_of(run).set_index("variant")
    assert list(rows.status) == ["ok", "ok", "wrong"], list(rows.message)
    assert 0.7 < rows.ratio["numba"] < 5 and rows.launched_count["numba"] == 1


def test_two_environments_are_paired_on_one_card(project):
    cupy = pytest.importorskip("cupy")
    pythons = []
    for name, repeats in (("old", 1), ("new", 4)):
        venv.create(project.folder / name, symlinks=True)
        (site,) = (project.folder / name).glob("lib/*/site-packages")
        (site / "worker.pth").write_text(str(Path(cupy.__file__).parents[1]))
        (site / "library.py").write_text(f"def double(x): return [2 * x for _ in range({repeats})][-1]")
        pythons.append(name)

    def double(x):
        import library

        return library.double(x)

    run = orchestrator.compare(
        [double], inputs=lambda size: cupy.random.rand(size), size=2**24, python=pythons
    )
    rows = points_of(run).set_index("python")
    assert list(rows.status) == ["ok", "ok"], list(rows.message)
    assert 3.5 < rows.ratio["new"] < 4.5
