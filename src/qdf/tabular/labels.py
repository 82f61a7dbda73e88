"""Groups, subjects and the levels of a category: one spelling for each, and none if missing."""

import re
from collections import Counter
from collections.abc import Callable, Collection

import numpy as np
from numpy import ndarray

from qdf.tabular.header import folded, tidy
from qdf.tabular.numerals import MISSING, declared_missing, numbers
from qdf.tabular.question import Question
from qdf.wording import counted, listed, quoted

_STRAYS = 5  # More rows could be a group, however long the file.
_DOUBTFUL = MISSING - {"", "none"}  # "None" is a usual level of a treatment or a symptom.
_SCALE = re.compile(r"(?i)\d+|.|true|false|yes|no|male|female")  # NA is no step of these.
_CODE = re.compile(r"[A-Z]{2,5}")  # Like EU or APAC, beside which NA is a continent.
_NUMERAL = re.compile(r"\+?(-?(?:0|[1-9]\d*))(?:[.,](\d*?)0*)?")  # 01 is a code, not a number.


def read_labels(
    cells: list[str], missing: tuple[str, ...], keep: Collection[str], *, subjects: bool = False
) -> tuple[ndarray, list[str]]:
    """The cells in each label's commonest spelling, empty where missing; and notes on them."""
    spelt = {cell: tidy(cell) for cell in set(cells)}
    labels = list(set(spelt.values()))
    absent = {labels[i] for i in declared_missing(labels, missing, ".")}
    absent |= {each for each in labels if each.lower() in MISSING} if subjects else set()
    absent = absent.union(_look_missing(labels)).difference(keep)
    present = np.array(["" if spelt[cell] in absent else spelt[cell] for cell in cells], object)
    return respelt(present, keep, "subject" if subjects else "category")


def missing_groups(
    labels: ndarray, missing: tuple[str, ...], keep: Collection[str], columns: list[list[str]]
) -> dict[str, str]:
    """The labels that are missing, and why. One that only looks so is refused, if it may matter.

    It is no group beside numbers, letters or yes and no, nor if other `columns` mark their gaps so.
    """
    counts = Counter(labels)
    free = [label for label in counts if label not in keep]
    absent = [free[i] for i in declared_missing(free, missing, ".")]
    if absent and len(counts) - len(absent) < 2:
        raise Question(
            f"--missing also matches the label {listed(absent)}, which leaves fewer than two "
            f"groups. If it is a group, add --keep={quoted(absent[0])}.",
            ("--keep", absent[0]),
        )
    reasons = {each: f"the label {quoted(each)} is declared missing" for each in absent}
    if doubtful := [each for each in _look_missing(counts) if each in free and each not in absent]:
        others = [each for each in counts if each not in (*absent, *doubtful)]
        stray = sum(counts[each] for each in doubtful) <= min(_STRAYS, len(labels) / 100)
        unlike = all(_SCALE.fullmatch(each) for each in others)
        usual = not all(map(_CODE.fullmatch, others)) and all(
            any(_marks_gaps(each, column) for column in columns) for each in doubtful
        )
        if len(others) > 1 and (stray or unlike or usual):
            return reasons | {each: f"the label {quoted(each)} means missing" for each in doubtful}
        label = quoted(doubtful[0])
        raise Question(
            f"The label {label}, in {counted(counts[doubtful[0]], 'row')}, may be a group or mean "
            f"that the group is missing. Pass --keep={label} if it is a group. Otherwise "
            "leave those rows out.",
            *(("--missing", each) for each in doubtful),
        )
    return reasons


def _marks_gaps(word: str, column: list[str]) -> bool:
    return word in column and bool(np.isfinite(numbers(column, ".")).any())


def _look_missing(labels: Collection[str]) -> list[str]:
    """Beside a plus sign, a minus sign is a value."""
    signs = {"-"} if "+" in labels else set()
    return [label for label in labels if label.lower() in _DOUBTFUL - signs]


def spelling_key(label: str) -> str:
    """The same for labels that may be one."""
    numeral = _NUMERAL.fullmatch(label)
    return f"{numeral[1]}.{numeral[2] or ''}" if numeral else folded(label).rstrip(".")


def _subject_key(label: str) -> str:
    """Also the same for P1, p-1 and P01."""
    bare = re.sub(r"(?<![\d.,])0+(?=\d)", "", folded(label))
    return spelling_key(re.sub(r"(?<=[^\W\d])[ -]+(?=\w)", "", bare))


def respelt(
    labels: ndarray,
    keep: Collection[str],
    noun: str,
    differ: Callable[[ndarray, ndarray], bool] | None = None,
) -> tuple[ndarray, list[str]]:
    """The labels in their commonest spellings, and a note if any changed.

    To keep one of two like spellings is to say that spelling matters throughout. Subjects need no
    question: holding out two together does no harm, while splitting one flatters the error.
    `differ` says whether two sets of rows are measurably unlike.
    """
    key = _subject_key if noun == "subject" else spelling_key
    spellings: dict[str, list[str]] = {}
    counts = Counter(filter(None, labels))
    for label in sorted(counts, key=lambda label: (-counts[label], len(label), label)):
        spellings.setdefault(key(label), []).append(label)
    clashes = [alike for alike in spellings.values() if len(alike) > 1]
    if not clashes or any(label in keep for alike in clashes for label in alike):
        return labels, []
    doubtful = [alike for alike in clashes if noun != "subject" and not surely_one(alike)]
    if doubtful:
        least = np.median(list(counts.values())) / 2  # A slip is rarer than a group.
        if differ and all(
            counts[b] >= least and differ(labels == a, labels == b) for a, b, *_ in doubtful
        ):
            return labels, [f"Read {listed(doubtful[0])} as different groups: their rows differ."]
        raise Question(
            f"The labels {listed(doubtful[0])} may be one {noun} or several. Spell them alike if "
            "they are one. Otherwise keep them apart.",
            ("--keep", doubtful[0][-1]),
        )
    usual = {label: alike[0] for alike in clashes for label in alike}
    more = f", and {len(clashes) - 1:,} more likewise" if len(clashes) > 1 else ""
    note = (
        f"Read {listed(clashes[0])} as one {noun}{more}; --keep={quoted(clashes[0][-1])} keeps "
        "them apart."
    )
    return np.array([usual.get(label, label) for label in labels], object), [note]


def surely_one(alike: list[str]) -> bool:
    """Whether labels with the same `spelling_key` can only be one."""
    whole_number = _NUMERAL.fullmatch(alike[0]) and spelling_key(alike[0]).endswith(".")
    return bool(whole_number or all(map(_is_plain_word, alike)))


def _is_plain_word(label: str) -> bool:
    """Elsewhere case may be the meaning, as in the genotype Aa or the vowel in hAd."""
    usual_case = label in (label.lower(), label.upper(), label.capitalize(), label.title())
    return usual_case and len(set(filter(str.isalpha, label.lower()))) >= 3
