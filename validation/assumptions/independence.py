"""Dependence that the data can reveal: rows of one person or group, and rows in time order."""

from dataclasses import dataclass

from twicefit.formulas.data.table import Table
from twicefit.formulas.fit.covariance import FEW_CLUSTERS
from twicefit.formulas.sample.doubts.unused import unused_columns
from twicefit.validation.support import ThinSupport, thinly_clustered

from .grading import Grade
from .panels import LastingShocks, find_lasting_shocks
from .repeats import Repeats, find_repeats, named_repeats
from .residuals import Residuals
from .serial import DurbinWatson, TimeSeries, durbin_watson, find_time_series, serial_correlation

_BY_GRAVITY: tuple[Grade, ...] = ("problem", "caution", "no clear sign")


@dataclass(frozen=True, kw_only=True)
class Independence:
    verdict: Grade
    durbin_watson: DurbinWatson
    serial_verdict: Grade | None
    repeats: Repeats | None
    time_series: TimeSeries | None
    """Found in the data, where the user did not say that the rows are in time order."""
    lasting_shocks: LastingShocks | None
    n_clusters: int | None
    thin_support: ThinSupport | None
    """A term whose test has too few clusters behind it for the errors in use."""


def check_independence(
    residuals: Residuals, table: Table | None, *, ordered: bool, legacy: bool
) -> Independence:
    errors = residuals.fit.errors
    clusterings = residuals.model.sample.clusterings if errors.is_clustered else ()
    ordered = ordered or errors.kind == "hac"
    test, serial = DurbinWatson(statistic=durbin_watson(residuals.unit)), None
    if ordered and not residuals.is_scant:
        found = serial_correlation(residuals)
        test = DurbinWatson(
            statistic=found.statistic, autocorrelation=found.autocorrelation, p_value=found.p_value
        )
        is_allowed_for = bool(clusterings) or errors.kind == "hac"
        serial = "caution" if is_allowed_for and found.verdict == "problem" else found.verdict
    repeats, series = None, None
    if table and not clusterings and legacy:
        repeats = named_repeats(residuals, unused_columns(table, residuals.model.sample))
    elif table and not clusterings:
        repeats, series = find_dependence(residuals, table)
    if ordered:
        series = None
    shocks = None if errors.allows_dependence else find_lasting_shocks(residuals)
    n_clusters = min((len(clusters.levels) for clusters in clusterings), default=None)
    is_few = n_clusters is not None and n_clusters < FEW_CLUSTERS and errors.kind == "cr1"
    thin = None
    if n_clusters and table and not legacy:
        thin = _thin_support(residuals, n_clusters)
    grades = [serial, repeats and repeats.verdict, series and series.correlation.verdict]
    if shocks or (thin and (thin.rests_on_one or thin.is_of_groups)):
        grades.append("problem")
    elif thin or is_few:
        grades.append("caution")
    return Independence(
        verdict=next((grade for grade in _BY_GRAVITY if grade in grades), "cannot be judged"),
        durbin_watson=test,
        serial_verdict=serial,
        repeats=repeats,
        time_series=series,
        lasting_shocks=shocks,
        n_clusters=n_clusters,
        thin_support=thin,
    )


def _thin_support(residuals: Residuals, n_clusters: int) -> ThinSupport | None:
    """CR2 copes with few clusters, but not with one."""
    fit = residuals.fit
    # Few clusters in all have their own caution.
    is_cr1 = fit.errors.kind == "cr1" and n_clusters >= FEW_CLUSTERS
    thin = (each for each in thinly_clustered(fit) if each.rests_on_one or is_cr1)
    return next(thin, None)


def find_dependence(residuals: Residuals, table: Table) -> tuple[Repeats | None, TimeSeries | None]:
    """Search the data. The verdict and the question before it both rest on this."""
    return residuals.rows.remembered("dependence", lambda: _dependence(residuals, table))


def _dependence(residuals: Residuals, table: Table) -> tuple[Repeats | None, TimeSeries | None]:
    unused = unused_columns(table, residuals.model.sample)
    series = find_time_series(residuals, unused)
    if series and series.layout == "stacked" and residuals.model.absorbed:
        series = None  # The series are the absorbed units, which `panels` examines.
    repeats = find_repeats(residuals, unused, apart_from=series.columns if series else ())
    if series and series.layout == "stacked" and repeats and repeats.verdict == "problem":
        return repeats, None  # Clusters allow for any correlation within each series.
    return repeats, series
