"""What one host instruction does, told from its text. x86-64 and AArch64."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache


@dataclass(frozen=True)
class Effect:
    flow: str = ""  # call, jump, branch (conditional), stop or padding
    counts: tuple[str, ...] = ()  # The facts that it adds one to.
    vector_bytes: int = 0
    element_bytes: int = 0


_X86_FLOAT = re.compile(
    r"v?(add|sub|mul|div|sqrt|min|max|rcp\d*|rsqrt\d*|addsub|hadd|fc?mulc|dpbf16|fc?n?m(?:add|sub)\w*?)([ps])([sdh])$"
)
_X86_INTEGER = re.compile(r"v?p(?:add|sub|mul|madd|min|max|avg|sad|abs|sll|srl|sra|dp)\w*([bwdq])s?$")
_X86_X87 = re.compile(r"fi?(add|sub|mul|div|sqrt)r?p?$")
_X86_STACK = re.compile(r"\[rsp(?: [+-] \w+)?\]")
_X86_FRAME = re.compile(r"\[r[sb]p(?: [+-] (?:0x)?[0-9a-f]+)?\]")
_X86_FLOAT_BYTES = {"h": 2, "s": 4, "d": 8}
_X86_INTEGER_BYTES = {"b": 1, "w": 2, "d": 4, "q": 8}


def _x86_flow(name: str) -> str:
    if name.startswith("j"):
        return "jump" if name == "jmp" else "branch"
    if name in ("ret", "ud2", "hlt"):
        return "stop"
    return {"call": "call", "nop": "padding", "int3": "padding"}.get(name, "")


def _arithmetic(operation: str, packed: bool) -> list[str]:
    counts = ["vector" if packed else "scalar"]
    if operation in ("div", "sqrt"):
        counts.append("divisions")
    elif operation.startswith(("fma", "fms", "fn", "fcma", "dpbf")) or operation == "fm":
        counts.append("fused")
    return counts


@lru_cache(maxsize=1 << 16)
def x86_effect(mnemonic: str, operands: str, framed: bool) -> Effect:
    """`framed` says that the function uses rbp as its frame pointer, not as one more register."""
    name = mnemonic.rpartition(" ")[2]
    if flow := _x86_flow(name):
        return Effect(flow)
    counts, element = [], 0
    if found := _X86_FLOAT.match(name):
        counts = _arithmetic(found[1], found[2] == "p")
        element = _X86_FLOAT_BYTES[found[3]] if found[2] == "p" else 0
    elif found := _X86_INTEGER.match(name):
        counts, element = ["vector_integer"], _X86_INTEGER_BYTES[found[1]]
    elif found := _X86_X87.match(name):
        counts = [*_arithmetic(found[1], False), "x87"]
    elif name in ("div", "idiv"):
        counts = ["integer_divisions"]
    elif "gather" in name or "scatter" in name:
        counts = ["gathers"]
    if mnemonic.startswith("lock"):
        counts.append("atomics")
    if name in ("push", "pop") or (name != "lea" and (_X86_FRAME if framed else _X86_STACK).search(operands)):
        counts.append("stack")
    elif name != "lea" and "[" in operands and "rip" not in operands:
        counts.append("memory")
    width = 64 if "zmm" in operands else 32 if "ymm" in operands else 16
    return Effect("", tuple(counts), width if element else 0, element)


_ARM_FLOAT = re.compile(r"f(add|sub|mul|nmul|div|sqrt|min|max|ml[as]|n?m(?:add|sub|ad|sb)|recp|rsqrt)")
_ARM_INTEGER = re.compile(r"[su]?q?(add|sub|mul|ml[as]|min|max|abs|shl|shr|dot)")
_ARM_VECTOR = re.compile(r"\b[vz]\d+\.(\d*)([bhsd])(?!\[)")
_ARM_BYTES = {"b": 1, "h": 2, "s": 4, "d": 8}
_ARM_FLOW = {
    **dict.fromkeys(("cbz", "cbnz", "tbz", "tbnz"), "branch"),
    "b": "jump",
    "br": "jump",
    "bl": "call",
    "blr": "call",
    "ret": "stop",
    "nop": "padding",
}


@lru_cache(maxsize=1 << 16)
def arm_effect(mnemonic: str, operands: str, framed: bool) -> Effect:
    if flow := "branch" if mnemonic.startswith("b.") else _ARM_FLOW.get(mnemonic):
        return Effect(flow)
    counts = []
    vector = _ARM_VECTOR.search(operands)
    if found := _ARM_FLOAT.match(mnemonic):
        fused = found[1].lstrip("n") in ("mla", "mls", "madd", "msub", "mad", "msb")
        counts = _arithmetic("fm" if fused else found[1], bool(vector))
    elif vector and _ARM_INTEGER.match(mnemonic):
        counts = ["vector_integer"]
    elif mnemonic in ("sdiv", "udiv"):
        counts = ["integer_divisions"]
    elif mnemonic.startswith(("cas", "ldadd", "ldxr", "ldaxr")):
        counts = ["atomics"]
    if "[sp" in operands or "[x29" in operands:
        return Effect("", (*counts, "stack"))
    if "[x" in operands:
        return Effect("", (*counts, "memory"))
    if not (vector and counts):
        return Effect("", tuple(counts))
    element = _ARM_BYTES[vector[2]]
    # An SVE register's width is the processor's choice; 16 bytes is the least.
    return Effect("", tuple(counts), int(vector[1] or 0) * element or 16, element)


EFFECTS: dict[str, Callable[[str, str, bool], Effect]] = {"EM_X86_64": x86_effect, "EM_AARCH64": arm_effect}
