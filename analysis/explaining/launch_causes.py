"""Causes in the kernels that two Python functions have launched."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import xarray as xr

from analysis.explaining.causes import Cause, Gap, against
from analysis.points import PointValues
from orchestrator.model.observations import TRANSFER_NAMES
from orchestrator.statistics.formatting import counted, format_seconds
from orchestrator.store.reader import series_offsets

_MOST_NAMED = 8
_NOT_NAMES = re.compile(r"^void |\(anonymous namespace\)::")


class Kernel(NamedTuple):
    """The launches of one kernel in one call. Each field is a column of the table `launched`."""

    name: str
    calls: int
    time: float
    registers: int
    shared_bytes: int
    local_bytes: int

    @property
    def is_transfer(self) -> bool:
        return self.name in TRANSFER_NAMES.values()

    @property
    def short_name(self) -> str:
        """Without its namespaces, templates and parameters. A transfer's is in brackets."""
        return re.split(r"(?<=\w)[<(]", _NOT_NAMES.sub("", self.name))[0].rpartition("::")[2]


class LaunchedKernels:
    def __init__(self, dataset: xr.Dataset) -> None:
        self._dataset = dataset

    def of(self, row: PointValues) -> list[Kernel]:
        if not self._dataset.sizes.get("launched") or row["point_id"] not in self._spans:
            return []
        own = self._dataset.isel(launched=self._spans[row["point_id"]])
        return list(map(Kernel, *(own[f"launched_{field}"].values.tolist() for field in Kernel._fields)))

    @cached_property
    def _spans(self) -> dict[str, slice]:
        offsets = series_offsets(self._dataset, "launched")
        return dict(
            zip(self._dataset["point_id"].values.tolist(), map(slice, offsets, offsets[1:]), strict=True)
        )


def launch_causes(gap: Gap, slow: Sequence[Kernel], fast: Sequence[Kernel]) -> Iterator[Cause]:
    whole = max(sum(kernel.time for kernel in slow), 1e-12)
    slow, fast = ([kernel for kernel in side if not kernel.is_transfer] for side in (slow, fast))
    if not (slow and fast):
        return
    counts = [sum(kernel.calls for kernel in side) for side in (slow, fast)]
    main, rival = (max(side, key=lambda kernel: kernel.time) for side in (slow, fast))
    # Only the time outside its longest launch can be laid to there being more of them.
    beside = (sum(kernel.time for kernel in slow) - main.time / main.calls) / whole
    share = min(beside / (1 - 1 / gap.ratio), 1.0) if gap.ratio > 1 else 0.0
    if counts[0] > counts[1] and share >= 0.1:
        yield Cause(
            f"{gap.slow.name} launches {counted(counts[0], 'kernel')} against {counts[1]}.",
            advice="Fuse them, as torch.compile, jax.jit or one Triton kernel does.",
            kind="unfused_kernels",
            share=share,
        )
    if main.local_bytes > rival.local_bytes:
        yield Cause(
            f"With {gap.slow.name}, {main.short_name} keeps or spills values in local memory.",
            (
                against(
                    "bytes of local memory for each thread",
                    gap.slow,
                    main.local_bytes,
                    gap.fast,
                    rival.local_bytes,
                ),
            ),
            "Make its blocks smaller, or spread them over more warps.",
            kind="spills",
        )


def launch_note(side: str, kernels: Sequence[Kernel], launch_time: float) -> str:
    longest = sorted(kernels, key=lambda kernel: -kernel.time)
    more = [f"{len(longest) - _MOST_NAMED} more"] if longest[_MOST_NAMED:] else []
    listed = "; ".join([*map(_described, longest[:_MOST_NAMED]), *more])
    host = f", in {format_seconds(launch_time)} of the host's time," if launch_time > 0 else ""
    return f"{side} launches{host} {listed}."


def _described(kernel: Kernel) -> str:
    amounts = {
        "registers": kernel.registers,
        "B shared": kernel.shared_bytes,
        "B spilled or local": kernel.local_bytes,
    }
    facts = [format_seconds(kernel.time), *(f"{count:,} {what}" for what, count in amounts.items() if count)]
    return f"{f'{kernel.calls} × ' * (kernel.calls > 1)}{kernel.short_name} ({', '.join(facts)})"
