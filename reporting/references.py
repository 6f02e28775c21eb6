"""The literature behind the methods that a report used."""

from dataclasses import dataclass

from twicefit.validation.analysis import Analysis

from .document import Paragraph, Section
from .text import Text, say, series


@dataclass(frozen=True)
class _Work:
    method: str
    citation: str
    entry: str
    """A template: *this* is italic."""


_STATSMODELS = _Work(
    "statsmodels",
    "Seabold & Perktold, 2010",
    "Seabold, S., & Perktold, J. (2010). Statsmodels: Econometric and statistical modeling with "
    "Python. In S. van der Walt & J. Millman (Eds.), *Proceedings of the 9th Python in Science "
    "Conference* (pp. 92–96).",
)
_ROBUST = _Work(
    "heteroscedasticity-consistent errors",
    "MacKinnon & White, 1985",
    "MacKinnon, J. G., & White, H. (1985). Some heteroskedasticity-consistent covariance matrix "
    "estimators with improved finite sample properties. *Journal of Econometrics*, *29*(3), "
    "305–325.",
)
_CLUSTERS = _Work(
    "clustered errors",
    "Cameron & Miller, 2015",
    "Cameron, A. C., & Miller, D. L. (2015). A practitioner’s guide to cluster-robust inference. "
    "*Journal of Human Resources*, *50*(2), 317–372.",
)
_DIAGNOSTICS = _Work(
    "regression diagnostics",
    "Fox, 2016",
    "Fox, J. (2016). *Applied regression analysis and generalized linear models* (3rd ed.). Sage.",
)
_PERMUTATION = _Work(
    "permutation tests",
    "Freedman & Lane, 1983",
    "Freedman, D., & Lane, D. (1983). A nonstochastic interpretation of reported significance "
    "levels. *Journal of Business & Economic Statistics*, *1*(4), 292–298.",
)
_BOOTSTRAP = _Work(
    "the bootstrap",
    "Efron & Tibshirani, 1993",
    "Efron, B., & Tibshirani, R. J. (1993). *An introduction to the bootstrap*. Chapman & Hall.",
)


def methods_sentence(analysis: Analysis) -> Text:
    works = _works(analysis)
    topics = series(f"{work.method} ({work.citation})" for work in works)
    return say("The literature describes the methods used for {topics}.", topics=topics)


def references_section(analysis: Analysis) -> Section:
    entries = sorted(work.entry for work in [_STATSMODELS, *_works(analysis)])
    paragraphs = tuple(Paragraph(say(entry), role="reference") for entry in entries)
    return Section("References", paragraphs, key="references")


def _works(analysis: Analysis) -> list[_Work]:
    errors = analysis.fit.errors
    used = {
        _DIAGNOSTICS: True,
        _ROBUST: errors.startswith("hc"),
        _CLUSTERS: errors == "cluster",
        _PERMUTATION: analysis.permutation is not None,
        _BOOTSTRAP: analysis.bootstrap is not None,
    }
    return [work for work, is_used in used.items() if is_used]
