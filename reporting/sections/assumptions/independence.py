"""The verdict on independence, in words."""

from twicefit.reporting.document.text import Text, Words, join, say
from twicefit.reporting.style import apa
from twicefit.validation.assumptions.grading import SUGGESTIVE
from twicefit.validation.assumptions.independence import FEW_CLUSTERS, Independence, Repeats

from .phrases import Context, Finding, code, f_test, option, p_is


def describe(check: Independence, context: Context) -> Finding:
    parts = [_serial(check), _repeats(check.repeats), _clusters(check, context)]
    if not any(parts):
        template = (
            "This depends on how the data were collected. If rows share a person, family, or "
            "site, name that column with {cluster}; if they are in time order, add {ordered}."
            if not context.assessment.is_scant
            else "This depends on how the data were collected."
        )
        return Finding(say(template, cluster=code("--cluster"), ordered=code("--ordered")))
    which = "successive rows"
    if check.repeats and check.repeats.verdict == "problem":
        which = f"rows with the same {check.repeats.column}"
    warning = say(
        "{which} are correlated, so the standard errors and *p* values are unreliable", which=which
    )
    return Finding(join(parts), warning)


def _serial(check: Independence) -> Words:
    test = check.durbin_watson
    if test.p_value is None or test.autocorrelation is None:
        return ""
    if check.serial_verdict == "no clear sign":
        template = (
            "Successive residuals are correlated too weakly to matter, {statistics}."
            if test.p_value < SUGGESTIVE
            else "Successive residuals show no clear correlation, {statistics}."
        )
    elif check.n_clusters:
        template = "Successive residuals are correlated, {statistics}."
    else:
        template = (
            "Successive residuals are correlated, {statistics}, so the standard errors are "
            "probably too {wrong}. Add any missing trend, season, or previous value as a "
            "predictor, or give {cluster} a column that marks long blocks of time."
        )
    statistics = say(
        "lag-1 {r}, Durbin–Watson {d}, {p}",
        r=apa.stat("*r*", apa.bounded(test.autocorrelation)),
        d=apa.stat("*d*", apa.fixed(test.statistic)),
        p=p_is(test.p_value),
    )
    wrong = "small" if test.autocorrelation > 0 else "large"
    return say(template, statistics=statistics, wrong=wrong, cluster=code("--cluster"))


def _repeats(repeats: Repeats | None) -> Text:
    if not repeats:
        return Text()
    evidence = "Residuals that share a value are not clearly alike, {icc}, {test}, but if"
    if repeats.test.p_value < SUGGESTIVE:
        evidence = (
            "Residuals that share a value are alike, {icc}, {test}, so the standard errors may be "
            "too small. If"
        )
    return say(
        "The column {column} looks like an identifier, and it repeats: {rows} rows have {groups} "
        "values, with up to {largest} rows each. " + evidence + " these rows come from the same "
        "person or group, use {option}.",
        column=code(repeats.column),
        rows=apa.spelled(repeats.n_rows),
        groups=apa.spelled(repeats.n_groups),
        largest=apa.spelled(repeats.largest_group),
        icc="intraclass " + apa.stat("*r*", apa.bounded(repeats.intraclass_correlation)),
        test=f_test(repeats.test),
        option=option("--cluster", repeats.column),
    )


def _clusters(check: Independence, context: Context) -> str:
    clusters = context.assessment.model.sample.clusters
    if not check.n_clusters or not clusters:
        return ""
    text = (
        f"The clustered errors allow for dependence among rows with the same "
        f"{context.names.variable(clusters)}; whether the {apa.spelled(check.n_clusters)} clusters "
        "are independent of one another depends on how the data were collected."
    )
    if check.n_clusters < FEW_CLUSTERS:
        text += (
            f" With fewer than {FEW_CLUSTERS} clusters these errors tend to be too small, so treat "
            "borderline results with care."
        )
    return text
