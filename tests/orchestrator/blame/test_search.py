import math
import random
import shlex
import subprocess

import pytest

from orchestrator.blame.changes import FlagDifference
from orchestrator.blame.search import Blame, _opened, find_blame
from orchestrator.blame.trials import Trials
from orchestrator.driver.trials import TrialEffect
from orchestrator.evidence.code_hash import code_hash
from orchestrator.statistics.intervals import Interval
from orchestrator.statistics.verdicts import compare_paired

NO_RATIO = Interval(math.nan, math.nan, math.nan)
MANY = [f"-DF{number}" for number in range(32)]

# Every macro changes the code, so that equal hashes save no timing.
PLANTED = (
    "".join(f"#ifdef F{n}\nint marker{n} = 1;\n#endif\n" for n in range(32))
    + """
#include <stdio.h>
#include <time.h>
int main(void) {
    long turns = 500000;
#if GUILTY
    turns *= 8;
#endif
    clock_t start = clock();
    volatile double x = 1;
    for (long i = 0; i < turns; i++) x = x * 0.5 + 1;
    printf("%ld right", (long)(clock() - start));
}"""
)
NOT_A_NUMBER = """
#include <stdio.h>
volatile double zero = 0;
int main(void) { double x = zero / zero; printf("1 %s", x != x ? "right" : "wrong"); }
"""
DENORMAL = """
#include <stdio.h>
volatile float tiny = 1e-40f, half;
int main(void) { half = tiny / 2; printf("1 %s", *(volatile int *)&half ? "right" : "wrong"); }
"""
BYTES = """
#include <stdio.h>
#include <time.h>
unsigned char a[4096], b[4096];
__attribute__((noipa))
void add(unsigned char *x, unsigned char *y, int n) { for (int i = 0; i < n; i++) x[i] += y[i]; }
int main(void) {
    clock_t start = clock();
    for (int i = 0; i < 2000; i++) add(a, b, 4096);
    printf("%ld right", (long)(clock() - start) + 1);
}"""


class LocalTester:
    """Builds a program that prints its CPU time and whether its result is right."""

    def __init__(self, folder, compiler, source, baseline):
        self.folder, self.compiler, self.baseline = folder, compiler, baseline
        (folder / "main.c").write_text(source)
        self.programs, self.comparisons = {}, 0

    def program(self, flags):
        if flags not in self.programs:
            path = self.folder / f"program{len(self.programs)}"
            done = subprocess.run([self.compiler, *shlex.split(flags), "main.c", "-o", path], cwd=self.folder)
            self.programs[flags] = None if done.returncode else path
        return self.programs[flags]

    def code_hash(self, flags):
        return self.program(flags) and code_hash(self.program(flags).read_bytes())

    def compare(self, flags):
        self.comparisons += 1
        programs = [self.program(flags), self.program(self.baseline)] * 9
        times, checks = zip(*(subprocess.check_output(program).split() for program in programs), strict=True)
        if b"wrong" in checks:
            return TrialEffect("wrong", NO_RATIO)
        ratio, verdict = compare_paired(list(map(int, times[::2])), list(map(int, times[1::2])))
        return TrialEffect(verdict, ratio)

    def ask_compiler(self, flags):
        done = subprocess.run([self.compiler, *shlex.split(flags)], capture_output=True, text=True)
        return "" if done.returncode else done.stdout


def search(tester, flags):
    blame = find_blame(tester, tester.baseline, flags, tester.compare(flags))
    assert blame.timed == tester.comparisons - 1
    return blame


@pytest.mark.parametrize(("guilty", "culprits"), [("F21", ("-DF21",)), ("F3 && F26", ("-DF3", "-DF26"))])
def test_culprits_among_32_flags_take_at_most_20_comparisons(tmp_path, guilty, culprits):
    tester = LocalTester(tmp_path, "gcc", PLANTED.replace("GUILTY", guilty), "-O1")
    blame = search(tester, " ".join(["-O1", *MANY]))
    assert (blame.culprits, blame.flags) == (culprits, " ".join(["-O1", *culprits]))
    assert blame.outcome.effect == "slower"
    assert blame.timed <= 20


def test_builds_with_equal_code_are_not_timed(tmp_path):
    tester = LocalTester(tmp_path, "gcc", PLANTED.replace("GUILTY", "SLOW"), "-O1")
    blame = search(tester, "-O1 -g -Wall -DSLOW -pipe -DUNUSED")
    assert (blame.culprits, blame.timed) == (("-DSLOW",), 0)


def test_a_level_is_opened_into_its_parts(tmp_path):
    blame = search(LocalTester(tmp_path, "gcc", BYTES, "-O2"), "-O3 -g")
    assert blame.culprits == ("-O3 for -O2",)
    assert "-fvect-cost-model=dynamic" in blame.parts
    assert len(blame.parts) <= 2


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_the_part_of_fast_math_that_makes_a_result_wrong(tmp_path, compiler):
    blame = search(LocalTester(tmp_path, compiler, NOT_A_NUMBER, "-O2"), "-O2 -funroll-loops -ffast-math")
    assert (blame.culprits, blame.parts) == (("-ffast-math",), ("-ffinite-math-only",))


def test_parts_that_do_not_add_up_are_called_so(tmp_path):
    blame = search(LocalTester(tmp_path, "clang", DENORMAL, "-O2"), "-O2 -ffast-math")
    assert (blame.culprits, blame.parts) == (("-ffast-math",), ())
    assert "do not add up" in blame.notes[0]


class NoisyTester:
    """A fake clock: `cost` gives the true ratio of a set of flags, or None for a failed build."""

    baseline = ""

    def __init__(self, cost, noise=0.02, seed=0):
        self.cost, self.noise, self.random, self.comparisons = cost, noise, random.Random(seed), 0

    def code_hash(self, flags):
        return "" if self.cost(set(flags.split())) else None

    def compare(self, flags):
        self.comparisons += 1
        true = self.cost(set(flags.split()))
        rounds = [true * self.random.lognormvariate(0, self.noise) for _ in range(30)]
        ratio, verdict = compare_paired(rounds, [1.0] * 30)
        return TrialEffect(verdict, ratio)

    def ask_compiler(self, flags):
        return ""


@pytest.mark.parametrize("effect", [1.25, 0.5])
def test_any_one_of_32_is_found_through_noise(effect):
    for seed, culprit in enumerate(MANY):
        tester = NoisyTester(lambda flags, culprit=culprit: effect if culprit in flags else 1.0, 0.15, seed)
        blame = search(tester, " ".join(MANY))
        assert blame.culprits == (culprit,)
        assert blame.timed <= 20


def test_two_flags_that_each_carry_a_part_are_both_named():
    tester = NoisyTester(lambda flags: (1.5 if "-DF4" in flags else 1) * (1.35 if "-DF20" in flags else 1))
    assert search(tester, " ".join(MANY)).culprits == ("-DF4", "-DF20")


def test_a_flag_that_the_culprit_needs_in_order_to_build_is_named_with_it():
    tester = NoisyTester(lambda flags: 1.0 if "-DF9" not in flags else 2.0 if "-DF12" in flags else None)
    assert search(tester, " ".join(MANY)).culprits == ("-DF9", "-DF12")


def test_a_difference_that_does_not_recur_blames_nothing():
    tester = NoisyTester(lambda flags: 1.0)
    blame = find_blame(tester, "", " ".join(MANY), TrialEffect("slower", Interval(1.3, 1.2, 1.4)))
    assert blame.culprits == ()
    assert "noise" in blame.notes[0]


@pytest.mark.parametrize("is_contraction", [True, False])
def test_contraction_is_judged_by_the_culprits_own_effect_and_not_the_whole(is_contraction):
    def cost(flags):
        is_slow = "-mfma" in flags and not (is_contraction and "-ffp-contract=off" in flags)
        return 1.5 if is_slow else 1.0

    tester = NoisyTester(cost)
    # The sweep saw more than the flags cost now, so that the culprit has under half of that.
    trials = Trials(tester, "", "-mfma", TrialEffect("slower", Interval(3.0, 2.9, 3.1)))
    difference = FlagDifference("", "-mfma")
    found = Blame(("-mfma",), "-mfma", tester.compare("-mfma"))
    opened = _opened(found, difference.changes, difference, trials, tester)
    assert any("contraction" in note for note in opened.notes) == is_contraction


def test_parts_that_carry_the_effect_only_once_are_not_said_to_fall_short():
    seen = []

    def cost(flags):
        parts = flags - {"-ffast-math"}
        return 2.0 if "-ffast-math" in flags or (parts and len(set(seen)) <= 1) else 1.0

    class Fading(NoisyTester):
        def compare(self, flags):
            seen.extend([flags] * (flags != "-ffast-math"))
            return super().compare(flags)

    blame = search(Fading(cost), "-ffast-math")
    assert (blame.culprits, blame.parts) == (("-ffast-math",), ())
    assert "no set of them showed it reliably" in blame.notes[0]
