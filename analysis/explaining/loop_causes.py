"""Rules that compare one loop in the slower build with its counterpart in the faster one.

A rule speaks only of a change that would slow the slower side down.
"""

from collections.abc import Callable, Iterator

from analysis.explaining.advice import vectorising_advice
from analysis.explaining.causes import Cause, against
from analysis.explaining.evidence import hot_calls, loop_summary, short_function
from analysis.explaining.loop_pairs import LoopPair
from orchestrator.model.evidence import LoopCode


def _arithmetic(code: LoopCode) -> str:
    return f"{code.vector or code.vector_integer} vector and {code.scalar} scalar"


def _parallel(pair: LoopPair) -> Iterator[Cause]:
    slow, fast = pair.slow_loop, pair.fast_loop
    if slow.place != fast.place or not fast.runs_in_parallel or slow.runs_in_parallel:
        return
    if pair.fast.number("threads") > 1 or pair.fast.row["ran_on"] == "device":
        switch = "-fopenacc" if "acc" in slow.directive.lower() else "-fopenmp"
        ignored = slow.directive and not slow.parallel
        yield pair.cause(
            "parallel",
            f"The loop runs in parallel with {pair.fast.name}, and on one thread with {pair.slow.name}.",
            [against("parallelism", pair.slow, slow.parallel or "none", pair.fast, fast.parallel)],
            f"`{slow.directive}` is ignored without {switch}." if ignored else "",
        )


def _vectors(pair: LoopPair) -> Iterator[Cause]:
    slow, fast = pair.slow_loop, pair.fast_loop
    if fast.lanes <= slow.lanes or not slow.code or not fast.main.innermost:
        return
    if slow.lanes > 1:
        if slow.main.vector_bytes < fast.main.vector_bytes:
            yield pair.cause(
                "vector_width",
                f"The loop handles {fast.lanes} elements at a time with {pair.fast.name}, "
                f"and only {slow.lanes} with {pair.slow.name}.",
                [pair.contrast("vector width", lambda code: f"{code.vector_bytes} bytes")],
                "Name the processor that will run the code, as with -march=native.",
            )
        return
    evidence = [pair.contrast("arithmetic instructions", _arithmetic)]
    if not (slow.main.innermost and slow.main.scalar):
        evidence = [
            against("loop", pair.slow, f"[{loop_summary(slow)}]", pair.fast, f"[{loop_summary(fast)}]")
        ]
    if slow.reported_vectorised:
        evidence.append("the compiler reports it as vectorised, but its arithmetic is still done one by one")
    evidence += [
        f"the compiler's reason: {reason}" for reason in slow.missed[:1] if reason != "no reason given"
    ]
    yield pair.cause(
        "vectorisation",
        f"The loop is vectorised with {pair.fast.name}, {fast.lanes} elements at a time, "
        f"and is scalar with {pair.slow.name}.",
        evidence,
        vectorising_advice(slow, pair.slow),
    )


def _calls(pair: LoopPair) -> Iterator[Cause]:
    slow, fast = pair.slow_loop.main, pair.fast_loop.main
    extra = [callee for callee in hot_calls(slow) if callee not in hot_calls(fast)]
    own = any(short_function(name) in extra for name in pair.slow.evidence.functions)
    if extra and slow.innermost and (own or len(hot_calls(slow)) > len(hot_calls(fast))):
        forbidden = [flag for flag in pair.slow.flags if flag.startswith("-fno-inline")]
        advice = "Let it be inlined: make it `static inline`, or add -flto." if own else ""
        yield pair.cause(
            "calls",
            f"The innermost loop calls {', '.join(extra[:4])} with {pair.slow.name}, "
            f"and not with {pair.fast.name}.",
            [pair.contrast("calls in one turn", lambda code: sum(code.calls.values()))],
            f"Remove {forbidden[0]}." if forbidden else advice,
        )


def _order(pair: LoopPair) -> Iterator[Cause]:
    slow, fast = pair.slow_loop, pair.fast_loop
    if "interchanged" in fast.changes and "interchanged" not in slow.changes:
        yield pair.cause(
            "interchange",
            f"The compiler swapped these loops with {pair.fast.name}, "
            "which changes the order of memory accesses.",
            [against("loop", pair.slow, loop_summary(slow), pair.fast, loop_summary(fast))],
            "Swap the loops in the source, so that every build gains.",
        )
    elif slow.place == fast.place:
        return  # A run-time stride may be 1, and one source loop has the same stride in every build.
    elif slow.main.strided and fast.main.innermost and fast.main.memory and not fast.main.strided:
        yield pair.cause(
            "stride",
            f"The loop jumps through memory with {pair.slow.name}, "
            f"and walks it in order with {pair.fast.name}.",
            [
                pair.contrast(
                    "accesses with a long or run-time stride", lambda c: f"{c.strided} of {c.memory}"
                )
            ],
            "Make the index that varies fastest in memory the innermost loop, or work in tiles.",
        )


_COSTLY = {
    "atomics": ("atomic updates", "Sum into a private variable, as a `reduction` clause does."),
    "x87": ("x87 instructions", "Avoid `long double` and -mfpmath=387."),
    "integer_divisions": (
        "integer divisions",
        "Make the divisor a compile-time constant, or avoid `/` and `%`.",
    ),
    "divisions": ("divisions or square roots", "Multiply by a reciprocal, or allow that with -ffast-math."),
    "gathers": (
        "gathers or scatters",
        "Lay the data out so that neighbouring turns use neighbouring elements.",
    ),
}


def _costly(pair: LoopPair) -> Iterator[Cause]:
    for field, (what, advice) in _COSTLY.items():
        slow, fast = getattr(pair.slow_loop.main, field), getattr(pair.fast_loop.main, field)
        if slow and not fast and pair.fast_loop.code and pair.slow_loop.main.innermost:
            yield pair.cause(
                field,
                f"The loop has {what} with {pair.slow.name}, and none with {pair.fast.name}.",
                [against(f"{what} in one turn", pair.slow, slow, pair.fast, fast)],
                advice,
            )


def _stack(pair: LoopPair) -> Iterator[Cause]:
    slow, fast = pair.slow_loop.main, pair.fast_loop.main
    if not (slow.innermost and fast.innermost) or slow.stack < 2 or hot_calls(slow):
        return
    if slow.stack / slow.instructions > max(0.15, 2 * fast.stack / fast.instructions):
        yield pair.cause(
            "stack",
            f"The loop keeps values on the stack instead of in registers with {pair.slow.name}.",
            [
                pair.contrast(
                    "stack accesses", lambda code: f"{code.stack} of {code.instructions} instructions"
                )
            ],
            "Unroll less, or split the loop, so that fewer values are alive at once.",
        )


def _replaced(pair: LoopPair) -> Iterator[Cause]:
    slow, fast = pair.slow_loop, pair.fast_loop
    if not slow.main.innermost:
        return
    evidence = [against("loop", pair.slow, loop_summary(slow), pair.fast, loop_summary(fast))]
    if "library call" in fast.changes and "library call" not in slow.changes:
        yield pair.cause(
            "library_call", f"The loop became a call to memcpy or memset with {pair.fast.name}.", evidence
        )
    elif (fast.fully_unrolled or fast.reported_vectorised) and not fast.code:
        yield pair.cause(
            "full_unrolling",
            f"This short loop is unrolled away with {pair.fast.name}, "
            f"and stays a loop with {pair.slow.name}.",
            evidence,
            "Ask for that in every build with `#pragma GCC unroll N` or `#pragma unroll`.",
        )


def _leaner(pair: LoopPair) -> Iterator[Cause]:
    slow, fast = pair.slow_loop, pair.fast_loop
    if not (slow.main.innermost and fast.main.innermost):
        return
    slow_rate, fast_rate = pair.rates(lambda code: code.instructions)
    if slow_rate < 1.15 * fast_rate:
        return
    how, advice = "", ""
    if fast.main.fused and not slow.main.fused:
        how, advice = ": it fuses multiplications with additions", "Allow FMA: -march=native, or -mfma."
    elif fast.unrolled > max(slow.unrolled, 1):
        how, advice = f": it is unrolled ×{fast.unrolled}", "Add -funroll-loops."
    saved = f"{1 - fast_rate / slow_rate:.0%}"
    yield pair.cause(
        "fewer_instructions",
        f"The loop needs {saved} fewer instructions for the same work with {pair.fast.name}{how}.",
        [pair.contrast("one turn", lambda c: f"{c.instructions} instructions for {c.operations} flops")],
        advice,
    )


Rule = Callable[[LoopPair], Iterator[Cause]]
MAJOR_RULES: tuple[Rule, ...] = (_parallel, _order, _calls, _vectors, _costly, _stack, _replaced)
MINOR_RULES: tuple[Rule, ...] = (_leaner,)
