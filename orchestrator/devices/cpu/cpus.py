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


def _read(path: Path) -> str:
    try:
        return path.read_text().strip()
    except OSError:
        return ""


@cache
def allowed_cores() -> tuple[int, ...]:
    """This process's affinity mask as it was at the first call, before any pinning of ours."""
    return tuple(sorted(os.sched_getaffinity(0)))


def physical_cores(cores: Collection[int]) -> list[tuple[int, ...]]:
    """The hardware threads of each core, from the highest-numbered core down."""
    siblings: dict[str, list[int]] = {}
    for core in sorted(cores):
        key = _read(_SYSFS / f"cpu{core}/topology/thread_siblings_list") or str(core)
        siblings.setdefault(key, []).append(core)
    return [tuple(threads) for threads in reversed(siblings.values())]


def in_order_of_use(cores: Collection[int]) -> list[int]:
    """One thread of every core before any second thread. The lowest core, the driver's, comes last."""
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
    first_core = _read(Path("/proc/cpuinfo")).partition("\n\n")[0]
    return dict(re.findall(r"^(.+?)\s*: (.*)$", first_core, re.MULTILINE))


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
