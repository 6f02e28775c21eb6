"""The paragraph on cases: how many were read, and why each other one is out."""

from twicefit.formulas.inference.descriptives import Descriptives, Moments
from twicefit.formulas.model.records import Model
from twicefit.reporting.document.text import Text, Words, join, say
from twicefit.reporting.style import apa
from twicefit.reporting.style.names import Names
from twicefit.reporting.style.prose import some_of

from .descriptives import mean_and_sd

MOST_NAMED = 6


def cases_text(model: Model, described: Descriptives, names: Names) -> Text:
    sample = model.sample
    size = apa.stat("*N*", apa.count(sample.n))
    if sample.n == sample.n_read:
        template = "All {cases} ({size}) had complete data, and none was removed for being extreme."
        return say(template, cases=names.cases, size=size)
    exclusions: list[Words] = []
    if sample.n_missing:
        exclusions.append(
            _share(sample.n_missing, sample.n_read) + " excluded for missing " + _gaps(model, names)
        )
    if sample.n_zero_weight:
        exclusions.append(
            _share(sample.n_zero_weight, sample.n_read) + " excluded for having a weight of 0"
        )
    flow = say(
        "Of {read} {cases}, {exclusions}, leaving {size}.",
        read=apa.spelled(sample.n_read),
        cases=names.cases,
        exclusions=join(exclusions, ", and "),
        size=size,
    )
    return join(
        [
            flow,
            _comparison(model, described.excluded, described, names),
            "No case was removed for being extreme.",
        ]
    )


def _share(count: int, total: int) -> str:
    return f"{apa.spelled(count)} ({apa.percent(count / total)}) {'was' if count == 1 else 'were'}"


def _gaps(model: Model, names: Names) -> Text:
    missing = model.sample.missing
    if len(missing) == 1:
        return Text() + names.column(next(iter(missing)))
    overlap = sum(missing.values()) - model.sample.n_missing
    counts = {
        name: apa.count(count) for name, count in sorted(missing.items(), key=lambda item: -item[1])
    }
    if overlap and len(counts) <= MOST_NAMED:
        counts[list(counts)[-1]] += (
            f"; {apa.count(overlap)} lacked both" if len(counts) == 2 else "; some lacked several"
        )
    gaps = [f"{names.column(name)} ({count})" for name, count in counts.items()]
    return some_of(gaps, "variable", MOST_NAMED, "or")


def _comparison(
    model: Model, excluded: Moments | None, described: Descriptives, names: Names
) -> Text:
    if excluded is None or excluded.sd is None:
        return Text()
    unit = names.unit_of(model.outcome)
    return say(
        "The mean of {outcome} was {excluded} in the {count} excluded {cases} with a recorded "
        "value and {analyzed} in the analyzed ones."
        if excluded.n < model.sample.n_read - model.sample.n
        else "The mean of {outcome} was {excluded} in excluded and {analyzed} in analyzed {cases}.",
        outcome=names.variable(model.outcome),
        excluded=mean_and_sd(excluded, described.moments[0], unit),
        analyzed=mean_and_sd(described.moments[0], described.moments[0], unit),
        count=apa.spelled(excluded.n),
        cases=names.cases,
    )
