"""Numbers and tables as the manuscript prints them."""

import math
from collections.abc import Iterable, Sequence

MISSING = "n/a"


def fixed(value: float, decimals: int = 2, *, signed: bool = False) -> str:
    if not math.isfinite(value):
        return MISSING
    return f"{value:{'+' if signed else ''}z,.{decimals}f}".replace("-", "−")


def points(proportion: float, decimals: int = 1, *, signed: bool = False) -> str:
    """A proportion in percentage points, with no sign for per cent."""
    return fixed(100 * proportion, decimals, signed=signed)


def percent(proportion: float, decimals: int = 1) -> str:
    return f"{points(proportion, decimals)}%" if math.isfinite(proportion) else MISSING


def whole(value: float) -> str:
    return fixed(value, 0)


def level(value: object) -> str:
    """A factor's level, as short as it can be written."""
    return f"{value:,g}".replace("-", "−") if isinstance(value, int | float) else str(value)


def listed(items: Iterable[object]) -> str:
    """ "a, b and c"."""
    *others, last = list(map(level, items)) or ["none"]
    return f"{', '.join(others)} and {last}" if others else last


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]], align: str) -> str:
    """A pipe table. `align` has an `l` or an `r` for each column, and its last letter repeats."""
    rules = [":--" if side == "l" else "--:" for side in align.ljust(len(header), align[-1])]
    lines = [header, rules, *rows]
    return "".join(
        "| " + " | ".join(c.replace("|", r"\|") for c in line) + " |\n" for line in lines
    )
