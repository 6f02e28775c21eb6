"""What is said beside a finding: what adjustment changed, and the test of equal slopes."""

from collections.abc import Sequence

from twicefit.formulas.findings.passages import Passage
from twicefit.formulas.inference.effects import Effect
from twicefit.formulas.inference.equal_slopes import EqualSlopes, SeparateSlopes
from twicefit.reporting.document.text import Text, join, series, using
from twicefit.reporting.sections import procedures
from twicefit.reporting.style import apa
from twicefit.reporting.style.prose import sentence, some_of, the

from .clauses import has_other_step, per_unit
from .pairs import MOST_PAIRS_NAMED, higher_groups
from .simple_slopes import listed_slopes
from .voice import Voice

_MOST_SLOPES_LISTED, _MOST_COVARIATES_FOLLOWED = 6, 3
_BEFORE = {
    "reversed": "was significant in the opposite direction",
    "emerged": "was not significant",
    "opposite": "had the opposite sign",
    "flipped": "had the opposite sign, and was also not significant",
}


def beside(voice: Voice, passage: Passage) -> Text:
    check = passage.equal_slopes
    adjustment = _reversed(voice, passage) or _reordered(voice, passage)
    parts = [adjustment, _equal_slopes(voice, check) if check else None]
    # Unequal slopes qualify the finding, so they follow it at once.
    return join(parts[::-1] if check and voice.is_significant(check.test) else parts)


def masked(voice: Voice) -> Text:
    if not (found := voice.findings.masking):
        return Text()
    names = series(map(voice.term, found.topics))
    verdict = "neither was significant when adjusted for the other, but together they were"
    return sentence(names + " were highly correlated; " + verdict, voice.test(found.test))


def _unadjusted(voice: Voice, passage: Passage) -> str:
    others = voice.listed(p for p in voice.findings.predictors if p not in passage.topic.predictors)
    if voice.absorbed:
        return "without the fixed effects" + (" or other adjustment" if others else "")
    return "without adjustment" + (f" for {the(others[0])}" if len(others) == 1 else "")


def _reordered(voice: Voice, passage: Passage) -> Text:
    if not passage.reordered:
        return Text()
    order = higher_groups(voice, passage.reordered[:MOST_PAIRS_NAMED], turned=True)
    return sentence(_unadjusted(voice, passage), "the order of the groups was different: " + order)


def _reversed(voice: Voice, passage: Passage) -> Text:
    found = passage.reversal
    if not found or not isinstance(passage.detail, Effect):
        return Text()
    where = _unadjusted(voice, passage)
    if found.step:
        later = voice.findings.steps[found.step].added
        added = some_of([voice.names.term(term) for term in later], "term")
        where = f"in Step {found.step}, before {added} entered the model"
    before, subject = found.before, "difference" if passage.detail.between else "association"
    places = apa.column_decimals([*voice.places, before.row])[-1]
    symbol = "*b*" if before.row.term == passage.topic.columns[0].name else "difference"
    symbol = f"log-scale {symbol}" if voice.findings.outcome.kind == "log" else symbol
    statistics = apa.estimate_statistics(before.row, voice.findings.level, symbol, places)
    if voice.is_logistic:
        statistics = voice.odds_statistics(before.size, before.row)
    elif voice.is_brief:
        statistics = apa.stat(symbol, apa.estimate(before.row, places))
    is_stepped = has_other_step(before.predictor) and not voice.is_logistic
    per = f"; {per_unit(voice, before)}" if is_stepped else ""
    if voice.is_significant(before.row) and not voice.is_significant(passage.detail.row):
        return sentence(where, _direction(voice, before) + per, statistics)
    change = _BEFORE[found.change]
    if found.change == "emerged" and before.row.estimate * passage.detail.row.estimate < 0:
        change += " and had the opposite sign"
    return sentence(where, f"this {subject} {change}{per}", statistics)


def _direction(voice: Voice, before: Effect) -> str:
    """The adjusted estimate was given no direction, so the earlier one needs its own."""
    is_positive = before.row.estimate > 0
    if not before.between:
        return f"this association was {'positive' if is_positive else 'negative'} and significant"
    this, that = before.between
    pair = f"{voice.where(this)} than {voice.where(that, again=True)}"
    return f"{voice.centre_was} significantly {'higher' if is_positive else 'lower'} {pair}"


def _equal_slopes(voice: Voice, check: EqualSlopes) -> Text:
    differ, is_one = voice.is_significant(check.test), len(check.covariates) == 1
    if voice.is_brief and not differ:
        return Text()
    names, test = series(the(voice.slope_name(c)) for c in check.covariates), voice.test(check.test)
    procedure = procedures.EQUAL_SLOPE if is_one else procedures.EQUAL_SLOPES
    if not differ:
        others = names if is_one else "the numeric covariates (" + names + ")"
        clause = "a test of homogeneity of slopes showed no significant interaction between "
        clause += f"{the(voice.predictor(check.groups))} and {others}"
        return using(sentence(clause, test), procedure)
    subject = f"the slope of {names}" if is_one else f"the slopes of {names}, tested jointly,"
    clause = f"{subject} differed significantly {voice.by(check.groups)}"
    verdict = using(sentence("however", clause, test), procedure)
    slopes = _own_slopes(voice, check.separate[0]) if is_one else _singly(voice, check.separate)
    consequence = "The adjusted differences between groups are therefore only averages."
    if len(check.groups.levels) == 2:
        consequence = "The adjusted difference between the groups is therefore only an average."
    return join([verdict, slopes, consequence])


def _singly(voice: Voice, found: Sequence[SeparateSlopes]) -> Text:
    """Follow up a joint test of several covariates' slopes."""
    if not found:
        return Text()
    names = [the(voice.slope_name(each.covariate)) for each in found]
    if not voice.is_significant(found[0].test):
        clauses = [f"no slope differed significantly; the evidence was strongest for {names[0]}"]
    elif len(found) == 1:
        clauses = [f"only the slope of {names[0]} differed significantly"]
    elif voice.is_brief or len(found) > _MOST_COVARIATES_FOLLOWED:
        clause = "the slopes of " + series(names) + " differed significantly"
        if voice.is_brief:
            return sentence("tested singly", clause)
        clauses = [f"{clause}, most clearly that of {names[0]}"]
    else:
        clauses = [f"the slope of {names[0]} differed significantly"]
        clauses += [f"the slope of {name} also differed significantly" for name in names[1:]]
    clauses[0] = f"tested singly, {clauses[0]}"
    return join(
        [
            join([sentence(clause, voice.test(each.test)), _own_slopes(voice, each)])
            for clause, each in zip(clauses, found, strict=False)
        ]
    )


def _own_slopes(voice: Voice, found: SeparateSlopes) -> Text:
    if voice.is_brief or not 0 < len(found.slopes) <= _MOST_SLOPES_LISTED:
        return Text()
    return sentence(listed_slopes(voice, found.slopes, "slopes", intervals=True))
