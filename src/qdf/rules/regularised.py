"""Friedman's (1989) regularised rule, tuned inside each training sample."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy import ndarray

from qdf.rules.decision import confusion
from qdf.rules.gaussian import Gaussian
from qdf.rules.rule import Fit, Rule
from qdf.rules.sample import Sample
from qdf.rules.scatter import factorise, nonsingular

POOLINGS = (0.0, 0.125, 0.35, 0.65, 1.0)
SHRINKAGES = (0.0, 0.25, 0.5, 0.75, 1.0)


@dataclass(frozen=True)
class Regularised(Rule):
    """The grid point with the least leave-one-out error (expected cost, if costs are given).

    While tuning, the shrinkage target stays at the whole sample's, and a singular fold counts as
    the dearest mistake. Ties go to the most pooling, then the most shrinkage.
    """

    poolings: tuple[float, ...] = POOLINGS
    shrinkages: tuple[float, ...] = SHRINKAGES
    costs: ndarray | None = None

    def fit(self, sample: Sample, priors: ndarray) -> Fit:
        batch, g, p = sample.means.shape
        costs = 1 - np.eye(g) if self.costs is None else self.costs
        savings = (costs.max(axis=1, keepdims=True) - costs) * (priors / sample.sizes)[:, None]
        best = np.full(batch, -np.inf)
        tuned = {"pooling": np.full(batch, np.nan), "shrinkage": np.full(batch, np.nan)}
        fit = Fit(
            sample.means, np.full((batch, g, p, p), np.nan), np.ones((batch, g)), priors, tuned
        )
        for pooling, shrinkage in sorted(product(self.poolings, self.shrinkages), reverse=True):
            scatter = factorise(sample, pooling, shrinkage)
            folds = Gaussian(pooling, shrinkage).updated_folds(sample, priors, scatter)
            saved = (confusion(folds, self.costs) * savings).sum(axis=(1, 2))
            defined = nonsingular(scatter.whiteners)
            better = defined & (saved * (1 - 1e-12) > best)  # Rounding must not break a tie.
            best[better] = saved[better]
            fit.whiteners[better], fit.dfs[better] = scatter.whiteners[better], scatter.dfs
            tuned["pooling"][better], tuned["shrinkage"][better] = pooling, shrinkage
        return fit

    def shortfall(self, sizes: ndarray, p: int) -> str | None:
        return Gaussian(max(self.poolings), max(self.shrinkages)).shortfall(sizes, p)
