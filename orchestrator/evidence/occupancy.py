"""Theoretical occupancy: the share of a multiprocessor's warp slots that a launch can fill."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from orchestrator.model.evidence import CudaKernel, Evidence

_WARP = 32
_REGISTERS = 65536
_REGISTER_UNIT = 256  # A warp's registers come in multiples of this, from one partition of the file.
_MAX_BLOCK_THREADS = 1024


@dataclass(frozen=True)
class Multiprocessor:
    warps: int
    blocks: int
    shared_kib: int
    barriers: int = 0  # They are a limit from sm_90 on.
    reserved_shared: int = 1024  # The system takes this from each block.
    shared_unit: int = 128
    partitions: int = 4


TARGETS: Mapping[int, Multiprocessor] = {
    60: Multiprocessor(64, 32, 64, reserved_shared=0, shared_unit=256, partitions=2),
    61: Multiprocessor(64, 32, 96, reserved_shared=0, shared_unit=256),
    70: Multiprocessor(64, 32, 96, reserved_shared=0, shared_unit=256),
    72: Multiprocessor(64, 32, 96, reserved_shared=0, shared_unit=256),
    75: Multiprocessor(32, 16, 64, reserved_shared=0, shared_unit=256),
    80: Multiprocessor(64, 32, 164),
    86: Multiprocessor(48, 16, 100),
    87: Multiprocessor(48, 16, 164),
    88: Multiprocessor(48, 16, 100),
    89: Multiprocessor(48, 24, 100),
    90: Multiprocessor(64, 32, 228, 64),
    100: Multiprocessor(64, 32, 228, 64),
    101: Multiprocessor(48, 24, 228, 24),
    103: Multiprocessor(64, 32, 228, 32),
    107: Multiprocessor(32, 16, 228, 16),
    110: Multiprocessor(48, 24, 228, 24),
    120: Multiprocessor(48, 24, 100, 24),
    121: Multiprocessor(48, 24, 100, 24),
}


def occupancy(
    evidence: Evidence, entry: str, block_threads: int, dynamic_shared: int
) -> tuple[float, str] | None:
    """The fraction, on the build's own target, and what limits it. None for PTX or an unknown target.

    The limit is `registers`, `shared memory`, `barriers`, `block size` or, at 100%, `none`.
    """
    kernel = evidence.kernels.get(entry, CudaKernel())
    target = re.fullmatch(r"sm_(\d+)[a-z]?", evidence.arch)
    unit = TARGETS.get(int(target[1])) if target else None
    if unit is None or block_threads < 1 or kernel.registers is None or kernel.shared_bytes is None:
        return None
    if block_threads > (kernel.max_threads or _MAX_BLOCK_THREADS):
        return 0.0, "block size"
    warps = _round_up(block_threads, _WARP) // _WARP
    blocks = {"block size": min(unit.warps // warps, unit.blocks)}
    if registers := _round_up(kernel.registers * _WARP, _REGISTER_UNIT):
        fits = registers * _round_up(warps, 4) <= _REGISTERS
        blocks["registers"] = _REGISTERS // unit.partitions // registers * unit.partitions // warps * fits
    if shared := _round_up(kernel.shared_bytes + dynamic_shared + unit.reserved_shared, unit.shared_unit):
        blocks["shared memory"] = unit.shared_kib * 1024 // shared
    if unit.barriers and kernel.barriers:
        blocks["barriers"] = unit.barriers // kernel.barriers
    limit = min(blocks, key=blocks.__getitem__)
    fraction = blocks[limit] * warps / unit.warps
    return fraction, "none" if fraction == 1 else limit


def _round_up(value: int, multiple: int) -> int:
    return -(-value // multiple) * multiple
