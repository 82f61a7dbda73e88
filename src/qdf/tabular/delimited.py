"""Text as rows of cells, between separators or in columns aligned with spaces."""

import csv
import io
import re
from collections import Counter
from statistics import median_low

import clevercsv

from qdf.errors import InputError
from qdf.wording import listed, quoted

_SPELT_OUT = {"tab": "\t", "\\t": "\t", "space": " "}
_DECIMAL_COMMA = re.compile(r"(?<!\S)[-+]?[\d.]+,[\d.]+(?!\S)")
_OPENING = 100_000  # Characters that show the layout.


def separator(text: str, given: str | None) -> str:
    """The character between cells. A space stands for any run of spaces and tabs."""
    if given is not None:
        given = _SPELT_OUT.get(given, given)
        if len(given) != 1 or given in '"\r\n':
            raise InputError(
                f"--delimiter is {quoted(given)}. Give one character, 'tab' or 'space'."
            )
        return given
    lines = [line for line in _lines(text[:_OPENING]) if line.strip()][:60]
    # Without quoted text, so that a stray quotation mark hides no separators.
    bare = re.sub(r'"[^"\n]*"', "x", "".join(lines)).replace('"', "")
    dialect = clevercsv.Detector().detect(bare, delimiters=[",", ";", "\t", "|"])
    if dialect is None or not dialect.delimiter:
        return " "
    if dialect.delimiter == "\t" and _agreeing(bare, None) > _agreeing(bare, "\t"):
        return " "  # Tabs and spaces together align the columns.
    # What was found may be only a title's punctuation, or the decimal marks of aligned columns.
    spaced = Counter(
        len(line.split())
        for line in bare.splitlines()
        if len(line.split()) > 1 and dialect.delimiter not in _DECIMAL_COMMA.sub("", line)
    )
    return " " if 2 * max(spaced.values(), default=0) > len(lines) else dialect.delimiter


def _agreeing(text: str, delimiter: str | None) -> int:
    """How many lines have the usual number of cells."""
    return max(Counter(len(line.split(delimiter)) for line in text.splitlines()).values())


def split_rows(text: str, delimiter: str) -> tuple[list[list[str]], list[str]]:
    """The rows, and notes on them. A stray quotation mark never reaches beyond its line."""
    lines = _lines(text)
    if delimiter == " ":
        lines = [line.replace("\t", "  ").strip() + "\n" for line in lines]
        # Where wider gaps part every column, a single space is part of a name.
        wide = [re.split(" {2,}", line.strip()) for line in lines]
        widths = {len(row) for row in wide if any(row)}
        if '"' not in text and len(widths) == 1 and widths != {1}:
            return wide, []
    usual = median_low([len(_cells(line, delimiter)) for line in lines[:99] if line.strip()] or [0])
    rows, strays, start = [], [], 0
    while start < len(lines):
        rest, first = (lines[i] for i in range(start, len(lines))), start
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            for row in reader:
                end = first + reader.line_num
                if end > start + 1 and _are_rows(lines[start:end], delimiter, usual):
                    raise csv.Error
                rows.append(row)
                start = end
        except csv.Error:
            rows.append(_cells(lines[start], delimiter))
            if lines[start].count('"') % 2:
                strays.append(start + 1)
            start += 1
    note = f"Ignored a quotation mark that is not closed, on line {listed(strays)}."
    return rows, [note] if strays else []


def _lines(text: str) -> list[str]:
    return io.StringIO(text, newline=None).readlines()


def _are_rows(lines: list[str], delimiter: str, width: int) -> bool:
    """Whether the lines that quotation marks join are whole rows, and not one cell's text."""
    whole = [len(_cells(line, delimiter)) >= width for line in lines if line.strip()]
    return whole[0] and 2 * sum(whole) > len(whole)


def _cells(line: str, delimiter: str) -> list[str]:
    """One line by itself, where only quotation marks around a whole cell count."""
    mark = re.escape(delimiter)
    cell = rf'(?:^|{mark}) *(?:"((?:[^"]|"")*+)" *?(?={mark}|$)|([^{mark}]*))'
    found = re.findall(cell, " " + line.rstrip("\n"))
    return [inside.replace('""', '"') or bare.strip('"') for inside, bare in found]
