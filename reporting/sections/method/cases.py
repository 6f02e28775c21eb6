"""The paragraph on cases: how many were read, and why each other one is out."""

import re
from collections.abc import Sequence

from twicefit.formulas.inference.descriptives import Descriptives
from twicefit.formulas.inference.moments import Moments
from twicefit.formulas.language.syntax import Condition, IsMissing
from twicefit.formulas.language.trees import sources
from twicefit.formulas.model.records import Model
from twicefit.formulas.sample.preparation import Criterion
from twicefit.formulas.sample.records import Sample
from twicefit.reporting.document.text import Text, Words, join, say, series
from twicefit.reporting.sections.descriptives import mean_and_sd
from twicefit.reporting.style import apa, units
from twicefit.reporting.style.names import Names
from twicefit.reporting.style.nouns import centre_of
from twicefit.reporting.style.prose import sentence, some_of, the

from .rules import aim_words, opposite_words, rule_words

NO_OUTLIERS = "No outliers were removed."
_MOST_NAMED = 6
_Step = tuple[int, Words]
"""The cases that were still in, of which its shares are, and who was excluded."""
_FEWEST_WORTH_COMPARING = 5
_CONTINUES_SENTENCE = re.compile(r"(?i)(for|because|as|since|after|if|due to|owing to) ")


def cases_text(
    model: Model, described: Descriptives, names: Names, *, compares_outcome: bool = True
) -> Text:
    sample = model.sample
    size = apa.stat("*N*", apa.count(sample.n))
    if not sample.exclusions:
        template = "All {n} {cases} had complete data and were included in the analysis."
        return say(template, n=apa.spelled(sample.n), cases=names.cases)
    steps = _selection_steps(sample, names)
    incomplete: list[Words] = []
    if sample.n_missing:
        incomplete.append(
            _share(sample.n_missing, sample.n_eligible)
            + " excluded for missing data on "
            + _gaps(model, names)
        )
    if sample.n_zero_weight:
        incomplete.append(
            _share(sample.n_zero_weight, sample.n_eligible) + " excluded for having a weight of 0"
        )
    if sample.n_singletons:
        share = _share(sample.n_singletons, sample.n_eligible)
        incomplete.append(
            f"{share} excluded for being alone in a fixed effect’s group (singletons)"
        )
    if incomplete:
        steps.append((sample.n_eligible, join(incomplete, ", and ")))
    # A criterion of the author's may well be one that removes extreme cases.
    has_criteria = any(exclusion.criterion for exclusion in sample.exclusions)
    return join(
        [
            _flow(sample, steps, size, names),
            _comparison(model, described.excluded, described, names) if compares_outcome else None,
            None if has_criteria else NO_OUTLIERS,
        ]
    )


def selection_text(model: Model, names: Names) -> Text:
    """Tell only of duplicates and the author's criteria, which the models of a study can share."""
    sample = model.sample
    if not (steps := _selection_steps(sample, names)):
        return Text()
    return _flow(sample, steps, apa.count(sample.n_eligible), names)


def _flow(sample: Sample, steps: Sequence[_Step], left: Words, names: Names) -> Text:
    sentences: list[Words] = []
    for place, (total, step) in enumerate(steps):
        count = apa.spelled(total)
        if not sentences:
            opening = say("Of {read} {cases}, ", read=count, cases=names.cases)
        else:
            opening = say(
                "Next, " if total == steps[place - 1][0] else f"Of the remaining {count}, "
            )
        sentences.append(opening + step)
    return join(sentences, ". ") + ", leaving " + left + "."


def _selection_steps(sample: Sample, names: Names) -> list[_Step]:
    steps: list[_Step] = []
    left = sample.n_read
    for each in sample.exclusions:
        total = steps[-1][0] if each.reason == "unknown" else left
        share = _share(each.n, total) if each.n else "none was"
        if each.reason == "duplicate":
            steps.append((total, f"{share} excluded for repeating an earlier row in every column"))
        elif each.criterion and each.reason == "not met":
            steps.append((total, f"{share} excluded {_grounds(each.criterion, names)}"))
        elif each.criterion and each.reason == "unknown":
            lacking = [the(names.column(name)) for name in sources(each.criterion.condition)]
            gap = some_of(lacking, "variable", _MOST_NAMED, "or")
            steps[-1] = total, steps[-1][1] + f", and {share} excluded for missing data on " + gap
        left -= each.n
    return steps


def _grounds(criterion: Criterion, names: Names) -> str:
    """Follow "were excluded" with the author's reason, however it was phrased."""
    rule, reason = rule_words(criterion.condition, names), (criterion.reason or "").rstrip(".")
    if not reason and (aim := aim_words(criterion.condition, names)):
        return aim
    if not reason and (failure := opposite_words(criterion.condition, names)):
        return f"because {failure}"
    if not reason:
        return f"for not meeting the criterion that {rule}" + (
            "" if _is_clause(criterion) else " was true"
        )
    if _CONTINUES_SENTENCE.match(reason):
        return f"{reason[0].lower()}{reason[1:]}"
    return f"({reason})"


def _is_clause(criterion: Criterion) -> bool:
    return isinstance(criterion.condition, Condition | IsMissing)


def _share(count: int, total: int) -> str:
    return f"{apa.spelled(count)} ({apa.percent(count / total)}) {'was' if count == 1 else 'were'}"


def gap_words(column: str, count: int, names: Names) -> Text:
    return f"{the(names.column(column))} (" + apa.stat("*n*", apa.count(count)) + ")"


def _gaps(model: Model, names: Names) -> Text:
    missing, total = model.sample.missing, model.sample.n_missing
    if in_all := [the(names.column(name)) for name, count in missing.items() if count == total]:
        lacked = some_of(in_all, "variable", _MOST_NAMED)
        others = {the(names.column(name)): n for name, n in missing.items() if n < total}
        if not others:
            return lacked
        who = "some" if len(others) > 1 else apa.spelled(*others.values())
        also = some_of(list(others), "variable", _MOST_NAMED, "or")
        return lacked + f" ({who} of them also lacked " + also + ")"
    overlap = sum(missing.values()) - total
    ranked = sorted(missing.items(), key=lambda item: -item[1])
    gaps = [gap_words(name, count, names) for name, count in ranked]
    if not overlap:
        return some_of(gaps, "variable", _MOST_NAMED, "or")
    if len(gaps) <= _MOST_NAMED:
        return series([*gaps, "several of these" if gaps[2:] else "both"], "or")
    return "at least one variable, most often " + series(gaps[:3], "or")


def _comparison(
    model: Model, excluded: Moments | None, described: Descriptives, names: Names
) -> Text:
    if excluded is None or excluded.n < _FEWEST_WORTH_COMPARING:
        return Text()
    sample = model.sample
    # Rows that the author's criteria left out are not compared.
    which = f"{apa.spelled(excluded.n)} excluded {names.cases}"
    is_partial = excluded.n < sample.n_eligible - sample.n
    if sample.n_eligible < sample.n_read:
        which = f"{apa.spelled(excluded.n)} {names.cases} with incomplete data"
        which += " but a known outcome" if is_partial else ""
    elif is_partial:
        which += " with a known outcome"
    unit, analyzed = names.unit_of(model.outcome), described.moments[0]
    if model.family == "binomial":
        event = names.event_phrases(model.outcome).noun
        return sentence(
            f"the rate of {event} was {apa.percent(excluded.mean)} in the "
            f"{which} and {apa.percent(analyzed.mean)} in those analyzed"
        )
    centre = centre_of(names.variable(model.outcome))
    means = say(
        "the {centre} {was} {excluded} in the {which} and {analyzed} in those analyzed",
        centre=centre,
        was=units.was(centre),
        excluded=mean_and_sd(excluded, analyzed, unit),
        which=which,
        analyzed=mean_and_sd(analyzed, analyzed, unit),
    )
    return sentence(means)
