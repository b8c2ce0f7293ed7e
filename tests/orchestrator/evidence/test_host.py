import json
import platform
import subprocess

import pytest

from orchestrator.evidence import host
from orchestrator.evidence.host import host_evidence
from orchestrator.model.evidence import Evidence

x86_only = pytest.mark.skipif(platform.machine() != "x86_64", reason="names x86 flags or instructions")

LOOPS = """\
double outside(double);
void triad(double *restrict a, const double *b, int n) {
    #pragma omp parallel for
    for (int i = 0; i < n; i++)
        a[i] += 3 * b[i];
}
float total(const float *b, int n) {
    float sum = 0;
    for (int i = 0; i < n; i++)
        sum += b[i];
    return sum;
}
void calling(double *a, int n) {
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++)
            a[i] = outside(a[i]);
}
void chained(double *a, int n) {
    for (int i = 1; i < n; i++)
        a[i] = a[i - 1] * a[i];
}
void columns(double *a, long n) {
    for (long i = 0; i < n; i++)
        a[i * n] += 1;
}
"""
TRIAD, TOTAL, OUTER, CALLING, CHAINED, COLUMNS = 4, 9, 14, 15, 19, 23

FORTRAN = """\
subroutine smooth(a, b, n) bind(C)
  integer, value :: n
  real(8) :: a(n, n), b(n, n)
  !$acc parallel loop
  do j = 1, n
    do i = 2, n
      a(i, j) = b(i, j) + b(i - 1, j)
    end do
  end do
  !$acc kernels
  do j = 2, n
    a(1, j) = a(1, j - 1) * 2
  end do
  !$acc end kernels
end
"""


def by_line(evidence):
    return {loop.line: loop for loop in evidence.loops}


def widest(loop):
    return max(code.width for code in loop.code)


@pytest.mark.parametrize("compiler", ["gcc", "clang", pytest.param("icpx -x c", marks=pytest.mark.sycl)])
def test_each_source_loop_has_its_remarks_and_its_instructions(build, compiler):
    evidence = build(f"{compiler} -O3 {'-qopenmp' if 'icpx' in compiler else '-fopenmp'}", LOOPS).evidence()
    loops = by_line(Evidence.from_json(evidence.to_json()))
    assert evidence.rebuild in ("identical", "same instructions")
    assert evidence.notes == ()
    assert sorted(loops) == [TRIAD, TOTAL, OUTER, CALLING, CHAINED, COLUMNS]
    assert loops[TRIAD].source == "for (int i = 0; i < n; i++)"
    assert (loops[TRIAD].file, loops[TRIAD].parallel, widest(loops[TRIAD])) == ("kernel.c", "OpenMP", 2)
    assert loops[TRIAD].reported_vectorised
    assert all(code.calls.keys() == {"outside"} for code in loops[CALLING].code if code.innermost)
    assert not any(code.innermost for code in loops[OUTER].code)
    assert loops[CHAINED].missed
    assert widest(loops[CHAINED]) == 1


def test_the_stored_json_has_the_keys_that_the_manual_gives(build):
    evidence = build("gcc -O2", LOOPS).evidence()
    stored = json.loads(evidence.to_json())
    assert stored.keys() == {"kind", "notes", "rebuild", "libraries", "flush_to_zero", "loops", "functions"}
    assert stored["functions"]["triad"].keys() == {"exported", "uses", "totals", "assembly"}
    (outer,) = (loop for loop in stored["loops"] if loop["line"] == OUTER)
    assert outer["code"][0]["innermost"] is False
    assert "reported_vectorised" not in outer and "vector" not in outer["code"][0]
    assert Evidence.from_json(evidence.to_json()) == evidence
    assert Evidence().to_json() == "{}"


def test_gcc_gives_the_real_reason_and_not_that_of_its_last_attempt(build):
    loops = by_line(build("gcc -O3", LOOPS).evidence())
    assert "dependence" in loops[CHAINED].missed[0]
    assert loops[CALLING].missed == ("a call to outside may write to memory",)


def test_a_sum_is_vectorised_in_its_instructions_only_if_it_may_be_reordered(build):
    strict, fast = (
        by_line(build(f"gcc -O3 {flag}", LOOPS).evidence())[TOTAL] for flag in ("", "-ffast-math")
    )
    assert (widest(strict), widest(fast)) == (1, 4)


def test_a_directive_that_is_not_compiled_is_not_parallel(build):
    loop = by_line(build("gcc -O2", LOOPS).evidence())[TRIAD]
    assert loop.directive == "#pragma omp parallel for"
    assert not loop.parallel


@x86_only
def test_width_unrolling_fusion_strides_and_stack_traffic(build):
    tuned = by_line(build("gcc -O3 -mavx2 -mfma -funroll-loops", LOOPS).evidence())[TRIAD]
    assert (tuned.vector_bytes, widest(tuned)) == (32, 4)
    assert tuned.unrolled > 1
    assert max(code.fused for code in tuned.code) == tuned.unrolled
    plain, slow = (by_line(build(f"gcc {level}", LOOPS).evidence()) for level in ("-O1", "-O0"))
    assert [line for line, loop in plain.items() if loop.code[0].strided] == [COLUMNS]
    assert slow[TRIAD].code[0].stack > 5
    assert not plain[TRIAD].code[0].stack


def test_fortran_with_openacc(build):
    loops = by_line(build("gfortran -O3 -fopenacc -foffload=disable", FORTRAN, "smooth.f90").evidence())
    assert loops[5].parallel.startswith("OpenACC gang")
    assert loops[6].reported_vectorised
    assert loops[11].parallel == "OpenACC seq"


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_several_files_and_a_header_in_a_subfolder(build, compiler):
    files = {
        "inner/twice.h": "static void twice(float *a, int n) {\n  for (int i = 0; i < n; i++) a[i] *= 2;\n}",
        "one.c": '#include "inner/twice.h"\nvoid one(float *a, int n) { twice(a, n); }',
        "two.c": "void two(float *a, int n) { for (int i = 0; i < n; i++) a[i] += 2; }",
    }
    loops = build(f"{compiler} -O3", files).evidence().loops
    assert [(loop.file, loop.line, loop.reported_vectorised) for loop in loops] == [
        ("inner/twice.h", 2, True),
        ("two.c", 1, True),
    ]


def test_a_loop_around_a_switch_is_found(build):
    cases = "".join(f"case {k}: a[i] = a[i] * {k + 2} + a[{k}]; break;\n" for k in range(8))
    source = (
        f"void f(double *a, int *k, int n) {{\nfor (int i = 0; i < n; i++) switch (k[i]) {{\n{cases}}} }}"
    )
    (loop,) = build("gcc -O2", source).evidence().loops
    assert loop.line == 2
    assert sum(code.scalar + code.fused for code in loop.code) == 16


def test_flush_to_zero_is_seen_in_what_was_linked(build):
    start_up = subprocess.check_output(["gcc", "-print-file-name=crtfastmath.o"], text=True).strip()
    assert [build(f"gcc -O2 {extra}", LOOPS).evidence().flush_to_zero for extra in ("", start_up)] == [
        False,
        True,
    ]


def test_a_rebuild_with_other_code_is_called_so_and_the_facts_stay_the_timed_ones(build):
    timed = build("gcc -O0", LOOPS)
    evidence = timed.evidence(lambda flags: timed.rebuild([*flags, "-O3"]))
    assert evidence.rebuild == "different"
    assert "other code than was timed" in evidence.notes[0]
    assert not evidence.functions["triad"].totals.vector


@pytest.mark.parametrize("rebuild", [lambda flags: None, lambda flags: 1 / 0])
def test_a_failed_rebuild_leaves_the_instruction_facts(build, rebuild):
    evidence = build("gcc -O2", LOOPS).evidence(rebuild)
    assert len(evidence.notes) == 1
    assert {"outside": 1} in [code.calls for loop in evidence.loops for code in loop.code]


def test_a_stripped_binary_still_has_loops(build):
    loops = build("gcc -O2 -s", LOOPS).evidence().loops
    assert {"outside": 1} in [code.calls for loop in loops for code in loop.code]


@pytest.mark.parametrize("image", [b"", b"#!/bin/sh", b"\x7fELF\x02\x01" + bytes(20)])
def test_what_is_no_binary_gives_a_note(image, tmp_path):
    assert len(host_evidence(image, "gnu", tmp_path, lambda flags: None).notes) == 1


def test_assembly_has_source_lines_no_addresses_and_a_limit(build, monkeypatch):
    timed = build("gcc -O2", LOOPS)
    assert "outside\tkernel.c:16" in timed.evidence().functions["calling"].assembly
    monkeypatch.setattr(host, "MAX_ASSEMBLY_CHARACTERS", 300)
    evidence = timed.evidence()
    assert sum(len(function.assembly) for function in evidence.functions.values()) == 300
    assert "ends after 300 characters" in evidence.notes[0]


SYCL = """#include <sycl/sycl.hpp>
extern "C" void add(float *a, int n) {
    sycl::queue().single_task([=] { for (int i = 0; i < n; i++) a[i] += 1; }).wait();
}"""


@pytest.mark.sycl
@pytest.mark.parametrize(("flags", "debug"), [("-O2", False), ("-g", True)])
def test_sycl_device_code(build, flags, debug):
    device = build(f"icpx -fsycl {flags} -w", SYCL, "add.cpp").evidence().sycl
    assert (device.debug_info, device.unoptimised) == (debug, debug)
    assert any(loop.scalar for loop in device.loops)


def test_gcc_8_refuses_the_newer_report_and_gives_its_own(build):
    source = """void f(float *restrict a, const float *restrict b, int n) {
    for (int i = 0; i < n; i++) a[i] = b[i] * 2;
    for (int i = 1; i < n; i++) a[i] = a[i - 1] * b[i];
}"""
    # Lines of gcc 8.5's report.
    report = """Analyzing loop at kernel.c:3
kernel.c:3:5: note: not vectorized, possible dependence between data-refs *_10 and *_14
Analyzing loop at kernel.c:2
kernel.c:2:5: note: vectorization factor = 4
kernel.c:2:5: note: loop vectorized
kernel.c:1:6: note: vectorized 1 loops in function.
kernel.c:3:5: note: not vectorized: no grouped stores in basic block.
"""
    built = build("gcc -O3", source)

    def rebuild(extra):
        options, _, file = extra[-1].partition("=")
        if "internals" in options or "-" in file:
            return None
        (built.folder / file).write_text(report)
        return built.rebuild(["-g1"])

    loops = built.evidence(rebuild).loops
    assert [(loop.line, loop.width, loop.missed) for loop in loops] == [
        (2, 4, ()),
        (3, 0, ("possible dependence between data-refs",)),
    ]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="x86 instructions")
def test_instructions_that_capstone_lacks_are_counted_or_named(build):
    source = """#include <immintrin.h>
void half(__m512h *a, __m512h *b, int n) {
  for (int i = 0; i < n; i++) a[i] = _mm512_fmadd_ph(a[i], b[i], b[i]); }
void dot(__m256i *a, __m256i *b, int n) {
  for (int i = 0; i < n; i++) a[i] = _mm256_dpbusd_avx_epi32(a[i], b[i], b[i]); }
void unknown(void) { __asm__(".byte 0x0f, 0x04, 0xf7, 0xf1"); }"""
    evidence = build("gcc -O2 -mavx512fp16 -mavxvnni", source).evidence()
    half, dot = (loop.main for loop in evidence.loops)
    assert (half.vector, half.fused, half.width, half.integer_divisions) == (1, 1, 32, 0)
    assert (dot.vector_integer, dot.vector_bytes, dot.integer_divisions) == (1, 32, 0)
    assert "unknown" not in evidence.functions and "Nothing is counted in unknown" in evidence.notes[0]
