"""Serially correlated training rows."""

import pandas as pd

from qdf.report.derived import effective_table
from qdf.report.findings.registry import Values, higher, lower
from qdf.report.formats import (
    level,
    markdown_table,
    measured,
    percent,
    points,
    share,
    span,
    whole,
)
from qdf.report.results import Results, Z, levels, one, select

CLOSE = 0.02  # An estimator whose bias is within this is called close to the truth.
ENOUGH_ROWS = 20  # Effective rows in a group, from which the effective size is judged.


def _dependent(table: pd.DataFrame) -> pd.DataFrame:
    return select(table[table["autocorrelation"] != 0])


def _headline(cells: pd.DataFrame, end: str = "max") -> dict[str, float]:
    return {
        "p": cells["p"].min(),
        "n1": cells["n1"].min(),
        "autocorrelation": cells["autocorrelation"].agg(end),
    }


def serial(results: Results) -> Values:
    cells = results.serial.cells
    worst = _headline(cells)
    damage = results.serial.differences("autocorrelation", first=0, estimator="actual")
    loo, true = (one(cells, estimator=name, **worst) for name in ("loo", "actual"))
    control = worst | {"autocorrelation": 0}
    positive = select(cells[cells["autocorrelation"] > 0], estimator=["loo", "kfold"])
    largest = one(cells, estimator="loo", **worst | {"n1": cells["n1"].max()})
    widest = one(cells, estimator="loo", **worst | {"n1": cells["n1"].max(), "p": cells["p"].max()})
    return {
        "check": higher(damage).all() and (positive["bias"] < -Z * positive["bias_mcse"]).all(),
        "replicates": whole(cells["replicates"].max()),
        "structure": cells["structure"].iloc[0],
        "delta": level(cells["delta"].iloc[0]),
        "phi": level(worst["autocorrelation"]),
        "p": whole(worst["p"]),
        "n1": whole(worst["n1"]),
        "loo": measured(loo),
        "true": measured(true),
        "loo_round": percent(loo["error"], 0),
        "true_round": percent(true["error"], 0),
        "control_loo": measured(one(cells, estimator="loo", **control)),
        "control_true": measured(one(cells, estimator="actual", **control)),
        "worse": share(higher(damage)),
        "largest_n1": whole(largest["n1"]),
        "widest_bias": measured(widest, "bias", " points"),
        "largest_bias": measured(largest, "bias", " points"),
    }


def negative(results: Results) -> Values:
    cells = results.serial.cells
    loo, true = (
        one(cells, estimator=name, **_headline(cells, "min")) for name in ("loo", "actual")
    )
    return {
        "check": loo["autocorrelation"] < 0
        and one(cells, estimator="loo", **_headline(cells))["bias"]
        < loo["bias"]
        < -Z * loo["bias_mcse"],
        "phi": level(loo["autocorrelation"]),
        "loo": measured(loo),
        "true": measured(true),
    }


def effective(results: Results) -> Values:
    dependent = _dependent(effective_table(results))
    table = select(dependent[dependent["covariance_size"] >= ENOUGH_ROWS].dropna())
    misses = {
        name: (table[f"{name}_error"] - table["error"]).abs() for name in ("mean", "covariance")
    }
    small = dependent.dropna(subset="covariance_error")
    small = select(small[small["covariance_size"] < ENOUGH_ROWS])
    return {
        "check": misses["covariance"].mean() < misses["mean"].mean() / 2
        and (small["covariance_error"] - small["error"]).mean() > 0,
        "enough": whole(ENOUGH_ROWS),
        "cells": whole(len(table)),
        "mcse": points((table["error_mcse"] + table["covariance_error_mcse"]).max()),
        **{name: points(miss.mean()) for name, miss in misses.items()},
        "overstated": points((small["covariance_error"] - small["error"]).max()),
    }


def blocked(results: Results) -> Values:
    cells = results.serial.cells
    gapped = select(cells, estimator="blocked")
    gapped = select(gapped, gap=gapped["gap"].max())
    largest = select(gapped, n1=cells["n1"].max())
    worst = one(gapped, **_headline(cells))
    independent = one(gapped, p=cells["p"].max(), n1=cells["n1"].min(), autocorrelation=0)
    return {
        "check": (largest["bias"].abs() < CLOSE).all()
        and worst["bias"] < -CLOSE
        and independent["bias"] > CLOSE,
        "folds": whole(worst["folds"]),
        "gap": whole(worst["gap"]),
        "largest": points(largest["bias"].abs().max()),
        "largest_mcse": points(largest["bias_mcse"].max()),
        "worst": measured(worst, "bias", " points"),
        "independent": measured(independent, "bias", " points"),
        "p": whole(independent["p"]),
    }


def prewhitening(results: Results) -> Values:
    study = results.serial_rules
    phi = study.cells["autocorrelation"].max()
    change = study.differences("rule", first="qdf", second="qdf_prewhitened")
    strongest = select(change, autocorrelation=phi)
    loss = study.differences("autocorrelation", first=0, second=phi, rule="qdf")
    recovered = -strongest["difference"].to_numpy() / loss["difference"].to_numpy()
    cost = select(change, autocorrelation=0).sort_values("difference").iloc[-1]
    return {
        "check": lower(strongest).all()
        and (recovered < 1).all()
        and cost["difference"] < CLOSE / 2,
        "phi": level(phi),
        "gain": span(-strongest["difference"], points),
        "mcse": points(strongest["mcse"].max()),
        "recovered": span(recovered, lambda x: percent(x, 0)),
        "cost": measured(cost, "difference", " points"),
    }


def remedies(results: Results) -> Values:
    cells = pd.concat([results.serial.cells, results.serial_rules.cells])
    return {
        "mcse": points(cells[["error_mcse", "bias_mcse"]].max(axis=None)),
    }


def remedies_markdown(results: Results) -> str:
    rules, estimators = results.serial_rules.cells, results.serial.cells
    phi = rules["autocorrelation"].max()
    names = {"qdf": "QDF", "qdf_prewhitened": "Prewhitened", "rdf": "RDF", "ldf": "LDF"}
    gaps = levels(select(estimators, estimator="blocked", rule="qdf"), "gap")
    rows = []
    for (p, n1), true in select(rules, autocorrelation=phi).groupby(["p", "n1"]):
        estimates = select(estimators, p=p, n1=n1, autocorrelation=phi)
        cells = [
            one(rules, p=p, n1=n1, autocorrelation=0, rule="qdf"),
            *(one(true, rule=rule) for rule in names),
            *(one(estimates, estimator=name) for name in ("loo", "kfold")),
            *(one(estimates, estimator="blocked", gap=gap) for gap in gaps),
        ]
        rows.append([level(p), level(n1), *(points(cell["error"]) for cell in cells)])
    estimated = ["Leave-one-out", "Random folds", *(f"Blocked, gap {level(gap)}" for gap in gaps)]
    header = [
        "$p$",
        "$n_1$",
        r"True: QDF, $\phi=0$",
        *(f"True: {name}" for name in names.values()),
        *estimated,
    ]
    return markdown_table(header, rows, "r")


FINDINGS = (serial, negative, effective, blocked, prewhitening, remedies)
