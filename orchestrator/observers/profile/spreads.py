"""How widely each instruction ranges through memory, from the registers of the samples just after it."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import compress

import numpy as np

from orchestrator.evidence.disassembly import Instruction
from orchestrator.observers.profile.sharing import REGISTERS, accessed

_SKID = 2
_LEAST_SAMPLES = 4  # of one thread, since each process has addresses of its own
_ADDRESSES = range(1 << 16, 1 << 47)
_MOST_SAMPLES = 100  # at one instruction; more would hardly move the quantiles
_MIDDLE = 0.1, 0.9


def spreads(samples: np.ndarray, addresses: Sequence[int], steps: Sequence[Instruction]) -> dict[int, int]:
    """In bytes, by the instruction's address. `addresses` are those of the samples, among the steps.

    A load that replaces its own pointer shows the next address, as in a list, or a number that is none.
    """
    positions = {step.address: position for position, step in enumerate(steps)}
    seen: dict[tuple[int, int, int], list[int]] = defaultdict(list)
    _, places, counts = np.unique(addresses, return_inverse=True, return_counts=True)
    # At random, since evenly spaced samples could all fall on one turn of an outer loop.
    kept = np.random.default_rng(0).random(len(places)) * counts[places] < _MOST_SAMPLES
    columns = (samples[name][kept].tolist() for name in ("process", "thread", "registers"))
    for address, process, thread, registers in zip(compress(addresses, kept), *columns, strict=True):
        known = dict(zip(REGISTERS, registers, strict=True))
        for step in steps[max(positions[address] - _SKID, 0) : positions[address] + 1]:
            seen[step.address, process, thread] += (at for at, _ in accessed(step, known) if at in _ADDRESSES)
    found: dict[int, int] = {}
    for (address, *_), used in seen.items():
        if len(used) >= _LEAST_SAMPLES:
            low, high = np.quantile(used, _MIDDLE)
            found[address] = max(found.get(address, 0), round((high - low) / (_MIDDLE[1] - _MIDDLE[0])))
    return found
