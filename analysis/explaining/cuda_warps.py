"""Follows two warps of a launch through its PTX, to count what the launch executes without any counter.

Only integers that follow from the launch and its scalar arguments are known. Where a branch depends on
anything else, a block is entered and a loop is left.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from analysis.explaining.cuda_ptx import Instruction, Lanes, read_kernel
from orchestrator.model.gpu_profiles import MATH_CALL, SECTOR_BYTES, WARP, Operation, Site, StoredLaunch

_MOST_STEPS = 30_000  # for each warp
_BANKS, _BANK_BYTES = 32, 4
_SPACES: Mapping[str, Operation] = {
    "global": "global",
    "shared": "shared",
    "local": "local",
    "const": "constant",
}
_OPERATIONS: Mapping[str, Operation] = {
    "bar": "barrier",
    "barrier": "barrier",
    "membar": "fence",
    "fence": "fence",
}
_SPECIAL = {"approx", "rzi", "rni", "rmi", "rpi", "popc", "clz", "brev"}  # `rzi` rounds to an integer.
_FREE = ("mov", "cvta", "ret")  # The assembler makes nothing of most of these.
_ADDRESS = re.compile(r"\[([^]+]+)(?:\+(-?\d+))?\]")
_NUMBER = re.compile(r"(-?\d+|0x[0-9a-fA-F]+)U?")
_LANES = np.arange(WARP)
# About the machine instructions that stand for one of PTX, by its operation and its width in bytes.
_EXPANSIONS = {
    ("integer_division", 8): 60,
    ("integer_division", 4): 12,
    ("exact_arithmetic", 4): 10,
    ("float64", 8): 2,
    ("float64", 4): 8,
}


@dataclass
class _Counts:
    totals: Counter[str] = field(default_factory=Counter)
    atomic_targets: list[set[int]] = field(default_factory=list)  # the first of each warp


class Walk(NamedTuple):
    sites: list[Site]
    has_open_loop: bool  # one whose turns are not known
    is_cut_short: bool  # Its counts are then of an unknown part of the launch.


@lru_cache(32)
def count_sites(ptx: str, symbol: str, launch: StoredLaunch) -> Walk:
    """What a launch executes.

    The first warp of one block stands for the first of each, and the last of the next for all others.
    The `transactions` of atomics are those that may have to take turns with all others of the launch.
    """
    instructions, labels = read_kernel(ptx, symbol)
    operations = list(map(_operation, instructions))
    blocks, warps = math.prod(launch.grid), math.ceil(math.prod(launch.block) / WARP)
    firsts = blocks if warps > 1 else blocks // 2
    samples = ((blocks // 2, 0, firsts), ((blocks // 2 + 1) % blocks, warps - 1, blocks * warps - firsts))
    counts: dict[int, _Counts] = defaultdict(_Counts)
    has_open_loop = is_cut_short = False
    for block, index, weight in samples:
        warp, seen = _Warp(symbol, launch, block, index), set()
        for at, mask in warp.run(instructions, labels):
            instruction, totals = instructions[at], counts[at].totals
            totals["executed"] += weight
            totals["threads"] += weight * int(np.count_nonzero(mask))
            if operations[at] in ("global", "shared", "local", "constant", "atomic") and mask.any():
                addresses = warp.address(instruction)
                used, ideal = _transactions(instruction, operations[at], addresses, mask)
                totals.update(transactions=weight * used, ideal=weight * ideal)
                if operations[at] == "atomic" and addresses is not None and at not in seen:
                    counts[at].atomic_targets.append(set(addresses[mask].tolist()))
                    seen.add(at)
        has_open_loop |= warp.has_open_loop
        is_cut_short |= warp.is_cut_short
    return Walk(list(_sites(instructions, operations, counts)), has_open_loop, is_cut_short)


def _sites(
    instructions: Sequence[Instruction], operations: Sequence[Operation], counts: Mapping[int, _Counts]
) -> Iterator[Site]:
    sums: dict[tuple[Operation, tuple[str, int, str], bool], Counter[str]] = defaultdict(Counter)
    for at, count in counts.items():
        instruction, operation = instructions[at], operations[at]
        if instruction.words[0] in _FREE or "param" in instruction.words:
            continue
        if len(count.atomic_targets) == 2 and not set.intersection(*count.atomic_targets):
            count.totals["transactions"] = 0
        length = _EXPANSIONS.get((operation, instruction.bytes), 1)
        # A line's accesses of single sectors cost something else than its others.
        is_single = operation == "global" and count.totals["transactions"] <= count.totals["executed"]
        sums[operation, instruction.place, is_single].update(
            {name: length * n for name, n in count.totals.items()}
        )
    for (operation, place, _), n in sums.items():
        yield Site(operation, *place, n["executed"], n["threads"], n["transactions"], n["ideal"])


def _operation(instruction: Instruction) -> Operation:
    name, types = instruction.words[0], instruction.types
    space: Operation = next((_SPACES[word] for word in instruction.words if word in _SPACES), "other")
    if name in ("atom", "red"):
        return "shared_atomic" if space == "shared" else "atomic"
    if name in ("ld", "st"):
        return space
    if "f64" in types and name not in _FREE:
        return "float64"
    if name in ("div", "rem") and types[0][0] != "f":
        # The assembler multiplies instead of dividing by a constant.
        return "integer_division" if instruction.operands[-1].startswith("%") else "other"
    if name in ("div", "sqrt", "rcp") and "rn" in instruction.words:
        return "exact_arithmetic"
    plain: Operation = "special" if _SPECIAL.intersection(instruction.words) else "other"
    return _OPERATIONS.get(name, "math_function" if MATH_CALL.search(instruction.place[2]) else plain)


def _transactions(
    instruction: Instruction, operation: Operation, addresses: Lanes | None, mask: Lanes
) -> tuple[int, int]:
    """Those that one access takes, and the fewest possible. Unknown addresses are taken to be the best."""
    threads, width = int(np.count_nonzero(mask)), instruction.bytes
    if operation == "atomic":  # The assembler joins a warp's integer operations on one address.
        is_joined = addresses is not None and not np.ptp(addresses[mask]) and instruction.words[-1][0] in "su"
        return (1 if is_joined else threads), 0
    unit = _BANKS * _BANK_BYTES if operation == "shared" else SECTOR_BYTES
    ideal = 1 if operation == "constant" else math.ceil(threads * width / unit)
    if addresses is None or operation == "local":
        return ideal, ideal
    starts = set(addresses[mask].tolist())
    if operation == "constant":
        return len(starts), ideal
    if operation == "shared":
        words = {start // _BANK_BYTES + k for start in starts for k in range(math.ceil(width / _BANK_BYTES))}
        used = max(Counter(word % _BANKS for word in words).values())
    else:
        used = len({start // SECTOR_BYTES for start in starts})
    return used, min(used, ideal)


class _Warp:
    def __init__(self, symbol: str, launch: StoredLaunch, block: int, index: int) -> None:
        threads = index * WARP + _LANES
        self.has_open_loop = self.is_cut_short = False
        self._present = threads < math.prod(launch.block)
        self._values: dict[str, Lanes | None] = {"%laneid": _LANES, "WARP_SZ": np.full(WARP, WARP)}
        for name, sizes, numbers in (("tid", launch.block, threads), ("ctaid", launch.grid, block)):
            for axis, size in zip("xyz", (*sizes, 1, 1), strict=False):
                self._values[f"%{name}.{axis}"] = np.broadcast_to(numbers % size, WARP)
                self._values[f"%n{name}.{axis}"] = np.full(WARP, size)
                numbers = numbers // size
        for position, value in enumerate(launch.arguments):
            name = f"{symbol}_param_{position}"
            # Each array gets an aligned address of its own.
            known = (position + 1) << 40 if value == "array" else value
            self._values[name] = None if known is None else _constant(int(known))

    def run(
        self, instructions: Sequence[Instruction], labels: Mapping[str, int]
    ) -> Iterator[tuple[int, Lanes]]:
        """Each instruction's position and threads. Threads that are behind go first, and so catch up."""
        waiting = {0: self._present}
        with np.errstate(all="ignore"):
            for _ in range(_MOST_STEPS):
                if not waiting or (at := min(waiting)) >= len(instructions):
                    return
                mask, instruction = waiting.pop(at), instructions[at]
                name = instruction.words[0]
                target = labels.get(instruction.operands[0]) if name == "bra" else None
                taken = self._guarded(instruction, mask, _is_likely(instruction, at, target))
                if target is not None and target <= at and instruction.guard:
                    self.has_open_loop |= self._value(instruction.guard) is None
                yield at, mask if name == "bra" else taken
                if name in ("bra", "ret", "exit"):
                    onward = [(at + 1, mask & ~taken), *([] if target is None else [(target, taken)])]
                    onward = [(position, threads) for position, threads in onward if threads.any()]
                else:
                    self._execute(instruction, taken)
                    onward = [(at + 1, mask)]
                for position, threads in onward:
                    waiting[position] = threads | waiting[position] if position in waiting else threads
        self.is_cut_short = bool(waiting)

    def address(self, instruction: Instruction) -> Lanes | None:
        parts = next(filter(None, map(_ADDRESS.match, instruction.operands)), None)
        base = self._value(parts[1]) if parts else None
        return None if base is None or not parts else base.astype(np.int64) + int(parts[2] or 0)

    def _guarded(self, instruction: Instruction, mask: Lanes, is_likely: bool) -> Lanes:
        if not instruction.guard:
            return mask
        if (holds := self._value(instruction.guard)) is None:
            return mask & is_likely
        return np.asarray(mask & (holds.astype(bool) ^ instruction.is_negated))

    def _execute(self, instruction: Instruction, mask: Lanes) -> None:
        result = None
        if instruction.words[:2] == ("ld", "param"):
            result = self._values.get(instruction.operands[1][1:-1])
        elif instruction.compute:
            operands = [
                value for text in instruction.operands[1:] if (value := self._value(text)) is not None
            ]
            result = instruction.compute(operands) if len(operands) == len(instruction.operands) - 1 else None
        for name in instruction.results:
            if result is not None and (before := self._values.get(name)) is not None:
                result = np.where(mask, result, before.astype(result.dtype))
            self._values[name] = result

    def _value(self, operand: str) -> Lanes | None:
        if operand not in self._values and not operand.startswith(("%", "0f", "0d")):
            number = _NUMBER.fullmatch(operand)
            # Any other word is a variable, whose address is as good as aligned.
            self._values[operand] = _constant(int(number[1], 0) if number else 0)
        return self._values.get(operand)


def _is_likely(instruction: Instruction, at: int, target: int | None) -> bool:
    """Whether it is taken to happen, if that depends on data."""
    if target is not None and target > at:  # A mathematical function jumps over its hard cases.
        return bool(MATH_CALL.search(instruction.place[2]))
    return instruction.words[0] not in ("bra", "ret", "exit")


def _constant(value: int) -> Lanes:
    return np.full(WARP, value % (1 << 64), np.uint64)
