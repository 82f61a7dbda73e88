"""A study as a list of cells: the cross product of its factors."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any, NamedTuple, TypeVar

import numpy as np

from qdf.errors import InputError
from qdf.study.design import Design, ratio_parts, resolve_size
from qdf.study.distributions import DISTRIBUTIONS, Distribution
from qdf.study.estimators import ESTIMATORS, Estimator
from qdf.study.options import Option
from qdf.theory.populations import Populations, published_family

MAX_CELLS = 100_000
EXPLICIT = "explicit"

Kind = TypeVar("Kind", bound=Option)


class Cell(NamedTuple):
    structure: str
    p: int
    ratio: str
    n1: int
    delta: float
    covariance: float | None
    shift: float | None
    autocorrelation: float
    distribution: Distribution
    rule: str
    estimator: Estimator

    @property
    def sizes(self) -> tuple[int, ...]:
        return _sizes(self.ratio, self.n1)

    def columns(self) -> dict[str, Any]:
        """The cell's factors and their settings, as a summary prints them."""
        names = {"distribution": self.distribution.name, "estimator": self.estimator.name}
        return self._asdict() | names | dict(self.distribution) | dict(self.estimator)


@cache
def _sizes(ratio: str, n1: int) -> tuple[int, ...]:
    parts = ratio_parts(ratio)
    sizes = [n1 * part / parts[0] for part in parts]
    if (step := math.lcm(*((part / parts[0]).denominator for part in parts))) and n1 % step:
        raise InputError(
            f"ratio: {ratio} with n1 = {n1} gives fractional group sizes "
            f"({', '.join(f'{float(size):g}' for size in sizes)}). "
            f"Make n1 a multiple of {step}, or change the ratio."
        )
    return tuple(int(size) for size in sizes)


_published_family = cache(published_family)


@dataclass(frozen=True, eq=False)
class Study:
    """A checked design and its cells, in the order of the summary's rows."""

    design: Design
    cells: tuple[Cell, ...]
    explicit: Populations | None

    def populations(self, cell: Cell) -> Populations:
        return self.explicit or _published_family(
            cell.structure, len(cell.sizes), cell.p, cell.covariance, cell.shift
        )


def expand(design: Design) -> Study:
    """List the cells. A setting multiplies only the cells of the levels that have it."""
    factors: dict[str, Any] = {name: getattr(design, name) for name in Cell._fields}
    explicit = None
    if design.populations:
        explicit = Populations(
            np.array([population.mean for population in design.populations]),
            np.array([population.covariance for population in design.populations]),
        )
        g, p = explicit.directions.shape
        defaults = {"ratio": [":".join("1" * g)], "delta": [1.0]}
        factors |= {key: defaults[key] for key in defaults.keys() - design.model_fields_set}
        factors |= {"structure": [EXPLICIT], "p": [p], "covariance": [None], "shift": [None]}
    factors["distribution"] = _options(design, design.distribution, DISTRIBUTIONS)
    factors["estimator"] = _options(design, design.estimator, ESTIMATORS)
    _check_count(math.prod(map(len, factors.values())))
    cells = (
        Cell(structure, p, ratio, resolve_size(n1, p), *others)
        for structure, p, ratio, n1, *others in product(*factors.values())
    )
    return Study(design, tuple(dict.fromkeys(cells)), explicit)


def _options(design: Design, names: tuple[str, ...], kinds: Mapping[str, type[Kind]]) -> list[Kind]:
    options = []
    for kind in (kinds[name] for name in names):
        levels = {key: getattr(design, key) for key in kind.model_fields}
        _check_count(math.prod(map(len, levels.values())))
        options += [kind(**dict(zip(levels, v, strict=True))) for v in product(*levels.values())]
    return options


def _check_count(cells: int) -> None:
    if cells > MAX_CELLS:
        raise InputError(
            f"The study has {cells:,} cells, and the limit is {MAX_CELLS:,}. "
            "Give its factors fewer levels, or split it into several studies."
        )
