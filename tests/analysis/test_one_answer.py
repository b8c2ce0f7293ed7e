"""Every command, the report and a sweep's own settings follow the same rules."""

import json
import re
import shutil
import subprocess

import numpy as np
import pytest

import analysis
from analysis.comparing.ratios import judge_far_ends
from analysis.expressions import matching
from analysis.report.ratio_charts import ranking_figures
from analysis.report.reported_run import ReportedRun
from analysis.runs import Owner, find_run
from orchestrator.model.expressions import condition
from orchestrator.model.points import Point
from orchestrator.statistics.intervals import Interval
from orchestrator.statistics.verdict_notes import note_on
from orchestrator.statistics.verdicts import judge
from tests.support import TRIAD_C

NEWER_COLUMNS = ("code_key", "interrupted", "device_kind")


def paired(name, ratio, verdict, baseline="base", seconds=1.0, **columns):
    bounds = {"ratio": ratio, "ratio_lo": ratio * 0.99, "ratio_hi": ratio * 1.01}
    ids = {"point_id": name, "baseline_id": baseline}
    return {"time": seconds * ratio, "verdict": verdict, **bounds, **ids, **columns}


@pytest.fixture
def write_older_run(store, write_run):
    """Writes a run without the columns that release 0.1.0 lacked."""

    def write(points, lacking=NEWER_COLUMNS, **attributes):
        folder = store / write_run(points, **attributes)
        group = json.loads((folder / "zarr.json").read_text())
        for name in lacking:
            del group["consolidated_metadata"]["metadata"][name]
            shutil.rmtree(folder / name)
        coordinates = group["attributes"]["coordinates"].split()
        group["attributes"]["coordinates"] = " ".join(name for name in coordinates if name not in lacking)
        (folder / "zarr.json").write_text(json.dumps(group))
        return analysis.load(store, "demo")

    return write


@pytest.fixture
def reported(analyse, tmp_path):
    """The report's sentences that name a fastest point, as (problem, point)."""

    def read():
        assert analyse("report", "demo", "-o", tmp_path / "report.html").status == 0
        page = re.sub(r"</?code>", "`", (tmp_path / "report.html").read_text())
        return re.findall(r"(add2d[^<>:]*) at size \d+: `([^`]*)` is fastest", page)

    return read


def test_columns_get_the_verdict_that_one_ratio_gets():
    random = np.random.default_rng(0)
    estimate, width = random.lognormal(0, 0.1, 500), random.lognormal(-3.5, 1, 500)
    width[::50] = np.nan
    ratios = np.array([estimate, estimate / (1 + width), estimate * (1 + width)])
    singly = [judge(Interval(*ratio), Interval(*ratio), 0.05) for ratio in ratios.T]
    assert list(judge_far_ends(ratios, 0.05, drift=0)) == singly
    assert set(singly) == {"faster", "slower", "same", "unclear"}


@pytest.mark.parametrize(("other_key", "verdict"), [("a", "same"), ("other BLAS", "slower"), ("", "slower")])
def test_compare_explain_and_best_agree_on_the_same_code(write_run, analyse, other_key, verdict):
    gcc = {"toolchain": "gcc", "time": 1.0, "code_hash": "a"}
    write_run([gcc, {**gcc, "toolchain": "icc", "time": 8.0, "code_key": other_key}])
    (row,) = analyse("compare", "demo", "--by", "toolchain", "--json").json["comparisons"]
    explained = analyse("explain", "demo", "--by", "toolchain", "--json").json
    (best,) = analyse("best", "demo", "--json").json["best"]
    assert row["verdict"] == verdict
    assert [finding["verdict"] for finding in explained["findings"]] == ["slower"] * (verdict == "slower")
    assert len(best["tied"]) == len(explained["no_difference"]) == (verdict == "same")


def test_an_older_run_is_the_same_code_only_where_its_results_allow(write_older_run):
    run = write_older_run(
        [
            paired("base", 1, "baseline", flags="-O2", code_hash="a"),
            paired("noisy", 1.3, "same", flags="-O2 -g", code_hash="a"),
            paired("runtime", 8, "slower", flags="-O2 -qmkl", code_hash="a"),
            paired("linked", 1, "same", flags="-O2 -lblas", code_hash="a"),
            paired("toolchain", 8, "slower", flags="-O2", toolchain="icc", code_hash="a"),
            paired("fast", 0.5, "faster", flags="-O3", code_hash="b"),
            paired("fast too", 0.51, "faster", flags="-O3 -g", code_hash="b"),
            paired("slow", 2, "slower", flags="-O0", code_hash="c"),
            paired("slower", 9, "slower", flags="-O0 -qmkl", code_hash="c"),
            paired("unknown", 1, "same", flags="-Og"),
        ]
    )
    by_key = {}
    for key, name in zip(run.code_key.values, run.point_id.values, strict=True):
        by_key.setdefault(key, []).append(name)
    alike = [names for key, names in by_key.items() if key and len(names) > 1]
    assert alike == [["base", "noisy"], ["fast", "fast too"]]
    distrusting = {"measure": {"same_code": False}}
    assert write_older_run([{"time": 1.0, "code_hash": "a"}], config=distrusting).code_key.item() == ""


def test_an_older_run_gets_its_kinds_of_device_and_interruptions(write_older_run, analyse, store):
    note = "throttled: the clock; interrupted: other work took its core during most rounds"
    run = write_older_run(
        [
            {"device": "h100", "status": "skipped", "device_name": ""},
            {"device": "fat", "time": 1.0, "message": note},
            {"device": "gpu", "time": 1.0, "context_switches": 1e6, "calls": 1},
            {"device": "lent", "time": 1.0, "device_name": "Card"},
        ],
        lacking=(*NEWER_COLUMNS, "energy", "ran_on"),
        config={"cluster": {"pools": {"h100": {"gres": "gpu:h100:1"}, "fat": {"gres": None}}}},
        nodes={"node1": {"gpus": [{"name": "Card"}]}},
    )
    assert run.device_kind.values.tolist() == ["gpu", "cpu", "gpu", "gpu"]
    assert run.interrupted.values.tolist() == [0, 1, 0, 0]
    assert np.isnan(run.energy).all()
    assert set(run.ran_on.values) == {""}
    assert analysis.load(store, "demo", where="interrupted").device_kind.item() == "cpu"
    assert analyse("export", "demo", "-o", store.parent / "run.nc").status == 0


def test_best_and_the_report_name_one_winner_for_each_input(write_run, analyse, reported):
    points = []
    for file, (seconds, ratio) in {"big": (900, 1 / 3), "small": (10, 1.2)}.items():
        shared = {"baseline": file, "seconds": seconds, "param_FILE": file}
        points.append(paired(file, 1, "baseline", variant="old", **shared))
        points.append(
            paired(f"new {file}", ratio, "slower" if ratio > 1 else "faster", variant="new", **shared)
        )
    write_run(points, compared=["variant"])

    def best(*options):
        return [
            (r["param_FILE"], r["variant"]) for r in analyse("best", "demo", "--json", *options).json["best"]
        ]

    assert best() == [("big", "new"), ("small", "old")]
    assert reported() == [("add2d FILE=big", "new"), ("add2d FILE=small", "old")]
    assert best("--where", "variant == 'new'") == [("big", "new"), ("small", "new")]
    assert best("--over", "FILE") == [("small", "old")]
    assert analyse("best", "demo", "--over", "size").status == 2


def test_best_and_the_report_go_by_paired_ratios_and_the_plainest_of_one_code(write_run, analyse, reported):
    write_run(
        [
            paired("base", 1, "baseline", flags="-O2"),
            paired("lucky", 0.49, "faster", flags="-O3 -g", code_hash="a"),
            paired("plain", 0.5, "faster", flags="-O3", code_hash="a"),
            paired("quiet moment", 0.8, "faster", seconds=0.5, flags="-Os"),
        ]
    )
    (best,) = analyse("best", "demo", "--json").json["best"]
    assert (best["flags"], [tie["flags"] for tie in best["tied"]]) == ("-O3", ["-O3 -g"])
    assert reported() == [("add2d", "-O3")]


def test_a_condition_chooses_the_same_points_in_a_sweep_and_in_a_run(store, write_run):
    random = np.random.default_rng(0)
    points = [
        {
            "size": int(random.integers(1, 600)),
            "flags": str(random.choice(["", "-O2", "-O3 -g"])),
            "param_B": int(random.choice([-3, 1, 16, 32])),
            "param_MIXED": ["auto", 8, 64][random.integers(3)],
            "env_N": str(random.choice(["1", "12"])),
        }
        for _ in range(60)
    ]
    write_run({**point, "param_MIXED": str(point["param_MIXED"])} for point in points)
    run = analysis.load(store, "demo")
    for text in (
        "size % B == 0 or not size // B > 9",
        "-B < ceil(size / 7) <= max(B, 40, floor(sqrt(size))) and abs(B) ** 2 > min(size, 9)",
        "log(size) + log2(size) * log10(size) > 25 and not isnan(size)",
        "size % 2 and flags",
        "round(size / 100) == int(B / 16) or B & (B - 1)",
        "'-g' in flags.split() or B in {1, 32} and size >> 8",
        "(size if flags else B) > 100",
        "MIXED != 'auto' and MIXED > 9",
        "MIXED in [8, 'auto'] and N > 2",
        "max([size, B * 10]) == size and (B or 1) > 1",
    ):
        names = ({axis.partition("_")[2] or axis: value for axis, value in point.items()} for point in points)
        expected = [bool(condition(text)(one)) for one in names]
        assert 0 < sum(expected) < len(points), text
        assert matching(run, [text]).tolist() == expected, text


def test_an_imported_point_has_the_id_of_the_point_that_a_sweep_measures(analyse, store, tmp_path):
    (tmp_path / "times.csv").write_text(
        "kernel,variant,device,toolchain,size,param_B,env_N,flags,time\nk,v,gpu,nvrtc,8,16,2,-G,1\n"
    )
    assert analyse("import", "demo", tmp_path / "times.csv").status == 0
    run = analysis.load(store, "demo")
    point = Point("k", "v", "gpu", "nvrtc", 8, params=(("B", 16),), env=(("N", "2"),), flags="-G")
    assert (run.point_id.item(), run.device_kind.item()) == (point.id, "gpu")


@pytest.mark.parametrize(
    ("verdict", "ratio", "note"),
    [
        ("unclear", (0.237, 0.115, 0.335), "not proved at 99%"),
        ("unclear", (1.04, 1.02, 1.07), "perhaps within the 5% threshold"),
        ("unclear", (1, 1, 1), "printed too coarsely"),
        ("unclear", (3, np.nan, np.nan), "too few rounds"),
        ("same", (1.3, 1.2, 1.4), "by its machine code"),
        ("same", (0.97, 0.96, 0.98), "within the 5% threshold"),
        ("slower", (1.07, 1.03, 1.1), "perhaps by less than 5%"),
        ("faster", (0.93, 0.9, 0.97), "perhaps by less than 5%"),
        ("slower", (2, 1.9, 2.1), ""),
        ("same", (1, 0.99, 1.01), ""),
        ("unclear", (1.2, 0.9, 1.5), ""),
    ],
)
def test_a_verdict_has_a_note_where_its_interval_suggests_another(verdict, ratio, note):
    found = note_on(verdict, Interval(*ratio), 0.05)
    assert note in found if note else not found


def test_an_older_run_and_indirect_ratios_get_their_notes_and_know_coarse_times(write_older_run, analyse):
    coarse = "it prints too few digits of its time to show small differences"
    run = write_older_run(
        [
            paired("base", 1, "baseline", flags="-O0"),
            paired("a", 0.5, "faster", flags="-O2", message=coarse),
            paired("b", 0.5, "faster", flags="-O3"),
            paired("c", 0.54, "unclear", flags="-Os", baseline="other"),
        ],
        lacking=("verdict_note", "resolution", "implausible"),
    )
    assert run.verdict_note.values.tolist() == ["", "", "", "not proved at 99%, as a winner must be"]
    rows = analyse("compare", "demo", "--baseline=-O2", "--json").json["comparisons"]
    assert [(row["verdict"], row["verdict_note"]) for row in rows] == [
        ("slower", ""),
        ("unclear", "its times are printed too coarsely"),
        ("unclear", "unpaired, so it has to clear 10% of drift"),
    ]
    assert re.search(r"-Os +tied .*\] +unclear \(unpaired, so", analyse("best", "demo").out)


def test_an_implausible_or_unchecked_point_never_wins_and_its_note_is_shown(
    write_run, analyse, reported, tmp_path
):
    note = "9,000 GB/s is beyond this device"

    def points(**doubt):
        for size in (1, 2, 4, 8):
            shared = {"size": size, "baseline": f"base{size}", "seconds": size}
            yield paired(f"base{size}", 1, "baseline", flags="-O2", **shared)
            yield paired(f"true{size}", 0.5, "faster", flags="-O3", **shared)
            yield paired(f"blind{size}", 0.2, "faster", flags="-Os", checked_against="unchecked", **shared)
            yield paired(f"cheat{size}", 0.01, "faster", flags="-Ofast", **shared, **doubt)

    write_run(points())
    write_run(points(implausible=1, message=note), compared=["flags"])
    assert {row["flags"] for row in analyse("best", "demo", "--json").json["best"]} == {"-O3"}
    assert reported() == [("add2d", "-O3")]
    assert note in (tmp_path / "report.html").read_text()
    for command in ("show", "compare", "best", "explain", "check", "history", "fit"):
        assert note in analyse(command, "demo").out, command
    refused = analyse("best", "demo", "--where", "implausible")
    assert refused.status and note in refused.err


def test_best_names_no_winner_where_the_search_named_none(write_run, analyse):
    problems = [{"problem": {"kernel": "add2d", "device": "cpu", "size": 1024}, "unchecked": 1}]
    write_run([{"time": 1.0, "checked_against": "unchecked"}], search={"problems": problems})
    assert "the search named no winner" in analyse("best", "demo").err


def test_the_ranking_figure_has_the_order_of_best(write_run, store):
    # The machine was faster while the later points ran, whose ratios are worse.
    points = [paired(f"p{n}", 0.5 + n / 100, "faster", seconds=1 - n / 50, flags=f"-O{n}") for n in range(40)]
    write_run(points)
    (figure,) = ranking_figures(
        ReportedRun(find_run(store, "demo", Owner(None, None)), analysis.load(store, "demo"))
    )
    assert [text.split()[0] for text in figure.layers[0].hover] == [f"-O{n}" for n in range(40)]


@pytest.mark.parametrize(("problem", "crossovers"), [(["param_B"], 0), ([], 1)])
def test_crossovers_are_within_the_problems_of_best(write_run, analyse, problem, crossovers):
    times = {
        ("a", 1): lambda n: n,
        ("a", 2): lambda n: 1e5 * n,
        ("b", 1): lambda n: 1e3 * n,
        ("b", 2): lambda n: 30,
    }
    points = [
        {"variant": variant, "param_B": tile, "size": 2**n, "time": float(law(2**n))}
        for (variant, tile), law in times.items()
        for n in range(10)
    ]
    write_run(points, problem_axes={"add2d": ["kernel", "size", *problem]})
    assert len(analyse("fit", "demo", "--json").json["crossovers"]) == crossovers


def test_means_of_configurations_with_no_point_in_common_are_kept_apart(write_run, analyse):
    points = []
    for kernel, ratios in {"a": {"-O3": 0.5, "-Os": 2}, "b": {"-O3": 0.1}, "c": {"-G": 9}}.items():
        shared = {"kernel": kernel, "baseline": kernel}
        points.append(paired(kernel, 1, "baseline", flags="-O2", **shared))
        points += [paired(kernel + f, ratio, "slower", flags=f, **shared) for f, ratio in ratios.items()]
    write_run(points, compared=["flags"])
    summary = analyse("compare", "demo", "--json").json["summary"]
    assert {row["flags"]: (round(row["ratio"], 6), row["left_out"], row["suite"]) for row in summary} == {
        "-O3": (0.5, 1, 1),
        "-Os": (2, 0, 1),
        "-G": (9, 0, 2),
    }


LIBRARY = "void work(void) { for (volatile int i = 0; i < STEPS; i++); }\n"
CALLER = "void work(void);\n" + TRIAD_C.replace("    for", "    work();\n    for")


def test_equal_code_that_loads_another_library_keeps_its_stored_verdict(project, analyse):
    toolchains = {}
    for name, steps in (("tuned", 1000), ("generic", 100_000)):
        folder = project.write(f"libraries/{name}/work.c", LIBRARY).parent
        subprocess.run(
            ["gcc", "-shared", "-fPIC", f"-DSTEPS={steps}", "work.c", "-o", "libwork.so"],
            cwd=folder,
            check=True,
        )
        paths = dict.fromkeys(("LIBRARY_PATH", "LD_LIBRARY_PATH"), str(folder))
        toolchains[name] = {"extends": "gcc", "cc": "gcc", "env": paths}
    project.write("conf/toolchain/site.yaml", toolchains)
    project.sweep(
        kernel=project.triad(
            {"plain": {"source": "k.c", "entry": "triad", "link": "-lwork"}}, {"k.c": CALLER}
        ),
        size=8,
        toolchain=list(toolchains),
        baseline={"toolchain": "tuned"},
    )
    rows = project.run(
        "toolchain=site", "measure.min_rounds=12", "measure.max_rounds=12", measure="default"
    ).by("toolchain")
    assert rows["code_hash"]["tuned"] == rows["code_hash"]["generic"] != ""
    assert rows["verdict"]["generic"] == "slower"
    explained = analyse("explain", "mine", "--by", "toolchain", "--json").json
    assert [(finding["point"], finding["verdict"]) for finding in explained["findings"]] == [
        ("generic", "slower")
    ]
    assert not explained["no_difference"]
