"""Puts a difference's profiles, evidence and experiments together."""

import shlex
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import pandas as pd
import xarray as xr

from analysis.explaining.assembly import assembly_diff
from analysis.explaining.blamed import blame_cause
from analysis.explaining.builds import Builds
from analysis.explaining.causes import Cause, Gap, Side
from analysis.explaining.cuda_gaps import GpuCauses
from analysis.explaining.findings import CarryingPlace, Finding, Measurement
from analysis.explaining.host_causes import HostCauses
from analysis.explaining.launch_causes import LaunchedKernels, launch_causes, launch_note
from analysis.explaining.notes import notes_on
from analysis.explaining.pairs import Pair
from analysis.explaining.ranks import with_rank_causes
from analysis.explaining.sycl_causes import sycl_causes
from analysis.explaining.tested import Tested
from analysis.explaining.threads import thread_causes
from analysis.explaining.timing_causes import counter_causes, hardware_causes, timing_causes
from analysis.explaining.wrong_causes import wrong_causes
from analysis.points import PointValues, label, rows_of, varying_axes
from analysis.profiles import Located, Profiles, locate
from analysis.profiles.tables import ProfileTable, difference_table, row_table
from orchestrator.invocation import command
from orchestrator.model.experiments import DiagnosedDifference
from orchestrator.model.runs import CALLS, RunAttributes
from orchestrator.statistics.formatting import three_digits
from orchestrator.statistics.intervals import Interval

_MOST_PLACES = 3
_LEAST_SHARE = 0.1
_NOT_REPEATED = ("diagnose=", "blame=", "resume=", "rebuild=", "measure.evidence=")
_STORED_COMMAND = ["python", "-m", "orchestrator"]


class Explainer:
    def __init__(self, dataset: xr.Dataset, assembly: bool) -> None:
        self._builds, self._profiles, self._assembly = Builds(dataset), Profiles(dataset), assembly
        self._launched = LaunchedKernels(dataset)
        self._attributes = attributes = RunAttributes.read(dataset.attrs)
        self._gpu = GpuCauses(attributes)
        self._blames = {(blame.point_id, blame.baseline_id): blame for blame in attributes.blame}
        diagnosed = attributes.diagnosis.differences if attributes.diagnosis else ()
        self._diagnosed = {(one.slow_id, one.fast_id, one.region): one for one in diagnosed}

    def side(self, name: str, row: PointValues) -> Side:
        profiled = self._profiles.of(row)
        profile = profiled.profile if profiled else None
        return Side(f"`{name}`", row, self._builds.command(row), self._builds.evidence(row), profile)

    def governor(self, row: PointValues) -> str:
        node = self._attributes.nodes.get(row["node"])
        return node.governor if node else ""

    def finding(self, group: Sequence[Sequence[Pair]]) -> Finding:
        """`group` holds the points that have one code, each at all the sizes that show the difference."""
        sizes = group[0]
        pair = sizes[0]
        context, *names = pair.names
        point, baseline = self.side(names[0], pair.row), self.side(names[1], pair.baseline)
        slow, fast = (baseline, point) if pair.verdict == "faster" else (point, baseline)
        gap = Gap(slow, fast, max(pair.ratio, 1 / pair.ratio), tuple(pair.differing_axes), pair.is_cliff)
        diagnosed = next(filter(None, (self._diagnosis_of(one) for each in group for one in each)), None)
        tested, located = Tested(diagnosed), self._locate(pair)
        inferred, too_small, observed = self._inferred(pair, gap, located, tested.ruled_out)
        causes = tested.applied(inferred)
        notes = [*notes_on(pair, gap, causes, too_small, bool(located)), *tested.notes(causes)]
        notes += observed * (not causes)
        notes += self._gpu.notes(gap, causes)
        for side in (slow, fast):
            if kernels := self._launched.of(side.row):
                notes.append(launch_note(side.name, kernels, side.number("launch_time")))
        if not _keeps_slower_side(pair):
            causes = [replace(cause, advice="") for cause in causes]
        is_open = not causes or causes[0].basis != "measured"
        blamed = self._blamed(group)
        return Finding(
            _headline(pair, point, baseline),
            context,
            names[0],
            names[1],
            pair.verdict,
            tuple(map(_measurement, sizes)),
            tuple(others[0].names[1] for others in group[1:]),
            (*causes, *blamed),
            tuple(dict.fromkeys(notes)),
            tuple(assembly_diff(baseline, point)) if self._assembly else (),
            tuple(_places(located)) if located else (),
            _unexplained(causes or [one for one in blamed if one.kind == "blame"]),
            self._diagnosing_command() if is_open and not diagnosed else "",
        )

    def profile_table(self, pair: Pair) -> ProfileTable:
        context, *names = pair.names
        sides = [
            (f"`{name}`", self._profiles.of(row))
            for name, row in zip(names, (pair.row, pair.baseline), strict=True)
        ]
        size = "" if "size" in pair.differing_axes or not pair.row["size"] else f" size={pair.row['size']}"
        title = f"{context}{size}: `{names[0]}` against `{names[1]}`"
        return difference_table(title, sides[::-1], Interval(pair.ratio, pair.ratio_lo, pair.ratio_hi))

    def own_profile_tables(self, frame: pd.DataFrame) -> Iterator[ProfileTable]:
        """One for each of these rows that has a profile."""
        axes = list(dict.fromkeys(["kernel", *varying_axes(frame)]))
        for row in rows_of(frame) if self._profiles else ():
            if profiled := self._profiles.of(row):
                yield row_table(f"`{label(row, axes)}`", profiled)

    def _diagnosis_of(self, pair: Pair) -> DiagnosedDifference | None:
        ids = pair.row["point_id"], pair.baseline["point_id"]
        slow, fast = reversed(ids) if pair.verdict == "faster" else ids
        return self._diagnosed.get((slow, fast, pair.row["region"]))

    def _blamed(self, group: Sequence[Sequence[Pair]]) -> list[Cause]:
        keys = ((pair.row["point_id"], pair.baseline["point_id"]) for sizes in group for pair in sizes)
        return [blame_cause(self._blames[key]) for key in keys if key in self._blames][:1]

    def _locate(self, pair: Pair) -> Located | None:
        if pair.verdict == "wrong":
            return None
        ratio = Interval(pair.ratio, pair.ratio_lo, pair.ratio_hi)
        return locate(self._profiles.of(pair.row), self._profiles.of(pair.baseline), ratio)

    def _inferred(
        self, pair: Pair, gap: Gap, located: Located | None, ruled_out: Collection[str]
    ) -> tuple[list[Cause], list[Cause], list[str]]:
        """The causes, the changes that are too small to be among them, and what else was seen."""
        slow, fast = gap.slow, gap.fast
        if pair.verdict == "wrong":
            return wrong_causes(slow, fast), [], []
        if elsewhere := list(hardware_causes(slow, fast)):
            return elsewhere, [], []
        too_small: list[Cause] = []
        observed: list[str] = []
        launched = [self._launched.of(side.row) for side in (slow, fast)]
        if all(launched) or self._gpu.applies(gap):
            causes = list(launch_causes(gap, *launched)) if all(launched) and not gap.is_cliff else []
            causes = _superseded(causes, self._gpu.causes(gap) if self._gpu.applies(gap) else [])
        elif slow.evidence.sycl or fast.evidence.sycl:
            causes = sycl_causes(slow, fast)
        else:
            host = HostCauses(gap, located, ruled_out)
            causes, too_small, observed = host.causes, host.too_small, host.observed
        split = list(thread_causes(slow, fast, self.governor(slow.row)))
        causes = with_rank_causes(_superseded(causes, split), gap)
        return [*causes, *timing_causes(gap)] or list(counter_causes(gap)), too_small, observed

    def _diagnosing_command(self) -> str:
        """The run's own command with `diagnose=true`. Empty for a run that no sweep's command made."""
        words = shlex.split(self._attributes.command)
        if words and words[0] in CALLS and not self._attributes.search:
            return f"{words[0]}(..., diagnose=True)"
        if words[:3] != _STORED_COMMAND or self._attributes.search or "bisect=true" in words:
            return ""
        if words[3:4] == ["commands"]:  # They take no settings, and are profiled only on request.
            return (
                "" if "--profile" in words else f"{command('orchestrator')} {shlex.join(words[3:])} --profile"
            )
        kept = [word for word in words[3:] if not word.lstrip("+").startswith(_NOT_REPEATED)]
        return f"{command('orchestrator')} {shlex.join([*kept, 'diagnose=true'])}"


def _superseded(causes: Sequence[Cause], better: Sequence[Cause]) -> list[Cause]:
    """Both lists, with only the `better` causes of a kind that is in both."""
    kinds = {cause.kind for cause in better}
    return [*(cause for cause in causes if cause.kind not in kinds), *better]


def _keeps_slower_side(pair: Pair) -> bool:
    """Advice is for the slower side. Nobody keeps a variant that lost, or a revision that was bettered."""
    if pair.verdict == "wrong":
        return True
    is_outdated = "revision" in pair.differing_axes and pair.verdict == "faster"
    return "variant" not in pair.differing_axes and not is_outdated


def _unexplained(causes: Sequence[Cause]) -> float | None:
    shares = [cause.share for cause in causes if cause.share is not None]
    return max(1 - sum(shares), 0) if len(shares) == len(causes) else None


def _places(located: Located) -> Iterator[CarryingPlace]:
    for number, place in enumerate(located.loops[:_MOST_PLACES]):
        if not number or place.share.estimate >= _LEAST_SHARE:
            yield CarryingPlace(
                f"{place.name} carries {place.carries} of the difference",
                f"{place.loop.file}:{place.loop.line}" if place.loop else "",
                place.function,
                place.share.estimate,
                place.share.lo,
                place.share.hi,
            )


def _headline(pair: Pair, point: Side, baseline: Side) -> str:
    if pair.verdict == "wrong":
        return f"{point.name} gives a wrong result, and {baseline.name} a right one"
    ratio = three_digits(max(pair.ratio, 1 / pair.ratio))
    return f"{point.name} is {ratio}× {pair.verdict} than {baseline.name}" + " for its work" * pair.is_cliff


def _measurement(pair: Pair) -> Measurement:
    row, baseline = pair.row, pair.baseline
    ratio = pair.ratio, pair.ratio_lo, pair.ratio_hi
    errors = row["error"], baseline["error"]
    return Measurement(row["size"], row["time"], baseline["time"], *ratio, *errors, pair.verdict_note)
