"""Friedman's (1989) regularised rule, tuned inside each training sample."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any, ClassVar

import numpy as np
from numpy import ndarray

from qdf.errors import InputError
from qdf.rules.gaussian import Gaussian
from qdf.rules.rule import Fit, Rule, Setting
from qdf.rules.sample import Sample, is_wide
from qdf.rules.scatter import factorise
from qdf.rules.tuning import INNER_FOLDS, Tuning
from qdf.rules.wide import Densities, WideFit, spans, wide_work
from qdf.theory.arguments import finite_array

POOLINGS = (0.0, 0.125, 0.35, 0.65, 1.0)
SHRINKAGES = (0.0, 0.25, 0.5, 0.75, 1.0)
# With more variables than rows some shrinkage is needed, yet smooth spectra want very little.
SLIGHT = (0.001, 0.03)


@dataclass(frozen=True)
class Regularised(Rule):
    """The grid point with the least leave-one-out error (expected cost, if costs are given).

    While a row is left out, the shrinkage target stays at the whole sample's. Ties go to the most
    pooling, then the most shrinkage. Given `subjects`, it is tuned on folds of them, since rows
    would favour the point that best recognises subjects.
    """

    reads_counts: ClassVar = True
    settings: ClassVar = {"pooling": Setting(0, 1), "shrinkage": Setting(0, 1)}

    poolings: tuple[float, ...] = POOLINGS
    shrinkages: tuple[float, ...] = SHRINKAGES
    costs: ndarray | None = None
    subjects: Sequence[ndarray] | None = field(default=None, kw_only=True)

    def configured(self, **settings: Any) -> Rule:
        """Each setting is a value or a grid. With one point left, there is nothing to tune."""
        poolings = _grid(settings.get("pooling", self.poolings), "pooling")
        shrinkages = _grid(settings.get("shrinkage", self.shrinkages), "shrinkage")
        if len(poolings) == len(shrinkages) == 1:
            return Gaussian(poolings[0], shrinkages[0])
        return replace(self, poolings=poolings, shrinkages=shrinkages)

    def aiming_at(self, costs: ndarray | None, *, stated_priors: bool) -> Rule:
        return replace(self, costs=costs)

    def by_subjects(self, subjects: Sequence[ndarray]) -> Rule:
        return replace(self, subjects=subjects)

    def within(self, cases: Sequence[ndarray]) -> Rule:
        if self.subjects is None:
            return self
        return self.by_subjects([each[at] for each, at in zip(self.subjects, cases, strict=True)])

    @property
    def shrinks(self) -> bool:
        return any(self.shrinkages)

    def work(self, sizes: ndarray, p: int) -> float:
        points = len(self.poolings) * len(self.shrinkages)
        if not is_wide(sizes.sum(), p):
            return points * super().work(sizes, p)
        if self.subjects is None:
            return wide_work(sizes, p, len(self.poolings))
        return INNER_FOLDS * points * wide_work(sizes, p)

    def fit(self, sample: Sample, priors: ndarray) -> Fit | WideFit:
        slight = SLIGHT if sample.p > sample.rows and self.shrinkages == SHRINKAGES else ()
        grid = sorted(product(self.poolings, self.shrinkages + slight), reverse=True)
        points = [Gaussian(*each) for each in grid]
        fit: Fit | WideFit
        if sample.wide:
            chosen, members = [], []
            for span in spans(sample):
                chosen += Tuning(span.sample, priors, self.costs).best(points, self.subjects)
                members.append(Densities(span, chosen[-1].pooling, chosen[-1].shrinkage))
            fit = WideFit(members, priors)
        else:
            chosen = Tuning(sample, priors, self.costs).best(points, self.subjects)
            fit = _fit_each(sample, priors, chosen)
        for name in self.settings:
            values = [getattr(point, name) for point in chosen]
            fit.tuned[name] = np.where(fit.defined, values, np.nan)
        return fit

    def shortfall(self, sizes: ndarray, p: int) -> str | None:
        return Gaussian(max(self.poolings), max(self.shrinkages)).shortfall(sizes, p)


def _fit_each(sample: Sample, priors: ndarray, points: list[Gaussian]) -> Fit:
    """Each sample of the batch at its own point."""
    batch, g, p = sample.means.shape
    whiteners, dfs = np.empty((batch, g, p, p)), np.empty((batch, g))
    sharing = defaultdict(list)
    for member, point in enumerate(points):
        sharing[point].append(member)
    for point, members in sharing.items():
        part = sample if len(members) == batch else sample.take(members=np.array(members))
        whiteners[members], dfs[members], _ = factorise(part, point.pooling, point.shrinkage)
    return Fit(sample.means, whiteners, dfs, priors)


def _grid(values: Any, name: str) -> tuple[float, ...]:
    grid = set(finite_array(values, name).ravel().tolist())
    if not grid or min(grid) < 0 or max(grid) > 1:
        raise InputError(f"{name} is {values!r}. Give a number from 0 to 1, or a list of them.")
    return tuple(sorted(grid))
