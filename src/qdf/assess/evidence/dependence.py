"""Whether rows that belong together flatter the error, judged by holding them out together."""

from collections.abc import Callable
from contextlib import suppress
from itertools import count, islice
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from qdf.assess.evidence.control import (
    FOLDS,
    SHRUNKEN,
    Contrast,
    contrast,
    exceeds,
    probes,
    weighted_error,
)
from qdf.assess.evidence.repeats import Candidate, design_effects
from qdf.classifiers.training import Training, prepare
from qdf.classifiers.validation import held_out, left_out
from qdf.errors import InputError
from qdf.rules.catalogue import RULES, updating_rules
from qdf.rules.folds import dealt_folds
from qdf.tabular.nesting import nested

LEVEL = 0.01  # For all the candidates and rules together.
_WORK = 5e8  # As `pass_work` counts it: what the screening, and one control, may each spend.
_SCREENED, _SHUFFLES = (3, 12), (8, 40)  # The fewest and the most.
_ROWS_EACH = 1.5  # With fewer, subjects' numbers must prove that they matter.
_MANY, _ALIKE = 20, 2  # Values, and a design effect.
_MOST_COUNTED, _BEYOND_DOUBT = 1000, 1e-6


class Leak(NamedTuple):
    candidate: Candidate
    contrast: Contrast  # Its p-value allows for the number of tests.


def find_dependence(
    training: Training, candidates: list[Candidate], subjects: ndarray | None, seed: int
) -> list[Leak]:
    """The candidates that raise the error clearly and by enough to matter, the likeliest first.

    With `subjects`, a candidate must raise it beyond the error by subject. So must one that is made
    of another's whole units, as a year of birth is made of subjects.
    """
    if subjects is not None:
        candidates = [each for each in candidates if not nested(each.units, subjects)]
    affordable = _WORK / training.work(RULES["qdf"])
    tests = len(candidates) * max(len(updating_rules()), len(probes(training.sample)))
    ranked = sorted(candidates, key=lambda each: (not each.numbered, -_likeness(training, each)))
    screened = ranked[: int(np.clip(affordable, *_SCREENED))]
    found: list[Leak] = []
    for each in screened:
        parts = [other.units for other in screened if other.within(each)]
        baseline = min(parts, key=np.max, default=subjects)
        rng = np.random.default_rng(seed)
        if result := _harm(training, each, baseline, tests, affordable, rng):
            found.append(Leak(each, result))
        # On large data, one cause is all that is worth waiting for.
        if affordable < _SHUFFLES[1] and not all(each.candidate.category for each in found):
            break
    return _likeliest_first(found)


def evident_subject(training: Training, candidates: list[Candidate]) -> Candidate | None:
    """A column of subjects, whether or not holding them out raises the error.

    It is numbered or named so; or it has many values, each with like rows from one group.
    """

    def evident(each: Candidate) -> bool:
        if each.category or len(each.units) < _ROWS_EACH * each.distinct:
            return False
        return each.numbered or (
            not each.variable
            and each.distinct >= _MANY
            and nested(each.units, training.codes)
            and _likeness(training, each) >= _ALIKE
        )

    found = filter(evident, candidates)
    return max(found, key=lambda each: (each.numbered, each.distinct), default=None)


def _likeness(training: Training, candidate: Candidate) -> float:
    """The mean design effect of the other variables: 1 if the rows are independent."""
    effects = design_effects(training, candidate.units)
    return float(effects[[name != candidate.column for name in training.names]].mean())


def _likeliest_first(found: list[Leak]) -> list[Leak]:
    """Of those that do comparable harm, the one with most values: the subject, not the year."""
    causes = [each.candidate for each in found if not each.candidate.category]
    found = [each for each in found if not any(each.candidate.within(c) for c in causes)]
    largest = max(
        (each.contrast.excess for each in found if not each.candidate.category), default=0
    )

    def rank(leak: Leak) -> tuple[bool, bool, bool, bool, int]:
        each, minor = leak.candidate, leak.contrast.excess < largest / 2
        return each.category, minor, each.column is not None, not each.numbered, -each.distinct

    return sorted(found, key=rank)


def _harm(
    training: Training,
    candidate: Candidate,
    subjects: ndarray | None,
    tests: int,
    affordable: float,
    rng: np.random.Generator,
) -> Contrast | None:
    """The contrast for the first rule that the candidate clearly harms, if any."""
    training, units = _probed(training, candidate), candidate.units
    errors = {name: _error(name, training, units) for name in probes(training.sample)}
    if np.isnan(list(errors.values())).all():
        errors = {"rdf": _error("rdf", training, units)}
    shuffle = _shuffler(units, training.codes, subjects, rng)
    for name, error in errors.items():
        # A control errs no less than the usual estimate, so most candidates need no shuffling.
        if not exceeds(error, _error(name, training, subjects)):
            continue
        controls = (_error(name, training, shuffle()) for _ in count())
        first = np.fromiter(controls, float, _SHUFFLES[0])
        result = contrast(name, error, first, len(units))
        if result and result.p_value * tests > _BEYOND_DOUBT:
            rest = int(np.clip(affordable, *_SHUFFLES)) - len(first)
            first = np.append(first, np.fromiter(controls, float, rest))
            result = contrast(name, error, first, len(units))
        if not (result and result.large and (p_value := result.p_value * tests) < LEVEL):
            continue
        # In small samples the controls have longer tails than t, so a close call is counted out.
        more = int(min(tests / LEVEL, affordable, _MOST_COUNTED)) if p_value > _BEYOND_DOUBT else 0
        if not any(each >= error for each in islice(controls, more)):
            return result._replace(p_value=p_value)
    return None


def _probed(training: Training, candidate: Candidate) -> Training:
    """The same rows with equal costs, and without the candidate if it is a variable."""
    if not candidate.variable:
        return training._replace(costs=None)
    kept = [a for a, name in enumerate(training.names) if name != candidate.column]
    values = np.concatenate(training.sample.groups, axis=2)[0, kept].T[training.places]
    return prepare(values, kept, training.codes, training.priors, None)


def _error(name: str, training: Training, units: ndarray | None) -> float:
    """Holding out a unit at a time, or a row. NaN if the rule is never defined."""
    if RULES[name].shortfall(training.sample.sizes, training.sample.p):
        return np.nan
    with suppress(InputError):
        if name in updating_rules():
            result = left_out(name, RULES[name], training, subjects=units)
        else:
            units = np.arange(len(training.codes)) if units is None else units
            folds = dealt_folds(training.by_group(units), FOLDS, 0)
            result = held_out(name, SHRUNKEN, training, folds)
        return float(weighted_error(result.confusion, training.priors))
    return np.nan


def _shuffler(
    units: ndarray, groups: ndarray, subjects: ndarray | None, rng: np.random.Generator
) -> Callable[[], ndarray]:
    """Deals the units afresh within each group: to whole subjects, if they are made of those."""
    whole = subjects is not None and nested(subjects, units)
    _, first, owners = np.unique(
        subjects if subjects is not None and whole else np.arange(len(units)),
        return_index=True,
        return_inverse=True,
    )
    members = [np.flatnonzero(groups[first] == k) for k in range(groups.max() + 1)]

    def shuffle() -> ndarray:
        dealt = units[first]
        for each in members:
            dealt[each] = rng.permutation(dealt[each])
        return dealt[owners]

    return shuffle
