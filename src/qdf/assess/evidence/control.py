"""A held-out error beside its control: the same folds, filled with shuffled rows of each group.

Holding out many rows at once leaves fewer to train on, which raises the error of independent rows
too. Only what exceeds the control is due to dependence.
"""

from typing import NamedTuple

import numpy as np
from numpy import ndarray
from scipy.special import stdtr

from qdf.rules.catalogue import updating_rules
from qdf.rules.gaussian import Gaussian
from qdf.rules.rule import Rule
from qdf.rules.sample import Sample

FOLDS = 10
# The least excess that matters is the larger of these: in points, and as a share of the control.
LEAST_POINTS, LEAST_SHARE = 0.01, 0.1
SHRUNKEN = Gaussian(1.0, 0.5)  # Stands for the RDF.
_SPARE = 3  # Rows in all, for each variable.


class Contrast(NamedTuple):
    rule: str
    error: float
    control: float  # The mean over the shuffles.
    shuffles: int
    p_value: float  # One-sided: that a shuffle would give so high an error.

    @property
    def excess(self) -> float:
        return self.error - self.control

    @property
    def large(self) -> bool:
        return exceeds(self.error, self.control)


def probes(sample: Sample) -> dict[str, Rule]:
    """The rules that are quick enough to be tried on many shuffles."""
    rules = updating_rules().items()
    plain = {name: rule for name, rule in rules if not rule.shortfall(sample.sizes, sample.p)}
    # With few rows to spare the plain rules are too noisy to show what would flatter the RDF.
    return plain if plain and sample.rows >= _SPARE * sample.p else plain | {"rdf": SHRUNKEN}


def exceeds(error: float, baseline: float) -> bool:
    return bool(error - baseline >= max(LEAST_POINTS, LEAST_SHARE * baseline))


def contrast(rule: str, error: float, controls: ndarray, rows: int) -> Contrast | None:
    """The p-value is from the t prediction interval, since counting would take thousands more.

    None if the error, or nearly every control, is undefined.
    """
    controls = controls[np.isfinite(controls)]
    if np.isnan(error) or len(controls) < 2:
        return None
    # An error moves a row at a time, however alike the shuffles happen to be.
    spread = max(controls.std(ddof=1), 1 / rows) * np.sqrt(1 + 1 / len(controls))
    p_value = stdtr(len(controls) - 1, (controls.mean() - error) / spread)
    return Contrast(rule, float(error), float(controls.mean()), len(controls), float(p_value))


def weighted_error(counts: ndarray, priors: ndarray) -> ndarray:
    """The prior-weighted error in (..., g, g) counts, over the groups with a classified row."""
    sizes = counts.sum(axis=-1)
    weights = priors * (sizes > 0)
    wrong = (sizes - counts.diagonal(axis1=-2, axis2=-1)) / np.maximum(sizes, 1)
    with np.errstate(invalid="ignore"):
        return (weights * wrong).sum(axis=-1) / weights.sum(axis=-1)
