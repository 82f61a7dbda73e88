"""A file's cells as named columns of cases."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from qdf.errors import InputError
from qdf.tabular.cells import Cells
from qdf.tabular.header import TITLE_ROWS, find_column, find_header, folded, mentions, tidy
from qdf.tabular.numerals import numbers
from qdf.wording import listed, quoted


class Layout(NamedTuple):
    columns: dict[str, list[str]]  # The cells of the cases, by distinct names.
    header: list[str] | None  # As the file has it. Without one, the names are 1, 2, ...
    unnamed: list[str]  # The names made up for columns that the header leaves blank.
    numbers: list[int]  # Each case's row, counting from 1 below the header.
    repeated_headers: list[int]
    empty_rows: list[int]  # Rows of empty cells, but not blank lines.
    notes: list[str]


def arrange(file: Cells, landmark: str, group: str | None = None) -> Layout:
    """`landmark` is a column's name, which helps to find the header: by default, the `group`'s."""
    rows, spaced = file.rows, file.spaced
    _check_upright(rows, landmark)
    top, headed = find_header(rows, landmark)
    notes = [f"Skipped {top} row(s) above the table."] if any(map(any, rows[:top])) else []
    first = [tidy(cell) for cell in rows[top]]
    body = {n: list(map(str.strip, row)) for n, row in enumerate(rows[top + headed :], start=1)}
    empty = sum(not any(cells) for cells in body.values())
    repeats = [n for n, cells in body.items() if headed and cells == first]
    cases = {
        n: cells for n, cells in body.items() if any(cells) and not (headed and cells == first)
    }
    if not cases:
        raise InputError("There are no rows below the header. Add a row for each case.")

    header = first
    if not headed:
        width = Counter(map(len, cases.values())).most_common(1)[0][0]
        header = [str(position + 1) for position in range(width)]
        notes.append("There is no header, so the columns are named 1, 2 and so on.")
    elif side := _unnamed_side(list(cases.values()), header, group or landmark):
        header = ["", *header] if side == "first" else [*header, ""]
        notes.append(f"The header is one name short, so the {side} column is taken as unnamed.")
    notes += [f"Skipped {empty} empty row(s)."] if empty else []
    _check_widths(cases, len(header), spaced)

    columns, unnamed, uses = {}, [], Counter(header)
    for position, name in enumerate(header):
        cells = [case[position] if position < len(case) else "" for case in cases.values()]
        if not name and any(cells):
            unnamed.append(name := f"column {position + 1}")
        elif name and uses[name] > 1:
            name = f"{name} (column {position + 1})"
        if name:
            columns[name] = cells
    last = max(cases)
    blank = [
        n
        for n, cells in body.items()
        if not any(cells) and (len(cells) > 1 or (len(header) == 1 and n < last))
    ]
    return Layout(columns, first if headed else None, unnamed, list(cases), repeats, blank, notes)


def group_column(layout: Layout, group: str) -> str:
    """The column of that name or, among those without one, of that number or with that label."""
    header = layout.header or []
    nameless = layout.unnamed if header else list(layout.columns)
    found = [name for name in nameless if folded(group) in (name, name.removeprefix("column "))]
    if not (found or folded(group).isdigit()):
        found = [name for name in nameless if mentions([*{*layout.columns[name]}], group)]
    if len(found) == 1 and not mentions(header, group):
        return found[0]
    if not header:
        raise InputError(
            f"The file has no header, so no column is called {quoted(group)}. Give --group the "
            f"column's number, from 1 to {len(layout.columns)}, or add a header."
        )
    name = find_column(group, [*filter(None, header), *nameless], "--group")
    if header.count(name) > 1:
        raise InputError(f"Several columns are called {quoted(name)}. Rename all but one.")
    return name


def _check_upright(rows: list[list[str]], landmark: str) -> None:
    """Variables have distinct names and labels repeat, which shows which way a table lies."""
    body = [row for row in rows if len(row) > 4 and any(row[1:])]
    names = [row[0] for row in body]
    if len(set(names)) < len(names) or np.isfinite(numbers(names[:TITLE_ROWS], ".")).all():
        return
    for row in [row for row in body if mentions(row[:1], landmark)] or body[:1]:
        labels = list(filter(None, row[1:]))
        counts = list(Counter(labels).values())
        repeating = 1 < len(counts) <= len(labels) / 2 and 2 * counts.count(1) <= len(counts)
        if repeating and not mentions(labels, landmark):
            raise InputError(
                f"The table seems to have a column for each case: the labels {listed(labels, 4)} "
                "run along a row. Please transpose it, so that each case is a row."
            )


def _unnamed_side(cases: list[list[str]], header: list[str], group: str) -> str | None:
    """Where a header that is one name short omits the rows' names, as R does, or the groups."""
    if any(len(case) != len(header) + 1 for case in cases) or not any(case[-1] for case in cases):
        return None
    first, last = ([case[side] for case in cases] for side in (0, -1))
    unnamed_group = not mentions(header, group)
    if unnamed_group and mentions([*{*last}, f"column {len(header) + 1}"], group) and group != "1":
        return "last"
    measured = (numbers(first, ".") % 1 > 0).all()
    return "first" if (unnamed_group or len(set(first)) == len(first)) and not measured else None


def _check_widths(cases: dict[int, list[str]], width: int, spaced: bool) -> None:
    last_whole = max((n for n, cells in cases.items() if len(cells) >= width), default=0)
    for number, cells in cases.items():
        if any(cells[width:]):
            remedy = "Name every column, and put quotation marks around a value that holds the "
            remedy += "separator, or name another with --delimiter."
        elif spaced and len(cells) < width and number < last_whole:
            remedy = "Between spaces an empty cell cannot be placed: write NA in it."
        else:
            continue
        raise InputError(
            f"Row {number} has {len(cells)} cells, but the table has {width}. {remedy}"
        )
