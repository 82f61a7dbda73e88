"""Rows that share a code: where each set starts, and whether the sets subdivide others."""

import numpy as np
from numpy import ndarray


def nested(inner: ndarray, outer: ndarray) -> bool:
    """Whether rows with the same inner code always have the same outer one."""
    one_each = np.empty(inner.max() + 1, outer.dtype)
    one_each[inner] = outer
    return bool((one_each[inner] == outer).all())


def first_rows(units: ndarray) -> ndarray:
    """Where each code first appears, in the rows' order."""
    return np.sort(np.unique(units, return_index=True)[1])
