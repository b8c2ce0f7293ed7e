"""Each loop of the slower build with its counterpart in the faster one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from analysis.explaining.causes import Cause, Side, against
from analysis.explaining.evidence import loop_weight, main_loop
from orchestrator.model.evidence import Loop, LoopCode


@dataclass(frozen=True)
class LoopPair:
    slow: Side
    slow_loop: Loop
    fast: Side
    fast_loop: Loop

    def cause(self, kind: str, summary: str, evidence: Sequence[str], advice: str = "") -> Cause:
        lines = list(evidence)
        if self.fast_loop.place != self.slow_loop.place:
            lines.append(f"compared with {self.fast_loop.place}, the main loop of {self.fast.name}")
        return Cause(summary, tuple(lines), advice, self.slow_loop.place, self.slow_loop.source, kind=kind)

    def contrast(self, what: str, show: Callable[[LoopCode], object]) -> str:
        return against(what, self.slow, show(self.slow_loop.main), self.fast, show(self.fast_loop.main))

    def rates(self, count: Callable[[LoopCode], int]) -> tuple[float, float]:
        """Each side's counts for the same work: one turn may be unrolled or vectorised."""
        slow, fast = self.slow_loop.main, self.fast_loop.main
        if slow.operations and fast.operations:
            return count(slow) / slow.operations, count(fast) / fast.operations
        return count(slow) / max(slow.memory * slow.lanes, 1), count(fast) / max(fast.memory * fast.lanes, 1)


def loop_pairs(slow: Side, fast: Side) -> list[LoopPair]:
    """The same source loops, weightiest first, and the main loop of what each side has alone."""
    slow_loops, fast_loops = slow.evidence.source_loops, fast.evidence.source_loops
    pairs = [(loop, fast_loops[key]) for key, loop in slow_loops.items() if key in fast_loops]
    shared = slow_loops.keys() & fast_loops.keys()
    slow_own, fast_own = (
        main_loop(loop for loop in side.evidence.loops if (loop.file, loop.line) not in shared)
        for side in (slow, fast)
    )
    if slow_own and fast_own:
        pairs.append((slow_own, fast_own))
    pairs.sort(key=lambda pair: max(map(loop_weight, pair)), reverse=True)
    return [LoopPair(slow, one, fast, other) for one, other in pairs]
