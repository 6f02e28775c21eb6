"""A polynomial or spline as one passage."""

from twicefit.formulas.findings.passages import Passage
from twicefit.formulas.fit.answers import Estimate, JointTest
from twicefit.formulas.inference.curves import Curve, TurningPoint, unturned_share
from twicefit.formulas.inference.predictors import Quantity
from twicefit.reporting.document.text import Text, Words, join, say
from twicefit.reporting.style import apa, units
from twicefit.reporting.style.prose import semicolons, sentence, the

from .voice import Voice

_MOST_OF_THE_RANGE = 2 / 3


def curve_sentences(voice: Voice, passage: Passage, curve: Curve, opening: Words) -> list[Text]:
    quantity = curve.quantity
    verdict = _association(voice, voice.predictor(quantity), passage.test, adjusted=not opening)
    # Alone in the model, its share of the variance is R².
    sentences = [
        sentence(opening, verdict, voice.eta_squared(passage) if voice.has_covariates else None)
    ]
    is_aside = passage.topic.crossed or not passage.is_central
    if voice.is_significant(passage.test) is False and is_aside:
        return sentences
    along = _along(voice, curve, voice.standing(passage.topic.crossed))
    return [*sentences, _bend(voice, curve), _course(voice, curve), along, turns(voice, curve)]


def outline(voice: Voice, curve: Curve) -> Text:
    """Give a control's curve one sentence: where it clearly turns, or else which way it runs."""
    if turn := _clear_turn(voice, curve):
        return _turn(voice, curve.quantity, turn, "the fitted curve")
    return _course(voice, curve)


def turns(voice: Voice, curve: Curve) -> Text:
    """Say where a curve turns, unless a straight line would do as well."""
    if not curve.bend or voice.is_significant(curve.bend) is False:
        return Text()
    return join(
        _turn(voice, curve.quantity, turn, "it" if number else "the fitted curve")
        for number, turn in enumerate(curve.turning_points)
    )


def _association(voice: Voice, name: str, test: JointTest, *, adjusted: bool) -> Text:
    """Give the joint test of all the terms that stand for a predictor, as a clause."""
    if test.p_value is None:
        verdict = "could not be tested"
    elif voice.is_significant(test):
        verdict = "was statistically significant"
    else:
        verdict = "was not statistically significant"
    clause = say(
        "the {adjusted}association between {x} and {y} {verdict}",
        adjusted="adjusted " if adjusted and voice.has_covariates else "",
        x=the(name),
        y=the(voice.outcome),
        verdict=verdict,
    )
    return join([clause, voice.test(test)], ", ")


def slope_unit(voice: Voice, quantity: Quantity) -> str:
    """Say what a tangent's slope measures: "log wage per year of experience"."""
    if quantity.is_date:
        return f"{voice.modelled} per day"
    unit = voice.unit("outcome")
    change = units.of_a_difference(unit) if unit else voice.modelled
    return f"{change} per {units.per(voice.names.unit(quantity.name), voice.predictor(quantity))}"


def _bend(voice: Voice, curve: Curve) -> Text:
    if curve.bend is None or (is_curved := voice.is_significant(curve.bend)) is None:
        return Text()
    statistics = voice.statistics(curve.bend)
    if isinstance(curve.bend, Estimate):
        statistics = "quadratic " + statistics
    verb = "departed" if is_curved else "did not depart"
    scale = " in the log odds" if voice.is_logistic else ""
    return sentence(f"it {verb} significantly from a straight line{scale}", statistics)


def _course(voice: Voice, curve: Curve) -> Text:
    """Give the shape of a parabola that clearly turns, or else the direction of a polynomial."""
    quantity, along = curve.quantity, _with_more(voice, curve)
    if turn := _clear_turn(voice, curve):
        shape = "had an inverted U shape" if turn.is_peak else "was U-shaped"
        course = "rising and then falling" if turn.is_peak else "falling and then rising"
        return sentence(f"the fitted curve {shape}", f"first {course} {along}")
    clear = [each.row.estimate > 0 for each in curve.effects if voice.is_significant(each.row)]
    if len(clear) < 2 or unturned_share(quantity, curve.turning_points) < _MOST_OF_THE_RANGE:
        return _steep_end(voice, curve)
    rises = clear[0]
    course = f"the fitted curve {'rose' if rises else 'fell'} {along}"
    extent = "most of the range" if curve.turning_points else "the whole observed range"
    return sentence(f"over {extent}", course, _steepness(voice, curve, rises=rises))


def _with_more(voice: Voice, curve: Curve) -> str:
    """In "fell with age", both could be falling."""
    name = voice.source(curve.quantity)
    return f"with increasing {name if the(name) == name else f'values of {the(name)}'}"


def _steep_end(voice: Voice, curve: Curve) -> Text:
    """Give the direction of a parabola that is steep at one end and about level at the other."""
    is_bent = curve.quantity.degree == 2 and curve.bend and voice.is_significant(curve.bend)
    if not is_bent or voice.is_logistic or len(curve.effects) < 2 or curve.effects[0].between:
        return Text()
    first, last = curve.effects[0].row, curve.effects[-1].row
    level, steep = sorted((first, last), key=lambda row: abs(row.estimate))
    is_level = not voice.is_significant(level) and abs(level.estimate) < abs(steep.estimate) / 2
    if not (is_level and voice.is_significant(steep)):
        return Text()
    return sentence(
        f"over the {'lower' if steep is first else 'upper'} part of the range",
        f"the fitted curve {'rose' if steep.estimate > 0 else 'fell'} " + _with_more(voice, curve),
    )


def _clear_turn(voice: Voice, curve: Curve) -> TurningPoint | None:
    """Return a parabola's turn, if the slopes at both ends of the data are significant."""
    quantity = curve.quantity
    is_parabola = quantity.degree == 2 and quantity.name not in voice.findings.bent
    if not (is_parabola and curve.bend and voice.is_significant(curve.bend)):
        return None
    return next((turn for turn in curve.turning_points if turn.is_enclosed), None)


def _steepness(voice: Voice, curve: Curve, *, rises: bool) -> str:
    """A logistic curve is drawn in probabilities, whose steepness is not that of its slopes."""
    is_bent = curve.bend and voice.is_significant(curve.bend)
    if not is_bent or voice.is_logistic:
        return ""
    slopes = [each.row.estimate if rises else -each.row.estimate for each in curve.effects]
    if slopes == sorted(slopes):
        return "and more steeply at higher values"
    return "but less steeply at higher values" if slopes == sorted(slopes, reverse=True) else ""


def _along(voice: Voice, curve: Curve, held: Text) -> Text:
    if not curve.effects:
        return Text()
    parts, first = [], curve.effects[0]
    places = max(voice.decimals(each.size) for each in curve.effects)
    # The slope of a natural logarithm is a relative rate of change.
    is_rate = voice.findings.outcome.logarithm == "log" and not (
        voice.is_logistic or first.between or curve.quantity.is_date or voice.findings.is_perfect
    )
    subject = f"the slope, in {slope_unit(voice, curve.quantity)}, was "
    step = units.per(voice.names.unit(curve.quantity.name), voice.predictor(curve.quantity))
    has_unit = first.size.scale == "outcome" and bool(voice.unit("outcome"))
    if has_unit:
        step = "unit" if step.startswith("unit of") else step
        subject = f"the slope per {'day' if curve.quantity.is_date else step} was "
    if is_rate:
        subject = f"the instantaneous rate of change per {step} was "
    if first.between:
        subject = f"along the fitted curve, the {voice.mean(first.size.scale)} changed "
    for effect in curve.effects:
        again = effect is not first
        if effect.between:
            unit = voice.names.unit(curve.quantity.name)
            end, start = (units.given(voice.cell(each), unit) for each in effect.between)
            place = f"from {start} to {end}"
            place = place if again else f"as {voice.source(curve.quantity)} went {place}"
            size = f"by {'a factor of ' if voice.is_logistic else ''}{voice.change(effect.size)}"
        else:
            place = voice.where(effect.at[0], again=again)
            size = apa.nonzero(effect.size.value, places)
            size = voice.change(effect.size, places) if has_unit else size
        interval = voice.interval(effect.size, decimals=None if effect.between else places)
        if is_rate and effect.row.conf_low is not None and effect.row.conf_high is not None:
            ends = (effect.row.estimate, effect.row.conf_low, effect.row.conf_high)
            size, low, high = (apa.percent(end, max(places - 3, 1)) for end in ends)
            interval = apa.interval(low, high, voice.findings.level)
        if effect.between:
            parts.append(join([f"{size} {place}", interval], ", "))
        else:  # The place goes first, so that the interval follows its slope.
            if percentile := effect.at[0].percentile:
                place += f" (the {percentile}th percentile)"
            lead = "it was" if again else subject.strip()
            parts.append(join([place, f"{lead} {size}", interval], ", "))
    listed = semicolons(parts)
    told = sentence(held, subject + listed if first.between else listed)
    is_marked = not first.between and first.at[0].percentile
    return told if is_marked else join([told, voice.percentiles([curve.quantity])])


def _turn(voice: Voice, quantity: Quantity, turn: TurningPoint, subject: str) -> Text:
    places = apa.decimals_for(turn.std_error or quantity.sd / 10, least=0)
    limits = [end for end in (turn.conf_low, turn.conf_high) if end is not None]
    (low, high), unit = quantity.limits, voice.names.unit(quantity.name)
    interval = Text()
    # The calendar cannot show a limit that lies millennia beyond the data.
    if (
        limits
        and not voice.is_brief
        and not (quantity.is_date and limits[1] - limits[0] > 10 * (high - low))
    ):
        ends = [
            apa.date(end)
            if quantity.is_date
            else units.beside(apa.ungrouped(apa.nonzero(end, places), low, high, unit), unit)
            for end in limits
        ]
        interval = apa.interval(ends[0], ends[1], voice.findings.level)
    turned = "peaked" if turn.is_peak else "reached a minimum"
    is_open = not all(low <= end <= high for end in limits)  # The data need hold no turn.
    doubt = interval and "but this interval extends beyond the data, so the turn is uncertain"
    if not (is_open or turn.is_enclosed):  # The delta method's interval would claim a turn.
        is_open, interval = True, Text()
        doubt = (
            ""
            if voice.is_brief
            else "but the data are also compatible with no turn in the observed range"
        )
    if quantity.name in voice.findings.bent:
        is_open, interval = True, Text()
        cause = "the diagnostics below indicated unmodeled curvature"
        doubt = "" if voice.is_brief else f"but this turn is uncertain because {cause}"
    if is_open and not doubt:
        turned = "was level"
    clause = say(
        "{subject} {turned} {at} {value}",
        subject=subject,
        turned=turned,
        at="on" if quantity.is_date else f"when {the(voice.source(quantity))} was",
        value=voice.value(quantity, turn.estimate, places),
    )
    return sentence(clause, interval, doubt if is_open else None)
