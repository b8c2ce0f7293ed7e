"""Kernel Tuner's strategies, in its simulation mode and with their default settings.

Reads a job as JSON, and prints the best time that each strategy found with each seed.
"""

import json
import random
import sys
import tempfile
import warnings
from contextlib import redirect_stdout
from pathlib import Path

import kernel_tuner
import numpy as np

STRATEGIES = (
    *("bayes_opt", "genetic_algorithm", "diff_evo", "pso", "firefly_algorithm", "simulated_annealing"),
    *("dual_annealing", "greedy_ils", "greedy_mls", "mls", "basinhopping", "random_sample"),
)


def write_cache(job: dict, path: Path) -> None:
    names, costs = list(job["params"]), {"compile_time": 0, "verification_time": 0, "benchmark_time": 0}
    cache = {
        ",".join(map(str, values)): {**dict(zip(names, values, strict=True)), "time": time, **costs}
        for *values, time in job["rows"]
    }
    heading = {"device_name": "recorded", "kernel_name": "sgemm", "tune_params_keys": names}
    path.write_text(json.dumps({**heading, "tune_params": job["params"], "cache": cache}))


def best_time(job: dict, cache: Path, strategy: str, seed: int) -> float:
    random.seed(seed)
    np.random.seed(seed)
    results, _ = kernel_tuner.tune_kernel(
        *("sgemm", "__global__ void sgemm() {}", 1, [], job["params"]),
        restrictions=job["where"],
        block_size_names=["BLOCK_X", "BLOCK_Y"],
        strategy=strategy,
        strategy_options={"max_fevals": job["budget"]},
        cache=str(cache),
        simulation_mode=True,
        quiet=True,
        seed=seed,
    )
    timed = [result for result in results if result and isinstance(result.get("time"), float)]
    distinct = {tuple(result[name] for name in job["params"]): result["time"] for result in timed}
    return min(list(distinct.values())[: job["budget"]])


def main() -> None:
    job = json.load(sys.stdin)
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(sys.stderr):
        write_cache(job, cache := Path(folder, "cache.json"))
        found = {name: [best_time(job, cache, name, seed) for seed in job["seeds"]] for name in STRATEGIES}
    json.dump(
        {f"Kernel Tuner {kernel_tuner.__version__} {name}": own for name, own in found.items()}, sys.stdout
    )


if __name__ == "__main__":
    main()
