"""Collecting the findings, and turning their checks into what the reader sees."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from qdf.report.results import MissingCells, Results, Z

Values = dict[str, Any]
Finding = Callable[[Results], Values]

UNSUPPORTED = " [This run does not support that statement.]{.unsupported}"
UNCHECKED = " [This design lacks the cells to check that statement.]{.unsupported}"


def lower(differences: pd.DataFrame) -> pd.Series:
    """Which paired differences are negative beyond Monte Carlo error."""
    return differences["difference"] < -Z * differences["mcse"]


def higher(differences: pd.DataFrame) -> pd.Series:
    return differences["difference"] > Z * differences["mcse"]


def evaluate(finding: Finding, results: Results) -> Values:
    try:
        values = finding(results)
    except MissingCells:
        return {"unavailable": True, "check": UNCHECKED}
    if not isinstance(values.get("check", ""), str):
        values["check"] = "" if values["check"] else UNSUPPORTED
    return values


def count_doubtful(numbers: dict[str, Values]) -> int:
    return sum(bool(values.get("check")) for values in numbers.values())


def notice(doubtful: int) -> str:
    """The warning that opens a paper whose text no longer matches its results."""
    if not doubtful:
        return ""
    return (
        "::: {.callout-warning}\n## The text was written for other results\n\n"
        f"This run does not support, or cannot check, {doubtful} of the paper's findings. Each is "
        "marked where it is stated, and what the text infers from it is equally in doubt. With few "
        "replicates, as in a draft, Monte Carlo error alone can cause a mark. The numbers, tables "
        "and figures are those of this run.\n:::\n"
    )
