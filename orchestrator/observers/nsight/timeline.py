"""Sums the trace of a call: how long the GPU was busy, what it copied, and what the host asked of CUDA."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from orchestrator.devices.nvidia.activities import Activity, Trace, total_seconds
from orchestrator.model.gpu_profiles import DriverWork, Tally, Timeline

_WORK: Mapping[DriverWork, str] = {
    "launch": "Launch",
    "wait": "Synchronize",
    "copy": "Memcpy|Memset|Prefetch",
    "allocation": "Malloc|Alloc|Free|HostRegister|HostUnregister|Create|Destroy",
    "loading": "Module|Library|Link|Instantiate",
}


def summed(trace: Trace) -> Timeline:
    copies: dict[str, list[Activity]] = defaultdict(list)
    calls: dict[DriverWork, list[Activity]] = defaultdict(list)
    for copy in (one for one in trace.activities if one.sort in ("copy", "fill")):
        copies[copy.name].append(copy)
    # The runtime's calls have the driver's inside them.
    for call in _without_overlap(one for one in trace.activities if one.is_call):
        work = (work for work, pattern in _WORK.items() if re.search(pattern, call.name))
        calls[next(work, "other")].append(call)
    return Timeline(
        seconds=trace.seconds,
        busy=total_seconds(_without_overlap(one for one in trace.activities if not one.is_call)),
        copies={memory: _tally(group) for memory, group in copies.items()},
        driver={work: _tally(group) for work, group in calls.items()},
    )


def _without_overlap(activities: Iterable[Activity]) -> Iterator[Activity]:
    covered = 0
    for activity in activities:
        if activity.end > covered:
            yield activity._replace(start=max(activity.start, covered))
            covered = activity.end


def _tally(group: Sequence[Activity]) -> Tally:
    return Tally(len(group), total_seconds(group), sum(one.size for one in group))
