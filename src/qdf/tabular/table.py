"""A user's file as labels and measurements, with an account of everything left out."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from qdf.errors import InputError
from qdf.tabular.categories import Category, category, holds_group
from qdf.tabular.cells import Sheet, read_cells
from qdf.tabular.cleaning import (
    Cleaned,
    blanked,
    cleaned,
    decimal_marks,
    guessed_mark,
    marked,
    unusable,
)
from qdf.tabular.doubts import bookkeeping, differ
from qdf.tabular.gaps import PATCHY, sparse_columns
from qdf.tabular.header import find_column, mentions, tidy
from qdf.tabular.identifiers import SUBJECTS, Suspicion, suspicion
from qdf.tabular.labels import missing_groups, read_labels, respelt
from qdf.tabular.layout import Layout, arrange, group_column
from qdf.tabular.measurements import TEXT, Unusable, unusable_column
from qdf.tabular.outliers import missing_codes, outlier_notes
from qdf.tabular.question import Question
from qdf.tabular.subjects import PREFIX, prefixes, read_subjects, subject_columns
from qdf.tabular.summaries import SUMMARY, summary_rows
from qdf.tabular.trial import Cases, Trial
from qdf.wording import listed, quoted

NO_GROUP = "no group"
_MOST_RESPELT = 20_000  # More names in a column that is left out would take seconds.


@dataclass(frozen=True)
class FileOptions:
    """The options of `qdf assess` that say how to read the file."""

    sheet: str | None = None
    predict_sheet: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    exclude: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    subjects: tuple[str, ...] = ()
    independent: bool = False


class Source(NamedTuple):
    """What it takes to read another file in the same way."""

    path: Path
    sheet: str | None
    group: str
    columns: list[str]
    headed: bool
    marks: dict[str, str | None]  # Each column's decimal mark, if anything settles it.
    guessed: dict[str, str]  # A cell of each column whose decimals may really be thousands.
    per_cent: list[str]  # The columns with % signs.


@dataclass(frozen=True)
class Table:
    values: ndarray  # (n, p), all finite
    names: list[str]
    labels: ndarray  # (n,) text
    numbers: ndarray  # (n,) each case's row, counting from 1 below the header
    # Columns that are not variables, as numbers or text. The rows may be sorted by one.
    others: dict[str, ndarray] = field(default_factory=dict)
    dropped_rows: dict[int, str] = field(default_factory=dict)  # with the reasons
    dropped_columns: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    subjects: ndarray | None = None  # (n,) text, in one spelling and never empty
    categories: list[Category] = field(default_factory=list)  # Their indicators are variables.
    incomplete: list[str] = field(default_factory=list)  # The label of each row that lacks a value.
    sparse: list[str] = field(default_factory=list)  # Columns that many rows lack, used or not.
    source: Source | None = None
    subject_columns: list[str] = field(default_factory=list)  # Together they name the subjects.
    forgone: Trial | None = None  # Of a time or an identifier that would have lowered the error.
    kept: set[str] = field(default_factory=set)  # The columns that the user insists on.


def read_table(path: Path, group: str, reading: FileOptions) -> Table:
    cells = read_cells(path, group, Sheet(reading.sheet), reading.encoding, reading.delimiter)
    layout = arrange(cells, group)
    columns = dict(layout.columns)
    group_name = group_column(layout, group)
    labels = np.array([tidy(cell) for cell in columns.pop(group_name)], object)
    exclude = {find_column(name, list(columns), "--exclude") for name in reading.exclude}
    keep, kept_labels = _kept(reading, columns, labels)
    if exclude & keep:
        raise InputError(f"--keep and --exclude both name {listed(sorted(exclude & keep))}.")

    # Rows that are no cases go first, so that the words of a footnote do not spoil a column.
    if not any(labels):
        raise InputError(f"Column {quoted(group)} is empty. Give each row's group there.")
    reasons = _not_cases(layout, labels, reading.missing, kept_labels)
    cases, rows = reasons == "", np.array(layout.numbers)
    dropped_rows = dict.fromkeys(layout.repeated_headers, "repeats the header")
    dropped_rows |= dict(zip(rows[~cases].tolist(), reasons[~cases], strict=True))
    labels, rows = labels[cases], rows[cases]
    columns = {name: list(compress(column, cases.tolist())) for name, column in columns.items()}
    named = subject_columns(reading.subjects, columns)
    subjects, notes = (
        read_subjects(named, rows, reading.missing, kept_labels) if named else (None, [])
    )

    present = blanked({n: c for n, c in columns.items() if n not in named}, reading.missing)
    marks = decimal_marks(present, reading.decimal, cells.usual_decimal)
    variables, parsed, unused, groups = {}, {}, {}, _codes(labels)
    for name, mark in marks.items():
        mark = mark or ("." if name in exclude else guessed_mark(name, present[name], rows))
        parsed[name] = cleaned(present[name], reading.missing, mark)
        fault = (
            Unusable("excluded")
            if name in exclude
            else unusable_column(name, parsed[name], rows, labels, groups, name in keep)
        )
        if not fault:
            variables[name] = parsed[name].values
            notes += [] if name in keep else _blank_codes(name, parsed[name], rows)
        elif name in keep and fault.reason.startswith(TEXT):
            variables[name], spellings = read_labels(columns[name], reading.missing, kept_labels)
            notes += spellings
        else:
            unused[name] = fault

    numeric = {name: values for name, values in variables.items() if values.dtype != object}
    tried = {name: numeric[name] for name in numeric if name not in keep and len(present) > 1}

    def measurably(first: ndarray, second: ndarray) -> bool:
        suspects = _suspects(tried, labels, layout, reading)
        return differ(first, second, [numeric[name] for name in numeric if name not in suspects])

    labels, spellings = respelt(labels, kept_labels, "group", measurably)
    for name in [name for name in variables if name not in numeric]:
        _check_category(name, variables[name], labels, reading.keep)
    suspects = _suspects(tried, labels, layout, reading)
    measured = Cases(numeric, _codes(labels), subjects)
    unmeasured, forgone = bookkeeping(suspects, measured)
    sparse = sparse_columns(measured.less(unmeasured), keep)
    unmeasured |= dict.fromkeys(sparse.columns if sparse.must_go else [], PATCHY)
    for name, (_, question) in unused.items():
        if question and measured.plus(name, parsed[name].values).trial([name], unmeasured).helps:
            raise question
    dropped_columns = {name: fault.reason for name, fault in unused.items()} | unmeasured
    variables = {name: each for name, each in variables.items() if name not in dropped_columns}
    dropped_columns = {name: dropped_columns[name] for name in columns if name in dropped_columns}
    _check_some(variables, dropped_columns)
    others = _others({name: parsed[name] for name in dropped_columns}, named)

    complete = _complete(variables, parsed, rows, dropped_rows)
    variables = {name: column[complete] for name, column in variables.items()}
    variables, categories = _entered(variables, dropped_columns)
    names, values = list(variables), np.column_stack(list(variables.values()))
    outliers = outlier_notes(values, names, labels[complete], rows[complete])
    guessed = {n: cell for n, mark in marks.items() if not mark and (cell := marked(present[n]))}
    per_cent = [name for name in numeric if "%" in "".join(present[name][:99])]
    headed = layout.header is not None
    return Table(
        values,
        names,
        labels[complete],
        rows[complete],
        {name: column[complete] for name, column in others.items()},
        dict(sorted(dropped_rows.items())),
        dropped_columns,
        [
            *cells.notes,
            *layout.notes,
            *spellings,
            *notes,
            *lost_groups(labels, labels[complete]),
            *outliers,
        ],
        None if subjects is None else subjects[complete],
        categories,
        labels[~complete].tolist(),
        sparse.columns,
        Source(
            path, cells.sheet, group_name, list(layout.columns), headed, marks, guessed, per_cent
        ),
        list(named),
        forgone,
        keep,
    )


def _kept(
    reading: FileOptions, columns: dict[str, list[str]], labels: ndarray
) -> tuple[set[str], set[str]]:
    """--keep names columns, and also labels, subjects or the levels of a kept column."""
    names, spellings = reading.keep, set(labels)
    for name, cells in columns.items() if names else ():
        if mentions([*names, *reading.subjects], name):
            spellings.update(map(tidy, set(cells)))
    texts = set(map(tidy, names)) & spellings
    wanted = [name for name in names if name in columns or tidy(name) not in texts]
    return {find_column(name, list(columns), "--keep") for name in wanted}, texts


def _codes(labels: ndarray) -> ndarray:
    return np.unique(labels.astype(str), return_inverse=True)[1]


def _suspects(
    numeric: dict[str, ndarray], labels: ndarray, layout: Layout, reading: FileOptions
) -> dict[str, Suspicion]:
    groups, suspects = _codes(labels), {}
    for name, values in numeric.items():
        if found := suspicion(name, values, groups, name in layout.unnamed):
            settled = reading.independent and found.reason == SUBJECTS
            suspects[name] = found._replace(sure=found.sure or settled)
    return suspects


def _check_category(name: str, cells: ndarray, labels: ndarray, keep: tuple[str, ...]) -> None:
    if holds_group(cells, labels):
        raise Question(
            f"--keep {quoted(name)} would give the group away: its values tell the groups apart. "
            "Give it as --subject if it names who or what was measured. Otherwise leave it out.",
            without=("--keep", next(each for each in keep if mentions([each], name))),
        )


def _others(left_out: dict[str, Cleaned], named: dict[str, list[str]]) -> dict[str, ndarray]:
    """Any of these may name the subjects, so text is spelt as theirs would be."""
    others = {}
    for name, (cells, values) in left_out.items():
        if np.isfinite(values).all():
            others[name] = values
        elif len(set(cells)) > _MOST_RESPELT:
            others[name] = np.array(cells, object)
        else:
            others[name] = read_labels(cells, (), (), subjects=True)[0]
    texts = {name: cells for name, (cells, values) in left_out.items() if np.isnan(values).all()}
    for name, cells in (texts | named).items():
        if (shared := prefixes(cells)) is not None:
            others[name + PREFIX] = shared
    return others


def _complete(
    variables: dict[str, ndarray],
    parsed: dict[str, Cleaned],
    rows: ndarray,
    dropped: dict[int, str],
) -> ndarray:
    """Which rows have every value. The others join `dropped`."""
    names = list(variables)
    absent = np.column_stack(
        [each == "" if each.dtype == object else np.isnan(each) for each in variables.values()]
    )
    complete = absent.sum(axis=1) == 0
    for i in np.flatnonzero(~complete):
        name = names[absent[i].argmax()]
        word = "" if variables[name].dtype == object else parsed[name].cells[i]
        dropped[int(rows[i])] = unusable(name, word)
    if not complete.any():
        worst = names[absent.sum(axis=0).argmax()]
        message = f"Every row lacks some value, most often {quoted(worst)}. Leave that column out."
        raise Question(message, ("--exclude", worst))
    return complete


def _entered(
    variables: dict[str, ndarray], dropped: dict[str, str]
) -> tuple[dict[str, ndarray], list[Category]]:
    """The variables, with each column of text as its indicators."""
    entered, categories = {}, []
    for name, column in variables.items():
        if column.dtype != object:
            entered[name] = column
        elif (each := category(name, column)).names:
            if taken := [new for new in each.names if new in variables or new in entered]:
                raise InputError(f"An indicator would be called {listed(taken)}, as a column is.")
            entered |= dict(zip(each.names, each.indicators(column).T, strict=True))
            categories.append(each)
        else:
            dropped[name] = "constant"
    _check_some(entered, dropped)
    return entered, categories


def _check_some(variables: dict[str, ndarray], dropped: dict[str, str]) -> None:
    if not variables:
        found = [f"{quoted(name)} ({reason})" for name, reason in dropped.items()]
        raise InputError(
            f"No column holds a variable. Left out: {'; '.join(found[:8]) or 'none'}. "
            "Give at least one column of numbers besides the group, or --keep a text column."
        )


def _not_cases(
    layout: Layout, labels: ndarray, missing: tuple[str, ...], keep: set[str]
) -> ndarray:
    """Why each row is no case, or nothing if it is one."""
    labelled = labels != ""
    reasons = np.full(len(labels), NO_GROUP, object)
    columns = [list(compress(column, labelled.tolist())) for column in layout.columns.values()]
    summaries = summary_rows(labels[labelled], columns) & ~np.isin(labels[labelled], list(keep))
    reasons[labelled] = np.where(summaries, SUMMARY, "")
    for label, reason in missing_groups(labels[reasons == ""], missing, keep, columns).items():
        reasons[labels == label] = reason
    return reasons


def _blank_codes(name: str, parsed: Cleaned, rows: ndarray) -> list[str]:
    """Empties the cells that hold a code such as -999, and gives a note if there were any."""
    found = np.flatnonzero(missing_codes(parsed.values, parsed.values))
    notes = [
        f"Row {rows[i]} of column {quoted(name)} is {parsed.values[i]:.15g}, which was taken for a "
        f"missing value ({len(found):,} such in all). To use it, --keep the column."
        for i in found[:1]
    ]
    for i in found:
        parsed.cells[i], parsed.values[i] = "", np.nan
    return notes


def lost_groups(labels: Iterable[str], kept: ndarray) -> list[str]:
    lost = sorted(set(labels).difference(kept))
    return [f"No complete row is left in group {listed(lost)}."] if lost else []
