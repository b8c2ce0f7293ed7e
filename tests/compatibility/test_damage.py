"""What can be seen of damage in the released store, which has no checksums."""

import shutil

import pytest

import analysis
from orchestrator.errors import DamagedRunError
from tests.compatibility.released import python_m


def test_released_runs_are_sound_but_unverifiable():
    verified = python_m("analysis verify results.zarr --json")
    assert (verified.status, list(verified.json()["counts"])) == (0, ["unverifiable"])


@pytest.mark.parametrize(
    ("file", "kept", "reason"),
    [
        ("time/c.0", None, "`ok` rows have no time"),
        ("status/c.0", None, "status/c.0 is missing"),
        ("sample_count/c.0", None, "does not add up"),
        ("threads/c.0", None, "the same coordinates"),
        ("verdict/c.0", None, "verdicts disagree"),
        ("zarr.json", None, "zarr.json is missing"),
        ("time_lo/c.0", 40, "time_lo/c.0 cannot be decoded"),
        ("node/c.0", 0, "node/c.0 cannot be decoded"),
        ("zarr.json", 4000, "cut short"),
    ],
)
def test_a_lost_or_cut_file_is_found(tmp_path, file, kept, reason):
    path = max(shutil.copytree("results.zarr/threads", tmp_path / "threads").glob("2*")) / file
    path.unlink() if kept is None else path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(DamagedRunError, match=reason):
        analysis.load(tmp_path, "threads")
