"""What the overall error hides: a group that is missed, one column, many rows left out."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from qdf.assess.evidence.comparison import Win
from qdf.assess.evidence.errors import group_errors
from qdf.assess.evidence.variables import Contribution
from qdf.classifiers.training import Training
from qdf.classifiers.validation import Validation
from qdf.wording import by_reason

# A group is neglected if over half of it is missed, or this share at twice the rate of all rows.
_OFTEN = 0.25
_MANY_ROWS = 0.1
_NEARLY_ALL, _TELLING_ROWS = 0.95, 20


class Confusion(NamedTuple):
    """Groups are positions in the classes."""

    group: int
    missed: float  # The share of its rows that went to any other.
    taker: int  # The group that got most of those,
    rows: int  # how many,
    of: int  # and of how many classified rows.


def confusions(result: Validation) -> list[Confusion]:
    """For each group that has a mistake, the worst first."""
    sizes, rates = result.confusion.sum(axis=1), group_errors(result)
    mistakes: ndarray = result.confusion - np.diag(result.confusion.diagonal())
    found = [
        Confusion(k, float(rates[k]), int(row.argmax()), int(row.max()), int(sizes[k]))
        for k, row in enumerate(mistakes)
        if row.any()
    ]
    return sorted(found, key=lambda each: (-each.missed, -each.of))


def neglected(result: Validation) -> list[Confusion]:
    often = max(_OFTEN, 2 * result.error)
    return [each for each in confusions(result) if each.missed > 0.5 or each.missed >= often]


def mainstays(variables: list[Contribution], gain: float) -> list[Contribution]:
    """The one or two that stand far above the rest, with a third of the `gain` over guessing."""
    for count, lead in ((2, 4), (1, 2)):
        best, others = variables[:count], variables[count:]
        if (
            len(others) >= count
            and sum(each.worth for each in best) >= gain / 3
            and best[-1].worth >= max(lead * others[0].worth, best[0].worth / 2)
        ):
            return best
    return []


class Giveaway(NamedTuple):
    variable: str
    value: float
    group: str
    inside: float  # The share of the group's rows that have the value,
    outside: float  # and of the other rows.


def giveaways(values: ndarray, training: Training) -> Iterator[Giveaway]:
    """The variables, as the file has them, that have one value in a group and hardly elsewhere."""
    for k, group in enumerate(training.classes.tolist()):
        members = training.codes == k
        if min(members.sum(), (~members).sum()) < _TELLING_ROWS:
            continue
        own = values[members][:, training.columns]
        usual = np.median(own, axis=0)
        inside = (own == usual).mean(axis=0)
        for a in np.flatnonzero(inside >= _NEARLY_ALL):
            outside = np.mean(values[~members, training.columns[a]] == usual[a])
            if outside <= 1 - _NEARLY_ALL:
                yield Giveaway(training.names[a], usual[a], group, inside[a], outside)


def heavy_loss(dropped: dict[int, str], kept: int) -> dict[str, list[int]]:
    """The rows that were left out, by reason, if they are many."""
    return by_reason(dropped) if len(dropped) >= _MANY_ROWS * (len(dropped) + kept) else {}


def spared(contenders: Iterable[str], wins: list[Win]) -> list[str]:
    """The rules that lost a test and yet were not ruled out."""
    return [name for name in contenders if any(win.worse == name for win in wins)]
