"""Allocating each observation to the group of least loss, and counting the allocations."""

import numpy as np
from numpy import ndarray

from qdf.kernels.compiler import helper, kernel
from qdf.kernels.lanes import WIDTH, count_bits, less, load, where_less
from qdf.kernels.tiles import fetch, present

# Losses this close differ by rounding alone, so the earlier group keeps the observation.
TIE = 1e-9


@helper
def _winners(losses: ndarray, start: int, tile: ndarray, won: ndarray) -> None:
    """Set bit i of `won[j]` if observation `start + i` goes to group j."""
    fetch(losses, start, tile)
    best = load(tile, 0)
    checksum = best
    for j in range(1, len(won)):
        loss = load(tile, j)
        won[j] = less(loss + TIE, best)
        best = where_less(loss, best, loss, best)
        checksum = checksum + loss
    undecided = less(-np.inf, checksum) & present(losses.shape[1] - start)  # No NaN lanes.
    for j in range(len(won) - 1, 0, -1):  # The last group to beat all before it has won.
        won[j] &= undecided
        undecided &= ~won[j]
    won[0] = undecided


@kernel
def allocations(losses: ndarray) -> ndarray:
    """The (R, n) groups chosen from (R, g, n) losses; -1 where a loss is NaN."""
    batch, g, size = losses.shape
    out = np.empty((batch, size), np.int64)
    tile, won = np.empty((g, WIDTH)), np.empty(g, np.int64)
    for r in range(batch):
        for start in range(0, size, WIDTH):
            _winners(losses[r], start, tile, won)
            for i in range(min(WIDTH, size - start)):
                choice = -1
                for j in range(g):
                    choice += (j + 1) * ((won[j] >> i) & 1)
                out[r, start + i] = choice
    return out


@kernel
def allocation_counts(losses: ndarray) -> ndarray:
    """The (R, g) numbers of observations that `allocations` gives to each group."""
    batch, g, size = losses.shape
    out = np.zeros((batch, g), np.int64)
    tile, won = np.empty((g, WIDTH)), np.empty(g, np.int64)
    for r in range(batch):
        for start in range(0, size, WIDTH):
            _winners(losses[r], start, tile, won)
            for j in range(g):
                out[r, j] += count_bits(won[j])
    return out
