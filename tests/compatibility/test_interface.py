"""The released names and options."""

import inspect
import pkgutil
from dataclasses import fields, is_dataclass

import pytest

from tests.compatibility.released import key_paths, options_of, python_m, recorded


@pytest.mark.parametrize(("name", "parts"), recorded()["names"].items(), ids=recorded()["names"])
def test_an_offered_name_keeps_its_import_path(name, parts):
    offered = pkgutil.resolve_name(name)
    if inspect.isfunction(offered):
        parameters = list(inspect.signature(offered).parameters.values())
        assert [parameter.name for parameter in parameters[: len(parts)]] == parts
        assert all(added.default is not added.empty for added in parameters[len(parts) :])
    else:
        names = [field.name for field in fields(offered)] if is_dataclass(offered) else []
        assert set(parts) <= {*dir(offered), *names}


def test_the_errors_keep_their_base_and_exit_status():
    errors = pkgutil.resolve_name("orchestrator.errors")
    names = [name for name in recorded()["names"] if name.startswith("orchestrator.errors:")]
    assert all(issubclass(pkgutil.resolve_name(name), errors.OrchestratorError) for name in names)
    assert python_m("orchestrator +sweep=absent").status == 2
    assert python_m("analysis show results.zarr absent").status == 2


@pytest.mark.parametrize("command", recorded()["options"])
def test_a_command_keeps_its_options(command):
    assert set(recorded()["options"][command]) <= options_of(command)


def test_the_help_offers_the_released_sweeps_studies_and_kernels():
    names = "ceilings flags debug_info debug_loops gpu_targets loop_forms parallel_overhead"
    kernels = "add2d conv2d faces fma matmul nbody stencil3d triad"
    assert set(f"{names} {kernels}".split()) <= set(python_m("orchestrator --help").stdout.split())
    assert python_m("orchestrator --version").stdout.strip() == pkgutil.resolve_name(
        "orchestrator:__version__"
    )


def test_the_doctor_keeps_its_keys():
    assert set(recorded()["doctor"]) <= key_paths(python_m("orchestrator.doctor --json").json())
