"""Priors and costs, given in the order of the sorted labels or by label."""

from typing import Any

import numpy as np
from numpy import ndarray

from qdf.analysis.wording import listed, quoted
from qdf.errors import InputError
from qdf.theory.decision import checked_costs, checked_priors


def resolved_priors(priors: Any, labels: list[Any], sizes: ndarray) -> ndarray:
    """None means the groups' shares of the sample; a dict or Series is read by label."""
    if priors is None:
        return sizes / sizes.sum()
    if isinstance(priors, str) and priors == "equal":
        return checked_priors(None, len(labels))
    if hasattr(priors, "items"):
        given = {_position(label, labels, "priors"): prior for label, prior in priors.items()}
        if absent := [label for k, label in enumerate(labels) if k not in given]:
            raise InputError(f"priors leaves out {listed(absent)}. Give one for every group.")
        priors = [given[k] for k in range(len(labels))]
    return checked_priors(priors, len(labels))


def resolved_costs(costs: Any, labels: list[Any]) -> ndarray | None:
    """A matrix, a DataFrame, {true: {allocated: cost}} or {(true, allocated): cost}.

    By label, a mistake that is not mentioned costs 1 and a correct allocation 0.
    """
    if costs is None:
        return None
    if hasattr(costs, "iterrows"):
        costs = dict(costs.iterrows())
    if hasattr(costs, "items"):
        matrix = (1 - np.eye(len(labels))).tolist()
        for key, entry in costs.items():
            for true, allocated, cost in _entries(key, entry):
                row = matrix[_position(true, labels, "costs")]
                row[_position(allocated, labels, "costs")] = cost
        costs = matrix
    return checked_costs(costs, len(labels))


def _entries(key: Any, entry: Any) -> list[tuple[Any, Any, Any]]:
    if hasattr(entry, "items"):
        return [(key, allocated, cost) for allocated, cost in entry.items()]
    if isinstance(key, tuple) and len(key) == 2:
        return [(key[0], key[1], entry)]
    raise InputError(
        f"The cost for {quoted(key)} does not say which mistake it prices. "
        "Write {(true, allocated): cost} or {true: {allocated: cost}}."
    )


def _position(label: Any, labels: list[Any], argument: str) -> int:
    if label not in labels:
        raise InputError(
            f"{argument} names {quoted(label)}, which is not a group. Use {listed(labels)}."
        )
    return labels.index(label)
