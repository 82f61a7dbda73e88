"""A change of origin and scale that is exact in floating point, so that it costs no digits."""

from typing import NamedTuple

import numpy as np
from numpy import ndarray

# Relative error of a number written to 15 significant digits, as spreadsheets do.
_STORAGE_ERROR = 16 * np.finfo(float).eps
# Between 2^-60 and 2^60, squares and their products are far from overflow and underflow.
_SAFE_EXPONENT = 60
# 2^300 spreads away, posteriors depend on the direction alone, and squares are still finite.
_HORIZON = 300


class Units(NamedTuple):
    """A variable's working value is (x - origin) 2^exponent."""

    origins: ndarray  # (p,)
    exponents: ndarray  # (p,)

    @classmethod
    def spanning(cls, lows: ndarray, highs: ndarray) -> "Units":
        # Subtraction is exact between numbers within a factor of two (Sterbenz's lemma).
        # Any other variable already has its origin within about one range of its values.
        origins = np.where((highs / 2 <= lows) | (lows / 2 >= highs), lows, 0.0)
        _, exponents = np.frexp(np.maximum(highs - origins, origins - lows))
        return cls(origins, np.where(np.abs(exponents) > _SAFE_EXPONENT, -exponents, 0))

    @property
    def rounding(self) -> ndarray:
        """The rounding error that the variables carried at their old origins, in working units."""
        return np.ldexp(_STORAGE_ERROR * np.abs(self.origins), self.exponents)

    def select(self, columns: ndarray) -> "Units":
        return Units(self.origins[columns], self.exponents[columns])

    def convert(self, rows: ndarray) -> None:
        """Put (p, n) rows into working units, in place."""
        if self.origins.any():
            rows -= self.origins[:, None]
        if self.exponents.any():
            np.ldexp(rows, self.exponents[:, None], out=rows)

    def within_horizon(self, rows: ndarray) -> ndarray:
        """Working values of (p, n) rows, each drawn in along its ray until it can be squared."""
        halves = rows / 2 - self.origins[:, None] / 2
        exponents = self.exponents[:, None] + 1
        reach = np.where(halves == 0, 0, np.frexp(halves)[1] + exponents).max(axis=0)
        return np.ldexp(halves, exponents - np.maximum(reach - _HORIZON, 0))
