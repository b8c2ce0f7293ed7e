"""Predictions beside Extra-P's, on the same curves.

    python -m venv /tmp/extrap && /tmp/extrap/bin/pip install extrap
    python benchmarks/fits/compare.py --extrap-python /tmp/extrap/bin/python

Exits 1 if a target is missed on the seeded curves. Tune with --develop, which draws other curves.
"""

import argparse
import hashlib
import json
import subprocess
import sys
import time
from dataclasses import asdict
from pathlib import Path

import pandas as pd
from curves import DEVELOPMENT_SEED, REPORTED_SEED, Case, recorded_cases, seeded_cases

HERE = Path(__file__).parent


def ask_extrap(cases: list[Case], python: str, cache: Path | None) -> dict:
    question = json.dumps([asdict(case) for case in cases]).encode()
    kept = cache / f"{hashlib.sha256(question).hexdigest()[:16]}.json" if cache else None
    if kept and kept.exists():
        return json.loads(kept.read_bytes())
    command = [python, str(HERE / "extrap_predict.py")]
    answer = subprocess.run(command, input=question, stdout=subprocess.PIPE, check=True).stdout
    if kept:
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_bytes(answer)
    return json.loads(answer)


def judge(cases: list[Case], extrap: dict) -> pd.DataFrame:
    from analysis.fitting import fit_curve

    started = time.process_time()
    ours = [fit_curve(case.sizes, case.times).prediction(case.target_size) for case in cases]
    milliseconds = [
        1e3 * seconds / len(cases) for seconds in (time.process_time() - started, extrap["seconds"])
    ]
    print("CPU time per curve: ours {:.1f} ms, Extra-P {:.1f} ms".format(*milliseconds))
    return pd.DataFrame(
        {
            "family": case.family,
            "ours": abs(our.estimate / case.true_time - 1),
            "extrap": abs(default / case.true_time - 1),
            "segmented": abs(segmented / case.true_time - 1),
            "covered": our.lo <= case.measured_time <= our.hi,
            "width": our.hi / our.lo,
        }
        for case, our, default, segmented in zip(
            cases, ours, extrap["default"], extrap["segmented"], strict=True
        )
    )


def summarise(errors: pd.DataFrame) -> dict:
    return {
        "curves": len(errors),
        **{f"{name} %": 100 * errors[name].median() for name in ("ours", "extrap", "segmented")},
        "ratio": errors["ours"].median() / errors["extrap"].median(),
        "ours p90 %": 100 * errors["ours"].quantile(0.9),
        "extrap p90 %": 100 * errors["extrap"].quantile(0.9),
        "covered %": 100 * errors["covered"].mean(),
        "hi/lo": errors["width"].median(),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--extrap-python", default=sys.executable)
    parser.add_argument("--cache", type=Path, help="a folder that keeps Extra-P's answers")
    parser.add_argument("--develop", action="store_true")
    parser.add_argument("--sweeps", type=Path, default=HERE / "sweeps.csv", help="written by record.py")
    options = parser.parse_args()

    cases = seeded_cases(DEVELOPMENT_SEED if options.develop else REPORTED_SEED)
    extrap = ask_extrap(cases, options.extrap_python, options.cache)
    seeded = judge(cases, extrap)
    rows = {name: summarise(errors) for name, errors in seeded.groupby("family", sort=False)}
    overall = rows["all seeded"] = summarise(seeded)
    met = overall["ratio"] <= 0.7 and all(row["ratio"] <= 1 for row in rows.values())
    met = met and 90 <= overall["covered %"] <= 98
    if options.sweeps.exists():
        cases = recorded_cases(options.sweeps)
        rows["real sweeps"] = summarise(judge(cases, ask_extrap(cases, options.extrap_python, options.cache)))
    print(f"Median relative error of the prediction, beside Extra-P {extrap['version']}")
    print(pd.DataFrame.from_dict(rows, orient="index").round(2).to_string())
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
