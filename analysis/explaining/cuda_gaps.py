"""Why one side is slower on an NVIDIA GPU: each mechanism that is large enough, the largest first."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import msgspec

from analysis.explaining.causes import Cause, Gap, Side
from analysis.explaining.cuda_calls import call_suspects
from analysis.explaining.cuda_causes import cuda_causes
from analysis.explaining.cuda_execution import execution_suspects
from analysis.explaining.cuda_memory import memory_suspects
from analysis.explaining.cuda_ordering import aliasing, retries
from analysis.explaining.cuda_sides import counted_usage, estimated_usage
from analysis.explaining.cuda_spread import spread_suspects
from analysis.explaining.cuda_suspects import GpuGap, Suspect
from analysis.explaining.cuda_usage import BANDWIDTH, Usage
from analysis.explaining.offload_causes import offload_causes
from orchestrator.model.gpu_profiles import INSPECTOR, GpuProfile
from orchestrator.model.runs import RunAttributes

_LEAST_SHARE, _LEAST_FIRST_SHARE, _MOST_CAUSES = 0.15, 0.3, 3
# Kinds of cause that a build shows: those that spoil every count, and those that counts cannot name.
_OF_WHOLE_BUILD = ("device_debug", "unoptimised", "parallel")
_BEHIND_INSTRUCTIONS = ("fusion", "flush_to_zero")
_NOT_IN_PTX = ("spills", "register_cap", *_BEHIND_INSTRUCTIONS)
_OF_ANY_SIZE = ("cache_misses", "coalescing", "bank_conflicts", "divergence", "tail_wave")
_OF_TOTALS = ("memory_traffic", "shared_memory", "shared_traffic", "fewer_instructions", "barriers")
_THROUGH_ALIASING = ("memory_latency", "memory_traffic", "fewer_instructions")
# Other mechanisms act through these, so they are causes only where none of those is.
_EFFECTS = ("imbalance", "calls", "fewer_instructions", "dependency_chain", "memory_latency")
_STALLS = {
    "long_scoreboard": "a result from global or local memory",
    "short_scoreboard": "a result from shared memory or a special unit",
    "lg_throttle": "room in the queue to global memory",
    "mio_throttle": "room in the queue to shared memory",
    "math_pipe_throttle": "a free arithmetic unit",
    "wait": "the result of the instruction before",
    "barrier": "other warps at a barrier",
    "membar": "a memory fence",
    "drain": "its stores to end",
    "no_instructions": "its next instruction",
    "branch_resolving": "a branch",
    "imc_miss": "a constant",
}


class GpuCauses:
    """Serves one run."""

    def __init__(self, attributes: RunAttributes) -> None:
        differences = attributes.diagnosis.differences if attributes.diagnosis else ()
        inspections = (one for difference in differences for one in difference.inspections)
        self._inspections = {one.point_id: one for one in inspections if one.inspector == INSPECTOR}
        cards = (card for node in attributes.nodes.values() for card in node.gpus)
        self._cards = {card.name: card for card in cards if card.multiprocessors and card.cycles_per_second}
        self._said: set[str] = set()

    def applies(self, gap: Gap) -> bool:
        return _has_kernels(gap) or all(map(self._profile, (gap.slow, gap.fast)))

    def causes(self, gap: Gap) -> list[Cause]:
        built, gpu = _built_causes(gap), self._counted(gap) or self._estimated(gap)
        if gpu is None or any(cause.kind in _OF_WHOLE_BUILD for cause in built):
            return built
        suspects = [*call_suspects(gpu), *spread_suspects(gpu)]
        # Counts that miss much of the faster side's work would make the slower side's look large.
        if gpu.fast.parts and gpu.fast.uncounted < _LEAST_SHARE * gpu.lost:
            suspects += [*memory_suspects(gpu), *execution_suspects(gpu)]
        if gap.is_cliff:  # The larger size rightly has more blocks, instructions and bytes.
            return _largest(gpu, (one for one in suspects if one.cause.kind in _OF_ANY_SIZE))
        if not (gpu.slow.is_whole and gpu.fast.is_whole):
            suspects = [_of_a_start(one) for one in suspects if one.cause.kind not in _OF_TOTALS]
        causes = _largest(gpu, (one for one in suspects if one.cause.kind not in _EFFECTS))
        aliased = aliasing(gpu)
        if not gpu.slow.parts:
            causes = causes or built
        elif gpu.slow.is_estimate:
            causes = (
                causes or [cause for cause in built if cause.kind in _NOT_IN_PTX] or retries(gpu) or aliased
            )
        causes = causes or [_named_by_build(cause, built) for cause in _largest(gpu, suspects)[:1]]
        if causes and aliased and causes[0].kind in _THROUGH_ALIASING:
            evidence = (*aliased[0].evidence, *causes[0].evidence)
            causes[0] = replace(aliased[0], evidence=evidence, share=causes[0].share)
        if causes and causes[0].place:
            causes[0] = replace(causes[0], evidence=(*causes[0].evidence, *_readings(gpu)))
        return causes

    def notes(self, gap: Gap, causes: Sequence[Cause]) -> Iterator[str]:
        """Why there are no counters, once for the run; and what they say where they give no cause."""
        for side in (gap.slow, gap.fast):
            inspection, profile = self._inspections.get(side.row["point_id"]), self._profile(side)
            why = profile.no_counters if profile else inspection.note if inspection else ""
            if why and why not in self._said:
                self._said.add(why)
                yield f"Causes on the GPU rest on the launches and the instructions, without counters: {why}."
        if not causes and (gpu := self._counted(gap)):
            yield from (f"{text[0].upper()}{text[1:]}." for text in _readings(gpu))

    def _profile(self, side: Side) -> GpuProfile | None:
        inspection = self._inspections.get(side.row["point_id"])
        return msgspec.convert(inspection.found, GpuProfile) if inspection and inspection.found else None

    def _counted(self, gap: Gap) -> GpuGap | None:
        """One side's counters are of no use without the other's."""
        card = self._cards.get(gap.slow.row["device_name"])
        sides = [(side, profile) for side in (gap.slow, gap.fast) if (profile := self._profile(side))]
        if any(profile.no_counters for _, profile in sides):
            sides = [(side, _without_counters(profile)) for side, profile in sides if profile.timeline]
        usages = [counted_usage(side, profile, card) for side, profile in sides if card]
        return GpuGap(gap, *usages) if len(usages) == 2 else None

    def _estimated(self, gap: Gap) -> GpuGap | None:
        card = self._cards.get(gap.slow.row["device_name"])
        usages = [usage for side in (gap.slow, gap.fast) if card and (usage := estimated_usage(side, card))]
        return GpuGap(gap, *usages) if len(usages) == 2 else None


def _has_kernels(gap: Gap) -> bool:
    return all(side.evidence.device.kernels for side in (gap.slow, gap.fast))


def _built_causes(gap: Gap) -> list[Cause]:
    if not _has_kernels(gap):
        return []
    is_offloaded = gap.slow.evidence.device.ptx_target or gap.fast.evidence.device.ptx_target
    return (offload_causes if is_offloaded else cuda_causes)(gap.slow, gap.fast)


def _without_counters(profile: GpuProfile) -> GpuProfile:
    kernels = tuple(msgspec.structs.replace(kernel, counters=None) for kernel in profile.kernels)
    return msgspec.structs.replace(profile, kernels=kernels)


def _largest(gpu: GpuGap, suspects: Iterable[Suspect]) -> list[Cause]:
    """Of two that could each carry it all, the one whose cure would gain more comes first."""
    sized = [(gpu.sized(suspect), gpu.gain(suspect)) for suspect in suspects if suspect.seconds > 0]
    by_kind: dict[str, Cause] = {}
    for cause, _ in sorted(sized, key=lambda pair: (pair[0].share, pair[1]), reverse=True):
        if (cause.share or 0) >= (_LEAST_SHARE if by_kind else _LEAST_FIRST_SHARE):
            by_kind.setdefault(cause.kind, cause)
    return list(by_kind.values())[:_MOST_CAUSES]


def _of_a_start(suspect: Suspect) -> Suspect:
    evidence = (*suspect.cause.evidence, "any counts of instructions are of the start of a long launch only")
    return replace(suspect, cause=replace(suspect.cause, evidence=evidence))


def _named_by_build(cause: Cause, built: Iterable[Cause]) -> Cause:
    """More instructions, as the flag that makes them."""
    flagged = next((one for one in built if one.kind in _BEHIND_INSTRUCTIONS), None)
    if not flagged or cause.kind != "fewer_instructions":
        return cause
    return replace(cause, summary=flagged.summary, advice=flagged.advice, kind=flagged.kind)


def _readings(gpu: GpuGap) -> Iterator[str]:
    """The main stall, and how near each side's longest kernel comes to the card's limits."""
    sites = [
        part.site for part in gpu.slow.parts if part.spent == "issue" and part.kernel is gpu.slow.kernels[0]
    ]
    samples = sum((Counter(site.stalls) for site in sites), Counter[str]())
    if reason := max(
        (reason for reason in samples if reason in _STALLS), key=samples.__getitem__, default=""
    ):
        place = max(sites, key=lambda site: site.stalls.get(reason, 0)).place
        yield (
            f"main stall: a warp of {gpu.name} waits for {_STALLS[reason]} "
            f"{samples[reason] / samples.total():.0%} of the time" + f", mostly at {place}" * bool(place)
        )
    for side, usage in ((gpu.gap.slow, gpu.slow), (gpu.gap.fast, gpu.fast)):
        if reached := _limits_reached(usage):
            yield f"the card's limit: {side.name} reaches {reached}"


def _limits_reached(usage: Usage) -> str:
    if not (usage.kernels and (counters := usage.kernels[0].counters)):
        return ""
    units = dict.fromkeys([max(counters.limits, key=counters.limits.__getitem__), BANDWIDTH])
    return " and ".join(f"{counters.limits[unit]:.0%} of the {unit}" for unit in units)
