"""The runners of Python functions."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from orchestrator.kinds.python.host_callable import HostPoint
from orchestrator.kinds.shared.array_runner import ArrayRunner, CheckedCall, CheckRequest
from orchestrator.kinds.shared.device_runner import DeviceRunner
from orchestrator.kinds.shared.runner import Round
from orchestrator.processes.service import Service

_CHILD = "orchestrator.kinds.python.host_callable:HostCallable"
_ASSUMED_CACHE_BYTES = 64 << 20


class CupyRunner(DeviceRunner):
    code = "orchestrator.kinds.python.device_callable:CupyCallable"


class NumpyRunner(ArrayRunner):
    """Each round is a fresh interpreter."""

    def run_checked(self, request: CheckRequest) -> CheckedCall:
        with self._loaded() as ask:
            calls = ask("calibrate")
            times = ask("take_samples", request.samples, calls)
            return CheckedCall(Round({"": times}, calls), ask("make_checked_call", dict(request.outputs)))

    def run_samples(self, samples: int) -> Round:
        with self._loaded() as ask:
            # The interpreter needs a few calls to specialise a short function.
            warm_up = 2 if self.calls > 1 else 0
            return Round({"": ask("take_samples", warm_up + samples, self.calls)[warm_up:]}, self.calls)

    @contextmanager
    def _loaded(self) -> Iterator[Any]:
        last_level = max(self.tools.node.caches.values(), default=_ASSUMED_CACHE_BYTES)
        eviction_bytes = 2 * last_level if self.settings.cache == "cold" else 0
        point = HostPoint(
            self.build.image_path, self.call, dict(self.inputs), self.settings.sample_time, eviction_bytes
        )
        # OpenMP, once loaded, would bind the main thread, and other thread pools would inherit its one core.
        env = self.environment | {"OMP_PROC_BIND": "false", **dict(self.point.env)}
        child = Service(self.tools.supervisor, _CHILD, env, self.place.cores)
        ask = partial(child.call, timeout=self.settings.timeout)
        try:
            ask("load", point)
            yield ask
        finally:
            child.stop()
