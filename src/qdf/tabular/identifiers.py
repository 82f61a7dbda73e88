"""Columns of numbers that name, count or time the cases, and measure nothing.

Wherever the groups were collected in turn, any of them would predict the group.
"""

import re
from typing import NamedTuple

import numpy as np
from numpy import ndarray
from numpy.lib.stride_tricks import sliding_window_view

from qdf.tabular.nesting import nested

SUBJECTS, IDENTIFIER, CLOCK, TIME = (
    f"{kind}; --keep uses it"
    for kind in ("subjects' numbers", "an identifier", "a clock", "a time or counter")
)
_RESTATES = "it restates the group; --keep uses it"
_UNITS = (
    "subj|subject|patient|participant|person|individual|speaker|animal"
    "|specimen|sample|record|batch|replicate"
)
ID_NAME = re.compile(
    r"(?i:(^|[\W_])id($|[\W_\d])|^(rownames|unnamed: \d+|no\.|nr\.?|#)$"
    rf"|^({_UNITS}|row|case|obs|serial)[\W_]*(id|no|nr|num|number|code|key|#)?\.?$)|[a-z]I[dD]$"
)
KIND_NAME = re.compile(
    r"(?i)(^|[\W_])(sub-?)?(type|kind|class|category|label|variety|species|tribe|genre"
    r"|genus|description|tier|band|weekday|week|month)$"
)
_SHORT_ID_NAME = re.compile(r"(?i)[psu]id|no|mrn")  # Or a quantity, such as nitric oxide.
_TIME_NAME = re.compile(  # Not "reaction time", which is a duration.
    r"(?i:^(t|time|day|week|month)($|[\W_\d])|(^|[\W_])(date|datetime|timestamp|year)($|[\W_\d]))"
    r"|[a-z]Date"
)
_MIN_LEVELS = 8  # Fewer could make a pattern by chance.
_MOST = 0.75  # Rows get deleted, subjects drop out, and numbers are skipped.


class Suspicion(NamedTuple):
    reason: str
    sure: bool  # Otherwise it may be a measurement after all,
    likely: bool  # and this settles it where the answer is the same.
    confirmed: bool = False  # By its name, or since the groups are adjoining ranges of it.


def suspicion(name: str, values: ndarray, groups: ndarray, unnamed: bool) -> Suspicion | None:
    """Adds up the signs that a column is no measurement: three are sure, and two raise a doubt.

    `groups` are codes from 0.
    """
    values, groups = values[~np.isnan(values)], groups[~np.isnan(values)]
    levels, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    if 1 < len(levels) <= len(values) / 2 and nested(groups, codes):
        return Suspicion(_RESTATES, sure=True, likely=True)
    if len(levels) < 3 or np.abs(levels).max() > 1e30:
        return None
    whole = (levels == levels.round()).all()
    repeats, many = bool(np.median(counts) > 1), len(levels) >= _MIN_LEVELS
    step, counts_rows = np.median(np.diff(levels)), whole and _never_repeats(values, groups)
    balanced = repeats and np.bincount(counts).max() >= max(_MIN_LEVELS, _MOST * len(levels))
    timed, restarts = bool(_TIME_NAME.search(name)), _restarts(values)
    in_order, stepping = _order(values, groups, _MOST if timed else 0.9)
    regular = counts_rows or stepping or (balanced and _even(np.diff(levels), _MOST))
    spread = _spread(values, groups)
    code = (whole or regular) and len(levels) > len(np.unique(groups)) and nested(codes, groups)
    successive = whole and repeats and np.ptp(levels) + 1 == len(levels)
    if successive and many and levels[0] in (0, 1) and ID_NAME.search(name):
        return Suspicion(SUBJECTS, sure=True, likely=True)
    if code and successive:
        numbering = many and (in_order or not spread.tailed)  # Or the groups were cut from it.
        return Suspicion(SUBJECTS if numbering else _RESTATES, sure=True, likely=True)

    # A name counts only where the values are unlike a measurement's too.
    odd = not spread.tailed or code or step > 1 or np.median(np.abs(np.diff(values))) == 0
    id_name = (whole or spread.flat) and bool(
        (odd and (ID_NAME.search(name) or (unnamed and not repeats)))
        or ((spread.flat or spread.cut) and _SHORT_ID_NAME.fullmatch(name))
        or (whole and spread.flat and name.endswith("ID"))
    )
    named = id_name or ((in_order or regular) and timed)
    # A measurement that parts the groups has tails, and a gap between them.
    in_turn = spread.parted and (in_order or len(levels) > 0.85 * len(values))
    blocks = (in_turn and (spread.cut or not spread.tailed)) or (spread.in_runs and spread.flat)
    code = code and (named or regular or blocks or not spread.tailed)
    signs = (2 if regular or restarts else int(in_order)) + int(code) + int(named) + int(blocks)
    if signs < 2 and not (id_name or (spread.flat and (in_order or code or spread.cut))):
        return None
    numbering = id_name or (whole and (code or not repeats) and not named)
    reason = (SUBJECTS if repeats else IDENTIFIER) if numbering else TIME if repeats else CLOCK
    sure = counts_rows or (signs > 2 and (regular or named or (spread.cut and spread.flat)))
    sure = sure or (reason == SUBJECTS and code and many and step == 1)
    setting = balanced and not successive  # As of a dose or a distance, in a planned experiment.
    likely = (regular and not setting) or named or (code and in_order and spread.flat)
    return Suspicion(reason, bool(sure), bool(likely), bool(named or spread.cut))


def _order(values: ndarray, groups: ndarray, share: float) -> tuple[bool, bool]:
    """Whether that share of the steps go one way, and whether they are even: through the file or
    within the groups, and perhaps starting again.
    """
    order = groups.argsort(kind="stable")
    within = np.diff(values[order])[np.diff(groups[order]) == 0]
    rising = [steps for steps in (np.diff(values), within) if _one_way(steps, 0.65)]
    return any(_one_way(each, share) for each in rising), any(_even(each, 0.6) for each in rising)


def _restarts(values: ndarray) -> bool:
    """Whether they rise from about zero again and again, as growth in size does not."""
    steps = np.diff(values)
    starts = np.abs(values[1:][steps < 0])
    return len(starts) > 1 and _one_way(steps, _MOST) and starts.mean() < 3 * np.median(steps)


class _Spread(NamedTuple):
    """How a column's values lie, and how the groups lie along them."""

    flat: bool  # Too evenly spread for a normal variable,
    tailed: bool  # or too unevenly for numbers that are issued in turn. Few rows may be neither.
    in_runs: bool  # Sorted by the column, neighbours are seldom of different groups,
    parted: bool  # or the groups do not overlap at all,
    cut: bool  # and yet have no gap between them.


def _spread(values: ndarray, groups: ndarray) -> _Spread:
    shuffled = np.random.default_rng(0).permutation(len(values))
    ranked = shuffled[values[shuffled].argsort(kind="stable")]
    by_chance = np.count_nonzero(np.diff(groups[shuffled]))
    values, groups = values[ranked], groups[ranked]
    changes, gaps = np.diff(groups) != 0, np.diff(values)
    in_runs = 3 * changes.sum() <= by_chance
    parted = changes.sum() < len(np.unique(groups)) and np.count_nonzero(gaps) >= _MIN_LEVELS
    cut = parted and (gaps[changes] <= 4 * gaps[gaps > 0].mean()).all()
    # A stray deep among another group's numbers is no tail.
    neighbours = sliding_window_view(np.pad(groups, 5, constant_values=-1), 11)
    placed = ((neighbours == groups[:, None]).sum(axis=1) > 2) | (not in_runs) | parted
    kurtosis = _kurtosis(values[placed], groups[placed])
    flat = kurtosis < min(2.4, 3 - 7 / np.sqrt(len(values)))
    return _Spread(flat, not flat and kurtosis > 2.3, in_runs, bool(parted), bool(cut))


def _never_repeats(values: ndarray, groups: ndarray) -> bool:
    """In a group, a measurement has half as many pairs of equal values as of adjacent ones."""
    keys, counts = np.unique(groups + 1j * values, return_counts=True)
    adjacent = (counts[1:] * counts[:-1])[np.diff(keys) == 1j].sum()
    return bool(adjacent >= 17 + 10 * (counts * (counts - 1)).sum())  # (2/3)^17 is 0.001.


def _one_way(steps: ndarray, share: float) -> bool:
    """Whether that share of the changes go the same way, beyond chance."""
    moves, surplus = np.count_nonzero(steps), abs(np.sign(steps).sum())
    return bool(moves and surplus >= max(np.sqrt(_MIN_LEVELS * moves), (2 * share - 1) * moves))


def _even(steps: ndarray, share: float) -> bool:
    """Whether that share of the steps are alike, allowing for rounding."""
    usual = np.median(steps)
    return bool(np.mean(np.abs(steps - usual) < 0.05 * abs(usual)) >= share)


def _kurtosis(values: ndarray, groups: ndarray) -> float:
    """Within the groups, each in its own units: 1.8 for evenly spread values, 3 for normal ones."""
    sizes = np.maximum(np.bincount(groups), 1)
    squares = (values - (np.bincount(groups, values) / sizes)[groups]) ** 2
    variances = (np.bincount(groups, squares) / sizes)[groups]
    varied = variances > 1e-24 * values**2
    return float(np.mean((squares[varied] / variances[varied]) ** 2)) if varied.any() else 0.0
