"""Gathering the QDF's leave-one-out cells into families that one kernel call computes."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from qdf.kernels.nested_fits import Nest
from qdf.study.cells import Cell, Study
from qdf.study.sampling import Placement, placement


class Family(NamedTuple):
    nest: Nest
    cells: ndarray  # Positions in the study.
    places: tuple[ndarray, ...]  # Each cell's design, level and separation in the nest.


def is_nested(cell: Cell) -> bool:
    return cell.rule == "qdf" and cell.estimator.name == "loo"


def families(study: Study, cells: list[int], starts: ndarray) -> list[Family]:
    """Group cells that use the same draws by the largest populations that begin as theirs do."""
    by_populations = defaultdict(list)
    for c in sorted(cells, key=lambda c: -study.cells[c].p):
        by_populations[study.populations(study.cells[c])].append(c)
    gathered: dict[tuple[bytes, bytes], list[tuple[Placement, list[int]]]] = defaultdict(list)
    for populations, members in by_populations.items():
        own = placement(populations)
        candidates = gathered[own.directions[:, :2].tobytes(), own.roots[:, :2, :2].tobytes()]
        for larger, others in candidates:
            if _begins_with(larger, own):
                others += members
                break
        else:
            candidates.append((own, members))
    return [
        _family(study, members, largest, starts)
        for candidates in gathered.values()
        for largest, members in candidates
    ]


def _begins_with(larger: Placement, smaller: Placement) -> bool:
    p = smaller.directions.shape[1]
    return np.array_equal(larger.directions[:, :p], smaller.directions) and np.array_equal(
        larger.roots[:, :p, :p], smaller.roots
    )


def _family(study: Study, members: list[int], largest: Placement, starts: ndarray) -> Family:
    cells = [study.cells[c] for c in members]
    sizes, designs = np.unique([cell.sizes for cell in cells], axis=0, return_inverse=True)
    levels, level_of = np.unique([cell.p for cell in cells], return_inverse=True)
    deltas, delta_of = np.unique([cell.delta for cell in cells], return_inverse=True)
    groups = np.broadcast_to(np.arange(sizes.shape[1]), sizes.shape)
    pairs = np.column_stack([groups.ravel(), sizes.ravel()])
    fits, fit_of = np.unique(pairs, axis=0, return_inverse=True)
    nest = Nest(
        roots=largest.roots,
        directions=largest.directions,
        starts=tuple(starts[: sizes.shape[1]].tolist()),
        levels=levels,
        deltas=deltas,
        fit_groups=fits[:, 0].copy(),
        fit_sizes=fits[:, 1].copy(),
        designs=fit_of.reshape(sizes.shape),
    )
    return Family(nest, np.array(members), (designs.ravel(), level_of, delta_of))
