"""Turns a store's failures, and its silence, into a StoreError."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from orchestrator.errors import StoreError

T = TypeVar("T")

_THREADS = 8


class Guard:
    """Runs a store's calls in daemon threads: one that is stuck on a dead server cannot be interrupted."""

    def __init__(self, url: str, patience: float) -> None:
        self._url, self._patience = url, patience
        self._is_abandoned = False

    def read(self, call: Callable[[], T]) -> T:
        value: T = self._run("read", [call])[0]
        return value

    def read_all(self, calls: Sequence[Callable[[], T]]) -> list[T]:
        """Makes these reads side by side, and gives their values in order."""
        return self._run("read", calls)

    def write(self, calls: Sequence[Callable[[], object]]) -> None:
        """Makes these writes. None follows one that never ended, which might yet land on top of it."""
        if self._is_abandoned:
            raise StoreError(f"Cannot write to the store {self._url}: an earlier write has not ended")
        self._is_abandoned = True
        self._run("write to", calls)

    def _run(self, action: str, calls: Sequence[Callable[[], Any]]) -> list[Any]:
        waiting = deque(enumerate(calls))
        outcomes: SimpleQueue[Any] = SimpleQueue()
        for _ in range(min(len(calls), _THREADS)):
            threading.Thread(target=_work, args=(waiting, outcomes), daemon=True).start()
        try:
            numbered = dict(outcomes.get(timeout=self._patience) for _ in calls)
        except Empty:
            raise StoreError(
                f"Cannot {action} the store {self._url}: no answer for {self._patience:g} s"
            ) from None
        finally:
            waiting.clear()
        self._is_abandoned &= action == "read"
        values = [numbered[number] for number in range(len(calls))]
        for error in (value for value in values if isinstance(value, Exception)):
            if isinstance(error, StoreError):
                raise error
            cause = getattr(error, "strerror", None) or error
            raise StoreError(f"Cannot {action} the store {self._url}: {cause}") from error
        return values


def _work(waiting: deque[tuple[int, Callable[[], Any]]], outcomes: SimpleQueue[Any]) -> None:
    with suppress(IndexError):
        while True:
            number, call = waiting.popleft()
            try:
                outcomes.put((number, call()))
            except Exception as error:  # Each kind of store has error types of its own.
                outcomes.put((number, error))
