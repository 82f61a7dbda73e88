"""Stationary first-order autoregressions."""

import math

from numpy import ndarray

from qdf.kernels.compiler import kernel


@kernel
def autoregress(draws: ndarray, phi: float) -> None:
    """Give independent (R, p, n) draws lag-one correlation phi in place, keeping unit variance."""
    weight = math.sqrt(1 - phi * phi)
    for r in range(draws.shape[0]):
        for t in range(1, draws.shape[2]):
            for a in range(draws.shape[1]):
                draws[r, a, t] = phi * draws[r, a, t - 1] + weight * draws[r, a, t]
