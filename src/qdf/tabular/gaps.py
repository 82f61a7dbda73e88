"""Whether missing values cost their rows or their columns."""

from typing import NamedTuple

import numpy as np

from qdf.tabular.trial import Cases

PATCHY = "too many rows lack it; --keep uses it"
# Shares of the rows that are complete. Below the first, a rule could classify hardly any new row.
_HARDLY, _FEW, _MOST = 0.2, 0.6, 0.9


class Sparse(NamedTuple):
    columns: list[str]  # To leave these out would save many rows.
    must_go: bool = False


def sparse_columns(cases: Cases, kept: set[str]) -> Sparse:
    """As many of the emptiest as leave the most values in complete rows, unless they are needed."""
    absent = {name: np.isnan(values) for name, values in cases.variables.items()}
    gaps = sum(absent.values(), np.zeros(len(cases.groups), int))
    if (complete := np.mean(gaps == 0)) > _MOST:
        return Sparse([])
    emptiest = sorted((n for n in absent if n not in kept), key=lambda name: -absent[name].sum())
    values = [complete * len(absent)]
    for count, name in enumerate(emptiest, 1):
        gaps -= absent[name]
        values.append(np.mean(gaps == 0) * (len(absent) - count))
    columns = emptiest[: np.argmax(values)]
    if not columns or (complete >= _HARDLY and cases.trial(columns).helps):
        return Sparse([])
    return Sparse(columns, bool(complete < _FEW))
