from tests.support import TRIAD_ARGS, TRIAD_C, requires_tool

CHOSEN = """
#if BITS == 64 && !defined(__FAST_MATH__)
typedef double real;
#else
typedef float real;
#endif
""" + TRIAD_C.replace("double", "real")


def test_flag_sets_share_one_reading_and_macros_do_not(project):
    requires_tool("gcc")
    project.write("cc", f'#!/bin/sh\necho "$@" >> {project.folder}/calls\nexec gcc "$@"\n').chmod(0o755)
    flags = ["-O1", "-O2 -g0 -flto", "-O3 -funroll-loops -s"]
    project.sweep(kernel=project.triad({"plain": CHOSEN}), size=9, flags=flags, params={"BITS": [32, 64]})
    outcome = project.run("toolchain.gcc.cc=./cc")
    rows = outcome.rows.sort_values("param_BITS")
    assert list(rows.status) == ["build_failed"] * 3 + ["ok"] * 3, list(rows.message)
    assert all("'a' is float32" in message for message in rows.message[:3])
    calls = (project.folder / "calls").read_text().splitlines()
    assert sum("-DBITS=64 -O0 -g" in call for call in calls) == 1
    assert not any("-O0" in command for command in outcome.dataset.build_command.values)


def test_a_build_is_not_refused_for_the_types_that_other_flags_gave(project):
    requires_tool("gcc")
    kernel = project.triad({"plain": CHOSEN})
    rows = (
        project.sweep(kernel=kernel, size=9, flags=["-ffast-math", "-O1"], params={"BITS": 64})
        .run()
        .by("flags")
    )
    assert rows.status["-O1"] == "ok" != rows.status["-ffast-math"]


def test_other_views_of_the_same_arguments_run(project):
    requires_tool("gcc")
    body = "{ for (int i = 0; i < n; i++) ((double *)a)[i] = ((double *)b)[i] + 3 * ((double *)c)[i]; }"
    headings = {
        "untyped": "void triad(void *a, const char *b, __UINT16_TYPE__ *c, short n, void *stream)",
        "packed": "#include <stdint.h>\nvoid triad(double _Complex *a, struct x *b, uintptr_t c, int n)",
        "struct": "struct two { void *a, *b; };\n#define a s.a\n#define b s.b\n"
        "void triad(struct two s, void *c, int n)",
    }
    args = {**TRIAD_ARGS, "stream": {"dtype": "size_t", "value": 0}}
    files = {"reference.py": "def triad(b, c, **others):\n    return {'a': b + 3 * c}"}
    kernel = project.triad({name: text + body for name, text in headings.items()}, files, args=args)
    rows = project.sweep(kernel=kernel, size=8).run().rows
    assert list(rows.status) == ["ok"] * 3, list(rows.message)
