"""The findings of `blame=true`, as causes."""

from collections.abc import Mapping
from typing import Any

from analysis.explaining.causes import Cause
from orchestrator.statistics.formatting import counted, format_ratio

_EFFECTS = {
    "slower": "the slowdown",
    "faster": "the speed-up",
    "wrong": "the wrong result",
    "crashed": "the crash",
}


def _listed(flags: list[str]) -> str:
    *others, last = (f"`{flag}`" for flag in flags)
    return f"{', '.join(others)} and {last} together" if others else last


def blame_cause(blame: Mapping[str, Any]) -> Cause:
    """`blame` is one record of the run's attribute; docs/blame.md describes it."""
    effect = _EFFECTS.get(blame["effect"], "the difference")
    cost = f"found in {counted(blame['timed'], 'timed comparison')} and {counted(blame['builds'], 'build')}"
    if not blame["culprits"]:
        return Cause(
            f"The search found no guilty flag for {effect}.", (*blame["notes"], cost), kind="no_blame"
        )
    verb = "carry" if blame["culprits"][1:] else "carries"
    part = "" if blame["share"] is None or blame["share"] > 0.85 else f"{blame['share']:.0%} of "
    summary = f"{_listed(blame['culprits'])} {verb} {part}{effect}"
    if blame["parts"]:
        summary += f". Opened up, it comes down to {_listed(blame['parts'])}"
    evidence = []
    if blame["ratio"] is not None:
        ratio = format_ratio(*(float(blame[key] or "nan") for key in ("ratio", "ratio_lo", "ratio_hi")))
        evidence.append(f"`{blame['guilty_flags']}` measured {ratio} at size={blame['size']}")
    return Cause(f"{summary}.", (*evidence, *blame["notes"], cost), basis="measured", kind="blame")
