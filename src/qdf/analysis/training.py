"""A user's labelled data, checked and arranged as the batch of one that the rules take."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy import ndarray

from qdf.analysis.collinearity import redundant_variables
from qdf.analysis.inputs import encoded_labels, refuse_unusable_cell
from qdf.analysis.stakes import resolved_costs, resolved_priors
from qdf.analysis.units import Units
from qdf.analysis.wording import counted, listed, quoted
from qdf.errors import InputError
from qdf.rules.sample import Sample

MAX_COVARIANCE_ENTRIES = 20_000_000  # Groups times variables squared.
CACHED_VALUES = 2**16  # Transposing is quick for a block that fits in the processor's cache.


@dataclass(frozen=True)
class Training:
    sample: Sample  # The kept columns, in working units.
    classes: ndarray  # (g,) sorted labels
    codes: ndarray  # (n,) each row's group
    order: ndarray  # (n,) the rows, group after group, as the sample holds them
    columns: ndarray  # positions of the kept columns
    names: list[Any]  # of the kept columns
    dropped: dict[Any, str]  # each redundant column, with the reason
    units: Units
    priors: ndarray
    costs: ndarray | None

    @property
    def cost_matrix(self) -> ndarray:
        return 1 - np.eye(len(self.classes)) if self.costs is None else self.costs

    def in_row_order(self, grouped: list[ndarray]) -> ndarray:
        """One (1, m, n) array in the caller's order of rows, from each group's (1, m, n_k)."""
        places = np.empty_like(self.order)
        places[self.order] = np.arange(len(places))
        return np.concatenate(grouped, axis=2).take(places, axis=2)


def prepare(values: ndarray, names: list[Any], y: Any, priors: Any, costs: Any) -> Training:
    """Split (n, p) values by group, and leave out columns that carry no information."""
    classes, codes = encoded_labels(y, len(values))
    labels, sizes = classes.tolist(), np.bincount(codes)
    _check_extent(labels, len(names))
    stakes = resolved_priors(priors, labels, sizes), resolved_costs(costs, labels)

    order = codes.argsort(kind="stable")
    rows = _transposed(values, order)
    lows, highs = rows.min(axis=1), rows.max(axis=1)
    if not (np.isfinite(lows).all() and np.isfinite(highs).all()):
        refuse_unusable_cell(values, names)
    units = Units.spanning(lows, highs)
    units.convert(rows)

    sample, columns = _grouped(rows, sizes, units), np.arange(len(names))
    redundant = redundant_variables(sample)
    dropped = {names[a]: relation(sources, names) for a, sources in redundant.items()}
    if len(redundant) == len(names):
        raise InputError(f"Every variable is constant: {listed(names)}. Give one that varies.")
    if redundant:
        columns = np.delete(columns, list(redundant))
        units, names = units.select(columns), [names[a] for a in columns]
        sample = _grouped(rows[columns], sizes, units)
    return Training(sample, classes, codes, order, columns, names, dropped, units, *stakes)


def relation(sources: list[int], names: list[Any]) -> str:
    """Words for what a dependent variable is."""
    return f"a linear function of {listed([names[a] for a in sources])}" if sources else "constant"


def _check_extent(labels: list[Any], p: int) -> None:
    if len(labels) < 2:
        raise InputError(
            f"All rows are in one class, {quoted(labels[0])}. Give rows from at least two groups."
        )
    if len(labels) * max(p * p, len(labels)) > MAX_COVARIANCE_ENTRIES:
        raise InputError(
            f"{counted(len(labels), 'group')} with {counted(p, 'variable')} need matrices of more "
            f"than {MAX_COVARIANCE_ENTRIES:,} entries in all. Use fewer variables or groups."
        )


def _transposed(values: ndarray, order: ndarray) -> ndarray:
    """`values[order].T` as a new C-ordered array."""
    if values.flags.f_contiguous:
        return values.T.take(order, axis=1)
    rows = np.empty(values.shape[::-1])
    step = 1 + CACHED_VALUES // len(rows)
    for start in range(0, len(order), step):
        cases = order[start : start + step]
        # `take` is the faster, but would first copy the whole of an array that has gaps.
        block = values.take(cases, axis=0) if values.flags.c_contiguous else values[cases]
        rows[:, start : start + step] = block.T
    return rows


def _grouped(rows: ndarray, sizes: ndarray, units: Units) -> Sample:
    spans = zip(sizes.tolist(), sizes.cumsum().tolist(), strict=True)
    return Sample([rows[None, :, stop - size : stop] for size, stop in spans], units.rounding)
