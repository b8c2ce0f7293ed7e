import pytest

from orchestrator.model.validation import BadValueError
from orchestrator.planning.cluster_settings import JobSettings
from orchestrator.planning.search_settings import SearchSettings

SECONDS = {"90s": 90, "10 min": 600, "0.1h": 360, ".5m": 30, "2.h": 7200, "2d": 172800, "1h30m": 5400}
SECONDS |= {"1d 2h 3min 4s": 93784, " 5s": 5, "1h ": 3600, "1:30:00": 5400, "1-02:30:00": 95400}


@pytest.mark.parametrize(("text", "seconds"), SECONDS.items())
def test_a_wall_time_and_a_budget_read_alike(text, seconds):
    assert JobSettings(walltime=text).seconds == SearchSettings(budget=text).seconds == seconds


def test_a_wall_time_is_rounded_up_and_a_bare_budget_is_points():
    assert (JobSettings(walltime="0.3s").seconds, SearchSettings(budget="0.3s").seconds) == (1, 0.3)
    assert (SearchSettings(budget="90").points, SearchSettings(budget="90").seconds) == (90, 0)


@pytest.mark.parametrize(
    "text", ["10:00", "0s", "-1h", "h", "1,5h", "5ms", "1m2h", "9" * 400 + "d"], ids=lambda t: t[:9]
)
def test_both_refuse_what_is_no_duration(text):
    with pytest.raises(BadValueError, match="walltime: expected"):
        JobSettings(walltime=text)
    with pytest.raises(BadValueError, match="budget: expected"):
        SearchSettings(budget=text)
