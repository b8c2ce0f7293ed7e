"""Makes a problem's inputs and expected outputs. It runs in a child, because it runs the user's Python."""

import inspect
import os
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator, default_rng

from orchestrator.errors import PointError
from orchestrator.kinds.shared.arrays import StoredArray, as_array
from orchestrator.kinds.shared.user_code import load_function
from orchestrator.model.arguments import Argument
from orchestrator.processes.faults import users_code

_RANDOM_INTEGERS = 100


class ReferenceProcess:
    def fill_inputs(self, folder: str, inputs: Mapping[str, StoredArray], seed: int) -> None:
        os.chdir(folder)
        for name, stored in inputs.items():
            raw = stored.bytes(writable=True)
            # Reading the padding, or past the end, then spoils the output.
            is_padded = stored.layout.allocated_shape != stored.layout.shape
            raw[0 if is_padded else stored.layout.nbytes :] = stored.layout.poison
            rng = default_rng([seed, zlib.crc32(name.encode())])
            array, contents = as_array(stored.layout, raw), _contents(stored.layout, rng)
            with users_code():
                array[...] = contents

    def fill_expected(
        self,
        reference: str,
        inputs: Mapping[str, StoredArray],
        scalars: Mapping[str, Any],
        expected: Mapping[str, StoredArray],
    ) -> None:
        arrays = {name: np.array(stored.array()) for name, stored in inputs.items()}
        results = _call(_function(reference), {**arrays, **scalars})
        if not isinstance(results, Mapping):
            raise PointError(
                "crashed", f"it must return a dict of {list(expected)}, not {type(results).__name__}"
            )
        for name, stored in expected.items():
            if name not in results:
                raise PointError("crashed", f"it returned {list(results)} but not the output '{name}'")
            _store_exactly(_shaped(results[name], stored.layout), stored)


@users_code()
def _store_exactly(values: np.ndarray, stored: StoredArray) -> None:
    """A cast would wrap or truncate the right answer just as a wrong kernel does."""
    kept = as_array(stored.layout, stored.bytes(writable=True))
    with np.errstate(invalid="ignore"):
        kept[...] = values if kept.dtype.kind == "c" else values.real
    may_lose = kept.dtype.kind in "iub" or (values.dtype.kind == "c" and kept.dtype.kind != "c")
    if may_lose and (lost := values[kept != values]).size:
        raise PointError("crashed", f"it gave '{stored.layout.name}' {lost[0]}, which its dtype cannot hold")


def _function(text: str) -> Callable[..., Any]:
    file, _, name = text.rpartition(":")
    return load_function(Path(file).resolve(), name)


@users_code()
def _call(function: Callable[..., Any], offered: Mapping[str, Any]) -> Any:
    """Passes the values that the function asks for."""
    parameters = inspect.signature(function).parameters
    takes_all = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
    return function(**{name: value for name, value in offered.items() if takes_all or name in parameters})


@users_code()
def _shaped(values: Any, layout: Argument) -> np.ndarray:
    array = np.asarray(values)
    if array.squeeze().shape != tuple(length for length in layout.shape if length != 1):
        raise PointError("crashed", f"it gave '{layout.name}' the shape {array.shape}, not {layout.shape}")
    return array.reshape(layout.shape)


def _contents(layout: Argument, rng: Generator) -> Any:
    dtype = np.dtype(layout.dtype)
    if layout.init:
        offered = {**dict(layout.init_names), "shape": layout.shape, "dtype": dtype, "rng": rng}
        return _shaped(_call(_function(layout.init), offered), layout)
    if layout.value is not None:
        return layout.value
    if dtype.kind in "iub":
        return rng.integers(0, 2 if dtype.kind == "b" else _RANDOM_INTEGERS, layout.shape)
    if dtype.kind == "c":
        return rng.random(layout.shape) + 1j * rng.random(layout.shape)
    values = rng.random(layout.shape, np.float64 if dtype.itemsize == 8 else np.float32)
    return values if dtype.itemsize > 2 else np.minimum(values, 1 - 2**-11)  # float16 would round up to 1
