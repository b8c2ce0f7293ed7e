from pathlib import Path

import pytest

from tests.docs.pages import blocks, commands, run, write_files
from tests.support import REPOSITORY, requires_tool, rows_of

*ON_THE_CPU, ON_THE_GPU = commands("tutorial.md")


def test_the_steps_do_what_the_page_says(project):
    requires_tool("gcc")
    write_files(project, "tutorial.md")
    *_, explained, extended, _ = map(run, ON_THE_CPU)
    rows = rows_of(project.runs()[-1])
    assert set(rows.verdict[rows["flags"] == "-O3 -g"]) == {"same"}
    assert (rows.ratio[rows["flags"] == "-O3 -ffast-math"] < 1).all()
    assert "-ffast-math" in explained and "dot.c" in explained
    assert "3 measured, 6 reused" in extended
    assert Path("report.html").stat().st_size


def test_the_cuda_template_needs_one_build_for_each_type(project):
    write_files(project, "tutorial.md")
    outcome = project.run("--config-dir", "conf", "+sweep=matmul", "sweep.target=sm_90", evidence=True)
    rows = outcome.rows
    assert len(rows) == 12 and rows.build_key.nunique() == 2 and rows.occupancy.notna().all()
    assert "matmul<double>" in run("python -m analysis explain results.zarr matmul")
    (excerpt,) = (text for _, text in blocks("tutorial.md") if text.startswith("    entry"))
    assert set(excerpt.splitlines()) <= set(
        (REPOSITORY / "kernels/matmul/kernel.yaml").read_text().splitlines()
    )


@pytest.mark.gpu
def test_the_cuda_template_runs(project):
    write_files(project, "tutorial.md")
    run(f"{ON_THE_GPU} measure=quick")
    assert list(rows_of(project.runs()[-1]).status) == ["ok"] * 12
