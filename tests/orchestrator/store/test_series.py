"""The tables whose values belong to one point stay in step with the points."""

from collections.abc import Sequence

import pytest
import xarray as xr

from orchestrator.model.observations import Observation
from orchestrator.model.rows import Row
from orchestrator.store.location import locate
from orchestrator.store.reader import select_points
from orchestrator.store.writer import RunWriter


class Power(Observation, frozen=True, kw_only=True):
    power_watts: Sequence[float] = ()
    power_source: Sequence[str] = ()


def row(watts, sources):
    return Row(status="ok", observed={"power_watts": watts, "power_source": sources})


def test_an_added_observers_table_follows_its_points_and_a_bad_row_spoils_nothing(tmp_path):
    writer = RunWriter(locate(tmp_path), "sweep", observations=[Power])
    writer.append([row([10, 11], ["a", "b"]), row([20, 21], ["c", "\udcff"])])
    with pytest.raises(ValueError, match=r"power_\* of a row differ in length"):
        writer.append([row([30], [])])
    writer.close()
    second = select_points(xr.open_zarr(writer.url, chunks=None), [1])
    assert (second.power_watts.values.tolist(), second.power_source.values.tolist()) == ([20, 21], ["c", "?"])
