"""What some columns do to the answer: the leave-one-out error without them, and with them."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from qdf.classifiers.validation import leave_one_out
from qdf.errors import InputError

_POINT, _TENTH = 0.01, 0.1  # A smaller fall in the error leaves the answer as it was.


class Trial(NamedTuple):
    """On the rows that have every value. An error is NaN if no plain rule is defined."""

    columns: list[str]
    guessing: float
    without: float
    using: float
    rows: int

    @property
    def same(self) -> bool:
        return self.without - self.using < max(_POINT, _TENTH * self.without)

    @property
    def helps(self) -> bool:
        return self._clear(self.without, self.using)

    @property
    def dispensable(self) -> bool:
        """Whether the other columns beat guessing by themselves."""
        return self._clear(self.guessing, self.without)

    def _clear(self, before: float, after: float) -> bool:
        noise = 2 * np.sqrt(before / max(self.rows, 1))
        return bool(before - after > max(_POINT, _TENTH * before, noise))


class Cases(NamedTuple):
    variables: dict[str, ndarray]  # NaN where a value is missing.
    groups: ndarray  # Codes from 0.
    subjects: ndarray | None

    def less(self, names: Collection[str]) -> "Cases":
        return self._replace(variables={n: v for n, v in self.variables.items() if n not in names})

    def plus(self, name: str, values: ndarray) -> "Cases":
        return self._replace(variables=self.variables | {name: values})

    def trial(self, columns: list[str], left_out: Iterable[str] = ()) -> Trial:
        plain = list(self.less({*columns, *left_out}).variables)
        values = np.column_stack([self.variables[name] for name in plain + columns])
        complete = np.isfinite(values).all(axis=1)
        cases = self.groups[complete], None if self.subjects is None else self.subjects[complete]
        errors = (_error(values[complete, :p], *cases) for p in (0, len(plain), None))
        guessing, without, using = errors
        return Trial(columns, guessing, without, using, int(complete.sum()))


def _error(values: ndarray, groups: ndarray, subjects: ndarray | None) -> float:
    """The better of the LDF and QDF, or NaN if neither is defined. With no variable, a guess."""
    if len(groups) and not values.shape[1]:
        return float(1 - np.bincount(groups).max() / len(groups))
    errors = []
    for rule in ("ldf", "qdf"):
        with suppress(InputError):
            errors.append(leave_one_out(values, groups, rule, subjects=subjects).error)
    return min(errors, default=np.nan)
