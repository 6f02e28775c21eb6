"""The tables of a logistic model as a whole: marginal effects, fit, and the terms' tests."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from twicefit.formulas.fit.answers import JointTest
from twicefit.formulas.fit.derivations import Size
from twicefit.formulas.inference.predictors import Groups, Quantity
from twicefit.formulas.inference.risks import MarginalEffect
from twicefit.reporting.document.blocks import Heading, Row, Table
from twicefit.reporting.document.text import Text, Words, join, say, using
from twicefit.reporting.sections import procedures
from twicefit.reporting.sections.results.logistic import summary_of
from twicefit.reporting.sections.results.model import step_decimals, step_test
from twicefit.reporting.sections.results.probabilities import marginal_decimals
from twicefit.reporting.sections.results.voice import Voice
from twicefit.reporting.style import apa, units
from twicefit.reporting.style.nouns import counted_things, head
from twicefit.reporting.style.prose import some_of

from .cells import DASH, dash_note, df_cell, test_cells
from .linear import TEST_TYPES


def logistic_tables(voice: Voice) -> Iterator[Table]:
    if voice.findings.marginal_effects:
        yield _marginal_effects_table(voice)
    yield _fit_table(voice)
    if voice.has_terms_table:
        yield _terms_table(voice)


def _marginal_effects_table(voice: Voice) -> Table:
    effects = voice.findings.marginal_effects
    places = marginal_decimals(voice)
    rows = []
    for predictor, group in groupby(effects, lambda each: each.predictor):
        own = list(group)
        reference = own[0].between[1] if len(own) > 1 and own[0].between else None
        if reference:
            name = apa.capitalized(voice.predictor(predictor))
            rows.append(Row((f"{name} (vs. {voice.cell(reference)})",)))
        for each in own:
            cells = _size_cells(each.size, places)
            cells += _size_cells(each.ratio, voice.decimals(each.ratio)) if each.ratio else []
            if reference and each.between:
                rows.append(Row((apa.capitalized(voice.cell(each.between[0])), *cells), indent=1))
            else:
                rows.append(Row((_label(voice, each), *cells)))
    has_ratios = any(each.ratio for each in effects)
    spanners = [
        "Difference (percentage points)",
        *(["Ratio of probabilities"] if has_ratios else []),
    ]
    names = ["Estimate", voice.ci]
    has_slopes = any(isinstance(each.predictor, Quantity) for each in effects)
    shown = {each.predictor.name for each in effects}
    absent = voice.listed(each for each in voice.findings.predictors if each.name not in shown)
    return Table(
        key="marginal_effects",
        title=apa.title_case(f"average differences in the {voice.mean('outcome')}"),
        headings=(
            Heading("Predictor"),
            *(Heading(say(name), spanner) for spanner in spanners for name in names),
        ),
        rows=tuple(rows),
        note=join(
            [
                f"Estimates are marginal effects, averaged over the {voice.names.cases}"
                + (", with the other predictors as observed." if voice.has_covariates else "."),
                "For a numeric predictor, the estimate is the average slope of the probability."
                if has_slopes
                else None,
                "None is given for " + some_of(absent, "predictor", conjunction="or") + "."
                if absent
                else None,
                using("Intervals are by the delta method.", procedures.AVERAGED_PROBABILITIES),
                _disagreement(voice),
                voice.errors_note,
                dash_note(rows),
                "CI = confidence interval.",
            ]
        ),
    )


def _disagreement(voice: Voice) -> str:
    """Near 0% or 100%, a difference can be significant where its coefficient is not."""
    step, at_odds, only_ratios = voice.findings.steps[-1], [], True
    for predictor, group in groupby(voice.findings.marginal_effects, lambda each: each.predictor):
        effects = list(group)
        own = [
            (column, row)
            for column, row in zip(step.columns, step.coefficients, strict=True)
            if not set(predictor.variables).isdisjoint(column.term.variables)
        ]
        differences = [each.row for each in effects]
        # Only a predictor that is in no product or curve has a coefficient for each difference.
        if len(own) == len(differences) and len({column.term for column, _ in own}) == 1:
            tests = [row for _, row in own]
            counts = {
                sum(bool(voice.is_significant(r)) for r in rows) for rows in (tests, differences)
            }
            only_ratios = only_ratios and len(counts) == 1
            if all(ratios := [each.ratio for each in effects]):
                counts.add(sum(not (r.low or 0) <= 1 <= (r.high or 1) for r in ratios if r))
            at_odds += [predictor] if len(counts) > 1 else []
    if not at_odds:
        return ""
    which = "these approximate intervals disagree"
    if only_ratios:
        which = "the approximate intervals of the risk ratios disagree"
    return (
        f"For {some_of(voice.listed(at_odds), 'predictor')}, {which} "
        "with the tests of the coefficients, on which the conclusions rest."
    )


def _label(voice: Voice, effect: MarginalEffect) -> str:
    predictor = effect.predictor
    if isinstance(predictor, Groups):
        assert effect.between
        this, that = map(voice.cell, effect.between)
        return apa.capitalized(voice.names.compared(predictor.variable, this, that))
    if predictor.has_one_slope:
        name, step = voice.predictor(predictor), voice.increment(predictor).removeprefix("each ")
        step = re.sub(f" (in|of) (the )?{re.escape(name)}$", "", step)
        if step.startswith("additional ") and (things := counted_things(name)):
            many = units.amount(apa.plain(predictor.increment.size), head(things))
            step = "additional " + many.removeprefix("1 ")  # The name says the rest.
        return apa.capitalized(f"{name} (per {step})")
    name = voice.predictor(predictor)
    unit = "day" if predictor.is_date else units.per(voice.names.unit(predictor.name), name)
    unit = "unit" if unit.startswith("unit of") else unit
    return apa.capitalized(f"{name} (average slope per {unit})")


def _size_cells(size: Size, places: int) -> list[Words]:
    ends = [apa.nonzero(each, places) for each in (size.low, size.high) if each is not None]
    return [apa.nonzero(size.value, places), apa.brackets(*ends) if len(ends) == 2 else DASH]


def _fit_table(voice: Voice) -> Table:
    steps, places, rows = voice.findings.steps, step_decimals(voice), []
    for number, step in enumerate(steps, 1):
        summary = summary_of(step)
        cells: list[Words] = [
            apa.fixed(each) for each in (summary.deviance, summary.aic, summary.bic)
        ]
        shares = (summary.nagelkerke_r_squared, summary.mcfadden_r_squared, summary.auc)
        cells += [apa.proportion(each, places) for each in shares]
        if step.change.df:
            cells += [df_cell(step.change), *test_cells(voice, step_test(step))]
        rows.append(Row((f"Step {number}" if len(steps) > 1 else "Fitted", *cells)))
    null = apa.fixed(summary_of(steps[-1]).null_deviance)
    tested = "the terms that its step added" if len(steps) > 1 else "all the predictors"
    return Table(
        key="fit",
        title="Fit of the Logistic Model",
        headings=(
            *map(Heading, ("Model", "Deviance", "AIC", "BIC")),
            *(Heading(name, say("Pseudo-*R*²")) for name in ("Nagelkerke", "McFadden")),
            Heading("AUC"),
            *_test_headings(steps[-1].change),
        ),
        rows=tuple(rows),
        note=join(
            [
                f"The null model’s deviance is {null}. Each test is of {tested}.",
                _method(voice),
                dash_note(rows),
                "AUC = area under the receiver operating characteristic curve, "
                "which flatters a model in the data that it was "
                "fitted to.",
            ]
        ),
    )


def _terms_table(voice: Voice) -> Table:
    findings = voice.findings
    terms = {term.name: term for term in findings.model.terms}
    rows = [
        Row((apa.capitalized(voice.names.term(terms[t.term])), df_cell(t), *test_cells(voice, t)))
        for t in findings.valid_terms
    ]
    return Table(
        key="terms",
        title="Tests of the Terms",
        headings=(Heading("Term"), *_test_headings(findings.terms[0])),
        rows=tuple(rows),
        note=join([TEST_TYPES[findings.test_type], _method(voice), dash_note(rows)]),
    )


def _test_headings(test: JointTest) -> Sequence[Heading]:
    symbol = Heading(say(apa.test_symbol(test)))
    return Heading(say("*df*"), align="center"), symbol, Heading(say("*p*"))


def _method(voice: Voice) -> Text:
    if voice.findings.errors.is_classical:
        return say(
            "These are likelihood-ratio tests, so *p* can differ from that of a coefficient’s *z*."
        )
    return say("These are Wald tests. Standard errors are {errors}.", errors=voice.errors)
