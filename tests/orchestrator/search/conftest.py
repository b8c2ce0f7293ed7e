import pytest

# The time is least at X=3, Y=2. X=0 is faster still, and wrong.
VALLEY = """
#include <stdlib.h>
void valley(double *a, const double *b, int x, int y) {
    for (volatile int i = 0; x && i < 2000 * (1 + 8 * (abs(x - 3) + abs(y - 2))); i++) continue;
    a[0] = x ? 2 * b[0] : -1;
}
"""


@pytest.fixture
def valley(project):
    """Writes a kernel whose params need no builds, and a sweep of it."""

    def write(manifest=None, source=VALLEY, **sweep):
        keys = {
            "args": {
                "a": {"dtype": "float64", "shape": [1], "intent": "out"},
                "b": {"dtype": "float64", "shape": [1]},
                "x": {"dtype": "int32", "value": "X"},
                "y": {"dtype": "int32", "value": "Y"},
            },
            "params": {name: {"default": 1, "macro": False} for name in "XY"},
            "reference": "reference.py:valley",
            "variants": {"plain": {"source": "valley.c", "entry": "valley"}},
            **(manifest or {}),
        }
        files = {"valley.c": source, "reference.py": "def valley(b, x, y):\n    return {'a': 2 * b}\n"}
        kernel = project.kernel("valley", {k: v for k, v in keys.items() if v is not None}, files)
        return project.sweep(
            **{"kernel": kernel, "size": 1, "params": {"X": [1, 0, 2, 3], "Y": [1, 2]}, **sweep}
        )

    return write
