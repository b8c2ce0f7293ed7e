"""The processor's own counts of cycles, instructions and cache misses, where the system allows them."""

from orchestrator.model.observations import Counters
from orchestrator.observers.base import InHarness, Observable, Observer


class CounterObserver(Observer):
    observation = Counters

    def __init__(self) -> None:
        self._has_counters = True  # until a try shows otherwise

    def observe(self, runner: Observable) -> Counters | None:
        is_wanted = runner.settings.evidence and runner.settings.max_rounds > 1
        if not (is_wanted and self._has_counters and isinstance(runner, InHarness)):
            return None
        report = runner.execute(0, "count")
        counts = {name: report[name][0] for name in Counters.__struct_fields__ if report[name]}
        self._has_counters = bool(counts)
        return Counters(**counts)
