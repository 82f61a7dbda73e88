"""Cross-validation with folds that are stratified by group."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy import ndarray

from qdf.rules.decision import confusion
from qdf.rules.rule import Fit, Rule
from qdf.rules.sample import Sample

# For each group: the positions that train, and the positions that are tested.
Fold = list[tuple[ndarray, ndarray]]


def consecutive_folds(sizes: Sequence[int] | ndarray, folds: int, gap: int = 0) -> list[Fold]:
    """Cut each group into runs of nearly equal length; `gap` rows on each side do not train."""
    result = []
    for fold in range(folds):
        parts = []
        for size in sizes:
            start, stop = fold * size // folds, (fold + 1) * size // folds
            margin = gap if stop > start else 0
            positions = np.arange(size)
            trains = (positions < start - margin) | (positions >= stop + margin)
            parts.append((positions[trains], positions[start:stop]))
        if any(len(tested) for _, tested in parts):
            result.append(parts)
    return result


def cross_validate(
    rule: Rule,
    groups: Sequence[ndarray],
    priors: ndarray,
    folds: list[Fold],
    costs: ndarray | None = None,
) -> ndarray:
    """The (R, g, g) confusion counts. Rows whose fold has no defined rule are in none of them.

    For random folds, shuffle each group's cases first.
    """
    counts = np.zeros((len(groups[0]), len(groups), len(groups)), np.int64)
    for fold, fit in fold_fits(rule, groups, priors, folds):
        parts = zip(groups, fold, strict=True)
        counts += confusion((fit.deviances(rows.take(held, 2)) for rows, (_, held) in parts), costs)
    return counts


def fold_fits(
    rule: Rule, groups: Sequence[ndarray], priors: ndarray, folds: list[Fold]
) -> Iterator[tuple[Fold, Fit]]:
    """Each fold that trains on every group, with the rule fitted to its training rows."""
    for fold in folds:
        if all(len(trains) for trains, _ in fold):
            parts = zip(groups, fold, strict=True)
            yield fold, rule.fit(Sample([rows.take(kept, 2) for rows, (kept, _) in parts]), priors)
