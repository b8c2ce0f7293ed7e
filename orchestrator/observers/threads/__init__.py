"""`measure.parallel`: a pass of its own that splits thread time into work, start-up, imbalance and serial."""

from orchestrator.errors import PointError
from orchestrator.model.observations import ThreadShares
from orchestrator.observers.base import InHarness, Observable, Observer

_NOTABLE_PROBE_SHARE = 0.05


class ThreadObserver(Observer):
    observation = ThreadShares

    def observe(self, runner: Observable) -> ThreadShares | None:
        """Whatever goes wrong here, the point keeps its time."""
        if not (runner.settings.parallel and isinstance(runner, InHarness)):
            return None
        from orchestrator.observers.threads.probing import probed_calls
        from orchestrator.observers.threads.shares import split_thread_time
        from orchestrator.observers.threads.timeline import NotUnderstoodError

        try:
            if runner.ran_on == "device":
                raise NotUnderstoodError("its regions ran on a device")
            shares, probe_share = split_thread_time(probed_calls(runner), runner.point.threads)
        except NotUnderstoodError as error:
            runner.note(f"no thread shares: {error}")
            return None
        except PointError as error:
            runner.note(f"no thread shares: the pass that finds them failed: {error}")
            return None
        if probe_share > _NOTABLE_PROBE_SHARE:
            runner.note(f"rough thread shares: timestamps took {probe_share:.0%} of their pass")
        return shares
