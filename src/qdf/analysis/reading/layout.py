"""Finding the header and the cases among a file's cells."""

import unicodedata
from collections import Counter
from typing import NamedTuple

from qdf.analysis.wording import listed, quoted
from qdf.errors import InputError

_TITLE_ROWS = 50  # How far down the header may be.


class Layout(NamedTuple):
    columns: dict[str, list[str]]  # The cells of the cases, by distinct names.
    unnamed: list[str]  # The names made up for columns that have none.
    numbers: list[int]  # Each case's row, counting from 1 below the header.
    repeated_headers: list[int]
    notes: list[str]


def tidy(text: str) -> str:
    """Text without the differences that nobody can see."""
    return unicodedata.normalize("NFC", text.strip())


def find_column(wanted: str, names: list[str], option: str) -> str:
    """The column of that name, or else the only one that differs by case or spacing alone."""
    if tidy(wanted) in names:
        return tidy(wanted)
    matches = [name for name in names if _folded(name) == _folded(wanted)]
    if len(matches) != 1:
        raise InputError(
            f"{option} {quoted(wanted)} does not name one column. "
            f"Choose from {listed(matches or names, most=40)}."
        )
    return matches[0]


def header_rows(rows: list[list[str]], group: str) -> list[int]:
    """The opening rows that mention the group's column."""
    return [i for i, row in enumerate(rows[:_TITLE_ROWS]) if _folded(group) in map(_folded, row)]


def arrange(rows: list[list[str]], group: str) -> Layout:
    """The header is the fullest of the opening rows that mention the group's column."""
    opening = [[tidy(cell) for cell in row] for row in rows[:_TITLE_ROWS]]
    filled = [sum(map(bool, row)) for row in opening]
    if not any(filled):
        raise InputError(f"The first {_TITLE_ROWS} rows are empty. Put the header at the top.")
    top = max(header_rows(rows, group) or range(len(opening)), key=filled.__getitem__)
    header = opening[top]
    named = [name for name in header if name]
    if named.count(name := find_column(group, named, "--group")) > 1:
        raise InputError(f"Several columns are called {quoted(name)}. Rename all but one.")

    cases, numbers, repeats, empty = [], [], [], 0
    for number, row in enumerate(rows[top + 1 :], start=1):
        cells = list(map(str.strip, row))
        if not any(cells):
            empty += 1
        elif cells == header:
            repeats.append(number)
        elif any(cells[len(header) :]):
            raise InputError(
                f"Row {number} has {len(cells)} cells, but the header has {len(header)}. Name "
                "every column, and put quotation marks around a value that holds the separator."
            )
        else:
            cases.append(cells[: len(header)] + [""] * (len(header) - len(cells)))
            numbers.append(number)
    if not cases:
        raise InputError("There are no rows below the header. Add a row for each case.")

    columns, unnamed, uses = {}, [], Counter(header)
    for position, name in enumerate(header):
        cells = [case[position] for case in cases]
        if not name and any(cells):
            unnamed.append(name := f"column {position + 1}")
        elif name and uses[name] > 1:
            name = f"{name} (column {position + 1})"
        if name:
            columns[name] = cells
    notes = [f"Skipped {top} row(s) above the header."] if any(filled[:top]) else []
    notes += [f"Skipped {empty} empty row(s)."] if empty else []
    return Layout(columns, unnamed, numbers, repeats, notes)


def _folded(name: str) -> str:
    return " ".join(tidy(name).casefold().replace("_", " ").split())
