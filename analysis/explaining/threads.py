"""Where threads lose time, and what to do about it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from analysis.explaining.causes import Cause, Side, against

_WORTH_SAYING = 0.1
LOSSES = {
    "imbalance_share": (
        "waiting at a barrier for threads with more work",
        "Hand the work out in smaller blocks: schedule(dynamic) or schedule(guided), or a smaller chunk.",
    ),
    "startup_share": (
        "waiting for threads to arrive",
        "Keep threads awake with OMP_WAIT_POLICY=active, or give each parallel region more work.",
    ),
    "serial_share": (
        "idle while one thread runs serial code",
        "Parallelise the code between the parallel regions, or move it out of the kernel.",
    ),
}


@dataclass(frozen=True)
class ThreadLoss:
    point: str
    shares: Mapping[str, float]  # work, startup, imbalance and serial.
    cause: Cause


def _advice(column: str, row: Mapping[Any, Any], governor: str) -> str:
    if row.get("oversubscribed"):
        return "Use no more threads than cores: these take turns."
    if column != "startup_share":
        return LOSSES[column][1]
    awake = str(row.get("env_OMP_WAIT_POLICY", "")).lower() == "active"
    advice = "Give each parallel region more work, or merge regions." if awake else LOSSES[column][1]
    slow_governor = governor not in ("", "performance", "unknown")
    return advice + f" The CPU governor is `{governor}`: `performance` wakes cores sooner." * slow_governor


def thread_loss(point: str, row: Mapping[Any, Any], governor: str) -> ThreadLoss | None:
    """The largest loss of a point that was measured with `measure.parallel=true`, if it matters."""
    column = max(LOSSES, key=lambda name: row[name])
    if not row[column] >= _WORTH_SAYING:
        return None
    cause = Cause(
        f"{row[column]:.0%} of thread time is spent {LOSSES[column][0]}.",
        advice=_advice(column, row, governor),
        basis="measured",
        kind=column.removesuffix("_share"),
    )
    return ThreadLoss(
        point, {name.removesuffix("_share"): row[name] for name in ("work_share", *LOSSES)}, cause
    )


def thread_causes(slow: Side, fast: Side, governor: str) -> Iterator[Cause]:
    for column, (words, _) in LOSSES.items():
        one, other = slow.number(column), fast.number(column)
        # A share is of the side's own time, so a loss can grow in share while it shrinks in seconds.
        if one - other >= _WORTH_SAYING:
            yield Cause(
                f"With {slow.name}, more thread time is spent {words}.",
                (against("share of thread time", slow, f"{one:.0%}", fast, f"{other:.0%}"),),
                _advice(column, slow.row, governor),
                basis="measured",
                kind=column.removesuffix("_share"),
            )
