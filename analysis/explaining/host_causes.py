"""Why one host build is slower than another."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from analysis.explaining.causes import Cause, Side, against
from analysis.explaining.evidence import Code, SyclCode
from analysis.explaining.loop_causes import (
    MAJOR_RULES,
    MINOR_RULES,
    LoopPair,
    Rule,
    hot_calls,
    loop_pairs,
    weight,
)
from orchestrator.statistics.formatting import format_seconds

_MINOR_REACH = 2.5  # Leaner code is no explanation for a larger ratio.
_DENORMAL_RATIO = 8.0  # Beyond this, better loops alone are an unlikely explanation.
_REGION_SECONDS, _SUBMIT_SECONDS = 3e-6, 2e-4  # Generous costs of one start, the first for each thread.
_OPENMP_RUNTIMES = ("libgomp", "libomp", "libiomp")


def host_causes(slow: Side, fast: Side, ratio: float) -> list[Cause]:
    """`ratio` is the slower time over the faster."""
    if slow.evidence.sycl and fast.evidence.sycl:
        return list(_sycl(slow, slow.evidence.sycl, fast, fast.evidence.sycl))
    if slow.evidence.sycl or fast.evidence.sycl:
        return list(_sycl_against_host(slow, fast))
    if unoptimised := list(_unoptimised(slow, fast)):
        return unoptimised
    pairs = loop_pairs(slow, fast)
    causes = [*_threaded(slow, fast), *_apply(MAJOR_RULES, pairs)]
    causes += _runtime(slow, fast)
    if not causes and ratio < _MINOR_REACH:
        causes = list(_apply(MINOR_RULES, pairs))
    if (
        fast.evidence.flush_to_zero
        and not slow.evidence.flush_to_zero
        and (not causes or ratio > _DENORMAL_RATIO)
    ):
        causes.append(_flush_to_zero(slow, fast))
    return causes


def _apply(rules: Iterable[Rule], pairs: Sequence[LoopPair]) -> Iterator[Cause]:
    """Each kind of cause once, at the weightiest loop that shows it."""
    by_kind: dict[str, list[Cause]] = {}
    for rule in rules:
        for pair in _weighty(pairs):
            for cause in rule(pair):
                by_kind.setdefault(cause.kind, []).append(cause)
    for first, *others in by_kind.values():
        places = ", ".join(other.place for other in others[:6]) + (" and more" if others[6:] else "")
        yield replace(first, evidence=(*first.evidence, f"likewise at {places}")) if others else first


def _weighty(pairs: Sequence[LoopPair]) -> list[LoopPair]:
    """A loop that only clears or copies is not blamed beside a nest that computes."""
    if not any(weight(pair.slow_loop)[:2] > (True, 1) for pair in pairs):
        return list(pairs)
    return [p for p in pairs if p.slow_loop.directive or weight(p.slow_loop)[0] or weight(p.fast_loop)[0]]


def _main_code(side: Side) -> Code:
    inner = [loop for loop in side.evidence.loops if loop.main.innermost]
    return max(inner, key=weight).main if inner else Code()


def _unoptimised(slow: Side, fast: Side) -> Iterator[Cause]:
    inner = [loop for loop in slow.evidence.loops if loop.main.innermost]
    if slow.level not in ("", "-O0") or not inner or (fast.level == slow.level != ""):
        return
    loop, other = max(inner, key=weight), _main_code(fast)
    # The command alone does not settle it: a Makefile may add a level, and compilers' defaults differ.
    if loop.main.stack / loop.main.instructions < max(0.2, 1.5 * other.stack / max(other.instructions, 1)):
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
    """For different sources; the same loop on both sides has a rule of its own."""
    parallel = [loop for loop in fast.evidence.loops if loop.runs_in_parallel]
    places = {loop.place for loop in slow.evidence.loops}
    serial = not any(loop.runs_in_parallel for loop in slow.evidence.loops)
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
    if one and one != other and (lost := _lost(slow, fast)) < _REGION_SECONDS * slow.number("threads"):
        yield Cause(
            f"{slow.name} loses only {format_seconds(lost)} a call, "
            "which is what a parallel region can cost.",
            (against("OpenMP runtime", slow, one[0], fast, other[0] if other else "none"),),
            "Sweep the size: this cost stays fixed. measure.parallel=true measures it.",
            kind="runtime",
        )


def _lost(slow: Side, fast: Side) -> float:
    return slow.number("time") - fast.number("time")


def _flush_to_zero(slow: Side, fast: Side) -> Cause:
    return Cause(
        f"{fast.name} flushes denormal numbers to zero. "
        "That is faster only if the data hold such tiny numbers.",
        (against("start-up code that sets flush-to-zero", slow, "none", fast, "linked in"),),
        "Repeat with inputs of normal size: if the difference goes, denormals caused it.",
        kind="flush_to_zero",
    )


def _sycl(slow: Side, slow_code: SyclCode, fast: Side, fast_code: SyclCode) -> Iterator[Cause]:
    totals = slow_code.totals, fast_code.totals
    calls = [sum(code.calls.values()) for code in totals]
    sizes = against("device instructions", slow, totals[0].instructions, fast, totals[1].instructions)
    if slow_code.unoptimised and not fast_code.unoptimised:
        yield Cause(
            f"The device code of {slow.name} is not optimised, "
            "and is marked so that the runtime leaves it so.",
            (sizes, against("calls in device code", slow, calls[0], fast, calls[1])),
            "Write -O2 -g: -g alone means no optimisation." if not slow.level else "Build with -O2.",
            kind="unoptimised",
        )
        return
    looped = [{name for loop in code.loops for name in hot_calls(loop)} for code in (slow_code, fast_code)]
    if extra := sorted(looped[0] - looped[1]):
        yield Cause(
            f"A device loop calls {', '.join(extra[:4])} with {slow.name}, and not with {fast.name}.",
            (against("calls in device code", slow, calls[0], fast, calls[1]),),
            kind="calls",
        )
    if slow_code.debug_info and not fast_code.debug_info:
        yield Cause(
            f"The device code of {slow.name} holds debug information, "
            "which can make the runtime optimise less.",
            (against("device debug information", slow, "present", fast, "absent"), sizes),
            "Keep it on the host alone: -Xarch_host -g.",
            kind="device_debug",
        )


def _sycl_against_host(slow: Side, fast: Side) -> Iterator[Cause]:
    if slow.evidence.sycl and (lost := _lost(slow, fast)) < _SUBMIT_SECONDS:
        yield Cause(
            f"{slow.name} loses only {format_seconds(lost)} a call, "
            "which is what submitting to a SYCL queue can cost.",
            (against("code", slow, "a SYCL kernel", fast, "a direct call"),),
            "Sweep the size: this cost stays fixed.",
            kind="runtime",
        )
