import pytest

from tests.support import TRIAD_C

CUDA = {"source": "k.cu", "entry": "triad", "grid": ["ceil(size / BLOCK)"], "block": ["BLOCK"]}
CUPY = {"source": "k.py", "entry": "triad", "device": "gpu"}


@pytest.fixture
def plan(project):
    kernel = project.triad(
        {"plain": TRIAD_C, "omp": TRIAD_C, "cuda": CUDA, "cupy": CUPY},
        {"k.cu": "", "k.py": "def triad(): pass"},
        params={"BLOCK": {"default": 256, "variants": ["cuda"]}},
    )
    return lambda *overrides, **keys: project.sweep(**{"kernel": kernel, "size": 8, **keys}).plan(*overrides)


def values(plan, axis, variant=None):
    points = [point for point in plan.points if variant in (None, point.variant)]
    return list(dict.fromkeys(point.coordinates().get(axis) for point in points))


def baselines(plan):
    return {point: batch.baseline for batch in plan.batches for point in batch.points}


def test_the_defaults_give_one_point_for_each_variant(plan):
    assert [(p.variant, p.device, p.toolchain, p.flags, p.params) for p in plan().points] == [
        ("plain", "cpu", "gcc", "", ()),
        ("omp", "cpu", "gcc", "", ()),
        ("cuda", "gpu", "nvrtc", "", (("BLOCK", 256),)),
        ("cupy", "gpu", "python", "", ()),
    ]


def test_an_axis_multiplies_only_the_variants_that_it_applies_to(plan):
    made = plan(
        flags=["-O1", "-O2"],
        threads=[1, 2],
        params={"BLOCK": [16, 32, 64]},
        env={"OMP_SCHEDULE": ["static", "dynamic,16"]},
    )
    counts = {
        variant: sum(p.variant == variant for p in made.points) for variant in ("plain", "cuda", "cupy")
    }
    assert counts == {"plain": 8, "cuda": 3, "cupy": 1}
    assert made.named_axes() == {"env_OMP_SCHEDULE": "text", "param_BLOCK": "float"}


def test_a_plain_list_of_flags_goes_to_cuda_when_there_is_no_host_compiler(plan):
    assert values(plan(device="gpu", flags=["", "-G"]), "flags", "cuda") == ["", "-G"]


def test_flags_by_toolchain_choose_the_toolchains(plan):
    made = plan(variant="plain", flags={"gcc": ["-O1"], "clang": ["-O2", "-O3"]})
    assert [(p.toolchain, p.flags) for p in made.points] == [
        ("gcc", "-O1"),
        ("clang", "-O2"),
        ("clang", "-O3"),
    ]


@pytest.mark.parametrize(
    ("size", "expected"),
    [
        ({"start": 256, "stop": 1024, "factor": 2}, [256, 512, 1024]),
        ({"start": 1, "stop": 7, "step": 3}, [1, 4, 7]),
        ({"start": 10, "stop": 1000, "factor": 10.0}, [10, 100, 1000]),
        (["1e6", 1e6, 3], [3, 10**6]),
    ],
)
def test_sizes(plan, size, expected):
    assert values(plan(size=size), "size") == expected


def test_every_subset_of_the_toggles_is_added_to_every_flag_set(plan):
    made = plan(variant="plain", flags=["-O2", ""], toggles={"gcc": ["-fa", "-fb"]})
    assert values(made, "flags") == ["-O2", "-O2 -fa", "-O2 -fb", "-O2 -fa -fb", "", "-fa", "-fb", "-fa -fb"]
    assert {baseline.flags for baseline in baselines(made).values()} == {"-O2"}


def test_cases_keep_values_together(plan):
    made = plan(variant="cuda", cases=[{"size": 512, "BLOCK": 64}, {"size": 1024, "BLOCK": 32}])
    assert [(p.size, p.params) for p in made.points] == [(512, (("BLOCK", 64),)), (1024, (("BLOCK", 32),))]


def test_a_rule_passes_over_points_that_lack_its_names(plan):
    made = plan(size=[256, 512], params={"BLOCK": [16, 32]}, where=["BLOCK * 16 <= size", "variant != 'omp'"])
    assert values(made, "variant") == ["plain", "cuda", "cupy"]
    assert sum(p.variant == "cuda" for p in made.points) == 3
    assert made.rules.excluded == {"BLOCK * 16 <= size": 1, "variant != 'omp'": 2}


def test_a_baseline_variant_keeps_what_axes_it_can(plan):
    made = plan(flags={"gcc": ["-O1", "-O2"], "nvrtc": ["-G"]}, threads=[1, 2], baseline={"variant": "plain"})
    for point, baseline in baselines(made).items():
        same_but_variant = point._replace(variant="plain")
        first_plain = next(p for p in made.points if p.variant == "plain")
        assert baseline == (same_but_variant if point.device == "cpu" else first_plain)


@pytest.mark.parametrize(
    ("axis", "value"), [("threads", 2), ("size", 16), ("toolchain", "clang"), ("flags", "-O2")]
)
def test_a_baseline_on_any_axis(plan, axis, value):
    axes = {"size": [8, 16], "threads": [1, 2], "toolchain": ["gcc", "clang"], "flags": ["-O1", "-O2"]}
    pairs = baselines(plan(variant="plain", **axes, baseline={axis: value}))
    assert len(pairs) == 16
    assert all(baseline == point._replace(**{axis: value}) for point, baseline in pairs.items())


def test_sizes_share_a_build_unless_the_size_is_in_the_command(plan):
    for flags, builds in (("-O2", 1), ("-DN={size}", 2)):
        made = plan(variant="plain", size=[8, 16], flags=flags)
        assert len({made.workload.build_spec(point) for point in made.points}) == builds


def test_awkward_flags_arrive_whole(plan):
    made = plan("""sweep.flags=["-march=native -DN=4 -Wl,-z,now -DV={1,2} -DS='a b'"]""", variant="plain")
    (point,) = made.points
    assert made.workload.build_spec(point).flags == (
        "-march=native",
        "-DN=4",
        "-Wl,-z,now",
        "-DV={1,2}",
        "-DS=a b",
    )


def test_a_tag_stays_as_typed_and_the_users_sweep_wins_over_a_bundled_one(project, plan):
    assert plan("tag=12.10").config.tag == "12.10"
    project.write("conf/sweep/flags.yaml", "kernel: ./k\nsize: 5")
    assert values(project.plan("+sweep=flags"), "size") == [5]


def test_a_point_is_never_paired_with_a_baseline_of_another_size(plan):
    cases = [{"variant": "plain", "size": 8}, {"variant": "omp", "size": [8, 64]}]
    pairs = baselines(plan(cases=cases, baseline={"variant": "plain"}))
    assert {point.size: base and base.size for point, base in pairs.items()} == {8: 8, 64: None}


def test_a_toolchain_without_flags_among_others_is_noted(plan):
    made = plan(variant="plain", toolchain=["gcc", "clang"], flags={"gcc": ["-O2"]})
    assert made.notes == ("sweep.flags has none for clang, so it builds without optimisation.",)
