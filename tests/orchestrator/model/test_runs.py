import json

import pytest

from orchestrator.errors import StoreError
from orchestrator.model.findings import BlameFinding
from orchestrator.model.rows import Row
from orchestrator.model.runs import RunAttributes
from orchestrator.store.location import locate
from orchestrator.store.runs import RunInfo
from orchestrator.store.writer import RunWriter
from tests.support import rows_of


def test_a_blame_findings_axes_are_stored_beside_its_fields():
    attributes = RunAttributes(blame=(BlameFinding({"size": 8, "param_B": 2}, culprits=("-g",)),))
    stored = json.loads(json.dumps(attributes.plain()))
    assert set(stored) == {"tag", "planned", "counts", "nodes", "driver", "blame"}
    assert (stored["blame"][0]["param_B"], "coordinates" in stored["blame"][0]) == (2, False)
    assert RunAttributes.read(stored) == attributes


def test_attributes_of_another_shape_are_a_newer_format_or_damage():
    with pytest.raises(StoreError, match="format version 2"):
        RunInfo("store", "sweep", "run", {"format_version": 2, "nodes": []}).check_format()
    with pytest.raises(StoreError, match=r"store/sweep/run are damaged.*nodes"):
        RunInfo("store", "sweep", "run", {"format_version": 1, "nodes": []}).check_format()


def test_a_row_that_cannot_be_stored_leaves_the_run_whole(tmp_path):
    writer = RunWriter(locate(tmp_path), "sweep")
    writer.append([Row(status="ok", time=1.0)])
    with pytest.raises(ValueError):
        writer.append([Row(status="ok", sample_time=["soon"], sample_round=[0])])
    writer.close("failed")
    assert list(rows_of(writer.url).time) == [1.0]
