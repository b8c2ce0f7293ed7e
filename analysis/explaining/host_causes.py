"""Why one host build is slower than another."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from analysis.explaining.causes import Cause, Side, against
from analysis.explaining.evidence import hot_calls, loop_weight, main_loop
from analysis.explaining.loop_causes import MAJOR_RULES, MINOR_RULES, Rule
from analysis.explaining.loop_pairs import LoopPair, loop_pairs
from analysis.explaining.sycl_causes import sycl_causes
from orchestrator.model.evidence import NO_CODE
from orchestrator.statistics.formatting import format_seconds

_MINOR_REACH = 2.5  # Leaner code is no explanation for a larger ratio.
_DENORMAL_RATIO = 8.0  # Beyond this, better loops alone are an unlikely explanation.
_REGION_SECONDS = 3e-6  # A generous cost of a parallel region, for each thread.
_OPENMP_RUNTIMES = ("libgomp", "libomp", "libiomp")


def host_causes(slow: Side, fast: Side, ratio: float) -> list[Cause]:
    """The causes that the host's machine code shows. `ratio` is the slower time over the faster."""
    if slow.evidence.sycl or fast.evidence.sycl:
        return sycl_causes(slow, fast)
    if unoptimised := list(_unoptimised(slow, fast)):
        return unoptimised
    pairs = loop_pairs(slow, fast)
    causes = [*_threaded(slow, fast), *_apply(MAJOR_RULES, pairs)]
    causes += _runtime(slow, fast)
    if not causes and ratio < _MINOR_REACH:
        causes = _apply(MINOR_RULES, pairs)
    if (
        fast.evidence.flush_to_zero
        and not slow.evidence.flush_to_zero
        and (not causes or ratio > _DENORMAL_RATIO)
    ):
        causes.append(_flush_to_zero(slow, fast))
    return causes


def _apply(rules: Sequence[Rule], pairs: Sequence[LoopPair]) -> list[Cause]:
    """Applies rules to the pairs of loops.

    A program's set-up loops are not blamed while its deepest loops give a reason.
    """
    top = max((loop_weight(pair.slow_loop)[:2] for pair in pairs), default=None)
    main = [
        p
        for p in pairs
        if loop_weight(p.slow_loop)[:2] == top or not p.slow_loop.main.innermost or p.slow_loop.directive
    ]
    doubt = "this is not among the deepest loops that compute, so it may take little of the time"
    return list(_once_each(rules, main)) or [
        replace(cause, evidence=(*cause.evidence, doubt)) for cause in _once_each(rules, pairs)
    ]


def _once_each(rules: Sequence[Rule], pairs: Sequence[LoopPair]) -> Iterator[Cause]:
    """Each kind of cause once, at the weightiest loop that shows it."""
    by_kind: dict[str, list[Cause]] = {}
    for cause in (cause for rule in rules for pair in pairs for cause in rule(pair)):
        by_kind.setdefault(cause.kind, []).append(cause)
    for first, *others in by_kind.values():
        places = ", ".join(other.place for other in others[:6]) + (" and more" if others[6:] else "")
        yield replace(first, evidence=(*first.evidence, f"likewise at {places}")) if others else first


def _unoptimised(slow: Side, fast: Side) -> Iterator[Cause]:
    loop, counterpart = main_loop(slow.evidence.loops), main_loop(fast.evidence.loops)
    if slow.level not in ("", "-O0") or loop is None or (fast.level == slow.level != ""):
        return
    other = counterpart.main if counterpart else NO_CODE
    # The command alone does not settle it: a Makefile may add a level, and compilers' defaults differ.
    # With both levels stated, the optimised side's own spills must not hide it.
    usual = 0 if slow.level and fast.level else other.stack / max(other.instructions, 1)
    if loop.main.stack / loop.main.instructions < max(0.2, 1.5 * usual):
        return
    shares = [f"{code.stack} of {code.instructions} instructions" for code in (loop.main, other)]
    evidence = [against("stack accesses in the main loop", slow, shares[0], fast, shares[1])]
    if calls := hot_calls(loop.main):
        evidence.append(f"it calls {', '.join(calls[:4])} in every turn")
    debugging = not slow.level and any(flag.startswith("-g") for flag in slow.flags)
    yield Cause(
        f"{slow.name} is not optimised: every variable lives on the stack, "
        "and nothing is inlined or vectorised.",
        (*evidence, f"its command has {slow.level or 'no -O flag'}"),
        "Write -O2 -g: -g alone means no optimisation." if debugging else "Build with -O2 or higher.",
        loop.place,
        loop.source,
        kind="unoptimised",
    )


def _threaded(slow: Side, fast: Side) -> Iterator[Cause]:
    """Threads on one side alone as a cause.

    For different sources; the same loop on both sides has a rule of its own.
    """
    parallel = fast.evidence.parallel_loops
    places = {loop.place for loop in slow.evidence.loops}
    serial = not slow.evidence.parallel_loops
    if parallel and serial and parallel[0].place not in places and fast.number("threads") > 1:
        yield Cause(
            f"{fast.name} shares this loop among {fast.row['threads']} threads; "
            f"{slow.name} has no parallel loop.",
            (f"{parallel[0].parallel}: {parallel[0].directive}",),
            place=parallel[0].place,
            source=parallel[0].source,
            kind="parallel",
        )


def _runtime(slow: Side, fast: Side) -> Iterator[Cause]:
    one, other = (
        [lib for lib in s.evidence.libraries if lib.startswith(_OPENMP_RUNTIMES)] for s in (slow, fast)
    )
    lost = slow.number("time") - fast.number("time")
    if one and one != other and lost < _REGION_SECONDS * slow.number("threads"):
        yield Cause(
            f"{slow.name} loses only {format_seconds(lost)} a call, "
            "which is what a parallel region can cost.",
            (against("OpenMP runtime", slow, one[0], fast, other[0] if other else "none"),),
            "Sweep the size: this cost stays fixed. measure.parallel=true measures it.",
            kind="runtime",
        )


def _flush_to_zero(slow: Side, fast: Side) -> Cause:
    return Cause(
        f"{fast.name} flushes denormal numbers to zero. "
        "That is faster only if the data hold such tiny numbers.",
        (against("start-up code that sets flush-to-zero", slow, "none", fast, "linked in"),),
        "Repeat with inputs of normal size: if the difference goes, denormals caused it.",
        kind="flush_to_zero",
    )
