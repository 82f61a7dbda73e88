"""What every rule provides, and the fitted rule that it returns."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
from numpy import ndarray

from qdf.kernels.cases import take
from qdf.kernels.deviance import deviances
from qdf.rules.sample import Sample
from qdf.rules.scatter import nonsingular

_REFIT_VALUES = 2**20  # Numbers copied at once when folds are refitted.


@dataclass(frozen=True)
class Fit:
    """A rule fitted to each of R samples. Where it is undefined, its deviances are NaN."""

    means: ndarray  # (R, g, p)
    whiteners: ndarray  # (R, g, p, p), or (R, 1, p, p) for a common covariance
    dfs: ndarray  # (R, g) or (R, 1)
    priors: ndarray  # (g,)
    tuned: dict[str, ndarray] = field(default_factory=dict)  # each (R,)

    @property
    def defined(self) -> ndarray:
        return nonsingular(self.whiteners)

    def deviances(self, rows: ndarray) -> ndarray:
        """The (R, g, n) deviances of (R, p, n) rows: -2 times the quadratic scores."""
        return deviances(rows, self.means, self.whiteners, self.dfs, penalties(self.priors))


def penalties(priors: ndarray) -> ndarray:
    """The priors' term in a deviance."""
    with np.errstate(divide="ignore"):
        return -2 * np.log(priors)


class Rule(ABC):
    """A way to turn training samples into a `Fit`."""

    needs_order: ClassVar[bool] = False  # True if the rule reads the rows as a time series.

    @abstractmethod
    def fit(self, sample: Sample, priors: ndarray) -> Fit:
        """Fit the rule to each sample of the batch."""

    @abstractmethod
    def shortfall(self, sizes: ndarray, p: int) -> str | None:
        """What the rule needs that groups of these sizes lack, or None if they suffice."""

    def leave_one_out(self, sample: Sample, priors: ndarray) -> list[ndarray]:
        """For each group, the (R, g, n_k) deviances of its rows under the rule fitted without them.

        The priors stay fixed in every fold. A fold with no defined rule gives NaN.
        """
        results = [np.full((sample.batch, len(priors), size), np.nan) for size in sample.sizes]
        for k, result in enumerate(results):
            self.refit_folds(sample, priors, k, np.isnan(result[:, 0]), result)
        return results

    def refit_folds(
        self, sample: Sample, priors: ndarray, k: int, wanted: ndarray, out: ndarray
    ) -> None:
        """Fill `out` by refitting without each case of group k that the (R, n_k) mask wants."""
        size = sample.sizes[k]
        if size == 1:
            return
        all_members, all_cases = np.nonzero(wanted)
        step = max(1, _REFIT_VALUES // (sample.p * (sample.sizes.sum() + len(priors) * sample.p)))
        others = np.arange(size - 1)
        for start in range(0, len(all_cases), step):
            members, cases = all_members[start : start + step], all_cases[start : start + step]
            groups = [rows[members] for rows in sample.groups]
            held_out = take(groups[k], cases[:, None])
            groups[k] = take(groups[k], others + (others >= cases[:, None]))
            fit = self.fit(Sample(groups, sample.rounding), priors)
            out[members, :, cases] = fit.deviances(held_out)[:, :, 0]
