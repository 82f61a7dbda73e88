"""Telling a header from a title above it and from the cases below it."""

import math
import unicodedata
from itertools import zip_longest

from qdf.errors import InputError
from qdf.tabular.numerals import MISSING, number
from qdf.wording import listed, quoted

TITLE_ROWS = 50  # How far down the header may be.


def tidy(text: str) -> str:
    """Text without the differences that nobody can see."""
    return unicodedata.normalize("NFC", text.strip())


def folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def mentions(row: list[str], name: str) -> bool:
    return folded(name) in map(folded, row)


def find_column(wanted: str, names: list[str], option: str) -> str:
    """The column of that name, or else the only one that differs by case or spacing alone."""
    if tidy(wanted) in names:
        return tidy(wanted)
    matches = [name for name in names if folded(name) == folded(wanted)]
    if len(matches) != 1:
        raise InputError(
            f"{option} {quoted(wanted)} does not name one column. "
            f"Choose from {listed(matches or names, most=40)}."
        )
    return matches[0]


def find_header(rows: list[list[str]], landmark: str) -> tuple[int, bool]:
    """The table's first row, and whether it is a header. `landmark` should name a column.

    A header has words where the cases have numbers. Failing that, as with wavelengths for names,
    it counts the columns, or it alone holds the landmark.
    """
    sample = [[tidy(cell) for cell in row] for row in rows[: 3 * TITLE_ROWS]]
    filled = [sum(map(bool, row)) for row in sample]
    opening = [i for i, count in enumerate(filled[:TITLE_ROWS]) if count]
    if not opening:
        raise InputError(f"The first {TITLE_ROWS} rows are empty. Put the header at the top.")
    kinds = [[_kind(cell) for cell in row] for row in sample]
    columns = zip_longest(*(row for row, count in zip(kinds, filled, strict=True) if count > 1))
    numeric = [j for j, each in enumerate(columns) if each.count("number") >= each.count("word")]
    words = [sum(row[j] == "word" for j in numeric if j < len(row)) for row in kinds]
    width = max(filled)

    def is_case(i: int) -> bool:
        return filled[i] > 1 and not words[i] and not _counts_columns(sample[i], sample[i + 1 :])

    holding = [i for i, row in enumerate(sample) if mentions(row, landmark)]
    alone = _kind(landmark) != "number" and len({tuple(sample[i]) for i in holding}) == 1
    first_case = next(filter(is_case, opening), len(sample))
    # Further down, a row that holds the landmark and a few words is a case with a slip in it.
    headers = [
        i
        for i in opening
        if i in holding
        and (alone or 2 * words[i] > len(numeric) or (i < first_case and 2 * filled[i] > width))
    ] or [i for i in opening if i < first_case and 2 * filled[i] > width]
    if not headers and first_case < len(sample):
        return first_case, False
    return max(headers or opening, key=lambda i: (2 * filled[i] > width, words[i], filled[i])), True


def _kind(cell: str) -> str:
    if cell.lower() in MISSING or not cell.strip("*_"):
        return "missing"
    return "word" if math.isnan(number(cell, ".")) and math.isnan(number(cell, ",")) else "number"


def _counts_columns(row: list[str], below: list[list[str]]) -> bool:
    """As programs name the columns of an array, and not as a case's scores may happen to run."""
    names = [cell for cell in row if cell]
    counts = [str(j) for j in range(len(names) + 1)]
    if len(names) < 3 or names not in (counts[:-1], counts[1:]):
        return False
    return any(name not in cells for name, *cells in zip_longest(row, *below) if name)
