"""The choice in words: which rule, why, and how often it errs."""

from collections.abc import Iterator

from qdf.assess.assessment import Assessment
from qdf.assess.choice import Choice, Reason
from qdf.assess.evidence.caveats import spared
from qdf.assess.evidence.comparison import LEVEL
from qdf.assess.evidence.errors import baseline
from qdf.assess.words.names import (
    Verbatim,
    cost_text,
    described,
    joined,
    measure,
    p_clause,
    percent,
    prices,
    unit,
)
from qdf.assess.words.trust import likeness
from qdf.rules.catalogue import title
from qdf.wording import quoted

_DEFAULTS = {
    Reason.FEW_NORMAL_ROWS: "a good default for few, roughly normal rows",
    Reason.FEW_ROWS: "it suits a small group, and did better here",
    Reason.HEAVY_TAILS: "a good default for heavy tails",
    Reason.SIMPLEST: "the simplest",
    Reason.BEATS_GUESSING: "the best of those that clearly beat guessing",
}


def headline(found: Assessment) -> str:
    if not found.choice:
        return f"No rule can be advised yet: {_obstacle(found)}."
    if not found.choice.beats_guessing:
        return "No rule clearly beats guessing."
    return f"Use the {title(found.choice.rule)}. It clearly beats guessing."


def _obstacle(found: Assessment) -> str:
    if question := found.repeats.question:
        return f"rows with the same {quoted(question.candidate.column)} are alike"
    return f"successive {unit(found)}s {likeness(found)}"


def expectation(found: Assessment) -> Iterator[str]:
    """The advised rule's error, and what to judge it by."""
    if not found.choice:
        return
    training, rule = found.training, title(found.choice.rule)
    result, plain = found.best.results[found.choice.rule], baseline(training)
    low, high = map(percent, result.interval)
    new = "new rows" if found.subjects is None else "rows from new subjects"
    aim = measure(training)
    mix = "" if aim == "error" else ", if the groups occur as they do here"
    yield (
        f"Expect the {rule} to get {percent(result.error)} of {new} wrong{mix} "
        f"(95% interval {low} to {high}). Guessing {quoted(plain.group)} every time would get "
        f"{percent(plain.error)} wrong."
    )
    if aim != "error":
        cost, low, high, guess = (
            cost_text(training, each)
            for each in (result.expected_cost, *result.cost_interval, plain.expected_cost)
        )
        yield (
            f"It is judged by its {aim}, which is {cost} (95% interval {low} to {high}), "
            f"against {guess} for guessing {quoted(plain.cheapest)} every time."
        )


def meaning(found: Assessment) -> Iterator[str]:
    if found.choice:
        yield described(found.choice.rule)


def rdf_settings(found: Assessment) -> Iterator[str]:
    if not found.choice or found.choice.rule != "rdf":
        return
    training, labels = found.training, found.training.classes.tolist()
    settings: dict[str, object] = {**found.rdf_settings}
    if measure(training) != "error":
        settings["priors"] = dict(zip(labels, training.priors.tolist(), strict=True))
    if training.costs is not None:
        settings["costs"] = prices(training)
    yield (
        "Tuned on all the rows, the RDF has pooling {pooling:g} and shrinkage {shrinkage:g}. In "
        "Python, with the rows and variables used here as X, and their labels as text in y:"
    ).format(**found.rdf_settings)
    arguments = ", ".join(f"{name}={value!r}" for name, value in settings.items())
    yield Verbatim(f"qdf.RDF({arguments}).fit(X, y)")


def which_rule(found: Assessment) -> Iterator[str]:
    if not (choice := found.choice):
        return
    sentences = [] if choice.beats_guessing else ["A rule may be needed all the same."]
    sentences.append(_reason(choice))
    if choice.reason is not Reason.ONLY:
        sentences.append(_tests(found, choice))
    for name in spared(choice.contenders, choice.wins):
        sentences.append(
            f"That does not rule out the {title(name)}, which did no worse than an unbeaten rule."
        )
    if choice.lower and not spared([choice.rule], choice.wins):
        aim = measure(found.training)
        sentences.append(f"The {title(choice.lower)}'s lower {aim} is no clear gain.")
    for name in choice.unchecked:
        sentences.append(f"The {title(name)} could not be checked on every group.")
    if "qdf" in found.best.refused:
        sentences.append("The QDF could not be assessed, so it was not compared.")
    yield " ".join(sentences)


def _reason(choice: Choice) -> str:
    rule, rivals = title(choice.rule), joined(list(map(title, choice.rivals)))
    if choice.reason is Reason.ONLY:
        return f"Use the {rule}: it is the only rule that could be assessed."
    if choice.reason is Reason.UNBEATEN:
        simpler = f", and it is simpler than the {rivals}" if rivals else ""
        won = any(win.better == choice.rule for win in choice.wins)
        verdict = "the tests favour it" if won else "the tests do not rule it out"
        return f"Use the {rule}: {verdict}{simpler}."
    return f"The tests single out no one rule. Use the {rule}, as {_DEFAULTS[choice.reason]}."


def _tests(found: Assessment, choice: Choice) -> str:
    each = "distinct row" if found.subjects is None and found.units is not None else unit(found)
    aim = f"blocked {measure(found.training)}" if found.blocked else measure(found.training)
    text = f"By McNemar's test at {LEVEL:.0%} on each {each}'s {aim}"
    if found.serial.correlated:
        text += ", widened for serial correlation"
    if any(result.undefined_rows for result in found.best.results.values()):
        text += ", with undefined rows as mistakes"
    wins = [
        f"the {title(win.better)} beats the {title(win.worse)} ({p_clause(win.p_value)})"
        for win in choice.wins
    ]
    return f"{text}, {joined(wins) or 'no two rules differ'}."
