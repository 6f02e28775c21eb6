"""The literature behind the methods that a report used."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from twicefit.formulas.fit.covariance import Covariance
from twicefit.formulas.inference.interactions import Interaction
from twicefit.formulas.inference.means import Comparison
from twicefit.reporting.document.blocks import Paragraph, Section
from twicefit.reporting.document.text import Text, join, say
from twicefit.reporting.style import apa
from twicefit.validation.analysis import Analysis


@dataclass(frozen=True)
class Work:
    citation: str
    entry: str
    """A template: *this* is italic."""


STATSMODELS = Work(
    "Seabold & Perktold, 2010",
    "Seabold, S., & Perktold, J. (2010). Statsmodels: Econometric and statistical modeling with "
    "Python. In S. van der Walt & J. Millman (Eds.), *Proceedings of the 9th Python in Science "
    "Conference* (pp. 92–96).",
)
ROBUST = Work(
    "MacKinnon & White, 1985",
    "MacKinnon, J. G., & White, H. (1985). Some heteroskedasticity-consistent covariance matrix "
    "estimators with improved finite sample properties. *Journal of Econometrics*, *29*(3), "
    "305–325.",
)
CLUSTERS = Work(
    "Cameron & Miller, 2015",
    "Cameron, A. C., & Miller, D. L. (2015). A practitioner’s guide to cluster-robust inference. "
    "*Journal of Human Resources*, *50*(2), 317–372.",
)
FEW_CLUSTERS = Work(
    "Pustejovsky & Tipton, 2018",
    "Pustejovsky, J. E., & Tipton, E. (2018). Small-sample methods for cluster-robust variance "
    "estimation and hypothesis testing in fixed effects models. *Journal of Business & Economic "
    "Statistics*, *36*(4), 672–683.",
)
FIXED_EFFECTS = Work(
    "Bergé, 2018",
    "Bergé, L. (2018). *Efficient estimation of maximum likelihood models with multiple "
    "fixed-effects: The R package FENmlm* (CREA Discussion Paper No. 2018-13). University of "
    "Luxembourg.",
)
SERIAL = Work(
    "Newey & West, 1987",
    "Newey, W. K., & West, K. D. (1987). A simple, positive semi-definite, heteroskedasticity and "
    "autocorrelation consistent covariance matrix. *Econometrica*, *55*(3), 703–708.",
)
DIAGNOSTICS = Work(
    "Fox, 2016",
    "Fox, J. (2016). *Applied regression analysis and generalized linear models* (3rd ed.). Sage.",
)
TUKEY = Work(
    "Kramer, 1956",
    "Kramer, C. Y. (1956). Extension of multiple range tests to group means with unequal numbers "
    "of replications. *Biometrics*, *12*(3), 307–310.",
)
HOLM = Work(
    "Holm, 1979",
    "Holm, S. (1979). A simple sequentially rejective multiple test procedure. *Scandinavian "
    "Journal of Statistics*, *6*(2), 65–70.",
)
REGIONS = Work(
    "Johnson & Neyman, 1936",
    "Johnson, P. O., & Neyman, J. (1936). Tests of certain linear hypotheses and their application "
    "to some educational problems. *Statistical Research Memoirs*, *1*, 57–93.",
)
PERMUTATION = Work(
    "Freedman & Lane, 1983",
    "Freedman, D., & Lane, D. (1983). A nonstochastic interpretation of reported significance "
    "levels. *Journal of Business & Economic Statistics*, *1*(4), 292–298.",
)
BOOTSTRAP = Work(
    "Efron & Tibshirani, 1993",
    "Efron, B., & Tibshirani, R. J. (1993). *An introduction to the bootstrap*. Chapman & Hall.",
)
MEDIATION = Work(
    "Hayes, 2022",
    "Hayes, A. F. (2022). *Introduction to mediation, moderation, and conditional process "
    "analysis: A regression-based approach* (3rd ed.). Guilford Press.",
)
_WORKS = (
    STATSMODELS, ROBUST, CLUSTERS, FEW_CLUSTERS, FIXED_EFFECTS, SERIAL, DIAGNOSTICS,
    TUKEY, HOLM, REGIONS, PERMUTATION, BOOTSTRAP, MEDIATION,
)  # fmt: skip

_SENTENCES = {
    TUKEY: "Pairwise comparisons were adjusted by Tukey’s method",
    HOLM: "Comparisons between groups were adjusted by Holm’s method",
    REGIONS: "Regions of significance were found by the Johnson–Neyman technique",
    PERMUTATION: "Permutation tests were also run",
    BOOTSTRAP: "Bootstrap intervals were also computed",
    MEDIATION: "An indirect effect was judged significant if its interval excluded zero",
    DIAGNOSTICS: "Assumptions were checked with regression diagnostics",
}


def references_section(method: Section) -> Section:
    """List exactly the works that the Method cites."""
    text = " ".join(str(each.text) for each in method.blocks if isinstance(each, Paragraph))
    entries = sorted(work.entry for work in _WORKS if work.citation in text)
    paragraphs = tuple(Paragraph(say(entry), role="reference") for entry in entries)
    return Section("References", paragraphs, key="references")


def with_source(phrase: Text, errors: Covariance) -> Text:
    """Cite a kind of standard error inside the parentheses that end its name."""
    if errors.is_classical:
        return phrase
    work = {"cr1": CLUSTERS, "cr2": FEW_CLUSTERS, "hac": SERIAL}.get(errors.kind, ROBUST)
    *start, end = phrase.spans
    return Text((*start, replace(end, text=f"{end.text.removesuffix(')')}; {work.citation})")))


def procedure_sentences(analyses: Sequence[Analysis]) -> Text:
    """Name each further procedure once, with its source."""
    used = {each for analysis in analyses for each in _procedures(analysis)}
    sentences = dict(_SENTENCES)
    if MEDIATION in used:
        sentences[DIAGNOSTICS] = "Assumptions were checked for the regression of the outcome"
    return join(f"{words} ({work.citation})." for work, words in sentences.items() if work in used)


def _procedures(analysis: Analysis) -> list[Work]:
    passages, alpha = analysis.findings.passages, apa.alpha_of(analysis.fit.level)
    details = [each.detail for each in passages]
    adjustments = {d.adjustment for d in details if isinstance(d, Comparison) and d.contrasts}
    used = {
        TUKEY: "tukey" in adjustments,
        HOLM: "holm" in adjustments,
        REGIONS: any(
            isinstance(p.detail, Interaction) and p.detail.regions and (p.test.p_value or 0) < alpha
            for p in passages
        ),
        PERMUTATION: analysis.permutation is not None,
        BOOTSTRAP: analysis.bootstrap is not None,
        MEDIATION: analysis.mediation is not None,
        DIAGNOSTICS: True,
    }
    return [work for work, is_used in used.items() if is_used]
