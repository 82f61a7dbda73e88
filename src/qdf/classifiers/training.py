"""A user's labelled data, checked and arranged as the batch of one that the rules take."""

import math
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy import ndarray

from qdf.classifiers.collinearity import redundant_variables
from qdf.classifiers.inputs import encoded_labels, refuse_unusable_cell
from qdf.classifiers.priors_and_costs import priors_and_costs
from qdf.classifiers.units import Units
from qdf.errors import InputError
from qdf.kernels.rows import by_group
from qdf.rules.frequencies import CountedSample
from qdf.rules.rule import Rule
from qdf.rules.sample import Sample, is_wide
from qdf.wording import counted, listed, quoted

MAX_COVARIANCE_ENTRIES = 20_000_000  # Groups times variables squared; if wide, rows squared.


class Training(NamedTuple):
    sample: Sample  # The kept columns, in working units.
    classes: ndarray  # (g,) sorted labels
    codes: ndarray  # (n,) each row's group
    places: ndarray  # (n,) each row's position in the sample, which holds group after group
    columns: ndarray  # positions of the kept columns
    names: list[Any]  # of the kept columns
    dropped: dict[Any, str]  # each column that was left out, with the reason
    units: Units
    priors: ndarray
    costs: ndarray | None

    @property
    def cost_matrix(self) -> ndarray:
        return 1 - np.eye(len(self.classes)) if self.costs is None else self.costs

    def aimed(self, rule: Rule, subjects: ndarray | None = None, most: float = np.inf) -> Rule:
        """The rule as it tunes itself on these data: to their costs, and by each row's subject.

        It tunes by rows if subjects would take more than the `most` work, as wide data can.
        """
        rule = rule.aiming_at(self.costs, stated_priors=False)
        if subjects is None:
            return rule
        careful = rule.by_subjects(self.by_group(subjects))
        return careful if self.work(careful) <= max(most, self.work(rule)) else rule

    def work(self, rule: Rule) -> float:
        return rule.work(self.sample.sizes, self.sample.p)

    def by_group(self, values: ndarray) -> list[ndarray]:
        """A value for each row, in the sample's arrangement."""
        arranged = np.empty_like(values)
        arranged[self.places] = values
        return np.split(arranged, self.sample.sizes.cumsum()[:-1])

    def without_redundant(self) -> "Training":
        """The same data less the columns that carry no information."""
        redundant, names = redundant_variables(self.sample), self.names
        if not redundant:
            return self
        if len(redundant) == len(names):
            raise InputError(f"Every variable is constant: {listed(names)}. Give one that varies.")
        return self.without({a: relation(sources, names) for a, sources in redundant.items()})

    def without(self, reasons: dict[int, str]) -> "Training":
        """The same data less the variables at these positions."""
        kept, names = np.delete(np.arange(len(self.names)), list(reasons)), self.names
        units, counts = self.units.select(kept), self.sample.counts
        groups = [rows[:, kept] for rows in self.sample.groups]
        return self._replace(
            sample=CountedSample(groups, units.rounding, counts)
            if counts
            else Sample(groups, units.rounding),
            columns=self.columns[kept],
            names=[names[a] for a in kept],
            dropped=self.dropped | {names[a]: reason for a, reason in reasons.items()},
            units=units,
        )


def prepare(
    values: ndarray, names: list[Any], y: Any, priors: Any, costs: Any, *, lean: bool = False
) -> Training:
    """Check (n, p) values, labels, priors and costs, and split the values by group."""
    classes, codes = encoded_labels(y, len(values))
    labels, sizes = classes.tolist(), np.bincount(codes)
    check_extent(labels, len(names), len(values))
    priors, costs = priors_and_costs(priors, costs, labels, sizes)

    rows, places, extremes = by_group(values, codes, sizes)
    lows, highs = extremes.tolist()
    if any(map(math.isnan, highs)):
        refuse_unusable_cell(values, names)
    units = Units.spanning(lows, highs)
    units.convert(rows)
    stops = pairwise(accumulate(sizes.tolist(), initial=0))
    sample = Sample([rows[None, :, start:stop] for start, stop in stops], units.rounding, lean=lean)
    columns = np.arange(len(names))
    return Training(sample, classes, codes, places, columns, names, {}, units, priors, costs)


def prepare_counted(
    values: ndarray, names: list[Any], y: Any, priors: Any, costs: Any, counts: ndarray
) -> Training:
    """`prepare` for rows that stand for `counts` rows each, all above 0."""
    training = prepare(values, names, y, priors, costs)
    sample = CountedSample(
        training.sample.groups, training.units.rounding, training.by_group(counts)
    )
    return training._replace(
        sample=sample, priors=sample.proportions if priors is None else training.priors
    )


def relation(sources: list[int], names: list[Any]) -> str:
    """Words for what a dependent variable is."""
    return f"a linear function of {listed([names[a] for a in sources])}" if sources else "constant"


def check_extent(labels: list[Any], p: int, rows: int) -> None:
    if len(labels) < 2:
        raise InputError(
            f"All rows are in one class, {quoted(labels[0])}. Give rows from at least two groups."
        )
    order, kind = (rows, "row") if is_wide(rows, p) else (p, "variable")
    if len(labels) * max(order * order, len(labels)) > MAX_COVARIANCE_ENTRIES:
        raise InputError(
            f"{counted(len(labels), 'group')} with {counted(order, kind)} need matrices of more "
            f"than {MAX_COVARIANCE_ENTRIES:,} entries in all. Use fewer {kind}s or groups."
        )
