"""The closing sections: what was cross-checked, and how to run the analysis again."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from twicefit.formulas.data.rows import is_missing
from twicefit.formulas.data.table import DATA_FRAME, STANDARD_INPUT, Column
from twicefit.formulas.fit.covariance import Covariance
from twicefit.formulas.model.records import Model
from twicefit.formulas.sample.preparation import sources_of
from twicefit.formulas.sample.variables import FactorVariable, NumericVariable, Variable
from twicefit.formulas.statsmodels_engine.sandwich import is_in_statsmodels
from twicefit.reporting.document.blocks import (
    Block,
    Code,
    Heading,
    Paragraph,
    Row,
    Section,
    Table,
    Verdict,
)
from twicefit.reporting.document.text import Text, Words, cite, join, say, series, styled
from twicefit.reporting.style import apa
from twicefit.validation.analysis import Analysis, CrossCheck
from twicefit.validation.crosscheck.agreement import AGREEING_DIGITS
from twicefit.validation.crosscheck.checked_fit import CheckedFit

from .method.logistic import logistic_scope
from .references import STATSMODELS

_NAMELESS = {DATA_FRAME: "a data frame", STANDARD_INPUT: "standard input"}


@dataclass(frozen=True, kw_only=True)
class Provenance:
    command: str
    versions: Mapping[str, str]

    @property
    def software(self) -> Text:
        return say(
            "The analysis used twicefit {ours} and statsmodels {theirs} ({source}).",
            source=STATSMODELS.citation,
            ours=self.versions["twicefit"],
            theirs=self.versions["statsmodels"],
        )


def agreement_line(checks: Sequence[CrossCheck]) -> Text:
    refit = "An independent refit" + (" of each model" if len(checks) > 1 else "")
    if all(check.published == "statsmodels" for check in checks):
        digits = math.floor(min(check.min_digits for check in checks))
        return say("{refit} agreed to at least {n} significant digits.", refit=refit, n=digits)
    where = " where the two differ" if len(checks) > 1 else ""
    template = (
        "{refit} agreed within rounding error, and its more exact values are reported{where}."
    )
    return say(template, refit=refit, where=where)


def cross_check_section(analyses: Sequence[Analysis]) -> Section:
    checks = [each.cross_check for each in analyses]
    inexact = [check for check in checks if check.published != "statsmodels"]
    check = min(inexact or checks, key=lambda each: each.min_digits)
    digits, count = math.floor(check.min_digits), apa.count(sum(each.compared for each in checks))
    if check.published == "statsmodels":
        finding = say(
            "All {count} comparisons agreed to at least {digits} significant digits, against a "
            "requirement of {needed}. The values from statsmodels are reported.",
            count=count,
            digits=digits,
            needed=AGREEING_DIGITS,
        )
    else:
        finding = say(
            "Of {count} comparisons, the least close was {weakest}, with {digits} in common where "
            "{needed} are wanted. Ordinary rounding in statsmodels explains the gap, as it does "
            "when a value is 0 or very small beside its standard error, or when variables are "
            "nearly collinear or far from zero. The reference engine’s more exact values are "
            "therefore reported {where}.",
            where="throughout"
            if len(inexact) == len(checks)
            else "for " + apa.counted(len(inexact), "model"),
            count=count,
            weakest=check.weakest or "",
            digits=apa.counted(digits, "significant digit") if digits else "no significant digit",
            needed=AGREEING_DIGITS,
        )
    verdict = Verdict("Cross-check", "the engines agree", "good", finding, key="agreement")
    return Section("Cross-Check", (verdict, Paragraph(_scope(analyses))), key="cross_check")


def _scope(analyses: Sequence[Analysis]) -> Text:
    """Say which program did what, and what was done only once."""
    once = [
        "descriptive statistics",
        "groups’ effect sizes",
        "residuals",
        "assumption checks",
        "choice of standard errors",
        "counts of cases",
        "choice of values at which to compare",
    ]
    if any(each.fit.model.sample.derived for each in analyses):
        once.insert(0, "defined columns, scale scores and reliabilities")
    if any(each.findings.r_squared_interval for each in analyses):
        once.append("interval of the variance explained")
    if any(each.worked for each in analyses):
        once.append("intermediate steps of the worked solution")
    if any(each.permutation or each.bootstrap or each.mediation for each in analyses):
        once.append("resampling")
    return join(
        [
            say(
                "{which} model was fitted twice: with statsmodels, and with a reference engine "
                "that builds its own design in extended precision, and has its own "
                "distributions.",
                which="The" if len(analyses) == 1 else "Each",
            ),
            _work_of_statsmodels(analyses),
            say(
                "The engines were compared on the sample size, rank, estimates, covariances, "
                "measures of fit, tests, intervals, predictions, effect sizes, and "
                "back-transformed values. They share the reading of the data and the formula, and "
                "the selection of rows. The {once} were computed once. Agreement confirms the "
                "arithmetic, not the choice of model.",
                once=series(once),
            ),
        ]
    )


def _work_of_statsmodels(analyses: Sequence[Analysis]) -> Text:
    linear = [each.fit for each in analyses if isinstance(each.fit, CheckedFit)]
    on_rows = [fit.is_on_rows for fit in linear]
    own_errors = [fit for fit in linear if not is_in_statsmodels(fit.errors, fit.model)]
    sentences: list[Words] = []
    if any(each.fit.model.absorbed for each in analyses):
        sentences.append(
            "twicefit removed the fixed effects, and statsmodels fitted what was left."
        )
    if any(on_rows):
        supplied = "estimates, covariances, tests, intervals, and predictions"
        if len(own_errors) == len(linear):
            supplied = "estimates and predictions"
        sentences.append(f"statsmodels was given the rows, and supplied the {supplied}.")
    if not all(on_rows):
        condensed = say(
            "{design} very large, so twicefit condensed the rows into a few with the same "
            "cross-products, and itself computed *R*², the log-likelihood, and any robust "
            "covariance. From these, statsmodels supplied the estimates, tests, intervals, and "
            "predictions.",
            design="Some designs are" if any(on_rows) else "The design is",
        )
        sentences.append(condensed)
    if own_errors:
        absent = say(
            "It has no {kinds}, so those, with their tests and intervals, are twicefit’s own code "
            "on statsmodels’ fit, checked by separate code in the reference engine.",
            kinds=series(dict.fromkeys(_lacking_errors(fit.errors) for fit in own_errors), "or"),
        )
        sentences.append(absent)
    if len(linear) < len(analyses):
        sentences.append(logistic_scope())
    lacking = (
        "Where statsmodels has no method, as for Tukey’s adjustment, approximate degrees of "
        "freedom, effect sizes, and back-transformed values, twicefit worked from its results."
    )
    return join([*sentences, lacking])


def _lacking_errors(errors: Covariance) -> str:
    if errors.kind == "cr2":
        return "CR2 errors with Satterthwaite degrees of freedom"
    if errors.pools_lone_rows:
        return "robust errors for cases that are fitted exactly"
    kind = "two-way clustered" if errors.is_clustered else errors.kind.upper()
    return f"{kind} errors for absorbed effects"


def rerun_section(analyses: Sequence[Analysis], provenance: Provenance) -> Section:
    models = [each.fit.model for each in analyses]
    by_source: dict[tuple[str, tuple[str, ...]], list[Model]] = {}
    for model in models:
        source = model.sample.source
        by_source.setdefault((source.name, source.notes), []).append(model)
    origins: list[Text] = []
    tables: list[Table] = []
    for place, ((name, notes), members) in enumerate(by_source.items(), 1):
        tables.append(_columns_table(members, "columns" if place == 1 else f"columns_{place}"))
        origins.append(
            say(
                "{which} data came from {name}{notes}. {table} shows how each column was read.",
                which="The" if place == 1 else "Further",
                name=_NAMELESS.get(name) or styled(name, "code"),
                notes=f" ({'; '.join(notes)})" if notes else "",
                table=cite(tables[-1].key),
            )
        )
    understood = say(
        "Rows are numbered from 1, the first under the header. The {were} understood as {them}.",
        were="formula was" if len(models) == 1 else "formulas were",
        them=join((styled(model.formula, "code") for model in models), "; "),
    )
    versions = series(f"{name} {number}" for name, number in provenance.versions.items())
    checksums = dict.fromkeys(model.sample.source.checksum for model in models)
    made = say(
        "This report was made with {versions}. The SHA-256 {checksums} and the way to "
        "repeat the analysis follow.",
        versions=versions,
        checksums="checksum of the data"
        if len(checksums) == 1
        else "checksums of the models’ data",
    )
    blocks: tuple[Block, ...] = (
        Paragraph(join([*origins, understood])),
        *tables,
        Paragraph(made),
        Code("\n".join(checksums)),
        Code(provenance.command),
    )
    return Section("Reproducing This Report", blocks, key="reproduction")


def _columns_table(models: Sequence[Model], key: str) -> Table:
    columns: dict[str, Column] = {}
    missing: dict[str, int] = {}
    uses: dict[str, dict[str, None]] = defaultdict(dict)
    for model in models:
        sample = model.sample
        for name in (name for each in sample.derived.values() for name in sources_of(each)):
            columns[name] = sample.every_column[name]
            missing[name] = int(is_missing(columns[name]).sum())
            uses[name]["input to a defined column"] = None
        for name, column in sample.columns.items():
            columns[name], missing[name] = column, sample.missing.get(name, 0)
        for role, variables in _roles(model).items():
            for name in (name for variable in variables for name in variable.sources):
                uses[name][role] = None
    rows = (
        Row(
            (
                name,
                apa.capitalized(", ".join(uses[name]) or "not in the model"),
                apa.capitalized(column.reading),
                apa.count(missing[name]),
            )
        )
        for name, column in columns.items()
    )
    return Table(
        key=key,
        title="Columns Read From the Data",
        headings=(
            Heading("Column"),
            Heading("Used as", align="left"),
            Heading("Read as", align="left"),
            Heading("Missing"),
        ),
        rows=tuple(rows),
    )


def _roles(model: Model) -> dict[str, Sequence[Variable]]:
    sample = model.sample
    return {
        "outcome": [model.outcome],
        "numeric predictor": [v for v in model.variables if isinstance(v, NumericVariable)],
        "factor": [v for v in model.variables if isinstance(v, FactorVariable)],
        "weights": [sample.weights] if sample.weights else [],
        "fixed effects": model.absorbed_factors,
        "clusters": sample.clusterings,
    }
