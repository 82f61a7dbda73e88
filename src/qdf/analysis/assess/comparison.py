"""Which rule to use, from the rules' losses on the same rows."""

from itertools import permutations
from typing import NamedTuple

import numpy as np
from numpy import ndarray
from scipy.special import ndtr

from qdf.analysis.training import Training
from qdf.analysis.validation import Validation

LEVEL = 0.05
SIMPLEST_FIRST = ("ldf", "qdf", "rdf")


class Verdict(NamedTuple):
    use: str | None  # None if the data cannot tell
    contenders: list[str]  # The rules that no other beats, simplest first.
    beats_guessing: bool


def compare(results: dict[str, Validation], training: Training, inflation: float = 1.0) -> Verdict:
    """Pairwise McNemar tests. `inflation` widens their variance for correlated rows."""
    losses = {name: _losses(result.allocations, training) for name, result in results.items()}
    beaten = {b for a, b in permutations(losses, 2) if _gains(losses[b] - losses[a], inflation)}
    # A rule that cannot be checked on some group gives way to one that can.
    unchecked = {name for name, result in results.items() if np.isnan(result.expected_cost)}
    if len(beaten | unchecked) < len(results):
        beaten |= unchecked
    contenders = [name for name in SIMPLEST_FIRST if name in losses and name not in beaten]
    # The RDF includes the other two, so it is chosen only if both are out.
    plain = [name for name in contenders if name != "rdf"] or contenders
    confusions = [result.confusion for result in results.values()]
    useful = beats_guessing(confusions, training.priors, training.cost_matrix, inflation)
    return Verdict(plain[0] if len(plain) == 1 else None, contenders, useful)


def beats_guessing(
    confusions: list[ndarray], priors: ndarray, costs: ndarray, inflation: float = 1.0
) -> bool:
    """Whether some rule clearly does better than putting every row in the cheapest one group."""
    savings = (costs[:, [(priors @ costs).argmin()]] - costs) * priors[:, None] / costs.max()
    for counts in confusions:
        per_row = savings / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        if _gains(np.repeat(per_row.ravel(), counts.ravel()), inflation):
            return True
    return False


def _losses(allocations: ndarray, training: Training) -> ndarray:
    """Each row's share of the expected cost. An undefined fold counts as the dearest mistake."""
    costs = training.cost_matrix
    costs = np.column_stack([costs, costs.max(axis=1)])
    weights = training.priors / training.sample.sizes / costs.max()
    return costs[training.codes, allocations] * weights[training.codes]


def _gains(savings: ndarray, inflation: float) -> bool:
    """Whether the rows' savings are clearly positive: McNemar's corrected test, with weights."""
    gains = savings[savings != 0]
    if gains.sum() <= 0:
        return False
    z = (gains.sum() - np.abs(gains).mean()) / np.sqrt(inflation * (gains**2).sum())
    return bool(2 * ndtr(-z) < LEVEL)
