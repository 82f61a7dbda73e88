"""The ways in which rows might belong together: a repeated value, or being copies of each other."""

from typing import NamedTuple

import numpy as np
from numpy import ndarray

from qdf.assess.evidence.errors import whole_groups
from qdf.classifiers.training import Training
from qdf.tabular.categories import MAX_LEVELS
from qdf.tabular.identifiers import ID_NAME, KIND_NAME, SUBJECTS
from qdf.tabular.nesting import nested
from qdf.tabular.table import Table

_MIN_REPEATS = 3
_FEW_VALUES, _CATEGORY_SHARE = 5, 0.9  # Like a species or a region, apart from a few unknowns.
_MANY_VALUES = 12  # A variable with fewer is a score, unless each value lies in one group.
_USUAL_SHARE = 0.25  # Subjects share the rows, where a count may well be mostly zero.
_UNCHECKED = 0.2  # The most rows in groups that one subject fills, and that cannot be held out.
_SMOOTH = 0.4  # How alike the rows of adjacent values may be, beside those of one value.
_BEYOND_CHANCE = 6  # Correlated variables coincide a few times as often as independent ones.
_MIN_PASTED = 10  # Fewer different rows could all occur an even number of times by chance.


class Candidate(NamedTuple):
    column: str | None  # None for duplicated rows.
    units: ndarray  # (n,) from 0, equal for the rows that belong together
    variable: bool = False  # Whether the column is among the variables.
    category: bool = False  # Whether its values are kinds, or too few to stand for others.
    numbered: bool = False  # Whether its values look like subjects' numbers, or its name says so.

    @property
    def distinct(self) -> int:
        return int(self.units.max()) + 1

    @property
    def binary(self) -> bool:
        """Like sex, or yes and no, so that no new value is to be expected. Blanks do not count."""
        return bool((np.bincount(self.units) > 1).sum() <= 2)

    def within(self, outer: "Candidate") -> bool:
        return self.distinct > outer.distinct and nested(self.units, outer.units)


def coded(column: ndarray) -> ndarray:
    """Integers from 0 for the column's values. An empty cell matches no other."""
    if column.dtype != object:
        return np.unique(column, return_inverse=True)[1]
    cells = column.tolist()
    places = {cell: k for k, cell in enumerate(sorted(set(cells) - {""}))}
    codes = np.array([places.get(cell, -1) for cell in cells])
    codes[codes < 0] = len(places) + np.arange((codes < 0).sum())
    return codes


def repeating_columns(table: Table, training: Training) -> list[Candidate]:
    """The columns, left out or not, whose values repeat and are no measurements."""
    indicators = {name for each in table.categories for name in each.names}
    columns = table.others | dict(zip(table.names, table.values.T, strict=True))
    found = []
    for name, column in columns.items():
        text, variable = column.dtype == object, name in table.names
        if name in indicators or training.names == [name]:
            continue
        units = coded(column)
        # A fraction can name a subject, as a tag's frequency does, but not across groups.
        if variable and (column != column.round()).any() and not _tags(units, training.codes):
            continue
        numbered = (
            bool(ID_NAME.search(name)) if text else table.dropped_columns.get(name) == SUBJECTS
        )
        # A column that only restates the groups leaves nothing to hold out.
        if len(units) - units.max() <= _MIN_REPEATS or nested(training.codes, units):
            continue
        known = column != "" if text else np.ones(len(column), bool)
        # A finer version of the label lies within the groups just as subjects do.
        finer = (text and bool(KIND_NAME.search(name))) or _fills_groups(training, units)
        category = (finer and not numbered) or _is_category(units[known], training.codes[known])
        if text and not (category or numbered) and np.mean(known) < 1 - _USUAL_SHARE:
            continue  # Its blanks would pass for subjects.
        each = Candidate(name, units, variable, category, numbered)
        if text or numbered or not _measures(training, each):
            found.append(each)
    return found


def _fills_groups(training: Training, units: ndarray) -> bool:
    if units.max() >= MAX_LEVELS:
        return False
    return bool(np.isin(training.codes, whole_groups(training, units)).mean() > _UNCHECKED)


def _tags(units: ndarray, groups: ndarray) -> bool:
    return _MIN_REPEATS * (units.max() + 1) <= len(units) and nested(units, groups)


def _is_category(units: ndarray, groups: ndarray) -> bool:
    """A few values, or one usual one. They are batches only if they divide every group."""
    counts = np.sort(np.bincount(units))
    if counts[-_FEW_VALUES:].sum() < _CATEGORY_SHARE * len(units):
        return bool(counts[-1] > _USUAL_SHARE * len(units)) and not nested(units, groups)
    return not (nested(units, groups) and all(np.ptp(units[groups == k]) for k in set(groups)))


def _measures(training: Training, candidate: Candidate) -> bool:
    """Whether numbers are a score, a count, or a measurement that the others follow in any curve.

    Subjects with adjacent numbers are no more alike than any two. Adjacent ages are.
    """
    counts = np.bincount(candidate.units)
    crossing = not nested(candidate.units, training.codes)
    uneven = counts.std() > counts.mean() / 2
    if candidate.variable and crossing and (uneven or len(counts) < _MANY_VALUES):
        return True
    if len(counts) > _FEW_VALUES and counts.max() > _USUAL_SHARE * counts.sum():
        return True
    units = np.concatenate(training.by_group(candidate.units))
    deviations = np.concatenate(training.sample.deviations, axis=2)[0]
    deviations = deviations[[name != candidate.column for name in training.names]]
    lengths = np.linalg.norm(deviations, axis=1, keepdims=True)
    deviations = deviations / np.where(lengths > 0, lengths, np.inf)
    totals = np.array([np.bincount(units, each) for each in deviations])
    same = ((totals**2).sum() - (deviations**2).sum()) / (counts @ (counts - 1))
    adjacent = (totals[:, 1:] * totals[:, :-1]).sum() / (counts[1:] @ counts[:-1])
    return bool(adjacent > _SMOOTH * abs(same))


def duplicates(values: ndarray, groups: ndarray) -> Candidate | None:
    """The identical rows of a group, unless coarse measurement explains them.

    Rows that coincide by chance lie where others are dense, so they have neighbours that differ in
    one variable only. Copies have too few, or else every row occurs a multiple of k times.
    """
    rng = np.random.default_rng(0)
    # A row's key is the sum, wrapping round, of a random number for each of its cells' values.
    cells = [
        rng.integers(2**64, size=len(values), dtype=np.uint64)[coded(column)]
        for column in (groups, *values.T)
    ]
    keys, first, units, counts = np.unique(
        np.sum(cells, axis=0), return_index=True, return_inverse=True, return_counts=True
    )
    if (repeated := np.count_nonzero(counts > 1)) < _MIN_REPEATS:
        return None
    by_chance, fellows = 0.0, _pairs(groups)
    for column in cells[1:]:
        agreeing = _pairs(cells[0] + column)
        odds = agreeing / max(fellows - agreeing, 1)
        by_chance = max(by_chance, odds * _pairs(keys - column[first]))
    copied = repeated > _BEYOND_CHANCE * by_chance
    pasted = len(counts) >= _MIN_PASTED and np.gcd.reduce(counts) > 1
    return Candidate(None, units) if copied or pasted else None


def _pairs(keys: ndarray) -> float:
    counts = np.unique(keys, return_counts=True)[1]
    return float(counts @ (counts - 1) / 2)


def design_effects(training: Training, units: ndarray) -> ndarray:
    """For each variable, 1 + (m - 1)ρ: how far units of m rows inflate a group mean's variance."""
    squares = np.zeros(training.sample.p)
    for k, deviations in enumerate(training.sample.deviations):
        members = units[training.codes == k]
        squares += [(np.bincount(members, each) ** 2).sum() for each in deviations[0]]
    total = np.sum([(each[0] ** 2).sum(axis=1) for each in training.sample.deviations], axis=0)
    return np.divide(squares, total, out=np.ones_like(total), where=total > 0)
