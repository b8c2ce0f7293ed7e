"""Runs the commands on the released store, and holds their answers to the recorded ones."""

import io
import json
import re
import runpy
import shlex
import shutil
import sys
import tarfile
import warnings
from contextlib import redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import pytest
import xarray as xr
import yaml

HERE = Path(__file__).parent
RECORD = HERE / "recorded.yaml"


class Answer(NamedTuple):
    status: int
    stdout: str
    stderr: str

    def json(self):
        assert self.stdout, self.stderr
        return json.loads(self.stdout)


def unpack(folder):
    """Makes `folder` the project in which the store was written."""
    shutil.copytree(HERE / "project", folder, dirs_exist_ok=True)
    with tarfile.open(HERE / "format-1.tar.xz") as archive:
        archive.extractall(folder, filter="data")


def python_m(command):
    """`python -m COMMAND` in this process, which saves the imports."""
    words = shlex.split(command)
    stdout, stderr = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    with (
        mock.patch.object(sys, "argv", words),
        mock.patch.multiple("gc", freeze=mock.DEFAULT, set_threshold=mock.DEFAULT),  # They would outlast it.
        redirect_stdout(stdout),
        redirect_stderr(stderr),
        warnings.catch_warnings(),
        pytest.raises(SystemExit) as ending,
    ):
        warnings.filterwarnings("ignore", ".*found in sys.modules")
        runpy.run_module(words[0], run_name="__main__")
    return Answer(ending.value.code, *(stream.buffer.getvalue().decode() for stream in (stdout, stderr)))


def options_of(command):
    return set(re.findall(r"(?<![\w=-])--?[a-z][a-z-]*", python_m(f"{command} --help").stdout)) - {"-m"}


def stored_run(sweep):
    """The sweep's newest run, read with plain xarray."""
    return xr.open_zarr(max(Path("results.zarr", sweep).glob("2*")), chunks=None)


@cache
def recorded():
    return yaml.load(RECORD.read_bytes(), yaml.CSafeLoader)


def key_paths(data, path=""):
    """Every key of nested JSON, such as `findings.causes.summary`."""
    if isinstance(data, list):
        return {found for item in data for found in key_paths(item, path)}
    if not isinstance(data, dict):
        return set()
    return {
        found for key, value in data.items() for found in (path + key, *key_paths(value, f"{path}{key}."))
    }


def cut_to(expected, found):
    """`found` without the keys that were added since, and with its numbers rounded as the recorded ones."""
    if isinstance(expected, dict) and isinstance(found, dict):
        return {key: cut_to(expected[key], found[key]) for key in expected if key in found}
    if isinstance(expected, list) and isinstance(found, list) and len(expected) == len(found):
        return [cut_to(*pair) for pair in zip(expected, found, strict=True)]
    is_close = isinstance(expected, float) and found == pytest.approx(expected, rel=1e-4, abs=1e-15)
    return expected if is_close else found
