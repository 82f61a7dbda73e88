"""The QDF's leave-one-out error as batched NumPy would compute it, one cell at a time."""

import numpy as np
from numpy import ndarray

from qdf.study.cells import Cell, Study


def simulate_cell(study: Study, cell: Cell, replicates: int) -> ndarray:
    populations, rng = study.populations(cell), np.random.default_rng(0)
    roots = np.linalg.cholesky(populations.covariances)
    groups = [
        cell.delta * direction + rng.standard_normal((replicates, n, cell.p)) @ root.T
        for direction, root, n in zip(populations.directions, roots, cell.sizes, strict=True)
    ]
    return errors(groups)


def errors(groups: list[ndarray]) -> ndarray:
    """The number misclassified in each replicate, from each group's (R, n, p) cases."""
    sizes = [rows.shape[1] for rows in groups]
    cases, labels = np.concatenate(groups, axis=1), np.repeat(range(len(sizes)), sizes)
    deviances = []
    for k, (rows, n) in enumerate(zip(groups, sizes, strict=True)):
        centred = cases - rows.mean(axis=1, keepdims=True)
        own = slice(sum(sizes[:k]), sum(sizes[: k + 1]))
        root = np.linalg.cholesky(centred[:, own].mT @ centred[:, own] / (n - 1))
        white = centred @ np.linalg.inv(root).mT
        squares = np.einsum("rnp,rnp->rn", white, white)
        h = 1 - n * squares[:, own] / (n - 1) ** 2
        squares[:, own] *= n * n * (n - 2) / (n - 1) ** 3 / h
        squares[:, own] += np.log(h) + cases.shape[2] * np.log((n - 1) / (n - 2))
        log_det = 2 * np.log(root.diagonal(axis1=1, axis2=2)).sum(axis=1, keepdims=True)
        deviances.append(squares + log_det - 2 * np.log(n))
    return (np.argmin(deviances, axis=0) != labels).sum(axis=1)
