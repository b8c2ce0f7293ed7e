"""One run, from its plan to its exit status."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import NamedTuple

from orchestrator.cluster.base import start_cluster
from orchestrator.driver.earlier import EarlierRuns
from orchestrator.driver.interrupts import Interrupts
from orchestrator.driver.recorder import Recorder
from orchestrator.driver.results import Result
from orchestrator.driver.session import Session
from orchestrator.errors import ClusterError, StoreError
from orchestrator.planning.plan import Plan
from orchestrator.store.location import locate
from orchestrator.store.schema import FAILED
from orchestrator.terminal.progress import Progress
from orchestrator.terminal.summary import print_summary

INTERRUPTED = 130


class Ending(NamedTuple):
    status: int
    results: list[Result]
    was_waiting: bool  # for its workers, when it ended


def run(plan: Plan) -> int:
    return run_until(plan, Interrupts()).status


def run_until(plan: Plan, interrupts: Interrupts, since: str = "") -> Ending:
    """Runs whose names sort from `since` on are resumed even under `resume=false`."""
    config = plan.config
    location = locate(config.store)
    location.check_writable(config.sweep.name)
    wanted = None if config.search else {point.id for point in plan.points}
    earlier = EarlierRuns(location, config, wanted, since)
    recorder = Recorder(plan, location, earlier)
    state, findings, cluster = "finished", [], None
    # The store is closed before the cluster: a batch system allows only seconds after its signal.
    with interrupts.deferred(), ExitStack() as running, _saying_what_is_kept(recorder):
        try:
            progress = running.enter_context(Progress(plan))
            cluster = start_cluster(plan)
            running.callback(cluster.close)
            session = Session(cluster, earlier, recorder, progress, interrupts)
            running.callback(session.dispatcher.roster.close)
            findings = _work(session)
        except KeyboardInterrupt:
            state = "interrupted"
        except Exception:
            with suppress(StoreError):  # The first error is the one to show.
                _close_failed(recorder)
            raise
        was_waiting = bool(cluster and cluster.status())
        stored_as = recorder.close(state)
    print_summary(plan, recorder.results, findings, location.url, stored_as, state)
    status = INTERRUPTED if state == "interrupted" else _exit_status(recorder.results, config.strict)
    return Ending(status, recorder.results, was_waiting)


def _close_failed(recorder: Recorder) -> None:
    """A cluster that never started leaves no empty run behind."""
    if recorder.writer.exists or recorder.results:
        recorder.close("failed")


@contextmanager
def _saying_what_is_kept(recorder: Recorder) -> Iterator[None]:
    try:
        yield
    except (ClusterError, StoreError) as error:
        if not (recorder.writer.exists and recorder.results):
            raise
        kept = f"The rows committed so far are in {recorder.writer.url}; the same command measures the rest."
        raise type(error)(f"{error}\n{kept}") from error


def _work(session: Session) -> list[str]:
    """Returns lines to print below the table."""
    config, findings = session.plan.config, []
    if config.search:
        from orchestrator.search.run import run_search

        findings += run_search(session)
    session.measure(session.plan.batches)
    if config.blame:
        from orchestrator.blame import run_blame

        findings += run_blame(session)
    return findings


def _exit_status(results: list[Result], strict: bool) -> int:
    statuses = {result.status for result in results}
    return int("ok" not in statuses or not statuses.isdisjoint(FAILED) or (strict and "skipped" in statuses))
