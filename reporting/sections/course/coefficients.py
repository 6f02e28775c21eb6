"""Each coefficient as a first course treats it: hypotheses, meaning, test, decision, interval."""

from dataclasses import dataclass

from twicefit.formulas.fit.answers import Estimate, JointTest
from twicefit.formulas.language.syntax import Polynomial, Spline
from twicefit.formulas.model.records import DesignColumn
from twicefit.formulas.sample.variables import FactorVariable, NumericVariable
from twicefit.reporting.document.blocks import Block, Paragraph
from twicefit.reporting.document.text import Text, Words, cite, join, say, series, styled
from twicefit.reporting.sections.results.voice import Voice
from twicefit.reporting.style import apa, units
from twicefit.reporting.style.prose import sentence

_MOST_WORKED = 6


@dataclass(frozen=True)
class _Coefficient:
    number: int
    column: DesignColumn
    row: Estimate

    @property
    def parameter(self) -> Text:
        return "β" + styled(str(self.number), "sub")

    @property
    def symbol(self) -> Text:
        return styled("b", "italic") + styled(str(self.number), "sub")

    @property
    def shown(self) -> str:
        return apa.fixed(self.row.estimate, apa.estimate_decimals(self.row))


def is_plain(voice: Voice) -> bool:
    """Say whether each coefficient can be read alone, with the others held constant."""
    model = voice.findings.model
    sources = [name for variable in model.variables for name in variable.sources]
    return (
        model.has_intercept
        and len(voice.findings.steps[-1].columns) == len(model.columns)
        and len(sources) == len(set(sources))
        and all(len(term.variables) <= 1 for term in model.terms)
        and not any(isinstance(v.expression, Polynomial | Spline) for v in model.variables)
    )


def null_and_alternative(null: Words, alternative: Words) -> Paragraph:
    text = say(
        "*H*{zero}: {null}; *H*{a}: {alternative}",
        zero=styled("0", "sub"),
        a=styled("a", "sub"),
        null=null,
        alternative=alternative,
    )
    return Paragraph(text, role="equation")


def decision(voice: Voice, test: Estimate | JointTest, claim: Words) -> Text:
    """Compare p with alpha, and say what there is or is not evidence of."""
    template = (
        "As *p* is below {alpha}, we reject *H*{zero}: there is evidence that {claim}."
        if voice.is_significant(test)
        else "As *p* is not below {alpha}, we fail to reject *H*{zero}: there is not enough "
        "evidence that {claim}."
    )
    alpha = apa.stat("α", apa.probability(voice.alpha))
    return say(template, alpha=alpha, zero=styled("0", "sub"), claim=claim)


def hypotheses(voice: Voice) -> tuple[Block, ...]:
    tested = _tested(voice)
    if not tested:
        return ()
    meant = series(each.parameter + " be " + _parameter(voice, each) for each in tested)
    opening = say("In the population, let {meant}{held}.", meant=meant, held=_held(voice))
    if len(tested) == 1:
        parameter, ending = tested[0].parameter, "The hypotheses are:"
    else:
        parameter, ending = "β" + styled(styled("j", "italic"), "sub"), "For each of them:"
    return (
        Paragraph(join([opening, ending]), key="hypotheses"),
        null_and_alternative(parameter + " = 0", parameter + " ≠ 0"),
    )


def meanings(voice: Voice) -> list[Paragraph]:
    """Interpret the coefficients of a plain model."""
    sentences = []
    for each in _slopes(voice):
        variable, size = each.column.term.variables[0], _size(voice, each)
        direction = "higher" if each.row.estimate >= 0 else "lower"
        if isinstance(variable, FactorVariable):
            template = (
                "The coefficient {b} = {value} means that the predicted {y} is {size} {way} {a} "
                "than {ref}"
            )
            a, ref = _groups(voice, each.column)
            fields = {"a": a, "ref": ref}
        else:
            template = (
                "The slope {b} = {value} means that for each additional {step} of {x}, the "
                "predicted {y} is {size} {way}"
            )
            unit = units.of_a_difference(voice.names.unit_of(variable))
            is_date = voice.names.is_date(variable.name)
            step = "day" if is_date else units.one(unit)
            fields = {"step": step, "x": voice.names.variable(variable)}
        shared: dict[str, Words] = {"b": each.symbol, "value": each.shown, "y": voice.outcome}
        clause = say(template, size=size, way=direction, **shared, **fields)
        sentences.append(clause + _held(voice) + ".")
    slopes = [Paragraph(join(sentences), key="slopes")] if sentences else []
    return [*slopes, Paragraph(_intercept(voice), key="intercept")]


def t_tests(voice: Voice) -> tuple[Block, ...]:
    paragraphs = []
    for each in _tested(voice):
        row = each.row
        assert row.statistic is not None
        assert row.p_value is not None
        value, error = _operands(row)
        statistic = say(
            "For {name}, *t* = {b} / *SE* = {value} / {error} = {t} on {df} degrees of freedom, "
            "so {p}.",
            name=voice.names.coefficient(each.column) if each.number else "the mean",
            b=each.symbol,
            value=value,
            error=error,
            t=apa.fixed(row.statistic),
            df=apa.degrees(row.df),
            p=apa.stat("*p*", apa.p_value(row.p_value, voice.alpha)),
        )
        paragraphs.append(Paragraph(join([statistic, decision(voice, row, _claim(voice, each))])))
    if not paragraphs:
        return ()
    remarks: list[Words] = ["Each statistic is computed from unrounded values."]
    if len(voice.findings.steps[-1].columns) > len(paragraphs) + 1:
        remarks.append(cite("coefficients") + " tests the other coefficients in the same way.")
    return (*paragraphs, Paragraph(join(remarks)))


def _operands(row: Estimate) -> tuple[str, str]:
    """Give digits enough to redo the division, and bracket a power of ten, which it would split."""
    places = apa.decimals_for(row.std_error, digits=4)
    value, error = apa.fixed(row.estimate, places), apa.fixed(row.std_error, places)
    return value, f"({error})" if "×" in error else error


def interval_paragraphs(voice: Voice) -> tuple[Block, ...]:
    sentences = []
    for each in _tested(voice):
        low, high = apa.limits(each.row)
        sentences.append(
            say(
                "We are {level} confident that {beta}, {meaning}, lies between {low} and {high}; "
                "this interval {holds} 0.",
                level=apa.level_percent(voice.findings.level),
                beta=each.parameter,
                meaning=_parameter(voice, each),
                low=low,
                high=high,
                holds="excludes" if voice.is_significant(each.row) else "includes",
            )
        )
    return (Paragraph(join(sentences), key="intervals"),) if sentences else ()


def _all(voice: Voice) -> list[_Coefficient]:
    step = voice.findings.steps[-1]
    rows = zip(step.columns, step.coefficients, strict=True)
    first = 0 if step.model.has_intercept else 1
    return [_Coefficient(number, *row) for number, row in enumerate(rows, first)]


def _slopes(voice: Voice) -> list[_Coefficient]:
    return [each for each in _all(voice) if each.number][:_MOST_WORKED]


def _tested(voice: Voice) -> list[_Coefficient]:
    return [each for each in _slopes(voice) or _all(voice) if each.row.p_value is not None]


def _held(voice: Voice) -> str:
    is_multiple = len(voice.findings.model.variables) > 1 and is_plain(voice)
    return ", holding the other predictors constant" if is_multiple else ""


def _size(voice: Voice, coefficient: _Coefficient) -> str:
    row = coefficient.row
    number = apa.fixed(abs(row.estimate), apa.estimate_decimals(row))
    unit = voice.names.unit_of(voice.findings.model.outcome)
    return units.amount(number, unit and units.of_a_difference(unit))


def _groups(voice: Voice, column: DesignColumn) -> tuple[str, str]:
    """Return "for smokers" and "for nonsmokers"."""
    (factor,) = column.term.variables
    assert isinstance(factor, FactorVariable)
    this, reference = (voice.names.group(factor, factor.levels[i]) for i in (column.parts[0], 0))
    return " ".join(this), " ".join(reference)


def _parameter(voice: Voice, coefficient: _Coefficient) -> str:
    column = coefficient.column
    if not coefficient.number:
        return f"the mean {voice.outcome}"
    if is_plain(voice) and isinstance(column.term.variables[0], NumericVariable):
        return f"the slope of {voice.outcome} on {voice.names.variable(column.term.variables[0])}"
    return f"the coefficient of {voice.names.coefficient(column)}"


def _claim(voice: Voice, coefficient: _Coefficient) -> str:
    if not coefficient.number or not is_plain(voice):
        return f"{_parameter(voice, coefficient)} differs from 0"
    variable = coefficient.column.term.variables[0]
    if isinstance(variable, FactorVariable):
        this, reference = _groups(voice, coefficient.column)
        return f"the mean {voice.outcome} {this} differs from that {reference}{_held(voice)}"
    name = voice.names.variable(variable)
    return f"{voice.outcome} is linearly associated with {name}{_held(voice)}"


def _intercept(voice: Voice) -> Text:
    model, names, intercept = voice.findings.model, voice.names, _all(voice)[0]
    numeric = [v for v in model.variables if isinstance(v, NumericVariable)]
    factors = [v for v in model.variables if isinstance(v, FactorVariable)]
    where: list[Words] = [names.where(v, v.levels[0]) for v in factors]
    if len(factors) > 2:
        where = ["at every factor’s reference level"]
    zeros: Words = ""
    if numeric:
        subject = series(map(names.variable, numeric)) if len(numeric) < 4 else "all quantities"
        zeros = "when " + subject + (" is 0" if len(numeric) == 1 else " are 0")
    clause = say(
        "the intercept {b} = {value} is the predicted {y}",
        b=intercept.symbol,
        value=units.amount(intercept.shown, names.unit_of(model.outcome)),
        y=voice.outcome,
    )
    outside = [v for v in numeric if not v.values.min() <= 0 <= v.values.max()]
    caution = ""
    if outside:
        caution = (
            f"As 0 lies outside the observed range of {names.variable(outside[0])}, that is an "
            "extrapolation and may have no practical meaning."
        )
    return join([sentence(join([clause, series(where), zeros])), caution])
