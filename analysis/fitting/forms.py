"""The formulas that a regime can take, and how plausible each is before any data is seen."""

from dataclasses import dataclass

import numpy as np

FREE_POWER_STEP = 0.04


@dataclass(frozen=True)
class Term:
    """One term of a formula: size^power · log2(size)^logs."""

    power: float = 0.0
    logs: int = 0

    def __call__(self, sizes: np.ndarray) -> np.ndarray:
        return np.asarray(sizes**self.power * np.log2(np.maximum(sizes, 2)) ** self.logs)

    def text(self, name: str) -> str:
        """The term as a formula prints it; empty for a constant."""
        base = name if name.isidentifier() else f"({name})"
        power = {0: "", 1: base}.get(self.power, f"{base}^{round(self.power, 3):g}")  # type: ignore[call-overload]
        logs = ("", f"log2({name})", f"log2({name})^2")[self.logs]
        return "·".join(filter(None, (power, logs)))


@dataclass(frozen=True)
class Form:
    """A leading term and at most one lower one. A free form's power is fitted, not chosen.

    On real hardware the cost of a unit of work also wanders with the size. `drift` is how far it does
    so over a factor of e in size, as a multiple of the noise.
    """

    leading: Term
    lower: Term | None = None
    is_free: bool = False
    drift: float = 0.0

    @property
    def terms(self) -> tuple[Term, ...]:
        return (self.leading,) if self.lower is None else (self.leading, self.lower)


_USUAL_GROWTH = {
    Term(0): 0.10,
    Term(1): 0.20,
    Term(2): 0.20,
    Term(3): 0.15,
    Term(4): 0.005,
    Term(1, 1): 0.04,
    Term(2, 1): 0.03,
    Term(3, 1): 0.004,
    Term(1, 2): 0.002,
    Term(0, 1): 0.005,
    Term(0.5): 0.005,
    Term(1.5): 0.01,
}
_DRIFT_PRIOR = {0.0: 0.5, 2.5: 0.15, 8.0: 0.35}
_FREE_POWERS = np.arange(-1.12, 4.2, FREE_POWER_STEP) + FREE_POWER_STEP / 2
_FREE_WEIGHTS = np.where((_FREE_POWERS > 0.3) & (_FREE_POWERS < 3.2), 1, 0.1)


def _forms_of(leading: Term, is_free: bool) -> dict[Form, float]:
    shares: dict[Term | None, float] = {None: 1.0}
    if leading.power > 0.3 or leading.logs:
        shares[Term()] = 1.0
    if not is_free and leading.power in (2, 3, 4) and not leading.logs:
        shares[Term(leading.power - 1)] = 0.3
    drifts = {0.0: 1.0} if is_free else _DRIFT_PRIOR
    return {
        Form(leading, lower, is_free, drift): share / sum(shares.values()) * drift_share
        for lower, share in shares.items()
        for drift, drift_share in drifts.items()
    }


_GROWTHS = [*_USUAL_GROWTH, *(Term(float(power)) for power in _FREE_POWERS)]
_BY_GROWTH = [_forms_of(term, term not in _USUAL_GROWTH) for term in _GROWTHS]

# Forms with one leading term lie side by side.
FORMS = [form for forms in _BY_GROWTH for form in forms]
GROWTH_OF_FORM = np.repeat(np.arange(len(_GROWTHS)), [len(forms) for forms in _BY_GROWTH])
FIRST_FORM_OF_GROWTH = np.searchsorted(GROWTH_OF_FORM, np.arange(len(_GROWTHS)))
FORM_PRIOR = np.array([share for forms in _BY_GROWTH for share in forms.values()])
GROWTH_PRIOR = np.concatenate(
    [list(_USUAL_GROWTH.values()), _FREE_WEIGHTS / _FREE_WEIGHTS.sum() * (1 - sum(_USUAL_GROWTH.values()))]
)
POWERS = np.array([form.leading.power for form in FORMS])
IS_FREE = np.array([form.is_free for form in FORMS])
HAS_LOWER = np.array([form.lower is not None for form in FORMS])
LOGS = np.array([form.leading.logs for form in FORMS])
_LOWER_POWERS = np.array([form.lower.power if form.lower else 0.0 for form in FORMS])
HAS_LOWER_POWER = _LOWER_POWERS > 0
DRIFTS = np.array([form.drift for form in FORMS])


def term_values(sizes: np.ndarray, unit: float) -> np.ndarray:
    """The leading term, the lower one and the leading one's derivative in its power, by size and form.

    `unit` is a size, and keeps powers in range.
    """
    scaled = sizes[:, None] / unit
    leading = scaled**POWERS * np.log2(np.maximum(sizes[:, None], 2)) ** LOGS
    return np.array([leading, scaled**_LOWER_POWERS * HAS_LOWER, leading * np.log(scaled)])
