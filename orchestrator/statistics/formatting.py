"""Numbers as people read them. A missing number is an empty string."""

import math

_TIME_UNITS = (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6), ("ns", 1e-9))
_COUNT_PREFIXES = (("T", 1e12), ("G", 1e9), ("M", 1e6), ("k", 1e3), ("", 1.0))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('ch') else 's'}"


def three_digits(value: float) -> str:
    """Three significant digits, with an exponent only at the extremes."""
    if not math.isfinite(value):
        return "" if math.isnan(value) else str(value)
    if value == 0 or not 1e-3 <= abs(value) < 1e6:
        return f"{value:.3g}"
    return f"{value:.{max(0, 2 - math.floor(math.log10(abs(value) * 1.0005)))}f}"


def _scaled(value: float, units: tuple[tuple[str, float], ...]) -> str:
    unit, scale = next((entry for entry in units if abs(value) >= entry[1] * 0.9995), units[-1])
    return f"{three_digits(value / scale)} {unit}"


def format_seconds(seconds: float) -> str:
    return "" if math.isnan(seconds) else _scaled(seconds, _TIME_UNITS)


def format_time(time: float, lo: float, hi: float) -> str:
    """`1.23 ms ±2%`, by the farther bound."""
    if math.isnan(lo):
        return format_seconds(time)
    percent = 100 * max(hi - time, time - lo) / time
    return f"{format_seconds(time)} ±{percent:.{1 if percent < 9.95 else 0}f}%"


def format_ratio(ratio: float, lo: float, hi: float) -> str:
    """`2.10× [2.05, 2.14]`."""
    if math.isnan(ratio):
        return ""
    bounds = "" if math.isnan(lo) else f" [{three_digits(lo)}, {three_digits(hi)}]"
    return f"{three_digits(ratio)}×{bounds}"


def format_verdict(verdict: str, note: str) -> str:
    """`slower (perhaps by less than 5%)`."""
    return f"{verdict} ({note})" if note else verdict


def format_rate(item_rate: float, item_unit: str, gbps: float, gflops: float) -> str:
    """The first rate that the kernel's manifest allows."""
    if not math.isnan(item_rate):
        return f"{_scaled(item_rate, _COUNT_PREFIXES)}{item_unit}/s"
    if not math.isnan(gbps):
        return f"{three_digits(gbps)} GB/s"
    return "" if math.isnan(gflops) else f"{three_digits(gflops)} GFLOP/s"
