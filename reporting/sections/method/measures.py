"""How the scales were scored and the defined columns made, with the scales' reliability."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from twicefit.formulas.language import syntax as s
from twicefit.formulas.language.trees import layers, sources
from twicefit.formulas.sample.preparation import Items
from twicefit.formulas.sample.records import Sample
from twicefit.formulas.sample.scales import ScoredScale
from twicefit.formulas.sample.worded import AnswerScores
from twicefit.reporting.document.blocks import Block, Heading, Paragraph, Row, Table
from twicefit.reporting.document.text import Text, cite, join, say, series
from twicefit.reporting.style import apa, units
from twicefit.reporting.style.names import Names
from twicefit.reporting.style.prose import sentence, the
from twicefit.validation.analysis import Analysis

from .rules import rule_words

_MOST_ITEMS_NAMED = 12


def measures_blocks(analyses: Sequence[Analysis], names: Names) -> list[Block]:
    """Describe each measure once, as the first analysis that has it found it."""
    samples = [analysis.fit.model.sample for analysis in analyses]
    unique: dict[tuple[str, str], ScoredScale] = {}
    for scale in (scale for sample in samples for scale in sample.scales):
        unique.setdefault((scale.name, str(scale.scoring.items.declared)), scale)
    scales = list(unique.values())
    tabled = [scale for scale in scales if scale.numbers["n_items"] > 1]
    alike: dict[str, list[ScoredScale]] = {}
    for scale in scales:
        alike.setdefault(str(_makeup(scale) + _answers(scale)), []).append(scale)
    sentences = [each for group in alike.values() for each in _items_sentences(group, names)]
    sentences += _scoring_sentences(tabled, names)
    if tabled:
        subject = "its" if len(tabled) == 1 else "each scale’s"
        sentences.append(cite("scales") + f" gives {subject} range and reliability.")
    others = {str(each): each for sample in samples for each in _other_sentences(sample, names)}
    text = join([*sentences, *others.values()])
    if not text:
        return []
    return [Paragraph(text, key="measures"), *([_table(tabled, names)] if tabled else [])]


def _items_sentences(alike: Sequence[ScoredScale], names: Names) -> list[Text]:
    """Say only once what scales of one make have in common."""
    first = alike[0]
    if len(alike) == 1 or first.numbers["n_items"] == 1:
        return [_items_sentence(scale, names) for scale in alike]
    listed = series([names.column(scale.name) + _items(scale) for scale in alike])
    return [sentence(listed + " were each " + _makeup(first), _answers(first))]


def _items_sentence(scale: ScoredScale, names: Names) -> Text:
    name, (item, *others) = names.column(scale.name), scale.numbers["items"]
    if others:
        return sentence(f"{name} was {_makeup(scale)}" + _items(scale), _answers(scale))
    source = f"{item}, reversed" if scale.numbers["reversed"] else item
    return sentence(f"{name} was scored from {source}", _answers(scale))


def _makeup(scale: ScoredScale) -> str:
    return f"the {scale.numbers['score']} of {apa.counted(scale.numbers['n_items'], 'item')}"


def _items(scale: ScoredScale) -> Text:
    items, turned = scale.numbers["items"], scale.numbers["reversed"]
    listed = [series(items)] if len(items) <= _MOST_ITEMS_NAMED else []
    if turned:
        listed.append(series(turned) + " reversed")
    return " (" + join(listed, "; ") + ")" if listed else Text()


def _answers(scale: ScoredScale) -> Text:
    scoring = scale.scoring
    if scoring.wording:
        return "with " + _ladder(scoring.wording)
    verb = "with observed answers" if scoring.range_source == "answers" else "answered"
    return Text() + f"{verb} from {_range(scale, ' to ')}"


def _ladder(wording: AnswerScores) -> Text:
    steps = series([f"“{step}” ({apa.plain(score)})" for score, step in wording.steps.items()])
    text = "the answers " + steps
    if wording.no_answers:
        blanks = series([f"“{answer}”" for answer in wording.no_answers])
        text += "; " + blanks + " counted as missing"
    return text


def _scoring_sentences(scales: Sequence[ScoredScale], names: Names) -> list[Text]:
    def rule(scale: ScoredScale) -> str:
        least, count = scale.scoring.least, scale.numbers["n_items"]
        if least == count:
            return "an answer to every item"
        share = apa.spelled(least) if scale.scoring.items.declared.least else "half"
        needed = f"answers to at least {share} of the items"
        if scale.numbers["score"] == "sum":
            return f"{needed}, and was prorated if any was skipped"
        return needed

    groups = [(words, list(each)) for words, each in groupby(sorted(scales, key=rule), key=rule)]
    if len(groups) == 1:
        return [say("A score needed {rule}.", rule=groups[0][0])]
    return [
        say(
            "A score of {scales} needed {rule}.",
            scales=series([names.column(scale.name) for scale in group], "or"),
            rule=words,
        )
        for words, group in groups
    ]


def _other_sentences(sample: Sample, names: Names) -> list[Text]:
    sentences = [
        sentence(say("{name} was scored by {steps}", name=names.column(name), steps=_ladder(each)))
        for name, each in sample.wordings.items()
    ]
    for name, definition in sample.derived.items():
        if isinstance(definition, Items):
            continue
        is_test = isinstance(definition, s.Condition | s.IsMissing)
        text = say(
            "{name} {was} coded as yes if {rule} and as no if not"
            if is_test
            else "{name} {was} defined as {rule}",
            name=the(names.column(name)),
            was=units.was(names.column(name)),
            rule=rule_words(definition, _apart(name, definition, names)),
        )
        parts = (part for layer in layers(definition) for part in layer)
        has_statistic = any(isinstance(part, s.Statistic | s.Scale) for part in parts)
        scope = f"using all the {names.cases} with a value" if has_statistic else None
        sentences.append(sentence(text, scope))
    return sentences


def _apart(name: str, definition: s.Expression, names: Names) -> Names:
    """Keep a rescaled column from being defined by its own name: "survival time is time × 10"."""
    source, *others = sources(definition) or (name,)
    is_alike = set(names.column(source).lower().split()) <= set(names.column(name).lower().split())
    if others or not is_alike or not isinstance(definition, s.Arithmetic):
        return names
    return replace(names, labels={**names.labels, source: "the recorded value"})


def _range(scale: ScoredScale, joint: str, factor: int = 1) -> str:
    return joint.join(apa.plain(end * factor) for end in (scale.scoring.low, scale.scoring.high))


def _table(scales: Sequence[ScoredScale], names: Names) -> Table:
    rows = []
    for scale in scales:
        found = scale.numbers
        places = apa.decimals_for(found["sd"] or 0)
        factor = found["n_items"] if found["score"] == "sum" else 1
        cells = (
            apa.capitalized(names.column(scale.name)),
            apa.count(found["n_items"]),
            _range(scale, "–" if scale.scoring.low >= 0 else " to ", factor),
            apa.count(found["n"]),
            *("—" if found[k] is None else apa.fixed(found[k], places) for k in ("mean", "sd")),
            apa.count(found["n_complete"]),
            *("—" if found[k] is None else _reliability(found[k]) for k in ("alpha", "omega")),
        )
        rows.append(Row(cells))
    headings = (
        Heading("Scale"),
        Heading("Items"),
        Heading("Range", align="center"),
        *(Heading(say(each), spanner="Scores") for each in ("*n*", "*M*", "*SD*")),
        *(Heading(say(each), spanner="Reliability") for each in ("*n*", "α", "ω")),
    )
    note = [
        say(
            "The statistics are of the {cases} before any exclusion for missing values, and "
            "reliability is from those that answered every item. α is Cronbach’s alpha; ω is "
            "McDonald’s omega total, from one factor fitted by maximum likelihood.",
            cases=names.cases,
        )
    ]
    if any(None in (scale.numbers["alpha"], scale.numbers["omega"]) for scale in scales):
        note.append(
            say("A dash marks what could not be estimated; ω needs three items and a proper fit.")
        )
    return Table(
        key="scales",
        title="Scales and Their Reliability",
        headings=headings,
        rows=tuple(rows),
        note=join(note),
    )


def _reliability(value: float) -> str:
    """An α has no lower bound."""
    return apa.bounded(value) if value > -1 else apa.fixed(value)
