"""Each rule's error on rows that were held out, and the error of guessing."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from qdf.assess.evidence.blocks import Blocking
from qdf.assess.evidence.control import FOLDS
from qdf.classifiers.refusal import refusal
from qdf.classifiers.training import Training
from qdf.classifiers.validation import MAX_REFIT_WORK, PATIENCE, Validation, held_out, left_out
from qdf.errors import InputError
from qdf.rules.catalogue import RULES, title, unordered_rules
from qdf.rules.folds import Fold, dealt_folds, random_folds
from qdf.rules.regularised import Regularised
from qdf.rules.rule import Rule
from qdf.tabular.nesting import first_rows


class Holdout(NamedTuple):
    """What is held out together: a row, a subject's rows, or a block of successive ones."""

    training: Training
    seed: int
    subjects: ndarray | None = None  # (n,) from 0
    blocks: Blocking | None = None
    copies: ndarray | None = None  # Equal for rows that say no more than one of them would.

    def folds(self) -> Iterable[Fold]:
        sample = self.training.sample
        if self.blocks and self.subjects is not None:
            return _subject_blocks(self.training, self.subjects, self.blocks)
        if self.blocks:
            return self.blocks.cut(self.training.codes)
        if self.subjects is not None:
            return dealt_folds(self.training.by_group(self.subjects), FOLDS, self.seed)
        # The lots are dealt to the sorted rows, so that the file's order has no effect.
        ranks = (np.lexsort(rows[0]).argsort() for rows in sample.groups)
        lots = [np.random.default_rng(self.seed).random(len(each))[each] for each in ranks]
        return random_folds(lots, FOLDS)

    def rule(self, name: str) -> Rule:
        return self.training.aimed(RULES[name], self.subjects, PATIENCE / FOLDS)

    def method(self, name: str) -> str:
        if self.blocks:
            return "blocked"
        if RULES[name].updates:
            return "leave-one-out" if self.subjects is None else "leave-one-subject-out"
        folds = f"{FOLDS}-fold" if self.subjects is None else "folds of subjects"
        return f"nested {folds}" if isinstance(RULES[name], Regularised) else folds

    def validate(self, name: str) -> Validation:
        training, rule = self.training, self.rule(name)
        if rule.shortfall(training.sample.sizes, training.sample.p):
            raise refusal(title(name), rule, training)
        if not rule.updates and FOLDS * training.work(rule) > MAX_REFIT_WORK:
            raise InputError(
                f"The {title(name)} would take too long to fit in every fold. Use fewer rows or "
                "variables, or cross-validate it in Python."
            )
        # The interval rests on what is nearly independent: blocks, subjects or distinct rows.
        units = self.copies if self.subjects is None else self.subjects
        if self.blocks:
            units = self._fold_numbers()
        elif rule.updates:
            return replace(left_out(title(name), rule, training, self.subjects), subjects=units)
        return held_out(title(name), rule, training, self.folds(), units)

    def _fold_numbers(self) -> ndarray:
        numbers = [np.zeros(size, int) for size in self.training.sample.sizes]
        for number, fold in enumerate(self.folds()):
            for each, (_, tested) in zip(numbers, fold, strict=True):
                each[tested] = number
        return np.concatenate(numbers)[self.training.places]


def _subject_blocks(training: Training, subjects: ndarray, blocks: Blocking) -> Iterator[Fold]:
    """Blocks and gaps of whole subjects, in the order in which they first appear."""
    owners, firsts = training.by_group(subjects), first_rows(subjects)
    orders = [each[first_rows(each)] for each in owners]
    for fold in blocks.cut(training.codes[firsts]):
        yield [
            (
                np.flatnonzero(np.isin(each, order[trains])),
                np.flatnonzero(np.isin(each, order[tested])),
            )
            for each, order, (trains, tested) in zip(owners, orders, fold, strict=True)
        ]


class Errors(NamedTuple):
    holdout: Holdout
    results: dict[str, Validation]
    refused: dict[str, str]  # With the reason.


def held_out_errors(holdout: Holdout) -> Errors:
    results, refused = {}, {}
    for name in unordered_rules():
        try:
            results[name] = holdout.validate(name)
        except InputError as error:
            refused[name] = str(error)
    return Errors(holdout, results, refused)


def whole_groups(training: Training, subjects: ndarray) -> list[int]:
    """The groups whose rows all come from one subject, without whom they cannot be fitted."""
    return [k for k, each in enumerate(training.by_group(subjects)) if np.ptp(each) == 0]


class Baseline(NamedTuple):
    """What can be had without looking at the variables."""

    group: str  # The largest.
    error: float
    cheapest: str  # The same under the priors and costs.
    expected_cost: float


def baseline(training: Training) -> Baseline:
    shares, costs = training.sample.proportions, training.priors @ training.cost_matrix
    largest, cheapest = training.classes[[shares.argmax(), costs.argmin()]].tolist()
    return Baseline(largest, float(1 - shares.max()), cheapest, float(costs.min()))


def group_errors(result: Validation) -> ndarray:
    """The share of each group's classified rows that went elsewhere; NaN if it has none."""
    sizes = result.confusion.sum(axis=1)
    with np.errstate(invalid="ignore"):
        return (sizes - result.confusion.diagonal()) / sizes
