"""The commands on what the orchestrator really stores."""

from tests.support import requires_tool

REPEATED = """
void triad(double *a, const double *b, const double *c, int n) {
    for (int pass = 0; pass < PASSES; pass++) {
        for (int i = 0; i < n; i++) a[i] = b[i] + 3 * c[i];
        __asm__ volatile("" ::: "memory");
    }
}
"""


def test_the_gate_tells_a_copy_from_a_gross_regression(project, analyse, store):
    requires_tool("gcc")

    def night(passes, *overrides):
        kernel = project.triad({"plain": REPEATED.replace("PASSES", str(passes))})
        project.sweep(kernel=kernel, size=1000, flags=["-O2", "-O2 -g"])
        assert project.run(f"store={store}", *overrides).status == 0
        return analyse("check", "mine", "--json")

    assert night(1).status == 0
    assert night(1, "sweep.size=[1000,2000]").json["counts"] == {"copied": 2, "new": 2}
    slowed = night(1000, "tag=next")
    assert (slowed.status, slowed.json["counts"]) == (1, {"regressed": 2, "missing": 2})
    (row,) = analyse("compare", "mine", "--json").json["comparisons"]
    assert (row["flags"], row["against"], row["pairing"], row["verdict"]) == (
        "-O2 -g",
        "-O2",
        "paired",
        "same",
    )
