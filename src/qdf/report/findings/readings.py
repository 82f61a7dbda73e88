"""Which conclusions survive other readings of "correlated" and "uncorrelated"."""

import pandas as pd

from qdf.report.findings.registry import Values, higher, lower
from qdf.report.findings.replication import overall
from qdf.report.formats import markdown_table, percent, share, whole
from qdf.report.results import Results, levels, nearest, one

# Name: the correlated structure, the uncorrelated one, and which of them is new.
READINGS = {
    "Covariances set to zero": ("correlated", "uncorrelated", "uncorrelated"),
    "Eigenvalues, largest on the shifted variable": (
        "correlated",
        "eigen_ascending",
        "eigen_ascending",
    ),
    "Eigenvalues, smallest on the shifted variable": (
        "correlated",
        "eigen_descending",
        "eigen_descending",
    ),
    "Same correlation in all populations": (
        "equal_correlation",
        "uncorrelated",
        "equal_correlation",
    ),
}


def _survival(
    results: Results, correlated: str, uncorrelated: str, new: str
) -> dict[str, pd.Series]:
    study = results.readings
    largest = study.cells["n1"].max()
    gaps = study.differences("structure", first=uncorrelated, second=correlated)
    return {
        "Correlated is better": lower(gaps),
        "Correlated is worse": higher(gaps),
        "Error falls with $n_1$": lower(overall(study, "n1", structure=new)),
        r"Error falls with $\delta$": lower(overall(study, "delta", structure=new)),
        "Error falls with $p$": lower(overall(study, "p", structure=new, n1=largest)),
        "1:1:1 is better": higher(
            study.differences("ratio", first="1:1:1", structure=new, n1=largest)
        ),
    }


def readings_markdown(results: Results) -> str:
    rows = {name: _survival(results, *structures) for name, structures in READINGS.items()}
    return markdown_table(
        ["Variant", *next(iter(rows.values()))],
        [
            [name, *(f"{flags.sum()}/{len(flags)}" for flags in row.values())]
            for name, row in rows.items()
        ],
        "lr",
    )


def readings(results: Results) -> Values:
    _, ascending, descending, equal = (_survival(results, *pair) for pair in READINGS.values())
    cells = results.readings.cells
    example = {
        "p": cells["p"].min(),
        "delta": nearest(cells, "delta", 2),
        "n1": cells["n1"].max(),
        "ratio": levels(cells, "ratio")[0],
    }
    return {
        "check": ascending["Correlated is better"].all()
        and descending["Correlated is worse"].mean() > 0.5
        and equal["Correlated is better"].all()
        and not ascending["Error falls with $p$"].all()
        and all(
            row[trend].all()
            for row in (ascending, descending, equal)
            for trend in ("Error falls with $n_1$", r"Error falls with $\delta$", "1:1:1 is better")
        ),
        "replicates": whole(cells["replicates"].max()),
        "cells": whole(len(cells)),
        "reversed": share(descending["Correlated is worse"]),
        **{name: whole(example[name]) for name in ("p", "delta", "n1")},
        **{
            name: percent(one(cells, structure=name, **example)["error"])
            for name in ("correlated", "eigen_ascending", "eigen_descending")
        },
    }


FINDINGS = (readings,)
