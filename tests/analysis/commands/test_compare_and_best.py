import pytest

GPU = {"variant": "cuda", "device": "gpu", "toolchain": "nvrtc", "flags": "", "device_name": "Test GPU"}


def paired(flags, time, ratio, verdict):
    bounds = {"ratio": ratio, "ratio_lo": ratio * 0.99, "ratio_hi": ratio * 1.01}
    return {
        "flags": flags,
        "point_id": flags,
        "baseline_id": "-O2",
        "time": time,
        "verdict": verdict,
        **bounds,
    }


@pytest.fixture
def flags_run(write_run):
    """-O3 was measured while the machine was slow: only its paired ratio shows that it is the fastest."""
    points = [
        paired("-O2", 1.0, 1.0, "baseline"),
        paired("-O0", 4.0, 4.0, "slower"),
        paired("-O3", 0.9, 0.5, "faster"),
        paired("-Os", 0.51, 0.51, "faster"),
        {"flags": "-Ofast", "status": "wrong", "baseline_id": "-O2"},
    ]
    return write_run(points, compared=["flags"])


def by(axis, outcome, *fields):
    return {row[axis]: tuple(row[field] for field in fields) for row in outcome.json["comparisons"]}


def test_the_sweeps_own_pairs_are_used(flags_run, analyse):
    for options in ([], ["--by", "flags"]):
        rows = by("flags", analyse("compare", "demo", "--json", *options), "ratio", "verdict", "pairing")
        assert rows["-O3"] == (0.5, "faster", "paired")
        assert rows["-Ofast"][:2] == (None, "")
    assert "wrong" in analyse("compare", "demo").out


def test_another_baseline_is_reached_through_the_stored_one(flags_run, analyse):
    rows = by("flags", analyse("compare", "demo", "--baseline=-O3", "--json"), "ratio", "verdict", "pairing")
    assert rows["-O2"] == (2.0, "slower", "paired")
    assert rows["-O0"] == (8.0, "slower", "via baseline")
    assert rows["-Os"] == (1.02, "same", "via baseline")
    assert "Did you mean '-O3'" in analyse("compare", "demo", "--baseline", "O3").err


def test_fresh_calls_do_not_lose_to_steady_ones_unpaired(write_run, analyse):
    fresh = [
        {"toolchain": name, "time": time, "timed_as": "fresh"} for name, time in [("clang", 2), ("icpx", 0.5)]
    ]
    steady = {"toolchain": "gcc", "time": 1.0, "timed_as": "steady"}
    write_run([steady, *fresh], axis_values={"toolchain": ["gcc", "clang", "icpx"]})
    outcome = analyse("compare", "demo", "--by", "toolchain", "--json")
    assert by("toolchain", outcome, "verdict", "verdict_note") == {
        "clang": ("unclear", "only the slower one was timed on fresh calls"),
        "icpx": ("faster", ""),
    }


def test_an_unpaired_winner_has_to_clear_drift(write_run, analyse):
    times = {"gcc": 1.0, "clang": 1.08, "icpx": 2.0}
    points = [{"toolchain": name, "time": time} for name, time in times.items()]
    write_run(
        [*points, {"toolchain": "clang", "flags": "-Oz", "time": 9.0}], axis_values={"toolchain": list(times)}
    )
    outcome = analyse("compare", "demo", "--by", "toolchain", "--json")
    expected = {"clang": ("unclear", "unpaired"), "icpx": ("slower", "unpaired")}
    assert by("toolchain", outcome, "verdict", "pairing") == expected
    assert outcome.json["unmatched"] == 1
    assert "2.00×" in analyse("compare", "demo", "--by", "toolchain", "--group", "size").out


def test_a_gpu_meets_the_fastest_cpu_point_of_its_size(write_run, analyse):
    cpu = [{"time": 4.0}, {"flags": "-O3", "time": 2.0}, {"size": 8, "time": 0.1}]
    write_run(
        [*cpu, {**GPU, "param_BLOCK": 32, "time": 0.5}, {**GPU, "variant": "cupy", "size": 99, "time": 1.0}]
    )
    outcome = analyse("compare", "demo", "--by", "device", "--json")
    assert by("size", outcome, "ratio", "different_hardware", "against") == {
        1024: (0.25, True, "plain gcc -O3")
    }
    assert "unpaired, different hardware" in analyse("compare", "demo", "--by", "device").out
    assert "These vary" in analyse("compare", "demo").err


def test_every_thread_count_meets_the_serial_variant(write_run, analyse):
    write_run([{"time": 4.0}, *({"variant": "threaded", "threads": n, "time": 4 / n} for n in (1, 2))])
    assert by("threads", analyse("compare", "demo", "--by", "variant", "--json"), "ratio") == {
        1: (1,),
        2: (0.5,),
    }


def test_across_runs_a_copy_is_no_measurement(write_run, analyse):
    first = write_run([{"size": 1, "time": 1.0}, {"size": 2, "time": 1.0}], tag="v1")
    assert analyse("compare", "demo", "--against", "previous").status == 2
    copy = {"size": 1, "time": 1.0, "measured_in": first.split("/")[1]}
    write_run([copy, {"size": 2, "time": 2.0}, {"size": 2, "param_NEW": 1, "time": 7.0}])
    for name in ("previous", "v1", first, first.split("/")[1]):
        outcome = analyse("compare", "demo", "--against", name, "--json")
        assert by("size", outcome, "ratio", "verdict") == {1: (None, "copied"), 2: (2.0, "slower")}


def test_best_ranks_by_paired_ratio_keeps_ties_and_never_picks_a_wrong_point(flags_run, analyse):
    (best,) = analyse("best", "demo", "--json").json["best"]
    assert (best["flags"], [tie["flags"] for tie in best["tied"]]) == ("-O3", ["-Os"])
    assert "Left out: 1 point" in analyse("best", "demo").out
    assert analyse("best", "demo", "--where", "status != 'ok'").status == 1


def test_best_chooses_for_each_size_and_on_request_each_device(write_run, analyse):
    write_run(
        {**kind, "size": size, "time": time} for size in (8, 64) for kind, time in (({}, size), (GPU, 20.0))
    )

    def chosen(*options):
        return [
            (row["size"], row["device"]) for row in analyse("best", "demo", "--json", *options).json["best"]
        ]

    assert chosen() == [(8, "cpu"), (64, "gpu")]
    assert len(chosen("--per", "device")) == 4


def test_best_follows_the_final_of_a_search(write_run, analyse):
    def timed(name, time):
        bounds = {"time_lo": time * 0.9, "time_hi": time * 1.1, "ratio_lo": None, "ratio_hi": None}
        return {"point_id": name, "time": time, "ratio": time / 2, **bounds}

    first = {"flaky": 0.5, "lucky": 1.0, "close": 1.1, "winner": 1.2, "other": 1.3}
    final = {"winner": timed("winner", 2.0), "tied": [timed("close", 1.98)], "slower": [timed("lucky", 3.0)]}
    search = {"problems": [{**final, "rejected": [{"point_id": "flaky", "status": "wrong"}]}]}
    write_run(
        ({"flags": name, "point_id": name, "time": time} for name, time in first.items()), search=search
    )
    (best,) = analyse("best", "demo", "--json").json["best"]
    assert (best["flags"], best["time"], [tie["flags"] for tie in best["tied"]]) == ("winner", 2.0, ["close"])
    assert analyse("best", "demo", "--where", "flags == 'flaky'").status == 1
