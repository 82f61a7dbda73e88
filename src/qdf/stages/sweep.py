"""params.yaml -> data/tables/sweep.csv."""

from qdf.console import plain_errors
from qdf.files import write_table
from qdf.stages.paths import PARAMS, TABLES
from qdf.study.reading import read_keys, validated
from qdf.study.sweep import Sweep, sweep

if __name__ == "__main__":
    with plain_errors():
        write_table(TABLES / "sweep.csv", sweep(validated(Sweep, read_keys(PARAMS, "sweep"))), 6)
