"""The closing sections: what was cross-checked, and how to run the analysis again."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from twicefit.formulas.data.table import DATA_FRAME, STANDARD_INPUT
from twicefit.formulas.model.records import Model
from twicefit.formulas.sample.variables import FactorVariable, NumericVariable, Variable
from twicefit.formulas.statsmodels_engine.standard_design import MOST_CELLS_HELD
from twicefit.reporting.document.blocks import (
    Code,
    Heading,
    Paragraph,
    Row,
    Section,
    Table,
    Verdict,
)
from twicefit.reporting.document.text import Text, cite, join, say, series, styled
from twicefit.reporting.style import apa
from twicefit.validation.analysis import Analysis, CrossCheck
from twicefit.validation.crosscheck.agreement import AGREEING_DIGITS

_NAMELESS = {DATA_FRAME: "a data frame", STANDARD_INPUT: "standard input"}


@dataclass(frozen=True, kw_only=True)
class Provenance:
    command: str
    versions: Mapping[str, str]

    @property
    def software(self) -> Text:
        return say(
            "The analysis used twicefit {ours} and statsmodels {theirs} (Seabold & Perktold, "
            "2010).",
            ours=self.versions["twicefit"],
            theirs=self.versions["statsmodels"],
        )


def agreement_line(check: CrossCheck) -> Text:
    if check.published == "statsmodels":
        return say(
            "An independent refit agreed to at least {digits} significant digits.",
            digits=math.floor(check.min_digits),
        )
    return say(
        "An independent refit agreed within rounding error, and its more exact values are reported."
    )


def cross_check_section(analysis: Analysis) -> Section:
    check, digits = analysis.cross_check, math.floor(analysis.cross_check.min_digits)
    if check.published == "statsmodels":
        finding = say(
            "All {count} comparisons agreed to at least {digits} significant digits, against a "
            "requirement of {needed}. The values from statsmodels are reported.",
            count=apa.count(check.compared),
            digits=digits,
            needed=AGREEING_DIGITS,
        )
    else:
        finding = say(
            "Of {count} comparisons, the least close was {weakest}, with {digits} in common where "
            "{needed} are wanted. Ordinary rounding in statsmodels explains the gap, as it does "
            "when a value is 0 or very small beside its standard error, or when variables are "
            "nearly collinear or far from zero. The reference engine’s more exact values are "
            "therefore reported throughout.",
            count=apa.count(check.compared),
            weakest=check.weakest or "",
            digits=apa.counted(digits, "significant digit") if digits else "no significant digit",
            needed=AGREEING_DIGITS,
        )
    verdict = Verdict("Cross-check", "the engines agree", "good", finding, key="agreement")
    return Section("Cross-Check", (verdict, Paragraph(_scope(analysis))), key="cross_check")


def _scope(analysis: Analysis) -> Text:
    """Say which program did what, and what was done only once."""
    once = [
        "descriptive statistics",
        "groups’ effect sizes",
        "assumption checks",
        "counts of cases",
        "choice of values at which to compare",
    ]
    if analysis.findings.r_squared_interval:
        once.append("interval of the variance explained")
    if analysis.worked:
        once.append("intermediate steps of the worked solution")
    if analysis.permutation or analysis.bootstrap or analysis.mediation:
        once.append("resampling")
    return join(
        [
            say(
                "The model was fitted twice: with statsmodels, and with a reference engine that "
                "builds its own design, works in extended precision, and has its own *t* and *F* "
                "distributions."
            ),
            _work_of_statsmodels(analysis),
            say(
                "The engines were compared on the sample size, rank, estimates, covariances, sums "
                "of squares, tests, intervals, predictions, effect sizes, and back-transformed "
                "values. They share the reading of the data and the formula, and the selection of "
                "rows. The {once} were computed once. Agreement confirms the arithmetic, not the "
                "choice of model.",
                once=series(once),
            ),
        ]
    )


def _work_of_statsmodels(analysis: Analysis) -> Text:
    lacking = (
        "Where it has no method, as for Tukey’s adjustment, effect sizes, and back-transformed "
        "values, twicefit worked from its results."
    )
    if analysis.fit.errors.kind == "cr2":
        lacking = (
            "It has no CR2 errors or Satterthwaite degrees of freedom, so those are twicefit’s "
            "own code on statsmodels’ fit, checked by separate code in the reference engine. "
        ) + lacking
        if analysis.fit.is_on_rows:
            return say(
                "statsmodels was given the rows, and supplied the estimates and predictions. "
                "{lacking}",
                lacking=lacking,
            )
    if analysis.fit.is_on_rows:
        return say(
            "statsmodels was given the rows, and supplied the estimates, covariances, tests, "
            "intervals, and predictions. {lacking}",
            lacking=lacking,
        )
    return say(
        "The design has over {most} cells, so twicefit condensed the rows into a few with the same "
        "cross-products, and itself computed *R*², the log-likelihood, and any robust covariance. "
        "From these, statsmodels supplied the estimates, tests, intervals, and predictions. "
        "{lacking}",
        most=apa.count(MOST_CELLS_HELD),
        lacking=lacking,
    )


def rerun_section(analysis: Analysis, provenance: Provenance) -> Section:
    model = analysis.fit.model
    source = model.sample.source
    origin = say(
        "The data came from {name}{notes}. {table} shows how each column was read. Rows are "
        "numbered from 1, the first under the header.",
        name=_NAMELESS.get(source.name) or styled(source.name, "code"),
        notes=f" ({'; '.join(source.notes)})" if source.notes else "",
        table=cite("columns"),
    )
    understood = say(
        "The formula was understood as {formula}.", formula=styled(model.formula, "code")
    )
    versions = series(f"{name} {number}" for name, number in provenance.versions.items())
    made = say(
        "This report was made with {versions}. The SHA-256 checksum of the data and the way to "
        "repeat the analysis follow.",
        versions=versions,
    )
    blocks = (
        Paragraph(join([origin, understood])),
        _columns_table(model),
        Paragraph(made),
        Code(source.checksum),
        Code(provenance.command),
    )
    return Section("Reproducing This Report", blocks, key="reproduction")


def _columns_table(model: Model) -> Table:
    sample = model.sample
    roles: list[tuple[str, list[Variable]]] = [
        ("outcome", [model.outcome]),
        ("numeric predictor", [v for v in model.variables if isinstance(v, NumericVariable)]),
        ("factor", [v for v in model.variables if isinstance(v, FactorVariable)]),
        ("weights", [sample.weights] if sample.weights else []),
        ("clusters", [sample.clusters] if sample.clusters else []),
    ]
    uses: dict[str, dict[str, None]] = {name: {} for name in sample.columns}
    for role, variables in roles:
        for name in (name for variable in variables for name in variable.sources):
            uses[name][role] = None
    rows = (
        Row(
            (
                name,
                apa.capitalized(", ".join(uses[name]) or "not in the model"),
                apa.capitalized(column.reading),
                apa.count(sample.missing.get(name, 0)),
            )
        )
        for name, column in sample.columns.items()
    )
    return Table(
        key="columns",
        title="Columns Read From the Data",
        headings=(
            Heading("Column"),
            Heading("Used as", align="left"),
            Heading("Read as", align="left"),
            Heading("Missing"),
        ),
        rows=tuple(rows),
    )
