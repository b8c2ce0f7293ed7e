"""Counts of GPU instructions by kind, read straight from a cubin.

nvdisasm needs most of a second for each binary, more than the build. Since sm_70 an instruction has
16 bytes, and its lowest 9 bits name the operation; the tests hold this table against nvdisasm.
"""

import struct
from collections import Counter

from orchestrator.model.evidence import SassCounts

OPERATIONS = {
    0x020: ("FMUL", "float32"),
    0x021: ("FADD", "float32"),
    0x023: ("FFMA", "float32"),
    0x028: ("DMUL", "float64"),
    0x029: ("DADD", "float64"),
    0x02B: ("DFMA", "float64"),
    0x102: ("FCHK", "exact_divisions"),
    0x108: ("MUFU", "special"),
    0x118: ("NOP", "padding"),
    0x11D: ("BAR", "barriers"),
    0x143: ("CALL", "calls"),
    0x144: ("CALL", "calls"),
    0x180: ("LD", "generic"),
    0x181: ("LDG", "global_loads"),
    0x183: ("LDL", "local"),
    0x184: ("LDS", "shared"),
    0x185: ("ST", "generic"),
    0x186: ("STG", "global_stores"),
    0x187: ("STL", "local"),
    0x188: ("STS", "shared"),
}
_FUSED = (0x023, 0x02B)
_FLUSH_BIT = 1 << 16


def count_instructions(code: bytes) -> SassCounts:
    counts: Counter[str] = Counter()
    for low, high in struct.iter_unpack("<QQ", code):
        kind = OPERATIONS.get(low & 0x1FF, ("", ""))[1]
        if kind == "padding":
            continue
        counts["instructions"] += 1
        counts[kind] += 1
        counts["fused"] += low & 0x1FF in _FUSED
        counts["flushing"] += kind == "float32" and bool(high & _FLUSH_BIT)
    return SassCounts(**{kind: count for kind, count in counts.items() if kind})
