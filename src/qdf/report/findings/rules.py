"""The QDF against the LDF and the regularised rule."""

from qdf.report.derived import crossover_table
from qdf.report.findings.registry import Values, higher, lower
from qdf.report.formats import fixed, level, listed, measured, points, share, span, whole
from qdf.report.results import Results, levels, nearest, select
from qdf.rules.regularised import POOLINGS, SHRINKAGES

EQUAL = "equal_covariance"


def crossover(results: Results) -> Values:
    cells = results.rules.cells
    table = select(crossover_table(results), rival="ldf")
    unequal = select(table[table["structure"] != EQUAL])
    per_variable = unequal["n1"] / unequal["p"]
    near, far = (unequal["delta"] == unequal["delta"].agg(end) for end in ("min", "max"))
    most = unequal.loc[per_variable.fillna(0).idxmax()]
    by_p = unequal.groupby("p")["n1"].mean()
    return {
        "check": unequal["n1"].notna().all()
        and per_variable[near].max() < per_variable[far].min()
        and by_p.is_monotonic_increasing,
        "replicates": whole(cells["replicates"].max()),
        "settings": whole(len(cells) / cells["rule"].nunique()),
        "p": listed(levels(cells, "p")),
        "most_n1": whole(cells["n1"].max()),
        "n1": span(unequal["n1"], whole),
        "per_variable": span(per_variable, whole),
        "most_p": level(most["p"]),
        "most_range": span([most["n1_low"], most["n1_high"]], whole),
        "enough": whole(per_variable.max()),
        "near": span(per_variable[near], lambda x: fixed(x, 1)),
        "far": span(per_variable[far], lambda x: fixed(x, 1)),
        "near_delta": level(unequal["delta"].min()),
        "far_delta": level(unequal["delta"].max()),
        "shown_p": level(nearest(cells, "p", 8)),
        "shown_delta": level(nearest(cells, "delta", 2)),
    }


def small_samples(results: Results) -> Values:
    gaps = results.rules.differences("rule", first="ldf", second="qdf")
    least = select(gaps[(gaps["n1"] == gaps["p"] + 2) & (gaps["structure"] != EQUAL)])
    equal = select(gaps, structure=EQUAL)
    return {
        "check": higher(least).mean() > 0.5 and not lower(equal).any(),
        "worse": share(higher(least)),
        "worst": measured(least.sort_values("difference").iloc[-1], "difference", " points"),
        "equal_worst": measured(equal.sort_values("difference").iloc[-1], "difference", " points"),
        "equal_last": points(select(equal, n1=equal["n1"].max())["difference"].max()),
    }


def regularised(results: Results) -> Values:
    keys = ["structure", "p", "n1", "delta"]
    gaps = results.rules.differences("rule", first=["qdf", "ldf"], second="rdf")
    # Against the better rival, the difference is the larger of the two.
    best = gaps.sort_values("difference").groupby(keys).tail(1)
    return {
        "check": best["difference"].max() < -best["difference"].min() / 2
        and best.loc[higher(best), "difference"].median() < 0.01,
        "poolings": listed(POOLINGS),
        "shrinkages": listed(SHRINKAGES),
        "better": share(lower(best)),
        "worse": whole(higher(best).sum()),
        "most_gain": measured(
            best.assign(difference=-best["difference"]).iloc[0], "difference", " points"
        ),
        "median_loss": points(best.loc[higher(best), "difference"].median()),
        "most_loss": measured(best.iloc[-1], "difference", " points"),
    }


FINDINGS = (crossover, small_samples, regularised)
