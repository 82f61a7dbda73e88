"""The rule that a user's name or settings stand for."""

from typing import Any

from numpy import ndarray

from qdf.errors import InputError
from qdf.rules.gaussian import Gaussian
from qdf.rules.regularised import POOLINGS, SHRINKAGES, Regularised
from qdf.theory.decision import finite_array

# Pooling and shrinkage: one value, or a grid to tune on.
SETTINGS: dict[str, tuple[Any, Any]] = {
    "qdf": (0.0, 0.0),
    "ldf": (1.0, 0.0),
    "rdf": (POOLINGS, SHRINKAGES),
}


def chosen_rule(pooling: Any, shrinkage: Any, costs: ndarray | None) -> Gaussian | Regularised:
    poolings, shrinkages = _grid(pooling, "pooling"), _grid(shrinkage, "shrinkage")
    if len(poolings) == len(shrinkages) == 1:
        return Gaussian(poolings[0], shrinkages[0])
    return Regularised(poolings, shrinkages, costs)


def _grid(values: Any, name: str) -> tuple[float, ...]:
    if isinstance(values, float) and 0 <= values <= 1:
        return (values,)
    grid = set(finite_array(values, name).ravel().tolist())
    if not grid or min(grid) < 0 or max(grid) > 1:
        raise InputError(f"{name} is {values!r}. Give a number from 0 to 1, or a list of them.")
    return tuple(sorted(grid))
