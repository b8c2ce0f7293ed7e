"""What holds for every compiling toolchain. A new one gets a line in `CASES`."""

from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from orchestrator.devices.cpu.cpus import allowed_cores
from orchestrator.errors import PointError
from orchestrator.processes.supervisor import Supervisor
from orchestrator.toolchains.builder import Builder
from tests.support import TRIAD_C, requires_tool

C = '#include "factor.h"' + TRIAD_C.replace("3", "(FACTOR + EXTRA)")
CPP = C.replace("void", 'extern "C" void')
CUDA = C.replace("void", "__global__ void")
FORTRAN = """#include "factor.h"
subroutine triad(a, b, c, n) bind(C)
  use iso_c_binding
  integer(c_int), value :: n
  real(c_double) :: a(n), b(n), c(n)
  a = b + (FACTOR + EXTRA) * c
end subroutine
"""


@dataclass(frozen=True)
class Case:
    toolchain: str
    tool: str | None
    file: str
    source: str
    same_code_flag: str = "-g"

    @property
    def is_cuda(self):
        return self.file.endswith(".cu")


CASES = [
    pytest.param(Case("gcc", "gcc", "k.c", C), id="gcc"),
    pytest.param(Case("gcc", "g++", "k.cpp", CPP), id="g++"),
    pytest.param(Case("gfortran", "gfortran", "k.f90", FORTRAN), id="gfortran"),
    pytest.param(Case("clang", "clang", "k.c", C), id="clang"),
    pytest.param(Case("icpx", "icpx", "k.cpp", CPP), id="icpx", marks=pytest.mark.sycl),
    pytest.param(Case("nvcc", "nvcc", "k.cu", CUDA, "-lineinfo"), id="nvcc"),
    pytest.param(Case("nvrtc", None, "k.cu", CUDA, "-lineinfo"), id="nvrtc"),
]


@pytest.fixture(params=CASES)
def case(request, project):
    case = request.param
    requires_tool(*filter(None, [case.tool]))
    variant = {"source": case.file, "entry": "triad"} | ({"grid": [1], "block": [1]} if case.is_cuda else {})
    files = {case.file: case.source, "factor.h": "#define FACTOR 3\n"}
    kernel = project.triad({"v": variant}, files, params={"EXTRA": 0})
    flags = "" if case.is_cuda else "-O2"
    project.sweep(kernel=kernel, size=33, toolchain=case.toolchain, flags=flags, target="sm_90")
    return case


@pytest.fixture
def build(project):
    """Builds the sweep's point as a new run would."""

    def build(*flags, **changes):
        plan = project.plan("measure.evidence=false")
        spec = plan.workload.build_spec(next(iter(plan.points)))
        builder = Builder(plan.workload, supervisor)
        with builder.pool:
            return builder.start(replace(spec, flags=spec.flags + flags, **changes)).result()

    with closing(Supervisor(allowed_cores())) as supervisor:
        yield build


def test_a_builds_identity_is_its_content(case, build):
    first = build()
    made_at = first.image_path.stat().st_mtime_ns
    assert "-DEXTRA=0" in first.command and first.compiler
    assert build().image_path.stat().st_mtime_ns == made_at
    debugged = build(case.same_code_flag)
    assert debugged.key != first.key and debugged.code_hash == first.code_hash
    Path("k/factor.h").write_text("#define FACTOR 4\n")
    assert build().code_hash != first.code_hash
    assert sorted(path.name for path in Path("k").iterdir()) == sorted(
        [case.file, "factor.h", "kernel.yaml", "reference.py"]
    )


def test_a_failure_names_its_cause(case, build):
    for attempt, cause in (
        (lambda: build("--no-such-flag"), "no-such-flag"),
        (lambda: build(entries=("traid",)), "the entry 'traid' is missing"),
    ):
        with pytest.raises(PointError, match=cause) as error:
            attempt()
        assert error.value.status == "build_failed"


@pytest.mark.parametrize("with_intel", [False, pytest.param(True, marks=pytest.mark.sycl)])
def test_each_host_toolchain_gives_right_outputs_and_sees_params(project, with_intel):
    requires_tool("gcc", "g++", "gfortran", "clang", "clang++")
    files = {"k.c": C, "k.cpp": CPP, "k.f90": FORTRAN, "factor.h": "#define FACTOR 3\n"}
    variants = {name: {"source": name, "entry": "triad"} for name in ("k.c", "k.cpp", "k.f90")}
    toolchains = ["icpx"] if with_intel else ["gcc", "clang"]
    project.sweep(
        kernel=project.triad(variants, files), size=33, toolchain=toolchains, params={"EXTRA": [0, 1]}
    )
    rows = project.run().rows
    assert len(rows) == (4 if with_intel else 10)
    assert list(rows.status) == ["wrong" if extra else "ok" for extra in rows.param_EXTRA], list(rows.message)
