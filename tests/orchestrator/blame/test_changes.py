import pytest

from orchestrator.blame.changes import FlagDifference
from orchestrator.blame.search import worth_searching


@pytest.mark.parametrize(
    ("old", "new", "changes"),
    [
        ("-O2 -g", "-O3 -march=native", ["-O3 for -O2", "-march=native", "without -g"]),
        ("", "-Xptxas -O1 --param a=1 '-DS=a b'", ["-Xptxas -O1", "--param a=1", "'-DS=a b'"]),
        ("-DN=4 -DM=1 -finline", "-DN=8 -DM=1 -fno-inline", ["-DN=8 for -DN=4", "-fno-inline for -finline"]),
        ("-O0 -O3", "-O3 -O0", ["moving -O3"]),
        ("-mllvm -a", "-mllvm -a -mllvm -b -g -g", ["-mllvm -b", "-g"]),
    ],
)
def test_the_changes_lead_from_one_flag_set_to_the_other(old, new, changes):
    difference = FlagDifference(old, new)
    assert list(map(str, difference.changes)) == changes
    assert (difference.flags([]), difference.flags(difference.changes)) == (old, new)


def test_a_level_is_swapped_and_never_dropped():
    difference = FlagDifference("-O2 -g", "-funroll-loops -O3")
    assert {difference.flags([change]) for change in difference.changes} == {
        "-O2 -g -funroll-loops",
        "-g -O3",
        "-O2",
    }


def test_one_plain_flag_needs_no_search():
    assert not worth_searching("-O2", "-O2 -g")
    assert all(worth_searching("-O2", flags) for flags in ("-O3", "-O2 -ffast-math", "-O2 -g -pipe"))
