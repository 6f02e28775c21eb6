"""A polynomial or spline as one passage."""

from twicefit.formulas.findings.passages import Passage
from twicefit.formulas.fit.answers import Estimate, JointTest
from twicefit.formulas.inference.curves import Curve, TurningPoint
from twicefit.formulas.inference.predictors import Quantity
from twicefit.reporting.document.text import Text, Words, join, say
from twicefit.reporting.style import apa, units
from twicefit.reporting.style.prose import semicolons, sentence, share, the

from .voice import Voice


def curve_sentences(voice: Voice, passage: Passage, curve: Curve, opening: Words) -> list[Text]:
    quantity = curve.quantity
    verdict = _association(voice, voice.predictor(quantity), passage.test, adjusted=not opening)
    sentences = [sentence(opening, verdict, voice.eta_squared(passage))]
    is_aside = passage.topic.crossed or not passage.is_central
    if voice.is_significant(passage.test) is False and is_aside:
        return sentences
    along = _along(voice, curve, voice.standing(passage.topic.crossed))
    return [*sentences, _bend(voice, curve), along, turns(voice, curve)]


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
    return sentence(f"the relation {verb} significantly from a straight line{scale}", statistics)


def _along(voice: Voice, curve: Curve, held: Text) -> Text:
    if not curve.effects:
        return Text()
    parts, first = [], curve.effects[0]
    places = max(voice.decimals(each.size) for each in curve.effects)
    chosen = voice.how_chosen(curve.quantity)
    for effect in curve.effects:
        again = effect is not first
        if effect.between:
            unit = voice.names.unit(curve.quantity.name)
            end, start = (units.amount(voice.cell(each), unit) for each in effect.between)
            place = f"from {start} to {end}"
            place = place if again else f"as {voice.source(curve.quantity)} went {place}"
            size = f"by {'a factor of ' if voice.is_logistic else ''}{voice.change(effect.size)}"
        else:
            place = voice.where(effect.at[0], again=again or bool(chosen))
            size = apa.nonzero(effect.size.value, places)
        interval = voice.interval(effect.size, decimals=None if effect.between else places)
        parts.append(join([f"{size} {place}", interval], ", "))
    subject = f"the slope, in {slope_unit(voice, curve.quantity)}, was "
    if first.between:
        subject = f"along the fitted curve, the {voice.mean(first.size.scale)} changed "
    opening = None
    if chosen and not first.between:
        opening = "at " + chosen + f" of {the(voice.source(curve.quantity))}"
    return sentence(held, opening, subject + semicolons(parts))


def _turn(voice: Voice, quantity: Quantity, turn: TurningPoint, subject: str) -> Text:
    places = apa.decimals_for(turn.std_error or quantity.sd / 10, least=0)
    limits = [end for end in (turn.conf_low, turn.conf_high) if end is not None]
    low, high = quantity.limits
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
            else apa.ungrouped(apa.nonzero(end, places), low, high)
            for end in limits
        ]
        interval = apa.interval(ends[0], ends[1], voice.findings.level)
    clause = say(
        "{subject} {turned} {at} {value}",
        subject=subject,
        turned="peaked" if turn.is_peak else "reached a minimum",
        at="on" if quantity.is_date else f"when {voice.source(quantity)} was",
        value=voice.value(quantity, turn.estimate, places),
    )
    beyond = "came later" if quantity.is_date else "had higher values"
    rest = (
        "" if voice.is_brief else f"; {share(turn.share_above)} of the {voice.names.cases} {beyond}"
    )
    return sentence(join([clause, interval], ", ") + rest)
