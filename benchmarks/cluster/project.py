"""The project folder that the cluster benchmarks run in."""

from pathlib import Path

import yaml

_SOURCE = """
#include <unistd.h>
void triad(double *a, const double *b, int n) {
    if (NAP) usleep(NAP);
    for (int pass = 0; pass < PASSES; pass++) {
        for (int i = 0; i < n; i++) a[i] = 3 * b[i];
        __asm__ volatile("" ::: "memory");
    }
}
"""
_MANIFEST = {
    "args": {
        "a": {"dtype": "float64", "shape": ["size"], "intent": "out"},
        "b": {"dtype": "float64", "shape": ["size"]},
        "n": {"dtype": "int32", "value": "size"},
    },
    "reference": "reference.py:triad",
}
ARGUMENTS = ["--config-dir", "conf", "+sweep=bench"]


def write_project(
    folder: Path, sizes: range, flags: list[str], nap_microseconds: int = 0, passes: int = 1
) -> None:
    """There is one batch for each size."""
    variant = {"source": "triad.c", "entry": "triad", "flags": f"-DNAP={nap_microseconds} -DPASSES={passes}"}
    files = {
        "kernel/triad.c": _SOURCE,
        "kernel/reference.py": "def triad(b, n):\n    return {'a': 3 * b}\n",
        "kernel/kernel.yaml": yaml.safe_dump({**_MANIFEST, "variants": {"plain": variant}}, sort_keys=False),
        "conf/sweep/bench.yaml": yaml.safe_dump({"kernel": "./kernel", "size": list(sizes), "flags": flags}),
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
