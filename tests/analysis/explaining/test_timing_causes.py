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
    ("slower", "faster", "is_named"),
    [
        ({}, {}, True),
        ({}, {"toolchain": "python"}, True),
        ({"time": 12e-6}, {}, False),
        ({}, {"toolchain": "opencl"}, False),
        ({}, {"calls": 1}, False),
        ({"toolchain": "nvcc"}, {}, False),
        ({"device_kind": "cpu"}, {"device_kind": "cpu", "toolchain": "python"}, False),
    ],
)
def test_opencls_own_events_explain_only_the_microseconds_that_they_add(slower, faster, is_named):
    slow = side(**{"time": 8.7e-6, "toolchain": "opencl", "device_kind": "gpu"} | slower)
    fast = side(**{"time": 5e-6, "toolchain": "nvrtc", "device_kind": "gpu", "calls": 100} | faster)
    causes = timing_causes(Gap(slow, fast, slow.row["time"] / fast.row["time"], ("variant",)))
    assert [cause.kind for cause in causes] == ["timing_method"] * is_named
