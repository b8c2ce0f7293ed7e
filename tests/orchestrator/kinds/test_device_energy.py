"""Which calls get a reading of their energy, by a clock that only the calls advance."""

import threading
from itertools import chain, repeat

import pytest

from orchestrator.kinds.shared.device_energy import joules_per_call

WATTS, LAUNCH_SECONDS = 300.0, 6e-6


class Card:
    def __init__(self, seconds, stalls=()):
        self.seconds, self.stalls = seconds, iter(stalls)
        self.now, self.readings = 0.0, 0
        self._has_run_long = threading.Event()

    def run(self, calls):
        self.now += calls * max(self.seconds, LAUNCH_SECONDS) + next(self.stalls, 0)
        if self.now > 0.5:
            self._has_run_long.set()

    def watts(self):
        self.readings += 1
        self._has_run_long.wait()
        return WATTS

    def joules(self):
        return joules_per_call(self.run, self.seconds, self.watts, lambda: self.now)


@pytest.mark.parametrize("seconds", [7e-6, 1e-3, 0.3])
def test_calls_that_keep_the_card_busy_have_their_energy(seconds):
    assert Card(seconds).joules() == pytest.approx(WATTS * seconds)


def test_calls_shorter_than_their_launch_start_no_reading():
    card = Card(2e-6)
    assert (card.joules(), card.readings) == (None, 0)


def test_a_passing_stall_of_the_host_does_not_cost_the_reading():
    assert Card(1e-4, stalls=[0.01, 0.01]).joules() == pytest.approx(WATTS * 1e-4)


def test_a_card_that_idled_during_the_reading_gives_none():
    card = Card(1e-4, stalls=chain([0], repeat(0.01)))
    assert (card.joules(), card.readings) == (None, 1)
