"""The energy of one call, from the device's mean power while such calls keep it busy."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

_LEAST_BUSY_SHARE = 0.9
_STRETCH_SECONDS = 0.02
_TRIAL_SECONDS, _TRIALS = 0.002, 3


def joules_per_call(
    run: Callable[[int], object],
    seconds: float,
    watts: Callable[[], float | None],
    clock: Callable[[], float] = time.perf_counter,
) -> float | None:
    """None if the host cannot keep the device busy. `run` makes calls of `seconds` each, to their end."""

    def is_busy_in_a_trial() -> bool:
        calls, start = int(_TRIAL_SECONDS / seconds) + 1, clock()
        run(calls)
        return seconds * calls > _LEAST_BUSY_SHARE * (clock() - start)

    # A reading takes half a second, and cannot be cut short.
    if seconds < _TRIAL_SECONDS and not any(is_busy_in_a_trial() for _ in range(_TRIALS)):
        return None
    together = max(1, int(_STRETCH_SECONDS / seconds))
    with ThreadPoolExecutor(1) as meter:
        reading, calls, start = meter.submit(watts), 0, clock()
        while not reading.done():
            run(together)
            calls += together
        elapsed, power = clock() - start, reading.result()
    return power * elapsed / calls if power and seconds * calls > _LEAST_BUSY_SHARE * elapsed else None
