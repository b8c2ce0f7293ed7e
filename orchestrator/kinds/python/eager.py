"""Keeps a Python function's work inside its call."""

import inspect
import threading
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping
from concurrent.futures import Future
from typing import Any

import numpy as np

from orchestrator.errors import PointError
from orchestrator.kinds.shared.fresh_calls import LATE_WRITE
from orchestrator.kinds.shared.returned import named_parts

_STRAGGLER_SECONDS = 0.05


class EagerCall:
    """A call whose result is made within the time, even if it only promises an array.

    `call` is the function to time. It becomes slower only once a result has turned out to be lazy.
    """

    def __init__(
        self, function: Callable[[], Any], array_type: type, make_array: Callable[[Any], Any]
    ) -> None:
        self.call = self._watched
        self._function, self._array_type, self._make_array = function, array_type, make_array

    def _watched(self) -> Any:
        value = self._function()
        parts = named_parts(value).values()
        for part in parts:
            if isinstance(part, Iterator | Awaitable | Future):
                problem = "whose work would be done after the clock has stopped"
                raise PointError("wrong", f"it returned a {type(part).__name__}, {problem}")
        self.call = (
            (lambda: self._made(self._function())) if any(map(self._is_lazy, parts)) else self._function
        )
        return self._made(value)

    def _is_lazy(self, part: Any) -> bool:
        """An array's subclass is read as the plain array that it is, so it can hold nothing back."""
        if isinstance(part, self._array_type | np.ndarray | np.generic | Mapping):
            return False
        return hasattr(type(part), "__array__") or inspect.isfunction(
            getattr(type(part), "__getitem__", None)
        )

    def _made(self, value: Any) -> Any:
        parts = named_parts(value)
        if not any(map(self._is_lazy, parts.values())):
            return value
        return {name: self._make_array(part) if self._is_lazy(part) else part for name, part in parts.items()}


def require_no_straggler(fingerprint: Callable[[], object]) -> None:
    """Call it straight after the function. `fingerprint` must not let other threads run."""
    if threading.active_count() > 1:
        on_return = fingerprint()
        time.sleep(_STRAGGLER_SECONDS)
        if fingerprint() != on_return:
            raise PointError("wrong", LATE_WRITE)
