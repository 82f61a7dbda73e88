"""What the error alone would hide: a missed group, what was left out, few rows, heavy tails."""

from collections.abc import Iterator

import numpy as np

from qdf.assess.assessment import Assessment
from qdf.assess.choice import ENOUGH_ROWS
from qdf.assess.evidence.caveats import giveaways, heavy_loss, mainstays, neglected
from qdf.assess.evidence.distances import TAIL
from qdf.assess.evidence.errors import baseline, group_errors
from qdf.assess.preparation import COPY
from qdf.assess.words.names import cost_text, joined, measure, percent, shell_line, unit
from qdf.assess.words.trust import rests_on
from qdf.rules.catalogue import title
from qdf.tabular.measurements import TEXT
from qdf.tabular.table import lost_groups
from qdf.wording import counted, listed, plural, quoted

_MOST_NAMED, _MOST_OPTIONS = 3, 20
_TWO = ("two columns", "either", "they")
_MANY_UNDEFINED = 0.05


def cautions(found: Assessment) -> Iterator[str]:
    """What the result rests on, then what might improve it. With no advice, only the way to it."""
    yield from rests_on(found)
    yield from _lost_columns(found)
    yield from _lost_rows(found)
    if found.choice:
        yield from _giveaway(found)
        yield from _few_columns(found)
        yield from _missed_groups(found)
        yield from _categories(found)


def _giveaway(found: Assessment) -> Iterator[str]:
    if not (each := list(giveaways(found.table.values, found.training))):
        return
    variable, value, group, inside, outside = each[0]
    others = list(dict.fromkeys(other.variable for other in each))[1:]
    likewise = f" Likewise {listed(others, _MOST_NAMED)}." if others else ""
    yield (
        f"Column {quoted(variable)} all but names a group: it is {value:.15g} in {inside:.0%} of "
        f"the rows of {quoted(group)}, and in {outside:.0%} of the others.{likewise} If it only "
        "records the group, the error is too low: --exclude it."
    )


def _few_columns(found: Assessment) -> Iterator[str]:
    if isinstance(found.variables, str) or not (found.choice and found.choice.beats_guessing):
        return
    training, cost = found.training, found.best.results[found.featured].expected_cost
    if columns := mainstays(found.variables, baseline(training).expected_cost - cost):
        count, it, they = ("one column", "it", "it") if len(columns) == 1 else _TWO
        yield (
            f"The result rests on {count}, {joined([quoted(each.variable) for each in columns])}: "
            f"without {it} the {measure(training)} would be about "
            f"{cost_text(training, cost + columns[-1].worth)}. Check that {they} will be known for "
            "new rows, and cannot give the group away by definition."
        )


def _lost_columns(found: Assessment) -> Iterator[str]:
    if trial := found.table.forgone:
        yield (
            f"Left out {listed(trial.columns)}, whose values look like a time, an identifier or "
            "the scale that the groups were cut from. For a true measurement, --keep would "
            f"take the error from about {trial.without:.0%} to {trial.using:.0%}."
        )
    texts = [name for name, why in found.dropped_columns.items() if why.startswith(TEXT)]
    if len(texts) > 2 * len(found.table.names):
        yield (
            f"The result is for {listed(found.training.names, _MOST_NAMED)} alone: "
            f"{len(texts):,} other columns are text, and were left out."
        )
    if patchy := [name for name in found.table.sparse if name in found.dropped_columns]:
        yield f"Left out {listed(patchy, 3)}, which many rows lack, so as to keep those rows."


def _lost_rows(found: Assessment) -> Iterator[str]:
    table, sentences = found.table, []
    dropped = {row: reason for row, reason in table.dropped_rows.items() if reason != COPY}
    kept = len(table.labels) + len(table.dropped_rows) - len(dropped)
    if reasons := heavy_loss(dropped, kept):
        (reason, rows), everyone = next(iter(reasons.items())), len(dropped) + kept
        sentences.append(
            f"{len(dropped):,} of the {everyone:,} rows ({len(dropped) / everyone:.0%}) were left "
            f"out. The {'only' if len(reasons) == 1 else 'commonest'} reason, in {len(rows):,}: "
            f"{reason}."
        )
    if loss := found.uneven_loss:
        sentences.append(
            f"Of the {counted(loss.of, 'row')} left out for missing values, {loss.lost:,} "
            f"({loss.lost / loss.of:.0%}) are from group {quoted(loss.group)}, which has "
            f"{loss.share:.0%} of all rows."
        )
    sentences += lost_groups(table.incomplete, table.labels)
    if sentences:
        sentences.append("The result describes only the rows that remain.")
        if 0 < len(table.sparse) < _MOST_OPTIONS and table.sparse[0] in table.names:
            yield f"{' '.join(sentences)} To keep more of them, with fewer columns, run:"
            yield shell_line(found.command.text(*(("--exclude", each) for each in table.sparse)))
        else:
            yield " ".join(sentences)


def _missed_groups(found: Assessment) -> Iterator[str]:
    result, labels = found.best.results[found.featured], found.training.classes.tolist()
    if unchecked := found.training.classes[np.isnan(group_errors(result))].tolist():
        yield (
            f"The error says nothing of {plural('group', unchecked)} {listed(unchecked)}: the "
            "rule could not be fitted once those rows were held out."
        )
    elif len(result.undefined_rows) >= _MANY_UNDEFINED * result.classified:
        yield (
            f"The error leaves out {counted(len(result.undefined_rows), 'row')}: the rule could "
            "not be fitted once they were held out. The interval allows for them."
        )
    if not (worst := neglected(result)):
        return
    missed = [f"{each.missed:.0%} of group {quoted(labels[each.group])}" for each in worst]
    if len(rest := worst[_MOST_NAMED:]) > 1:
        missed[_MOST_NAMED:] = [f"much of {len(rest):,} other groups"]
    most = max(worst, key=lambda each: each.rows)
    group, taker = labels[most.group], labels[most.taker]
    which = "that group" if len(worst) == 1 else quoted(group)
    text = (
        f"The {title(found.featured)} misses {joined(missed)}. It takes {most.rows:,} of the "
        f"{counted(most.of, 'row')} of {which} for {quoted(taker)}."
    )
    if found.training.costs is None:
        yield f"{text} If that mistake is, say, five times as bad as others, run:"
        yield shell_line(found.command.text(("--cost", f"{group}:{taker}=5")))
    else:
        yield text


def _categories(found: Assessment) -> Iterator[str]:
    """One rerun serves them all. A subject comes first, since it may change the rest."""
    subjects, variables = [], []
    for each in found.predictive[:_MOST_NAMED]:
        column = f"The left-out column {quoted(each.column)}"
        if each.like_subjects and found.subjects is None:
            subjects.append(each.column)
            yield f"{column} has each of its values in one group, as subjects or batches would."
        elif each.joins_groups or each.holds_group:
            yield f"{column} gives the group away, so it is no variable."
        else:
            variables.append(each.column)
            (high, most), (low, least) = each.shares.items()
            yield (
                f"{column} predicts the group: group {quoted(each.group)} makes up "
                f"{percent(most)} of the rows with {quoted(high)}, and {percent(least)} of those "
                f"with {quoted(low)}."
            )
    if rest := [each.column for each in found.predictive[_MOST_NAMED:]]:
        yield f"More left-out columns predict the group: {listed(rest)}."
    if subjects:
        yield f"If {quoted(subjects[0])} names subjects, the error may be optimistic. Then run:"
        yield shell_line(found.command.text(("--subject", subjects[0]), without="--independent"))
    elif variables:
        yield f"If {joined(list(map(quoted, variables)))} will be known for new rows, run:"
        yield shell_line(found.command.text(*(("--keep", each) for each in variables)))


def scarcity(found: Assessment) -> Iterator[str]:
    if found.scarce and "qdf" in found.usual.results:
        yield (
            f"A group has as few as {found.rows_per_variable:.2g} {unit(found)}s for each "
            f"variable. Below about {ENOUGH_ROWS}, the QDF need not beat the LDF even if the "
            "groups' spreads differ."
        )


def tail_shape(found: Assessment) -> str:
    if (tails := found.tails) is None:
        return "The tails were not checked: the rows are too few, or no variable is a measurement."
    text = (
        f"{tails.beyond:,} of {counted(tails.rows, 'row')} ({percent(tails.beyond / tails.rows)}) "
        f"{'lies' if tails.beyond == 1 else 'lie'} beyond the distance that only "
        f"{TAIL:.0%} of normal rows exceed"
    )
    if tails.normal:
        return f"No sign of heavy tails: {text}."
    text = f"The tails are heavy: {text}." if tails.heavy else "Some rows are outliers."
    if outliers := found.table.numbers[tails.outliers].tolist():
        text += f" Check {plural('row', outliers)} {listed(outliers, 5)}, the furthest out."
    text += " Outlying rows harm the QDF more than the LDF, and make a rule too sure of itself."
    if "robust" in found.usual.results:
        text += f" The {title('robust')} repairs most of that, but does not cure skewness."
    return text
