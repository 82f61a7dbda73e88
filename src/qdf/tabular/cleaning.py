"""Columns of cells as numbers, with their missing values and decimal marks settled."""

from typing import NamedTuple

from numpy import ndarray

from qdf.errors import InputError
from qdf.tabular.numerals import MISSING, ambiguous_cell, declared_missing, evident_mark, numbers
from qdf.tabular.question import Question
from qdf.wording import quoted

NO_NUMBER = "is not a finite number"
_TRUTHS = {"true": "1", "false": "0", "": ""}


class Cleaned(NamedTuple):
    cells: list[str]  # Empty where the value is missing.
    values: ndarray  # NaN where the cell is no number.


def blanked(columns: dict[str, list[str]], missing: tuple[str, ...]) -> dict[str, list[str]]:
    words = MISSING | {word.strip().lower() for word in missing}
    return {
        name: ["" if cell.lower() in words else cell for cell in column]
        for name, column in columns.items()
    }


def cleaned(column: list[str], missing: tuple[str, ...], mark: str | None) -> Cleaned:
    """Codes for a missing value are matched by value too, which takes the decimal mark."""
    for i in declared_missing(column, missing, mark or "."):
        column[i] = ""
    if all(cell.lower() in _TRUTHS for cell in column):
        column = [_TRUTHS[cell.lower()] for cell in column]
    return Cleaned(column, numbers(column, mark or "."))


def decimal_marks(
    columns: dict[str, list[str]], given: str | None, usual: str | None
) -> dict[str, str | None]:
    """A column's own cells decide its mark; failing that, the user, the other columns or the
    format do. None if nothing does.
    """
    if given not in (None, ".", ","):
        raise InputError(f"--decimal is {quoted(given)}. Give '.' or ','.")
    evident = {name: evident_mark(dict.fromkeys(column)) for name, column in columns.items()}
    seen = {mark for mark in evident.values() if mark}
    common = given or (next(iter(seen)) if len(seen) == 1 else None)
    return {
        name: evident[name] or common or (None if "," in "".join(column) else usual)
        for name, column in columns.items()
    }


def guessed_mark(name: str, column: list[str], rows: ndarray) -> str:
    """For a column that nothing settles. It is refused if more than its units are at stake."""
    if (i := ambiguous_cell(column)) is not None:
        raise which_mark(f"Row {rows[i]} of column {quoted(name)}", column[i])
    return "," if "," in marked(column) else "."


def unusable(name: str, cell: str, fault: str = NO_NUMBER) -> str:
    """Why a row with this cell is left out."""
    if not cell:
        return f"no value for {quoted(name)}"
    return f"column {quoted(name)} is {quoted(cell)}, which {fault}"


def marked(column: list[str]) -> str:
    """The first cell with a point or a comma, or nothing."""
    return next((cell for cell in column if "." in cell or "," in cell), "")


def which_mark(place: str, cell: str) -> Question:
    mark, other = ",." if "," in cell else ".,"
    return Question(
        f"{place} is {quoted(cell)}, whose mark may separate decimals or thousands. Give "
        f"--decimal {other} if they are thousands. Otherwise read decimals.",
        ("--decimal", mark),
    )
