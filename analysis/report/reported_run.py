"""The run that a report is about, with what is derived from it worked out once."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import pandas as pd
import xarray as xr

from analysis.comparing.finals import with_finals
from analysis.comparing.problems import problem_axes
from analysis.comparing.ranking import winners
from analysis.fitting.crossovers import fastest
from analysis.fitting.roofline import Roofline, find_rooflines
from analysis.fitting.series import Series, is_implied, timed_points
from analysis.fitting.survey import Survey, survey
from analysis.loading import open_points
from analysis.points import in_sweep_order, label, to_frame, varying_axes
from orchestrator.store.runs import RunInfo

_MOST_THREAD_FITS = 64
KERNEL_AND_REGION = ["kernel", "region"]
VARIANT = ["kernel", "variant", "region", "device"]


@dataclass(frozen=True, eq=False)
class ReportedRun:
    """A run, and the tables and fits that its report and figures are made from."""

    run: RunInfo
    dataset: xr.Dataset
    over: str | None = None

    @cached_property
    def points(self) -> pd.DataFrame:
        """Every row, in the sweep's order and indexed by its position in the run."""
        return in_sweep_order(to_frame(self.dataset), self.run.record)

    @cached_property
    def timed(self) -> pd.DataFrame:
        rows = timed_points(self.dataset)
        timed = self.points.loc[rows.index].assign(bytes=rows["bytes"], place=rows["place"])
        return timed[self._with_finals["status"][timed.index] == "ok"]

    @cached_property
    def problem(self) -> list[str]:
        """The axes, apart from the size, that tell this run's problems apart."""
        axes = problem_axes(to_frame(open_points(self.run), []), self.run.record)
        varying = varying_axes(self.timed)
        return [axis for axis in axes if axis in KERNEL_AND_REGION or (axis in varying and axis != "size")]

    @cached_property
    def winners(self) -> pd.DataFrame:
        """What `best` gives for each problem at its largest size."""
        sizes = self.timed.groupby(self.problem, dropna=False)["size"]
        largest = self.timed.index[self.timed["size"] == sizes.transform("max")]
        return winners(self._with_finals.loc[largest], [*self.problem, "size"], self.run.record)

    @cached_property
    def _with_finals(self) -> pd.DataFrame:
        return with_finals(self.points, self.run.record)

    @cached_property
    def fits(self) -> Survey:
        return survey(self.dataset, self.timed, self.over, _MOST_THREAD_FITS)

    @cached_property
    def rooflines(self) -> list[Roofline]:
        return find_rooflines(self.run.store, self.timed)[0]

    @cached_property
    def series(self) -> dict[str, dict[str, list[Series]]]:
        """The series over size, by kernel, then variant."""
        found: dict[str, dict[str, list[Series]]] = defaultdict(lambda: defaultdict(list))
        for series in self.fits.series:
            variant = f"{series.coordinates['variant']}\n{series.coordinates['device']}"
            found[label(series.coordinates, KERNEL_AND_REGION)][variant].append(series)
        return found

    def leaders(self, kernel: str) -> list[Series]:
        """Each variant's fastest series, fastest first."""
        return sorted(map(fastest, self.series[kernel].values()), key=lambda series: series.standing)


def groups(rows: pd.DataFrame, axes: list[str]) -> Iterator[tuple[str, pd.DataFrame]]:
    """The rows in named groups. A device is named only if its variant has several."""
    several = rows.groupby(["kernel", "variant"])["device"].nunique().max() > 1
    named = [axis for axis in axes if axis != "device" or several]
    for _, group in rows.groupby(axes, sort=False, dropna=False):
        yield label(group.iloc[0].to_dict(), named), group


def at_largest_size(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows["size"].eq(rows["size"].max())]


def naming_axes(rows: pd.DataFrame) -> list[str]:
    """The axes that name these rows: those that vary, less those that the variant implies."""
    within = rows.groupby(["kernel", "variant"])
    varying = [axis for axis in varying_axes(rows) if axis != "size"]
    return [axis for axis in varying if not is_implied(axis) or within[axis].nunique().max() > 1]
