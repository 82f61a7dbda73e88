"""From a table to the rows that are analysed, and the same table seen in other ways."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
from numpy import ndarray

from qdf.assess.evidence.repeats import Candidate
from qdf.classifiers.training import Training, prepare
from qdf.errors import InputError
from qdf.tabular.nesting import first_rows
from qdf.tabular.table import NO_GROUP, Table
from qdf.wording import counted, listed, omissions

MAX_VARIABLES, MAX_GROUPS = 500, 100  # Any number of variables will do if the rows are as few.
COPY = "a copy of an earlier row"
DRIFTS = "it drifts from row to row; --unordered uses it"


def prepared(table: Table, priors: Any, costs: Any) -> Training:
    if min(table.values.shape) > MAX_VARIABLES:
        raise InputError(
            f"There are {len(table.names):,} variables and {len(table.labels):,} rows, and only "
            f"one of the two may exceed {MAX_VARIABLES}. Use fewer of either."
        )
    if len(labels := sorted(set(table.labels))) > MAX_GROUPS:
        raise InputError(
            f"The --group column has {len(labels):,} different values ({listed(labels, 3)}), and "
            f"the limit is {MAX_GROUPS}. Check that it is the column of groups."
        )
    try:
        return prepare(table.values, table.names, table.labels, priors, costs).without_redundant()
    except InputError as error:
        raise unassessable(table, str(error)) from None


def unassessable(table: Table, *reasons: str) -> InputError:
    """With the rows that were left out, which are often why too few remain."""
    lines = [*reasons, *omissions("row", table.dropped_rows)]
    if unlabelled := list(table.dropped_rows.values()).count(NO_GROUP):
        lines.append(
            f"{counted(unlabelled, 'row')} had no label. If a label is written once for a block "
            "of rows, as in merged cells, fill it down to every row."
        )
    return InputError("\n".join(lines))


def with_subject(table: Table, found: Candidate) -> Table:
    """As if the column had been given as --subject."""
    subject = str(found.column)
    kept = [name != subject for name in table.names]
    cells = (table.others | dict(zip(table.names, table.values.T, strict=True)))[subject]
    if cells.dtype != object:  # As text, the subjects are dealt to the same folds.
        cells = np.array([f"{value:.15g}" for value in cells], object)
    return replace(
        table,
        values=table.values[:, kept],
        names=[name for name in table.names if name != subject],
        others={n: each for n, each in table.others.items() if n != subject},
        dropped_columns={n: why for n, why in table.dropped_columns.items() if n != subject},
        subjects=cells,
        subject_columns=[subject],
    )


def without_copies(table: Table, copies: ndarray) -> Table:
    firsts = first_rows(copies)
    dropped = dict.fromkeys(np.delete(table.numbers, firsts).tolist(), COPY)
    everything = dict(sorted((table.dropped_rows | dropped).items()))
    return replace(_rows(table, firsts), dropped_rows=everything)


def without_drifting(table: Table, training: Training, names: Collection[str]) -> Training | None:
    """None if there is nothing to leave out, nothing would be left, or the user insists on one."""
    insisted = table.kept.union(*(each.names for each in table.categories))
    if not 0 < len(names) < training.sample.p or insisted.intersection(names):
        return None
    return training.without({training.names.index(name): DRIFTS for name in names})


def subject_means(table: Table, subjects: ndarray) -> Table:
    """A row for each subject, in the order in which they first appear."""
    firsts = first_rows(subjects)
    totals = np.column_stack([np.bincount(subjects, each) for each in table.values.T])
    means = totals / np.bincount(subjects)[:, None]
    return replace(_rows(table, firsts), values=means[subjects[firsts]], subjects=None)


def _rows(table: Table, rows: ndarray) -> Table:
    return replace(
        table,
        values=table.values[rows],
        labels=table.labels[rows],
        numbers=table.numbers[rows],
        others={name: column[rows] for name, column in table.others.items()},
        subjects=None if table.subjects is None else table.subjects[rows],
    )
