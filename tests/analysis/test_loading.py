import numpy as np
import pytest

import analysis
from orchestrator.errors import ConfigError, StoreError


def test_a_name_means_the_newest_finished_run_else_the_live_one(store, write_run):
    def chosen(sweep="demo", **owner):
        return "demo/" + analysis.load(store, sweep, **owner).attrs["run"]

    live = write_run([{"time": 1.0}], state="running")
    interrupted = write_run([{"time": 1.0}], state="interrupted", tag="x")
    assert (chosen(), chosen(tag="x")) == (live, interrupted)
    old, new = write_run([{"time": 1.0}], user="other"), write_run([{"time": 1.0}])
    write_run([{"time": 1.0}], state="running")
    assert (chosen(), chosen(user="other"), chosen(old), chosen(old[:-3])) == (new, old, old, old)


def test_wrong_names_are_explained(store, write_run):
    with pytest.raises(ConfigError, match="no store"):
        analysis.load(store, "demo")
    write_run([{"time": 1.0}]), write_run([{"time": 1.0}])
    for sweep, message in {"dmeo": "Did you mean 'demo'", "demo/x": "no run 'x'", "demo/2": "2 runs"}.items():
        with pytest.raises(ConfigError, match=message):
            analysis.load(store, sweep)
    with pytest.raises(ConfigError, match="no run with tag 'x'"):
        analysis.load(store, "demo", tag="x")


def test_a_newer_format_is_refused_and_hides_no_other_sweep(store, write_run):
    (
        write_run([{"time": 1.0}]),
        write_run([{"time": 1.0}], format_version=99),
        write_run([{"time": 2.0}], "other"),
    )
    with pytest.raises(StoreError, match="format version 99"):
        analysis.load(store, "demo")
    with pytest.warns(UserWarning, match="newer release"):
        assert analysis.load(store).time.values.tolist() == [2.0]


def test_without_a_sweep_it_spans_them_with_samples_in_step(store, write_run):
    write_run([{"sample_time": [1.0, 2.0], "param_B": 16, "param_K": 1}], "a")
    write_run([{"sample_time": [3.0], "param_B": "wide"}, {"sample_time": [4.0, 5.0], "size": 8}], "b")
    everything = analysis.load(store)
    assert everything.sweep.values.tolist() == ["a", "b", "b"]
    assert everything.param_B.values.tolist() == ["16", "wide", ""]
    np.testing.assert_array_equal(everything.param_K, [1, np.nan, np.nan])
    assert analysis.load(store, where="sweep == 'a' or size == 8").sample_time.values.tolist() == [1, 2, 4, 5]
    assert analysis.cube(everything).time.sel(sweep="b", size=8).max() == 4.5


def test_a_cube_of_a_ragged_sweep_has_holes_and_a_label_for_a_missing_param(store, write_run):
    points = [
        {"flags": "-O2", "time": 2.0},
        {"flags": "-O3", "time": 1.0, "size": 64},
        {"flags": "", "variant": "cuda", "param_BLOCK": 32, "time": 0.5},
    ]
    write_run(points, axis_values={"flags": ["-O3", "-O2", ""]})
    cube = analysis.cube(analysis.load(store, "demo"))
    assert cube.flags.values.tolist() == ["-O3", "-O2", ""]
    assert cube.time.dims == (
        "kernel",
        "variant",
        "size",
        "device",
        "toolchain",
        "flags",
        "threads",
        "param_BLOCK",
    )
    assert cube.time.count() == (cube.status == "ok").sum() == cube.rounds.count() == 3
    assert cube.time.sel(variant="plain", size=64, flags="-O3", param_BLOCK=np.nan).item() == 1.0
    assert cube.where(cube.time < 1, drop=True).param_BLOCK.item() == 32


def test_a_cube_that_would_fill_the_memory_is_refused(store, write_run):
    write_run({"size": n, "param_M": n, "param_K": n, "time": 1.0} for n in range(200))
    with pytest.raises(ConfigError, match="200 size × 200 param_K × 200 param_M"):
        analysis.cube(analysis.load(store, "demo"))
