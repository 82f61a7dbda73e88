"""The QDF's leave-one-out confusion counts for many nested cells at once.

Three facts let cells share nearly all their arithmetic. A smaller sample is a prefix of a larger
one. Fewer variables are a prefix of more, and so are the rows of the whitener. And a squared
distance is a quadratic in the separation δ. Each cell is still computed by the same operations,
in the same order, as it would be alone.

A *fit* is one group at one size; a *design* picks a fit for each group; a *level* is a number of
variables.
"""

from typing import NamedTuple

import numpy as np
from numpy import ndarray

from qdf.kernels.allocate import keep_last
from qdf.kernels.compiler import helper, kernel
from qdf.kernels.deviance import left_out_of_own
from qdf.kernels.factor import baseline, whiten, whitened_difference
from qdf.kernels.lanes import (
    WIDTH,
    count_bits,
    fma,
    leading,
    less,
    load,
    spread,
    store,
    total,
    where_less,
)
from qdf.kernels.tiles import fetch, present, transform, transformed


class Nest(NamedTuple):
    """Cells to compute: every design, at every level and separation."""

    roots: ndarray  # (g, p, p): lower-triangular roots of the covariances
    directions: ndarray  # (g, p): the means at δ = 1
    starts: ndarray  # (g,): where each group's draws begin
    levels: ndarray  # ascending
    deltas: ndarray
    fit_groups: ndarray  # (fits,), ascending
    fit_sizes: ndarray  # (fits,), ascending within a group
    designs: ndarray  # (designs, g): indices of fits
    penalties: ndarray  # (designs, g): -2 ln(prior)


class _Fits(NamedTuple):
    whiteners: ndarray  # (fits, p, p): of the covariances
    offsets: ndarray  # (fits, p): the whitened position of the population mean
    baselines: ndarray  # (fits, levels)
    accurate: ndarray  # (fits, levels)


@helper
def _accumulate(tile: ndarray, sums: ndarray) -> None:
    """Add the tile to running sums of each variable and of each product of two."""
    place = 0
    for a in range(len(tile)):
        x = load(tile, a)
        store(sums, place, load(sums, place) + x)
        for b in range(a + 1):
            place += 1
            store(sums, place, fma(x, load(tile, b), load(sums, place)))
        place += 1


@helper
def _moments(sums: ndarray, tile: ndarray, size: int, mean: ndarray, covariance: ndarray) -> None:
    """Mean and covariance of the whole tiles in `sums` and the start of the next tile."""
    place = 0
    for a in range(len(tile)):
        x = leading(load(tile, a), size % WIDTH)
        mean[a] = total(load(sums, place) + x) / size
        for b in range(a + 1):
            place += 1
            product = total(fma(x, load(tile, b), load(sums, place)))
            covariance[a, b] = (product - size * mean[a] * mean[b]) / (size - 1)
        place += 1


@helper
def _fit_all(
    draws: ndarray, nest: Nest, tiles: ndarray, fits: _Fits, sums: ndarray, scratch: ndarray
) -> None:
    """Give the draws their covariances, tile by tile, and fit each group at each size on the way.

    The tiles hold deviations from the population means, so raw moments lose no precision.
    """
    mean, origin, covariance = scratch[0], scratch[1], scratch[2:]
    summed = 0
    for f in range(len(nest.fit_sizes)):
        k, size = nest.fit_groups[f], nest.fit_sizes[f]
        first = nest.starts[k] // WIDTH
        if f == 0 or k != nest.fit_groups[f - 1]:
            summed = -1
            for place in range(len(sums)):
                store(sums, place, spread(0.0))
        while summed < size // WIDTH:
            if summed >= 0:
                _accumulate(tiles[first + summed], sums)
            summed += 1
            fetch(draws, (first + summed) * WIDTH, tiles[first + summed])
            transform(tiles[first + summed], nest.roots[k], tiles[first + summed])
        _moments(sums, tiles[first + summed], size, mean, covariance)
        accurate = whiten(covariance, fits.whiteners[f])
        whitened_difference(fits.whiteners[f], origin, mean, fits.offsets[f])
        for level in range(len(nest.levels)):
            fits.baselines[f, level] = baseline(fits.whiteners[f], nest.levels[level], 1.0)
            fits.accurate[f, level] = accurate >= nest.levels[level]


@helper
def _separate(k: int, nest: Nest, fits: _Fits, gaps: ndarray, constants: ndarray) -> None:
    """For rows of group k: each fit's whitened gap at δ = 1, and its constant for each δ."""
    for f in range(len(nest.fit_sizes)):
        j, size = nest.fit_groups[f], nest.fit_sizes[f]
        whitened_difference(fits.whiteners[f], nest.directions[k], nest.directions[j], gaps[f])
        for level in range(len(nest.levels)):
            p = nest.levels[level]
            constant, square = fits.baselines[f, level], 0.0
            if j == k:
                constant += p * np.log((size - 1) / (size - 2))
            for a in range(p):
                square += gaps[f, a] * gaps[f, a]
            for d in range(len(nest.deltas)):
                constants[f, level, d] = constant + nest.deltas[d] ** 2 * square


@helper
def _distances(
    tile: ndarray, whitener: ndarray, offset: ndarray, gap: ndarray, levels: ndarray, out: ndarray
) -> None:
    """At each level, the squared distance at δ = 0 and half its slope in δ."""
    square, slope = spread(0.0), spread(0.0)
    level = 0
    for a in range(len(offset)):
        white = transformed(tile, whitener, a, offset[a])
        square, slope = fma(white, white, square), fma(white, gap[a], slope)
        if a + 1 == levels[level]:
            store(out[level], 0, square)
            store(out[level], 1, slope)
            level += 1


@helper
def _leave_out(terms: ndarray, size: int, lanes: int, accurate: ndarray) -> None:
    """Turn distances to the rows' own fit into those to the fits without them."""
    for level in range(len(terms)):
        dd = load(terms[level], 0) * (1 / (size - 1))
        value = left_out_of_own(dd, size, size / (size - 1), size - 2.0)
        store(terms[level], 0, value)
        if lanes & ~less(-np.inf, value):
            accurate[level] = False


@helper
def _count(
    nest: Nest, c: int, terms: ndarray, constants: ndarray, lanes: int, won: ndarray, out: ndarray
) -> None:
    """Add one tile's allocations under design c to the (levels, deltas, g) counts."""
    design, penalties = nest.designs[c], nest.penalties[c]
    for level in range(len(nest.levels)):
        for d in range(len(nest.deltas)):
            best = spread(np.inf)
            for j in range(len(design)):
                f = design[j]
                value = fma(load(terms[f, level], 1), 2 * nest.deltas[d], load(terms[f, level], 0))
                value = value + (constants[f, level, d] + penalties[j])
                won[j] = less(value, best)
                best = where_less(value, best, value, best)
            keep_last(won, lanes)
            for j in range(len(design)):
                out[level, d, j] += count_bits(won[j])


@kernel
def nested_confusion(draws: ndarray, nest: Nest) -> tuple[ndarray, ndarray]:
    """Counts (R, g, designs, levels, deltas, g) from (R, p, cases) standardised draws.

    Also returns whether each (R, designs, levels) is accurate; the others must be refitted.
    """
    batch, p, cases = draws.shape
    n_designs, g = nest.designs.shape
    n_fits, n_levels, n_deltas = len(nest.fit_sizes), len(nest.levels), len(nest.deltas)
    counts = np.zeros((batch, g, n_designs, n_levels, n_deltas, g), np.int32)
    accurate = np.ones((batch, n_designs, n_levels), np.bool_)
    fits = _Fits(
        np.empty((n_fits, p, p)),
        np.empty((n_fits, p)),
        np.empty((n_fits, n_levels)),
        np.empty((n_fits, n_levels), np.bool_),
    )
    tiles = np.empty((cases // WIDTH, p, WIDTH))
    sums, scratch = np.empty((p * (p + 3) // 2, WIDTH)), np.zeros((p + 2, p))
    gaps, constants = np.empty((n_fits, p)), np.empty((n_fits, n_levels, n_deltas))
    terms, won = np.empty((n_fits, n_levels, 2, WIDTH)), np.empty(g, np.int64)
    tile_of_terms = np.empty(n_fits, np.int64)
    for r in range(batch):
        _replicate(
            draws[r], nest, tiles, fits, sums, scratch, gaps, constants, terms, won,
            tile_of_terms, counts[r],
        )  # fmt: skip
        for c in range(n_designs):
            for level in range(n_levels):
                for j in range(g):
                    accurate[r, c, level] &= fits.accurate[nest.designs[c, j], level]
    return counts, accurate


@helper
def _replicate(
    draws, nest, tiles, fits, sums, scratch, gaps, constants, terms, won, tile_of_terms, counts
):
    _fit_all(draws, nest, tiles, fits, sums, scratch)
    for f in range(len(tile_of_terms)):
        tile_of_terms[f] = -1
    for k in range(len(nest.starts)):
        _separate(k, nest, fits, gaps, constants)
        largest = 0
        for c in range(len(nest.designs)):
            largest = max(largest, nest.fit_sizes[nest.designs[c, k]])
        for start in range(0, largest, WIDTH):
            t = (nest.starts[k] + start) // WIDTH
            for c in range(len(nest.designs)):
                size = nest.fit_sizes[nest.designs[c, k]]
                if size <= start:
                    continue
                lanes = present(size - start)
                for j in range(len(nest.starts)):
                    f = nest.designs[c, j]
                    if tile_of_terms[f] != t:
                        tile_of_terms[f] = t
                        _distances(
                            tiles[t],
                            fits.whiteners[f],
                            fits.offsets[f],
                            gaps[f],
                            nest.levels,
                            terms[f],
                        )
                        if j == k:
                            _leave_out(terms[f], size, lanes, fits.accurate[f])
                _count(nest, c, terms, constants, lanes, won, counts[k, c])
