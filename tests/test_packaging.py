import os
import subprocess
import sys
import zipfile

from hatchling.builders.wheel import WheelBuilder

from tests.support import REPOSITORY, rows_of


def test_the_wheel_runs_from_any_folder(tmp_path):
    (wheel,) = WheelBuilder(str(REPOSITORY)).build(directory=str(tmp_path), versions=["standard"])
    site, elsewhere = tmp_path / "site", tmp_path / "elsewhere"
    zipfile.ZipFile(wheel).extractall(site)
    elsewhere.mkdir()
    assert sorted(path.name for path in site.iterdir() if "dist-info" not in path.name) == [
        "analysis",
        "orchestrator",
    ]

    def python(*arguments):
        search_path = os.pathsep.join(filter(None, [str(site), os.environ.get("PYTHONPATH")]))
        env = {**os.environ, "PYTHONPATH": search_path}
        return subprocess.check_output([sys.executable, *arguments], cwd=elsewhere, env=env, text=True)

    assert str(site) in python("-c", "from orchestrator import bundled; print(bundled.KERNELS)")
    python(
        "-m",
        "orchestrator",
        "+sweep=flags",
        "sweep.size=9",
        "sweep.device=cpu",
        "sweep.flags=-O1",
        "measure=quick",
    )
    (run,) = (elsewhere / "results.zarr/flags").glob("2*")
    assert list(rows_of(run).status) == ["ok"] * 4
    assert "points" in python("-m", "orchestrator", "+experiment=debug_info", "dry_run=true")
    python("-m", "analysis", "report", "results.zarr", "flags", "-o", "report.html")
    assert "conv2d" in (elsewhere / "report.html").read_text()
