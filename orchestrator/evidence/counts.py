"""The counts of instructions by kind, for a function or a loop."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from orchestrator.evidence.control_flow import MachineLoop
from orchestrator.evidence.disassembly import Function, Instruction
from orchestrator.evidence.strides import strided_accesses

_ROOTS = ("sqrt", "sqrtf")


def counts_of(instructions: Sequence[Instruction]) -> dict[str, Any]:
    """Counts of instructions as they stand in the code, not as they are executed. Zeros are left out."""
    counts: dict[str, Any] = dict(Counter(fact for step in instructions for fact in step.effect.counts))
    counts["instructions"] = sum(step.effect.flow != "padding" for step in instructions)
    counts["calls"] = dict(Counter(step.refers_to for step in instructions if step.effect.flow == "call"))
    packed = [step.effect for step in instructions if step.effect.vector_bytes]
    if packed:
        widest = max(packed, key=lambda effect: ("vector" in effect.counts, effect.vector_bytes))
        counts |= {"vector_bytes": widest.vector_bytes, "width": widest.vector_bytes // widest.element_bytes}
    return {name: value for name, value in counts.items() if value}


def loop_counts(function: Function, loop: MachineLoop) -> dict[str, Any]:
    found = {"function": function.name, "depth": loop.depth, "innermost": loop.innermost}
    # Beside a square-root instruction, the call to sqrt and its saving of registers run only for bad input.
    has_root = any(re.match(r"[vf]?sqrt", step.text) for step in loop.body)
    usual = [block for block in loop.blocks if not (has_root and any(s.refers_to in _ROOTS for s in block))]
    found |= counts_of([step for block in usual for step in block])
    if len(usual) < len(loop.blocks):
        found["sets_errno"] = True
    strided = loop.innermost and strided_accesses(loop.body)
    return found | {"strided": strided} if strided else found
