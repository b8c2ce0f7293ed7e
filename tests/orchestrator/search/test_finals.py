from dataclasses import replace

from orchestrator.model.points import Point
from orchestrator.model.settings import MeasureSettings
from orchestrator.search.finals import Final
from orchestrator.search.findings import result_of_final
from orchestrator.search.standings import Standings, TriedPoint
from orchestrator.statistics.intervals import Interval

QUICK = MeasureSettings(min_rounds=1, max_rounds=1)


def outcome(point, seconds, against=None):
    ratio = seconds / (against or seconds)
    bounds = Interval(ratio, ratio * 0.98, ratio * 1.02) if against else Interval()
    return TriedPoint(
        point, "ok", "", Interval(seconds), bounds, "slower" if ratio > 1.05 else "same", True, False, ""
    )


def decide(first_times, true_times, fault=lambda outcome, heat: outcome):
    """The first of `first_times` is the baseline."""
    outcomes = [outcome(Point("k", "v", "cpu", "gcc", 1, flags=name), t) for name, t in first_times.items()]
    final = Final(Standings(None, outcomes[0], {o.point: o for o in outcomes}), QUICK)
    while not final.is_decided:
        heat = final.next_heat()
        assert heat.is_trial
        assert heat.measure.min_rounds >= 8  # what a verdict needs
        against = true_times[heat.baseline.flags]
        final.record([fault(outcome(p, true_times[p.flags], against), heat) for p in heat.points])
    finding = result_of_final(final)
    places = ([finding.winner], finding.tied, finding.rejected)
    return [[point.coordinates["flags"] for point in place] for place in places]


def test_a_lucky_first_time_does_not_win():
    first = {"base": 9, "lucky": 1, "near": 2, "best": 3}
    assert decide(first, {"base": 9, "lucky": 4, "near": 2.02, "best": 2}) == [["best"], ["near"], []]


def test_finalists_that_fail_the_second_time_give_way():
    times = {"base": 99, **{f"racy{index}": 1 for index in range(8)}, "sound": 2}

    def fault(outcome, heat):
        return replace(outcome, status="wrong") if "racy" in outcome.point.flags else outcome

    winner, _, rejected = decide(times, times, fault)
    assert (winner, len(rejected)) == (["sound"], 8)


def test_a_leader_that_disagrees_with_the_baseline_is_the_wrong_one():
    times = {"base": 9, "racy": 1, "sound": 2}

    def fault(outcome, heat):
        if outcome.point == heat.baseline:
            return replace(outcome, is_checked=False)
        return replace(outcome, status="wrong") if heat.baseline.flags == "racy" else outcome

    assert decide(times, times, fault) == [["sound"], [], ["racy"]]


def test_an_implausible_point_wins_neither_at_first_nor_in_the_final():
    times = {"base": 9, "cheat": 1, "sound": 2}

    def fault(outcome, heat):
        return replace(outcome, implausible=outcome.point.flags == "cheat")

    assert decide(times, times, fault) == [["sound"], [], ["cheat"]]
    first = [
        fault(outcome(Point("k", "v", "cpu", "gcc", 1, flags=name), t), None) for name, t in times.items()
    ]
    ranking = Standings(None, first[0], {o.point: o for o in first}).ranking()
    assert [point.flags for point in ranking] == ["sound", "base"]
