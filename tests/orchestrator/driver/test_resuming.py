import numpy as np
import pytest

from tests.support import TRIAD_C


@pytest.fixture
def swept(project):
    cupy = {"source": "k.py", "entry": "triad", "device": "gpu"}
    source = '#include "factor.h"\n' + TRIAD_C.replace("3 *", "FACTOR *")
    files = {"factor.h": "#define FACTOR 3", "k.py": "def triad(a, b, c, n): a[:] = b + 3 * c"}
    kernel = project.triad({"plain": source, "cupy": cupy}, files)
    return project.sweep(kernel=kernel, size=[8, 16], flags=["-O1", "-O2"])


def measured(outcome):
    rows = outcome.rows.query("device == 'cpu'")
    return sorted(
        zip(*(rows[rows.measured_in == outcome.run.name][axis] for axis in ("size", "flags")), strict=True)
    )


def test_a_repeated_command_measures_and_writes_nothing(swept):
    first = swept.run()
    files = {path: path.stat().st_mtime_ns for path in swept.store.rglob("*") if path.is_file()}
    again = swept.run("sweep.size=[16,8]")
    assert again.status == 0 and "; 0 measured" in again.stdout and str(first.run) in again.stdout
    assert {path: path.stat().st_mtime_ns for path in swept.store.rglob("*") if path.is_file()} == files


def test_only_missing_points_are_measured_and_the_rest_is_copied_whole(swept):
    first = swept.run("sweep.device=cpu")
    assert "4 points would be reused" in swept.run("sweep.size=[32,8,16]", "dry_run=true").stdout
    second = swept.run("sweep.device=cpu", "sweep.size=[32,16,8]", "sweep.flags=[-O1,-O3,-O2]")
    assert measured(second) == [(8, "-O3"), (16, "-O3"), (32, "-O1"), (32, "-O2"), (32, "-O3")]
    before, after = first.by("point_id"), second.by("point_id")
    assert after.loc[before.index].equals(before)
    assert np.isin(first.dataset.sample_time, second.dataset.sample_time).all()
    assert set(after.build_key) <= set(second.dataset.build_id.values)
    assert (after.paired_count[after["flags"] == "-O3"] == 7).all()


@pytest.mark.parametrize(
    "override", ["resume=false", "tag=nightly", "measure.seed=1", "sweep.flags=[-O2,-O1]"]
)
def test_these_measure_everything_again(swept, override):
    first = swept.run()
    second = swept.run(override)
    assert second.run != first.run and len(measured(second)) == 4


def test_an_edited_header_or_reference_is_noticed_and_failures_are_retried(swept):
    swept.run()
    swept.write("k/notes.txt", "no part of any key")
    assert "; 0 measured" in swept.run().stdout
    swept.write("k/factor.h", "#define FACTOR 4")
    assert set(swept.run("sweep.device=cpu").rows.status) == {"wrong"}
    assert len(measured(swept.run("sweep.device=cpu"))) == 4
    swept.write("k/reference.py", "def triad(b, c): return {'a': b + 4 * c}")
    assert swept.run("sweep.device=cpu").status == 0


def test_another_users_results_are_not_reused(swept, monkeypatch):
    swept.run()
    monkeypatch.setenv("LOGNAME", "someone-else")
    assert len(measured(swept.run())) == 4


def test_a_row_measured_without_its_baseline_is_measured_again_with_it(project):
    broken = project.write("broken", "")
    fragile = TRIAD_C.replace("for (", f'if (!access("{broken}", F_OK)) _exit(1); for (')
    variants = {"plain": f"#include <unistd.h>\n{fragile}", "off": TRIAD_C.replace("3 *", "4 *")}
    project.sweep(kernel=project.triad(variants, reference=None), size=8, baseline={"variant": "plain"})
    assert project.run().by("variant").status.to_dict() == {"plain": "crashed", "off": "ok"}
    broken.unlink()
    assert project.run().by("variant").status.to_dict() == {"plain": "ok", "off": "wrong"}
