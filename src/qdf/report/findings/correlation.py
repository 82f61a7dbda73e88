"""Why correlation between variables helps: the split, the map and the two-variate note."""

import pandas as pd

from qdf.report.derived import predicted_sweep
from qdf.report.findings.registry import Values
from qdf.report.formats import (
    fixed,
    level,
    listed,
    markdown_table,
    percent,
    points,
    share,
    span,
    whole,
)
from qdf.report.results import Results, Z, levels, one, select


def split(results: Results) -> Values:
    table = select(results.table("split"), shift=0)
    table = select(table, covariance=table["covariance"].max())
    shares = table["spread_benefit"] / table["benefit"]
    near, far = (table["delta"] == table["delta"].agg(end) for end in ("min", "max"))
    return {
        "check": (table[["distance_benefit", "spread_benefit"]] > 0).all(axis=None)
        and (shares[near] > 0.5).all()
        and (shares[far] < 0.5).all(),
        "covariance": level(table["covariance"].iloc[0]),
        "stretch": span(
            table["correlated_distance"] / table["uncorrelated_distance"] - 1,
            lambda x: percent(x, 0),
        ),
        "near_delta": level(table["delta"].min()),
        "far_delta": level(table["delta"].max()),
        "near": span(shares[near], lambda x: percent(x, 0)),
        "far": span(shares[far], lambda x: percent(x, 0)),
        "uncertainty": points(table["benefit_uncertainty"].max(), 2),
    }


def benefit_map(results: Results) -> Values:
    table = predicted_sweep(results)
    clear = select(table[table["benefit"].abs() > table["benefit_uncertainty"]])
    hurts = clear["benefit"] < 0
    warned = (clear["covariance"] > 0) & (clear["covariance"] < clear["threshold"])
    near, far = (warned & (clear["delta"] == table["delta"].agg(end)) for end in ("min", "max"))
    worst = clear.sort_values("benefit").iloc[0]
    return {
        "check": not hurts[~warned].any()
        and hurts[far].mean() > max(hurts[near].mean(), 0.5)
        and (clear.loc[warned & ~hurts, "spread_benefit"] > 0).all(),
        "settings": whole(len(table)),
        **{name: listed(levels(table, name)) for name in ("p", "delta")},
        "uncertainty": points(table["benefit_uncertainty"].max(), 2),
        "safe": share(~hurts[~warned]),
        "near": share(hurts[near]),
        "far": share(hurts[far]),
        "near_delta": level(table["delta"].min()),
        "far_delta": level(table["delta"].max()),
        "worst_from": percent(worst["uncorrelated_error"]),
        "worst_to": percent(worst["correlated_error"]),
        **{f"worst_{name}": level(worst[name]) for name in ("p", "delta", "shift", "covariance")},
    }


def _misses(table: pd.DataFrame) -> pd.Series:
    return (table["simulated_error"] - table["error"]).abs() / table["simulated_error_mcse"]


def two_variates(results: Results) -> Values:
    table = results.table("two_variates")
    special = select(table, example="special_case")
    strongest = select(special, rho=special["rho"].max())
    limit, unlimited = (
        select(table, example=name) for name in ("upper_limit", "different_regressions")
    )
    distances = select(table, example="distance_needed")
    return {
        "check": (_misses(table) < 4).all(),
        "examples": whole(len(table)),
        "beyond": whole((_misses(table) > Z).sum()),
        "largest_miss": fixed(_misses(table).max(), 1),
        "printed_distance": fixed(one(distances, target_error=0.3)["computed"], 3),
        "needed_distance": fixed(one(distances, target_error=0.1)["computed"], 3),
        "at_printed_distance": listed(
            map(fixed, select(table, example="correlation_needed_at_printed_distance")["computed"])
        ),
        "rho": level(special["rho"].max()),
        **{rule: percent(one(strongest, rule=rule)["error"]) for rule in ("optimal", "covariate")},
        "independence": percent(select(special, rule="independence")["error"].max()),
        "variates": listed(levels(limit, "variates")),
        "limit": span(limit["computed"], fixed),
        "unlimited": span(unlimited["computed"], fixed),
    }


def two_variates_markdown(results: Results) -> str:
    def describe(row: pd.Series) -> str:
        if row["example"] == "threshold":
            return f"Threshold at $f=$ {level(row['f'])}"
        start, target = (percent(row[name], 0) for name in ("first_variate_error", "target_error"))
        return f"From {start} to {target} at $f=0$"

    table = select(results.table("two_variates"), example=["threshold", "correlation_needed"])
    header = [
        "Example",
        "$D_1$",
        r"$\rho$ in the note",
        r"$\rho$ computed",
        "Error (%)",
        "Simulated (%)",
    ]
    rows = [
        [
            describe(row),
            fixed(row["distance"], 3),
            level(row["printed"]),
            fixed(row["computed"], 3),
            points(row["error"], 2),
            f"{points(row['simulated_error'], 2)} ± {points(row['simulated_error_mcse'], 2)}",
        ]
        for _, row in table.iterrows()
    ]
    return markdown_table(header, rows, "lr")


FINDINGS = (split, benefit_map, two_variates)
