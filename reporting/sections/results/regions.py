"""The Johnson–Neyman regions in words."""

from twicefit.formulas.inference.interactions import Interaction
from twicefit.formulas.inference.predictors import Groups, Quantity, settings_of
from twicefit.formulas.inference.regions import Region
from twicefit.reporting.document.text import Text, series, using
from twicefit.reporting.sections import procedures
from twicefit.reporting.style import apa, units
from twicefit.reporting.style.prose import sentence, share, the

from .simple_slopes import slope_of, with_one_unit
from .voice import Voice

_NEARLY_ALL = 0.8


def regions_sentence(voice: Voice, found: Interaction) -> Text:
    """Two groups are compared only where both have cases."""
    if not found.regions or not found.region_roles:
        return Text()
    focal, along = found.region_roles
    low, high = found.overlap or along.limits
    regions = [each for each in found.regions if each.low < high and each.high > low]
    # Where the model bends, the bounds would be artefacts of the straight line.
    if along.name in voice.findings.bent or low >= high or not regions:
        return Text()
    name, significant = the(voice.source(along)), [each for each in regions if each.sign]
    is_narrow = high - low < _NEARLY_ALL * (along.limits[1] - along.limits[0])
    is_cut = is_narrow or len(regions) < len(found.regions)
    places = 0 if low.is_integer() and high.is_integer() else None
    ends = with_one_unit([voice.value(along, end, places) for end in (low, high)], "to")
    shared = f"that both groups cover ({ends})"
    values = f"value of {name} {shared}" if is_cut else f"observed value of {name}"
    limits = (low, high) if is_cut else along.limits
    subject, signs = _subject(voice, focal, significant[0].sign if significant else 0)
    if not significant:
        null = f"different from {1 if voice.is_logistic else 0}"
        null = f"different {voice.by(focal)}" if isinstance(focal, Groups) else null
        verdict = f"not significantly {null} at any {values}"
    elif len(regions) == 1:
        verdict = f"significantly {signs[significant[0].sign]} at every {values}"
    else:
        when = f"when {units.subject_was(voice.source(along), voice.source_unit(along))}"
        decimals = max(_bound_decimals(along, each) for each in significant)
        stretches = [
            f"significantly {signs[region.sign]} {when} "
            + _stretch(voice, along, region, limits, decimals)
            # A share of all the cases would count some outside the range that is spoken of.
            + ("" if is_cut else f" ({share(region.share)} of the {voice.names.cases})")
            for region in significant
        ]
        verdict = str(series(stretches)) + (f", within the range {shared}" if is_cut else "")
    told = sentence("by the Johnson–Neyman method", f"{subject} {verdict}")
    return using(told, procedures.REGIONS)


def _subject(voice: Voice, focal: Groups | Quantity, first_sign: int) -> tuple[str, dict[int, str]]:
    """Return what is significant, with its verb, and the words for each sign."""
    if isinstance(focal, Quantity):
        up, down = ("above 1", "below 1") if voice.is_logistic else ("positive", "negative")
        return f"{slope_of(voice, focal)} was", {1: up, -1: down}
    that, this = settings_of(focal)
    pair = f" {voice.where(this)} than {voice.where(that, again=True)}"
    words = {1: "higher", -1: "lower"}
    return (
        f"the {voice.mean(voice.findings.outcome.centre_scale)} {voice.was}",
        {sign: word + pair if sign == first_sign else word for sign, word in words.items()},
    )


def _bound_decimals(along: Quantity, region: Region) -> int:
    """A bound is rounded to a hundredth of the SD or so."""
    width = max(min(along.sd, region.high - region.low), along.sd / 10)
    places = apa.decimals_for(width, least=0)
    # A bound that rounded to a point of a rating scale would put its cases on the wrong side.
    bounds = (end for end in (region.low, region.high) if end not in along.limits)
    return 2 if places == 1 and any(round(end, 1).is_integer() for end in bounds) else places


def _stretch(
    voice: Voice, along: Quantity, region: Region, limits: tuple[float, float], places: int
) -> str:
    """Once rounded, a bound may be the end of the range."""
    low, high = (voice.value(along, end, places) for end in (region.low, region.high))
    if round(region.low, places) == round(region.high, places) and not along.is_date:
        end = next((x for x in (region.low, region.high) if x in along.limits), None)
        if end is None or round(end, places) == end:
            return low
        return f"at its {'minimum' if end == along.limits[0] else 'maximum'} of {low}"
    if region.low <= limits[0]:
        return f"{'before' if along.is_date else 'below'} {high}"
    if region.high >= limits[1]:
        return f"{'after' if along.is_date else 'above'} {low}"
    return f"between {low} and {high}"
