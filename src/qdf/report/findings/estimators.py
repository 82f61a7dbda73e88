"""Leave-one-out and its rivals as estimators of the true error."""

from qdf.report.findings.registry import Values
from qdf.report.formats import level, measured, percent, points, share, span, whole
from qdf.report.results import Results, Z, one, select

ROWS_PER_VARIABLE = 5  # From this many rows in a group for each variable, a sample is "ample".
NOMINAL = 0.95


def estimators(results: Results) -> Values:
    cells = results.estimators.cells
    truth, loo = (select(cells, estimator=name) for name in ("actual", "loo"))
    ample = select(loo[loo["n1"] >= ROWS_PER_VARIABLE * loo["p"]])
    tight = {"p": cells["p"].max(), "n1": cells["n1"].min(), "delta": cells["delta"].max()}
    loo_tight, folds_tight, apparent = (
        one(cells, estimator=name, **tight) for name in ("loo", "kfold", "resubstitution")
    )
    return {
        "check": (ample["bias"].abs() < 0.01).all()
        and loo_tight["bias"] > max(folds_tight["bias"], 0.01)
        and (select(cells, estimator="resubstitution")["bias"] < 0).all(),
        "replicates": whole(cells["replicates"].max()),
        "structure": cells["structure"].iloc[0],
        "test_size": whole(truth["test_size"].iloc[0]),
        "folds": whole(folds_tight["folds"]),
        "rows_per_variable": whole(ROWS_PER_VARIABLE),
        "ample_bias": points(ample["bias"].abs().max()),
        "ample_mcse": points(ample["bias_mcse"].max()),
        "rmse": span(loo["rmse"], points),
        "rmse_mcse": points(loo["rmse_mcse"].max()),
        **{name: level(value) for name, value in tight.items()},
        "tight_loo": measured(loo_tight, "bias", " points"),
        "tight_folds": measured(folds_tight, "bias", ""),
        "tight_resubstitution": measured(dict(apparent, bias=-apparent["bias"]), "bias", ""),
    }


def coverage(results: Results) -> Values:
    loo = select(results.estimators.cells, estimator="loo").sort_values("coverage")
    short = loo["coverage"] < NOMINAL - Z * loo["coverage_mcse"]
    return {
        "check": short.mean() > 0.5 and (loo["coverage"] < NOMINAL).all(),
        "short": share(short),
        "least": measured(loo.iloc[0], "coverage"),
        "least_round": percent(loo["coverage"].iloc[0], 0),
        "most": measured(loo.iloc[-1], "coverage"),
    }


def bootstrap(results: Results) -> Values:
    cells = results.estimators.cells
    plus = select(cells, estimator="bootstrap632plus")
    paired = plus.merge(
        select(cells, estimator="loo"), on=["p", "n1", "delta"], suffixes=("", "_loo")
    )
    defined = select(paired[paired["undefined_replicates"] == 0])
    failed = select(paired[paired["undefined_replicates"] > 0])
    ample = defined["n1"] >= ROWS_PER_VARIABLE * defined["p"]
    better = defined["rmse"] < defined["rmse_loo"]
    return {
        "check": better[ample].mean() > 0.5 and not better[~ample].all(),
        "resamples": whole(plus["resamples"].iloc[0]),
        "better": share(better[ample]),
        "saving": span(1 - (defined["rmse"] / defined["rmse_loo"])[ample], lambda x: percent(x, 0)),
        "worst_bias": measured(defined.sort_values("bias").iloc[-1], "bias", " points"),
        "failed_cells": whole(len(failed)),
        "undefined": percent(failed["undefined_replicates"].mean() / cells["replicates"].max(), 0),
        "skipped": percent(failed["skipped_resamples"].max(), 0),
    }


FINDINGS = (estimators, coverage, bootstrap)
