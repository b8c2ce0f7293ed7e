"""An observer is one file, as docs/architecture.md shows."""

import subprocess
import sys

from tests.docs.pages import blocks
from tests.support import REPOSITORY, rows_of

LAUNCH = """
import sys, orchestrator.observers
orchestrator.observers.__path__.append("added")
from orchestrator.cli import main
sys.exit(main(sys.argv[1:]))
"""


def test_the_manuals_observer_gets_its_column_stored_reused_and_exported(project, monkeypatch):
    (example,) = (text for _, text in blocks("architecture.md") if "(Observer)" in text)
    project.write("added/image_size.py", example)
    project.sweep(kernel=project.triad(), size=8)
    monkeypatch.setenv("PYTHONPATH", str(REPOSITORY), prepend=":")

    def python(*arguments):
        return subprocess.check_output([sys.executable, *arguments], text=True)

    for sizes in ("8", "[8,9]"):
        printed = python("-c", LAUNCH, *project.arguments("measure=quick", f"sweep.size={sizes}"))
    assert "1 measured, 1 reused" in printed
    assert list(rows_of(project.runs()[-1]).image_bytes > 1000) == [True, True]
    python("-m", "analysis", "export", "results.zarr", "mine", "-o", "rows.csv")
    assert "image_bytes" in (project.folder / "rows.csv").read_text()
