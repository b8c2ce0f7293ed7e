"""The instructions of the code that took most of the time, each with its samples."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import numpy as np

from orchestrator.evidence.control_flow import find_loops
from orchestrator.evidence.counts import loop_counts
from orchestrator.evidence.disassembly import Function, Instruction, disassemble
from orchestrator.model.evidence import LoopCode
from orchestrator.model.operands import operation_of
from orchestrator.model.profiles import HotCode, ProfiledLoop, SampledInstruction
from orchestrator.observers.profile.binaries import Symbol
from orchestrator.observers.profile.modules import Module, Modules
from orchestrator.observers.profile.sharing import shared_lines
from orchestrator.observers.profile.source_lines import Frame
from orchestrator.observers.profile.spreads import spreads

MAX_PIECES, MAX_INSTRUCTIONS = 8, 600
_LEAST_SHARE = 0.04
_NEARLY_ALL = 0.85
_LONGEST_SETUP = 200  # instructions
_TAKES_ADDRESS = re.compile(r"mov r\w+, rsp|lea r\w+, \[r[sb]p [+-] \w+\]")


@dataclass(frozen=True)
class Counted:
    """How often one module's instructions ran in a whole call or execution. Both tables are by address."""

    module: Module
    executions: Mapping[int, float]
    samples: Counter[int]
    repeats: float = 1.0  # of the region in question, in one execution

    def has(self, module: Module, symbol: Symbol) -> bool:
        return module is self.module and symbol.start in self.executions

    def of(self, module: Module, addresses: Sequence[int], samples: int) -> dict[int, float]:
        """For one run of a region that has so many of their samples. Empty if they also run outside it."""
        if module is not self.module or addresses[0] not in self.executions:
            return {}
        part = samples / sum(self.samples[address] for address in addresses)
        return {at: self.executions[at] * part / self.repeats for at in addresses if part >= _NEARLY_ALL}


@dataclass(eq=False)
class _Piece:
    """A loop without those inside it, or what a function has outside its loops."""

    code: LoopCode | None
    steps: Sequence[Instruction]
    setup: tuple[str, ...] = ()
    lines: dict[int, Frame] = field(default_factory=dict)  # by address, once they have been needed

    @property
    def addresses(self) -> list[int]:
        return [step.address for step in self.steps]


class _At(NamedTuple):
    module: Module
    symbol: Symbol | None
    function: str
    address: int
    is_return: bool


@dataclass
class _Seen:
    """The numbers of the samples in a piece, and of those in the functions that it called."""

    at: _At  # the first
    own: list[int] = field(default_factory=list)
    addresses: list[int] = field(default_factory=list)  # of its own
    called: list[int] = field(default_factory=list)

    def add(self, number: int, at: _At) -> None:
        if at.is_return:
            self.called.append(number)
        else:
            self.own.append(number)
            self.addresses.append(at.address)


class HotCodeReader:
    """Serves one build. Only the user's own code is listed, and each function is read once."""

    def __init__(self, modules: Modules) -> None:
        self._modules = modules
        self._pieces: dict[tuple[Module, Symbol], dict[int, _Piece]] = {}  # by address
        self._at = cache(self._find)

    def functions(self, samples: np.ndarray) -> Counter[tuple[Module, Symbol]]:
        """The samples in each of the user's functions, and in those that it calls."""
        return Counter((at.module, at.symbol) for _, at in self._seen(samples) if at.symbol)

    def addresses(self, samples: np.ndarray, module: Module) -> Counter[int]:
        """The same for each address of a module."""
        return Counter(at.address for _, at in self._seen(samples) if at.module is module)

    def hottest(
        self,
        samples: np.ndarray,
        shares: np.ndarray,
        loops: Sequence[ProfiledLoop | None],
        counted: Counted | None,
    ) -> tuple[HotCode, ...]:
        """Each sample has its share of the time, and its source loop."""
        pieces = self._by_piece(samples, shares, counted)
        executions = {
            piece: counted.of(seen.at.module, piece.addresses, len(seen.own + seen.called)) if counted else {}
            for piece, seen in pieces.items()
        }
        executed = {piece: sum(own.values()) for piece, own in executions.items()}
        # Code that runs often matters even if it never waits, as does the caller of a function that stalls.
        least = _LEAST_SHARE * sum(executed.values())
        found: list[HotCode] = []
        for piece, seen in sorted(pieces.items(), key=lambda item: -shares[item[1].own].sum()):
            share = float(shares[seen.own].sum())
            if len(found) < MAX_PIECES and (share >= _LEAST_SHARE or executed[piece] > least):
                false_sharing, true_sharing = shared_lines(samples[seen.own], seen.addresses, piece.steps)
                listing = self._listing(
                    piece, seen, executions[piece], spreads(samples[seen.own], seen.addresses, piece.steps)
                )
                code = HotCode(
                    share=round(share, 4),
                    module=seen.at.module.name,
                    symbol=seen.at.function,
                    loop=Counter(loops[number] for number in seen.own or seen.called).most_common(1)[0][0],
                    code=piece.code,
                    instructions=tuple(listing),
                    setup=piece.setup,
                    executed=round(executed[piece], 2),
                    false_sharing=round(false_sharing, 3),
                    true_sharing=round(true_sharing, 3),
                )
                found.append(code)
        return tuple(found)

    def _by_piece(
        self, samples: np.ndarray, shares: np.ndarray, counted: Counted | None
    ) -> dict[_Piece, _Seen]:
        """Of the functions that took much time, or were counted."""
        seen = [(number, at, at.symbol) for number, at in self._seen(samples) if at.symbol]
        times: dict[tuple[Module, Symbol], float] = defaultdict(float)
        for number, at, symbol in seen:
            times[at.module, symbol] += shares[number] * (not at.is_return)
        wanted = {
            key for key, time in times.items() if time >= _LEAST_SHARE or (counted and counted.has(*key))
        }
        self._read(wanted)
        pieces: dict[_Piece, _Seen] = {}
        for number, at, symbol in seen:
            if (at.module, symbol) in wanted and (piece := self._pieces[at.module, symbol].get(at.address)):
                pieces.setdefault(piece, _Seen(at)).add(number, at)
        return pieces

    def _seen(self, samples: np.ndarray) -> Iterator[tuple[int, _At]]:
        """Each sample's number with its instruction and its return address, if they are the user's."""
        for number, (leaf, caller) in enumerate(samples["frames"][:, :2].tolist()):
            if at := self._at(leaf or 1, False):
                yield number, at
            if caller > 1 and (at := self._at(caller - 1, True)):
                yield number, at

    def _find(self, frame: int, is_return: bool) -> _At | None:
        at = self._modules.known[frame]
        own = _At(at.module, at.symbol, at.function, at.address + is_return, is_return)
        return own if at.module.is_own else None

    def _read(self, wanted: Collection[tuple[Module, Symbol]]) -> None:
        unread: dict[Module, dict[int, Symbol]] = defaultdict(dict)
        for module, symbol in set(wanted) - self._pieces.keys():
            unread[module][symbol.start] = symbol
            self._pieces[module, symbol] = {}
        for module, symbols in unread.items():
            assert module.binary
            for function in disassemble(module.binary.elf, [], only=symbols):
                self._pieces[module, symbols[function.instructions[0].address]] = _pieces_of(function)

    def _listing(
        self, piece: _Piece, seen: _Seen, executions: Mapping[int, float], ranges: Mapping[int, int]
    ) -> Iterator[SampledInstruction]:
        """Of long code, the stretch with the most samples."""
        leaf, counts = seen.at, Counter(seen.addresses)
        totals = np.convolve(
            [counts[step.address] for step in piece.steps], np.ones(MAX_INSTRUCTIONS), "valid"
        )
        start = int(totals.argmax()) if len(piece.steps) > MAX_INSTRUCTIONS else 0
        steps = piece.steps[start : start + MAX_INSTRUCTIONS]
        if new := [step.address for step in steps if step.address not in piece.lines]:
            found = self._modules.frames_in(leaf.module, [(address, leaf.symbol) for address in new])
            for address, frames in zip(new, found, strict=True):
                piece.lines[address] = next((frame for frame in frames if frame.file), Frame(""))
        for step in steps:
            at, executed = piece.lines[step.address], round(executions.get(step.address, 0.0), 2)
            yield SampledInstruction(
                step.address,
                step.text,
                step.target,
                at.file,
                at.line,
                counts[step.address],
                executed,
                ranges.get(step.address),
            )


def _stack_pointers(function: Function, loop_address: int) -> tuple[str, ...]:
    """Of the last instructions before a loop to write each register, those that take a local's address."""
    before = [step.text for step in function.instructions if step.address < loop_address][-_LONGEST_SETUP:]
    last = {written: text for text in before for written in operation_of(text).writes}
    return tuple(text for text in last.values() if _TAKES_ADDRESS.fullmatch(text))


def _pieces_of(function: Function) -> dict[int, _Piece]:
    pieces: dict[int, _Piece] = {}
    for loop in find_loops(function.instructions):
        steps = [step for block in loop.blocks for step in block]
        piece = _Piece(loop_counts(function, loop), steps, _stack_pointers(function, steps[0].address))
        pieces |= {step.address: piece for step in piece.steps}
    rest = _Piece(None, [step for step in function.instructions if step.address not in pieces])
    return pieces | {step.address: rest for step in rest.steps}
