"""Ctrl-C and a batch system's signals end a run between steps, never in the middle of a commit."""

import math
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Interrupts:
    def __init__(self, deadline: float = math.inf) -> None:
        self.deadline = deadline  # in seconds since the epoch: ends the run as a signal would
        self.received: list[int] = []

    def raise_if_due(self) -> None:
        if self.received or time.time() >= self.deadline:
            raise KeyboardInterrupt

    @contextmanager
    def deferred(self) -> Iterator[None]:
        """Notes signals for `raise_if_due`. The third is raised at once, in case a step hangs."""
        is_main = threading.current_thread() is threading.main_thread()
        under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
        numbers = [n for n in _SIGNALS if is_main and not (n == signal.SIGHUP and under_nohup)]
        before = {number: signal.signal(number, self._note) for number in numbers}
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)

    def _note(self, number: int, frame: object) -> None:
        self.received.append(number)
        if len(self.received) >= 3:
            raise KeyboardInterrupt
