"""The QDF's leave-one-out confusion counts for many nested cells at once.

An observation's squared distance to a fit is computed once, for all the designs that use the fit.
It is a quadratic in the separation δ, and its partial sums give the lower levels. Each cell is
still computed by the same operations, in the same order, as it would be alone.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from qdf.kernels.compiler import helper, kernel
from qdf.kernels.deviance import left_out_of_own
from qdf.kernels.factor import whitened_difference
from qdf.kernels.lanes import WIDTH, fma, leading, less, load, spread, store, total, where_less
from qdf.kernels.nested_fits import Fits, Nest, fit_all
from qdf.kernels.tiles import present, transformed

RUN = (
    8  # Tiles classified together: enough to spread the loop overheads, few enough to stay cached.
)
BITS = 8  # Enough to count a run's RUN * WIDTH observations.
FIELDS = 6  # Counts of that size that one float holds exactly.


class _Terms(NamedTuple):
    """A run's deviances in fit f are `squares + 2δ slopes + constants`."""

    squares: ndarray  # (fits, levels, RUN, WIDTH)
    slopes: ndarray  # (fits, levels, RUN, WIDTH)
    constants: ndarray  # (fits, levels, deltas)
    gaps: ndarray  # (fits, p): the whitened difference of the population means at δ = 1
    reach: ndarray  # (fits,): how far into the group each fit's terms have been computed


@kernel
def nested_confusion(draws: ndarray, nest: Nest) -> tuple[ndarray, ndarray]:
    """Counts (R, g, designs, levels, deltas, g) from (R, p, cases) standardised draws.

    Also returns whether each (R, fits, levels) is accurate. Cells of the others must be refitted.
    """
    batch, p, cases = draws.shape
    n_designs, g = nest.designs.shape
    n_fits, n_levels, n_deltas = len(nest.fit_sizes), len(nest.levels), len(nest.deltas)
    counts = np.zeros((batch, g, n_designs, n_levels, n_deltas, g), np.int32)
    accurate = np.empty((batch, n_fits, n_levels), np.bool_)
    tiles = np.empty((cases // WIDTH, p, WIDTH))
    whiteners, offsets = np.empty((n_fits, p, p)), np.empty((n_fits, p))
    baselines = np.empty((n_fits, n_levels))
    sums, scratch = np.empty((p * (p + 3) // 2, WIDTH)), np.zeros((p + 2, p))
    terms = _Terms(
        np.empty((n_fits, n_levels, RUN, WIDTH)),
        np.empty((n_fits, n_levels, RUN, WIDTH)),
        np.empty((n_fits, n_levels, n_deltas)),
        np.empty((n_fits, p)),
        np.empty(n_fits, np.int64),
    )
    for r in range(batch):
        fits = Fits(tiles, whiteners, offsets, baselines, accurate[r], sums, scratch)
        fit_all(draws[r], nest, fits)
        for k in range(g):
            _classify_group(k, nest, fits, terms, counts[r, k])
    return counts, accurate


@helper
def _classify_group(k: int, nest: Nest, fits: Fits, terms: _Terms, counts: ndarray) -> None:
    _prepare(k, nest, fits, terms)
    largest = 0
    for c in range(len(nest.designs)):
        largest = max(largest, nest.fit_sizes[nest.designs[c, k]])
    for start in range(0, largest, RUN * WIDTH):
        first = (nest.starts[k] + start) // WIDTH
        for c in range(len(nest.designs)):
            rows = min(nest.fit_sizes[nest.designs[c, k]] - start, RUN * WIDTH)
            if rows <= 0:
                continue
            tiles = fits.tiles[first : first + (rows + WIDTH - 1) // WIDTH]
            for j in range(len(nest.starts)):
                f = nest.designs[c, j]
                if terms.reach[f] < start + rows:
                    terms.reach[f] = start + rows
                    _distances(tiles, f, nest.levels, fits, terms)
                    if j == k:
                        _leave_out(terms.squares[f], rows, nest.fit_sizes[f], fits.accurate[f])
            _count(k, nest.designs[c], rows, nest, terms, counts[c])


@helper
def _prepare(k: int, nest: Nest, fits: Fits, terms: _Terms) -> None:
    """The gaps and constants for observations of group k. Priors are proportional to sizes."""
    for f in range(len(nest.fit_sizes)):
        j, size, gap = nest.fit_groups[f], nest.fit_sizes[f], terms.gaps[f]
        terms.reach[f] = 0
        whitened_difference(fits.whiteners[f], nest.directions[k], nest.directions[j], gap)
        penalty = -2 * math.log(size)
        divisor_change = math.log((size - 1) / (size - 2)) if j == k else 0.0
        for level in range(len(nest.levels)):
            constant = fits.baselines[f, level] + penalty + nest.levels[level] * divisor_change
            square = 0.0
            for a in range(nest.levels[level]):
                square += gap[a] * gap[a]
            for d in range(len(nest.deltas)):
                terms.constants[f, level, d] = constant + nest.deltas[d] ** 2 * square


@helper
def _distances(tiles: ndarray, f: int, levels: ndarray, fits: Fits, terms: _Terms) -> None:
    """At each level, the squared distances to fit f at δ = 0, and half their slopes in δ."""
    whitener, offset, gap = fits.whiteners[f], fits.offsets[f], terms.gaps[f]
    squares, slopes = terms.squares[f], terms.slopes[f]
    for t in range(len(tiles)):
        square, slope = spread(0.0), spread(0.0)
        done = 0
        for level in range(len(levels)):
            for a in range(done, levels[level], 2):
                b = min(a + 1, levels[level] - 1)
                first, second = transformed(tiles[t], whitener, a, b, (offset[a], offset[b]))
                square, slope = fma(first, first, square), fma(first, gap[a], slope)
                if b > a:
                    square, slope = fma(second, second, square), fma(second, gap[b], slope)
            done = levels[level]
            store(squares[level], t, square)
            store(slopes[level], t, slope)


@helper
def _leave_out(squares: ndarray, rows: int, size: int, accurate: ndarray) -> None:
    """Turn distances to the observations' own fit into those to the fits without them.

    Lanes past the last observation become -inf, so that no other group wins them.
    """
    for level in range(len(squares)):
        for t in range((rows + WIDTH - 1) // WIDTH):
            dd = load(squares[level], t) * (1 / (size - 1))
            value = left_out_of_own(dd, size, size / (size - 1), size - 2.0)
            store(squares[level], t, leading(value, rows - t * WIDTH, -np.inf))
            if present(rows - t * WIDTH) & ~less(-np.inf, value):
                accurate[level] = False


@helper
def _count(k: int, design: ndarray, rows: int, nest: Nest, terms: _Terms, out: ndarray) -> None:
    """Add a run of group k, under one design, to the (levels, deltas, g) counts.

    Each observation scores 2**(BITS * i) if the i-th other group wins it, so one sum counts them.
    """
    g, own = len(nest.starts), design[k]
    for level in range(len(nest.levels)):
        for d in range(len(nest.deltas)):
            out[level, d, k] += rows
            for low in range(0, g - 1, FIELDS):
                scores = spread(0.0)
                for t in range((rows + WIDTH - 1) // WIDTH):
                    best, score = load(terms.squares[own, level], t), spread(0.0)
                    for i in range(g - 1):
                        f = design[i + (i >= k)]
                        square, slope = (
                            load(terms.squares[f, level], t),
                            load(terms.slopes[f, level], t),
                        )
                        constant = terms.constants[f, level, d] - terms.constants[own, level, d]
                        value = fma(slope, 2 * nest.deltas[d], square) + constant
                        worth = 1 << BITS * (i - low) if low <= i < low + FIELDS else 0
                        score = where_less(value, best, worth, score)
                        best = where_less(value, best, value, best)
                    scores = scores + score
                packed = int(total(scores))
                for i in range(low, min(low + FIELDS, g - 1)):
                    won = (packed >> BITS * (i - low)) & (2**BITS - 1)
                    out[level, d, i + (i >= k)] += won
                    out[level, d, k] -= won
