"""A CSV, TSV or spreadsheet file as rows of text cells."""

import csv
import io
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import charset_normalizer
import clevercsv
from python_calamine import CalamineError, CalamineWorkbook

from qdf.analysis.reading.layout import header_rows
from qdf.analysis.wording import listed, quoted
from qdf.errors import InputError

MAX_BYTES = 50_000_000
MAX_CELLS = 5_000_000
WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
# Files of numbers hold too little text to tell one legacy encoding from another.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_TOO_LARGE = "Assess a random subset of the rows, or use qdf.leave_one_out in Python."


class Cells(NamedTuple):
    rows: list[list[str]]
    usual_decimal: str | None  # The decimal mark that the format implies, if it implies one.
    notes: list[str]


def read_cells(
    path: Path, group: str, sheet: str | None, encoding: str | None, delimiter: str | None
) -> Cells:
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise InputError(f"{path} is larger than {MAX_BYTES // 10**6} MB. {_TOO_LARGE}")
    if not content.strip():
        raise InputError(f"{path} is empty. Give a header row, then a row for each case.")
    if path.suffix.lower() in WORKBOOKS:
        return _workbook_cells(path, content, sheet, group)
    if sheet is not None:
        raise InputError(f"{path} is not a workbook, so it has no sheets. Leave out --sheet.")
    return _text_cells(path, content, encoding, delimiter)


def _workbook_cells(path: Path, content: bytes, name: str | None, group: str) -> Cells:
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = workbook.sheet_names
        wanted = [each for each in names if name is None or each.casefold() == name.casefold()]
        loaded = (workbook.get_sheet_by_name(each, load_merged_cells=False) for each in wanted)
        sheets = [sheet for sheet in loaded if sheet.height]
    except CalamineError as error:
        raise InputError(
            f"{path} cannot be read as a workbook ({error}). Save it again as xlsx or CSV."
        ) from None
    _check_size(path, sum(sheet.height * sheet.width for sheet in sheets))
    tables = {s.name: [[_spelled(cell) for cell in row] for row in s.to_python()] for s in sheets}
    candidates = [title for title, rows in tables.items() if header_rows(rows, group)] or [*tables]
    if len(candidates) != 1:
        problem = f"{len(candidates)} sheets that could hold" if sheets else "no such sheet with"
        raise InputError(
            f"{path} has {problem} the data. Choose one of {listed(names)} with --sheet."
        )
    notes = [f"Read sheet {quoted(candidates[0])} only."] if len(tables) > 1 else []
    return Cells(tables[candidates[0]], ".", notes)


def _spelled(cell: object) -> str:
    """A spreadsheet stores the label 1 as the number 1.0."""
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _text_cells(path: Path, content: bytes, encoding: str | None, delimiter: str | None) -> Cells:
    text, notes = _decoded(path, content, encoding)
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(
            f"Line {line} of {path} holds a NUL character. Remove it, or check the --encoding."
        )
    if delimiter is None:
        opening = "".join(islice(io.StringIO(text[:100_000], newline=None), 60))
        dialect = clevercsv.Detector().detect(opening, delimiters=[",", ";", "\t", "|"])
        if dialect is None or not dialect.delimiter:
            raise InputError(
                f"No comma, semicolon or tab clearly separates the columns of {path}. "
                "Name the separator with --delimiter."
            )
        delimiter = dialect.delimiter
    delimiter = "\t" if delimiter in ("tab", "\\t") else delimiter
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise InputError(f"--delimiter is {quoted(delimiter)}. Give one character, or 'tab'.")
    _check_size(path, text.count(delimiter) + max(text.count("\n"), text.count("\r")))
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        rows = list(reader)
    except csv.Error as error:
        raise InputError(
            f"Line {reader.line_num} of {path} cannot be read ({error}). "
            "Look above it for a quotation mark that is not closed."
        ) from None
    return Cells(rows, "." if delimiter == "," else None, notes)


def _decoded(path: Path, content: bytes, encoding: str | None) -> tuple[str, list[str]]:
    if encoding is not None:
        try:
            return content.decode(encoding).removeprefix("\ufeff"), []
        except (LookupError, UnicodeError) as error:
            raise InputError(f"{path} cannot be read with that --encoding: {error}.") from None
    match = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS).best()
    if match is None:
        raise InputError(
            f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Name its encoding with "
            "--encoding, or if it is a workbook, end its name in .xlsx."
        )
    note = "Read as Windows-1252 text. If names look wrong, give --encoding."
    return str(match), [note] if match.encoding == "cp1252" and not content.isascii() else []


def _check_size(path: Path, cells: int) -> None:
    if cells > MAX_CELLS:
        raise InputError(f"{path} has more than {MAX_CELLS:,} cells. {_TOO_LARGE}")
