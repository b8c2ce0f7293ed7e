"""CUPTI's activity records, which show the GPU work of every library in this process."""

import ctypes
import math
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import (
    POINTER,
    byref,
    c_char_p,
    c_int32,
    c_size_t,
    c_uint8,
    c_uint16,
    c_uint32,
    c_uint64,
    c_void_p,
)
from functools import cache
from typing import Any

from orchestrator.devices.nvidia.activities import Activity
from orchestrator.errors import PointError

_COPY, _FILL, _DRIVER, _RUNTIME, _KERNEL = 1, 2, 4, 5, 10  # CUpti_ActivityKind
_DOMAINS = {_DRIVER: 1, _RUNTIME: 2}  # CUpti_CallbackDomain
_PAGEABLE, _PINNED = 1, 2  # CUpti_ActivityMemoryKind
_BUFFER_BYTES = 4 << 20

_Request = ctypes.CFUNCTYPE(None, POINTER(c_void_p), POINTER(c_size_t), POINTER(c_size_t))
_Complete = ctypes.CFUNCTYPE(None, c_void_p, c_uint32, c_void_p, c_size_t, c_size_t)
_TIMES = ("start", c_uint64), ("end", c_uint64)


# These are the starts of the records, which CUPTI's versions share.
class _Call(ctypes.Structure):
    _fields_ = (("kind", c_uint32), ("number", c_uint32), *_TIMES)


class _Transfer(ctypes.Structure):
    _fields_ = (("kind", c_uint32), ("way", c_uint8), ("memories", c_uint8 * 2), ("bytes", c_uint64), *_TIMES)


class _Kernel(ctypes.Structure):
    _fields_ = (
        *(("kind", c_uint32), ("cache", c_uint16), ("registers", c_uint16), ("partitions", c_uint32 * 2)),
        *(*_TIMES, ("completed", c_uint64), ("places", c_uint32 * 3)),
        *(("grid", c_int32 * 3), ("block", c_int32 * 3), ("shared", c_int32 * 2), ("local", c_uint32)),
        *(("local_total", c_uint32), ("correlation", c_uint32), ("grid_id", c_uint64), ("name", c_char_p)),
    )


class Recorder:
    """CUPTI keeps one set of callbacks, so a process has one of these. Later launches may be slower."""

    def __init__(self) -> None:
        try:
            from cuda import pathfinder

            self._cupti = ctypes.CDLL(pathfinder.load_nvidia_dynamic_lib("cupti").abs_path)
        except (ImportError, RuntimeError, ValueError):
            raise PointError(
                "skipped", "CUPTI was not found: the cuda12 and cuda13 extras bring it"
            ) from None
        self._buffers: dict[int, ctypes.Array[c_uint64]] = {}
        self._found: list[Activity] = []
        self._callbacks = _Request(self._lend), _Complete(self._take_back)
        self._require(self._cupti.cuptiActivityRegisterCallbacks(*self._callbacks))

    @contextmanager
    def recording(self, with_calls: bool = False) -> Iterator[list[Activity]]:
        """The list is filled at the end, by when the GPU must have finished."""
        kinds = _KERNEL, _COPY, _FILL, *(_DOMAINS if with_calls else ())
        self._found = []
        try:
            for kind in kinds:
                self._require(self._cupti.cuptiActivityEnable(kind))
            yield self._found
        finally:
            self._cupti.cuptiActivityFlushAll(1)
            for kind in kinds:
                self._cupti.cuptiActivityDisable(kind)
        self._found.sort(key=lambda one: one.start)

    def now(self) -> int:
        nanoseconds = c_uint64()
        self._cupti.cuptiGetTimestamp(byref(nanoseconds))
        return nanoseconds.value

    def _lend(self, address: Any, size: Any, most_records: Any) -> None:
        buffer = (c_uint64 * (_BUFFER_BYTES // 8))()
        self._buffers[ctypes.addressof(buffer)] = buffer
        address[0], size[0], most_records[0] = ctypes.addressof(buffer), _BUFFER_BYTES, 0

    def _take_back(self, context: int, stream: int, address: int, size: int, used: int) -> None:
        record = POINTER(c_uint32)()
        while not self._cupti.cuptiActivityGetNextRecord(c_void_p(address), c_size_t(used), byref(record)):
            if activity := self._activity(record[0], ctypes.addressof(record.contents)):
                self._found.append(activity)
        del self._buffers[address]

    def _activity(self, kind: int, address: int) -> Activity | None:
        if kind == _KERNEL:
            one = _Kernel.from_address(address)
            shape = math.prod(one.grid), math.prod(one.block)
            needs = one.registers, sum(one.shared), one.local
            return Activity("kernel", (one.name or b"").decode(), one.start, one.end, *shape, *needs)
        if kind in _DOMAINS:
            call, name = _Call.from_address(address), c_char_p()
            self._cupti.cuptiGetCallbackName(_DOMAINS[kind], call.number, byref(name))
            return Activity("call", (name.value or b"").decode(), call.start, call.end)
        moved = _Transfer.from_address(address)
        if kind == _COPY:
            ends = set(moved.memories)
            slower = "pageable" if _PAGEABLE in ends else "pinned" if _PINNED in ends else "device"
            return Activity("copy", slower, moved.start, moved.end, moved.bytes)
        return Activity("fill", "device", moved.start, moved.end, moved.bytes) if kind == _FILL else None

    def _require(self, status: int) -> None:
        if status:
            name = c_char_p()
            self._cupti.cuptiGetResultString(status, byref(name))
            raise PointError("skipped", f"CUPTI cannot trace here: {(name.value or b'').decode()}")


recorder = cache(Recorder)
