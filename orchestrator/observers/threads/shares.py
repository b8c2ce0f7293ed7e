"""Sums up the probed calls: their shares, and one call's timeline."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from orchestrator.model.observations import ThreadShares
from orchestrator.observers.threads.timeline import KINDS, Span, Timeline
from orchestrator.observers.threads.trace import TracedCall

MAX_SPANS = 2000


def split_thread_time(calls: Sequence[TracedCall], threads: int) -> tuple[ThreadShares, float]:
    """The shares, and the part of the threads' time that went on reading the clock.

    A point's time is a median, so they are those of the middle third of the calls, by duration.
    """
    outer = len(calls) // 3
    typical = sorted(calls, key=lambda call: call.duration)[outer : len(calls) - outer]
    timelines = [Timeline(call.events(), threads) for call in typical]
    spent: Counter[str] = Counter()
    for span in (span for timeline in timelines for span in timeline.spans):
        spent[span.kind] += span.end - span.start
    total = spent.total()
    shares: dict[str, Any] = {f"{kind}_share": spent[kind] / total for kind in KINDS}
    shares["late_wait_share"] = sum(timeline.late_wait for timeline in timelines) / total
    probing = sum(len(call.records) * call.clock_cost for call in typical)
    return ThreadShares(**shares, **_series(timelines[len(timelines) // 2].spans)), probing / total


def _series(spans: Sequence[Span]) -> dict[str, Any]:
    """A long timeline is cut at one moment, for all threads."""
    if len(spans) > MAX_SPANS:
        cut = sorted(span.start for span in spans)[MAX_SPANS]
        spans = [span._replace(end=min(span.end, cut)) for span in spans if span.start < cut]
    return {
        "span_thread": [span.thread for span in spans],
        "span_start": [span.start * 1e-9 for span in spans],
        "span_end": [span.end * 1e-9 for span in spans],
        "span_kind": [span.kind for span in spans],
    }
