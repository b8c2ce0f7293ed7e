"""Evidence about CUDA device code, from the cubin and the assembler's log. It needs no GPU."""

import base64
import math
import re
import struct
import zlib
from collections.abc import Mapping
from typing import Any

from orchestrator.evidence import cubin
from orchestrator.evidence.elf import is_elf, open_elf
from orchestrator.evidence.notes import noting
from orchestrator.evidence.sass import count_instructions

MAX_IMAGE_BYTES = 150_000  # Compressed.

_ENTRY = re.compile(r"Compiling entry function '([^']+)' for '(\w+)'")
_FRAME = r"properties for {}\s.*?(\d+) bytes stack frame, (\d+) bytes spill stores, (\d+) bytes spill loads"
_USED = {
    "registers": r"Used (\d+) registers",
    "barriers": r"used (\d+) barriers",
    "shared_bytes": r"(\d+) bytes smem",
    "local_bytes": r"(\d+) bytes cumulative stack size",
}


def cuda_evidence(image: bytes, log: str, arch: str, symbols: Mapping[str, str]) -> dict[str, Any]:
    """The JSON of docs/evidence.md. Without `symbols`, it covers every kernel in the log. Never raises."""
    notes: list[str] = []
    evidence: dict[str, Any] = {"kind": "cuda", "notes": notes, "arch": arch, "kernels": {}}
    with noting(notes, "The assembler's figures"):
        logged = _logged_kernels(log, arch)
        for entry, symbol in (symbols or {symbol: symbol for symbol in logged}).items():
            evidence["kernels"][entry] = {"symbol": symbol, **logged.get(symbol, {})}
    with noting(notes, "Facts from the binary"):
        if is_elf(image):
            _add_binary_facts(evidence, image)
        else:
            evidence["debug_info"] = bool(re.search(rb"\.loc\s", image))
            _keep_image(evidence, "ptx", image.rstrip(b"\0"))
            notes.append("The driver compiles PTX as it loads, and only then chooses the registers.")
    return evidence


def _logged_kernels(log: str, arch: str) -> dict[str, dict[str, int]]:
    kernels: dict[str, dict[str, int]] = {}
    parts = _ENTRY.split(log)[1:]
    for symbol, target, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        if symbol in kernels and target != arch:
            continue
        figures = {"shared_bytes": 0, "local_bytes": 0}
        if frame := re.search(_FRAME.format(re.escape(symbol)), text, re.DOTALL):
            figures |= zip(
                ("local_bytes", "spill_stores", "spill_loads"), map(int, frame.groups()), strict=True
            )
        for name, pattern in _USED.items():
            if found := re.search(pattern, text):
                figures[name] = int(found[1])
        kernels[symbol] = figures
    return kernels


def _add_binary_facts(evidence: dict[str, Any], image: bytes) -> None:

    elf = open_elf(image)
    if not cubin.is_cubin(elf):
        return
    sections = {section.name: section for section in elf.iter_sections()}
    symbols = cubin.symbols_of(elf)
    evidence["debug_info"] = ".debug_line" in sections
    evidence["device_debug"] = ".nv_debug_info_reg_sass" in sections
    module = list(cubin.attributes(sections[".nv.info"].data(), symbols))
    constants = sections[".nv.constant3"]["sh_size"] if ".nv.constant3" in sections else 0
    for kernel in evidence["kernels"].values():
        symbol = kernel["symbol"]
        own = list(cubin.attributes(sections[f".nv.info.{symbol}"].data(), symbols))
        kernel |= _launch_limits([attribute for attribute in module if attribute.symbol == symbol] + own)
        kernel["constant_bytes"] = constants
        if int(re.sub(r"\D", "", evidence["arch"]) or 70) >= 70:
            kernel["sass"] = count_instructions(sections[f".text.{symbol}"].data())
    _keep_image(evidence, "cubin", image)


def _launch_limits(attributes: list[cubin.Attribute]) -> dict[str, int]:
    limits = {}
    for attribute in attributes:
        if attribute.code == cubin.REGISTERS:
            limits["registers"] = attribute.number
        elif attribute.code == cubin.BARRIERS:
            limits["barriers"] = attribute.number
        elif attribute.code in (cubin.MAX_THREADS, cubin.REQUIRED_THREADS):
            limits["max_threads"] = math.prod(struct.unpack("<3I", attribute.value))
    return limits


def _keep_image(evidence: dict[str, Any], key: str, image: bytes) -> None:
    """For assembly diffs, which disassemble it when they are asked for."""
    packed = zlib.compress(image)
    if len(packed) <= MAX_IMAGE_BYTES:
        evidence[key] = base64.b64encode(packed).decode()
    else:
        evidence["notes"].append("The device code is too large to be stored for assembly diffs.")
