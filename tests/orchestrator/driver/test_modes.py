import subprocess
import sys
from dataclasses import dataclass, replace

import orchestrator
from orchestrator import modes
from orchestrator.driver.run import run
from orchestrator.launch import launch
from orchestrator.planning.compose import compose
from orchestrator.planning.config import Config
from tests.support import REPOSITORY

MODE = """
from orchestrator.driver.mode import Mode

class Encore(Mode):
    def run(self, session):
        return [f"Encore after {len(session.recorder.results)} result"]
"""


def test_a_mode_takes_one_folder_and_its_key(project, monkeypatch, capsys):
    @dataclass(frozen=True)
    class Extended(Config):
        encore: bool = True

    root = project.write("package/encore/mode.py", MODE).parents[1]
    monkeypatch.setattr(orchestrator, "__path__", [*orchestrator.__path__, str(root)])
    plan = project.sweep(kernel=project.triad(), size=8).plan("measure=quick", "measure.evidence=false")
    plan = replace(plan, config=Extended(**vars(plan.config)))
    assert run(plan, modes.modes_of(plan)).status == 0
    assert "Encore after 1 result" in capsys.readouterr().out


def test_a_python_call_stores_its_own_arguments(project):
    words = [f"sweep.kernel={project.triad()}", "sweep.size=8", "measure=quick", "measure.evidence=false"]
    ending = launch(compose(words), ["sweep.size=8"])
    (stored,) = project.runs()
    assert (ending.status, ending.run, ending.results[0].status) == (0, stored.name, "ok")
    assert '"command": "python -m orchestrator sweep.size=8"' in (stored / "zarr.json").read_text()


def test_a_dry_run_and_the_doctors_batch_systems_import_no_dask():
    code = """if True:
        import sys
        from orchestrator.cli import main
        from orchestrator.cluster.queued import enclosing_system
        main(["+sweep=flags", "search=tpe", "blame=true", "dry_run=true"])
        enclosing_system()
        assert not {"dask", "distributed", "optuna", "xarray"} & set(sys.modules)
    """
    subprocess.run([sys.executable, "-c", code], cwd=REPOSITORY, check=True, capture_output=True)
