"""Calls on one named worker. Replies are fetched in the background, so a dying worker blocks nobody."""

import asyncio
import operator
import pkgutil
import uuid
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from dask.task_spec import Task
from distributed import Client, Future

Receiver = Callable[[Future, Any], None]  # gets the value, or the exception


class Courier:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._receivers: dict[Future, Receiver] = {}
        self._replies: SimpleQueue[tuple[Future, Any]] = SimpleQueue()

    def read(self, address: str, name: str, receiver: Receiver) -> Future:
        """Fetches `module:attribute`, with nothing but the standard library."""
        return self._submit(address, "probe", receiver, pkgutil.resolve_name, name)

    def call(self, address: str, task: str, receiver: Receiver, *arguments: Any) -> Future:
        """The function travels as its name, so the scheduler does not need this package."""
        function = Task(None, pkgutil.resolve_name, f"orchestrator.cluster.tasks:{task}")
        return self._submit(address, task, receiver, operator.call, function, *arguments)

    def withdraw(self, future: Future) -> None:
        self._receivers.pop(future, None)
        future.release()

    def deliver(self, timeout: float) -> None:
        """Waits for the first reply, and hands over all that have come."""
        with suppress(Empty):
            future, reply = self._replies.get(timeout=timeout)
            while True:
                if receiver := self._receivers.pop(future, None):
                    receiver(future, reply)
                future, reply = self._replies.get_nowait()

    def _submit(self, address: str, label: str, receiver: Receiver, *call: Any) -> Future:
        future: Future = self._client.submit(*call, workers=[address], key=f"{label}-{uuid.uuid4().hex}")
        self._receivers[future] = receiver
        self._client.loop.add_callback(self._fetch, future)  # type: ignore[union-attr]
        return future

    async def _fetch(self, future: Future) -> None:
        try:
            self._replies.put((future, await future))
        except (Exception, asyncio.CancelledError) as error:
            self._replies.put((future, error))
