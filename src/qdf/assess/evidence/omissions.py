"""Whether what was left out has to do with the group: a text column, or the incomplete rows."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy import ndarray
from scipy.special import bdtrc, chdtrc

from qdf.classifiers.training import Training
from qdf.tabular.categories import MAX_LEVELS, holds_group
from qdf.tabular.identifiers import KIND_NAME
from qdf.tabular.measurements import TEXT
from qdf.tabular.table import Table

CATEGORY_LEVEL, LOSS_LEVEL = 0.01, 0.05  # For all the columns, and all the groups, together.
_ROWS_PER_LEVEL = 3  # With fewer, the column names the rows rather than sorts them.
_SMALL_COUNT, _SHUFFLES = 5, 300


class Predictive(NamedTuple):
    """A left-out category, with the group and the two levels that show its effect best."""

    column: str
    p_value: float  # Pearson's test, allowing for the number of columns.
    within_groups: bool  # Each level lies in one group, as a subject or a second name would.
    joins_groups: bool  # Each group lies in one level, as with a coarser grouping.
    holds_group: bool  # As a variable it would give the group away, but for a few slips at most.
    group: str
    shares: dict[str, float]  # The group's share of each of the two levels' rows.

    @property
    def like_subjects(self) -> bool:
        return self.within_groups and not (self.joins_groups or KIND_NAME.search(self.column))


class UnevenLoss(NamedTuple):
    group: str
    lost: int  # The group's rows that lack a value,
    of: int  # among all that do.
    share: float  # The group's share of all the labelled rows.
    p_value: float


def predictive_categories(table: Table, training: Training, seed: int) -> list[Predictive]:
    """The strongest first."""
    columns = {}
    for name, cells in table.others.items():
        if table.dropped_columns.get(name, "").startswith(TEXT):
            present = cells != ""
            if 2 <= len(set(cells[present])) <= min(MAX_LEVELS, present.sum() / _ROWS_PER_LEVEL):
                columns[name] = cells[present].astype(str), training.codes[present]
    found = []
    for name, (cells, codes) in columns.items():
        levels, rows = np.unique(cells, return_inverse=True)
        groups, codes = np.unique(codes, return_inverse=True)
        counts = _counts(rows, codes)
        p_value = _independence(rows, codes, np.random.default_rng(seed)) * len(columns)
        if p_value < CATEGORY_LEVEL:
            residuals = _residuals(counts)
            k = int(np.ptp(residuals, axis=0).argmax())
            ends = residuals[:, k].argmax(), residuals[:, k].argmin()
            shares = {str(levels[a]): float(counts[a, k] / counts[a].sum()) for a in ends}
            within, joins = (bool(((counts > 0).sum(axis=a) == 1).all()) for a in (1, 0))
            group = training.classes.tolist()[groups[k]]
            holds = holds_group(table.others[name], table.labels)
            found.append(Predictive(name, p_value, within, joins, holds, group, shares))
    return sorted(found, key=lambda each: each.p_value)


def uneven_loss(table: Table) -> UnevenLoss | None:
    """The group that has clearly more than its share of the incomplete rows."""
    lost = Counter(table.incomplete)
    everyone = Counter(table.labels) + lost
    found = []
    for group, count in lost.items():
        share = everyone[group] / everyone.total()
        p_value = float(bdtrc(count - 1, lost.total(), share)) * len(everyone)
        if p_value < LOSS_LEVEL and count > 1:
            found.append(UnevenLoss(group, count, lost.total(), share, p_value))
    return min(found, key=lambda each: each.p_value, default=None)


def _counts(rows: ndarray, codes: ndarray) -> ndarray:
    shape = rows.max() + 1, codes.max() + 1
    return np.bincount(rows * shape[1] + codes, minlength=shape[0] * shape[1]).reshape(shape)


def _expected(counts: ndarray) -> ndarray:
    return np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()


def _residuals(counts: ndarray) -> ndarray:
    return (counts - _expected(counts)) / np.sqrt(_expected(counts))


def _independence(rows: ndarray, codes: ndarray, rng: np.random.Generator) -> float:
    """Pearson's p-value. Small counts overstate it, so no shuffle may then do as well."""
    counts = _counts(rows, codes)
    if min(counts.shape) < 2:
        return 1.0
    statistic = (_residuals(counts) ** 2).sum()
    p_value = float(chdtrc((counts.shape[0] - 1) * (counts.shape[1] - 1), statistic))
    if p_value < CATEGORY_LEVEL and _expected(counts).min() < _SMALL_COUNT:
        shuffled = (_counts(rows, rng.permutation(codes)) for _ in range(_SHUFFLES))
        if any((_residuals(each) ** 2).sum() >= statistic * (1 - 1e-9) for each in shuffled):
            return 1.0
    return p_value
