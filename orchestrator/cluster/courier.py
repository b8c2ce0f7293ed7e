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

Ticket: TypeAlias = "Future[Any]"
Receiver = Callable[[Ticket, Any], None]  # gets the value, or the exception


class Courier:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._receivers: dict[Ticket, Receiver] = {}
        self._replies: SimpleQueue[tuple[Ticket, Any]] = SimpleQueue()

    def read(self, address: str, name: str, receiver: Receiver) -> Ticket:
        """Fetches `module:attribute`, with nothing but the standard library."""
        return self._submit(address, "probe", receiver, pkgutil.resolve_name, name)

    def call(self, address: str, task: str, receiver: Receiver, *arguments: Any) -> Ticket:
        """The function travels as its name, so the scheduler does not need this package."""
        function = Task(None, pkgutil.resolve_name, f"orchestrator.cluster.tasks:{task}")
        return self._submit(address, task, receiver, operator.call, function, *arguments)

    def withdraw(self, ticket: Ticket) -> None:
        self._receivers.pop(ticket, None)
        ticket.release()

    def deliver(self, timeout: float) -> None:
        """Waits for the first reply, and hands over all that have come."""
        with suppress(Empty):
            ticket, reply = self._replies.get(timeout=timeout)
            while True:
                if receiver := self._receivers.pop(ticket, None):
                    receiver(ticket, reply)
                ticket, reply = self._replies.get_nowait()

    def _submit(self, address: str, label: str, receiver: Receiver, *call: Any) -> Ticket:
        ticket: Ticket = self._client.submit(*call, workers=[address], key=f"{label}-{uuid.uuid4().hex}")
        self._receivers[ticket] = receiver
        self._client.loop.add_callback(self._fetch, ticket)  # type: ignore[union-attr]
        return ticket

    async def _fetch(self, ticket: Ticket) -> None:
        try:
            self._replies.put((ticket, await ticket))
        except (Exception, asyncio.CancelledError) as error:
            self._replies.put((ticket, error))
