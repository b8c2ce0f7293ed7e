"""`measure.energy`: a device's energy per call, from about half a second of extra calls."""

from orchestrator.model.observations import Energy
from orchestrator.observers.base import Metered, Observable, Observer


class EnergyObserver(Observer):
    observation = Energy

    def observe(self, runner: Observable) -> Energy | None:
        joules = runner.energy_per_call() if runner.settings.energy and isinstance(runner, Metered) else None
        return None if joules is None else Energy(energy=joules)
