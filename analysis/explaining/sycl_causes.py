"""Why a SYCL build is slower. Only the code that is handed to the device's runtime can be seen."""

from collections.abc import Iterator

from analysis.explaining.causes import Cause, Side, against
from analysis.explaining.evidence import hot_calls
from orchestrator.model.evidence import SyclCode
from orchestrator.statistics.formatting import format_seconds

_SUBMIT_SECONDS = 2e-4  # A generous cost of one submission.


def sycl_causes(slow: Side, fast: Side) -> list[Cause]:
    if slow.evidence.sycl and fast.evidence.sycl:
        return list(_both(slow, slow.evidence.sycl, fast, fast.evidence.sycl))
    return list(_against_host(slow, fast))


def _unoptimised_device(slow: Side, evidence: tuple[str, ...]) -> Cause:
    return Cause(
        f"The device code of {slow.name} is not optimised, and tells the runtime to leave it so.",
        evidence,
        "Build with -O2." if slow.level else "Write -O2 -g: -g alone means no optimisation.",
        kind="unoptimised",
    )


def _both(slow: Side, slow_code: SyclCode, fast: Side, fast_code: SyclCode) -> Iterator[Cause]:
    totals = slow_code.totals, fast_code.totals
    calls = [sum(code.calls.values()) for code in totals]
    sizes = against("device instructions", slow, totals[0].instructions, fast, totals[1].instructions)
    if slow_code.unoptimised and not fast_code.unoptimised:
        yield _unoptimised_device(
            slow, (sizes, against("calls in device code", slow, calls[0], fast, calls[1]))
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


def _against_host(slow: Side, fast: Side) -> Iterator[Cause]:
    if slow.evidence.sycl and slow.evidence.sycl.unoptimised:
        yield _unoptimised_device(
            slow, (f"calls in its device code: {sum(slow.evidence.sycl.totals.calls.values())}",)
        )
    elif slow.evidence.sycl and (lost := slow.number("time") - fast.number("time")) < _SUBMIT_SECONDS:
        yield Cause(
            f"{slow.name} loses only {format_seconds(lost)} a call, "
            "which is what submitting to a SYCL queue can cost.",
            (against("code", slow, "a SYCL kernel", fast, "a direct call"),),
            "Sweep the size: this cost stays fixed.",
            kind="runtime",
        )
