"""All the policy: which estimate to trust and which rule to use, with the reason as data."""

import math
from collections.abc import Callable, Iterable
from enum import Enum, auto
from typing import NamedTuple

from numpy import ndarray

from qdf.assess.evidence.blocks import Blocking, blocking, inflation
from qdf.assess.evidence.comparison import Comparison, Win
from qdf.assess.evidence.control import LEAST_POINTS, Contrast, exceeds
from qdf.assess.evidence.dependence import Leak
from qdf.assess.evidence.distances import Tails
from qdf.assess.evidence.errors import Errors, baseline
from qdf.assess.evidence.plan import MORE_ROWS, MORE_SUBJECTS, TODAY, Curve
from qdf.assess.evidence.repeats import Candidate
from qdf.assess.evidence.serial import LagOneTest
from qdf.rules.catalogue import RULES
from qdf.tabular.nesting import nested

# The most rows for each variable at which, in the published design, the QDF overtook the LDF.
ENOUGH_ROWS = 14
# If a group is worth fewer independent rows, and under half its own, blocks flatter the rule too.
MIN_EFFECTIVE_ROWS = 10
# From here on, a series too short for the remedy is also too short for blocks to show the harm:
# each group may have drifted apart from the others, so that every block is classified correctly.
STRONG = 0.5
_FEW_SUBJECTS = 10
WELL_BELOW = 0.75  # Of the cost of guessing.
LEAST_GAIN = 0.005  # From four times the data, as a share of the dearest mistake.
# Rows are never worth more than as many from new subjects, but are usually cheaper.
NEARLY_AS_GOOD = 2 / 3


class Repeats(NamedTuple):
    """What to do about rows that belong together."""

    subject: Candidate | None = None  # Analyse by it; if it has no column, leave the copies out.
    question: Leak | None = None  # No estimate is reliable until the user settles it.
    limits: tuple[Leak, ...] = ()  # The errors hold only for the values of these already seen.


def judge_repeats(
    leaks: list[Leak], evident: Candidate | None, subjects: ndarray | None, *, given: bool
) -> Repeats:
    """`subjects` are those held out so far, which may have been `given` by the user.

    An `evident` subject needs no proof of harm, since the intervals at least depend on it.
    """
    causes = [each for each in leaks if not each.candidate.category]
    if evident:
        causes = [each for each in causes if not _sorts(each.candidate, evident)]
    if causes and (subjects is None or causes[0].candidate.column is None):
        return Repeats(subject=causes[0].candidate)
    if subjects is None:
        return Repeats(subject=evident, limits=tuple(leaks))
    # To ask about new subjects from the same sites is fair. New rows of the same subjects are not.
    crossing = (each for each in causes if not nested(subjects, each.candidate.units))
    question = next(crossing, None) if given else None
    return Repeats(question=question, limits=() if question else tuple(leaks))


def _sorts(outer: Candidate, subject: Candidate) -> bool:
    """Whether it has only a few values, each made of whole subjects, as a region is."""
    return outer.distinct < _FEW_SUBJECTS and not outer.numbered and subject.within(outer)


class Ordering(NamedTuple):
    """What to do about serially correlated rows."""

    matters: bool  # Whether leave-one-out must be set aside.
    contrast: Contrast | None  # None if blocks cannot tell.
    remedy: Blocking | None  # If one is needed and can be trusted.
    effective_rows: float = math.inf  # Of a typical group.
    too_slow: tuple[str, ...] = ()  # The variables whose own drift rules out the remedy.


HARMLESS = Ordering(False, None, None)


class Record(NamedTuple):
    """The groups' rows as series."""

    sizes: ndarray
    priors: ndarray
    p: int
    together: bool = False  # If the groups have not drifted apart, even a short series will do.

    def effective_rows(self, phi: float) -> float:
        """Of a typical group: one that is short flatters the error only by its prior's share."""
        return float(1 / (self.priors @ (1 / self.sizes)) / inflation(phi))

    def blocks(self, phi: float) -> Blocking:
        folds, gap = blocking(phi, self.effective_rows(0) / self.p)
        longest = max(1, round(self.effective_rows(0)) // folds) if self.together else gap
        return Blocking(folds, min(gap, longest))

    def trusted_blocks(self, phi: float) -> Blocking | None:
        needed = min(MIN_EFFECTIVE_ROWS, self.effective_rows(0) / 2)
        return self.blocks(phi) if self.together or self.effective_rows(phi) >= needed else None


def judge_order(
    record: Record,
    serial: LagOneTest,
    contrasts: Callable[[Blocking], Iterable[Contrast]],
    *,
    clumped: bool = False,
) -> Ordering:
    """For rows whose lag-one correlation has raised the alarm.

    Blocks that suit that correlation show whether it does harm, and the remedy suits the strongest
    of any variable. Mistakes that are `clumped` call for it too, for the sake of its interval.
    """
    phi = serial.autocorrelation
    strongest = max(phi, serial.strongest, key=abs)
    remedy = record.trusted_blocks(strongest)
    slow = (name for name, own in serial.own.items() if not record.trusted_blocks(own))
    harmful = Ordering(True, None, remedy, record.effective_rows(strongest), tuple(slow))
    telling = record.trusted_blocks(phi)
    if not telling and abs(phi) >= STRONG:
        return harmful
    cleared = []
    for each in contrasts(record.blocks(phi)):
        # Turning to the remedy costs little; withholding all advice takes a larger excess.
        if each.large or (telling and each.excess >= LEAST_POINTS):
            return harmful._replace(contrast=each)
        cleared.append(each)
    if not cleared or (remedy and clumped):
        return harmful
    return HARMLESS._replace(contrast=max(cleared, key=lambda each: each.excess))


def stands_alone(errors: Errors, rule: str) -> bool:
    """Whether a rule does well enough without the drifting variables to be advised so.

    Where some drift, others may too, unseen. So merely to beat guessing is not enough.
    """
    guessing = baseline(errors.holdout.training).expected_cost
    return errors.results[rule].cost_interval[1] <= WELL_BELOW * guessing


class Reason(Enum):
    ONLY = auto()  # No other rule could be assessed.
    UNBEATEN = auto()  # The data single it out.
    # In the rest, the data cannot tell the contenders apart.
    FEW_NORMAL_ROWS = auto()
    FEW_ROWS = auto()  # Whatever the tails, the RDF did better by a point and a tenth.
    HEAVY_TAILS = auto()
    SIMPLEST = auto()
    BEATS_GUESSING = auto()  # It does, and the rule that would have been advised does not.


class Choice(NamedTuple):
    rule: str
    reason: Reason
    contenders: list[str]  # The rules that are not ruled out, simplest first.
    wins: list[Win]
    beats_guessing: bool
    lower: str | None  # A rule whose expected cost is lower, though not clearly.
    unchecked: list[str]  # The rules ruled out because some group could not be checked.

    @property
    def use(self) -> str | None:
        """The rule, if the data single it out."""
        return self.rule if self.reason in (Reason.ONLY, Reason.UNBEATEN) else None

    @property
    def rivals(self) -> list[str]:
        return [name for name in self.contenders if name != self.rule]


def choose_rule(comparison: Comparison, tails: Tails | None, rows_per_variable: float) -> Choice:
    costs, contenders = comparison.costs, _contenders(comparison)
    rule, reason = _preferred(contenders, costs, tails, rows_per_variable)
    scarce = rows_per_variable < ENOUGH_ROWS
    if scarce and "rdf" in contenders and exceeds(costs[rule], costs["rdf"]):
        rule, reason = "rdf", Reason.FEW_ROWS
    informative = [name for name in contenders if name in comparison.informative]
    if informative and rule not in informative:
        rule, reason = min(informative, key=costs.__getitem__), Reason.BEATS_GUESSING
    cheaper = [name for name, cost in costs.items() if cost < costs[rule] * (1 - 1e-9)]
    return Choice(
        rule,
        reason,
        contenders,
        comparison.wins,
        beats_guessing=rule in informative,
        lower=min(cheaper, key=costs.__getitem__, default=None),
        unchecked=[name for name in costs if name not in contenders and math.isnan(costs[name])],
    )


def simplest(names: Iterable[str]) -> str:
    return min(names, key=_complexity)


def _complexity(name: str) -> tuple[float, str]:
    return RULES[name].flexibility, name


def _contenders(comparison: Comparison) -> list[str]:
    losses, losers = comparison.losses, {win.worse for win in comparison.wins}
    # A rule is never ruled out in favour of one that did no better.
    worst = max(losses[name] for name in losses.keys() - losers)
    beaten = {name for name in losers if losses[name] > worst * (1 + 1e-9)}
    # A rule that cannot be checked on some group gives way to one that can.
    unchecked = {name for name, cost in comparison.costs.items() if math.isnan(cost)}
    if len(beaten | unchecked) < len(losses):
        beaten |= unchecked
    return sorted(losses.keys() - beaten, key=_complexity)


def _preferred(
    contenders: list[str], costs: dict[str, float], tails: Tails | None, rows_per_variable: float
) -> tuple[str, Reason]:
    # The RDF and the robust rule extend the plain two, so are singled out only if both are out.
    plain = [name for name in contenders if RULES[name].updates] or contenders
    if len(plain) == 1:
        return plain[0], Reason.ONLY if len(costs) == 1 else Reason.UNBEATEN
    first = contenders[0]
    if tails and tails.normal and rows_per_variable < ENOUGH_ROWS and "rdf" in contenders:
        return "rdf", Reason.FEW_NORMAL_ROWS
    # The robust rule does not cure skewness, so it must also do no worse than the simplest.
    if tails and not tails.normal and "robust" in contenders and costs["robust"] <= costs[first]:
        return "robust", Reason.HEAVY_TAILS
    return first, Reason.SIMPLEST


class Buy(Enum):
    """What the next study should add."""

    UNKNOWN = auto()  # The pilot is not `promising`, so no gain is forecast.
    NOTHING = auto()  # More data of this kind would gain little.
    MORE = auto()  # It would gain, and there is only one way to grow that can be forecast.
    SUBJECTS = auto()
    ROWS = auto()  # From each subject.


def promising(errors: Errors, *, beats_guessing: bool) -> bool:
    """Whether to forecast a gain, which pure noise would seem to offer too.

    A pilot of a few subjects often cannot yet beat guessing clearly, which is why a larger study is
    planned. There it is enough to beat it by half the interval's reach, about a standard error.
    """
    if beats_guessing or errors.holdout.subjects is None:
        return beats_guessing
    guessing, results = baseline(errors.holdout.training).expected_cost, errors.results.values()
    return any((each.expected_cost + each.cost_interval[1]) / 2 < guessing for each in results)


def better_buy(curve: Curve, dearest: float, *, signal: bool) -> Buy:
    gain = curve[TODAY] - curve[MORE_SUBJECTS]
    if not signal:
        return Buy.UNKNOWN
    if gain < LEAST_GAIN * dearest:
        return Buy.NOTHING
    if MORE_ROWS not in curve:
        return Buy.MORE
    return Buy.ROWS if curve[TODAY] - curve[MORE_ROWS] >= NEARLY_AS_GOOD * gain else Buy.SUBJECTS
