"""Memory accesses that leave their cache line on every turn of an x86 loop."""

import re
from collections.abc import Sequence

from orchestrator.evidence.disassembly import Instruction

_CACHE_LINE = 64
_ADDRESS = re.compile(r"\[(.*)\]")
_REGISTER = re.compile(r"\b(r\w+)(?:\*(\d))?")
_WRITE = re.compile(r"(?!cmp|test|push)(\w+) (?:[re]([a-z]{2})|r(\d+)d?), (.*)")


def strided_accesses(body: Sequence[Instruction]) -> int:
    """Those whose address advances by a run-time step, or by more than the turn's accesses can cover."""
    steps: dict[str, list[str]] = {}
    for step in body:
        if write := _WRITE.match(step.text):
            steps.setdefault(f"r{write[2] or write[3]}", []).append(write[4] if write[1] == "add" else "")
    accesses = [_ADDRESS.search(step.text) for step in body if "memory" in step.effect.counts]
    uses = [use for address in accesses if address for use in _REGISTER.findall(address[1])]
    strided = 0
    for register, scale in uses:
        writes = steps.get(register, [])
        added = writes[0] if len(writes) == 1 else ""
        if added and added not in steps:
            covered = _CACHE_LINE * sum(other == register for other, _ in uses)
            constant = added.lstrip("-")[0].isdigit()
            strided += not constant or abs(int(added, 0)) * int(scale or 1) > covered
    return strided
