"""Everything that the manuscript takes from the tables, apart from the figures."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

import pandas as pd

from qdf.report import derived
from qdf.report.claims import quoted, scorecard
from qdf.report.figures.catalogue import FIGURES
from qdf.report.findings import (
    assess,
    correlation,
    estimators,
    premises,
    readings,
    replication,
    rules,
    serial,
    shapes,
    verdicts,
)
from qdf.report.findings.registry import Values, evaluate
from qdf.report.formats import markdown_table
from qdf.report.provenance import source_note
from qdf.report.published_tables import STRUCTURES, printed_table, published_table
from qdf.report.results import MissingCells, Results

T = TypeVar("T")

_NO_CELLS = "This design has no cells for this table."
_SUBJECTS = (
    premises,
    replication,
    verdicts,
    readings,
    correlation,
    serial,
    rules,
    shapes,
    estimators,
    assess,
)
FINDINGS = {finding.__name__: finding for subject in _SUBJECTS for finding in subject.FINDINGS}


def derived_tables(results: Results) -> dict[str, pd.DataFrame]:
    """Tables for data/tables/. One whose cells the design lacks has just a note."""
    makers: dict[str, Callable[[], pd.DataFrame]] = {
        **{
            name: partial(published_table, results.replication.cells, structure)
            for name, structure in STRUCTURES.items()
        },
        "claims": partial(scorecard.claims_table, results),
        "quoted": partial(quoted.quoted_table, results),
        "limit": partial(derived.limit_table, results),
        "crossover": partial(derived.crossover_table, results),
        "effective": partial(derived.effective_table, results),
    }
    return _made(makers, otherwise=pd.DataFrame({"note": [_NO_CELLS]}))


def printed_tables(results: Results, tables: dict[str, pd.DataFrame]) -> dict[str, str]:
    """Markdown for paper/generated/."""
    makers: dict[str, Callable[[], str]] = {
        **{
            name: partial(printed_table, results.replication.cells, structure)
            for name, structure in STRUCTURES.items()
        },
        "scorecard": partial(scorecard.scorecard_markdown, tables["claims"]),
        "claims": partial(scorecard.claims_markdown, tables["claims"]),
        "criteria": _criteria,
        "quoted": partial(quoted.quoted_markdown, tables["quoted"]),
        "readings": partial(readings.readings_markdown, results),
        "remedies": partial(serial.remedies_markdown, results),
        "two_variates": partial(correlation.two_variates_markdown, results),
        "example": partial(assess.example_markdown, results),
        "forecast": partial(assess.forecast_markdown, results),
        "alarms": partial(assess.alarms_markdown, results),
    }
    return _made(makers, otherwise=markdown_table(["Note"], [[_NO_CELLS]], "l"))


def numbers(results: Results) -> dict[str, Values]:
    """Each finding's values, and the source note of each figure and table."""
    sources = {
        **{name: source_note(*drawing) for name, drawing in FIGURES.items()},
        **{name: source_note(printed_table, name) for name in STRUCTURES},
        "claims": source_note(scorecard.claims_table, "claims"),
        "quoted": source_note(quoted.quoted_table, "quoted"),
        "readings": source_note(readings.readings_markdown, "readings", "readings_contrasts"),
        "remedies": source_note(serial.remedies_markdown, "serial", "serial_rules"),
        "examples": source_note(correlation.two_variates_markdown, "two_variates"),
        "example": source_note(assess.example_markdown, "example_rules", "example_forecast"),
        "forecast": source_note(assess.forecast_markdown, "forecast_check"),
        "alarms": source_note(assess.alarms_markdown, "serial_check"),
    }
    return {name: evaluate(finding, results) for name, finding in FINDINGS.items()} | {
        "source": sources
    }


def _made(makers: dict[str, Callable[[], T]], otherwise: T) -> dict[str, T]:
    made = dict.fromkeys(makers, otherwise)
    for name, make in makers.items():
        with suppress(MissingCells):
            made[name] = make()
    return made


def _criteria() -> str:
    items = "".join(
        f"- *{name.capitalize()}.* {text}\n" for name, text in scorecard.CRITERIA.items()
    )
    return f"{scorecard.VERDICT_RULE} The criteria are these.\n\n{items}"
