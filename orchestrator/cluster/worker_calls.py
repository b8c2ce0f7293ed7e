"""Calls on one named worker. Replies are fetched in the background, so a dying worker blocks nobody."""

import asyncio
import operator
import pkgutil
import uuid
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any, TypeAlias

from dask.task_spec import Task
from distributed import Client, Future

CallFuture: TypeAlias = "Future[Any]"
Receiver = Callable[[CallFuture, Any], None]  # gets the value, or the exception


class WorkerCalls:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._receivers: dict[CallFuture, Receiver] = {}
        self._replies: SimpleQueue[tuple[CallFuture, Any]] = SimpleQueue()

    def read(self, address: str, name: str, receiver: Receiver) -> CallFuture:
        """Fetches `module:attribute`, with nothing but the standard library."""
        return self._submit(address, "probe", receiver, pkgutil.resolve_name, name)

    def call(self, address: str, task: str, receiver: Receiver, *arguments: Any) -> CallFuture:
        """Runs a function of `tasks`. It travels as its name, so the scheduler needs no package of ours."""
        function = Task(None, pkgutil.resolve_name, f"orchestrator.cluster.tasks:{task}")
        return self._submit(address, task, receiver, operator.call, function, *arguments)

    def withdraw(self, future: CallFuture) -> None:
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

    def _submit(self, address: str, label: str, receiver: Receiver, *call: Any) -> CallFuture:
        future: CallFuture = self._client.submit(*call, workers=[address], key=f"{label}-{uuid.uuid4().hex}")
        self._receivers[future] = receiver
        self._client.loop.add_callback(self._fetch, future)  # type: ignore[union-attr]
        return future

    async def _fetch(self, future: CallFuture) -> None:
        try:
            self._replies.put((future, await future))
        except (Exception, asyncio.CancelledError) as error:
            self._replies.put((future, error))
