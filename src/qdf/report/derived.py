"""Tables read off the curves of the summaries: where they cross, and how fast they fall."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy import ndarray

from qdf.report.results import Results, Z, select
from qdf.theory.two_variates import threshold

NEAR_LIMIT = 0.01
RATE_FROM_N1 = 100
MIDDLE_VARIANCE = 2  # Of population 2, whose matrix is the mean of the three.


class Crossing(NamedTuple):
    """The n1 beyond which a curve stays below zero, and the same two standard errors either way."""

    n1: float
    n1_low: float
    n1_high: float


def crossing(n1: ndarray, values: ndarray, mcse: ndarray) -> Crossing:
    """Interpolate in log n1. A curve always below gives its first n1; one ending above, NaN."""

    def last_zero(curve: ndarray) -> float:
        above = np.flatnonzero(~(curve < 0))
        if not len(above):
            return n1[0]
        if (i := above[-1]) == len(curve) - 1:
            return np.nan
        return n1[i] * (n1[i + 1] / n1[i]) ** (curve[i] / (curve[i] - curve[i + 1]))

    return Crossing(*(last_zero(values + side * 2 * mcse) for side in (0, -1, 1)))


def excess_errors(results: Results) -> pd.DataFrame:
    """The replication's cells with their error above the Bayes error."""
    cells = results.replication.cells
    return cells.assign(
        excess=cells["error"] - cells["bayes_error"],
        # The Bayes error's uncertainty is a 99.9% half-width, about four standard errors.
        excess_mcse=np.hypot(cells["error_mcse"], cells["bayes_error_uncertainty"] / 4),
    )


def limit_table(results: Results) -> pd.DataFrame:
    """For each series over n1: the power at which the excess error falls, and the n1 to be near."""
    keys, rows = ["structure", "p", "ratio", "delta"], []
    for values, series in excess_errors(results).sort_values("n1").groupby(keys):
        n1, excess, mcse = series[["n1", "excess", "excess_mcse"]].to_numpy(float).T
        clear = (n1 >= RATE_FROM_N1) & (excess > Z * mcse) & (mcse > 0)
        power = power_mcse = np.nan
        if clear.sum() >= 3:
            x, relative = np.log(n1[clear]), mcse[clear] / excess[clear]
            weights = (x - np.average(x, weights=relative**-2)) / relative**2
            weights /= weights @ x
            # The cells share draws, so adding their errors gives a bound.
            power, power_mcse = weights @ np.log(excess[clear]), np.abs(weights) @ relative
        near = crossing(n1, excess - NEAR_LIMIT, mcse)
        rows.append((*values, series["bayes_error"].iloc[0], power, power_mcse, *near))
    return pd.DataFrame(
        rows, columns=[*keys, "bayes_error", "power", "power_mcse", *Crossing._fields]
    )


def crossover_table(results: Results) -> pd.DataFrame:
    """The n1 from which the QDF's true error stays below each rival's."""
    keys, rows = ["rival", "structure", "p", "delta"], []
    gaps = results.rules.differences("rule", second="qdf").rename(columns={"first": "rival"})
    for values, series in gaps.sort_values("n1").groupby(keys):
        rows.append((*values, *crossing(*series[["n1", "difference", "mcse"]].to_numpy(float).T)))
    table = pd.DataFrame(rows, columns=[*keys, *Crossing._fields])
    table.loc[table["n1_high"].isna(), ["n1", "n1_low"]] = np.nan  # No clear win within the design.
    return table


def effective_table(results: Results) -> pd.DataFrame:
    """True errors under AR(1) rows, beside those of independent samples of two effective sizes."""
    cells = select(results.serial.cells, estimator="actual")
    table = cells[["p", "n1", "autocorrelation", "error", "error_mcse"]].copy()
    phi = table["autocorrelation"]
    independent = results.like_serial("independent", "p", "n1").cells.sort_values("n1")
    for name, memory in (("mean", phi), ("covariance", phi**2)):
        table[f"{name}_size"] = table["n1"] * (1 - memory) / (1 + memory)
        for column, measure in ((f"{name}_error", "error"), (f"{name}_error_mcse", "error_mcse")):
            table[column] = np.nan
            for p, curve in independent.groupby("p"):
                sizes = table.loc[table["p"] == p, f"{name}_size"]
                table.loc[sizes.index, column] = np.interp(
                    np.log(sizes), np.log(curve["n1"]), curve[measure], np.nan, np.nan
                )
    return table


def predicted_sweep(results: Results) -> pd.DataFrame:
    """The sweep, with the covariance below which the two-variate argument predicts harm."""
    table = results.table("sweep")
    return table.assign(threshold=MIDDLE_VARIANCE * threshold(table["shift"], table["p"]))
