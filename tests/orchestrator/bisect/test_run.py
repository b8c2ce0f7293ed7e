"""`bisect=true` on a real history."""

import re
from unittest import mock

from orchestrator.model.evidence import Evidence
from orchestrator.toolchains.programs import ProgramToolchain
from tests.repositories import Repository
from tests.support import TRIAD_C

# It prints its time, so that no noise can reach the test.
MAIN = '#include <stdio.h>\nint main(void) {{ puts("took {} s, says version {}"); }}\n'
PROGRAM = {"build": "{cc} main.c -o prog", "run": "./prog", "time": {"regex": r"took (\S+)", "unit": "s"}}


def test_the_first_slower_and_the_first_wrong_commit_with_their_causes(project):
    repo = Repository(project.folder)
    project.triad({"plain": TRIAD_C, "program": PROGRAM})
    repo.git("add", "k")
    changes = {
        "Start": {"k/main.c": MAIN.format("0.00010", 1)},
        "Tidy": {"k/main.c": MAIN.format("0.00010", 2)},
        "Write": {"README": "words"},
        "Break": {"k/main.c": "no C", "k/plain.c": None},
        "Mend": {"k/main.c": MAIN.format("0.00010", 3), "k/plain.c": TRIAD_C},
        "Slow down [a bit]": {"k/main.c": MAIN.format("0.00015", 3)},
        "Spoil": {"k/plain.c": TRIAD_C.replace("3 *", "4 *")},
        "Comment": {"k/main.c": MAIN.format("0.00015", 3) + "/* done */"},
    }
    at = {subject: repo.commit(subject, files) for subject, files in changes.items()}
    project.sweep(kernel="k", size=100, revision=["HEAD~7", "HEAD"])
    assert "k has 7 commits from HEAD~7 to HEAD" in project.run("bisect=true", "dry_run=true").stdout
    assert "give a good and a bad revision" in project.run("bisect=true", "sweep.revision=HEAD").stderr
    outcome = project.run("bisect=true", "measure.budget=0", "measure.threshold=0.2")
    slower, wrong, mended = (at[subject][:10] for subject in ("Slow down [a bit]", "Spoil", "Mend"))
    firsts = re.findall("^First .*", outcome.stdout, re.MULTILINE)
    assert firsts == [
        f"First wrong commit: {wrong} Spoil",
        f"First slower commit: {slower} Slow down [a bit]",
    ]
    assert f"Skipped: {at['Break'][:10]}" in outcome.stdout
    assert f"`{slower}` is 1.50× slower than `{mended}`" in outcome.stdout
    assert f"`{wrong}` gives a wrong result" in outcome.stdout
    row = outcome.by(["variant", "revision"]).loc["program", slower]
    assert (row.commit, row.verdict) == (at["Slow down [a bit]"], "slower")
    attributes = outcome.dataset.attrs
    assert [found["steps"][0]["commit"] for found in attributes["bisect"]] == [at["Spoil"], row.commit]
    assert attributes["planned"] == len(outcome.rows) == 8


def test_a_worse_objective_is_named_and_not_taken_for_the_time(project):
    repo = Repository(project.folder)
    packer = PROGRAM | {"metrics": {"packed": {"regex": r"version (\d+)"}}, "objective": "packed"}
    project.kernel("k", {"variants": {"program": packer}}, {})
    sizes = {"Start": 100, "Tidy": 101, "Pack loosely": 200, "Tidy again": 201}
    at = {
        subject: repo.commit(subject, {"k/main.c": MAIN.format("0.00010", n)}) for subject, n in sizes.items()
    }
    project.sweep(kernel="k", revision=["HEAD~3", "HEAD"])
    builds = mock.patch.object(ProgramToolchain, "_evidence", return_value=Evidence("host"))
    with builds as second_builds:
        printed = project.run("bisect=true", "measure.budget=0", evidence=True).stdout
    assert f"First slower commit: {at['Pack loosely'][:10]} Pack loosely" in printed
    assert re.search(r"That commit alone is 1\.98×.* worse in packed than", printed)
    assert "for the time alone" in printed and "× slower" not in printed
    explained = {call.args[0].spec.revision for call in second_builds.call_args_list}
    assert explained == {"HEAD~3", "HEAD", at["Tidy"][:10], at["Pack loosely"][:10]}


def test_a_wrong_commit_that_crashes_when_measured_again_is_not_called_right(project):
    repo, mark = Repository(project.folder), project.folder / "ran"
    checked = PROGRAM | {"output": {"regex": r"version (\d+)"}}
    project.kernel("k", {"variants": {"program": checked}}, {})
    once = f'main(void) {{ if (!fopen("{mark}", "wx")) __builtin_trap();'
    repo.commit("Start", {"k/main.c": MAIN.format("0.00010", 1)})
    repo.commit("Spoil", {"k/main.c": MAIN.format("0.00010", 2).replace("main(void) {", once)})
    project.sweep(kernel="k", revision=["HEAD~1", "HEAD"])
    printed = project.run("bisect=true", "measure.budget=0").stdout
    assert "was wrong, but that did not recur: measured again, it was crashed" in printed
