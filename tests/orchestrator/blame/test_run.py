from analysis.__main__ import main as analyse

# Sleeping keeps the planted slowdown far above the noise of a loaded machine.
SOURCE = """
#include <unistd.h>
volatile double zero = 0;
void triad(double *a, const double *b, const double *c, int n) {
    double not_a_number = zero / zero;
    for (int i = 0; i < n; i++) a[i] = not_a_number != not_a_number ? b[i] + 3 * c[i] : 0;
#if ONE && TWO
    usleep(2000);
#endif
}
"""


def test_blame_on_the_cluster_is_stored_and_explained(project, capsys):
    flags = ["-O1", "-O1 -DONE -g -DTWO -Wall", "-O1 -g -ffast-math", "-O1 -g -Wall"]
    project.sweep(kernel=project.triad({"plain": SOURCE}), size=[64, 128], toolchain="gcc", flags=flags)
    outcome = project.run("blame=true", "measure.budget=0.1")
    found = {record["effect"]: record for record in outcome.dataset.attrs["blame"]}
    assert len(outcome.dataset.attrs["blame"]) == 2
    assert (found["slower"]["culprits"], found["slower"]["guilty_flags"]) == (
        ["-DONE", "-DTWO"],
        "-O1 -DONE -DTWO",
    )
    assert found["slower"]["ratio_lo"] > 2
    assert (found["wrong"]["culprits"], found["wrong"]["parts"]) == (["-ffast-math"], ["-ffinite-math-only"])
    assert len(outcome.rows) == 8
    assert "guilty: -DONE, -DTWO" in outcome.output
    analyse(["explain", str(project.store), "mine"])
    assert "comes down to `-ffinite-math-only`. (measured)" in capsys.readouterr().out


def test_nothing_to_blame_is_said(project):
    project.sweep(kernel=project.triad(), size=64, toolchain="gcc", flags=["-O2", "-O2 -g -Wall"])
    assert "Blame: no pair" in project.run("blame=true").output
