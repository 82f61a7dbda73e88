"""Whether a column with words or gaps in it is a measurement."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from qdf.tabular.cleaning import Cleaned
from qdf.tabular.identifiers import suspicion
from qdf.tabular.question import Question
from qdf.wording import quoted

TEXT = "text"
_SLIPS = 0.02  # To leave out this share of the rows changes no answer.
_FEW = 5  # So few values, a word among them, are a category. So few rows are hardly a group.
_MISSING_WORDS = 3  # More words than this among numbers are hardly spellings of "missing".
_HABIT = 3  # A word that is written so often is meant.
_CORRECTABLE = 20  # More cells than this are worth correcting only if the answer depends on them.


class Unusable(NamedTuple):
    reason: str
    question: Question | None = None  # To be asked if the column's numbers lower the error.


def unusable_column(
    name: str, parsed: Cleaned, rows: ndarray, labels: ndarray, groups: ndarray, kept: bool
) -> Unusable | None:
    """Why the column is no variable. A measurement with some odd words in it is refused."""
    column, values = parsed
    unread = np.flatnonzero(np.isnan(values))
    count = len(column) - len(unread)
    absent = ("", "unknown", "missing") if count else ("",)  # Among words, those are levels.
    places = [i for i in unread if column[i].lower() not in absent]
    if not places:
        return _too_empty(values, groups, kept)
    words = Counter(column[i] for i in places)
    text = Unusable(f"{TEXT}, such as {quoted(column[places[0]])}" if count else TEXT)
    if count < len(places):
        return text
    if (found := suspicion(name, values, groups, unnamed=False)) and found.sure:  # 206, 207a, 207b
        return text
    varied = len(set(column) - {""}) > _FEW
    if len(places) <= _SLIPS * len(column) or (varied and _mark_gaps(words)):
        return _too_empty(values, groups, kept)
    if not varied:
        return text
    # To declare a label missing would also lose its group.
    declarable = len(words) <= _MISSING_WORDS and words.keys().isdisjoint(labels)
    question = _question(name, rows[places[0]], words, declarable)
    if declarable or kept or len(places) <= _CORRECTABLE:
        raise question
    return text._replace(question=question)


def _mark_gaps(words: Counter[str]) -> bool:
    """Whether they say that there is no number, unlike a slip like 1.2a or a limit like <5."""
    words = Counter(map(str.lower, words.elements()))
    return len(words) <= _MISSING_WORDS and all(
        not any(map(str.isdigit, word)) and (count >= _HABIT or not any(map(str.isalpha, word)))
        for word, count in words.items()
    )


def _question(name: str, row: int, words: Counter[str], declarable: bool) -> Question:
    fault = (
        f"Row {row} of column {quoted(name)} is {quoted(next(iter(words)))}, which is not a finite "
        f"number ({words.total()} such in all). Correct it,"
    )
    if declarable:
        options = (("--missing", each) for each in words)
        return Question(f"{fault} --exclude the column, or declare it missing.", *options)
    remedy = "declare it missing with --missing, or leave the column out."
    return Question(f"{fault} {remedy}", ("--exclude", name))


def _too_empty(values: ndarray, groups: ndarray, kept: bool) -> Unusable | None:
    gaps, sizes = np.isnan(values), np.bincount(groups)
    if gaps.all():
        return Unusable("empty")
    if gaps.any() and np.nanmin(values) == np.nanmax(values):  # Its gaps must cost no rows.
        return Unusable("constant")
    if kept:
        return None
    if ((np.bincount(groups, gaps) == sizes) & (sizes > _FEW)).any():
        return Unusable("empty throughout a group; --keep uses it")
    return Unusable("mostly empty; --keep uses it") if gaps.mean() > 0.5 else None
