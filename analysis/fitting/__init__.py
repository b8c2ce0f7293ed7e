"""Models of time: over size (`fit_curve`), over threads or ranks, and against the roofline."""

from analysis.fitting.curve import Curve
from analysis.fitting.sizes import fit_curve

__all__ = ["Curve", "fit_curve"]
