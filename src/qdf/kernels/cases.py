"""Passes over (R, p, n) cases that NumPy makes slowly when n is small."""

import numpy as np
from numpy import ndarray

from qdf.kernels.compiler import kernel
from qdf.kernels.lanes import WIDTH, leading, load, spread, store, total
from qdf.kernels.tiles import deliver, fetch, subtract


@kernel
def centre(rows: ndarray, means: ndarray, deviations: ndarray) -> None:
    """Fill the (R, p) means and the C-contiguous (R, p, n) deviations from them.

    Sums are taken from the first case, so a constant variable has deviations of exactly zero.
    """
    batch, p, n = rows.shape
    tile, sums = np.empty((p, WIDTH)), np.empty((p, WIDTH))
    for r in range(batch):
        for a in range(p):
            store(sums, a, spread(0.0))
        for start in range(0, n, WIDTH):
            fetch(rows[r], start, tile)
            for a in range(p):
                step = leading(load(tile, a) - rows[r, a, 0], n - start, 0.0)
                store(sums, a, load(sums, a) + step)
        for a in range(p):
            means[r, a] = rows[r, a, 0] + total(load(sums, a)) / n
        for start in range(0, n, WIDTH):
            fetch(rows[r], start, tile)
            subtract(tile, means[r], tile)
            deliver(tile, deviations[r], start)


@kernel
def take(rows: ndarray, cases: ndarray) -> ndarray:
    """The cases at an (R, m) array of positions."""
    batch, p, _ = rows.shape
    out = np.empty((batch, p, cases.shape[1]))
    for r in range(batch):
        for a in range(p):
            for i in range(cases.shape[1]):
                out[r, a, i] = rows[r, a, cases[r, i]]
    return out
