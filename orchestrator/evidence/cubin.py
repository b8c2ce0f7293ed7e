"""Reading a CUDA binary: its symbols and the attributes that the driver uses to launch its kernels."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

REGISTERS = 0x2F
FRAME_SIZE = 0x11
MIN_STACK_SIZE = 0x12
MAX_STACK_SIZE = 0x23
PARAMETER_BANK = 0x0A
MAX_THREADS = 0x05
REQUIRED_THREADS = 0x10
BARRIERS = 0x4C

_ABOUT_A_SYMBOL = (REGISTERS, FRAME_SIZE, MIN_STACK_SIZE, MAX_STACK_SIZE, PARAMETER_BANK)
_SIZED = 4  # The one attribute format whose value follows its header.


@dataclass(frozen=True)
class Attribute:
    code: int
    symbol: str
    value: bytes

    @property
    def number(self) -> int:
        return int.from_bytes(self.value[:4], "little")


def is_cubin(elf: Any) -> bool:
    return bool(elf["e_machine"] == "EM_CUDA")


def symbols_of(elf: Any) -> list[Any]:
    return list(elf.get_section_by_name(".symtab").iter_symbols())


def attributes(data: bytes, symbols: list[Any]) -> Iterator[Attribute]:
    """The records of an `.nv.info` section, with symbols by name: debug sections shift their numbers."""
    at = 0
    while at + 4 <= len(data):
        form, code, size = struct.unpack_from("<BBH", data, at)
        if form != _SIZED:
            yield Attribute(code, "", data[at + 2 : at + 4])
            at += 4
            continue
        value = data[at + 4 : at + 4 + size]
        at += 4 + size
        if code in _ABOUT_A_SYMBOL:
            yield Attribute(code, symbols[int.from_bytes(value[:4], "little")].name, value[4:])
        else:
            yield Attribute(code, "", value)
