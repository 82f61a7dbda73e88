"""An assessment as a short report for the terminal."""

import math
import textwrap
from collections.abc import Iterator, Sequence

from qdf.analysis.assess.assessment import Assessment
from qdf.analysis.assess.document import METHODS
from qdf.analysis.assess.forecast import MULTIPLES
from qdf.analysis.assess.remedy import MIN_EFFECTIVE_ROWS, inflation
from qdf.analysis.assess.seriality import LEVEL
from qdf.analysis.validation import Validation
from qdf.analysis.wording import counted, listed, omissions, printable, quoted

_MOST_VARIABLES, _MOST_GROUPS = 12, 10


def narrative(found: Assessment) -> str:
    """Serial correlation comes first when it changes how everything else must be read."""
    sections = [_verdict, _errors, _confusions, _serial, _variables, _forecast]
    if found.blocking or not found.reliable:
        sections = [_serial, _remedy, _verdict, _errors, _confusions, _variables, _forecast]
    return "\n\n".join(text for each in [_data, *sections] if (text := "\n".join(each(found))))


def _data(found: Assessment) -> Iterator[str]:
    table, training = found.table, found.training
    sizes = zip(training.classes, training.sample.sizes, strict=True)
    yield _wrapped(
        f"{counted(len(table.labels), 'row')}, {counted(training.sample.p, 'variable')}, "
        f"{len(training.classes)} groups: {', '.join(f'{quoted(a)} ({n})' for a, n in sizes)}."
    )
    yield from map(_wrapped, omissions("row", table.dropped_rows))
    yield from map(_wrapped, omissions("column", found.dropped_columns))
    yield from map(_wrapped, table.notes)


def _verdict(found: Assessment) -> Iterator[str]:
    if (verdict := found.verdict) is None:
        return
    names = [name.upper() for name in verdict.contenders]
    if verdict.use is None:
        text = (
            f"The data cannot tell which rule is best: the {', '.join(names[:-1])} and {names[-1]} "
            f"do not clearly differ. The {names[0]} is the simplest."
        )
    elif len(found.blocked or found.rules) == 1:
        text = f"Use the {verdict.use.upper()}: it is the only rule that could be assessed."
    else:
        beaten = [n.upper() for n in found.blocked or found.rules if n not in verdict.contenders]
        rest = f"the {' and '.join(beaten)} did clearly worse" if beaten else "it is the simpler"
        text = f"Use the {verdict.use.upper()}: no rule clearly beats it, and {rest}."
    if "qdf" not in (found.blocked or found.rules):
        text += " The QDF could not be assessed, so it was not compared."
    if not verdict.beats_guessing:
        text += " No rule clearly beats putting every row in one group."
    yield _wrapped(text)


def _errors(found: Assessment) -> Iterator[str]:
    optimistic = found.blocking or not found.reliable
    yield "Error if the rows were independent (optimistic here)" if optimistic else "Error"
    yield from _error_table(found, found.rules, METHODS)
    yield from (_wrapped(message, "  ") for message in found.refused.values())


def _remedy(found: Assessment) -> Iterator[str]:
    if found.blocking:
        folds, gap = found.blocking
        yield f"Error from {folds} blocks of successive rows, with gaps of {counted(gap, 'row')}"
        yield from _error_table(found, found.blocked, dict.fromkeys(found.blocked, "blocked"))


def _error_table(
    found: Assessment, results: dict[str, Validation], methods: dict[str, str]
) -> Iterator[str]:
    extra = found.measure != "error"
    rows = [["rule", "method", "wrong", "error", *[found.measure] * extra]]
    for name, result in results.items():
        wrong, cost = f"{result.errors}/{result.classified}", _cost(found, result.expected_cost)
        rows.append([name.upper(), methods[name], wrong, f"{result.error:.1%}", *[cost] * extra])
    yield from _aligned(rows, "<<>>>")
    for name, result in results.items():
        if undefined := found.table.numbers[result.undefined_rows].tolist():
            yield _wrapped(
                f"The {name.upper()} is undefined for row{'s' * (len(undefined) > 1)} "
                f"{listed(undefined, 20)}, so not counted: with the row held out, its group is "
                "empty or a covariance is singular.",
                "  ",
            )


def _confusions(found: Assessment) -> Iterator[str]:
    labels = [printable(label, 20) for label in found.training.classes]
    if len(labels) > _MOST_GROUPS:
        yield "The confusion matrices are too wide to print; --json has them."
        return
    method = "blocked" if found.blocked else "leave-one-out"
    for name, result in (found.blocked or found.rules).items():
        if name != "rdf":
            yield f"{name.upper()} confusion, {method} (true group down, allocated across)"
            rows = [[a, *map(str, row)] for a, row in zip(labels, result.confusion, strict=True)]
            yield from _aligned([["", *labels], *rows], "<" + ">" * len(labels))


def _serial(found: Assessment) -> Iterator[str]:
    if found.repeated_by:
        yield _wrapped(
            f"Rows that share a value of {listed(found.repeated_by)} are alike, as repeated "
            "measurements of a subject or batch are. No estimate is reliable: a held-out row is "
            "recognised by its fellows, even if the groups do not differ. Give one row a subject, "
            "such as its mean, or cross-validate by subject in Python (scikit-learn's GroupKFold). "
            "If the rows are independent cases and the column is only a sort order, pass "
            "--unordered."
        )
        return
    serial, phi = found.serial, found.serial.autocorrelation
    evidence = f"(lag-one correlation {phi:.2f}, {_p(serial.p_value, 'p = ', 'p < ')})"
    if math.isnan(phi):
        text = (
            "Serial correlation was not tested: the rows are too few, or their order is no guide."
        )
    elif serial.p_value >= LEVEL:
        text = f"No sign of serial correlation within groups {evidence}."
    elif not serial.correlated:
        text = f"Serial correlation within groups is too weak to matter {evidence}."
    else:
        text = f"Rows are serially correlated within groups {evidence}, which makes leave-one-out "
        text += "optimistic. "
        if found.reliable:
            text += "Rely on the blocked errors that follow."
        else:
            worth = found.training.sample.sizes.min() / inflation(phi)
            text += (
                f"No estimate is reliable: the smallest group is worth about {worth:.0f} "
                f"independent rows, and blocked cross-validation needs {MIN_EFFECTIVE_ROWS}, with "
                "enough left to fit each fold. Collect a longer series, or test on a separate one."
            )
        text += " If the rows are independent cases, sorted by something that is not in the file, "
        text += "pass --unordered."
    if serial.sorted_by:
        text += f" The rows are in order of {listed(serial.sorted_by)}, which the test allows for."
    batches = [key for key in serial.sorted_by if key in found.table.others]
    if serial.explained_by_sorting and batches:
        text += (
            f" The variables do change with {listed(batches)}: if that marks time, batches or "
            "subjects, expect more errors on new ones."
        )
    yield _wrapped(text)


def _variables(found: Assessment) -> Iterator[str]:
    if not found.variables:
        yield f"What each variable adds is not shown: {found.omitted['variables']}."
        return
    yield "Squared distance between groups: each variable alone, and added to all the others"
    rows = [
        [printable(v.variable), f"{v.alone:.2f}", f"{v.added:.2f}", _p(v.p_value), v.role]
        for v in found.variables[:_MOST_VARIABLES]
    ]
    yield from _aligned([["variable", "alone", "added", "p", ""], *rows], "<>>><")
    if rest := found.variables[_MOST_VARIABLES:]:
        yield f"  --json has {len(rest)} more; none adds over {rest[0].added:.2f}."


def _forecast(found: Assessment) -> Iterator[str]:
    if not found.forecasts:
        yield f"There is no forecast for more rows: {found.omitted['forecast']}."
        return
    if found.verdict and not found.verdict.beats_guessing:
        yield "Until some rule beats guessing, no gain from more rows can be forecast."
        return
    yield f"Forecast {found.measure} with more rows (as uncertain as today's estimate)"
    rows = [["rows", *(f"{multiple * len(found.table.labels):,}" for multiple in MULTIPLES)]]
    for name, curve in found.forecasts.items():
        rows.append([name.upper(), *(_cost(found, value) for value in curve)])
    yield from _aligned(rows, "<" + ">" * len(MULTIPLES))


def _cost(found: Assessment, value: float) -> str:
    if math.isnan(value):
        return "undefined"
    value = float(f"{value:.12g}")  # Rounding error must not tip a tie away from the error table's.
    return f"{value:.1%}" if found.training.costs is None else f"{value:.3g}"


def _p(value: float, equal: str = "", below: str = "<") -> str:
    return f"{below}0.001" if value < 0.001 else f"{equal}{value:.3f}"


def _aligned(rows: Sequence[Sequence[str]], sides: str) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (f"{cell:{sides[i]}{widths[i]}}" for i, cell in enumerate(row))
        yield f"  {'  '.join(cells)}".rstrip()


def _wrapped(text: str, indent: str = "") -> str:
    return textwrap.fill(
        text, 96, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False
    )
