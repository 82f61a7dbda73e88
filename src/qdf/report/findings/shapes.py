"""Non-normal populations."""

from qdf.report.findings.registry import Values, higher, lower
from qdf.report.findings.replication import overall
from qdf.report.formats import level, measured, percent, share, whole
from qdf.report.results import Results, one, select


def shapes(results: Results) -> Values:
    cells = results.shapes.cells
    hardest = {"p": cells["p"].max(), "delta": cells["delta"].min(), "n1": cells["n1"].max()}
    gain = results.shapes.differences("rule", first="qdf", second="ldf", **hardest)
    gains = {name: one(gain, distribution=name) for name in ("normal", "t", "lognormal")}
    return {
        "check": all(
            gains[name]["difference"] < gains["normal"]["difference"] / 2
            for name in ("t", "lognormal")
        ),
        "replicates": whole(cells["replicates"].max()),
        "structure": cells["structure"].iloc[0],
        "df": level(select(cells, distribution="t")["df"].iloc[0]),
        "skewness": level(select(cells, distribution="lognormal")["skewness"].iloc[0]),
        "p": whole(hardest["p"]),
        "delta": level(hardest["delta"]),
        "n1": whole(hardest["n1"]),
        **{name: measured(row, "difference", "") for name, row in gains.items()},
    }


def outliers(results: Results) -> Values:
    study = results.shapes
    cells = select(study.cells, distribution="contaminated")
    hardest = {"p": cells["p"].max(), "delta": cells["delta"].min()}
    growth = overall(study, "n1", distribution="contaminated", rule="qdf", **hardest)
    gaps = study.differences("rule", first="qdf", second="ldf", distribution="contaminated")
    first, last = (select(cells, n1=cells["n1"].agg(end), **hardest) for end in ("min", "max"))
    return {
        "check": higher(growth).all() and lower(gaps).mean() > 0.5,
        "contamination": percent(cells["contamination"].iloc[0], 0),
        "scale": level(cells["outlier_scale"].iloc[0]),
        "least_n1": whole(cells["n1"].min()),
        "start": measured(one(first, rule="qdf")),
        "end": measured(one(last, rule="qdf")),
        "ldf": measured(one(last, rule="ldf")),
        "ldf_better": share(lower(gaps)),
    }


FINDINGS = (shapes, outliers)
