"""The gate's error rates, on seeded histories."""

import numpy as np
import pandas as pd
import pytest

from analysis.gate.tracks import Tracks


def normal(random, points):
    return random.normal(0, 0.02, points)


def drifting(random, points):
    """The whole machine is faster or slower from one night to the next."""
    return random.normal(0, 0.02) + random.normal(0, 0.01, points)


def bursty(random, points):
    return normal(random, points) + (random.random(points) < 0.03) * random.exponential(0.05, points)


def measurements(night, log_times, code):
    times = np.exp(log_times)
    columns = {"time": times, "time_lo": times * 0.98, "time_hi": times * 1.02, "status": "ok", "setup": 0}
    tracks = np.arange(len(times), dtype=np.uint64)
    return pd.DataFrame(
        {
            **columns,
            "track": tracks,
            "implausible": 0,
            "point_key": str(code),
            "code_hash": str(code),
            "measured_in": f"{night:02}",
        }
    )


@pytest.mark.parametrize(
    ("noise", "points", "rebuilt"),
    [(normal, 1, True), (normal, 1000, True), (drifting, 40, True), (bursty, 40, False)],
)
def test_twenty_reruns_raise_at_most_one_alarm_and_a_slowdown_of_one_point_always_does(
    noise, points, rebuilt
):
    for seed in range(3):
        random, tracks, alarms = np.random.default_rng(seed), Tracks(threshold=0.05), 0
        for night in range(21):
            slowed = noise(random, points) + np.log(1.3) * (np.arange(points) == 0)
            if night >= 4:
                assert tracks.judge(measurements(night, slowed, code=99))["step"][0] == 1
            rerun = measurements(night, noise(random, points), code=1 + night * rebuilt)
            alarms += (tracks.add(rerun)["step"] > 0).any()
        assert alarms <= 1


def test_the_limit_grows_with_the_number_of_points_and_with_their_noise():
    def limit(points, scale):
        random, tracks = np.random.default_rng(0), Tracks(threshold=0.05)
        for night in range(12):
            judged = tracks.add(measurements(night, scale * normal(random, points), code=""))
        return judged["limit"].median()

    assert limit(20, 1) < limit(2000, 1) < limit(2000, 2) / 1.5
