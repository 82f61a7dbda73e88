"""Whether the rows may be taken for independent, and what follows if not."""

import math
from collections.abc import Iterator

from numpy import ndarray

from qdf.assess.assessment import Assessment
from qdf.assess.choice import MIN_EFFECTIVE_ROWS, simplest
from qdf.assess.evidence.control import Contrast
from qdf.assess.evidence.dependence import Leak
from qdf.assess.evidence.errors import Errors, baseline
from qdf.assess.evidence.serial import LEVEL, UNTESTED
from qdf.assess.preparation import COPY, DRIFTS
from qdf.assess.words.names import joined, measure, p_clause, percent, shell_line, unit
from qdf.rules.catalogue import title
from qdf.wording import counted, listed, quoted


def rests_on(found: Assessment) -> Iterator[str]:
    """For the first screen: the subjects, copies or order of rows that the error depends on."""
    if question := found.repeats.question:
        yield from _other_subject(found, question)
    elif found.subjects is not None:
        yield _subjects(found, found.subjects)
    if copies := list(found.table.dropped_rows.values()).count(COPY):
        yield (
            f"Left out {counted(copies, 'row')} that repeat an earlier one exactly, since a "
            "held-out row would be recognised by its copy."
        )
    yield from (_limit(found, each) for each in found.repeats.limits if not each.candidate.binary)
    if found.unordered:
        yield _left_drifting(found, found.unordered)
    if found.ordering.matters:
        yield from _order(found)


def trust(found: Assessment) -> Iterator[str]:
    """The tests behind that, and those that found nothing."""
    for leak in found.dependence:
        column, result = leak.candidate.column, leak.contrast
        held = "copies held out together" if column is None else f"each {quoted(column)} held out"
        yield f"With {held}, {_against(found, result)} (shuffle test, {p_clause(result.p_value)})."
    if found.subjects is None and not found.blocked and found.usual.holdout.copies is not None:
        yield "Some rows are copies of others, so the intervals count each distinct row once."
    if found.serial is not UNTESTED:
        yield _serial(found)


def _subjects(found: Assessment, subjects: ndarray) -> str:
    columns = joined(list(map(quoted, found.table.subject_columns)))
    count = int(subjects.max()) + 1
    text = f"The rows come from {count:,} subjects ({columns}), and the error is for new ones"
    if found.repeats.subject:
        alike = any(each.candidate is found.repeats.subject for each in found.dependence)
        sign = (
            f"Rows with the same {columns} are alike" if alike else f"{columns} marks repeated rows"
        )
        text = (
            f"{sign}, so its {count:,} values were taken for "
            "subjects (--independent declines that). The error is for new subjects"
        )
    if found.seen is None:
        return f"{text}."
    return f"{text}. For new rows of those already seen it is {percent(found.seen.error)}."


def _other_subject(found: Assessment, cause: Leak) -> Iterator[str]:
    column = str(cause.candidate.column)
    yield (
        f"Rows with the same {quoted(column)} are alike, and the --subject that was given parts "
        "them. A held-out row is recognised by its fellows, so no estimate is reliable. Run:"
    )
    yield shell_line(found.command.text(("--subject", column), without="--subject"))


def _limit(found: Assessment, leak: Leak) -> str:
    column, result = leak.candidate.column, leak.contrast
    if column is None:
        return f"Copies of rows flatter the error: held out together, {_against(found, result)}."
    training = found.training
    useless = training.costs is None and result.error >= baseline(training).expected_cost
    return (
        f"The error is for the values of {quoted(column)} that are in this file. If others can "
        f"occur, expect more: on a value that was held out, {_probe(found, result)} rose from "
        f"about {percent(result.control)} to {percent(result.error)}"
        f"{', which is no better than guessing' if useless else ''}."
    )


def _left_drifting(found: Assessment, unordered: Errors) -> str:
    names = [name for name, reason in found.training.dropped.items() if reason == DRIFTS]
    result = unordered.results.get(found.featured) or unordered.results[simplest(unordered.results)]
    return (
        f"Left out {listed(names, 3)}, whose values drift along the file too slowly to be told "
        f"from a difference between the groups. If the {unit(found)}s were only sorted "
        f"(--unordered), the error with every column is {percent(result.error)}."
    )


def likeness(found: Assessment) -> str:
    return "are alike" if found.serial.autocorrelation > 0 else "swing back and forth"


def _order(found: Assessment) -> Iterator[str]:
    """The file cannot show whether its order is that of collection, so both cases are given."""
    serial, units = found.serial, f"{unit(found)}s"
    where = f", in {listed(serial.drifting, 3)}" if serial.drifting else ""
    text = f"Successive {units} of a group {likeness(found)}{where}"
    if found.trusted:
        error = percent(found.usual.results[found.featured].error)
        other = (
            "" if found.unordered else f" If they were only sorted (--unordered), it is {error}."
        )
        yield f"{text}, so the error is for a new stretch of time, place or batch.{other}"
        return
    yield (
        f"{text}. If their order is that of time, place or batch, the groups may only have drifted "
        f"apart, and no estimate is reliable: test the rule on {units} collected separately. If "
        "they are independent cases that were only sorted, run:"
    )
    yield shell_line(found.command.text(("--unordered",)))


def _probe(found: Assessment, result: Contrast) -> str:
    rule = "a half-shrunken LDF" if result.rule == "rdf" else f"the {title(result.rule)}"
    what = measure(found.training) if found.training.costs is None else "error at equal costs"
    return f"{rule}'s {what}"


def _against(found: Assessment, result: Contrast) -> str:
    return (
        f"{_probe(found, result)} is {percent(result.error)}, against {percent(result.control)} "
        "for shuffled folds of the same sizes"
    )


def _serial(found: Assessment) -> str:
    serial, phi, units = found.serial, found.serial.autocorrelation, f"{unit(found)}s"
    evidence = f"(lag-one correlation {phi:.2f}, {p_clause(serial.p_value)})"
    if math.isnan(phi):
        return f"Serial correlation was not tested: the {units} are too few, or sorted throughout."
    if serial.correlated:
        text = f"The {units} are serially correlated within groups {evidence}.{_blocks(found)}"
    elif serial.p_value < LEVEL:
        text = f"Serial correlation within groups is too weak to matter {evidence}."
    else:
        clear = "clear " if serial.p_value < 5 * LEVEL else ""
        text = f"No {clear}sign of serial correlation within groups {evidence}."
    return text


def _blocks(found: Assessment) -> str:
    ordering, units, text = found.ordering, f"{unit(found)}s", ""
    if ordering.contrast:
        text = f" With blocks of successive {units} held out, {_against(found, ordering.contrast)}."
    if not ordering.matters:
        return f"{text} So the order does not flatter the error enough to matter."
    if found.trusted:
        return text
    worth = counted(max(1, int(ordering.effective_rows)), f"independent {unit(found)}")
    if ordering.remedy:
        return f"{text} No rule could be fitted with blocks held out."
    return f"{text} A typical group is worth about {worth}, and blocks need {MIN_EFFECTIVE_ROWS}."
