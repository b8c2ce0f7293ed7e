"""How soon `--help` and a config error answer, beside importing Hydra alone."""

import statistics
import subprocess
import sys
import time

COMMANDS = {
    "import hydra": (["-c", "import hydra"], 0),
    "--help": (["-m", "orchestrator", "--help"], 0),
    "misspelt key": (["-m", "orchestrator", "+sweep=flags", "sweep.sise=4"], 2),
    "misspelt variant": (["-m", "orchestrator", "+sweep=flags", "sweep.variant=plane"], 2),
}


def seconds_of(arguments: list[str], status: int) -> float:
    start = time.perf_counter()
    assert subprocess.run([sys.executable, *arguments], capture_output=True).returncode == status
    return time.perf_counter() - start


repeats = [{name: seconds_of(*command) for name, command in COMMANDS.items()} for _ in range(11)]
for name in COMMANDS:
    ratio = statistics.median(repeat[name] / repeat["import hydra"] for repeat in repeats)
    print(f"{name:18}{statistics.median(repeat[name] for repeat in repeats):6.2f} s{ratio:6.2f}×")
