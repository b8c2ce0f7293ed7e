"""`measure.parallel`: a pass of its own that splits thread time into work, start-up, imbalance and serial."""

from orchestrator.model.observations import ThreadShares
from orchestrator.observers.base import (
    Found,
    InHarness,
    NotUnderstoodError,
    Observable,
    Observer,
    WholeProgram,
)

_NOTABLE_PROBE_SHARE = 0.05


class ThreadObserver(Observer):
    observation = ThreadShares

    def observe(self, runner: Observable) -> ThreadShares | Found | None:
        if not runner.settings.parallel:
            return None
        if isinstance(runner, WholeProgram) and runner.starts_ranks and runner.point.threads == 1:
            return None  # Its shares are those of its ranks.
        from orchestrator.observers.preloading import optional_pass
        from orchestrator.observers.threads.probing import probed_calls
        from orchestrator.observers.threads.shares import split_thread_time

        shares: ThreadShares | Found | None = None
        with optional_pass(runner, "thread shares"):
            if runner.ran_on == "device":
                raise NotUnderstoodError("its regions ran on a device")
            if isinstance(runner, InHarness):
                shares, probe_share = split_thread_time(probed_calls(runner), runner.point.threads)
            elif isinstance(runner, WholeProgram):
                shares, probe_share = _of_program(runner)
            else:
                raise NotUnderstoodError("only programs and entries that are compiled for a CPU have them")
            if probe_share > _NOTABLE_PROBE_SHARE:
                runner.note(f"rough thread shares: timestamps took {probe_share:.0%} of their pass")
        return shares


def _of_program(runner: WholeProgram) -> tuple[Found, float]:
    from orchestrator.observers.regions.windows import WHOLE_PROCESS
    from orchestrator.observers.threads.probing import probed_program
    from orchestrator.observers.threads.shares import ProcessTimeline

    process, execution, caveats = probed_program(runner)
    for caveat in caveats:
        runner.note(f"thread shares {caveat}")
    timeline, found = ProcessTimeline(process, runner.point.threads), {}
    for region, window in ({"": WHOLE_PROCESS} if execution.windows is None else execution.windows).items():
        if shares := timeline.shares_within(window.intervals):
            found[region] = shares
        else:
            runner.note("no thread shares for some regions: it is not known when they ran")
    return found, timeline.probe_share
