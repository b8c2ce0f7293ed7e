"""One run, from its plan to its exit status."""

from contextlib import ExitStack

from orchestrator.cluster.base import start_cluster
from orchestrator.driver.earlier import EarlierRuns
from orchestrator.driver.interrupts import Interrupts
from orchestrator.driver.recorder import Recorder
from orchestrator.driver.results import Result
from orchestrator.driver.session import Session
from orchestrator.planning.plan import Plan
from orchestrator.store.location import locate
from orchestrator.store.schema import FAILED
from orchestrator.terminal.progress import Progress
from orchestrator.terminal.summary import print_summary

INTERRUPTED = 130


def run(plan: Plan) -> int:
    config = plan.config
    location = locate(config.store)
    location.check_writable(config.sweep.name)
    earlier = EarlierRuns(location, config, None if config.search else {point.id for point in plan.points})
    recorder, interrupts = Recorder(plan, location, earlier), Interrupts()
    state, findings = "failed", []
    with interrupts.deferred(), ExitStack() as running:
        try:
            progress = running.enter_context(Progress(plan))
            cluster = start_cluster(plan)
            running.callback(cluster.close)
            session = Session(cluster, earlier, recorder, progress, interrupts)
            running.callback(session.dispatcher.roster.close)
            findings = _work(session)
            state = "finished"
        except KeyboardInterrupt:
            state = "interrupted"
        finally:
            stored_as = recorder.close(state)
    print_summary(plan, recorder.results, findings, location.url, stored_as, state)
    return INTERRUPTED if state == "interrupted" else _exit_status(recorder.results, config.strict)


def _work(session: Session) -> list[str]:
    """Returns lines to print below the table."""
    config, findings = session.plan.config, []
    if config.search:
        from orchestrator.search import run_search

        findings += run_search(session)
    session.measure(session.plan.batches)
    if config.blame:
        from orchestrator.blame import run_blame

        findings += run_blame(session)
    return findings


def _exit_status(results: list[Result], strict: bool) -> int:
    statuses = {result.status for result in results}
    return int("ok" not in statuses or not statuses.isdisjoint(FAILED) or (strict and "skipped" in statuses))
