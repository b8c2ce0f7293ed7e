"""What a check compares, and when it shows too little."""

import numpy as np
import pytest

from tests.support import TRIAD_ARGS, TRIAD_C

RELU = {
    "right.c": "void f(float *y, const float *x, int n) { while (n--) y[n] = x[n] > 0 ? x[n] : 0; }",
    "copy.c": "void f(float *y, const float *x, int n) { while (n--) y[n] = x[n]; }",
    "reference.py": "def f(x): return {'y': x.clip(0)}",
}
SORTS = """
import numpy as np
def whole(x): return np.sort(x)
def as_list(x): return sorted(x)
def lazy(x): return (value for value in sorted(x))
def partly(x): return np.partition(x, len(x) // 2)
def shorter(x): return np.sort(x)[1:]
def nothing(x): np.sort(x)
"""


def relu(project, **inputs):
    array = {"dtype": "float32", "shape": ["size"]}
    manifest = {
        "args": {"y": array | {"intent": "out"}, "x": array | inputs, "n": TRIAD_ARGS["n"]},
        "reference": "reference.py:f",
        "variants": {name: {"source": f"{name}.c", "entry": "f"} for name in ("right", "copy")},
    }
    return project.sweep(kernel=project.kernel("k", manifest, RELU), size=1000).run()


def test_a_check_that_a_copy_would_pass_says_so(project):
    outcome = relu(project)
    assert list(outcome.rows.status) == ["ok", "ok"]
    assert "weak check: copying 'x' to 'y' would pass" in outcome.stdout


@pytest.mark.parametrize("inputs", [{"range": [-1, 1]}, {"distribution": "normal"}])
def test_one_key_makes_it_sharp(project, inputs):
    outcome = relu(project, **inputs)
    assert outcome.by("variant").status.to_dict() == {"right": "ok", "copy": "wrong"}
    assert "weak check" not in outcome.output


@pytest.mark.parametrize("reference", [None, "k.py:whole"])
def test_returned_values_are_checked(project, reference):
    right, wrong = ["whole", "as_list"], ["lazy", "partly", "shorter", "nothing"]
    manifest = {
        "args": {"x": TRIAD_ARGS["b"]},
        "reference": reference,
        "variants": {name: {"source": "k.py", "entry": name} for name in right + wrong},
    }
    project.sweep(
        kernel=project.kernel("k", manifest, {"k.py": SORTS}), size=500, baseline={"variant": "whole"}
    )
    assert list(project.run().by("variant").status[right + wrong]) == ["ok"] * 2 + ["wrong"] * 4


def test_a_function_may_return_its_output_instead_of_filling_it(project):
    variants = {name: {"source": "k.py", "entry": name} for name in ("right", "wrong")}
    source = "def right(a, b, c, n): return b + 3 * c\ndef wrong(a, b, c, n): return b + c"
    rows = project.sweep(kernel=project.triad(variants, {"k.py": source}), size=100).run().by("variant")
    assert rows.status.to_dict() == {"right": "ok", "wrong": "wrong"}


def test_memory_is_counted_for_the_inputs_and_for_making_them(project, monkeypatch):
    args = TRIAD_ARGS | {"b": TRIAD_ARGS["b"] | {"init": "reference.py:make"}}
    size = 10**6
    monkeypatch.setattr("distributed.system.MEMORY_LIMIT", 4 * size * np.dtype(float).itemsize)
    kernel = project.triad(args=args, reference=None, files={"reference.py": "def make(shape): return 1"})
    assert "out of memory" in project.sweep(kernel=kernel, size=size).run().rows.message[0]


RETURNS = """
import numpy as np
class Later:
    def __init__(self, work): self.work = work
    def __array__(self, dtype=None, copy=None): return self.work()
class Log:
    def __len__(self): return 3
    def __getitem__(self, index): raise AssertionError("it was read")
def lazy(a, b, c, n, misses): return {"a": Later(lambda: b + 3 * c)}
def with_a_count(a, b, c, n, misses):
    assert a.ctypes.data % 256 == b.ctypes.data % 256 == 0
    a[:] = b + 3 * c
    return a, n
def with_a_log(a, b, c, n, misses):
    a[:] = b + 3 * c
    return Log(), Log()
"""


def test_only_a_returned_value_that_stands_for_an_output_is_made_and_judged(project):
    args = TRIAD_ARGS | {"misses": {"dtype": "int64", "shape": [1], "intent": "inout", "fill": 0}}
    files = {"k.py": RETURNS, "reference.py": "def triad(b, c): return {'a': b + 3 * c, 'misses': [0]}"}
    variants = {name: {"source": "k.py", "entry": name} for name in ("lazy", "with_a_count", "with_a_log")}
    rows = project.sweep(kernel=project.triad(variants, files, args=args), size=100).run().by("variant")
    assert list(rows.status) == ["ok"] * 3, list(rows.message)
    assert list(rows.index[rows.message.str.contains("includes making an array")]) == ["lazy"]


def test_a_baseline_that_keeps_its_result_does_not_make_a_right_variant_wrong(project):
    keeps = TRIAD_C.replace("for (", "static double kept[100];\nif (!*kept) for (").replace(
        "a[i] =", "kept[i] ="
    )
    keeps = keeps.replace("}", "while (n--) a[n] = kept[n];\n}")
    # At the larger size it crashes when it is loaded again, which happens during its partner's check.
    again = f'static int calls; if (n > 50 && !calls++ && mkdir("{project.folder}/seen", 0700)) abort();'
    keeps = "#include <stdlib.h>\n#include <sys/stat.h>\n" + keeps.replace("static", f"{again} static")
    kernel = project.triad({"keeps": keeps, "right": TRIAD_C}, reference=None)
    rows = project.sweep(kernel=kernel, size=[50, 100], baseline={"variant": "keeps"}).run().rows
    rows = rows.set_index(["variant", "size"]).sort_index()
    assert list(rows.status["keeps"]) == ["wrong", "crashed"]
    assert list(rows.status["right"]) == ["ok", "ok"]
    assert "right only for the inputs of its first call" in rows.message["keeps", 50]


def test_a_point_that_is_right_by_luck_does_not_make_its_baseline_wrong(project):
    # It is right from its third process on, which is the one that is held against the baseline's own answer.
    luck = f"""static int loaded, is_lucky;
        if (!loaded++) is_lucky = mkdir("{project.folder}/1", 0700) && mkdir("{project.folder}/2", 0700);"""
    fickle = TRIAD_C.replace("for (", f"{luck} for (").replace("a[i] =", "a[i] = !is_lucky ? 1 :")
    kernel = project.triad({"right": TRIAD_C, "fickle": f"#include <sys/stat.h>\n{fickle}"}, reference=None)
    rows = project.sweep(kernel=kernel, size=50, baseline={"variant": "right"}).run().by("variant")
    assert rows.status.to_dict() == {"right": "ok", "fickle": "wrong"}


def test_an_init_may_build_on_another_and_an_output_may_be_sparse(project):
    inits = """
def order(size, rng):
    global drawn
    drawn = rng.permutation(size)
    return drawn
def inverse(): return drawn.argsort()
"""
    source = """void f(int *found, const int *order, const int *inverse, int n) {
        for (int i = 0; i < n; i++) if (inverse[order[i]] != i) __builtin_trap();
        for (int i = 0; i < n; i++) if (order[i] % 3 == 0) found[i] = i;
    }"""
    array = {"dtype": "int32", "shape": ["size"]}
    inputs = {name: array | {"init": f"inits.py:{name}"} for name in ("order", "inverse")}
    args = {"found": array | {"intent": "out"}, **inputs, "n": TRIAD_ARGS["n"]}
    manifest = {"args": args, "variants": {"v": {"source": "f.c", "entry": "f"}}}
    kernel = project.kernel("k", manifest, {"f.c": source, "inits.py": inits})
    rows = project.sweep(kernel=kernel, size=list(range(20, 32))).run().rows
    assert set(rows.status) == {"ok"}, list(rows.message)
