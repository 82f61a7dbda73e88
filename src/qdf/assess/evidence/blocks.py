"""What serial correlation does to the error: blocks of successive rows against shuffled ones."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from qdf.assess.evidence.control import FOLDS, Contrast, contrast, probes, weighted_error
from qdf.assess.evidence.sorting import normal_scores
from qdf.classifiers.training import Training
from qdf.rules.decision import confusion
from qdf.rules.folds import Fold
from qdf.rules.sample import Sample

# The gap ends where the autocorrelation φ^(gap + 1) has fallen to this, given ample rows for
# each variable.
RESIDUAL_CORRELATION, _AMPLE = 0.1, 16
_STRONGEST = 1 - 1e-9
# A change of group may move the record as far as two steps within one. In a long record it may
# move it four, since separate records would by then have wandered much further apart.
_LONG = 400
_CLUMPED = 3  # A design effect, which chance hardly reaches.
_SHUFFLES = 10  # Enough for a mean: the lag-one test has already ruled out chance.
_BATCH_VALUES = 2**23


class Blocking(NamedTuple):
    folds: int
    gap: int

    def cut(self, codes: ndarray) -> list[Fold]:
        """From each row's group, in the file's order.

        Groups that take turns share their blocks. Otherwise a fold would hold one group's rows of
        some time or place, and the rule would learn that only the others occur there.
        """
        groups = [np.flatnonzero(codes == k) for k in range(codes.max() + 1)]
        steps = np.arange(self.folds + 1)
        edges = [each.searchsorted(steps * len(codes) // self.folds) for each in groups]
        shared = _take_turns(codes)
        for k, rows in enumerate(groups):
            if not shared or 2 * np.diff(edges[k]).max() > len(rows):
                edges[k] = steps * len(rows) // self.folds
        parts = (self._stretches(each) for each in edges)
        return [list(fold) for fold in zip(*parts, strict=True) if any(len(t) for _, t in fold)]

    def _stretches(self, edges: ndarray) -> Iterator[tuple[ndarray, ndarray]]:
        """A short group has shorter gaps, and a lone row always trains, so that no fold is lost."""
        rows, gap = np.arange(edges[-1]), min(self.gap, edges[-1] // 4)
        for start, stop in pairwise(edges):
            if start == stop or len(rows) == 1:
                yield rows, rows[:0]
            else:
                yield rows[(rows < start - gap) | (rows >= stop + gap)], rows[start:stop]


def _take_turns(codes: ndarray) -> bool:
    """Far more often than in a file that is sorted by group."""
    return bool(np.count_nonzero(np.diff(codes)) >= max(2 * FOLDS, 3 * codes.max()))


def inflation(phi: float) -> float:
    """(1 + |φ|) / (1 - |φ|): the most AR(1) rows that say as much as one independent row.

    Negative φ sharpens a mean, but harms a covariance as much as positive φ does.
    """
    strength = min(abs(phi), _STRONGEST)
    return (1 + strength) / (1 - strength)


def blocking(phi: float, rows_per_variable: float) -> Blocking:
    """What correlation remains across a gap flatters a rule as the root of variables over rows."""
    residual = RESIDUAL_CORRELATION * math.sqrt(min(1, rows_per_variable / _AMPLE))
    lags = math.log(residual) / math.log(min(abs(phi), _STRONGEST))
    return Blocking(FOLDS, max(1, math.ceil(lags) - 1))


def drift_is_shared(training: Training, drifting: list[str]) -> bool:
    """Whether the groups take turns through one record, so that none can drift from the others.

    Neighbours in the file are then nearly as alike across groups as within one: either as they
    stand, or in their places within their own groups.
    """
    turns = np.flatnonzero(np.diff(training.codes))
    if len(turns) < 2 * FOLDS:
        return False
    wanted = [name in drifting or not drifting for name in training.names]
    groups = [rows[0, wanted].T for rows in training.sample.groups]
    steps = 4 if len(training.codes) >= _LONG else 2
    for grouped in (np.vstack(list(map(normal_scores, groups))), normal_scores(np.vstack(groups))):
        scores, spread = grouped[training.places], (grouped**2).mean()
        within = 1 - (np.diff(grouped, axis=0) ** 2).mean() / (2 * spread)
        across = 1 - ((scores[turns] - scores[turns + 1]) ** 2).mean(axis=1) / (2 * spread)
        if across.mean() >= max(within**steps, 2 * across.std() / np.sqrt(len(turns))):
            return True
    return False


def errors_clump(training: Training, allocations: ndarray) -> bool:
    """Whether mistakes come in such runs that the interval for independent rows is too narrow."""
    wrong = training.by_group(allocations != training.codes)
    deviations = [each - each.mean() for each in wrong]
    totals = [block.sum() for each in deviations for block in np.array_split(each, FOLDS)]
    return bool(np.sum(np.square(totals)) > _CLUMPED * sum(each @ each for each in deviations))


def block_contrasts(training: Training, seed: int, blocks: Blocking) -> Iterator[Contrast]:
    """Each rule's blocked error beside its control, where both are defined."""
    sample, priors, rng = training.sample, training.priors, np.random.default_rng(seed)
    folds = blocks.cut(training.codes)
    shuffles = int(np.clip(_BATCH_VALUES // (sample.p * sample.sizes.sum()), 2, _SHUFFLES))
    batch = Sample([_with_shuffles(x[0], shuffles, rng) for x in sample.groups], sample.rounding)
    for name, rule in probes(sample).items():
        counts = confusion(rule.held_out(batch, priors, folds))
        errors = weighted_error(counts, priors)
        if found := contrast(name, errors[0], errors[1:], counts[0].sum()):
            yield found


def _with_shuffles(rows: ndarray, shuffles: int, rng: np.random.Generator) -> ndarray:
    size = rows.shape[1]
    orders = [np.arange(size), *(rng.permutation(size) for _ in range(shuffles))]
    return np.stack([rows.take(order, 1) for order in orders])
