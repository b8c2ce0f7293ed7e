"""Replays searches on the recorded space: how near the best does each get with 5% of the points?

    python benchmarks/search/compare.py [--kernel-tuner PYTHON]

Run it from the repository's root. The product's planner, sampler and batch sizes choose the points, and the
record answers in place of the GPU. The baseline counts against the budget.
"""

import argparse
import json
import subprocess
from collections.abc import Mapping
from itertools import islice
from pathlib import Path

import pandas as pd

from orchestrator.planning.compose import compose
from orchestrator.planning.plan import Plan, make_plan
from orchestrator.search.problems import find_problems
from orchestrator.search.sampler import Sampler, batch_size

HERE = Path(__file__).parent
NEAR = 1.05


def best_time(plan: Plan, times: Mapping[tuple, float], budget: int, kind: str, seed: int) -> float:
    [problem] = find_problems(plan)
    sampler, found = Sampler(problem, plan.rules.allow, kind, seed), []
    batch = [sampler.adopt(problem.openers[0].id, problem.openers[0].coordinates())]
    while batch:
        for point in batch:
            found.append(times[tuple(value for _, value in point.params)])
            sampler.tell(point, found[-1])
        batch = list(islice(iter(sampler.ask, None), min(batch_size(len(found)), budget - len(found))))
    return min(found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--record", default=HERE / "sgemm.csv")
    parser.add_argument("--share", type=float, default=0.05)
    parser.add_argument("--seeds", type=int, nargs=2, default=[0, 20], metavar=("FIRST", "STOP"))
    parser.add_argument("--kernel-tuner", metavar="PYTHON", help="an interpreter that has kernel_tuner")
    options = parser.parse_args()
    plan = make_plan(compose(["+sweep=sgemm", "search=tpe"], [str(HERE / "conf")]).validate())
    params = dict(sorted(plan.config.sweep.params.items()))
    times = pd.read_csv(options.record).set_index(list(params))["microseconds"].fillna(1e20).to_dict()
    best, budget, seeds = min(times.values()), int(options.share * len(times)), range(*options.seeds)
    near = sum(time <= NEAR * best for time in times.values())
    print(f"{len(times):,} points, {near} within 5% of the best ({best} µs); budget {budget}; {seeds}")

    found = {
        kind: [best_time(plan, times, budget, kind, seed) for seed in seeds] for kind in ("tpe", "random")
    }
    if options.kernel_tuner:
        job = {"params": params, "where": plan.config.sweep.where, "budget": budget, "seeds": list(seeds)}
        job["rows"] = [[*values, time] for values, time in times.items()]
        command = [options.kernel_tuner, HERE / "with_kernel_tuner.py"]
        found |= json.loads(subprocess.check_output(command, input=json.dumps(job), text=True))
    ratios = pd.DataFrame(found) / best
    table = {"within 5%": (ratios <= NEAR).sum(), "of the first 10": (ratios[:10] <= NEAR).sum()}
    print(pd.DataFrame(table | {"median": ratios.median(), "worst": ratios.max()}).round(3).to_string())


if __name__ == "__main__":
    main()
