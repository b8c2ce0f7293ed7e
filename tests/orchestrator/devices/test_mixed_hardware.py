"""Nodes whose cores or GPUs are not all alike. Only sysfs and the driver's list are faked."""

from dataclasses import replace

import pytest

from orchestrator.devices.cpu import cpus
from orchestrator.devices.nvidia import discovery
from orchestrator.measuring.context import WorkerContext
from orchestrator.measuring.keys import point_keys
from orchestrator.measuring.preparing import prepare
from orchestrator.model.nodes import Device
from tests.support import TRIAD_C, requires_tool

A100 = Device("A100", "a", "0", "8.0", target="sm_80")
CARDS = (A100, Device("H100", "b", "1", "9.0", target="sm_90"), replace(A100, uuid="c", visible_as="2"))


@pytest.fixture
def sysfs(project, monkeypatch):
    def write(files):
        for name, text in files.items():
            project.write(f"sys/{name}", f"{text}\n")
        cpus.core_types.cache_clear()

    monkeypatch.setattr(cpus, "_SYSFS", project.folder / "sys/system/cpu")
    yield write
    cpus.core_types.cache_clear()


def test_intels_performance_cores_come_first(sysfs):
    siblings = {f"system/cpu/cpu{n}/topology/thread_siblings_list": f"{n & ~1}-{n | 1}" for n in range(4)}
    sysfs({"cpu_core/cpus": "0-3", "cpu_atom/cpus": "4-5,6", **siblings})
    assert cpus.in_order_of_use(range(7)) == [2, 0, 6, 5, 4, 3, 1]
    assert (cpus.core_type([2, 0]), cpus.core_type([2, 6])) == ("performance", "performance+efficiency")


@pytest.mark.parametrize(
    ("capacities", "order", "types"),
    [
        ([1024, 1000, 700, 300], [1, 0, 2, 3], ["performance", "performance", "middle", "efficiency"]),
        ([1024, 1024, 1005, 1024], [3, 2, 1, 0], [""] * 4),
    ],
)
def test_arms_big_cores_come_first(sysfs, capacities, order, types):
    sysfs({f"system/cpu/cpu{n}/cpu_capacity": capacity for n, capacity in enumerate(capacities)})
    assert cpus.in_order_of_use(range(4)) == order
    assert [cpus.core_type([core]) for core in range(4)] == types


def test_a_run_on_a_mixed_node_says_what_it_used(project, sysfs, monkeypatch):
    requires_tool("gcc")
    fast, *slow = cpus.allowed_cores()
    sysfs({"cpu_core/cpus": fast, "cpu_atom/cpus": ",".join(map(str, [*slow, 9999]))})
    monkeypatch.setattr(discovery, "find_gpus", lambda: (CARDS, ""))
    on_gpu = {"run": "true", "device": "gpu"}
    kernel = project.triad({"cpu": TRIAD_C, "gpu": on_gpu})
    outcome = project.sweep(kernel=kernel, size=8, threads=[1, 2]).run()
    rows = outcome.rows.set_index(["variant", "threads"])
    assert set(rows.status) == {"ok"}, outcome.output
    assert rows.core_type["cpu", 2] == "performance+efficiency" and "efficiency" in rows.message["cpu", 2]
    # Another test's run may have taken the one fast core.
    assert rows.core_type["cpu", 1] == ("performance" if rows.point_key["cpu", 1] else "efficiency")
    assert (rows.device_name["gpu", 1], rows.core_type["gpu", 1]) == ("A100", "")
    assert outcome.output.count("stand idle: 1 (H100)") == 1


def test_builds_slots_and_keys_keep_to_one_model_of_gpu(project, monkeypatch):
    variant = {"source": "k.cu", "entry": "triad", "grid": [1], "block": [1]}
    kernel = project.triad({"v": variant}, {"k.cu": "__global__" + TRIAD_C})
    plan = project.sweep(kernel=kernel, size=8).plan("measure.evidence=false")
    keys = set()
    for cards, target, used in ((CARDS, "sm_80", ["0", "2"]), (CARDS[1:], "sm_90", ["1"])):
        monkeypatch.setattr(discovery, "find_gpus", lambda cards=cards: (cards, ""))
        context = WorkerContext("run", plan.workload)
        monkeypatch.setattr(
            plan.workload.variant(point := next(iter(plan.points))).runner_class("gpu"),
            "start_tools",
            lambda *_: [],
        )
        try:
            (prepared,) = prepare(context, [point], ())
            assert prepared.build.details.target == target
            assert [gpu.visible_as for gpu in context.node.gpus] == used  # A worker has a slot for each.
            with context.claim(0, ["nvidia"]) as claim:
                assert (
                    claim.place(point, prepared.device).device.name == prepared.device.name == cards[0].name
                )
            keys |= set(point_keys(context, [prepared], None).values())
        finally:
            context.close()
    assert len(keys) == 2
