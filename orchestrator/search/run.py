"""A search from start to end: explore, measure the finalists again, and name the winners."""

from collections.abc import Sequence

from threadpoolctl import threadpool_limits

from orchestrator.driver.corrections import Failure
from orchestrator.driver.session import Session
from orchestrator.search.exploring import Explorer
from orchestrator.search.finals import Final
from orchestrator.search.findings import mark_of, result_of_final, with_exploration
from orchestrator.search.history import History
from orchestrator.search.problems import find_problems
from orchestrator.search.standings import outcomes_of
from orchestrator.search.wording import describe


def run_search(session: Session) -> list[str]:
    """Searches every problem, and returns lines to print below the table."""
    config = session.plan.config
    assert config.search
    history = History(session.earlier, config.search)
    explorer = Explorer(session, config.search, find_problems(session.plan))
    with threadpool_limits(1):  # Idle BLAS threads spin, which would disturb the measurements.
        explorer.explore(history)

    for standings in explorer.standings:
        standings.correct(session.recorder.corrections.failures)
    finals = [Final(standings, config.measure) for standings in explorer.standings]
    known = {final: history.finding(mark_of(final)) for final in finals if not final.is_decided}
    undecided = [final for final, finding in known.items() if not finding]
    _decide(session, undecided)

    for standings in explorer.standings:
        standings.correct(session.recorder.corrections.failures)
    findings = tuple(with_exploration(known.get(f) or result_of_final(f), f.standings) for f in finals)
    explorer.record.problems = findings
    if undecided:
        session.recorder.note_news()
    return [line for finding in findings for line in describe(finding)]


def _decide(session: Session, finals: Sequence[Final]) -> None:
    if finals:
        session.tell("Measuring the finalists again.")
    while heats := {final: final.next_heat() for final in finals if not final.is_decided}:
        measured = outcomes_of(session.measure(heats.values()), session.plan.config.measure.threshold)
        outcomes = {outcome.point: outcome for outcome in measured}
        for final, heat in heats.items():
            final.record([outcomes[point] for point in heat.points])
            for rejected in final.rejected:
                session.recorder.refute(rejected.point, Failure(rejected.status, rejected.message))
