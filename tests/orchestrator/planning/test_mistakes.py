"""Every mistake ends with status 2 and a message that names it, before anything runs."""

import shlex

import pytest

from tests.support import TRIAD_ARGS

GOOD = "kernel: ./k\nsize: 8\n"


@pytest.mark.parametrize(
    ("sweep", "expected"),
    [
        (f"{GOOD}thread: 2", ["mine.yaml", "sweep.thread", "Did you mean 'threads'?"]),
        ("kernel: conv2\nsize: 8", ["mine.yaml", "sweep.kernel", "Did you mean 'conv2d'?"]),
        (f"{GOOD}toolchain: clnag", ["mine.yaml", "sweep.toolchain", "Did you mean 'clang'?"]),
        (f"{GOOD}flags: {{gc: [-O2]}}", ["sweep.flags", "Did you mean 'gcc'?"]),
        (f"{GOOD}variant: plane", ["Did you mean 'plain'?"]),
        (f"{GOOD}device: gpu", ["no variant of k fits"]),
        ("kernel: ./k", ["sweep.size", "required"]),
        ("kernel: ./k\nsize: 2.5", ["sweep.size", "whole number"]),
        ("kernel: ./k\nsize: 0", ["sweep.size", "outside"]),
        ("kernel: ./k\nsize: 3e9", ["kernel.yaml", "args.n", "does not fit int32"]),
        ("kernel: ./k\nsize: {start: 1, stop: 1e12, step: 1}", ["the limit is 2,000,000"]),
        (f"{GOOD}toggles: {[f'-f{n}' for n in range(40)]}", ["the limit is 2,000,000"]),
        (f"{GOOD}where: [size > 0, size > 9]", ["sweep.where", "'size > 9' excludes 1"]),
        (f"{GOOD}where: szie > 9", ["Did you mean 'size'?"]),
        (f"{GOOD}where: size.__class__", ["sweep.where", "fails"]),
        (f"{GOOD}where: size^2 > 9", ["write **"]),
        (f"{GOOD}flags: [-O2, -Wl,-z,now]", ["not a flag set", '"-O2 -Wl,-z,now"']),
        (f"{GOOD}flags: [-fsanitize=address,undefined]", ["not a flag set"]),
        (f"{GOOD}flags: ['–O2']", ["typographic dash"]),
        (f"{GOOD}flags: '-Wl,-rpath,${{ORIGIN}}'", ["ORIGIN", "\\${"]),
        (f"{GOOD}env: {{MODE: [on, off]}}", ["line 3", 'Write "on"']),
        ("kernel: ./k\nsize: 0100", ["line 2", "0100"]),
        (f"{GOOD}size: 9", ["duplicate key size"]),
        (f"{GOOD}\tflags: -O2", ["mine.yaml", "line 3"]),
        (f"{GOOD}baseline: {{variant: plan}}", ["sweep.baseline.variant", "Did you mean 'plain'?"]),
        (f"{GOOD}baseline: {{varient: plain}}", ["Did you mean 'variant'?"]),
        (f"{GOOD}env: {{OMP_NUM_THREADS: [1, 2]}}", ["use `threads`"]),
        (f"{GOOD}params: {{n: 1}}\nflags: [-Dn=2, -O2]", ["'-Dn=2' sets n", "sweep.params.n"]),
        (f"{GOOD}name: ../up", ["cannot name a folder"]),
        (f"{GOOD}flags:\n\t- -O2", ["mine.yaml", "line 4", "Replace the tabs"]),
        (f"{GOOD}flags:\xa0-O2\nthreads: 1", ["mine.yaml", "line 3", "no-break space"]),
        (f"```yaml\n{GOOD}```", ["mine.yaml", "line 1", "backticks"]),
        ("# nothing yet", ["mine.yaml", "key: value"]),
        ("- a list", ["mine.yaml", "key: value"]),
    ],
)
def test_in_a_sweep_file(project, sweep, expected):
    project.triad()
    outcome = project.sweep(sweep).run()
    assert outcome.status == 2 and not project.store.exists()
    assert [part for part in expected if part not in outcome.stderr] == [], outcome.stderr


@pytest.mark.parametrize(
    ("override", "expected"),
    [
        ("measure.timeot=3", "command line: measure.timeot: unknown key. Did you mean 'timeout'?"),
        ("stor=x", "Did you mean 'store'?"),
        ("measure=quik", "Did you mean 'quick'?"),
        ("measure.cache=cool", "Did you mean 'cold'?"),
        ("measure.timeout=soon", "expected a number"),
        ("toolchain.gc.env.A=1", "Did you mean 'gcc'?"),
        ("+sweep=flag", "Did you mean 'flags'?"),
        ("flags", "key=value"),
        ("sweep.size=1,2", "'sweep.size=[1,2]'"),
    ],
)
def test_on_the_command_line(project, override, expected):
    outcome = project.run("+sweep=flags", override)
    assert outcome.status == 2
    assert expected in outcome.stderr


@pytest.mark.parametrize(
    ("typed", "flag_sets"),
    [
        ("[-O2,-O3 -march=native]", ["-O2", "-O3 -march=native"]),
        ("-DN=4", ["-DN=4"]),
        ("-Wl,-z,now", ["-Wl,-z,now"]),
        ("[-DN=4 -Wl,-z,now,-O3]", ["-DN=4 -Wl,-z,now", "-O3"]),
    ],
)
def test_the_quoting_that_an_error_shows_works(project, typed, flag_sets):
    outcome = project.sweep(kernel=project.triad(), size=8).run(f"sweep.flags={typed}")
    assert outcome.status == 2
    (corrected,) = shlex.split(outcome.stderr.partition("like this: ")[2])
    assert [point.flags for point in project.plan(corrected).points] == flag_sets


@pytest.mark.parametrize(
    ("manifest", "expected"),
    [
        ({"referense": "x"}, "Did you mean 'reference'?"),
        ({"reference": "reference.py:triads"}, "no function 'triads'. Did you mean 'triad'?"),
        ({"args": {**TRIAD_ARGS, "n": {"dtype": "int23", "value": 1}}}, "args.n: unknown dtype"),
        ({"args": {**TRIAD_ARGS, "n": {"dtype": "int32", "value": "size / 3"}}}, "does not fit int32"),
        ({"flops": "2 * sise"}, "Did you mean 'size'?"),
        ({"variants": {"plain": {"source": "absent.c", "entry": "f"}}}, "there is no file 'absent.c'"),
    ],
)
def test_in_a_manifest(project, manifest, expected):
    outcome = project.sweep(kernel=project.triad(**manifest), size=8).run()
    assert outcome.status == 2
    assert "kernel.yaml" in outcome.stderr and expected in outcome.stderr
