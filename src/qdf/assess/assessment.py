"""Everything that `qdf assess` finds out about a table, and the order in which it does so."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, cast

import numpy as np
from numpy import ndarray

from qdf.assess.choice import (
    ENOUGH_ROWS,
    HARMLESS,
    Buy,
    Choice,
    Ordering,
    Record,
    Repeats,
    better_buy,
    choose_rule,
    judge_order,
    judge_repeats,
    promising,
    simplest,
    stands_alone,
)
from qdf.assess.evidence.blocks import block_contrasts, drift_is_shared, errors_clump, inflation
from qdf.assess.evidence.comparison import compare
from qdf.assess.evidence.dependence import Leak, evident_subject, find_dependence
from qdf.assess.evidence.distances import Tails, tails
from qdf.assess.evidence.errors import Errors, Holdout, held_out_errors, whole_groups
from qdf.assess.evidence.omissions import Predictive, UnevenLoss, predictive_categories, uneven_loss
from qdf.assess.evidence.plan import Curve, forecast
from qdf.assess.evidence.repeats import coded, duplicates, repeating_columns
from qdf.assess.evidence.serial import UNTESTED, LagOneTest, serial_test
from qdf.assess.evidence.subjects import Spread, intraclass, spread
from qdf.assess.evidence.variables import Contribution, contributions
from qdf.assess.evidence.worth import row_worths
from qdf.assess.preparation import (
    COPY,
    prepared,
    subject_means,
    unassessable,
    with_subject,
    without_copies,
    without_drifting,
)
from qdf.assess.rerun import Command
from qdf.classifiers.training import Training, prepare
from qdf.classifiers.validation import Validation
from qdf.errors import InputError
from qdf.rules.fit import Fit, Scores
from qdf.rules.gaussian import Gaussian
from qdf.tabular.nesting import nested
from qdf.tabular.table import Table


@dataclass(frozen=True)
class Assessment:
    table: Table
    training: Training
    usual: Errors  # A row or subject left out at a time; for the RDF, nested folds.
    repeats: Repeats
    dependence: list[Leak]  # Columns, or duplication, by which rows flatter the error.
    copies: ndarray | None  # Equal for identical rows that remain, unless chance explains them.
    tails: Tails | None
    predictive: list[Predictive]  # Left-out categories.
    uneven_loss: UnevenLoss | None
    command: Command
    serial: LagOneTest = UNTESTED
    ordering: Ordering = HARMLESS
    blocked: Errors | None = None  # The remedy's results, where it applies.
    unordered: Errors | None = None  # With the drifting variables, if they were left out.

    @property
    def subjects(self) -> ndarray | None:
        return self.usual.holdout.subjects

    @property
    def units(self) -> ndarray | None:
        """The sets of rows that are independent of one another, unless single rows are."""
        return self.copies if self.subjects is None else self.subjects

    @property
    def copied_rows(self) -> int:
        """Those that were left out, and those that do too little harm for that."""
        kept = 0 if self.copies is None else len(self.copies) - int(self.copies.max()) - 1
        return kept + list(self.table.dropped_rows.values()).count(COPY)

    @property
    def inflation(self) -> float:
        return inflation(self.serial.autocorrelation) if self.serial.correlated else 1.0

    @property
    def trusted(self) -> Errors | None:
        if self.repeats.question:
            return None
        return self.blocked if self.ordering.matters else self.usual

    @property
    def best(self) -> Errors:
        return self.trusted or self.usual

    @property
    def optimistic(self) -> bool:
        """Whether the usual estimates flatter the rules."""
        return self.trusted is not self.usual

    def interval(self, result: Validation) -> tuple[float, float] | None:
        """No interval can mend an estimate that flatters the rule."""
        return result.interval if self.trusted and result in self.trusted.results.values() else None

    @cached_property
    def choice(self) -> Choice | None:
        if self.trusted is None:
            return None
        comparison = compare(self.trusted.results, self.training, self.inflation, self.units)
        return choose_rule(comparison, self.tails, self.rows_per_variable)

    @property
    def featured(self) -> str:
        """The rule whose mistakes are shown, even if none is advised."""
        return self.choice.rule if self.choice else simplest(self.usual.results)

    @cached_property
    def seen(self) -> Validation | None:
        """With subjects: the featured rule on new rows of those who are already in the table."""
        if self.subjects is not None:
            with suppress(InputError):
                return self.usual.holdout._replace(subjects=self.copies).validate(self.featured)
        return None

    @cached_property
    def rows_per_variable(self) -> float:
        """In the smallest group. A subject's rows count as one."""
        training = self.training
        units = np.arange(len(training.codes)) if self.subjects is None else self.subjects
        return min(len(np.unique(each)) for each in training.by_group(units)) / training.sample.p

    @property
    def scarce(self) -> bool:
        return self.rows_per_variable < ENOUGH_ROWS

    @cached_property
    def variables(self) -> list[Contribution] | str:
        """In order of worth to the advised rule; or why they are not given."""
        if obstacle := self._obstacle:
            return obstacle
        name, holdout = self.featured, self.best.holdout
        rule = holdout.rule(name)
        if name == "rdf":
            rule = Gaussian(**self.rdf_settings)
        worths = row_worths(rule, self.training, holdout.folds())
        curved = rule.flexibility > 0
        try:
            return contributions(
                self.training, worths, curved=curved, units=self.units, inflation=self.inflation
            )
        except InputError:
            return "the variables are too nearly collinear to tell apart"

    @cached_property
    def forecast(self) -> dict[str, Curve] | str:
        """For the advised rule and the plain ones; or why it is not given."""
        if obstacle := self._obstacle:
            return obstacle
        return forecast(self.best, self.featured, signal=self._promising, serial=self.inflation)

    @property
    def buy(self) -> Buy | None:
        if isinstance(self.forecast, str):
            return None
        dearest = self.training.cost_matrix.max()
        return better_buy(self.forecast[self.featured], dearest, signal=self._promising)

    @property
    def _promising(self) -> bool:
        return promising(self.best, beats_guessing=bool(self.choice and self.choice.beats_guessing))

    @cached_property
    def intraclass(self) -> float | None:
        return None if self.subjects is None else intraclass(self.training, self.subjects)

    @cached_property
    def spread(self) -> Spread | None:
        """Of the advised rule's error, from subject to subject."""
        if self.subjects is None or self.trusted is None:
            return None
        return spread(self.trusted.results[self.featured], self.subjects)

    @property
    def _obstacle(self) -> str | None:
        if self.trusted is None:
            return "no estimate is reliable"
        return None if "ldf" in self.trusted.results else "it needs the LDF's pooled covariance"

    def fit(self, name: str) -> Scores:
        """The rule on all the rows, tuned as it was in the folds."""
        return self.usual.holdout.rule(name).fit(self.training.sample, self.training.priors)

    @cached_property
    def rdf_settings(self) -> dict[str, float]:
        """Its pooling and shrinkage, as tuned on all the rows."""
        tuned = cast(Fit, self.fit("rdf")).tuned
        return {name: float(values[0]) for name, values in tuned.items()}

    @property
    def dropped_columns(self) -> dict[str, str]:
        return self.table.dropped_columns | self.training.dropped


def assess_table(
    table: Table,
    priors: Any = None,
    costs: Any = None,
    *,
    ordered: bool = True,
    independent: bool = False,
    seed: int = 0,
    command: Command | None = None,
) -> Assessment:
    """The user may declare that the rows' order means nothing, or that they are independent."""
    training, taken, leaks = prepared(table, priors, costs), Repeats(), []
    while True:
        subjects = _subjects(table, training)
        copies = duplicates(table.values[:, training.columns], training.codes)
        candidates = [] if independent else repeating_columns(table, training)
        latest = find_dependence(training, [*candidates, *filter(None, [copies])], subjects, seed)
        evident = evident_subject(training, candidates) if subjects is None else None
        repeats = judge_repeats(latest, evident, subjects, given=taken.subject is None)
        if independent:
            repeats = Repeats(limits=tuple(latest))
        if repeats.subject is None:
            break
        leaks += [each for each in latest if each.candidate is repeats.subject]
        if repeats.subject.column is None:
            table = without_copies(table, repeats.subject.units)
        else:
            table, taken = with_subject(table, repeats.subject), repeats
        training = prepared(table, priors, costs)

    alike = copies.units if copies and not independent else None
    usual = held_out_errors(Holdout(training, seed, subjects, copies=alike))
    if not usual.results:
        raise unassessable(table, "No rule can be assessed.", *usual.refused.values())
    found = Assessment(
        table,
        training,
        usual,
        repeats._replace(subject=taken.subject),
        leaks + latest,
        copies.units if copies else None,
        tails(training),
        predictive_categories(table, training, seed),
        uneven_loss(table),
        command or Command(),
    )
    if independent or repeats.question or not ordered:
        return found
    found = _in_order(found)
    return found if found.trusted else _steadied(found) or found


def _subjects(table: Table, training: Training) -> ndarray | None:
    if table.subjects is None:
        return None
    subjects = coded(table.subjects)
    if len(whole_groups(training, subjects)) == len(training.classes):
        raise InputError(
            "Each group has a single --subject, so leaving one out leaves its group empty. "
            "Give at least two subjects a group."
        )
    return subjects


def _steadied(found: Assessment) -> Assessment | None:
    """Without the variables that drift too slowly for blocks, if the others stand alone.

    That advice holds whether the rows are a record or were only sorted, so it needs no question.
    """
    slow, holdout = found.ordering.too_slow, found.usual.holdout
    if not (training := without_drifting(found.table, found.training, slow)):
        return None
    usual = held_out_errors(holdout._replace(training=training))
    if not usual.results:
        return None
    rest = replace(found, training=training, usual=usual, tails=tails(training), ordering=HARMLESS)
    rest = _in_order(replace(rest, unordered=found.usual))
    return rest if rest.trusted and stands_alone(rest.trusted, rest.featured) else None


def _in_order(found: Assessment) -> Assessment:
    """With what the order of the rows, or of whole subjects, does to the errors."""
    table, training, holdout = found.table, found.training, found.usual.holdout
    if found.subjects is not None:
        # A drift cannot part the groups if subjects give rows to several.
        if not nested(found.subjects, training.codes):
            return found
        table = subject_means(table, found.subjects)
        means = table.values[:, training.columns]
        training = prepare(means, training.names, table.labels, training.priors, None)
    serial = serial_test(table, training)
    if not serial.correlated:
        return replace(found, serial=serial)
    separated = compare(found.usual.results, found.training).informative
    plainest = found.usual.results[simplest(found.usual.results)]
    together = not separated or drift_is_shared(training, serial.drifting)
    ordering = judge_order(
        Record(training.sample.sizes, training.priors, training.sample.p, together),
        serial,
        partial(block_contrasts, training, holdout.seed),
        clumped=found.subjects is None and errors_clump(training, plainest.allocations),
    )
    blocked = ordering.remedy and held_out_errors(holdout._replace(blocks=ordering.remedy))
    usable = blocked if blocked and blocked.results else None
    return replace(found, serial=serial, ordering=ordering, blocked=usable)
