"""Lets the regions that gcc offloaded work on arrays which are already on the GPU.

Each array's address is declared to stand for itself on the device. The runtime then finds the array present,
so that `copyin`, `copyout` and `map` clauses move nothing.
"""

import ctypes
from collections.abc import Collection
from functools import cache
from pathlib import Path

from orchestrator.errors import PointError
from orchestrator.evidence.offload import OPENACC_REGION, OPENMP_REGION

Extent = tuple[int, int]  # An array's address and bytes.

_ACC_DEVICE_NVIDIA = 5
_NO_DEVICE = (
    "its regions would run on the host: libgomp finds no GPU. It needs libgomp-plugin-nvptx, "
    "and neither ACC_DEVICE_TYPE nor OMP_TARGET_OFFLOAD may choose the host"
)


class OffloadRuntime:
    """libgomp, as one library uses it. OpenACC and OpenMP share its table of present arrays."""

    def __init__(self, library: ctypes.CDLL, has_openacc: bool, has_openmp: bool) -> None:
        if (has_openacc and library.acc_get_device_type() != _ACC_DEVICE_NVIDIA) or (
            has_openmp and not 0 <= library.omp_get_default_device() < library.omp_get_num_devices()
        ):
            raise PointError("skipped", _NO_DEVICE)
        self._library, self._has_openacc = library, has_openacc
        self._present: set[Extent] = set()

    def hold(self, arrays: Collection[Extent]) -> None:
        """Makes exactly these arrays present. One that was allocated anew may overlap an earlier one."""
        wanted = {(address, size) for address, size in arrays if size}
        for address, _ in self._present - wanted:
            self._forget(ctypes.c_void_p(address))
        for address, size in wanted - self._present:
            self._declare(ctypes.c_void_p(address), ctypes.c_size_t(size))
        self._present = wanted

    def _declare(self, array: ctypes.c_void_p, size: ctypes.c_size_t) -> None:
        library = self._library
        if self._has_openacc:
            library.acc_map_data(array, array, size)
        elif library.omp_target_associate_ptr(array, array, size, ctypes.c_size_t(), self._device):
            raise PointError("crashed", "libgomp refuses the arrays on the GPU")

    def _forget(self, array: ctypes.c_void_p) -> None:
        if self._has_openacc:
            self._library.acc_unmap_data(array)
        else:
            self._library.omp_target_disassociate_ptr(array, self._device)

    @property
    def _device(self) -> int:
        return int(self._library.omp_get_default_device())


@cache
def offload_runtime(library: Path) -> OffloadRuntime | None:
    """The runtime of a loaded library, or None if gcc offloaded none of its code."""
    image = library.read_bytes()
    models = OPENACC_REGION in image, OPENMP_REGION in image
    return OffloadRuntime(ctypes.CDLL(str(library)), *models) if any(models) else None
