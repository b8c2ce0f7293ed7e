import subprocess

import pytest

from orchestrator.evidence.parameters import read_parameters

C = """
#include <stddef.h>
#include <stdint.h>
typedef double real;
typedef long long lanes __attribute__((vector_size(16)));
typedef const real *input;
struct span { real *data; size_t length; };
enum mode { FAST };
#if WIDE
#define INDEX size_t
#else
#define INDEX int
#endif
static void helper(int n) {}
void entry(input a, float b[][4], INDEX n, void *raw, lanes *packed, struct span *spans, uintptr_t address,
           float _Complex *z, enum mode mode, struct span span, double _Complex w) {
#pragma omp parallel
    helper(n);
}
"""
CPP = """
#include <complex>
struct Solver { void entry(int n); };
void Solver::entry(int n) {}
void entry(double overload) {}
namespace space { extern "C" void entry(float &total, std::complex<float> *z, bool flag, long n); }
void space::entry(float &total, std::complex<float> *z, bool flag, long n) {}
"""
FORTRAN = """
module solver
  use iso_c_binding
  integer, parameter :: wp = c_double
contains
  subroutine inner_name(a, n, m, z, address, scale, unused) bind(C, name="Entry")
    integer(c_int), value :: n
    integer(c_int64_t) :: m
    real(wp) :: a(n, 0:m)
    complex(c_float) :: z(*)
    type(c_ptr), value :: address
    real(wp), value :: scale
    real(c_float) :: unused(n)
    !$omp parallel do
    !$acc parallel loop
    do i = 1, n
      a(i, 1) = m * scale
    end do
  end subroutine
end module
"""
CONTAINING = FORTRAN.replace(
    "  end subroutine", "call part\ncontains\nsubroutine part\na = m\nend\nend subroutine"
)
FORTRAN_PARAMETERS = [
    ("a", "by reference", "float64"),
    ("n", "by value", "int32"),
    ("m", "by reference", "int64"),
    ("z", "by reference", "float32"),
    ("address", "by reference", None),
    ("scale", "by value", "float64"),
    ("unused", "by reference", "float32"),
]


@pytest.fixture
def parameters(tmp_path):
    def read(command, name, source, symbol="entry"):
        (tmp_path / name).write_text(source)
        subprocess.run([*command.split(), "-w", "-c", name, "-o", "o"], cwd=tmp_path, check=True)
        found = read_parameters((tmp_path / "o").read_bytes(), symbol)
        return found and [(one.name, one.passed, one.dtype) for one in found]

    return read


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_c_through_typedefs_macros_and_conditionals(parameters, compiler):
    assert parameters(f"{compiler} -g -fopenmp -DWIDE=1", "k.c", C) == [
        ("a", "by reference", "float64"),
        ("b", "by reference", "float32"),
        ("n", "by value", "int64"),
        ("raw", "by reference", None),
        ("packed", "by reference", None),
        ("spans", "by reference", None),
        ("address", "either way", "int64"),
        ("z", "by reference", "float32"),
        ("mode", "by value", None),
        ("span", "otherwise", None),
        ("w", "otherwise", None),
    ]


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_cpp_among_namesakes(parameters, compiler):
    assert parameters(f"{compiler} -g", "k.cpp", CPP) == [
        ("total", "by reference", "float32"),
        ("z", "by reference", None),
        ("flag", "by value", None),
        ("n", "by value", "int64"),
    ]


@pytest.mark.parametrize(
    ("flags", "source"),
    [("", CONTAINING), ("-fopenmp", FORTRAN), ("-fopenacc", FORTRAN)],
    ids=["", "omp", "acc"],
)
def test_fortran_by_its_binding_label(parameters, flags, source):
    assert parameters(f"gfortran -g {flags}", "k.f90", source, "Entry") == FORTRAN_PARAMETERS


def test_what_the_file_does_not_give_is_not_guessed(parameters):
    assert parameters("gcc", "k.c", C) is None
    assert parameters("gcc -g", "k.c", C, "helper") is None
    assert parameters("gfortran -g -fopenmp", "k.f90", CONTAINING, "Entry") is None
