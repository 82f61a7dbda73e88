"""data/tables/ -> the derived tables, the manuscript's numbers and tables, and the metrics."""

import json

import pandas as pd

from qdf.console import plain_errors
from qdf.files import write_table, write_text
from qdf.report import manuscript, provenance
from qdf.report.findings.registry import count_doubtful, notice
from qdf.report.metrics import metrics
from qdf.report.results import Results
from qdf.stages import paths
from qdf.study.reading import read_keys


def tabulate() -> None:
    results = Results(paths.TABLES)
    tables = manuscript.derived_tables(results)
    numbers = manuscript.numbers(results) | {
        "run": provenance.run_details(results, read_keys(paths.PARAMS)),
        "versions": provenance.versions(pd.read_csv(paths.BUILD_TIME).iloc[0]),
    }
    doubtful = count_doubtful(numbers)
    printed = manuscript.printed_tables(results, tables) | {"notice": notice(doubtful)}
    for name, table in tables.items():
        write_table(paths.TABLES / f"{name}.csv", table)
    for name, text in printed.items():
        write_text(paths.GENERATED / f"{name}.md", text)
    for path, content in [
        (paths.GENERATED / "numbers.json", numbers),
        (paths.METRICS, metrics(results, tables["claims"], doubtful)),
    ]:
        write_text(path, json.dumps(content, indent=1, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    with plain_errors():
        tabulate()
