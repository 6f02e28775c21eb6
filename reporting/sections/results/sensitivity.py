"""Whether each conclusion survives other standard errors and the loss of influential rows."""

from itertools import groupby

from twicefit.formulas.fit.answers import Estimate, JointTest
from twicefit.formulas.inference.sensitivity import Retest, Sensitivity, Variant
from twicefit.reporting.document.blocks import Heading, Paragraph, Row, Section, Table
from twicefit.reporting.document.text import Text, Words, cite, join, say, series
from twicefit.reporting.style import apa
from twicefit.reporting.style.prose import sentence, some_of

from .estimate_tables import dash_note, test_cells
from .voice import Voice

_CHANGES = {
    "lost": "no longer significant",
    "gained": "significant only",
    "reversed": "significant in the opposite direction",
}


def sensitivity_section(voice: Voice, checks: Sensitivity) -> Section | None:
    if len(checks.analyses) < 2:
        return None
    plural = len(voice.findings.passages) > 1
    opening = say(
        "{subject} was repeated {ways} (see {table}).",
        subject="The main test of each finding" if plural else "The main test",
        ways=series(_way(checks, analysis) for analysis in checks.analyses[1:]),
        table=cite("sensitivity"),
    )
    sentences = [opening, *(changes(voice, checks) or [_unchanged(voice, checks)])]
    if checks.error_ratios:
        low, high = (apa.fixed(ratio) for ratio in checks.error_ratios)
        ratio = low if low == high else f"{low} to {high}"
        sentences.append(
            say("The reported standard errors were {ratio} times the classical ones.", ratio=ratio)
        )
    if "hc3" not in checks.analyses:
        sentences.append(say("HC3 errors do not exist here, as the model fits some row exactly."))
    blocks = (Paragraph(join(sentences), key="survival"), _table(voice, checks))
    return Section("Robustness of the Conclusions", blocks, key="robustness")


def changes(voice: Voice, checks: Sensitivity) -> list[Text]:
    """Word each change in significance or direction; findings that changed alike go together."""
    changed = [retest for retest in checks.retests if retest.change]
    alike: dict[tuple[str, Text], list[str]] = {}
    for (topic, change), group in groupby(changed, key=lambda each: (each.topic, each.change)):
        subject = f"the association with {voice.topic(topic)}"
        if len(topic.predictors) > 1:
            subject = f"the {voice.topic(topic)} interaction"
        ways = series((_way(checks, r.analysis) + _p(voice, r) for r in group), "or")
        alike.setdefault((_CHANGES[str(change)], ways), []).append(subject)
    return [
        sentence(f"{series(subjects)} {'were' if subjects[1:] else 'was'} {change} " + ways)
        for (change, ways), subjects in alike.items()
    ]


def _p(voice: Voice, retest: Retest) -> Words:
    p = apa.stat("*p*", apa.p_value(retest.result.p_value or 0, voice.alpha))
    return "" if voice.is_brief else " (" + p + ")"


def _unchanged(voice: Voice, checks: Sensitivity) -> Text:
    untested = {each.topic for each in checks.retests if each.result.p_value is None}
    limit = " that could be tested" if untested else ""
    return say(
        "No conclusion{limit} changed at α = {alpha}.",
        limit=limit,
        alpha=apa.probability(voice.alpha),
    )


def _errors(analysis: Variant) -> str:
    return {"classical": "classical", "cr1": "clustered"}.get(analysis, analysis.upper())


def _rows(checks: Sensitivity) -> str:
    count = len(checks.omitted_rows)
    return "most influential row" if count == 1 else f"{apa.spelled(count)} most influential rows"


def _way(checks: Sensitivity, analysis: Variant) -> str:
    if analysis == "without":
        return f"without the {_rows(checks)}"
    return f"with {_errors(analysis)} errors"


def _table(voice: Voice, checks: Sensitivity) -> Table:
    has_estimates = any(isinstance(each.result, Estimate) for each in checks.retests)
    headings = [Heading("Finding")]
    for analysis in checks.analyses:
        is_without = analysis == "without"
        spanner = (
            f"Without {apa.counted(len(checks.omitted_rows), 'row')}" if is_without else "All rows"
        )
        if has_estimates and (is_without or analysis == checks.analyses[0]):
            headings.append(Heading(say("*b*"), spanner))
        name = "" if is_without else f"{apa.capitalized(_errors(analysis))} "
        headings.append(Heading(name + say("*p*"), spanner))
    rows = []
    for topic, group in groupby(checks.retests, key=lambda each: each.topic):
        retests = list(group)
        reported, label = retests[0].result, voice.topic(topic)
        if isinstance(reported, Estimate) and reported.term == topic.columns[0].name:
            label = voice.names.coefficient(topic.columns[0])
        cells = [apa.capitalized(label)]
        for retest in retests:
            if has_estimates and (retest is retests[0] or retest.analysis == "without"):
                cells.append(_estimate(retest.result, reported))
            cells.append(test_cells(voice, retest.result)[1])
        rows.append(Row(tuple(cells)))
    omitted = None
    if numbers := [str(number) for number in checks.omitted_rows]:
        omitted = say(
            "The {rows}, by Cook’s distance, {were} {numbers}; the test without {them} uses {kind} "
            "errors.",
            rows=_rows(checks),
            were="was row" if len(numbers) == 1 else "were rows",
            numbers=some_of(numbers, "row"),
            them="it" if len(numbers) == 1 else "them",
            kind=_errors(checks.analyses[0]),
        )
    is_mixed = has_estimates and not all(isinstance(r.result, Estimate) for r in checks.retests)
    return Table(
        key="sensitivity",
        title="Tests of Each Finding Under Alternative Analyses",
        headings=tuple(headings),
        rows=tuple(rows),
        note=join(
            [
                f"The text reports {_errors(checks.analyses[0])} errors.",
                omitted,
                say("A finding without a *b* is a joint test of several.") if is_mixed else None,
                dash_note(rows),
            ]
        ),
    )


def _estimate(result: Estimate | JointTest, reported: Estimate | JointTest) -> str:
    if isinstance(result, Estimate) and isinstance(reported, Estimate):
        return apa.fixed(result.estimate, apa.estimate_decimals(reported))
    return ""
