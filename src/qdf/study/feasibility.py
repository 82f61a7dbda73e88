"""Refusing, before any work, a study whose values are each valid but cannot run together."""

import numpy as np

from qdf.errors import InputError
from qdf.rules.catalogue import RULES
from qdf.study.cells import Cell, Study
from qdf.study.design import Design, ratio_parts
from qdf.study.estimators import ESTIMATORS
from qdf.theory.populations import lowest_covariance

_LEAST_EIGENVALUE = 1e-10  # Of a correlation matrix; below it, rounding decides the sign.


def check_populations(design: Design) -> None:
    """Every covariance matrix must be positive definite."""
    if design.populations:
        _check_explicit(design)
    elif set(design.structure) != {"uncorrelated"}:
        p = max(design.p)
        low = lowest_covariance(p)
        for covariance in design.covariance:
            if not low + _LEAST_EIGENVALUE < covariance < 1 - _LEAST_EIGENVALUE:
                raise InputError(
                    f"covariance: {covariance:g} gives a matrix that is not positive definite at "
                    f"p = {p}. Use a value strictly between {low:.4g} and 1."
                )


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


def check_cells(study: Study) -> None:
    """Each rule must be able to fit each training set that its estimator makes."""
    distinct = {(cell.sizes, cell.p, cell.rule, cell.estimator): cell for cell in study.cells}
    for cell in distinct.values():
        _check_cell(cell)


def _check_cell(cell: Cell) -> None:
    rule, estimator = RULES[cell.rule], cell.estimator
    if rule.needs_order and not estimator.keeps_order:
        usable = ", ".join(name for name, kind in ESTIMATORS.items() if kind.keeps_order)
        raise InputError(
            f"estimator: {estimator.name} breaks the order of the rows, which rule {cell.rule} "
            f"needs. Use one of {usable}, or put that rule in a study of its own."
        )
    for sizes in estimator.smallest_training(np.array(cell.sizes)):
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
