"""`measure.parallel`: a pass of its own that splits thread time into work, start-up, imbalance and serial."""

from pathlib import Path
from typing import TYPE_CHECKING

from orchestrator.errors import PointError
from orchestrator.measuring.arrays import MemoryFile
from orchestrator.measuring.parallel.shares import split_thread_time
from orchestrator.measuring.parallel.timeline import NotUnderstoodError
from orchestrator.measuring.parallel.trace import LOG_BYTES, MAX_EVENTS, TracedCall, read_calls

if TYPE_CHECKING:
    from orchestrator.measuring.kinds.native import Kind

_PROBE = Path(__file__).with_name("probe.c")
_FEWEST_CALLS, _MOST_CALLS = 3, 30
_NANOSECONDS_PER_PROCESS = 50_000_000
_LONG_CALL_NANOSECONDS = 100_000_000
# Where threads lie and when they sleep differs between processes, as times do between rounds.
_MORE_PROCESSES = 3
_NOTABLE_PROBE_SHARE = 0.05


def observe_threads(runner: "Kind") -> None:
    """Whatever goes wrong here, the point keeps its time."""
    try:
        if runner.facts.get("ran_on") == "device":
            raise NotUnderstoodError("its regions ran on a device")
        split = split_thread_time(_probed_calls(runner), runner.job.point.threads)
    except NotUnderstoodError as error:
        runner.notes.append(f"no thread shares: {error}")
    except PointError as error:
        runner.notes.append(f"no thread shares: the pass that finds them failed: {error}")
    else:
        runner.facts |= split.shares
        runner.series |= split.series
        if split.probe_share > _NOTABLE_PROBE_SHARE:
            runner.notes.append(f"rough thread shares: timestamps took {split.probe_share:.0%} of their pass")


def _probed_calls(runner: "Kind") -> list[TracedCall]:
    calls = _probe(runner, _FEWEST_CALLS)
    duration = min(call.duration for call in calls)
    if duration < _LONG_CALL_NANOSECONDS:
        count = min(max(_NANOSECONDS_PER_PROCESS // max(duration, 1), _FEWEST_CALLS), _MOST_CALLS)
        calls += [call for _ in range(_MORE_PROCESSES) for call in _probe(runner, count)]
    return calls


def _probe(runner: "Kind", count: int) -> list[TracedCall]:
    job = runner.job
    toolchain = job.bench.builder.toolchain(job.point.toolchain)
    flags = ["-shared", "-fPIC", "-fvisibility=hidden"]
    library, log = MemoryFile(), MemoryFile(LOG_BYTES)
    # LD_PRELOAD cannot name a path with a space or a colon, which the build cache's may have.
    Path(library.path).write_bytes(
        job.bench.harnesses.start(str(_PROBE), toolchain, flags=flags).result().read_bytes()
    )
    # The user's come first: a sanitizer's runtime insists on that.
    preloaded = f"{job.environment.get('LD_PRELOAD', '')} {library.path}".strip()
    env = {"LD_PRELOAD": preloaded, "ORCHESTRATOR_TRACE": log.path, "OMP_TOOL": "enabled"}
    runner.execute(count, "probe", env)
    calls = read_calls(log.path)
    if not calls:
        raise NotUnderstoodError(f"one call has over {MAX_EVENTS:,} barriers, tasks, locks and other events")
    return calls
