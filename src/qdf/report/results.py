"""Looking things up in the summary tables."""

import math
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import pandas as pd

# The columns that identify a cell. Those of the published design come first.
PUBLISHED = ("structure", "p", "ratio", "n1", "delta")
_FIRST_RESULT = "n_total"
# Where a design adds levels that a passage is not about, these are the ones that it shows.
USUAL = {
    "covariance": 0.7,
    "shift": 0,
    "autocorrelation": 0,
    "distribution": "normal",
    "rule": "qdf",
    "estimator": "loo",
}
_TRUE_ERROR = {"ratio": "1:1:1", "estimator": "actual"}
# A study has these columns only with some estimators. Without, they are read as blank.
_OPTIONAL = [
    "gap",
    *(f"{name}{end}" for name in ("bias", "rmse", "coverage") for end in ("", "_mcse")),
]

# A difference counts as real beyond this many Monte Carlo standard errors.
Z = 3.0


class MissingCells(LookupError):
    """The design does not include what was asked for."""


def select(table: pd.DataFrame, **levels: Any) -> pd.DataFrame:
    """The rows at the given levels. A list means any of its members."""
    if absent := levels.keys() - set(table.columns):
        raise MissingCells(f"no column {min(absent)}")
    for column, level in levels.items():
        table = table[table[column].isin(level if isinstance(level, list) else [level])]
    if table.empty:
        raise MissingCells(f"no cell with {levels}")
    return table


def one(table: pd.DataFrame, **levels: Any) -> pd.Series:
    """The only row at the given levels."""
    rows = select(table, **levels)
    if len(rows) > 1:
        raise MissingCells(f"no single cell with {levels}")
    return rows.iloc[0]


def levels(table: pd.DataFrame, column: str) -> list[Any]:
    """A column's values: numbers ascending, and names in the design's order."""
    values = table[column].dropna().drop_duplicates()
    return (values.sort_values() if pd.api.types.is_numeric_dtype(values) else values).tolist()


def nearest(table: pd.DataFrame, column: str, aim: float) -> Any:
    """The level closest to the one that the text would like to quote."""
    return min(levels(table, column), key=lambda value: abs(value - aim))


def factors(cells: pd.DataFrame) -> list[str]:
    return list(cells.columns[1 : cells.columns.get_loc(_FIRST_RESULT)])


@dataclass(frozen=True, eq=False)
class StudyTables:
    cells: pd.DataFrame
    contrasts: pd.DataFrame

    def varying(self, *names: str, **wanted: Any) -> "StudyTables":
        """The cells in which every other factor has its usual level, or else its first."""
        cells, preferred = self.cells, USUAL | wanted
        for factor in factors(cells):
            values = cells[factor].dropna()
            if factor not in names and len(values):
                kept = preferred[factor] if preferred.get(factor) in set(values) else values.iloc[0]
                cells = cells[cells[factor].isna() | (cells[factor] == kept)]
        return StudyTables(cells, self.contrasts)

    def differences(self, factor: str, measure: str = "error", **where: Any) -> pd.DataFrame:
        """Paired differences `second` - `first` between levels of one factor, in either order.

        The result has `first`, `second`, `difference`, `mcse` and the second cell's columns, and
        `where` selects on any of them. Each level is paired with its neighbours and the first.
        """
        pairs = select(self.contrasts, factor=factor)
        forward = pd.DataFrame(
            {"from": pairs["first"], "cell": pairs["second"], "difference": pairs[measure]}
        ).assign(mcse=pairs[f"{measure}_mcse"])
        backward = forward.assign(
            **{
                "from": forward["cell"],
                "cell": forward["from"],
                "difference": -forward["difference"],
            }
        )
        starts = self.cells[["cell", factor]].set_axis(["from", "first"], axis=1)
        table = pd.concat([forward, backward]).merge(starts, on="from").merge(self.cells, on="cell")
        return select(table.assign(second=table[factor]).sort_values(["cell", "from"]), **where)

    def steps(self, factor: str, measure: str = "error", **where: Any) -> pd.DataFrame:
        """The `differences` from each level of a numeric factor to the next higher one."""
        order = levels(self.cells, factor)
        table = self.differences(factor, measure, **where)
        following = table["first"].map(dict(pairwise(order)))
        return select(table[table["second"] == following])


class Results:
    """The folder of tables that the pipeline wrote."""

    def __init__(self, folder: Path) -> None:
        self.table = cache(lambda name: pd.read_csv(folder / f"{name}.csv"))

    def study(self, name: str, *varying: str, **wanted: Any) -> StudyTables:
        """A study along the named factors, with any other that the design varies held fixed."""
        cells = self.table(name)
        cells = cells.assign(**{column: math.nan for column in _OPTIONAL if column not in cells})
        return StudyTables(cells, self.table(f"{name}_contrasts")).varying(*varying, **wanted)

    def like_serial(self, name: str, *varying: str) -> StudyTables:
        """The true errors of a study that is read beside `serial`, so must share its setting."""
        shared = {"structure", "ratio", "delta", "covariance", "shift", "distribution", "rule"}
        setting = dict(self.serial.cells.iloc[0][sorted(shared - set(varying))], estimator="actual")
        study = self.study(name, *varying, **setting)
        return StudyTables(select(study.cells, **setting), study.contrasts)

    @property
    def replication(self) -> StudyTables:
        return self.study("replication", *PUBLISHED)

    @property
    def readings(self) -> StudyTables:
        return self.study("readings", *PUBLISHED)

    @property
    def serial(self) -> StudyTables:
        return self.study("serial", "p", "n1", "autocorrelation", "estimator", "gap", ratio="1:1:1")

    @property
    def serial_rules(self) -> StudyTables:
        return self.like_serial("serial_rules", "p", "n1", "autocorrelation", "rule")

    @property
    def rules(self) -> StudyTables:
        return self.study("rules", "structure", "p", "n1", "delta", "rule", **_TRUE_ERROR)

    @property
    def shapes(self) -> StudyTables:
        return self.study("shapes", "p", "n1", "delta", "distribution", "rule", **_TRUE_ERROR)

    @property
    def estimators(self) -> StudyTables:
        return self.study("estimators", "p", "n1", "delta", "estimator", ratio="1:1")
