"""A batch of R training samples with the same group sizes. A user's data is a batch of one."""

from collections.abc import Sequence

import numpy as np
from numpy import ndarray

from qdf.kernels.cases import centre


class Sample:
    """`groups[k]` is an (R, p, n_k) array: a row for each variable, a column for each case.

    `rounding` is each variable's absolute rounding error, if moving its origin has hidden that.
    A `lean` sample stores no deviations until they are asked for, which a plain fit never does.
    """

    def __init__(
        self, groups: Sequence[ndarray], rounding: ndarray | float = 0.0, *, lean: bool = False
    ) -> None:
        self.groups = list(groups)
        self.rounding = rounding
        self.batch, self.p = groups[0].shape[:2]
        self.sizes = np.array([rows.shape[2] for rows in groups])
        self.means = np.empty((self.batch, len(groups), self.p))
        self.scatters = np.empty((self.batch, len(groups), self.p, self.p))
        self._deviations: list[ndarray] = []
        for k in range(len(groups)):
            deviations = self._centred(k)
            np.matmul(deviations, deviations.mT, out=self.scatters[:, k])
            if not lean:
                self._deviations.append(deviations)
            del deviations  # So that the next group can reuse the memory.

    @property
    def deviations(self) -> list[ndarray]:
        """Each group's rows less their mean."""
        if not self._deviations:
            self._deviations = [self._centred(k) for k in range(len(self.groups))]
        return self._deviations

    def _centred(self, k: int) -> ndarray:
        deviations = np.empty(self.groups[k].shape)
        centre(self.groups[k], self.means[:, k], deviations)
        return deviations

    @property
    def proportions(self) -> ndarray:
        return self.sizes / self.sizes.sum()

    def select(self, members: ndarray) -> "Sample":
        """Some of the batch's samples."""
        return Sample([rows[members] for rows in self.groups], self.rounding)
