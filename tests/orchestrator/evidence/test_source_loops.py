import pytest

from orchestrator.evidence.source_loops import SourceLine, SourceLoops

C = """\
void f(int n) { // for (;;)
    #pragma omp parallel for \\
        schedule(static)
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++)
            if (i) puts("for (;;) {");
            else { g('}'); }
    g(1);
    do {
        g(2);
    } while (n--);
    while (n++ < 9) /* do
    */ g(3);
}
"""
FORTRAN = """\
      DO 10 J = 1, N
!$omp simd
      DO 10 I = 1, N
        DOUBLE = 2
   10 CONTINUE
      done = 1 ! do i = 1, 2
      rows: do while (i < 3)
        do k = 1, 2; x = 1; enddo
        i = i + 1
      end do rows
"""


def headers(path, text):
    path.write_bytes(text.encode())
    loops = [SourceLoops().loop_around(SourceLine(path, line)) for line in range(1, text.count("\n") + 1)]
    return [loop.line if loop else 0 for loop in loops]


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_each_line_belongs_to_its_innermost_loop(tmp_path, saved):
    assert headers(tmp_path / "a.c", saved(C)) == [0, 4, 4, 4, 5, 5, 5, 0, 9, 9, 9, 12, 12, 0]
    assert headers(tmp_path / "a.F", saved(FORTRAN)) == [1, 3, 3, 3, 3, 0, 7, 8, 7, 7]
    directive = SourceLoops().loop_around(SourceLine(tmp_path / "a.c", 4)).directive
    assert directive == "#pragma omp parallel for schedule(static)"


def test_a_missing_or_unbalanced_source_is_no_error(tmp_path):
    assert SourceLoops().text(SourceLine(tmp_path / "gone.c", 3)) == ""
    assert headers(tmp_path / "a.c", "} for (;;\n") == [1]


def test_a_programs_f77_file_is_read_as_fortran(tmp_path):
    path = tmp_path / "old.f77"
    path.write_text("      do 10 i = 1, n\n        a(i) = 0\n   10 continue\n")
    assert SourceLoops().loop_around(SourceLine(path, 2)).line == 1
