"""From uniform random numbers to normal ones, independent or autoregressive."""

import math

from numpy import ndarray

from qdf.kernels.compiler import helper, kernel
from qdf.kernels.lanes import Lanes, fma, load, spread, sqrt, store
from qdf.kernels.tiles import log

# Taylor coefficients of cos x and of (sin x) / x in powers of x², highest first.
_CIRCLE_SERIES = tuple(
    ((-1) ** k / math.factorial(2 * k), (-1) ** k / math.factorial(2 * k + 1))
    for k in range(8, -1, -1)
)


@helper
def _on_circle(turns: Lanes) -> tuple[Lanes, Lanes]:
    """Cosine and sine of up to half a turn: a quarter of the angle by series, doubled twice."""
    x = turns * (math.pi / 2)
    cos, sin = spread(0.0), spread(0.0)
    for for_cos, for_sin in _CIRCLE_SERIES:
        cos, sin = fma(cos, x * x, for_cos), fma(sin, x * x, for_sin)
    sin = sin * x
    for _ in range(2):
        cos, sin = (cos - sin) * (cos + sin), 2.0 * sin * cos
    return cos, sin


@kernel
def box_muller(tile: ndarray) -> None:
    """Turn each pair of rows (u, v) of uniforms on [0, 1) into standard normals, in place.

    They are r cos θ and r sin θ, with r² = -2 ln(1 - u) and θ = 2π(v - 1/2). This takes half the
    time of NumPy's sampler, which was the largest cost of a lone cell.
    """
    for row in range(0, len(tile), 2):
        store(tile, row, sqrt(-2.0 * log(1.0 - load(tile, row))))
    for row in range(0, len(tile), 2):
        radius = load(tile, row)
        cos, sin = _on_circle(load(tile, row + 1) - 0.5)
        store(tile, row, radius * cos)
        store(tile, row + 1, radius * sin)


@kernel
def autoregress(draws: ndarray, phi: float) -> None:
    """Give independent (R, p, n) draws lag-one correlation phi in place, keeping unit variance."""
    weight = math.sqrt(1 - phi * phi)
    for r in range(draws.shape[0]):
        for t in range(1, draws.shape[2]):
            for a in range(draws.shape[1]):
                draws[r, a, t] = phi * draws[r, a, t - 1] + weight * draws[r, a, t]
