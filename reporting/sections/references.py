"""The literature behind the methods that a report used."""

from collections.abc import Sequence
from dataclasses import dataclass

from twicefit.formulas.inference.interactions import Interaction
from twicefit.formulas.inference.means import Comparison
from twicefit.reporting.document.blocks import Paragraph, Section
from twicefit.reporting.document.text import Text, say, series
from twicefit.reporting.style import apa
from twicefit.validation.analysis import Analysis


@dataclass(frozen=True)
class _Work:
    method: str
    citation: str
    entry: str
    """A template: *this* is italic."""


_STATSMODELS = _Work(
    "statsmodels",
    "Seabold and Perktold (2010)",
    "Seabold, S., & Perktold, J. (2010). Statsmodels: Econometric and statistical modeling with "
    "Python. In S. van der Walt & J. Millman (Eds.), *Proceedings of the 9th Python in Science "
    "Conference* (pp. 92–96).",
)
_ROBUST = _Work(
    "heteroscedasticity-consistent errors",
    "MacKinnon and White (1985)",
    "MacKinnon, J. G., & White, H. (1985). Some heteroskedasticity-consistent covariance matrix "
    "estimators with improved finite sample properties. *Journal of Econometrics*, *29*(3), "
    "305–325.",
)
_CLUSTERS = _Work(
    "clustered errors",
    "Cameron and Miller (2015)",
    "Cameron, A. C., & Miller, D. L. (2015). A practitioner’s guide to cluster-robust inference. "
    "*Journal of Human Resources*, *50*(2), 317–372.",
)
_FEW_CLUSTERS = _Work(
    "CR2 errors",
    "Pustejovsky and Tipton (2018)",
    "Pustejovsky, J. E., & Tipton, E. (2018). Small-sample methods for cluster-robust variance "
    "estimation and hypothesis testing in fixed effects models. *Journal of Business & Economic "
    "Statistics*, *36*(4), 672–683.",
)
_FIXED_EFFECTS = _Work(
    "fixed effects",
    "Bergé (2018)",
    "Bergé, L. (2018). *Efficient estimation of maximum likelihood models with multiple "
    "fixed-effects: The R package FENmlm* (CREA Discussion Paper No. 2018-13). University of "
    "Luxembourg.",
)
_SERIAL = _Work(
    "autocorrelation-consistent errors",
    "Newey and West (1987)",
    "Newey, W. K., & West, K. D. (1987). A simple, positive semi-definite, heteroskedasticity and "
    "autocorrelation consistent covariance matrix. *Econometrica*, *55*(3), 703–708.",
)
_DIAGNOSTICS = _Work(
    "regression diagnostics",
    "Fox (2016)",
    "Fox, J. (2016). *Applied regression analysis and generalized linear models* (3rd ed.). Sage.",
)
_TUKEY = _Work(
    "Tukey’s adjustment",
    "Kramer (1956)",
    "Kramer, C. Y. (1956). Extension of multiple range tests to group means with unequal numbers "
    "of replications. *Biometrics*, *12*(3), 307–310.",
)
_HOLM = _Work(
    "Holm’s adjustment",
    "Holm (1979)",
    "Holm, S. (1979). A simple sequentially rejective multiple test procedure. *Scandinavian "
    "Journal of Statistics*, *6*(2), 65–70.",
)
_REGIONS = _Work(
    "regions of significance",
    "Johnson and Neyman (1936)",
    "Johnson, P. O., & Neyman, J. (1936). Tests of certain linear hypotheses and their application "
    "to some educational problems. *Statistical Research Memoirs*, *1*, 57–93.",
)
_PERMUTATION = _Work(
    "permutation tests",
    "Freedman and Lane (1983)",
    "Freedman, D., & Lane, D. (1983). A nonstochastic interpretation of reported significance "
    "levels. *Journal of Business & Economic Statistics*, *1*(4), 292–298.",
)
_BOOTSTRAP = _Work(
    "the bootstrap",
    "Efron and Tibshirani (1993)",
    "Efron, B., & Tibshirani, R. J. (1993). *An introduction to the bootstrap*. Chapman & Hall.",
)
_MEDIATION = _Work(
    "indirect effects",
    "Hayes (2022)",
    "Hayes, A. F. (2022). *Introduction to mediation, moderation, and conditional process "
    "analysis: A regression-based approach* (3rd ed.). Guilford Press.",
)


def methods_sentence(analyses: Sequence[Analysis]) -> Text:
    sources = series(f"{work.citation} for {work.method}" for work in _cited(analyses))
    return say("The methods follow {sources}.", sources=sources)


def references_section(analyses: Sequence[Analysis]) -> Section:
    entries = sorted(work.entry for work in [_STATSMODELS, *_cited(analyses)])
    paragraphs = tuple(Paragraph(say(entry), role="reference") for entry in entries)
    return Section("References", paragraphs, key="references")


def _cited(analyses: Sequence[Analysis]) -> list[_Work]:
    return list(dict.fromkeys(work for analysis in analyses for work in _works(analysis)))


def _works(analysis: Analysis) -> list[_Work]:
    errors, details = analysis.fit.errors, [each.detail for each in analysis.findings.passages]
    alpha = apa.alpha_of(analysis.fit.level)
    adjustments = {d.adjustment for d in details if isinstance(d, Comparison) and d.contrasts}
    used = {
        _DIAGNOSTICS: True,
        _ROBUST: errors.kind.startswith("hc"),
        _CLUSTERS: errors.kind == "cr1",
        _FEW_CLUSTERS: errors.kind == "cr2",
        _SERIAL: errors.kind == "hac",
        _FIXED_EFFECTS: analysis.fit.model.absorbed is not None,
        _TUKEY: "tukey" in adjustments,
        _HOLM: "holm" in adjustments,
        _REGIONS: any(
            isinstance(p.detail, Interaction) and p.detail.regions and (p.test.p_value or 0) < alpha
            for p in analysis.findings.passages
        ),
        _PERMUTATION: analysis.permutation is not None,
        _BOOTSTRAP: analysis.bootstrap is not None,
        _MEDIATION: analysis.mediation is not None,
    }
    return [work for work, is_used in used.items() if is_used]
