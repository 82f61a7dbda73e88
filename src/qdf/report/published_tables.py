"""Tables 1 and 2, numbered as in the source paper."""

import pandas as pd

from qdf.report.formats import level, markdown_table, points
from qdf.report.results import levels, nearest, select

STRUCTURES = {"table1": "correlated", "table2": "uncorrelated"}
PRINTED_SIZES = (30, 100, 500, 2000)
_MEASURES = ("error", "sd", "cv", "group_sd", "group_cv")


def published_table(cells: pd.DataFrame, structure: str) -> pd.DataFrame:
    """Every cell of one structure."""
    measures = [f"{name}{suffix}" for name in _MEASURES for suffix in ("", "_mcse")]
    columns = ["ratio", "p", "delta", "n1", "n_total", "replicates", *measures, "bayes_error"]
    return cells.loc[cells["structure"] == structure, columns].sort_values(columns[:4])


def printed_sizes(cells: pd.DataFrame) -> list[int]:
    """The design's values of n1 that are nearest to the usual four."""
    return sorted({nearest(cells, "n1", aim) for aim in PRINTED_SIZES})


def printed_table(cells: pd.DataFrame, structure: str) -> str:
    """The first ratio at four sample sizes, in per cent."""
    sizes = printed_sizes(cells)
    shown = select(cells, structure=structure, ratio=levels(cells, "ratio")[0])
    rows = []
    for (p, delta), series in shown.groupby(["p", "delta"]):
        series = series.set_index("n1").reindex(sizes)
        rows.append(
            [
                level(p) if delta == shown["delta"].min() else "",
                level(delta),
                *map(points, series["error"]),
                f"*{points(series['bayes_error'].max())}*",
                *(points(sd, 2) for sd in series["sd"]),
                *map(points, series["cv"]),
            ]
        )
    means, sds, cvs = ([f"{name}~{n}~" for n in sizes] for name in ("Mean", "SD", "CV"))
    return markdown_table(["$p$", r"$\delta$", *means, "Bayes", *sds, *cvs], rows, "r")
