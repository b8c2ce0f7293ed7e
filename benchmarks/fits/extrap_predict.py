"""Extra-P's predictions, as JSON from stdin to stdout. Runs in an environment that has `extrap`."""

import json
import sys
import time
import warnings
from importlib.metadata import version

from extrap.entities.callpath import Callpath
from extrap.entities.coordinate import Coordinate
from extrap.entities.measurement import Measurement
from extrap.entities.metric import Metric
from extrap.modelers.single_parameter.basic import SingleParameterModeler
from extrap.modelers.single_parameter.segmented import SegmentedModeler


def predict(modeler, case):
    measurements = [
        Measurement(Coordinate(size), Callpath("kernel"), Metric("time"), [seconds])
        for size, seconds in zip(case["sizes"], case["times"], strict=True)
    ]
    model = modeler().create_model(measurements)
    return float(model.hypothesis.function.evaluate(case["target_size"]))


def main():
    warnings.simplefilter("ignore")
    cases = json.load(sys.stdin)
    started = time.process_time()
    default = [predict(SingleParameterModeler, case) for case in cases]
    seconds = time.process_time() - started
    segmented = [predict(SegmentedModeler, case) for case in cases]
    json.dump(
        {"version": version("extrap"), "default": default, "segmented": segmented, "seconds": seconds},
        sys.stdout,
    )


if __name__ == "__main__":
    main()
