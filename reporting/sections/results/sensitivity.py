"""Whether each conclusion survives other standard errors and the loss of influential rows."""

import re
from itertools import groupby

from twicefit.formulas.fit.answers import Estimate, JointTest
from twicefit.formulas.fit.covariance import Covariance
from twicefit.formulas.inference.curves import Curve
from twicefit.formulas.inference.interactions import SimpleTest
from twicefit.formulas.inference.predictors import Groups, Quantity
from twicefit.formulas.inference.retests import OMISSIONS, Part, Retest
from twicefit.formulas.inference.sensitivity import Sensitivity
from twicefit.formulas.inference.topics import Topic
from twicefit.formulas.inference.variants import STRETCHES, Variant
from twicefit.reporting.document.blocks import Block, Heading, Paragraph, Row, Section, Table
from twicefit.reporting.document.text import Text, Words, cite, join, say, series, using
from twicefit.reporting.sections import procedures
from twicefit.reporting.style import apa
from twicefit.reporting.style.marks import unmarked
from twicefit.reporting.style.notes import scale_note
from twicefit.reporting.style.prose import sentence, some_of, the
from twicefit.reporting.style.standard_errors import short_name

from . import designs
from .tables.cells import dash_note, test_cells
from .voice import Voice

_MOST_PAIRS_NAMED = 3
CHANGES = {
    "lost": "no longer significant",
    "gained": "significant",
    "reversed": "significant in the opposite direction",
}


def sensitivity_blocks(voice: Voice, checks: Sensitivity) -> tuple[Block, ...]:
    """Return what weakens a conclusion, to stand beside it, and the whole account."""
    weakened, section = changes(voice, checks), sensitivity_section(voice, checks)
    blocks: list[Block] = [Paragraph(join(weakened), key="fragile")] if weakened else []
    return (*blocks, *filter(None, [section]))


def sensitivity_section(voice: Voice, checks: Sensitivity) -> Section | None:
    if not checks.alternatives:
        return None
    tests = "main test of each finding" if len(voice.findings.passages) > 1 else "main test"
    follow_ups = ["the pairwise comparisons"] if checks.pairs else []
    if checks.probes:
        follow_ups.append("the tests that follow up a curve or an interaction")
    opening = say(
        "The {tests} {were} repeated {ways} (see {table}).",
        tests=series([tests, *follow_ups]),
        were="were" if follow_ups else "was",
        ways=series(way_of_retesting(voice, checks, analysis) for analysis in checks.alternatives),
        table=cite("sensitivity"),
    )
    sentences = [opening, *(changes(voice, checks, is_whole=True) or [_unchanged(voice, checks)])]
    if checks.error_ratios:
        low, high = (apa.fixed(ratio) for ratio in checks.error_ratios)
        ratio = low if unmarked(low) == unmarked(high) else f"{low} to {high}"
        sentences.append(
            say(
                "The reported standard errors were {ratio} times the {plain} ones.",
                ratio=ratio,
                plain=_errors(voice, "classical"),
            )
        )
    wants_hc3 = not (voice.findings.errors.allows_dependence or voice.is_logistic)
    if wants_hc3 and "hc3" not in checks.analyses:
        sentences.append(say("HC3 errors do not exist for this model."))
    blocks = (Paragraph(join(sentences), key="survival"), _table(voice, checks))
    return Section("Robustness of the Conclusions", blocks, key="robustness", is_supplement=True)


def changes(voice: Voice, checks: Sensitivity, *, is_whole: bool = False) -> list[Text]:
    """Word each change in significance or direction; findings that changed alike go together.

    Significance that a pair gains, or that is won by an analysis which no check calls for, weakens
    no claim, so only the whole account has it. That alone has the probes and controls too.
    """
    sentences: list[Text] = []
    by_finding: dict[tuple[str, str, bool], list[Retest]] = {}
    lost = {(r.topic, r.analysis) for r in checks.changed if r.change == "lost" and not r.part}
    further = (r for r in (*checks.probes, *checks.controls) if r.change and is_whole)
    for retest in [*checks.changed, *(r for r in further if r.analysis in checks.alternatives)]:
        is_idle = retest.change == "gained" and (retest.part or retest.analysis != "flagged")
        is_implied = retest.part and (retest.topic, retest.analysis) in lost
        if (is_idle or is_implied) and not is_whole:
            continue
        subject = part_name(voice, retest.part) if retest.part else _subject(voice, retest.topic)
        by_finding.setdefault((subject, str(retest.change), bool(retest.part)), []).append(retest)
    alike: dict[tuple[str, bool, tuple[Variant, ...]], dict[str, list[Retest]]] = {}
    for (subject, change, is_pair), retests in by_finding.items():
        key = (change, is_pair, tuple(each.analysis for each in retests))
        alike.setdefault(key, {})[subject] = retests
    for (change, is_pair, analyses), findings in alike.items():
        opening: str | None = None
        if not (sentences or is_whole or voice.is_brief):
            is_one = len({each for _, _, own in alike for each in own}) == 1
            opening = "in a sensitivity analysis" if is_one else "in sensitivity analyses"
        for clause in _alike(voice, checks, findings, CHANGES[change], is_pair=is_pair):
            told = sentence(opening, clause)
            for analysis in () if is_whole else analyses:
                told = marked(voice, checks, analysis, told)
            sentences.append(told)
            opening = None
    sentences += map(sentence, lone_cases(voice, checks))
    if checks.has_unconfirmed:
        sentences.append(
            say(
                "Newey–West errors are too small when dependence lasts long, so a finding that "
                "needs them is not established."
            )
        )
    return sentences


def lone_cases(voice: Voice, checks: Sensitivity) -> list[Text]:
    """Return a clause for each finding that rests on one row."""
    template = "{finding} rests on a single case (row {row}) and cannot be estimated without it"
    return [
        say(template, finding=_subject(voice, topic), row=row)
        for topic, row in checks.sole_rows.items()
    ]


def _alike(
    voice: Voice,
    checks: Sensitivity,
    findings: dict[str, list[Retest]],
    change: str,
    *,
    is_pair: bool,
) -> list[Text]:
    """Word findings that changed under the same analyses, each with its p."""
    first = next(iter(findings.values()))
    is_gained = first[0].change == "gained" and first[0].analysis == "flagged"
    was, were = ("became", "became") if is_gained else ("was", "were")
    ways = [way_of_retesting(voice, checks, each.analysis) for each in first]
    if is_pair and len(findings) > _MOST_PAIRS_NAMED:
        count = apa.spelled(len(findings))
        are_pairs = all(retests[0] in checks.pairs for retests in findings.values())
        noun = "pairwise comparisons" if are_pairs else "follow-up tests"
        return [f"{count} of the {noun} {were} {change} " + series(ways, "or")]
    if len(findings) > 1 and len(ways) == 1:
        subjects = series(subject + _p(voice, retest) for subject, (retest,) in findings.items())
        return [subjects + f" {were} {change} {ways[0]}"]
    return [
        f"{subject} {was} {change} "
        + series((way + _p(voice, r) for way, r in zip(ways, retests, strict=True)), "or")
        for subject, retests in findings.items()
    ]


def topic_name(voice: Voice, topic: Topic) -> tuple[str, str]:
    """Return a template, in which "(s)" marks the plural, and the name that fills it."""
    if len(topic.predictors) > 1:
        return "{name}", voice.term(topic)
    (only,) = topic.predictors
    name = the(voice.slope_name(only) if isinstance(only, Quantity) else voice.topic(topic))
    if topic.is_factorial:
        return "the main effect(s) of {name}", name
    if designs.is_two_groups(voice):
        return "{name}", "the difference between the groups"
    if designs.has_no_coefficient_table(voice) and isinstance(only, Groups):
        return "the effect(s) of {name}", name
    return "the association(s) with {name}", name


def _subject(voice: Voice, topic: Topic) -> str:
    template, name = topic_name(voice, topic)
    return template.replace("(s)", "").format(name=name)


def part_name(voice: Voice, part: Part, *, is_alone: bool = False) -> str:
    """`is_alone` says that there is only one finding, whose predictor need not be named again."""
    if isinstance(part, Curve):
        across = "" if is_alone else f" across {the(voice.source(part.quantity))}"
        return f"the curvature{across}"
    where = f" {voice.everywhere(part.at)}" if part.at else ""
    if isinstance(part, SimpleTest):
        return f"the effect of {the(voice.predictor(part.groups))}{where}"
    if not part.between:
        if part.at[0].predictor is part.predictor:
            return f"the slope {voice.everywhere(part.at, again=is_alone)}"
        return f"the slope of {the(voice.slope_name(part.predictor))}{where}"
    if isinstance(part.predictor, Groups):
        return f"the difference {voice.between(*part.between[::-1])}{where}"
    return f"the difference {voice.contrast(part)}{where}"


def _p(voice: Voice, retest: Retest) -> Words:
    p = apa.stat("*p*", apa.p_value(retest.result.p_value or 0, voice.alpha))
    return "" if voice.is_brief else " (" + p + ")"


def _unchanged(voice: Voice, checks: Sensitivity) -> Text:
    """Claim only what was tried: these analyses share the model's form and its other faults."""
    is_whole = all(each.result.p_value is not None for each in checks.retests)
    return say(
        "{each} kept its significance or lack of it at α = {alpha}.",
        each="Each test" if is_whole else "Each test that could be repeated",
        alpha=apa.probability(voice.alpha),
    )


def _errors(voice: Voice, analysis: Variant) -> str:
    if analysis == "classical" and voice.is_logistic:
        return "model-based"
    if analysis in ("stretches", "without", "flagged", "curved"):
        return "blocked"
    return short_name(Covariance(analysis)) if analysis != "cr2" else "CR2"


def _omitted(checks: Sensitivity, analysis: Variant, cluster: str = "cluster") -> str:
    if analysis == "without" and checks.omitted_cluster:
        return f"most influential {cluster}"
    kind = "most influential" if analysis == "without" else "outlying or influential"
    count = len(checks.omitted_rows)
    return f"{kind} case" if count == 1 else f"{apa.spelled(count)} {kind} cases"


def _cluster_noun(voice: Voice) -> str:
    """Call a cluster "school" or "state" where its column is so named, but never "id"."""
    clusters = voice.findings.model.sample.clusters
    name = voice.names.variable(clusters) if clusters else ""
    return (
        name if re.fullmatch(r"(?!.*(id|code|name|number|no|nr|s)$)[a-z]{4,}", name) else "cluster"
    )


def way_of_retesting(voice: Voice, checks: Sensitivity, analysis: Variant) -> str:
    if analysis in OMISSIONS:
        return f"without the {_omitted(checks, analysis, _cluster_noun(voice))}"
    if analysis == "stretches":
        return f"with standard errors clustered on {apa.spelled(STRETCHES)} blocks of time"
    return f"with {_errors(voice, analysis)} standard errors"


def marked(voice: Voice, checks: Sensitivity, analysis: Variant, words: Text) -> Text:
    """Have the Method name the refit. Classical errors need no introduction."""
    if analysis == "classical":
        return words
    known = {"hc3": procedures.WITH_HC3, "flagged": procedures.WITHOUT_FLAGGED}
    way = way_of_retesting(voice, checks, analysis)
    if analysis == "without" and not checks.omitted_cluster:
        way += ", as judged by "
        way += "how far it moved the tests" if checks.is_pivotal else "Cook’s distance"
    return using(words, known.get(analysis) or procedures.refit(way))


def _table(voice: Voice, checks: Sensitivity) -> Table:
    has_estimates = any(isinstance(each.result, Estimate) for each in checks.retests)
    headings = [Heading("Finding")]
    for analysis in checks.analyses:
        is_without = analysis in OMISSIONS
        spanner = "All rows"
        if is_without:
            spanner = f"Without {apa.counted(len(checks.omitted_rows), 'row')}"
        if analysis == "without" and checks.omitted_cluster:
            spanner = "Without one cluster"
        if has_estimates and (is_without or analysis == checks.analyses[0]):
            headings.append(Heading(say("*b*"), spanner))
        name = "" if is_without else f"{apa.capitalized(_errors(voice, analysis))} "
        headings.append(Heading(name + say("*p*"), spanner))
    rows = []
    for topic, group in groupby(checks.retests, key=lambda each: each.topic):
        retests = list(group)
        reported, label = retests[0].result, voice.topic(topic)
        if isinstance(reported, Estimate) and reported.term == topic.columns[0].name:
            label = voice.names.coefficient(topic.columns[0])
        cells = [apa.capitalized(label)]
        for retest in retests:
            if has_estimates and (retest is retests[0] or retest.analysis in OMISSIONS):
                cells.append(_estimate(retest.result, reported))
            cells.append(test_cells(voice, retest.result)[1])
        rows.append(Row(tuple(cells)))
    cluster = checks.omitted_cluster
    is_mixed = has_estimates and not all(isinstance(r.result, Estimate) for r in checks.retests)
    return Table(
        key="sensitivity",
        title="Tests of Each Finding Under Alternative Analyses",
        headings=tuple(headings),
        rows=tuple(rows),
        note=join(
            [
                f"The text reports {_errors(voice, checks.analyses[0])} errors.",
                f"{_errors(voice, 'classical').capitalize()} errors are shown only for comparison."
                if "classical" in checks.analyses[1:]
                else None,
                scale_note([voice.findings.model], voice.names) if has_estimates else None,
                _omitted_rows(voice, checks),
                f"The most influential cluster was that of row {cluster}." if cluster else None,
                _one_sided(voice, checks),
                say("A finding without a *b* is a joint test of several.") if is_mixed else None,
                dash_note(rows),
            ]
        ),
    )


def _omitted_rows(voice: Voice, checks: Sensitivity) -> Text:
    if not (numbers := [str(number) for number in checks.omitted_rows]):
        return Text()
    which = _omitted(checks, "flagged")
    if "flagged" not in checks.analyses:
        measure = "how far it moves a test" if checks.is_pivotal else "Cook’s distance"
        which = f"{_omitted(checks, 'without')}, by {measure},"
    return say(
        "The {which} {were} {numbers}; the test without {them} uses {kind} errors.",
        which=which,
        were="was row" if len(numbers) == 1 else "were rows",
        numbers=some_of(numbers, "row"),
        them="it" if len(numbers) == 1 else "them",
        kind=_errors(voice, checks.analyses[0]),
    )


def _one_sided(voice: Voice, checks: Sensitivity) -> str:
    names = dict.fromkeys(
        voice.topic(each.topic)
        for each in checks.retests
        if isinstance(each.result, Estimate) and each.result.alternative != "two-sided"
    )
    return f"The tests of {series(names)} are one-sided." if names else ""


def _estimate(result: Estimate | JointTest, reported: Estimate | JointTest) -> str:
    if isinstance(result, Estimate) and isinstance(reported, Estimate):
        return apa.fixed(result.estimate, apa.estimate_decimals(reported))
    return ""
