"""The published populations and their variants."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy import ndarray


def _correlated(i: int, p: int, covariance: float) -> ndarray:
    return np.where(np.eye(p, dtype=bool), float(i), covariance)


def _eigenvalues(i: int, p: int, covariance: float) -> ndarray:
    return np.sort([i - covariance] * (p - 1) + [i + (p - 1) * covariance])


# Each gives the covariance matrix of population i = 1, 2, ... from (i, p, covariance).
STRUCTURES: dict[str, Callable[[int, int, float], ndarray]] = {
    "correlated": _correlated,
    "uncorrelated": lambda i, p, _: _correlated(i, p, 0.0),
    "eigen_ascending": lambda i, p, c: np.diag(_eigenvalues(i, p, c)),
    "eigen_descending": lambda i, p, c: np.diag(_eigenvalues(i, p, c)[::-1]),
    "equal_correlation": lambda i, p, c: i * _correlated(1, p, c),
    "equal_covariance": lambda _, p, c: _correlated(1, p, c),
}


@dataclass(frozen=True, eq=False)
class Populations:
    """g populations in p variables. At separation δ their means are δ times `directions`."""

    directions: ndarray  # (g, p)
    covariances: ndarray  # (g, p, p)


def published_family(
    structure: str, groups: int, p: int, covariance: float, shift: float = 0.0
) -> Populations:
    """Population i has direction (i - 1)(shift, ..., shift, 1) and the structure's covariance."""
    direction = np.append(np.full(p - 1, shift), 1.0)
    matrices = [STRUCTURES[structure](i, p, covariance) for i in range(1, groups + 1)]
    return Populations(np.outer(np.arange(groups), direction), np.array(matrices))


def lowest_covariance(p: int) -> float:
    """The bound above which population 1's matrix is positive definite; it must also be below 1."""
    return -1 / (p - 1) if p > 1 else -np.inf
