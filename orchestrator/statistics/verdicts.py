"""The rule that turns a ratio into a word."""

from collections.abc import Sequence

from orchestrator.statistics.intervals import Interval, ratio_interval

DEFAULT_THRESHOLD = 0.05


def judge(ratio: Interval, strict: Interval, threshold: float) -> str:
    """`ratio` is the 95% interval and `strict` the 99% one. NaN bounds give `unclear`.

    A winner needs the stricter interval because a sweep makes many comparisons.
    """
    upper, lower = 1 + threshold, 1 / (1 + threshold)
    if strict.lo > 1 and ratio.estimate > upper:
        return "slower"
    if strict.hi < 1 and ratio.estimate < lower:
        return "faster"
    if lower <= ratio.lo and ratio.hi <= upper:
        return "same"
    return "unclear"


def compare_paired(
    times: Sequence[float], baseline: Sequence[float], threshold: float = DEFAULT_THRESHOLD
) -> tuple[Interval, str]:
    """The ratio and verdict from one time per round for each side."""
    ratio = ratio_interval(times, baseline)
    return ratio, judge(ratio, ratio_interval(times, baseline, 0.99), threshold)
