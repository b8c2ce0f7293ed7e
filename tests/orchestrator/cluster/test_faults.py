import subprocess
import sys

from tests.support import REPOSITORY


def test_the_short_fault_benchmark(slurm):
    command = [
        sys.executable,
        REPOSITORY / "benchmarks/cluster/faults.py",
        "--faults=5",
        "--batches=3",
        "--seed=1",
    ]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert all(f"{kind}s killed" in done.stdout for kind in ("worker", "job", "driver"))
    assert "store files" in done.stdout and "cache" in done.stdout
