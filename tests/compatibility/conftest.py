import pytest

from tests.compatibility.released import unpack


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    unpack(folder)
    return folder


@pytest.fixture(autouse=True)
def in_released_project(unpacked, monkeypatch):
    """As the user who wrote the store, since only one's own runs are resumed."""
    monkeypatch.chdir(unpacked)
    monkeypatch.setenv("LOGNAME", "tester")
