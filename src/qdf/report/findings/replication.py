"""The published design."""

import numpy as np
import pandas as pd

from qdf.report.derived import RATE_FROM_N1, limit_table
from qdf.report.findings.registry import Values, higher, lower
from qdf.report.formats import fixed, level, listed, percent, points, share, span, whole
from qdf.report.published_tables import STRUCTURES
from qdf.report.results import Results, StudyTables, Z, levels, nearest, one, select

_PUBLISHED_LEVELS = {
    "structure": ["correlated", "uncorrelated"],
    "p": [4, 6, 8],
    "ratio": ["1:1:1", "1:2:2", "1:2:3"],
    "n1": [30, 60, 100, 150, 200, 250, 300, 400, 500, 600, 700, 800, 1000, 2000],
    "delta": [1, 2, 3, 4, 5],
    "covariance": [0.7],
    "shift": [0],
    "autocorrelation": [0],
    "distribution": ["normal"],
    "rule": ["qdf"],
    "estimator": ["loo"],
}


def overall(
    study: StudyTables, factor: str, measure: str = "error", **where: object
) -> pd.DataFrame:
    """The change from a factor's least level to its greatest."""
    values = levels(study.cells, factor)
    return study.differences(factor, measure, first=values[0], second=values[-1], **where)


def design(results: Results) -> Values:
    cells = results.replication.cells
    covariance = cells["covariance"].iloc[0]
    return {
        "check": all(levels(cells, key) == value for key, value in _PUBLISHED_LEVELS.items()),
        **{name: listed(levels(cells, name)) for name in ("p", "ratio", "delta")},
        "sizes": whole(cells["n1"].nunique()),
        "least_n1": whole(cells["n1"].min()),
        "most_n1": whole(cells["n1"].max()),
        "least_p": whole(cells["p"].min()),
        "most_p": whole(cells["p"].max()),
        "first_delta": level(levels(cells, "delta")[0]),
        "first_ratio": levels(cells, "ratio")[0],
        "covariance": level(covariance),
        "correlations": listed(fixed(covariance / i) for i in (1, 2, 3)),
        "cells": whole(len(cells)),
        "replicates": whole(cells["replicates"].max()),
        "billions": fixed((cells["n_total"] * cells["replicates"]).sum() / 1e9, 1),
        "error_mcse": points(cells["error_mcse"].max(), 2),
        "sd_mcse": points(cells["sd_mcse"].max(), 2),
        "cv_mcse": points(cells["cv_mcse"].max(), 2),
        "bayes_uncertainty": points(cells["bayes_error_uncertainty"].max(), 3),
        "z": whole(Z),
    }


def sample_size(results: Results) -> Values:
    study = results.replication
    errors, sds = overall(study, "n1"), overall(study, "n1", "sd")
    hardest = {"p": study.cells["p"].max(), "delta": study.cells["delta"].min()}
    series = select(
        study.cells, structure="correlated", ratio=levels(study.cells, "ratio")[0], **hardest
    )
    series = series.sort_values("n1")
    middle = one(series, n1=nearest(series, "n1", 100))
    return {
        "check": lower(errors).all() and lower(sds).all() and not higher(study.steps("n1")).any(),
        "falls": share(lower(errors)),
        "start": percent(series["error"].iloc[0]),
        "middle": percent(middle["error"]),
        "middle_n1": whole(middle["n1"]),
        "end": percent(series["error"].iloc[-1]),
        "limit": percent(middle["bayes_error"]),
    }


def ratios(results: Results) -> Values:
    study = results.replication
    gaps = study.differences("ratio", first="1:1:1", n1=study.cells["n1"].max())
    limits = study.cells.pivot_table("bayes_error", ["structure", "p", "delta"], "ratio")
    return {
        "check": higher(gaps).all() and (limits.idxmin(axis=1) == "1:1:1").all(),
        "higher": share(higher(gaps)),
        "gap": span(gaps["difference"], points),
    }


def variation(results: Results) -> Values:
    across_replicates = overall(results.replication, "n1", "cv")
    across_groups = overall(results.replication, "n1", "group_cv")
    return {
        "check": lower(across_replicates).all() and higher(across_groups).mean() > 0.5,
        "falls": share(lower(across_replicates)),
        "rises": share(higher(across_groups)),
    }


def variables(results: Results) -> Values:
    gaps = overall(results.replication, "p")
    helps = lower(gaps).groupby(gaps["n1"])
    always = helps.all()[::-1].cummin()
    smallest = select(gaps, n1=gaps["n1"].min())
    return {
        "check": always.any() and higher(smallest).mean() > 0.5,
        "from_n1": whole(always.index[always].min() if always.any() else np.nan),
        "helps": share(lower(smallest)),
        "hurts": whole(higher(smallest).sum()),
        "harm": points(smallest["difference"].max()),
    }


def separation(results: Results) -> Values:
    errors, cvs = (results.replication.steps("delta", measure) for measure in ("error", "cv"))
    groups = results.replication.steps("delta", "group_cv")
    return {
        "check": lower(errors).all() and higher(cvs).all() and higher(groups).mean() > 0.5,
        "falls": share(lower(errors)),
        "cv_rises": share(higher(cvs)),
        "group_cv_rises": share(higher(groups)),
    }


def structure(results: Results) -> Values:
    gaps = results.replication.differences("structure", first="correlated", second="uncorrelated")
    return {
        "check": higher(gaps).all(),
        "better": share(higher(gaps)),
        "benefit": span(gaps["difference"], points),
    }


def limit(results: Results) -> Values:
    table = limit_table(results)
    powers = select(table.dropna(subset="power"))
    worst = select(table.dropna(subset="n1")).sort_values("n1").iloc[-1]
    cells = results.replication.cells
    last = select(cells, n1=cells["n1"].max())
    return {
        "check": powers["power"].between(-1.25, -0.75).all() and table["n1"].notna().all(),
        "from_n1": whole(RATE_FROM_N1),
        "median_power": fixed(powers["power"].median()),
        "powers": span(powers["power"], fixed),
        "power_mcse": fixed(powers["power_mcse"].max()),
        "median_n1": whole(table["n1"].median()),
        "most_n1": whole(worst["n1"]),
        "most_n1_range": span([worst["n1_low"], worst["n1_high"]], whole),
        "worst": f"{worst['structure']}, $p=$ {worst['p']}, $\\delta=$ {level(worst['delta'])}",
        "last_excess": points((last["error"] - last["bayes_error"]).max(), 2),
    }


def approach(results: Results) -> Values:
    table = limit_table(results)
    needed = {name: select(table, structure=name)["n1"].median() for name in STRUCTURES.values()}
    return {
        "check": needed["correlated"] <= needed["uncorrelated"],
        **{name: whole(size) for name, size in needed.items()},
    }


FINDINGS = (
    design,
    sample_size,
    ratios,
    variation,
    variables,
    separation,
    structure,
    limit,
    approach,
)
