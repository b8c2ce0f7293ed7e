"""Cores, caches and the settings that make CPU timings noisy."""

import os
import platform
import re
from collections.abc import Collection
from contextlib import suppress
from functools import cache
from pathlib import Path

from orchestrator.digest import digest

_SYSFS = Path("/sys/devices/system/cpu")
_TYPES = ("performance", "middle", "efficiency")
_INTEL_TYPES = {"cpu_core": "performance", "cpu_atom": "efficiency", "cpu_lowpower": "efficiency"}
_ALIKE = 0.85  # Cores of one design differ in capacity by their highest clocks.


def _read(path: Path) -> str:
    try:
        return path.read_text().strip()
    except OSError:
        return ""


@cache
def allowed_cores() -> tuple[int, ...]:
    """This process's affinity mask as it was at the first call, before any pinning of ours."""
    return tuple(sorted(os.sched_getaffinity(0)))


@cache
def core_types() -> dict[int, str]:
    """The type of each core of a hybrid CPU. Empty where all are alike."""
    types = {
        core: name
        for unit, name in _INTEL_TYPES.items()
        for first, last in re.findall(r"(\d+)(?:-(\d+))?", _read(_SYSFS.parents[1] / unit / "cpus"))
        for core in range(int(first), int(last or first) + 1)
    } or _types_by_capacity()
    return types if len(set(types.values())) > 1 else {}


def _types_by_capacity() -> dict[int, str]:
    """As Arm's big.LITTLE shows itself."""
    capacities = {
        int(path.parent.name[3:]): int(_read(path) or 0) for path in _SYSFS.glob("cpu*/cpu_capacity")
    }
    least, most = min(capacities.values(), default=0), max(capacities.values(), default=0)
    return {
        core: "performance" if own >= _ALIKE * most else "efficiency" if own * _ALIKE <= least else "middle"
        for core, own in capacities.items()
    }


def core_type(cores: Collection[int]) -> str:
    """Such as `performance` or `performance+efficiency`. Empty unless the CPU is hybrid."""
    found = set(map(core_types().get, cores))
    return "+".join(name for name in _TYPES if name in found)


def physical_cores(cores: Collection[int]) -> list[tuple[int, ...]]:
    """The hardware threads of each core: the fastest type first, and in each from the highest number down."""
    siblings: dict[str, list[int]] = {}
    for core in sorted(cores):
        key = _read(_SYSFS / f"cpu{core}/topology/thread_siblings_list") or str(core)
        siblings.setdefault(key, []).append(core)
    types = core_types()
    found = [tuple(threads) for threads in reversed(siblings.values())]
    return sorted(found, key=lambda threads: _TYPES.index(types.get(threads[0], _TYPES[0])))


def in_order_of_use(cores: Collection[int]) -> list[int]:
    """One thread of every core before any second thread. The driver's core comes last."""
    ranked = [(rank, core) for threads in physical_cores(cores) for rank, core in enumerate(threads)]
    return [core for _, core in sorted(ranked, key=lambda entry: entry[0])]


def keep_off_measuring_cores() -> None:
    """Moves every thread of this process to the core that measurements use last."""
    _move_every_thread(physical_cores(allowed_cores())[-1])


def return_to_all_cores() -> None:
    _move_every_thread(allowed_cores())


def _move_every_thread(cores: Collection[int]) -> None:
    for thread in Path("/proc/self/task").iterdir():
        with suppress(ProcessLookupError):
            os.sched_setaffinity(int(thread.name), cores)


@cache
def _cpuinfo() -> dict[str, str]:
    """Of the first core or, where their models may differ, of the first fast one."""
    fast = min((core for core, name in core_types().items() if name == "performance"), default=0)
    blocks = _read(Path("/proc/cpuinfo")).split("\n\n")
    block = next((text for text in blocks if re.match(rf"processor\s*: {fast}\n", text)), blocks[0])
    return dict(re.findall(r"^(.+?)\s*: (.*)$", block, re.MULTILINE))


def cpu_model() -> str:
    info = _cpuinfo()
    return (
        info.get("model name")
        or info.get("cpu")
        or f"{platform.machine()} {info.get('CPU part', '')}".strip()
    )


def cpu_identity() -> str:
    """Differs whenever `-march=native` could."""
    keys = ("cpu family", "model", "stepping", "flags", "Features", "CPU implementer", "CPU part")
    return digest(cpu_model(), [_cpuinfo().get(key) for key in keys])


def cache_sizes(core: int) -> dict[str, int]:
    sizes = {}
    for index in sorted((_SYSFS / f"cpu{core}/cache").glob("index*")):
        size = re.fullmatch(r"(\d+)([KM])", _read(index / "size"))
        if size and _read(index / "type") != "Instruction":
            sizes[f"L{_read(index / 'level')}"] = int(size[1]) << (10 if size[2] == "K" else 20)
    return sizes


def governor(core: int) -> str:
    return _read(_SYSFS / f"cpu{core}/cpufreq/scaling_governor")


def turbo() -> bool | None:
    """None where the system does not say."""
    if disabled := _read(_SYSFS / "intel_pstate/no_turbo"):
        return disabled == "0"
    return {"1": True, "0": False}.get(_read(_SYSFS / "cpufreq/boost"))
