"""One growing Zarr array, of which only the last chunk is kept in memory."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numcodecs import VLenUTF8, Zstd

from orchestrator.store.schema import MISSING, UNITS, Kind

_DTYPES: dict[Kind, str] = {"text": "O", "float": "<f8", "int": "<i8"}
_ZARR_TYPES: dict[Kind, str] = {"text": "string", "float": "float64", "int": "int64"}
_ZSTD_LEVEL = 1


class Column:
    def __init__(self, name: str, kind: Kind, dimension: str, chunk_length: int) -> None:
        self.name, self.kind, self.dimension = name, kind, dimension
        self.length = 0
        self._chunk_length = chunk_length
        self._tail = self._blank_chunk()
        self._tail_is_unwritten = False
        self._full_chunks: dict[str, bytes] = {}

    def extend(self, values: Sequence[Any]) -> None:
        taken = 0
        while taken < len(values):
            start = self.length % self._chunk_length
            part = values[taken : taken + self._chunk_length - start]
            self._tail[start : start + len(part)] = part
            self._tail_is_unwritten |= self._has_values(self._tail[start : start + len(part)])
            taken += len(part)
            self.length += len(part)
            if self.length % self._chunk_length == 0:
                self._full_chunks = self.unwritten_chunks()
                self._tail, self._tail_is_unwritten = self._blank_chunk(), False

    def unwritten_chunks(self) -> dict[str, bytes]:
        """Missing values need no write: they are the array's fill value."""
        if not self._tail_is_unwritten:
            return dict(self._full_chunks)
        raw = VLenUTF8().encode(self._tail) if self.kind == "text" else self._tail
        key = f"{self.name}/c.{(self.length - 1) // self._chunk_length}"
        return {**self._full_chunks, key: bytes(Zstd(_ZSTD_LEVEL).encode(raw))}

    def mark_written(self) -> None:
        self._full_chunks, self._tail_is_unwritten = {}, False

    def metadata(self) -> dict[str, Any]:
        serializer = (
            {"name": "vlen-utf8", "configuration": {}}
            if self.kind == "text"
            else {"name": "bytes", "configuration": {"endian": "little"}}
        )
        return {
            "zarr_format": 3,
            "node_type": "array",
            "shape": [self.length],
            "data_type": _ZARR_TYPES[self.kind],
            "chunk_grid": {"name": "regular", "configuration": {"chunk_shape": [self._chunk_length]}},
            "chunk_key_encoding": {"name": "default", "configuration": {"separator": "."}},
            "fill_value": "NaN" if self.kind == "float" else MISSING[self.kind],
            "codecs": [
                serializer,
                {"name": "zstd", "configuration": {"level": _ZSTD_LEVEL, "checksum": False}},
            ],
            "dimension_names": [self.dimension],
            "attributes": {"units": UNITS[self.name]} if self.name in UNITS else {},
        }

    def _blank_chunk(self) -> np.ndarray:
        return np.full(self._chunk_length, MISSING[self.kind], _DTYPES[self.kind])

    def _has_values(self, part: np.ndarray) -> bool:
        return bool((~np.isnan(part) if self.kind == "float" else part != MISSING[self.kind]).any())
