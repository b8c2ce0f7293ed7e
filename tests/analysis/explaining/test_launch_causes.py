import pytest

from analysis.explaining.causes import Gap, Side
from analysis.explaining.launch_causes import Kernel, launch_causes, launch_note
from orchestrator.model.evidence import Evidence

ELEMENTWISE = "void at::native::(anonymous namespace)::elementwise_kernel<4, at::Add<float> >(int, float*)"
FUSED = [Kernel("fused", 1, 10e-6, 24, 32, 0)]


def causes(slow, ratio):
    sides = (Side(f"`{name}`", {}, "", Evidence()) for name in ("eager", "triton"))
    return list(launch_causes(Gap(*sides, ratio, ("variant",)), slow, FUSED))


def test_more_kernels_are_a_cause_only_as_far_as_their_time_goes():
    (cause,) = causes([Kernel(ELEMENTWISE, 7, 70e-6, 32, 0, 0)], 7)
    assert (cause.summary, cause.share) == ("`eager` launches 7 kernels against 1.", pytest.approx(1))
    assert causes([Kernel("main", 1, 69e-6, 32, 0, 0), Kernel("(memset)", 1, 1e-6, 0, 0, 0)], 7) == []


def test_copies_are_no_kernels_to_fuse():
    assert causes([Kernel("main", 1, 10e-6, 32, 0, 0), Kernel("(memcpy)", 2, 10e-6, 0, 0, 0)], 2) == []


def test_spills_are_a_cause_and_every_kernel_is_listed():
    slow = [Kernel(ELEMENTWISE, 1, 30e-6, 255, 1024, 480)]
    assert [cause.kind for cause in causes(slow, 3)] == ["spills"]
    listed = "elementwise_kernel (30.0 µs, 255 registers, 1,024 B shared, 480 B spilled or local)."
    assert launch_note("`eager`", slow, 5e-6) == f"`eager` launches, in 5.00 µs of the host's time, {listed}"
