"""Ways to cut a sample into folds: by position, at random, or by subject."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy import ndarray

# For each group: the positions that train, and the positions that are tested, as `Sample.take`
# has them.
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


def random_folds(lots: Sequence[ndarray], folds: int) -> Iterator[Fold]:
    """Folds stratified by group, from a random number for each case: (n_k,) or (R, n_k).

    A lone member always trains, since testing it would leave its whole fold undefined.
    """
    orders = [each.argsort(axis=-1) for each in lots]
    for fold in consecutive_folds([order.shape[-1] for order in orders], folds):
        yield [
            (order, order[..., :0])
            if order.shape[-1] == 1
            else (order.take(trains, -1), order.take(tested, -1))
            for order, (trains, tested) in zip(orders, fold, strict=True)
        ]


def subject_folds(subjects: Sequence[ndarray], wanted: ndarray | None = None) -> Iterator[Fold]:
    """A fold for each subject, or each `wanted` one, from the codes of each group's cases."""
    for subject in np.unique(np.concatenate(subjects)) if wanted is None else wanted:
        yield [
            (np.flatnonzero(codes != subject), np.flatnonzero(codes == subject))
            for codes in subjects
        ]


def dealt_folds(subjects: Sequence[ndarray], most: int, seed: int = 0) -> list[Fold]:
    """At most so many folds of whole subjects, from the codes of each group's cases.

    Subjects are dealt in turn, from the group that has fewest, so that each group is spread.
    A group's only subject always trains, since testing it would leave its whole fold undefined.
    """
    rng = np.random.default_rng(seed)
    turns: dict[int, int] = {}
    dealt = 0
    for members in sorted(map(np.unique, subjects), key=len):
        new = [subject for subject in members.tolist() if subject not in turns]
        if len(members) == 1:
            turns[members[0]] = -1
        else:
            turns |= {each: turn % most for turn, each in enumerate(rng.permutation(new), dealt)}
            dealt += len(new)
    grouped = [np.array([turns[each] for each in codes.tolist()]) for codes in subjects]
    return list(subject_folds(grouped, np.arange(min(most, dealt))))
