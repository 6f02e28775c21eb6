"""What a report calls each kind of standard error."""

from twicefit.formulas.fit.answers import JointTest, LikelihoodTest
from twicefit.formulas.fit.covariance import Covariance
from twicefit.formulas.model.records import Model
from twicefit.reporting.document.text import Text, as_text, say, series

from . import apa
from .names import Names


def short_name(errors: Covariance) -> str:
    """Return what stands before "errors".

    >>> [short_name(Covariance(kind)) for kind in ("classical", "hc3", "cr1", "hac")]
    ['classical', 'HC3', 'clustered', 'Newey–West']
    """
    if errors.is_classical:
        return "classical"
    if errors.is_clustered:
        return "clustered"
    return "Newey–West" if errors.kind == "hac" else errors.kind.upper()


def theory_name(errors: Covariance) -> str:
    """Return what stands before "test" or "interval", beside a resampled one."""
    return "cluster-robust" if errors.is_clustered else short_name(errors)


def test_kind(test: JointTest, errors: Covariance) -> str:
    """Return what stands before a joint test's symbol."""
    if not errors.is_classical:
        return "robust Wald " if test.distribution == "χ²" else "robust "
    if not isinstance(test, LikelihoodTest):
        return ""
    return "Wald " if test.method == "Wald" else "likelihood-ratio "


def errors_phrase(errors: Covariance, model: Model, names: Names) -> Text:
    """Return what follows "standard errors are"."""
    name = short_name(errors)
    if errors.is_classical:
        return as_text("model-based" if model.family == "binomial" else name)
    if errors.is_clustered:
        clusterings = model.sample.clusterings
        counts = [len(each.levels) for each in clusterings]
        df = "Satterthwaite" if errors.kind == "cr2" else apa.degrees(min(counts) - 1)
        has_df = errors.kind == "cr2" or model.family == "gaussian"
        return say(
            "clustered by {names} ({kind}; {counts} clusters{df})",
            names=series(names.variable(each) for each in clusterings),
            kind=errors.kind.upper(),
            counts=series(map(apa.spelled, counts)),
            df=say(", {df} *df*", df=df) if has_df else "",
        )
    if errors.kind == "hac":
        lags = apa.counted(errors.lags, "lag")
        return as_text(f"heteroscedasticity- and autocorrelation-consistent ({name}, {lags})")
    return say(
        "heteroscedasticity-consistent ({name}{df}{pooled})",
        name=name,
        df=say(", with Satterthwaite *df*") if errors.has_row_df else "",
        pooled="; the pooled variance for cases that are fitted exactly"
        if errors.pools_lone_rows
        else "",
    )
