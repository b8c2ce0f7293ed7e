"""The little that the driver keeps of each row."""

import math
from typing import NamedTuple

from orchestrator.model.points import Point
from orchestrator.model.rows import Row


class Result(NamedTuple):
    """A row's point and main figures, for modes and the terminal."""

    point: Point
    baseline: Point | None
    reused: bool
    region: str = ""
    status: str = ""
    message: str = ""
    verdict: str = ""
    checked_against: str = ""
    code_hash: str = ""
    code_key: str = ""
    device_name: str = ""
    item_unit: str = ""
    time: float = math.nan
    time_lo: float = math.nan
    time_hi: float = math.nan
    ratio: float = math.nan
    ratio_lo: float = math.nan
    ratio_hi: float = math.nan
    item_rate: float = math.nan
    gbps: float = math.nan
    gflops: float = math.nan
    verdict_note: str = ""
    implausible: int = 0


def result_of(point: Point, baseline: Point | None, row: Row, reused: bool = False) -> Result:
    values = {name: getattr(row, name) for name in Result._field_defaults}
    return Result(point, baseline, reused, **values)
