"""The verdict on independence, in words."""

from twicefit.formulas.common.keywords import as_flags
from twicefit.formulas.fit.covariance import FEW_CLUSTERS
from twicefit.reporting.document.text import Text, Words, join, say, series
from twicefit.reporting.style import apa
from twicefit.validation.assumptions.grading import SUGGESTIVE
from twicefit.validation.assumptions.independence import Independence
from twicefit.validation.assumptions.panels import LastingShocks
from twicefit.validation.assumptions.repeats import Repeats
from twicefit.validation.assumptions.serial import TimeSeries

from .phrases import Context, Finding, code, f_test, option, p_is


def describe(check: Independence, context: Context) -> Finding:
    parts = [
        _serial(check, context),
        _time_series(check.time_series, context),
        _lasting_shocks(check.lasting_shocks),
        _repeats(check.repeats, context),
        _clusters(check, context),
        thin := _thin_support(check, context),
    ]
    if not any(parts):
        return Finding("This depends on how the data were collected.")
    if thin:
        parts[-1] = apa.capitalized(thin) + "."
        return Finding(join(parts), thin)
    which, are = "successive rows", "are correlated"
    if check.repeats and check.repeats.verdict == "problem":
        which = f"rows with the same {check.repeats.column}"
        if check.repeats.test.p_value >= SUGGESTIVE:
            are = "look like repeated measures"
    if check.lasting_shocks:
        which, are = f"rows with the same {check.lasting_shocks.column}", "are correlated"
    warning = say(
        "{which} {are}, so the standard errors and *p* values are unreliable", which=which, are=are
    )
    return Finding(join(parts), warning)


def _serial(check: Independence, context: Context) -> Words:
    test, errors = check.durbin_watson, context.assessment.errors
    if test.p_value is None or test.autocorrelation is None:
        return ""
    statistics = _statistics(test.autocorrelation, test.statistic, test.p_value)
    if check.serial_verdict == "no clear sign":
        return say(
            "Successive residuals {are}, {statistics}.",
            are=_are_uncorrelated(test.p_value),
            statistics=statistics,
        )
    found = say("Successive residuals are correlated, {statistics}.", statistics=statistics)
    if errors.kind == "hac":
        return join([found, _newey_west(errors.lags)])
    if context.errors_advised_for != "time":
        return found
    return join([found, _remedy(test.autocorrelation, code("--se hac"))])


def _newey_west(lags: int) -> str:
    if not lags:
        return "With no lags, the Newey–West errors do not allow for that."
    return (
        f"The Newey–West errors allow for correlation up to {apa.counted(lags, 'row')} apart, and "
        "can still be too small where it lasts longer."
    )


def _time_series(found: TimeSeries | None, context: Context) -> Words:
    if not found:
        return ""
    test = found.correlation
    is_clear = test.verdict == "no clear sign"
    sentence = say(
        "In the order of {columns}, successive residuals {are}, {statistics}.",
        columns=series([code(name) for name in found.columns]),
        are=_are_uncorrelated(test.p_value) if is_clear else "are correlated",
        statistics=_statistics(test.autocorrelation, test.statistic, test.p_value),
    )
    if is_clear or context.errors_advised_for != "time":
        return sentence
    flags = " ".join(as_flags({**found.sorting, "se": "hac"}))
    return join([sentence, _remedy(test.autocorrelation, code(flags))])


def _are_uncorrelated(p: float) -> str:
    return "are correlated too weakly to matter" if p < SUGGESTIVE else "show no clear correlation"


def _remedy(autocorrelation: float, flags: Text) -> Text:
    return say(
        "The standard errors are then probably too {wrong}. Newey–West errors ({flags}) allow for "
        "it, and a missing trend or season may be its cause.",
        wrong="small" if autocorrelation > 0 else "large",
        flags=flags,
    )


def _statistics(autocorrelation: float, statistic: float, p: float) -> Text:
    return say(
        "lag-1 {r}, Durbin–Watson {d}, {p}",
        r=apa.stat("*r*", apa.bounded(autocorrelation)),
        d=apa.stat("*d*", apa.fixed(statistic)),
        p=p_is(p),
    )


def _lasting_shocks(shocks: LastingShocks | None) -> Words:
    if not shocks:
        return ""
    return say(
        "Even with the fixed effects removed, rows with the same {column} have related residuals. "
        "The standard errors are then probably too small: use {option} in place of any {se}.",
        column=code(shocks.column),
        option=option("--cluster", shocks.column),
        se=code("--se"),
    )


def _repeats(repeats: Repeats | None, context: Context) -> Text:
    if not repeats:
        return Text()
    if repeats.test.p_value >= SUGGESTIVE:
        evidence = "Residuals that share a value are not clearly alike, {icc}, {test}."
        if repeats.verdict == "problem":
            evidence += (
                " But they are laid out as repeated measures, so intervals can be too narrow."
            )
    elif repeats.verdict == "problem":
        evidence = (
            "Residuals that share a value are alike, {icc}, {test}, so standard errors that ignore "
            "it can be {wrong}."
        )
    else:
        evidence = "Residuals that share a value are alike, {icc}, {test}."
    if context.errors_advised_for == "repeats":
        evidence += (
            " If these rows come from the same person or group, use {option} in place of any {se}."
        )
    return say(
        "The column {column} repeats: {rows} rows have {groups} values, with up to {largest} rows "
        "each. " + evidence,
        column=code(repeats.column),
        rows=apa.spelled(repeats.n_rows),
        groups=apa.spelled(repeats.n_groups),
        largest=apa.spelled(repeats.largest_group),
        icc="intraclass " + apa.stat("*r*", apa.bounded(repeats.intraclass_correlation)),
        test=f_test(repeats.test),
        wrong=repeats.errors_are,
        option=option("--cluster", repeats.column),
        se=code("--se"),
    )


def _thin_support(check: Independence, context: Context) -> str:
    if not (thin := check.thin_support):
        return ""
    name = context.term(thin.term)
    if thin.rests_on_one:
        return f"a coefficient of {name} rests on a single cluster, so its test does not hold"
    return f"too few clusters bear on {name} for CR1 errors, so its test is too liberal"


def _clusters(check: Independence, context: Context) -> Words:
    clusterings, kind = context.assessment.model.sample.clusterings, context.assessment.errors.kind
    if not check.n_clusters:
        return ""
    same = " or the same ".join(context.names.variable(clusters) for clusters in clusterings)
    others = f"the {apa.spelled(check.n_clusters)} clusters"
    if len(clusterings) > 1:
        others = "rows that share neither"
    text = (
        f"The clustered errors allow for dependence among rows with the same {same}; whether "
        f"{others} are independent of one another depends on how the data were collected."
    )
    if check.n_clusters >= FEW_CLUSTERS or kind != "cr1":
        return text
    few = f"With fewer than {FEW_CLUSTERS} clusters these errors tend to be too small"
    if len(clusterings) > 1:
        return f"{text} {few}, so treat borderline results with care."
    return join([text, say("{few}; {cr2} corrects for that.", few=few, cr2=code("--se cr2"))])
