import pytest

from analysis.explaining.causes import Gap, Side
from analysis.explaining.timing_causes import counter_causes, timing_causes
from orchestrator.model.evidence import Evidence

CALM = {"gpu_clock_mhz": 0, "throttled": 0, "oversubscribed": 0, "context_switches": 0, "cycles": 1}


def side(time, count=0, **columns):
    counts = {"time": time, "instructions": count, "cache_misses": count}
    return Side("`x`", CALM | {"toolchain": "gcc"} | counts | columns, "", Evidence("host"))


@pytest.mark.parametrize(("count", "kinds"), [(4e5, []), (16e5, ["cache_misses", "instructions"])])
def test_counts_that_only_grow_with_the_size_do_not_explain_a_cliff(count, kinds):
    cliff = Gap(side(8e-3, count), side(1e-3, 1e5), 2.0, ("size",), is_cliff=True)
    assert [cause.kind for cause in (*timing_causes(cliff), *counter_causes(cliff))] == kinds


@pytest.mark.parametrize(
    ("toolchains", "device_kind", "lost", "is_named"),
    [
        (("opencl", "nvrtc"), "gpu", 3.7e-6, True),
        (("opencl", "python"), "gpu", 3e-6, True),
        (("opencl", "nvrtc"), "gpu", 7e-6, False),
        (("opencl", "opencl"), "gpu", 3.7e-6, False),
        (("nvrtc", "opencl"), "gpu", 3.7e-6, False),
        (("opencl", "gcc"), "cpu", 3.7e-6, False),
    ],
)
def test_opencls_own_events_explain_only_the_microseconds_that_they_add(
    toolchains, device_kind, lost, is_named
):
    slow, fast = (
        side(time, toolchain=toolchain, device_kind=device_kind)
        for time, toolchain in zip((5e-6 + lost, 5e-6), toolchains, strict=True)
    )
    causes = timing_causes(Gap(slow, fast, 1 + lost / 5e-6, ("variant",)))
    assert [cause.kind for cause in causes] == ["timing_method"] * is_named
