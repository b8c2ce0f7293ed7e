"""A change to anything that a point reads is never answered with its old result."""

import subprocess

from tests.support import TRIAD_C

BY_FACTOR = TRIAD_C.replace("3 *", "FACTOR *")
PYTHON = """import ours
def by_module(a, b, c, n): a[:] = b + ours.FACTOR * c
"""
BY_DATA = """from pathlib import Path
def by_data(a, b, c, n): a[:] = b + int(Path(__file__).with_name(f"{n}.dat").read_text()) * c
"""


def set_factor(project, factor):
    folder = project.folder
    project.write("k/flags.rsp", "@inner.rsp")
    project.write("k/inner.rsp", f"-DFACTOR={factor}")
    project.write("ext/ours.py", f"FACTOR = {factor}")
    project.write("ext/app", f"#!/bin/sh\necho {factor}").chmod(0o755)
    inner = project.write("ext/inner.c", f"int inner(void) {{ return {factor}; }}")
    subprocess.run(["gcc", "-shared", "-fPIC", inner, "-o", folder / "ext/libinner.so"], check=True)


def test_each_kind_of_outside_file_is_noticed(project, monkeypatch):
    outside = project.folder / "ext"
    monkeypatch.setenv("PYTHONPATH", str(outside), prepend=":")
    set_factor(project, 3)
    outer = project.write("ext/outer.c", "int inner(void); int outer(void) { return inner(); }")
    link = [f"-L{outside}", f"-Wl,-rpath,{outside}"]
    subprocess.run(
        ["gcc", "-shared", "-fPIC", outer, "-o", outside / "libouter.so", *link, "-linner"], check=True
    )
    # One kernel each, so that no change is noticed for another's sake.
    kernels = [
        project.triad(
            {"flags": {"source": "a.c", "entry": "triad", "flags": "@flags.rsp"}}, {"a.c": BY_FACTOR}
        ),
        project.triad({"data": {"source": "v.py", "entry": "by_data"}}, {"v.py": BY_DATA, "8.dat": "3"}, "d"),
        project.triad({"module": {"source": "v.py", "entry": "by_module"}}, {"v.py": PYTHON}, "m"),
        project.triad(
            {"library": {"source": "a.c", "entry": "triad", "link": [*link, "-louter"]}},
            {"a.c": "int outer(void);" + TRIAD_C.replace("3 *", "outer() *")},
            "l",
        ),
        project.kernel("p", {"variants": {"program": {"run": [str(outside / "app")], "expect": "3"}}}, {}),
    ]
    project.sweep(kernel=kernels, size=8)
    first = project.run()
    assert list(first.rows.status) == ["ok"] * 5, first.output
    assert "; 0 measured" in project.run().stdout
    set_factor(project, 40)
    project.write("d/8.dat", "40")
    assert list(project.run().rows.status) == ["wrong"] * 5


def test_one_source_in_two_kernels_is_not_taken_for_the_same(project):
    kernels = [project.triad(name=name) for name in ("first", "second")]
    rows = project.sweep(kernel=kernels, size=8, baseline={"kernel": "first"}).run().by("kernel")
    assert rows.verdict["second"] == "unclear"
