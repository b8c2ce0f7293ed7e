"""A kernel's stored PTX as instructions, and the integer arithmetic by which threads find their data."""

import operator
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

Lanes = np.ndarray[Any, np.dtype[Any]]  # a value for each thread of a warp

_MARK = re.compile(r"//@ (.*?):(\d+) ?(.*)")
_STATEMENT = re.compile(r"(?:@(!?)(\S+)\s+)?([a-z][\w.:]*)\s*(.*)", re.DOTALL)
_OPERAND = re.compile(r"\{[^}]*\}|\([^)]*\)|\[[^]]*\]|[^,\s]+")
_TYPE = re.compile(r"([subf])(8|16|32|64|128)(x2)?|pred")
_COMPARISONS = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}
_ARITHMETIC: Mapping[str, Callable[..., Any]] = {
    "mov": np.asarray,
    "cvt": np.asarray,
    "cvta": np.asarray,
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "mad": lambda a, b, c: a * b + c,
    "div": lambda a, b: (a - np.fmod(a, b)) // b,
    "rem": np.fmod,
    "neg": np.negative,
    "abs": np.abs,
    "min": np.minimum,
    "max": np.maximum,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
    "not": np.invert,
    "shl": np.left_shift,
    "shr": np.right_shift,
    "selp": lambda a, b, choice: np.where(choice, a, b),
    "bfe": lambda a, start, length: a >> start & (1 << length) - 1,
    "bfi": lambda a, b, start, length: b ^ (b ^ a << start) & (1 << length) - 1 << start,
}


@dataclass(frozen=True)
class Instruction:
    words: tuple[str, ...]  # `ld.global.f32`, at its dots
    operands: tuple[str, ...]
    guard: str  # the predicate that must hold
    is_negated: bool
    place: tuple[str, int, str]  # file, line and source

    @cached_property
    def types(self) -> list[str]:
        return [word for word in self.words[1:] if _TYPE.fullmatch(word)]

    @cached_property
    def bytes(self) -> int:
        """That one thread reads or writes."""
        count = next((int(word[1:]) for word in self.words if word in ("v2", "v4", "v8")), 1)
        bits = re.search(r"\d+", self.types[-1] if self.types else "")
        return count * int(bits[0]) // 8 if bits else 1

    @cached_property
    def results(self) -> list[str]:
        first = self.operands[0] if self.operands else "["
        return [] if first.startswith("[") else re.findall(r"%\w+", first)

    @cached_property
    def compute(self) -> Callable[[Sequence[Lanes]], Lanes] | None:
        """Its result from its other operands. None unless it is integer arithmetic that we follow."""
        words, types = self.words, self.types
        function = _COMPARISONS.get(words[1]) if words[0] == "setp" else _ARITHMETIC.get(words[0])
        is_plain = len(self.results) == 1 and not any(operand.startswith("{") for operand in self.operands)
        if not (function and types and is_plain) or any(
            kind[0] == "f" or kind.endswith(("128", "x2")) for kind in types
        ):
            return None
        if (words[0] == "setp" and len(words) > 3) or ("hi" in words and "64" in types[0]):
            return None
        read = _dtype(types[-1])
        wide = np.dtype(f"{read.kind}8") if {"wide", "hi"} & set(words) else read
        shift = 8 * read.itemsize if "hi" in words else 0

        def compute(operands: Sequence[Lanes]) -> Lanes:
            factors = [operand.astype(read).astype(wide) for operand in operands[:2]]
            result: Lanes = function(*factors, *(operand.astype(wide) for operand in operands[2:]))
            return result >> shift if shift else result

        return compute


def _dtype(kind: str) -> np.dtype[Any]:
    return np.dtype("?" if kind == "pred" else f"{'i' if kind[0] == 's' else 'u'}{int(kind[1:]) // 8}")


def read_kernel(ptx: str, symbol: str) -> tuple[list[Instruction], dict[str, int]]:
    """The instructions of an entry, and the position of each label."""
    body = re.search(
        rf"\.entry {re.escape(symbol)}\(.*?^\{{$(.*?)(?=^[.\w ]*\.(?:entry|func) |\Z)", ptx, re.M | re.S
    )
    instructions: list[Instruction] = []
    labels, place = {}, ("", 0, "")
    for text in _statements(body[1] if body else ""):
        if mark := _MARK.match(text):
            place = (mark[1], int(mark[2]), mark[3]) if mark[1] else place
        elif text.endswith(":"):
            labels[text[:-1]] = len(instructions)
        elif parts := _STATEMENT.match(text):
            words, operands = tuple(parts[3].split(".")), tuple(_OPERAND.findall(parts[4]))
            instructions.append(Instruction(words, operands, parts[2] or "", bool(parts[1]), place))
    return instructions, labels


def _statements(body: str) -> Iterator[str]:
    begun = ""
    for line in body.splitlines():
        if line.startswith("//@") or line.endswith(":"):
            yield line
        else:
            *whole, begun = f"{begun} {line.partition('//')[0]}".split(";")
            yield from (text.lstrip("{} \t") for text in whole)
