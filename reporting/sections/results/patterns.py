"""Where crossed factors differed, and which way. Three are told at each level of the third."""

from collections.abc import Sequence

from twicefit.formulas.inference.effects import Effect
from twicefit.formulas.inference.interactions import Interaction, SimpleTest
from twicefit.formulas.inference.predictors import Groups, Setting, settings_of
from twicefit.reporting.document.text import Text, join
from twicefit.reporting.style.nouns import each_level
from twicefit.reporting.style.prose import interaction, semicolons, sentence, the

from .voice import Voice

_MOST_ORDERS = 3


def three_way_sentences(voice: Voice, found: Interaction) -> Text:
    slices = found.simple_interactions
    if not slices or any(each.test.p_value is None for each in slices):
        return Text()
    simple: Sequence[Effect | SimpleTest] = found.effects or found.tests
    patterns = [
        sentence(
            voice.where(each.at[0]),
            pattern(voice, found, [one for one in simple if one.at[1] == each.at[0]]),
        )
        for each in slices
    ]
    return join([_simple_interactions(voice, found), *patterns])


def _simple_interactions(voice: Voice, found: Interaction) -> Text:
    clear: list[Text] = []
    idle: list[Text] = []
    for each in found.simple_interactions:
        own = clear if voice.is_significant(each.test) else idle
        own.append(join([voice.where(each.at[0]), voice.test(each.test)], ", "))
    name = interaction([voice.predictor(found.focal), voice.predictor(found.moderators[0])])
    if not clear:
        return sentence(f"{name} was not significant " + semicolons(idle, "or"))
    but = "but not " + semicolons(idle, "or") if idle else None
    return sentence(f"{name} was significant " + semicolons(clear), but)


def simple_tests(voice: Voice, tests: Sequence[SimpleTest]) -> Text:
    """Give a factor's tests at a few values of another predictor, the significant ones first."""
    parts: dict[bool | None, list[Text]] = {True: [], False: [], None: []}
    for each in tests:
        own = parts[voice.is_significant(each.test)]
        place = _among(voice, each.at) if isinstance(each.at[0].predictor, Groups) else None
        own.append(join([place or voice.where(each.at[0]), voice.test(each.test)], ", "))
    subject, by = voice.mean(voice.findings.outcome.centre_scale), voice.by(tests[0].groups)
    idle, told = semicolons(parts[False], "or"), Text()
    if parts[True]:
        clause = f"the {subject} differed significantly {by} " + semicolons(parts[True])
        told = sentence(clause, "but not " + idle if idle else None)
    elif idle:
        told = sentence(f"the {subject} did not differ significantly {by} " + idle)
    untested = f"differences {by} could not be tested " + semicolons(parts[None], "or")
    return join([told, sentence(untested) if parts[None] else None])


def pattern(voice: Voice, found: Interaction, simple: Sequence[Effect | SimpleTest]) -> str:
    """Say where the focal factor's groups differed. The table has the sizes and tests."""
    subject, verb, inner = f"the {voice.short_centre}", voice.short_was, found.moderators[0]
    if len(found.moderators) == 1:  # It is said once, and so has room for the outcome's name.
        subject, verb = f"the {voice.mean(voice.findings.outcome.centre_scale)}", voice.was
    places: dict[str, list[Setting]] = {}
    for each in simple:
        if isinstance(each, Effect) and voice.is_significant(each.row):
            way = "higher" if each.row.estimate > 0 else "lower"
            places.setdefault(way, []).append(each.at[0])
        elif isinstance(each, SimpleTest) and voice.is_significant(each.test):
            places.setdefault("", []).append(each.at[0])
    by = f"by {the(voice.predictor(found.focal))}"
    if not places:
        which = "either" if len(simple) == 2 else "any"
        level = each_level(voice.predictor(inner)).replace("each", which, 1)
        preposition = "at" if "level" in level else "for"
        return f"{subject} did not differ significantly {by} {preposition} {level}"
    (way, first), *others = places.items()
    clause = f"{subject} differed significantly {by}"
    if way:
        that, this = settings_of(found.focal)
        pair = f"{voice.where(this)} than {voice.where(that, again=True)}"
        clause = f"{subject} {verb} significantly {way} {pair}"
    if others:
        other, rest = others[0]
        return f"{clause} {_among(voice, first)}, but significantly {other} {_among(voice, rest)}"
    if len(first) == len(simple):
        return f"{clause} {at_each_level(voice.predictor(inner))}"
    return f"{clause} only {_among(voice, first)}"


def extremes(voice: Voice, found: Interaction) -> Text:
    """Give a factor of several levels its direction wherever its simple test was significant."""
    places: dict[tuple[Setting, Setting], list[Setting]] = {}
    for each in found.tests:
        cells = [mean for mean in found.means if mean.at[:-1] == each.at]
        if len(each.at) == 1 and len(cells) > 2 and voice.is_significant(each.test):
            low, *_, high = sorted(cells, key=lambda mean: mean.row.estimate)
            places.setdefault((high.at[-1], low.at[-1]), []).append(each.at[0])
    if len(places) > _MOST_ORDERS:
        return Text()
    everywhere = at_each_level(voice.predictor(found.moderators[0]))
    return join(
        sentence(
            _among(voice, levels) if len(levels) < len(found.probes) else everywhere,
            f"{voice.centre_was} {ranking(voice, high, low)}",
        )
        for (high, low), levels in places.items()
    )


def ranking(voice: Voice, high: Setting, low: Setting, *, is_tested: bool = True) -> str:
    """An order that no significant contrast supports is said to be of the estimates alone."""
    order = f"highest {voice.where(high)} and lowest {voice.where(low, again=True)}"
    return order if is_tested else f"numerically {order}"


def at_each_level(name: str) -> str:
    every = each_level(name)
    return f"{'at' if 'level' in every else 'for'} {every}"


def _among(voice: Voice, levels: Sequence[Setting]) -> str:
    """The groups that are compared have already taken "for"."""
    places = voice.wherever(levels)
    is_among = voice.among(levels[0]).startswith("among ")
    return (
        "among " + places.removeprefix("for ") if is_among and places.startswith("for ") else places
    )
