import json
import os
from pathlib import Path

import numpy as np
import pytest

import analysis
from orchestrator.digest import digest_bytes
from orchestrator.model.points import Point

DATA = Path(__file__).parents[1] / "data"


@pytest.fixture
def imported(store, analyse, tmp_path):
    def read(text, *options):
        (tmp_path / "input").write_bytes(text if isinstance(text, bytes) else text.encode())
        outcome = analyse("import", "demo", tmp_path / "input", *options)
        if outcome.status:
            assert (outcome.status, store.exists()) == (2, False)
            return outcome.err
        return analysis.load(store, "demo")

    return read


def test_published_times_give_their_ratios_and_no_interval(analyse):
    analyse("import", "stencil", DATA / "stencil-targets.csv")
    rows = analyse("compare", "stencil", "--by", "target", "--json").json["comparisons"]
    assert [round(row["ratio"], 2) for row in rows] == [1.23, 1.16, 1.13, 1.17, 1.16]
    assert {(row["target"], row["ratio_lo"], row["time_hi"], row["verdict"]) for row in rows} == {
        ("cc20", None, None, "unclear")
    }


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("\ufeffFlags,SIZE,Time\r\n-O2,512,0.0015\r\n-O3,1024,1.2345\r\n", []),
        (
            "Timings, March;;\n\nflags;size;time (ms)\n-O2;512;1,5\n;;\n-O3;1.024;1.234,5\nSource: lab;;\n",
            [],
        ),
        ("\tflags\tN\ttime_us\n\t'-O2\t512\t1.5E3\n\t'-O3\t1 024\t1 234 500\n", []),
        ('flags, size, Time [µs], notes\n-O2, 512.0, "1,500.0", a\n-O3, "1,024", "1,234,500", b\n', []),
        ("flags|size|runtime\n-O2|512|1.5 ms\n-O3|1024|1.2345s\nTotal|1536|1.236 s\n", []),
        (
            "flags;M;T\n-O2;512;1,500\n-O3;1024;1234,5\n",
            ["--column", "size=m", "--column", "time=T", "--unit", "ms"],
        ),
    ],
)
def test_csv_as_spreadsheets_save_it(imported, text, options):
    dataset = imported(text, *options)
    assert dataset["flags"].values.tolist() == ["-O2", "-O3"]
    assert dataset["size"].values.tolist() == [512, 1024]
    assert dataset["time"].values.tolist() == [0.0015, 1.2345]


def test_doubt_is_an_error_that_names_the_cause_and_stores_nothing(imported):
    expected = {
        "size;time\n1;1,234\n": "Line 2: the time '1,234' is ambiguous",
        "size;time\n1;1,5\n2;2.5\n": "decimal comma",
        "size,time\n1,1,5\n": "Line 2 has 3 cells",
        "size,time\n1,fast\n": "Line 2: time is 'fast'",
        "size,time\n1.5,1\n": "not a whole number",
        "size,time\n1,0\n": "above 0",
        "size,time\n1,1 ms\n2,2\n": "no unit",
        "size,time (ticks)\n1,1\n": "--unit",
        "size,time,runtime\n1,1,1\n": "could each be `time`",
        "size,speed\n1,1\n": "--column time=HEADER",
        "size,time\n": "no measurements",
        '{"a": 1}': "neither",
        '{"benchmarks": [{}]}': "name",
        "size,time (µs)\n1,1\n".encode("cp1252"): "CSV UTF-8",
    }
    for text, message in expected.items():
        assert message in imported(text)


def test_repeats_are_rounds_and_a_column_that_tells_rows_apart_is_an_axis(imported):
    rows = [f"8,{block},{repeat},lab,{block + repeat}" for block in (16, 32) for repeat in range(7)]
    dataset = imported("\n".join(["size,BLOCK,trial,site,time", *rows, "8,64,0,lab,N/A"]))
    assert dataset["param_BLOCK"].values.tolist() == [16, 32, 64]
    assert "param_site" not in dataset
    np.testing.assert_array_equal(
        dataset[["time", "time_lo"]].to_array(), [[19, 35, np.nan], [16, 32, np.nan]]
    )
    assert dataset["status"].values.tolist() == ["ok", "ok", "skipped"]


@pytest.mark.parametrize("finished", [False, True])
def test_a_kernel_tuner_cache(imported, finished):
    text = (DATA / "kernel-tuner-cache.json").read_text()
    failure = json.dumps({"STEP": 3, "time": "CompilationFailedConfig"})
    dataset = imported(text + (f'\n"3": {failure}}}\n}}' if finished else ""))
    assert dataset["status"].values.tolist() == ["ok", "ok", "build_failed"][: 2 + finished]
    assert dataset["time"].values[:2] == pytest.approx([0.244935e-3, 0.160337e-3], rel=1e-5)
    assert (dataset["size"][0], dataset["param_STEP"][1], dataset.sizes["sample"]) == (100000, 2, 14)
    assert dataset["time_lo"].isnull().all()


def test_google_benchmark(imported):
    dataset = imported((DATA / "google-benchmark.json").read_text())
    assert dataset["kernel"].values.tolist() == ["BM_copy", "BM_copy", "tile", "summary", "BM_fail"]
    assert dataset["size"].values.tolist() == [4096, 65536, 512, 64, 0]
    assert dataset["time"].values[:4] == pytest.approx(
        [88.7635e-9, 1882.07e-9, 6.10988e-9, 4.71757e-9], rel=1e-5
    )
    assert (dataset["threads"][2], dataset["param_block"][2], dataset["variant"][3]) == (2, 16, "fast")
    assert (dataset["status"][4], dataset["message"][4]) == ("crashed", "no device")


def test_a_sweep_name_cannot_leave_the_store(analyse):
    assert analyse("import", "../outside", DATA / "stencil-targets.csv").status == 2


@pytest.mark.parametrize(
    ("version", "clock", "real_time", "rate"),
    [
        (None, "", 25, 1e7),
        ("v1.8.5", "/real_time", 25, 4e7),
        ("v1.9.0", "/real_time", 100, 1e7),
        ("1.9.4", "", 100, 1e7),
        ("v1.9.5-12-g1234abc", "", 100, 4e7),
    ],
)
def test_google_benchmarks_threads_read_alike_from_every_release(imported, version, clock, real_time, rate):
    """Four threads scale perfectly at 100 ns an item. The users' counters have the names of fields."""
    context = json.dumps({"library_version": version} if version else {})
    fields = f'"name": "BM_add/8{clock}/threads:4", "threads": 4, "real_time": {real_time}, "time_unit": "ns"'
    counters = f'"items_per_second": {rate}, "skipped": 3.0e+00, "threads": 1.6e+01'
    dataset = imported(f'{{"context": {context}, "benchmarks": [{{{fields}, {counters}}}]}}')
    assert (dataset.threads.item(), dataset.status.item()) == (4, "ok")
    assert (dataset.time.item(), dataset.item_rate.item()) == pytest.approx((25e-9, 4e7))


def test_a_file_past_a_limit_is_refused(imported, analyse, tmp_path):
    expected = {
        "time\n" + "1\n" * 2_100_000: "at most 2,100,000 lines",
        "time," * 500_000: "each of at most 1 MiB",
        "time" + ",a" * 5000: "at most 1,000 columns",
        "time" + ",a" * 999 + "\n1" * 200_000: "100,000,000 cells",
        'size,time\n1,"1\n' + "2,2\n" * 300_000: "Line 2 has a quote that does not end",
        '{"benchmarks": ' + "[" * 100_000: "nested too deeply",
    }
    for text, message in expected.items():
        assert message in imported(text)
    os.truncate(tmp_path / "input", 1 << 30)
    assert "at most 256 MiB" in analyse("import", "demo", tmp_path / "input").err


def test_a_long_file_keeps_each_row_with_its_point(imported):
    rows = [f"{size},{size + 1}.5,{size % 7}" for size in range(40_000)]
    repeats = [f"40000,{time},0" for time in range(1, 10_002)]
    dataset = imported("\n".join(["size,time (ms),param_B", *repeats[::2], *rows, *repeats[1::2]]))
    sizes = np.arange(40_000)
    assert dataset["size"].values.tolist() == [40_000, *sizes]
    np.testing.assert_array_equal(dataset["time"][1:], (sizes + 1.5) / 1000)
    np.testing.assert_array_equal(dataset["param_B"][1:], sizes % 7)
    assert [dataset[name].values[0] for name in ("rounds", "time_lo", "time", "time_hi")] == [
        10_001,
        4.902,
        5.001,
        5.1,
    ]


def test_an_imported_point_has_the_id_of_the_measured_one(imported):
    dataset = imported("variant,device,toolchain,size,param_B,env_X,time\nv,cpu,gcc,8,16,on,1\nv,,,8,,,1")
    measured = Point("demo", "v", "cpu", "gcc", 8, params=(("B", 16),), env=(("X", "on"),))
    axes = [("kernel", "demo"), ("variant", "v"), ("size", "8"), ("threads", "1"), ("ranks", "1")]
    assert dataset["point_id"].values.tolist() == [measured.id, digest_bytes(repr(axes).encode())]


def test_json_numbers_as_other_tools_write_them_again(imported):
    entry = {"B": 1, "time": "1.5", "times": ["1.5"]}
    cache = {"kernel_name": "k", "tune_params_keys": ["B"], "problem_size": [8.0, "4"], "cache": {"1": entry}}
    dataset = imported(json.dumps(cache))
    assert (dataset["size"].item(), dataset["time"].item(), dataset["sample_time"].item()) == (
        32,
        0.0015,
        0.0015,
    )
    assert imported('{"benchmarks": [{"name": "b", "real_time": Infinity}]}')["status"].item() == "skipped"


def test_a_secret_of_the_environment_is_not_imported(imported, monkeypatch):
    monkeypatch.setenv("SITE_TOKEN", "s3cr3t-value")
    dataset = imported("flags,size,time\n-DKEY=s3cr3t-value,1,0.5\n-O2,1,0.25\n")
    assert dataset["flags"].values.tolist() == ["-DKEY=$SITE_TOKEN", "-O2"]
