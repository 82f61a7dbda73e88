"""Refusing, before any work, a study whose values are each valid but cannot run together."""

from functools import lru_cache
from itertools import product

import numpy as np
from numpy import ndarray

from qdf.errors import InputError
from qdf.rules.catalogue import RULES
from qdf.study.cells import Cell, Study
from qdf.study.design import Design, ratio_parts
from qdf.study.distributions import DISTRIBUTIONS
from qdf.study.estimators import ESTIMATORS, Estimator
from qdf.theory.bayes_input import standardised_populations
from qdf.theory.populations import lowest_covariance

_LEAST_EIGENVALUE = 1e-10  # Of a correlation matrix; below it, rounding decides the sign.


def check_populations(design: Design) -> None:
    """Every covariance matrix must be positive definite."""
    if design.populations:
        _check_explicit(design)
    elif _reads_covariance(design):
        p = max(design.p)
        low = lowest_covariance(p)
        for covariance in design.covariance:
            if not low + _LEAST_EIGENVALUE < covariance < 1 - _LEAST_EIGENVALUE:
                raise InputError(
                    f"covariance: {covariance:g} gives a matrix that is not positive definite at "
                    f"p = {p}. Use a value strictly between {low:.4g} and 1."
                )


def _reads_covariance(design: Design) -> bool:
    return design.structure != ("uncorrelated",) and max(design.p) > 1


def _check_explicit(design: Design) -> None:
    if replaced := sorted(design.model_fields_set & {"structure", "p", "covariance", "shift"}):
        raise InputError(f"{replaced[0]}: has no meaning beside populations. Remove one of them.")
    g, p = len(design.populations), len(design.populations[0].mean)
    for ratio in design.ratio if "ratio" in design.model_fields_set else ():
        if len(ratio_parts(ratio)) != g:
            raise InputError(f"ratio: {ratio} does not fit {g} populations. Give it {g} parts.")
    for number, population in enumerate(design.populations, start=1):
        where = f"populations: in number {number},"
        if len(population.mean) != p:
            raise InputError(f"{where} mean must have {p} values, as the first has.")
        if [len(row) for row in population.covariance] != [p] * p:
            raise InputError(f"{where} covariance must have {p} rows of {p} values.")
        matrix = np.array(population.covariance)
        if not (matrix.diagonal() > 0).all():
            raise InputError(f"{where} covariance is not positive definite: make its diagonal > 0.")
        scales = np.sqrt(matrix.diagonal())
        correlations = matrix / scales / scales[:, None]
        if not np.allclose(correlations, correlations.T, rtol=0, atol=1e-12):
            raise InputError(f"{where} covariance is not symmetric. Make its rows its columns.")
        if np.linalg.eigvalsh(correlations)[0] < _LEAST_EIGENVALUE:
            raise InputError(
                f"{where} covariance is not positive definite. "
                "Reduce its off-diagonal entries or raise its diagonal."
            )


def check_scales(study: Study) -> None:
    """Refuse now what the Bayes error would refuse only after the simulation."""
    delta = max(cell.delta for cell in study.cells)
    for populations in dict.fromkeys(map(study.populations, study.cells)):
        try:
            standardised_populations(delta * populations.directions, populations.covariances)
        except InputError as error:
            raise InputError(f"{'populations' if study.explicit else 'delta'}: {error}") from None


def check_order(design: Design) -> None:
    """A rule that reads the rows as a series needs estimators that keep them in order."""
    usable = [name for name, kind in ESTIMATORS.items() if kind.keeps_order]
    for rule, estimator in product(design.rule, design.estimator):
        if RULES[rule].needs_order and estimator not in usable:
            raise InputError(
                f"estimator: {estimator} breaks the order of the rows, which rule {rule} needs. "
                f"Use one of {', '.join(usable)}, or put that rule in a study of its own."
            )


def check_cells(study: Study) -> None:
    """Each rule must be able to fit each training set that its estimator makes."""
    distinct = {(cell.sizes, cell.p, cell.rule, cell.estimator): cell for cell in study.cells}
    for cell in distinct.values():
        _check_cell(cell)


@lru_cache(maxsize=1024)
def _training_sizes(estimator: Estimator, sizes: tuple[int, ...]) -> ndarray:
    """The distinct ones, smallest first: thousands of folds have only a few."""
    return np.unique(estimator.smallest_training(np.array(sizes)), axis=0)


def _check_cell(cell: Cell) -> None:
    rule, estimator = RULES[cell.rule], cell.estimator
    for sizes in _training_sizes(estimator, cell.sizes):
        if need := rule.shortfall(sizes, cell.p):
            settings = ", ".join(f"{key} = {value}" for key, value in estimator)
            others = "".join(
                f", change {key}" for key in ("folds", "gap") if key in dict(estimator)
            )
            raise InputError(
                f"n1: {cell.n1} is too small. At p = {cell.p} rule {cell.rule} needs {need}, but "
                f"with ratio {cell.ratio} estimator {estimator.name}"
                f"{f' ({settings})' if settings else ''} trains it on groups of "
                f"{', '.join(map(str, sizes))}. Raise n1{others} or lower p."
            )


def unused_settings(design: Design) -> list[str]:
    """A note for each key that the file sets and no cell reads."""
    notes = []
    for factor, kinds in (("distribution", DISTRIBUTIONS), ("estimator", ESTIMATORS)):
        for key in sorted(design.model_fields_set):
            users = [name for name, kind in kinds.items() if key in kind.model_fields]
            if users and set(users).isdisjoint(getattr(design, factor)):
                notes.append(f"{key} has no effect unless {factor} includes {' or '.join(users)}.")
    if "covariance" in design.model_fields_set and not _reads_covariance(design):
        notes.append("covariance has no effect on the uncorrelated structure, or at p = 1.")
    return notes
