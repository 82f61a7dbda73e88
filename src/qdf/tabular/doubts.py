"""Readings that the cells leave open, settled by what the measurements show."""

from collections.abc import Collection

import numpy as np
from numpy import ndarray
from scipy.special import chdtrc, stdtr

from qdf.tabular.identifiers import TIME, Suspicion
from qdf.tabular.question import Question
from qdf.tabular.trial import Cases, Trial
from qdf.wording import listed

_LEVEL = 0.01
_ECHO = 0.9  # A correlation.


def bookkeeping(
    suspects: dict[str, Suspicion], cases: Cases
) -> tuple[dict[str, str], Trial | None]:
    """Which of the suspects among the variables are left out, and why; and what that forgoes.

    A doubtful one needs a question if it predicts the group and the error depends on that, unless
    the doubt is confirmed and the rest can do without it. A time that all groups share gives
    nothing away, so it stays if the other variables need it.
    """
    variables, groups, forgone = cases.variables, cases.groups, None
    out = {name: each.reason for name, each in suspects.items() if each.sure or each.likely}
    if len(variables) > len(groups):  # Among so many columns, chance gives some the weaker signs.
        suspects = {name: suspects[name] for name in out}
    open_to = [name for name, each in suspects.items() if not each.sure or each.reason == TIME]
    related = [name for name in open_to if _predicts(variables[name], groups)]
    sound = [values for name, values in variables.items() if name not in suspects]
    telling = [
        name
        for name in related
        if not suspects[name].sure and (name in out or not _echoed(variables[name], sound, groups))
    ]
    if telling and not (trial := cases.trial(telling, out)).same:
        if not (trial.dispensable and all(suspects[name].confirmed for name in telling)):
            raise _question(trial)
        forgone = trial
        out |= {name: suspects[name].reason for name in telling}
    shared = [name for name in out if out[name] == TIME and name not in related]
    if shared and cases.trial(shared, out).helps:
        out = {name: reason for name, reason in out.items() if name not in shared}
    return out, forgone


def _question(trial: Trial) -> Question:
    effect = f": the error falls from {trial.without:.0%} to {trial.using:.0%}"
    return Question(
        f"The values of {listed(trial.columns)} look like an identifier, a time or a code, and "
        f"they predict the group{effect if trial.using < trial.without else ''}. Give --subject "
        "for a column that numbers the subjects, or --keep for a measurement. Otherwise leave "
        "them out.",
        *(("--exclude", name) for name in trial.columns),
    )


def differ(first: ndarray, second: ndarray, variables: Collection[ndarray]) -> bool:
    """Whether two sets of rows clearly differ in some variable, by Welch's test."""
    for values in variables:
        a, b = (values[rows & np.isfinite(values)] for rows in (first, second))
        if min(len(a), len(b)) > 1 and (noise := a.var(ddof=1) / len(a) + b.var(ddof=1) / len(b)):
            tail = stdtr(min(len(a), len(b)) - 1, -abs(a.mean() - b.mean()) / np.sqrt(noise))
            if 2 * tail * len(variables) < _LEVEL / 10:
                return True
    return False


def _echoed(values: ndarray, others: list[ndarray], groups: ndarray) -> bool:
    """Whether a measurement follows it so closely within groups that it is one too, like a size."""
    table = np.column_stack([values, *others])
    complete = np.isfinite(table).all(axis=1)
    if not (others and complete.any()):
        return False
    parts = (table[complete & (groups == k)] for k in np.unique(groups[complete]))
    centred = np.vstack([part - part.mean(axis=0) for part in parts])
    lengths = np.linalg.norm(centred, axis=0)
    return bool((np.abs(centred[:, 0] @ centred) > _ECHO * lengths[0] * lengths)[1:].any())


def _predicts(values: ndarray, groups: ndarray) -> bool:
    """Pearson's test on the column's quarters, since groups may alternate along a time."""
    values, groups = values[~np.isnan(values)], groups[~np.isnan(values)]
    quarters = np.quantile(values, [0.25, 0.5, 0.75]).searchsorted(values)
    counts = np.zeros((4, groups.max() + 1))
    np.add.at(counts, (quarters, groups), 1)
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    freedom = (counts.shape[0] - 1) * (counts.shape[1] - 1)
    return bool(freedom and chdtrc(freedom, ((counts - expected) ** 2 / expected).sum()) < _LEVEL)
