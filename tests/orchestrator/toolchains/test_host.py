import os
import shutil

import pytest

from tests.support import TRIAD_C, requires_tool

FORTRAN = """
subroutine triad(a, b, c, &
                 n) bind(C, name="triad")
  use iso_c_binding
  integer(c_int), value :: n  ! a comment
  real(c_double), intent(out) :: a(1:n)
  real(kind=c_double), dimension(n) :: b, c
  a = b + 3 * c
end subroutine
"""


def test_a_manifest_that_disagrees_with_its_source(project):
    requires_tool("gcc", "g++", "gfortran")
    cases = {
        "mangled.cpp": (TRIAD_C, 'extern "C"'),
        "static.c": (f"static {TRIAD_C}", "no source defines it, or it is static"),
        "unbound.f90": (FORTRAN.replace('bind(C, name="triad")', ""), "bind(C"),
        "extra.c": (TRIAD_C.replace("int n", "int n, int m"), "takes 5 arguments, and the manifest passes 4"),
        "single.c": (TRIAD_C.replace("double", "float"), "'a' is float32, but the manifest's 'a' is float64"),
        "order.c": (
            "void triad(int n, double *a, double b[], double *c) {}",
            "'n' by value, but 'a' is an array",
        ),
        "wide.c": (
            TRIAD_C.replace("int n", "size_t n").replace("void", "#include <stddef.h>\nvoid"),
            "int64",
        ),
        "no_value.f90": (FORTRAN.replace(", value", ""), "'n' by reference"),
        "single.f90": (FORTRAN.replace("kind=c_double", "c_float"), "'b' is float32"),
        "typedef_single.c": ("typedef float real;" + TRIAD_C.replace("double", "real"), "'a' is float32"),
        "overrun.c": (TRIAD_C.replace("i < n", "i <= n"), "past the end of 'a'"),
    }
    agreeing = {
        "plain.f90": FORTRAN,
        "value_apart.f90": FORTRAN.replace(", value :: n", " :: n\n  value :: n"),
        "typedef.c": "typedef const double *in;" + TRIAD_C.replace("const double *", "in "),
        "redefined.c": "#define float double" + TRIAD_C.replace("double", "float"),
        "disabled.c": f"#if 0\nvoid triad(float x) {{}}\n#endif\n/* void triad(int) {{ */{TRIAD_C}",
        "unsigned.c": TRIAD_C.replace("int n", "unsigned n").replace("*a", "*restrict a"),
    }
    files = {name: case[0] for name, case in cases.items()} | agreeing
    kernel = project.triad({name: {"source": name, "entry": "triad"} for name in files}, files)
    rows = project.sweep(kernel=kernel, size=33).run().by("variant")
    for name, (_, cause) in cases.items():
        assert rows.status[name] != "ok" and cause in rows.message[name], (name, rows.message[name])
    assert set(rows.status[list(agreeing)]) == {"ok"}, list(rows.message[list(agreeing)])


def test_fortran_is_column_major_and_says_where_it_ran(project):
    requires_tool("gfortran")
    source = """
subroutine rows(total, a, m, n) bind(C)
  use iso_c_binding
  integer(c_int), value :: m, n
  real(c_double) :: total(m), a(m, n)
  !$omp parallel do
  !$acc parallel loop
  do i = 1, m
    total(i) = sum(a(i, :))
  end do
end subroutine
"""
    flags = {"openmp": "-fopenmp", "openacc": "-fopenacc -foffload=disable"}
    manifest = {
        "args": {
            "total": {"dtype": "float64", "shape": ["size"], "intent": "out"},
            "a": {"dtype": "float64", "shape": ["size", 7]},
            "m": {"dtype": "int32", "value": "size"},
            "n": {"dtype": "int32", "value": 7},
        },
        "reference": "reference.py:rows",
        "variants": {
            name: {"source": "k.f90", "entry": "rows", "flags": text} for name, text in flags.items()
        },
    }
    files = {"k.f90": source, "reference.py": "def rows(a):\n    return {'total': a.sum(axis=1)}"}
    rows = project.sweep(kernel=project.kernel("k", manifest, files), size=5).run().by("variant")
    assert set(rows.status) == {"ok"}, list(rows.message)
    assert dict(rows.ran_on) == {"openmp": "", "openacc": "host"}


def test_a_site_adds_toolchains_in_yaml_alone(project, monkeypatch):
    requires_tool("gcc", "bash")
    project.write("site/bin/site-cc", '#!/bin/sh\nexec gcc -DFACTOR="$SITE_FACTOR" "$@"\n').chmod(0o755)
    # A login shell defines `module`. This one knows a single module.
    module = f'module() {{ [ "$2" = cc/1 ] && export SITE_FACTOR=3 PATH={project.folder}/site/bin:$PATH; }}'
    project.write("home/.bash_profile", f"unset BASH_ENV; {module}")  # It would load a real Lmod over this.
    monkeypatch.delenv("BASH_FUNC_module%%", raising=False)
    monkeypatch.setenv("HOME", str(project.folder / "home"))
    site = {
        "by_env": {
            "extends": "gcc",
            "cc": "site-cc",
            "env": {"PATH": f"{project.folder}/site/bin:$PATH", "SITE_FACTOR": 3},
        },
        "by_path": {"cc": "./site/bin/site-cc", "env": {"SITE_FACTOR": 3}},
        "by_module": {"cc": "site-cc", "modules": ["cc/1"]},
        "no_module": {"cc": "site-cc", "modules": ["cc/2"]},
        "absent": {"cc": "site-cc", "install": "ask the help desk"},
    }
    project.write("conf/toolchain/site.yaml", site)
    project.sweep(
        kernel=project.triad({"plain": TRIAD_C.replace("3", "FACTOR")}), size=9, toolchain=list(site)
    )
    outcome = project.run("toolchain=site")
    rows = outcome.by("toolchain").loc[list(site)]
    assert list(rows.status) == ["ok", "ok", "ok", "skipped", "skipped"], list(rows.message)
    assert "module load cc/2" in rows.message["no_module"]
    assert "ask the help desk" in outcome.output
    assert outcome.status == 0


def test_clang_runs_openmp_and_sources_of_several_languages_link(project):
    requires_tool("clang", "gfortran", "g++")
    files = {
        "omp.c": TRIAD_C.replace("    for", "#pragma omp parallel for\n    for"),
        "inner.f90": FORTRAN.replace("triad", "inner"),
        "outer.cpp": 'extern "C" void inner(double *, double *, double *, int);\n'
        'extern "C" void triad(double *a, double *b, double *c, int n) { inner(a, b, c, n); }',
    }
    variants = {
        "omp": {"source": "omp.c", "entry": "triad", "flags": "-fopenmp", "toolchain": "clang"},
        "mixed": {"source": ["inner.f90", "outer.cpp"], "entry": "triad"},
    }
    rows = project.sweep(kernel=project.triad(variants, files), size=99).run().rows
    assert list(rows.status) == ["ok", "ok"], list(rows.message)


@pytest.mark.sycl
def test_sycl_needs_only_the_compilers_path(project, monkeypatch):
    icpx = shutil.which("icpx")
    monkeypatch.setenv("PATH", os.defpath)
    monkeypatch.delenv("LD_LIBRARY_PATH", raising=False)
    project.sweep(kernel="add2d", variant="sycl_parallel_for", size=65, flags="-O2")
    rows = project.run(f"toolchain.icpx.cxx={icpx}").rows
    assert list(rows.status) == ["ok"], list(rows.message)
