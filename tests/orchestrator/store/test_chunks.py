"""A column's chunks suit the number of rows that a run plans."""

import pytest
import xarray as xr

from orchestrator.model.rows import Row
from orchestrator.store.location import locate
from orchestrator.store.writer import RunWriter


@pytest.mark.parametrize(
    ("planned", "length"), [(0, 32768), (3, 256), (1000, 1024), (500_000, 32768), (1_000_001, 62501)]
)
def test_a_small_run_has_one_chunk_and_a_huge_one_has_few(tmp_path, planned, length):
    writer = RunWriter(locate(tmp_path), "sweep", attributes={"planned": planned})
    writer.append([Row(status="ok", time=0.5)])
    writer.close()
    times = xr.open_zarr(writer.url, chunks=None).time
    assert (times.encoding["chunks"], times.values.tolist()) == ((length,), [0.5])
