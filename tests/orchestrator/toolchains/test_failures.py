"""What real compilers print when they fail, and what of it the user sees."""

import json
import shlex
import subprocess

import pytest

from analysis.__main__ import main as analysis
from orchestrator.toolchains.failures import build_failure
from tests.support import TRIAD_C, requires_tool

NOISY = "int error(void) { int error; }\n#warning error: not this one\n"
LINK = "-Wall -shared -Wl,-t -o k.so"
FILES = {
    "error.c": NOISY + "int f(void) { return nothing; }\nint g(void) { return later; }",
    "twice.c": NOISY,
    "absent.c": "void absent(void);\nint main(void) { absent(); }",
    "opcode.c": NOISY + 'void f(void) { __asm__("frobnicate"); }',
    "k.f90": "subroutine k\n  integer :: unused\n  implicit nothing\nend",
    "Makefile": "all:\n\tgcc -Werror=vla -c twice.c\n\tgcc absent.c\nlost: lost.h\n",
    "k.ptx": ".version 6.0\n.target sm_35\n",
}


@pytest.mark.parametrize(
    ("command", "first", "named"),
    [
        (f"gcc error.c {LINK}", "error.c:3:22: error:", "nothing"),
        (f"clang error.c {LINK}", "error.c:3:22: error:", "nothing"),
        (f"gcc twice.c twice.c {LINK}", "twice.c:(.text", "multiple definition"),
        (f"clang twice.c twice.c {LINK}", "twice.c:(.text", "multiple definition"),
        (f"gcc twice.c -lnowhere {LINK}", "cannot find -lnowhere", "ld returned"),
        (f"gcc twice.c -Wl,--nonsense {LINK}", "unrecognized option", "--nonsense"),
        (f"gcc opcode.c {LINK}", "Error: ", "frobnicate"),
        (f"gcc -fnonsense twice.c {LINK}", "gcc: error:", "-fnonsense"),
        (f"gfortran k.f90 {LINK}", "k.f90:3:", "Error: "),
        ("make", "undefined reference", "absent"),
        ("make lost", "No rule to make target", "lost.h"),
        (
            "sh -c 'ptxas -arch=sm_35 k.ptx; echo mkoffload: fatal error: as returned 1 exit status'",
            "ptxas fatal",
            "sm_35",
        ),
    ],
)
def test_the_first_real_complaint_leads(tmp_path, command, first, named):
    requires_tool("clang", "gfortran", "ptxas")
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    options = {"cwd": tmp_path, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    log = subprocess.run(["env", "LC_ALL=C", *shlex.split(command)], **options).stdout
    cause = build_failure(command, log).cause
    assert first in cause.splitlines()[0] and named in cause, (cause, log)
    assert not any(
        noise in cause for noise in ("not this one", "later", "crti.o", str(tmp_path.parent), "/tmp/")
    )


def test_equal_failures_are_shown_once_and_their_logs_are_stored(project, capsys):
    mistakes = "".join(f"int f{n}(void) {{ return undeclared_{n}; }}\n" for n in range(150))
    variants = {
        "broken": "#include <stdio.h>\n" + mistakes,
        "clashing": {"source": "clashing.c", "entry": "triad"},
        "overridden": "#include <stdio.h>\n#define TILE 4\n" + TRIAD_C,
    }
    params = {"BUFSIZ": 8, "TILE": 8, "div": {"default": 8, "variants": ["clashing"]}}
    kernel = project.triad(variants, {"clashing.c": "#include <stdlib.h>\n" + TRIAD_C}, params=params)
    outcome = project.sweep(kernel=kernel, size=[8, 9], params={"TILE": [8, 16]}).run()
    assert outcome.stderr.count("error: 'undeclared_0'") == outcome.stderr.count("the param 'div'") == 1
    assert outcome.stderr.count("a system header uses that name") == 1
    for message in outcome.rows.query("variant == 'overridden'").message:
        assert "'BUFSIZ' is lost: a system header" in message and "'TILE' is lost: the source" in message

    assert analysis(["show", "results.zarr", "mine"]) == 0
    shown = capsys.readouterr().out
    assert shown.count("error: 'undeclared_0'") == 1 and shown.count("(1)") == 5
    hint = next(line for line in outcome.stdout.splitlines() if "whole output" in line)
    assert analysis(shlex.split(hint.partition("-m analysis")[2])) == 0
    logs = capsys.readouterr().out
    assert logs.count("error: 'undeclared_149'") == 1 and logs.count("$ gcc") == 4
    assert analysis(["log", "results.zarr", "mine", "--where", "status == 'ok'", "--json"]) == 0
    builds = json.loads(capsys.readouterr().out)["builds"]
    assert len(builds) == 2 and all("redefined" in build["log"] for build in builds)


def test_data_that_looks_like_code_stays_and_what_is_left_out_is_named(project):
    source = """#include <stdio.h>
int main(int n, char **names) { while (--n) if (!fopen(names[n], "rb")) return perror(names[n]), 1; }"""
    build = ["{cc}", "{flags}", "p.c", "-o", "p"]
    variants = {
        "data": {"build": build, "run": ["./p", "text.dat", "binary.dat", "package.deb"]},
        "executable": {"build": build, "run": ["./p", "data/{F}"]},
    }
    manifest = {"params": {"F": {"default": "tool", "macro": False}}, "variants": variants}
    files = {"p.c": source, "text.dat": "\x7fELF is how it begins", "package.deb": "!<arch>\n"}
    kernel = project.kernel("k", manifest, files)
    for name, mode in (("binary.dat", 0o644), ("data/tool", 0o755)):
        project.write(f"k/{name}", "\x7fELF\2\1\1").chmod(mode)
    rows = project.sweep(kernel=kernel, size=1).run().by("variant")
    assert rows.status["data"] == "ok", rows.message["data"]
    assert "products of an earlier build: data/tool." in rows.message["executable"]
