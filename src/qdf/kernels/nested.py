"""The QDF's leave-one-out confusion counts for many nested cells at once.

An observation's squared distance to a fit is computed once, for all the designs that use the fit.
It is a quadratic in the separation δ, and its partial sums give the lower levels. The distance to
its own group's fit does not depend on the populations at all. Each cell is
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
    """For one set of populations, a run's deviances in fit f: `squares + 2δ slopes + constants`."""

    squares: ndarray  # (fits, levels, RUN, WIDTH)
    slopes: ndarray  # (fits, levels, RUN, WIDTH)
    constants: ndarray  # (fits, levels, deltas)
    whiteners: ndarray  # (fits, p, p): from a draw to its whitened position at δ = 0
    gaps: ndarray  # (fits, p): the whitened difference of the population means at δ = 1
    reach: ndarray  # (fits,): how far into the group each fit's terms have been computed


@kernel
def nested_confusion(draws: ndarray, nest: Nest) -> tuple[ndarray, ndarray]:
    """Counts (R, g, m, designs, levels, deltas, g) from (R, p, cases) standardised draws.

    Also returns whether each (R, fits, levels) is accurate. Cells of the others must be refitted.
    """
    batch, p, cases = draws.shape
    m, (n_designs, g) = len(nest.maps), nest.designs.shape
    n_fits, n_levels, n_deltas = len(nest.fit_sizes), len(nest.levels), len(nest.deltas)
    counts = np.zeros((batch, g, m, n_designs, n_levels, n_deltas, g), np.int32)
    accurate = np.empty((batch, n_fits, n_levels), np.bool_)
    tiles = np.empty((cases // WIDTH, p, WIDTH))
    whiteners, offsets = np.empty((n_fits, p, p)), np.empty((n_fits, p))
    baselines = np.empty((n_fits, n_levels))
    sums, scratch = np.empty((p * (p + 3) // 2, WIDTH)), np.zeros((p + 2, p))
    terms = _Terms(
        np.empty((m, n_fits, n_levels, RUN, WIDTH)),
        np.empty((m, n_fits, n_levels, RUN, WIDTH)),
        np.empty((m, n_fits, n_levels, n_deltas)),
        np.zeros((m, n_fits, p, p)),
        np.empty((m, n_fits, p)),
        np.empty((m, n_fits), np.int64),
    )
    for r in range(batch):
        fits = Fits(tiles, whiteners, offsets, baselines, accurate[r], sums, scratch)
        fit_all(draws[r], nest, fits)
        for k in range(g):
            _classify_group(k, nest, fits, terms, counts[r, k])
    return counts, accurate


@helper
def _part(terms: _Terms, m: int) -> _Terms:
    """One set of populations, out of terms that lead with an axis for them."""
    squares, slopes, constants, whiteners, gaps, reach = terms
    return _Terms(squares[m], slopes[m], constants[m], whiteners[m], gaps[m], reach[m])


@helper
def _classify_group(k: int, nest: Nest, fits: Fits, all_terms: _Terms, counts: ndarray) -> None:
    for m in range(len(nest.maps)):
        _prepare(k, m, nest, fits, _part(all_terms, m))
    largest = 0
    for c in range(len(nest.designs)):
        largest = max(largest, nest.fit_sizes[nest.designs[c, k]])
    for start in range(0, largest, RUN * WIDTH):
        first = (nest.starts[k] + start) // WIDTH
        for c in range(len(nest.designs)):
            design = nest.designs[c]
            rows = min(nest.fit_sizes[design[k]] - start, RUN * WIDTH)
            if rows <= 0:
                continue
            tiles = fits.tiles[first : first + (rows + WIDTH - 1) // WIDTH]
            own = all_terms.squares[0, design[k]]  # The same for all populations.
            for m in range(len(nest.maps)):
                terms = _part(all_terms, m)
                for j in range(len(nest.starts)):
                    f = design[j]
                    if terms.reach[f] < start + rows and (j != k or m == 0):
                        terms.reach[f] = start + rows
                        _distances(tiles, f, nest.levels, fits.offsets[f], terms)
                        if j == k:
                            _leave_out(own, rows, nest.fit_sizes[f], fits.accurate[f])
                _count(k, design, rows, nest, own, terms, counts[m, c])


@helper
def _prepare(k: int, m: int, nest: Nest, fits: Fits, terms: _Terms) -> None:
    """All that is the same for every observation of group k. Priors are proportional to sizes."""
    for f in range(len(nest.fit_sizes)):
        j, size, gap = nest.fit_groups[f], nest.fit_sizes[f], terms.gaps[f]
        terms.reach[f] = 0
        whitener, mapping = fits.whiteners[f], nest.maps[m, k, j]
        for a in range(len(gap)):
            for b in range(a + 1):
                value = 0.0
                for c in range(b, a + 1):
                    value += whitener[a, c] * mapping[c, b]
                terms.whiteners[f, a, b] = value
        whitened_difference(whitener, nest.shifts[m, k, j], nest.shifts[m, k, k], gap)
        penalty = -2 * math.log(size)
        divisor_change = math.log((size - 1) / (size - 2)) if j == k else 0.0
        for level, p in enumerate(nest.levels):
            log_det = nest.log_dets[m, j, p - 1] + fits.baselines[f, level] + p * divisor_change
            square = 0.0
            for a in range(p):
                square += gap[a] * gap[a]
            for d, delta in enumerate(nest.deltas):
                terms.constants[f, level, d] = log_det + penalty + delta * delta * square


@helper
def _distances(tiles: ndarray, f: int, levels: ndarray, offset: ndarray, terms: _Terms) -> None:
    """At each level, the squared distances to fit f at δ = 0, and half their slopes in δ."""
    whitener, gap = terms.whiteners[f], terms.gaps[f]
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
def _count(
    k: int,
    design: ndarray,
    rows: int,
    nest: Nest,
    own_squares: ndarray,
    terms: _Terms,
    out: ndarray,
) -> None:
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
                    best, score = load(own_squares[level], t), spread(0.0)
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
