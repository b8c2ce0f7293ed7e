"""One round of a Python callable on NumPy arrays. It runs in a child that lasts for that round."""

import gc
import os
import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from orchestrator.kinds.shared.arrays import StoredArray, as_array, as_scalar
from orchestrator.kinds.shared.user_code import load_function
from orchestrator.model.arguments import Argument
from orchestrator.model.calls import Call
from orchestrator.processes.faults import users_code


@dataclass(frozen=True)
class HostPoint:
    source: Path
    call: Call
    inputs: Mapping[str, StoredArray]
    sample_time: float
    eviction_bytes: int  # 0 for warm caches


class HostCallable:
    def load(self, point: HostPoint) -> None:
        self._point = point
        os.chdir(point.source.parent)
        self._originals = {name: stored.bytes() for name, stored in point.inputs.items()}
        writable = [argument for argument in point.call.arguments if argument.intent != "in"]
        self._writable = {a: np.full(a.nbytes, a.poison, np.uint8) for a in writable}
        self._restored = [argument for argument in writable if argument.has_contents]
        self._eviction = np.zeros(point.eviction_bytes, np.uint8)
        values = {a.name: self._value(a) for a in point.call.arguments if a.name in point.call.passed}
        with users_code():
            self._call = partial(load_function(point.source, point.call.entry), **values)
        self._sample(1)

    def calibrate(self) -> int:
        calls = 1
        while not self._eviction.size and self._sample(calls) * calls < self._point.sample_time:
            calls *= 2
        return calls

    def take_samples(self, samples: int, calls: int) -> list[float]:
        return [self._sample(calls) for _ in range(samples)]

    def make_checked_call(self, outputs: Mapping[str, StoredArray]) -> float:
        for argument, raw in self._writable.items():
            raw[:] = argument.poison
        seconds = self._sample(1)
        for argument, raw in self._writable.items():
            if argument.name in outputs:
                outputs[argument.name].bytes(writable=True)[: raw.size] = raw
        return seconds

    def _value(self, argument: Argument) -> object:
        if not argument.shape:
            return as_scalar(argument)
        raw = self._writable[argument] if argument in self._writable else self._originals[argument.name]
        return as_array(argument, raw)

    @users_code()
    def _sample(self, calls: int) -> float:
        call, total = self._call, 0.0
        groups, together = (calls, 1) if self._restored else (1, calls)
        gc.disable()
        for _ in range(groups):
            for argument in self._restored:
                self._writable[argument][:] = self._originals[argument.name][: argument.nbytes]
            self._eviction += 1
            start = time.perf_counter()
            for _ in range(together):
                call()
            total += time.perf_counter() - start
        gc.enable()
        return total / calls
